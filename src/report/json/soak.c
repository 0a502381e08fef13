#include "report/common/figures.h"
#include "report/json/json.h"

static json_t *bucket_object(const struct xb_soak_bucket *bucket)
{
    const struct xb_json_member members[] = {
        {"from_s", xb_json_figure(bucket->from_s)},
        {"to_s", xb_json_figure(bucket->to_s)},
        {"rounds", xb_json_count(bucket->rounds)},
        {"failures", xb_json_count(bucket->failures)},
        {"measured", xb_json_count(bucket->measured)},
        {"lowest", xb_json_figure(bucket->lowest)},
        {"mean", xb_json_figure(bucket->mean)},
        {"highest", xb_json_figure(bucket->highest)},
        {"worst_at_s", xb_json_figure(bucket->worst_at_s)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *failure_object(struct xb_soak_failure failure)
{
    if (failure.round == 0)
        return json_null();

    const struct xb_json_member members[] = {
        {"round", xb_json_count(failure.round)},
        {"at_s", xb_json_figure(failure.at_s)},
    };

    return XB_JSON_OBJECT(members);
}

json_t *xb_json_soak(const struct xb_soak_report *soak)
{
    if (!soak)
        return json_null();

    const struct xb_json_member members[] = {
        {"planned_s", xb_json_figure(soak->planned_s)},
        {"rounds", xb_json_count(soak->rounds)},
        {"first_failure", failure_object(soak->first_failure)},
        {"failed_test", xb_json_known(soak->first_failure.round > 0 ? soak->failed_test + 1 : 0)},
    };

    return XB_JSON_OBJECT(members);
}

json_t *xb_json_soak_series(const struct xb_soak_series *series)
{
    if (!series)
        return json_null();

    json_t *buckets = json_array();

    for (size_t b = 0; b < series->bucket_count; b++)
        buckets = xb_json_append(buckets, bucket_object(&series->buckets[b]));

    const struct xb_json_member members[] = {
        {"unit", xb_json_text(xb_soak_unit(series))},
        {"first_failure", failure_object(series->first_failure)},
        {"whole", bucket_object(&series->whole)},
        {"buckets", buckets},
    };

    return XB_JSON_OBJECT(members);
}
