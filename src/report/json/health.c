/* A healthcheck's report as JSON, and what a test saw of its GPUs. */
#include "analysis/health/verification.h"
#include "report/json/json.h"

static json_t *judgement_object(const struct xb_judgement *judgement)
{
    if (judgement->verdict == XB_HEALTH_NOT_JUDGED)
        return json_null();

    const struct xb_json_member members[] = {
        {"verdict", xb_json_text(xb_health_names[judgement->verdict])},
        {"reference_gb_per_s", xb_json_figure(judgement->reference_gb_per_s)},
        {"warn_below_gb_per_s", xb_json_figure(judgement->warn_below_gb_per_s)},
        {"fail_below_gb_per_s", xb_json_figure(judgement->fail_below_gb_per_s)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *path_object(const struct xb_health_path *path)
{
    struct xb_json_member judgements[XB_BASES];

    for (int basis = 0; basis < XB_BASES; basis++)
        judgements[basis] = (struct xb_json_member){xb_basis_names[basis],
                                                    judgement_object(&path->judgements[basis])};

    const struct xb_json_member members[] = {
        {"name", xb_json_text(path->name)},
        {"kind", xb_json_text(path->kind)},
        {"verdict", xb_json_text(xb_health_names[path->verdict])},
        {"reason", xb_json_text(path->reason)},
        {"gb_per_s", xb_json_figure(path->gb_per_s)},
        {"test", xb_json_count(path->test + 1)},
        {"attempts", xb_json_count(path->attempts)},
        {"against", XB_JSON_OBJECT(judgements)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *finding_object(const struct xb_finding *finding, bool has_rank)
{
    json_t *observed = json_array();
    json_t *paths = json_array();

    for (size_t o = 0; o < finding->observed_count; o++)
        observed = xb_json_append(observed, xb_json_text(finding->observed[o]));
    for (size_t p = 0; p < finding->path_count; p++)
        paths = xb_json_append(paths, xb_json_count(finding->paths[p]));

    const struct xb_json_member members[] = {
        {"verdict", xb_json_text(xb_health_names[finding->verdict])},
        {"rank", xb_json_index(has_rank ? finding->rank : -1)},
        {"part", xb_json_text(finding->part)},
        {"cause", xb_json_text(finding->cause)},
        {"observed", observed},
        {"inferred", xb_json_text(finding->inferred)},
        {"next", xb_json_text(finding->next)},
        {"paths", paths},
    };

    return XB_JSON_OBJECT(members);
}

json_t *xb_json_health(const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;

    if (!health)
        return json_null();

    json_t *findings = json_array();
    json_t *paths = json_array();

    for (size_t f = 0; f < health->finding_count; f++)
        findings = xb_json_append(findings,
                                  finding_object(&health->findings[f], health->member_count > 0));
    for (size_t p = 0; p < health->path_count; p++)
        paths = xb_json_append(paths, path_object(&health->paths[p]));

    const struct xb_json_member members[] = {
        {"unverified_paths", xb_json_count(xb_count_unverified(result))},
        {"fleet", xb_json_fleet(result)},
        {"findings", findings},
        {"paths", paths},
    };

    return XB_JSON_OBJECT(members);
}

json_t *xb_json_gpu_states(const struct xb_machine *machine, const struct xb_test_result *test)
{
    json_t *array = json_array();

    for (size_t s = 0; s < test->gpu_state_count; s++) {
        const struct xb_gpu_state *state = &test->gpu_states[s].state;
        const struct xb_json_member members[] = {
            {"rank", xb_json_rank(machine, test->gpu_states[s].rank)},
            {"gpu", json_integer(test->gpu_states[s].gpu)},
            {"clock_mhz", xb_json_known((uint64_t)state->clock_mhz)},
            {"throttle_reasons", xb_json_throttles(state->clock_mhz, state->throttles)},
            {"pcie_generation", xb_json_known((uint64_t)state->pcie.generation)},
            {"pcie_lanes", xb_json_known((uint64_t)state->pcie.lanes)},
            {"other_processes", json_integer(state->other_processes)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}
