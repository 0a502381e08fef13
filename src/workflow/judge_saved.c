/* The public calls that judge a saved result afresh. */
#include <string.h>

#include "analysis/health/inputs.h"
#include "analysis/health/verdict.h"
#include "analysis/network/network.h"
#include "settings/judging.h"
#include "settings/table.h"
#include "workflow/fleet.h"

static bool has_shared_tests(const struct xb_result *result)
{
    for (size_t t = 0; t < result->test_count; t++) {
        for (size_t r = 0; r < result->tests[t].transfer_count; r++) {
            const struct xb_transfer *transfer = &result->tests[t].transfers[r].transfer;

            if (transfer->ranks.executor != 0 || !xb_stays_in_rank(transfer))
                return true;
        }
    }
    return false;
}

/* NULL if the result can be judged. */
static const char *why_refused(const struct xb_result *result)
{
    switch (result->kind) {
    case XB_RESULT_DRY_RUN:
        return "it is a dry run, which measured nothing";
    case XB_RESULT_TOPOLOGY:
        return "it is a topology, which measured nothing";
    case XB_RESULT_PEERCHECK:
        return "it is a peer check, which checks data and not rates";
    case XB_RESULT_FLEET:
        return result->health ? NULL : "it is a fleet without hosts";
    case XB_RESULT_RUN:
        break;
    }
    if (!result->machine)
        return "it records only why nothing ran";
    if (xb_network_of(result))
        return NULL;
    if (result->soak)
        return "it is a soak, and a verdict is on one pass";
    if (result->machine->rank_count > 0 && !xb_is_fleet(result))
        return "it is a run of several ranks that has no verdict for each, and it describes only "
               "rank 0's machine";
    return has_shared_tests(result) ? "it has tests that ranks share" : NULL;
}

static const struct xb_setting_record *find_record(const struct xb_setting_record *records,
                                                   size_t count, const char *key)
{
    for (size_t r = 0; r < count; r++)
        if (strcmp(records[r].key, key) == 0)
            return &records[r];
    return NULL;
}

/* Replaces the record of the same key, or else inserts it in the order of the table. */
static void put_record(struct xb_setting_record *records, size_t *count,
                       const struct xb_setting_record *record)
{
    const struct xb_setting_record *old = find_record(records, *count, record->key);
    const struct xb_setting_row *row = xb_setting_find(record->key);
    size_t at = 0;

    if (old) {
        records[old - records] = *record;
        return;
    }
    for (; at < *count; at++) {
        const struct xb_setting_row *other = xb_setting_find(records[at].key);

        if (other && other > row)
            break;
    }
    memmove(&records[at + 1], &records[at], (*count - at) * sizeof *records);
    records[at] = *record;
    ++*count;
}

static void add_demand(struct xb_new_demands *demands, const struct xb_setting_row *row)
{
    const bool is_rate =
        row->offset - offsetof(struct xb_settings, limits) < sizeof(struct xb_rate_limits);

    if (row->offset == offsetof(struct xb_settings, fail_on))
        return;
    if (!demands->any)
        demands->any = row->key;
    if (!demands->beyond_rates && !is_rate)
        demands->beyond_rates = row->key;
}

/* Lists the result's settings, with the limits and the like that are given now. */
static const struct xb_setting_record *merge_settings(struct xb_result *result,
                                                      const struct xb_settings *settings,
                                                      size_t *count, struct xb_new_demands *demands)
{
    size_t given_count = 0;
    const struct xb_setting_record *given =
        xb_settings_record(settings, XB_ORIGIN_PRESET, &result->arena, &given_count);
    struct xb_setting_record *records =
        xb_arena_alloc(&result->arena, result->setting_count + given_count, sizeof *records);

    if (!given || !records)
        return NULL;
    for (*count = 0; *count < result->setting_count; ++*count)
        records[*count] = result->settings[*count];
    for (const struct xb_setting_record *record = given; record < given + given_count; record++) {
        const struct xb_setting_row *row = xb_setting_find(record->key);
        const char *saved = xb_recorded_value(records, *count, row->key, row->initial);
        const bool differs = strcmp(record->value, saved) != 0;
        const bool is_judge = strcmp(row->key, "judge") == 0;

        if (!row->asks_for_verdict || (is_judge && !differs))
            continue;
        if (!is_judge && differs && strcmp(record->value, row->initial) != 0)
            add_demand(demands, row);
        put_record(records, count, record);
    }
    return records;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool skipped_every_test(const struct xb_result *result)
{
    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].outcome != XB_OUTCOME_SKIPPED)
            return false;
    return result->test_count >= result->planned_tests;
}

/*
 * Only a finished verdict records how its run ended, so for any other result the reason must tell.
 * A run that skipped every test is saved as incomplete too, although it reached its end.
 */
static void record_early_end(struct xb_result *result)
{
    struct xb_health_inputs *inputs = &result->health->inputs;
    const bool has_reason = result->reason && !starts_with(result->reason, XB_FAIL_REASON);

    if (inputs->ended_early || result->out_of_time || !xb_is_unfinished(result) ||
        (result->outcome == XB_OUTCOME_FAILED && skipped_every_test(result)))
        return;
    inputs->ended_early = has_reason ? result->reason : "the run did not finish";
    inputs->interrupted = result->outcome == XB_OUTCOME_INTERRUPTED || !has_reason ||
                          starts_with(result->reason, "interrupted") ||
                          starts_with(result->reason, "unfinished");
}

static bool is_new_baseline(const struct xb_result *baseline,
                            const struct xb_health_report *earlier)
{
    const struct xb_baseline_summary *old = earlier ? earlier->inputs.baseline : NULL;

    return baseline && (!old || strcmp(old->started_utc, baseline->started_utc) != 0);
}

/* Whether the baseline that the result was held to is neither replaced nor cleared. */
static bool keeps_baseline(const struct xb_result *result, const struct xb_settings *settings)
{
    const char *saved = xb_recorded_value(result->settings, result->setting_count, "baseline", "");

    return xb_settings_origin(settings, "baseline") == XB_ORIGIN_DEFAULT ||
           (saved[0] && strcmp(settings->baseline, saved) == 0);
}

/* Turns `judge` on in the settings, and records them in the result if they are all legal. */
static xb_status adopt_settings(struct xb_result *result, struct xb_settings *settings,
                                struct xb_new_demands *demands, xb_error *error)
{
    struct xb_settings *restored = NULL;
    size_t count = 0;

    if (!settings->judge)
        XB_TRY(xb_settings_apply(settings, "judge", "on", XB_ORIGIN_FLAG, "judged afresh", error));

    const struct xb_setting_record *records = merge_settings(result, settings, &count, demands);

    if (!records)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_settings_restore(records, count, &restored, error));
    xb_settings_destroy(restored);
    result->settings = records;
    result->setting_count = count;
    return XB_OK;
}

/* Judges the result's own host. A fleet of saved results has none, and only takes the settings. */
static xb_status judge_host(struct xb_result *result, struct xb_settings *settings,
                            const struct xb_result *baseline, struct xb_new_demands *demands,
                            struct xb_arena *arena, xb_error *error)
{
    const struct xb_health_report *earlier = result->health;
    bool has_demand = false;

    if (is_new_baseline(baseline, earlier))
        add_demand(demands, xb_setting_find("baseline"));
    XB_TRY(xb_settings_apply_limits_of(settings, result->preset, error));
    XB_TRY(xb_settings_ask_again(settings, NULL, 0, &has_demand, error));
    if (result->kind == XB_RESULT_FLEET || xb_network_of(result))
        return adopt_settings(result, settings, demands, error);

    const bool is_implied = earlier ? earlier->inputs.is_implied : has_demand && !settings->judge;
    struct xb_references references = {
        .earlier = earlier, .keeps_baseline = !baseline && keeps_baseline(result, settings)};

    XB_TRY(xb_use_baseline(&references, baseline, result->machine, arena, error));
    XB_TRY(adopt_settings(result, settings, demands, error));
    xb_record_inputs(result, settings, is_implied, &references);
    if (!result->health)
        return XB_OUT_OF_MEMORY(error);
    record_early_end(result);
    xb_round_as_saved(result);
    return xb_judge_result(result, &references, error);
}

static xb_status judge_network(struct xb_fleet *fleet, struct xb_result *result, const char *demand,
                               xb_error *error)
{
    if (demand && !fleet)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "%s judges the inside of a host, and this result is a netcheck", demand);
    xb_judge_network(result);
    if (fleet && !result->arena.failed)
        xb_fleet_add_network(fleet, result, demand);
    return result->arena.failed || (fleet && fleet->arena->failed) ? XB_OUT_OF_MEMORY(error)
                                                                   : XB_OK;
}

static xb_status judge(struct xb_fleet *fleet, struct xb_result *result,
                       struct xb_settings *settings, const struct xb_result *baseline,
                       struct xb_arena *arena, xb_error *error)
{
    const struct xb_health_report *saved = xb_is_fleet(result) ? result->health : NULL;
    struct xb_new_demands demands = {.limits = &settings->limits};

    XB_TRY(judge_host(result, settings, baseline, &demands, arena, error));
    if (xb_network_of(result))
        return judge_network(fleet, result, demands.any, error);
    if (fleet)
        xb_fleet_add_judged(fleet, result, saved, &demands);
    return fleet && fleet->arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_fleet_add_result(struct xb_fleet *fleet, struct xb_result *result,
                              const struct xb_settings *settings, const struct xb_result *baseline,
                              xb_error *error)
{
    const char *refusal = why_refused(result);

    if (refusal)
        return XB_FAIL_WITH_HINT(
            error, XB_ERROR_INPUT,
            "save a run to judge with: xferbench healthcheck --output FILE.json",
            "this result cannot be judged: %s", refusal);

    struct xb_settings *own = xb_settings_clone(settings);
    struct xb_arena arena = {0};

    if (!own)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = judge(fleet, result, own, baseline, &arena, error);

    xb_arena_free(&arena);
    xb_settings_destroy(own);
    return status;
}

static xb_status conclude_again(struct xb_fleet *fleet, struct xb_result *result, xb_error *error)
{
    struct xb_settings *settings = NULL;

    XB_TRY(xb_settings_restore(result->settings, result->setting_count, &settings, error));
    xb_fleet_conclude(fleet, &settings->limits, result);
    xb_settings_destroy(settings);
    xb_set_outcome(result);
    return result->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_result_judge(xb_result *result, const xb_settings *settings, const xb_result *baseline,
                          xb_error *error)
{
    const bool is_fleet = xb_is_fleet(result) && !xb_network_of(result);
    struct xb_fleet fleet = {.arena = &result->arena};
    xb_status status =
        xb_fleet_add_result(is_fleet ? &fleet : NULL, result, settings, baseline, error);

    if (status == XB_OK && is_fleet)
        status = conclude_again(&fleet, result, error);
    xb_fleet_free(&fleet);
    return status;
}

xb_status xb_settings_fit_result(xb_settings *settings, const xb_result *result,
                                 bool *asks_to_judge, xb_error *error)
{
    XB_TRY(xb_settings_apply_limits_of(settings, result->preset, error));
    return xb_settings_ask_again(settings, result->settings, result->setting_count, asks_to_judge,
                                 error);
}
