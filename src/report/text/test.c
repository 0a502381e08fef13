/* One test in text: its tables, and lines for its own settings, limits, passes and buffers. */
#include <inttypes.h>
#include <string.h>

#include "report/text/text.h"

struct phrase {
    char text[192]; /* empty if it does not apply */
};

typedef struct phrase phrase_of(const struct xb_transfer_result *row);

static struct phrase limit_words(struct xb_limits limits)
{
    struct phrase phrase = {""};

    if (limits.min > 0 && limits.max > 0)
        xb_format(phrase.text, sizeof phrase.text, "%g to %g GB/s", limits.min, limits.max);
    else if (limits.min > 0)
        xb_format(phrase.text, sizeof phrase.text, "at least %g GB/s", limits.min);
    else if (limits.max > 0)
        xb_format(phrase.text, sizeof phrase.text, "at most %g GB/s", limits.max);
    return phrase;
}

static void add_limit(struct phrase *phrase, const char *bound, double limit, const char *unit)
{
    const size_t used = strlen(phrase->text);

    if (limit > 0)
        xb_format(phrase->text + used, sizeof phrase->text - used, "%s%s %g%s",
                  used > 0 ? " and " : "", bound, limit, unit);
}

static struct phrase limits_of(const struct xb_transfer_result *row)
{
    const struct xb_limits limits = row->transfer.expect;
    struct phrase phrase = limit_words(limits);

    add_limit(&phrase, "at least", 100 * limits.min_share_of_peak, "% of the peak");
    add_limit(&phrase, "a median latency of at most", limits.max_latency_us, " us");
    add_limit(&phrase, "a p99 latency of at most", limits.max_p99_latency_us, " us");
    return phrase;
}

static struct phrase pace_of(const struct xb_transfer_result *row)
{
    const struct xb_transfer *transfer = &row->transfer;
    struct phrase phrase = {""};

    if (transfer->op == XB_OP_STREAM && transfer->options.stream.pace_gb_per_s > 0)
        xb_format(phrase.text, sizeof phrase.text, "%g GB/s",
                  transfer->options.stream.pace_gb_per_s);
    return phrase;
}

static struct phrase passes_of(const struct xb_transfer_result *row)
{
    struct phrase phrase;

    xb_format(phrase.text, sizeof phrase.text, "%" PRIu32, row->passes);
    return phrase;
}

static struct phrase buffers_of(const struct xb_transfer_result *row)
{
    struct phrase phrase = {""};

    if (row->buffers > 1)
        xb_format(phrase.text, sizeof phrase.text, "%" PRIu32 " sets", row->buffers);
    return phrase;
}

/* Appends "4 (#0-2), 8 (#3)", or just "4" if that holds for every transfer. */
static void print_ranges(struct xb_text *text, const struct xb_test_result *test,
                         phrase_of *describe)
{
    for (size_t first = 0, end = 0; first < test->transfer_count; first = end) {
        const struct phrase phrase = describe(&test->transfers[first]);

        while (end < test->transfer_count &&
               strcmp(describe(&test->transfers[end]).text, phrase.text) == 0)
            end++;
        if (!phrase.text[0])
            continue;
        xb_text_printf(text, "%s%s", text->length > 0 ? ", " : "", phrase.text);
        if (end - first == test->transfer_count)
            return;
        xb_text_printf(text, " (#%zu", first);
        if (end - first > 1)
            xb_text_printf(text, "-%zu", end - 1);
        xb_text_printf(text, ")");
    }
}

/* Writes nothing for an empty text, and leaves the text empty for the next line. */
static void write_line(struct xb_sink *sink, const char *label, struct xb_text *text)
{
    if (text->length > 0)
        xb_sink_line(sink, "  %s: %s", label, xb_text_string(text));
    sink->out_of_memory |= text->failed;
    xb_text_clear(text);
}

static bool passes_differ(const struct xb_test_result *test)
{
    for (size_t t = 1; t < test->transfer_count; t++)
        if (test->transfers[t].passes != test->transfers[0].passes)
            return true;
    return false;
}

static void write_test_settings(struct xb_sink *sink, const struct xb_display *display,
                                const struct xb_test_result *test)
{
    struct xb_text text = {0};

    for (size_t s = 0; !display->hide_settings && s < test->setting_count; s++)
        xb_text_printf(&text, "%s%s = %s", s > 0 ? ", " : "", test->settings[s].key,
                       test->settings[s].value);
    write_line(sink, "Settings", &text);
    print_ranges(&text, test, pace_of);
    write_line(sink, "Paced at", &text);
    print_ranges(&text, test, limits_of);
    write_line(sink, "Expected of a transfer", &text);
    xb_text_printf(&text, "%s", limit_words(test->expect_total).text);
    write_line(sink, "Expected of the total", &text);
    if (passes_differ(test)) {
        print_ranges(&text, test, passes_of);
        xb_text_printf(&text, "; executors and the total count them all");
    }
    write_line(sink, "Passes", &text);
    print_ranges(&text, test, buffers_of);
    write_line(sink, "Buffers in rotation", &text);
    xb_sink_release(sink, &text);
}

void xb_text_test(struct xb_sink *sink, const struct xb_result *result,
                  const struct xb_test_result *test)
{
    const struct xb_test_range alone = {result, test, 1, NULL};

    xb_text_table(sink, xb_transfer_table(result, test, SIZE_MAX, XB_FOR_TEXT));
    xb_text_table(sink, xb_op_table(test));
    xb_text_table(sink, xb_request_table(alone, false));
    xb_text_table(sink, xb_used_storage_table(alone));
    for (size_t t = 0; t < test->transfer_count; t++) {
        xb_text_table(sink, xb_step_table(test, t));
        for (size_t s = 0; s < test->transfers[t].step_count; s++)
            xb_text_table(sink, xb_histogram_table(&test->transfers[t], s));
    }
    write_test_settings(sink, &result->display, test);
    xb_text_table(sink, xb_probe_table(test));
    for (size_t t = 0; t < test->transfer_count; t++)
        xb_text_table(sink, xb_sub_executor_table(test, t));
}
