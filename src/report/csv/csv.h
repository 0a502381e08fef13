/*
 * Writing CSV records. Each cell is given with its column's name, and the header is a record like
 * any other, written with `header` set: so names and values cannot drift apart.
 */
#ifndef XB_REPORT_CSV_CSV_H
#define XB_REPORT_CSV_CSV_H

#include "analysis/views/grid.h"
#include "report/common/figures.h"
#include "report/common/sink.h"

/* One record. Starts zeroed, apart from the first two fields. */
struct xb_csv {
    struct xb_sink *sink;
    bool header;
    bool begun;
};

/* NULL gives an empty cell. Text that a spreadsheet would run gets an apostrophe before it. */
void xb_csv_text(struct xb_csv *csv, const char *column, const char *text);
/* Writes as xb_csv_text does, and frees the text. */
void xb_csv_built(struct xb_csv *csv, const char *column, struct xb_text *text);
/* A value that is not finite gives an empty cell. */
void xb_csv_number(struct xb_csv *csv, const char *column, double value);
void xb_csv_truth(struct xb_csv *csv, const char *column, bool known, bool value);

/* The rank of a row that belongs to no single rank. */
#define XB_ALL_RANKS (-1)

/*
 * Writes the columns that every table has: rank (if there are several), host, simulated, mapped,
 * reason and notes. `reason` and `notes` may be NULL.
 */
void xb_csv_common_columns(struct xb_csv *csv, const struct xb_result *result, int rank,
                           const char *reason, const struct xb_notes *notes);

/* Whether any rank has a storage path. Only then do the tables have the columns below. */
bool xb_has_storage(const struct xb_machine *machine);
/* The columns of a path, and those with the rest of a transfer's. NULL gives empty cells. */
void xb_csv_storage_path(struct xb_csv *csv, const struct xb_storage *storage);
void xb_csv_storage(struct xb_csv *csv, const struct xb_transfer_result *row);

/* The whole table of a topology result, which must have a machine. */
void xb_csv_topology(struct xb_sink *sink, const struct xb_result *result);

/* The whole table of a fleet of saved results. */
/* `mark` says that the report is incomplete, or is NULL. */
void xb_csv_fleet(struct xb_sink *sink, const struct xb_result *result, const char *mark);

/* What a row describes. Whatever does not apply is NULL or 0, and leaves its cells empty. */
struct xb_csv_row {
    const char *level; /* NULL for the header */
    const struct xb_test_result *test;
    const struct xb_transfer_result *transfer;
    const struct xb_executor *executor;
    int rank; /* the executor's rank, if the row has no transfer */
    const struct xb_measure *measure;
    const struct xb_peer_result *pair;
    const struct xb_grid *grid;
    const struct xb_health_path *path;
    const struct xb_finding *finding;
    const struct xb_cell_value *cell_value; /* a cell of `grid` */
    const struct xb_distribution *times;    /* the times of `step`, or of a whole operation */
    const char *step;
    size_t bin; /* a bin of their histogram, from 1 */
    struct xb_counts counts;
    const struct xb_sample *sample;
    const struct xb_soak_bucket *bucket; /* a bucket of the test's soak */
    const char *reason;
    const struct xb_notes *notes;
};

/* Writes one record. Faults are left in the sink. */
void xb_csv_write_row(struct xb_sink *sink, const struct xb_result *result,
                      const struct xb_csv_row *row);

#endif
