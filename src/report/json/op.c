/* What a transfer's op adds to its JSON: options, latencies, steps and runs. */
#include <string.h>

#include "model/throttle.h"
#include "report/common/figures.h"
#include "report/json/json.h"
#include "settings/op_options.h"

static json_t *option_object(const struct xb_transfer *transfer)
{
    const struct xb_option_table table = xb_options_of(transfer->op);
    json_t *object = json_object();

    for (size_t o = 0; o < table.count; o++) {
        const struct xb_setting_row *row = &table.rows[o];
        struct xb_json_member member = {row->key, NULL};
        struct xb_text text = {0};

        xb_print_option(&text, transfer, row);
        if (!text.failed)
            member.value = text.length > 0 ? xb_json_typed(row->type->name, xb_text_string(&text))
                                           : json_null();
        object = xb_json_extend(object, &member, 1);
        xb_text_free(&text);
    }
    return object;
}

static json_t *histogram_object(const struct xb_histogram *histogram)
{
    if (histogram->bin_count == 0)
        return json_null();

    json_t *counts = json_array();

    for (size_t b = 0; b < histogram->bin_count; b++)
        counts = xb_json_append(counts, xb_json_count(histogram->counts[b]));

    const struct xb_json_member members[] = {
        {"edges_ns", xb_json_figures(histogram->edges, histogram->bin_count + 1)},
        {"counts", counts},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *add_times(json_t *object, const struct xb_transfer_result *row, size_t step)
{
    struct xb_distribution times;

    if (!xb_op_times(row, step, &times)) {
        json_decref(object);
        return NULL;
    }

    const struct xb_json_member members[] = {
        {"median", xb_json_figure(times.median)},
        {"mean", xb_json_figure(times.mean)},
        {"min", xb_json_figure(times.min)},
        {"max", xb_json_figure(times.max)},
        {"p99", xb_json_figure(times.p99)},
        {"count", xb_json_count(times.count)},
        {"histogram", histogram_object(&times.histogram)},
    };

    return xb_json_extend(object, members, XB_COUNT(members));
}

static json_t *step_list(const struct xb_transfer_result *row)
{
    json_t *array = json_array();

    for (size_t s = 0; s < row->step_count; s++) {
        const struct xb_json_member name[] = {{"name", xb_json_text(row->step_names[s])}};

        array = xb_json_append(array, add_times(XB_JSON_OBJECT(name), row, s));
    }
    return array;
}

json_t *xb_json_throttles(int clock_mhz, uint32_t bits)
{
    struct xb_text names = {0};

    if (clock_mhz <= 0)
        return json_null();
    if (bits)
        xb_print_throttles(&names, bits);

    json_t *array = names.failed ? NULL : json_array();

    for (const char *name = xb_text_string(&names); *name;) {
        const size_t length = strcspn(name, "|");

        array = xb_json_append(array, json_stringn(name, length));
        name += length + (name[length] == '|');
    }
    xb_text_free(&names);
    return array;
}

static json_t *run_list(const struct xb_transfer_result *row)
{
    json_t *array = json_array();

    for (size_t r = 0; r < row->run_count; r++) {
        const struct xb_op_run *run = &row->runs[r];
        const struct xb_counts *counts = &run->counts;
        const bool has_clock = counts->clock_mhz > 0;
        const struct xb_json_member members[] = {
            {"warm_up", json_boolean(run->warm_up)},
            {"ns", xb_json_figure(run->ns)},
            {"event_ns", xb_json_figure(run->event_ns)},
            {"operations", xb_json_count(counts->operations)},
            {"cycles", xb_json_known(counts->cycles)},
            {"clock_mhz", has_clock ? json_integer(counts->clock_mhz) : json_null()},
            {"throttle_reasons", xb_json_throttles(counts->clock_mhz, counts->throttles)},
            {"step_ns",
             row->step_count > 0 ? xb_json_figures(counts->step_ns, row->step_count) : json_null()},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

json_t *xb_json_add_op(json_t *object, const struct xb_transfer_result *row)
{
    const struct xb_measure *measure = &row->measure;
    const struct xb_json_member members[] = {
        {"options", option_object(&row->transfer)},
        {"buffer_bytes", xb_json_count(row->transfer.bytes)},
        {"samples_bytes", measure->samples_bytes
                              ? xb_json_figures(measure->samples_bytes, measure->sample_count)
                              : json_null()},
        {"latency_ns", row->latency_ns.count > 0 ? add_times(json_object(), row, XB_WHOLE_OPERATION)
                                                 : json_null()},
        {"steps", row->step_count > 0 ? step_list(row) : json_null()},
        {"runs", row->run_count > 0 ? run_list(row) : json_null()},
    };

    return xb_json_extend(object, members, XB_COUNT(members));
}
