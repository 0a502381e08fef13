/* The columns of a run's CSV table, which rows of every level share. */
#ifndef XB_REPORT_CSV_ROW_H
#define XB_REPORT_CSV_ROW_H

#include "analysis/views/grid.h"
#include "report/csv/csv.h"

/* What a row speaks of. Whatever does not apply is NULL or 0, and leaves its cells empty. */
struct xb_csv_row {
    const char *level; /* NULL for the header */
    const struct xb_test_result *test;
    const struct xb_transfer_result *transfer;
    const struct xb_executor *executor;
    int rank; /* of that executor, if the row has no transfer */
    const struct xb_measure *measure;
    const struct xb_peer_result *pair;
    const struct xb_grid *grid;
    const struct xb_health_path *path;
    const struct xb_finding *finding;
    const struct xb_cell_value *reading; /* one of that grid's */
    struct xb_csv_op op;                 /* less its transfer and reading */
    const struct xb_soak_bucket *bucket; /* of the test's series */
    const char *reason;
    const struct xb_notes *notes;
};

/* Writes one record. Faults are left in the sink. */
void xb_csv_write_row(struct xb_sink *sink, const struct xb_result *result,
                      const struct xb_csv_row *row);

#endif
