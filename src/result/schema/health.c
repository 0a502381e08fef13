/* The rows of a result's verdict: its paths, its findings and its fleet. */
#include "result/json.h"

#define XB_RECORD struct xb_judgement
static const struct xb_schema_field judgement_fields[] = {
    {XB_SAME(verdict), .words = xb_health_names},
    {XB_SAME(reference_gb_per_s), .null = XB_NULL_IS_NAN},
    {XB_SAME(warn_below_gb_per_s), .null = XB_NULL_IS_NAN},
    {XB_SAME(fail_below_gb_per_s), .null = XB_NULL_IS_NAN},
    {0},
};
#undef XB_RECORD

static bool when_judged(const struct xb_schema_cursor *at)
{
    return ((const struct xb_judgement *)at->member)->verdict != XB_HEALTH_NOT_JUDGED;
}

/* JSON counts tests from 1, and the struct from 0. */
static json_t *write_test_number(const struct xb_schema_cursor *at)
{
    return xb_json_count(*(const size_t *)at->member + 1);
}

static void check_test_number(const struct xb_schema_cursor *at)
{
    size_t *test = at->member;

    if (*test == 0 || *test > at->walk->result->test_count)
        xb_load_refuse(at, "expected the number, from 1, of one of the tests");
    else
        --*test;
}

/* A result may have a path's rates elsewhere only in the judgements that used them. */
static void complete_path(const struct xb_schema_cursor *at)
{
    struct xb_health_path *path = at->record;
    const struct xb_machine *machine = at->walk->result->machine;
    const struct xb_judgement *fleet = &path->judgements[XB_BASIS_FLEET];

    if (isnan(path->baseline_gb_per_s))
        path->baseline_gb_per_s = path->judgements[XB_BASIS_BASELINE].reference_gb_per_s;
    if (!isnan(path->fleet_gb_per_s) || isnan(fleet->reference_gb_per_s) || !machine)
        return;
    path->fleet_gb_per_s = fleet->reference_gb_per_s;
    /* Only a median of more than two ranks can fail a path. */
    path->fleet_ranks = fleet->fail_below_gb_per_s > 0 ? (uint64_t)machine->rank_count : 2;
}

#define XB_RECORD struct xb_health_path
#define JUDGEMENT(name, basis)                                                                     \
    XB_FIELD(name, judgements[basis]), .fields = judgement_fields, .when = when_judged
static const struct xb_schema_field basis_fields[] = {
    {JUDGEMENT("peak", XB_BASIS_PEAK)},
    {JUDGEMENT("siblings", XB_BASIS_SIBLINGS)},
    {JUDGEMENT("baseline", XB_BASIS_BASELINE)},
    {JUDGEMENT("limit", XB_BASIS_LIMIT)},
    {JUDGEMENT("fleet", XB_BASIS_FLEET)},
    {JUDGEMENT("floor", XB_BASIS_FLOOR)},
    {0},
};
_Static_assert(XB_COUNT(basis_fields) == XB_BASES + 1, "each basis needs a row");

static const struct xb_schema_field path_fields[] = {
    {XB_SAME(name)},
    {XB_SAME(kind)},
    {XB_SAME(verdict), .words = xb_health_names},
    {XB_SAME(reason), .null = XB_NULL_IS_ZERO},
    {XB_SAME(gb_per_s), .null = XB_NULL_IS_NAN},
    {XB_SAME(test), .write = write_test_number, .check = check_test_number},
    {XB_SAME(attempts)},
    {XB_SAME(first_gb_per_s), .null = XB_NULL_IS_NAN},
    {XB_SAME(baseline_gb_per_s), .null = XB_NULL_IS_NAN},
    {XB_SAME(fleet_gb_per_s), .null = XB_NULL_IS_NAN},
    {XB_SAME(fleet_ranks), .null = XB_NULL_IS_ZERO, .max = INT32_MAX},
    {XB_GROUP("against", basis_fields)},
    {.key = "", .read = complete_path},
    {0},
};
#undef XB_RECORD

static bool when_fleet(const struct xb_schema_cursor *at)
{
    return xb_is_fleet(at->walk->result);
}

static void check_member_index(const struct xb_schema_cursor *at)
{
    const size_t count = at->walk->result->health->member_count;

    if (count > 0 || at->walk->result->kind == XB_RESULT_FLEET || xb_network_of(at->walk->result))
        xb_check_below(at, (int)count, "rank");
}

static void check_path_index(const struct xb_schema_cursor *at)
{
    if (*(const size_t *)at->member >= at->walk->result->health->path_count)
        xb_load_refuse(at, "expected the index of one of the paths");
}

#define XB_RECORD struct xb_card
const struct xb_schema_field xb_card_fields[] = {
    {XB_SAME(gpu), .null = XB_NULL_IS_NEGATIVE},
    {XB_SAME(pci_address), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("", identity), .fields = xb_identity_fields},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_finding
const struct xb_schema_field xb_finding_fields[] = {
    {XB_SAME(verdict), .words = xb_health_names},
    {XB_SAME(rank), .null = XB_NULL_IS_NEGATIVE, .when = when_fleet, .check = check_member_index},
    {XB_FIELD("by_fleet", is_by_fleet)},
    {XB_SAME(part)},
    {XB_SAME(brief), .null = XB_NULL_IS_ZERO},
    {XB_SAME(cause)},
    {XB_LIST("cards", cards), XB_COUNTED_BY(card_count), .fields = xb_card_fields},
    {XB_LIST("observed", observed), XB_COUNTED_BY(observed_count)},
    {XB_SAME(inferred)},
    {XB_SAME(next)},
    {XB_LIST("paths", paths), XB_COUNTED_BY(path_count), .check = check_path_index},
    {0},
};
#undef XB_RECORD

static void check_fleet(const struct xb_schema_cursor *at)
{
    const struct xb_result *result = at->walk->result;

    if (result->kind == XB_RESULT_FLEET && (result->machine || result->test_count > 0))
        xb_load_refuse(at, "a fleet of saved results has no machine or tests of its own");
    else if (at->value && result->kind != XB_RESULT_FLEET &&
             (!result->machine ||
              result->health->member_count != (size_t)result->machine->rank_count))
        xb_load_refuse(at, "expected a verdict for each of the machine's ranks");
}

static void check_network(const struct xb_schema_cursor *at)
{
    const struct xb_result *result = at->walk->result;
    const struct xb_network *network = result->health->network;

    if (network &&
        (!result->machine || result->kind != XB_RESULT_RUN ||
         (network->port_count + network->lost_rank_count > 0 && result->machine->rank_count == 0)))
        xb_load_refuse(at, "only a run of several ranks has measured a network");
}

/* Only a network has findings on no member. Elsewhere, one without a rank is the first member's. */
static void settle_findings(const struct xb_schema_cursor *at)
{
    struct xb_health_report *health = at->record;

    for (size_t f = 0; f < health->finding_count && !health->network; f++)
        health->findings[f].rank = XB_GREATER(health->findings[f].rank, 0);
}

#define XB_RECORD struct xb_baseline_summary
static const struct xb_schema_field baseline_fields[] = {
    {XB_SAME(started_utc)}, {XB_SAME(gpus), .max = XB_MAX_GPUS},
    {XB_SAME(first_bytes)}, {XB_SAME(storage_difference), .null = XB_NULL_IS_ZERO},
    {XB_SAME(failed)},      {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_health_inputs
static const struct xb_schema_field input_fields[] = {
    {XB_FIELD("implied", is_implied)},
    {XB_LIST("optional_limits", optional_limits), XB_COUNTED_BY(optional_limit_count)},
    {XB_OPTIONAL("baseline", baseline), .fields = baseline_fields},
    {XB_SAME(ended_early), .null = XB_NULL_IS_ZERO},
    {XB_SAME(interrupted)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_health_report
const struct xb_schema_field xb_health_fields[] = {
    {XB_DERIVED(UNVERIFIED)},
    {XB_GROUP("fleet", xb_fleet_fields), .when = when_fleet, .check = check_fleet},
    {XB_LIST("findings", findings), XB_COUNTED_BY(finding_count), .fields = xb_finding_fields},
    {XB_LIST("paths", paths), XB_COUNTED_BY(path_count), .fields = path_fields,
     .is_read_first = true},
    {XB_OPTIONAL("network", network), .fields = xb_network_fields, .check = check_network,
     .is_read_first = true},
    {.key = "", .read = settle_findings},
    {XB_SAME(inputs), .fields = input_fields},
    {XB_SENT(verdict)},
    {0},
};
#undef XB_RECORD
