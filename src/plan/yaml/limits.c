/* Reading `expect`. */
#include "plan/yaml/context.h"

#define TRANSFER_KEYS                                                                              \
    "min_gb_per_s", "max_gb_per_s", "min_share_of_peak", "max_latency_us", "max_p99_latency_us"

static const char *const transfer_keys[] = {TRANSFER_KEYS, NULL};
static const char *const test_keys[] = {TRANSFER_KEYS, "min_total_gb_per_s", "max_total_gb_per_s",
                                        NULL};

static xb_status parse_limit(const struct xb_yaml_context *context, struct xb_yaml_value value,
                             const char *key, double *limit)
{
    XB_TRY(xb_yaml_locate(context, value.yaml_node, key,
                          xb_parse_real(value.text, limit, context->error)));
    if (*limit < 0)
        return XB_YAML_FAIL(context->error, value.yaml_node, "0 means no limit", "%s is negative",
                            key);
    return XB_OK;
}

/* Leaves the limit as it is if the key is not given. */
static xb_status read_limit(const struct xb_yaml_context *context, const struct xb_yaml *map,
                            const char *key, double *limit)
{
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_plain(context, xb_yaml_get(map, key), key, &value));
    return xb_yaml_given(value) ? parse_limit(context, value, key, limit) : XB_OK;
}

/* A share is written as 0.8, as JSON has it, or as 80%, as the text report has it. */
static xb_status read_share(const struct xb_yaml_context *context, const struct xb_yaml *map,
                            const char *key, double *share)
{
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_plain(context, xb_yaml_get(map, key), key, &value));
    if (!xb_yaml_given(value))
        return XB_OK;

    const struct xb_typed typed = xb_typed_of(value.text);
    const bool is_percent = xb_typed_length(typed) > 1 && typed.end[-1] == '%';

    value.text =
        xb_typed_copy(xb_typed_between(typed.start, typed.end - is_percent), context->arena);
    if (!value.text)
        return XB_OUT_OF_MEMORY(context->error);
    XB_TRY(parse_limit(context, value, key, share));
    *share /= is_percent ? 100 : 1;
    if (*share > 1)
        return XB_YAML_FAIL(context->error, value.yaml_node, "write 0.8 or 80%",
                            "%s is %s, which is more than the whole peak", key,
                            xb_typed_quote(typed).text);
    return XB_OK;
}

/* A pair is replaced whole, so that a minimum cannot cross a maximum that was set elsewhere. */
static xb_status read_rates(const struct xb_yaml_context *context, const struct xb_yaml *map,
                            const char *min_key, const char *max_key, struct xb_limits *limits)
{
    double min = XB_UNSET;
    double max = XB_UNSET;

    XB_TRY(read_limit(context, map, min_key, &min));
    XB_TRY(read_limit(context, map, max_key, &max));
    if (max > 0 && min > max)
        return XB_YAML_FAIL(context->error, map, "no rate could pass", "%s is above %s", min_key,
                            max_key);
    if (min >= 0 || max >= 0) {
        limits->min = XB_GREATER(min, 0);
        limits->max = XB_GREATER(max, 0);
    }
    return XB_OK;
}

xb_status xb_yaml_limits(const struct xb_yaml_context *context, const struct xb_yaml *map,
                         struct xb_limits *each, struct xb_limits *total)
{
    const struct xb_yaml *expect = xb_yaml_section(map, "expect");

    if (!expect)
        return XB_OK;
    XB_TRY(xb_yaml_check_keys(expect, total ? test_keys : transfer_keys, "expect", context->error));
    XB_TRY(read_rates(context, expect, "min_gb_per_s", "max_gb_per_s", each));
    XB_TRY(read_share(context, expect, "min_share_of_peak", &each->min_share_of_peak));
    XB_TRY(read_limit(context, expect, "max_latency_us", &each->max_latency_us));
    XB_TRY(read_limit(context, expect, "max_p99_latency_us", &each->max_p99_latency_us));
    return total ? read_rates(context, expect, "min_total_gb_per_s", "max_total_gb_per_s", total)
                 : XB_OK;
}
