/*
 * The cfg format: the tests as config lines, to run them again. Everything else is a comment.
 * xb_sink_line keeps each comment to one line, and the blank after the "#" keeps it from being read
 * as an echo.
 */
#include "report/common/figures.h"
#include "report/common/words.h"
#include "report/format.h"

static void write_records(struct xb_sink *sink, const char *label,
                          const struct xb_setting_record *records, size_t count)
{
    for (size_t r = 0; r < count; r++)
        if (records[r].origin != XB_ORIGIN_DEFAULT)
            xb_sink_line(sink, "# %s %s = %s", label, records[r].key, records[r].value);
}

static void begin(struct xb_report *report, const struct xb_result *result)
{
    struct xb_sink *sink = &report->sink;

    xb_sink_line(sink, "# Written by xferbench %s%s%s%s", result->version,
                 result->machine ? " on " : "", result->machine ? result->machine->host : "",
                 xb_simulation_mark(result));
    if (xb_has_ranks(result->machine))
        xb_sink_line(sink, "# Ranks: %s", xb_rank_words(result->machine, &sink->arena));
    xb_sink_line(sink, "# Config lines hold no settings: give those below again, as flags.");
    if (result->preset)
        xb_sink_line(sink, "# Preset %s", result->preset);
    write_records(sink, "Parameter", result->parameters, result->parameter_count);
    write_records(sink, "Setting", result->settings, result->setting_count);
}

static void write_test(struct xb_report *report, const struct xb_result *result, size_t index)
{
    const struct xb_test_result *test = &result->tests[index];
    struct xb_sink *sink = &report->sink;
    struct xb_arena arena = {0};
    struct xb_text line = {0};
    bool fits = true;

    if (test->outcome == XB_OUTCOME_SKIPPED)
        return;
    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "# Test %zu: %s", index + 1, test->name);
    write_records(sink, "Setting", test->settings, test->setting_count);

    struct xb_transfer *transfers = xb_arena_alloc(&arena, test->transfer_count, sizeof *transfers);

    sink->out_of_memory |= !transfers;
    for (size_t t = 0; transfers && t < test->transfer_count; t++) {
        transfers[t] = test->transfers[t].transfer;
        if (transfers[t].name)
            xb_sink_line(sink, "# Transfer %zu: %s", t, transfers[t].name);
        fits &= xb_fits_a_line(&transfers[t]);
    }
    if (!fits) {
        xb_sink_line(sink, "# No config line can say this: xferbench show writes it as YAML.");
    } else if (transfers && test->transfer_count > 0) {
        xb_print_line(&line, transfers, test->transfer_count);
        xb_sink_line(sink, "%s", xb_text_string(&line));
    }
    xb_sink_release(sink, &line);
    xb_arena_free(&arena);
}

static void end(struct xb_report *report, const struct xb_result *result)
{
    if (!result->reason)
        return;
    xb_sink_put(&report->sink, "\n");
    xb_sink_line(&report->sink, "# %s", result->reason);
}

const struct xb_format xb_cfg_format = {
    .name = "cfg",
    .extensions = {".cfg"},
    .in_parts = true,
    .comment_start = "# ",
    .begin = begin,
    .test = write_test,
    .end = end,
};
