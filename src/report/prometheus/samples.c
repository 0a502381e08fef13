#include <string.h>

#include "report/common/figures.h"
#include "report/common/quoting.h"
#include "report/prometheus/prometheus.h"

void xb_prom_family(struct xb_prom *prom, const char *name, const char *help)
{
    prom->name = name;
    prom->help = help;
    prom->headed = false;
}

static void write_label(struct xb_sink *sink, const char *name, const char *value, size_t *written)
{
    static const struct xb_quoting quotings[] = {{'\\', "\\\\"}, {'"', "\\\""}, {'\n', "\\n"}, {0}};

    if (!value)
        return;
    xb_sink_put(sink, (*written)++ == 0 ? "{" : ",");
    xb_sink_put(sink, name);
    xb_sink_put(sink, "=\"");
    xb_sink_quoted(sink, value, quotings);
    xb_sink_put(sink, "\"");
}

static void write_sample(struct xb_prom *prom, const struct xb_prom_labels *labels,
                         const char *state_label, const char *state, double value)
{
    struct xb_sink *sink = prom->sink;
    size_t written = 0;

    if (!prom->headed) {
        xb_sink_line(sink, "# HELP xferbench_%s %s", prom->name, prom->help);
        xb_sink_line(sink, "# TYPE xferbench_%s gauge", prom->name);
    }
    prom->headed = true;
    xb_sink_put(sink, "xferbench_");
    xb_sink_put(sink, prom->name);
    write_label(sink, "preset", prom->result->preset, &written);
    for (size_t l = 0; labels && l < XB_PROM_MAX_LABELS && labels->items[l].name; l++)
        write_label(sink, labels->items[l].name, labels->items[l].value, &written);
    write_label(sink, state_label, state, &written);
    xb_sink_line(sink, "%s %.*g", written > 0 ? "}" : "", XB_FIGURE_DIGITS, value);
}

void xb_prom_sample(struct xb_prom *prom, const struct xb_prom_labels *labels, double value)
{
    if (isfinite(value))
        write_sample(prom, labels, NULL, NULL, value);
}

void xb_prom_states(struct xb_prom *prom, const struct xb_prom_labels *labels, const char *label,
                    const char *const *states, const char *present)
{
    for (; *states; states++)
        write_sample(prom, labels, label, *states, strcmp(*states, present) == 0);
}
