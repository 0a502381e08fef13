#include "report/prometheus/writer.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

void xb_prom_family(struct xb_prom_writer *prom, const char *name, const char *help)
{
    prom->headed = prom->headed && strcmp(prom->name, name) == 0;
    prom->name = name;
    prom->help = help;
}

static void write_label(struct xb_sink *sink, const char *name, const char *value, size_t *written)
{
    static const struct xb_quoting quotings[] = {{'\\', "\\\\"}, {'"', "\\\""}, {'\n', "\\n"}, {0}};

    if (!value)
        return;
    xb_sink_print(sink, "%s%s=\"", (*written)++ == 0 ? "{" : ",", name);
    xb_sink_quoted(sink, value, quotings);
    xb_sink_put(sink, "\"");
}

static void write_line(struct xb_prom_writer *prom, const struct xb_prom_labels *labels,
                       const char *state_label, const char *state, double value)
{
    struct xb_sink *sink = prom->sink;
    size_t written = 0;

    if (!prom->headed) {
        xb_sink_line(sink, "# HELP xferbench_%s %s", prom->name, prom->help);
        xb_sink_line(sink, "# TYPE xferbench_%s gauge", prom->name);
    }
    prom->headed = true;
    xb_sink_print(sink, "xferbench_%s", prom->name);
    write_label(sink, "plan", prom->result->plan_id, &written);
    if (labels) {
        write_label(sink, "gpu", labels->gpus.gpu, &written);
        write_label(sink, "uuid", labels->gpus.uuid, &written);
        write_label(sink, "peer", labels->gpus.peer, &written);
    }
    write_label(sink, "preset", prom->result->preset, &written);
    if (prom->test) {
        /* The number keeps apart the series of tests that have the same name. */
        write_label(sink, "test",
                    xb_real_token((double)(prom->test - prom->result->tests) + 1).text, &written);
        write_label(sink, "name", prom->test->name, &written);
        write_label(sink, "retest", prom->test->retest_of > 0 ? "true" : NULL, &written);
    }
    for (size_t l = 0; labels && l < XB_PROM_MOST_LABELS && labels->items[l].name; l++)
        write_label(sink, labels->items[l].name, labels->items[l].value, &written);
    write_label(sink, state_label, state, &written);
    xb_sink_line(sink, "%s %.*g", written > 0 ? "}" : "", XB_FIGURE_DIGITS, value);
}

void xb_prom_sample(struct xb_prom_writer *prom, const struct xb_prom_labels *labels, double value)
{
    if (isfinite(value))
        write_line(prom, labels, NULL, NULL, value);
}

void xb_prom_states(struct xb_prom_writer *prom, const struct xb_prom_labels *labels,
                    const char *label, const char *const *states, const char *present)
{
    for (; *states; states++)
        write_line(prom, labels, label, *states, strcmp(*states, present) == 0);
}
