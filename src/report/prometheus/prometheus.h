/*
 * Writing Prometheus's text format. A family's samples must lie together, so each is begun once and
 * then given them all. One that gets no sample leaves no trace.
 */
#ifndef XB_REPORT_PROMETHEUS_PROMETHEUS_H
#define XB_REPORT_PROMETHEUS_PROMETHEUS_H

#include "report/common/sink.h"
#include "result/result.h"

#define XB_BYTES_PER_GB 1e9
#define XB_PROM_MAX_LABELS 9

/* Starts zeroed, apart from the first two fields. */
struct xb_prom {
    struct xb_sink *sink;
    const struct xb_result *result;
    const char *name;
    const char *help;
    bool headed;
};

/* Ends at the first without a name. One whose value is NULL is left out. */
struct xb_prom_labels {
    struct {
        const char *name;
        const char *value;
    } items[XB_PROM_MAX_LABELS];
};

/* Begins a gauge, whose name gets "xferbench_" before it. */
void xb_prom_family(struct xb_prom *prom, const char *name, const char *help);

/* Writes nothing for a value that is not finite. The result's preset is a label of every sample. */
void xb_prom_sample(struct xb_prom *prom, const struct xb_prom_labels *labels, double value);

/* A sample for each of `states`, which NULL ends: 1 for `present`, and 0 for the others. */
void xb_prom_states(struct xb_prom *prom, const struct xb_prom_labels *labels, const char *label,
                    const char *const *states, const char *present);

/* The families of a healthcheck. Nothing for another result. */
void xb_prom_health(struct xb_prom *prom);

#endif
