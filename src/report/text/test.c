/* The terms that a test ran on, where they are its own: settings, limits, passes and buffers. */
#include <inttypes.h>
#include <string.h>

#include "report/text/text.h"

struct term {
    char text[96]; /* empty if it does not apply */
};

typedef struct term term_of(const struct xb_transfer_result *row);

static struct term limit_words(struct xb_limits limits)
{
    struct term term = {""};

    if (limits.min > 0 && limits.max > 0)
        xb_format(term.text, sizeof term.text, "%g to %g GB/s", limits.min, limits.max);
    else if (limits.min > 0)
        xb_format(term.text, sizeof term.text, "at least %g GB/s", limits.min);
    else if (limits.max > 0)
        xb_format(term.text, sizeof term.text, "at most %g GB/s", limits.max);
    return term;
}

static struct term limits_of(const struct xb_transfer_result *row)
{
    return limit_words(row->transfer.expect);
}

static struct term pace_of(const struct xb_transfer_result *row)
{
    const struct xb_transfer *transfer = &row->transfer;
    struct term term = {""};

    if (transfer->op == XB_OP_STREAM && transfer->options.stream.pace_gb_per_s > 0)
        xb_format(term.text, sizeof term.text, "%g GB/s", transfer->options.stream.pace_gb_per_s);
    return term;
}

static struct term passes_of(const struct xb_transfer_result *row)
{
    struct term term;

    xb_format(term.text, sizeof term.text, "%" PRIu32, row->passes);
    return term;
}

static struct term buffers_of(const struct xb_transfer_result *row)
{
    struct term term = {""};

    if (row->buffers > 1)
        xb_format(term.text, sizeof term.text, "%" PRIu32 " sets", row->buffers);
    return term;
}

/* Appends "4 (#0-2), 8 (#3)", or just "4" if that holds for every transfer. */
static void print_runs(struct xb_text *text, const struct xb_test_result *test, term_of *describe)
{
    for (size_t first = 0, end = 0; first < test->transfer_count; first = end) {
        const struct term term = describe(&test->transfers[first]);

        while (end < test->transfer_count &&
               strcmp(describe(&test->transfers[end]).text, term.text) == 0)
            end++;
        if (!term.text[0])
            continue;
        xb_text_printf(text, "%s%s", text->length > 0 ? ", " : "", term.text);
        if (end - first == test->transfer_count)
            return;
        xb_text_printf(text, " (#%zu", first);
        if (end - first > 1)
            xb_text_printf(text, "-%zu", end - 1);
        xb_text_printf(text, ")");
    }
}

/* Empties the text. */
static void write_term(struct xb_sink *sink, const char *label, struct xb_text *text)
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

void xb_text_terms(struct xb_sink *sink, const struct xb_display *display,
                   const struct xb_test_result *test)
{
    struct xb_text text = {0};

    for (size_t s = 0; !display->hide_settings && s < test->setting_count; s++)
        xb_text_printf(&text, "%s%s = %s", s > 0 ? ", " : "", test->settings[s].key,
                       test->settings[s].value);
    write_term(sink, "Settings", &text);
    print_runs(&text, test, pace_of);
    write_term(sink, "Paced at", &text);
    print_runs(&text, test, limits_of);
    write_term(sink, "Expected of a transfer", &text);
    xb_text_printf(&text, "%s", limit_words(test->expect_total).text);
    write_term(sink, "Expected of the total", &text);
    if (passes_differ(test)) {
        print_runs(&text, test, passes_of);
        xb_text_printf(&text, "; executors and the total count them all");
    }
    write_term(sink, "Passes", &text);
    print_runs(&text, test, buffers_of);
    write_term(sink, "Buffers in rotation", &text);
    xb_sink_release(sink, &text);
}
