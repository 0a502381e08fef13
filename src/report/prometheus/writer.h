/* Writing the samples of the Prometheus format. */
#ifndef XB_REPORT_PROMETHEUS_WRITER_H
#define XB_REPORT_PROMETHEUS_WRITER_H

#include "report/common/gpu_labels.h"
#include "report/common/sink.h"

#define XB_BYTES_PER_GB 1e9
#define XB_PROM_MOST_LABELS 9

/*
 * Prometheus wants a family's samples together, so each family is begun once and then given them
 * all. A family that gets no sample is not written.
 */
struct xb_prom_writer {
    struct xb_sink *sink;
    const struct xb_result *result;
    const char *name;
    const char *help;
    bool headed;
    const struct xb_test_result *test; /* if set, the labels of each sample name this test */
};

/* The list ends at the first label without a name. A label whose value is NULL is left out. */
struct xb_prom_labels {
    struct {
        const char *name;
        const char *value;
    } items[XB_PROM_MOST_LABELS];
    struct xb_gpu_labels gpus;
};

/* Begins a gauge, whose name gets "xferbench_" before it, unless that gauge is the current one. */
void xb_prom_family(struct xb_prom_writer *prom, const char *name, const char *help);

/* Writes nothing for a value that is not finite. Every sample names the preset and the plan. */
void xb_prom_sample(struct xb_prom_writer *prom, const struct xb_prom_labels *labels, double value);

/* A sample for each of `states`, which NULL ends: 1 for `present`, and 0 for the others. */
void xb_prom_states(struct xb_prom_writer *prom, const struct xb_prom_labels *labels,
                    const char *label, const char *const *states, const char *present);

/* Writes only for a healthcheck. Paths and findings are numbered, since their names may repeat. */
void xb_prom_health(struct xb_prom_writer *prom);

#endif
