/* CSV cells, quoted as RFC 4180 says. */
#include <string.h>

#include "analysis/ranks.h"
#include "base/utf8.h"
#include "report/csv/csv.h"

/* Returns whether the caller should go on to write the value. */
static bool start_cell(struct xb_csv *csv, const char *column)
{
    if (csv->begun)
        xb_sink_put(csv->sink, ",");
    csv->begun = true;
    if (csv->header)
        xb_sink_put(csv->sink, column);
    return !csv->header;
}

static bool reads_as_formula(const char *text)
{
    const char first = text[strspn(text, " \n")];

    return first != '\0' && strchr("=+-@", first);
}

static void write_text(struct xb_sink *sink, const char *text)
{
    /* Some spreadsheets also split at semicolons. */
    const char *quote = strpbrk(text, ",\"\n;") ? "\"" : "";

    xb_sink_put(sink, quote);
    if (reads_as_formula(text))
        xb_sink_put(sink, "'");
    xb_sink_escaped(sink, text, (const struct xb_quoting[]){{'"', "\"\""}, {0}});
    xb_sink_put(sink, quote);
}

void xb_csv_text(struct xb_csv *csv, const char *column, const char *text)
{
    struct xb_text valid = {0};

    if (!start_cell(csv, column) || !text)
        return;
    xb_print_harmless_lines(&valid, text);
    write_text(csv->sink, xb_text_string(&valid));
    xb_sink_release(csv->sink, &valid);
}

void xb_csv_built(struct xb_csv *csv, const char *column, struct xb_text *text)
{
    xb_csv_text(csv, column, xb_text_string(text));
    xb_sink_release(csv->sink, text);
}

void xb_csv_number(struct xb_csv *csv, const char *column, double value)
{
    char digits[32];

    /* Counts of bytes keep every digit. */
    if (start_cell(csv, column) && isfinite(value))
        xb_sink_put(csv->sink, xb_format(digits, sizeof digits, "%.*g",
                                         value == floor(value) ? 20 : XB_FIGURE_DIGITS, value));
}

void xb_csv_truth(struct xb_csv *csv, const char *column, bool known, bool value)
{
    if (start_cell(csv, column) && known)
        xb_sink_put(csv->sink, value ? "true" : "false");
}

void xb_csv_common_columns(struct xb_csv *csv, const struct xb_result *result, int rank,
                           const char *reason, const struct xb_notes *notes)
{
    struct xb_text joined = {0};

    for (size_t n = 0; notes && n < notes->count; n++)
        xb_text_printf(&joined, "%s%s", n > 0 ? " | " : "", notes->items[n]);
    if (xb_has_ranks(result->machine))
        xb_csv_number(csv, "rank", rank == XB_ALL_RANKS ? NAN : (double)rank);
    xb_csv_text(csv, "host", xb_host_of(result->machine, XB_GREATER(rank, 0)));
    xb_csv_truth(csv, "simulated", true, xb_result_is_simulated(result));
    xb_csv_truth(csv, "mapped", true, result->machine && result->machine->gpus.mapped);
    xb_csv_text(csv, "reason", reason);
    xb_csv_built(csv, "notes", &joined);
}
