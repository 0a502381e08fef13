/*
 * The tables of a result, each built once for text and HTML. A renderer frees the table that it is
 * given. A table that does not apply to the result has no rows, and renders as nothing.
 */
#ifndef XB_REPORT_TABLES_TABLES_H
#define XB_REPORT_TABLES_TABLES_H

#include "analysis/health/summary.h"
#include "analysis/views/grid.h"
#include "analysis/views/numbering.h"
#include "report/common/figures.h"
#include "report/common/findings.h"
#include "report/common/test_notes.h"
#include "report/common/words.h"
#include "report/tables/table.h"

/* Chooses the columns and the wording of a table that the two formats show differently. */
enum xb_table_format { XB_FOR_TEXT, XB_FOR_HTML };

#define XB_CACHED_LEGEND_LINE "  " XB_CACHED_LEGEND "\n"

/* machine.c */
struct xb_table xb_rank_table(const struct xb_machine *machine);
struct xb_table xb_node_table(const struct xb_machine *machine);
struct xb_table xb_distance_table(const struct xb_machine *machine);
struct xb_table xb_gpu_table(const struct xb_machine *machine, enum xb_table_format format);
struct xb_table xb_peak_table(const struct xb_machine *machine);
struct xb_table xb_nic_table(const struct xb_machine *machine);
struct xb_table xb_unused_nic_table(const struct xb_machine *machine);
struct xb_table xb_lost_gpu_table(const struct xb_machine *machine);
struct xb_table xb_link_table(const struct xb_machine *machine);
/* The pairs of a peer check, as a matrix. */
struct xb_table xb_peer_table(const struct xb_result *result, enum xb_table_format format);

/* evidence.c. These tables leave out each column that is unknown for every GPU. */
struct xb_table xb_identity_table(const struct xb_machine *machine);
/* The result must have a machine. */
struct xb_table xb_hop_table(const struct xb_result *result);
/*
 * What the GPUs reported in a judged run, with one row for those that are alike. *footnote lies in
 * the arena, and names what is unknown; it is NULL if nothing is. It may be all there is to show.
 */
struct xb_table xb_evidence_table(const struct xb_result *result, struct xb_arena *arena,
                                  const char **footnote);

/* transfers.c: the first `most` transfers of a test, and its sums. */
struct xb_table xb_transfer_table(const struct xb_result *result, const struct xb_test_result *test,
                                  size_t most, enum xb_table_format format);
/* The counts of sub-executors that a search tried. */
struct xb_table xb_probe_table(const struct xb_test_result *test);
struct xb_table xb_sub_executor_table(const struct xb_test_result *test, size_t transfer);

/* ops.c: the options, latencies and counts of the transfers that are not streams. */
struct xb_table xb_op_table(const struct xb_test_result *test);
struct xb_table xb_step_table(const struct xb_test_result *test, size_t transfer);
struct xb_table xb_histogram_table(const struct xb_transfer_result *row, size_t step);

/* storage.c: the machine's storage paths. */
struct xb_table xb_storage_table(const struct xb_machine *machine);

/* Some of a result's tests. */
struct xb_test_range {
    const struct xb_result *result;
    const struct xb_test_result *first;
    size_t count;
    bool (*includes)(const struct xb_result *result,
                     const struct xb_test_result *test); /* or NULL */
};

/* A row for each storage transfer, which is named by its route or else by its number. */
struct xb_table xb_request_table(struct xb_test_range range, bool names_routes);
/* The paths that those transfers used, on whichever rank. */
struct xb_table xb_used_storage_table(struct xb_test_range range);

/* health.c: the first `most` paths of a healthcheck, worst verdict first. */
struct xb_table xb_path_table(const struct xb_result *result, size_t most);
/* The worst path of each kind. */
struct xb_table xb_path_kind_table(const struct xb_result *result);
const char *xb_verdict_word(xb_health verdict, enum xb_table_format format);
/* A cell's status: "warn" or "fail", and "" for the other verdicts. */
const char *xb_miss_status(xb_health verdict);

/* run.c: settings or parameters, in the three columns key, value and origin. */
struct xb_table xb_settings_table(const char *key_title, const struct xb_setting_record *records,
                                  size_t count);
struct xb_table xb_soak_table(const struct xb_result *result);
/* How many tests of each group had each outcome. */
struct xb_table xb_test_group_table(const struct xb_result *result);

/* Returns a test's text of some sort, or NULL if it has none. */
typedef const char *xb_test_text(const struct xb_test_result *test);

/* One key for each test, numbered by its text. They lie in the arena; NULL if memory ran out. */
const struct xb_key *xb_group_tests(const struct xb_result *result, xb_test_text *text_of,
                                    struct xb_arena *arena);

/* Failed tests that are reported as one. */
struct xb_failure {
    size_t test; /* the index of the first */
    size_t more; /* how many others failed in the same way */
};

/*
 * Lists the failed tests for which xb_was_not_measured gives `unmeasured`. In a judged run, whose
 * findings say where a fault lies, those with the same `error` and `lack` become one item. Returns
 * how many items.
 */
size_t xb_list_failures(const struct xb_result *result, bool unmeasured, struct xb_arena *arena,
                        struct xb_failure **failures);

/*
 * views.c: what the views of text and HTML agree on. Each format lays a view out by itself,
 * since text adds totals and footnotes and must fit a page.
 */
const char *xb_view_title(const struct xb_view *view);
/* Returns a mark's explanation if it is not yet among those `said`, and else "See above". */
const char *xb_explain_once(struct xb_notes *said, const char *explanation);
/* The title of the column of row labels: "From \ To". The text lies in the arena. */
const char *xb_view_corner(const struct xb_view *view, struct xb_arena *arena);

/*
 * A figure's shade, by its ratio to the view's best. The scale spans a factor of two at least, so
 * that noise among equal figures does not look like a fault. Returns 0 for a cell without a figure,
 * and for a time among rates or a rate among times.
 */
int xb_shade(const struct xb_grid *grid, const struct xb_cell_value *cell_value);

#endif
