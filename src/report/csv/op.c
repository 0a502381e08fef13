/* The CSV columns that depend on a transfer's op. */
#include "report/common/figures.h"
#include "report/csv/csv.h"
#include "settings/op_options.h"

static void write_latency(struct xb_csv *csv, const struct xb_csv_op *op)
{
    const struct xb_distribution *all = op->bin ? NULL : op->times;
    const struct xb_histogram *histogram = op->bin ? &op->times->histogram : NULL;
    double latency_ns = all ? all->median : NAN;

    if (op->reading)
        latency_ns = op->reading->latency_ns;
    if (op->transfer && op->sample && op->sample->run && xb_op_class(op->transfer->op)->has_latency)
        latency_ns = xb_run_latency_ns(op->sample->run);
    xb_csv_number(csv, "latency_ns", latency_ns);
    xb_csv_number(csv, "mean_latency_ns", all ? all->mean : NAN);
    xb_csv_number(csv, "p99_latency_ns", all ? all->p99 : NAN);
    xb_csv_text(csv, "step", op->reading ? op->reading->step : op->step);
    xb_csv_number(csv, "bin_from_ns", histogram ? histogram->edges[op->bin - 1] : NAN);
    xb_csv_number(csv, "bin_to_ns", histogram ? histogram->edges[op->bin] : NAN);
    xb_csv_number(csv, "bin_samples", histogram ? (double)histogram->counts[op->bin - 1] : NAN);
}

void xb_csv_op_columns(struct xb_csv *csv, const struct xb_csv_op *op)
{
    const struct xb_counts *counts =
        op->sample && op->sample->run ? &op->sample->run->counts : &op->counts;
    struct xb_text options = {0};
    struct xb_text throttles = {0};

    if (op->transfer)
        xb_print_options(&options, op->transfer, true);
    xb_print_known_throttles(&throttles, counts);
    xb_csv_built(csv, "options", &options);
    xb_csv_number(csv, "buffer_bytes", op->transfer ? (double)op->transfer->bytes : NAN);
    write_latency(csv, op);
    xb_csv_number(csv, "operations", xb_known((double)counts->operations));
    xb_csv_number(csv, "cycles", xb_known((double)counts->cycles));
    xb_csv_number(csv, "clock_mhz", xb_known(counts->clock_mhz));
    xb_csv_built(csv, "throttle_reasons", &throttles);
    xb_csv_truth(csv, "warm_up", op->sample != NULL, op->sample && op->sample->warm_up);
}
