/* The parts of TransferBench's layouts, which other people's scripts parse to the character. */
#ifndef XB_REPORT_TRANSFERBENCH_LAYOUTS_H
#define XB_REPORT_TRANSFERBENCH_LAYOUTS_H

#include "report/common/sink.h"
#include "report/tables/tables.h"

/* The result that a layout shows, and where it is written. */
struct xb_tb {
    struct xb_sink *sink;
    const struct xb_result *result;
    bool csv;
};

/* Writes what a preset prints. It needs a result with a machine and at least one transfer. */
typedef void xb_tb_summary(const struct xb_tb *tb);

bool xb_tb_is_run_of(const struct xb_result *result, const char *preset);

/* Writes a whole line of one character. */
void xb_tb_rule(const struct xb_tb *tb, char character, size_t count);

static inline char xb_tb_separator(const struct xb_tb *tb)
{
    return tb->csv ? ',' : ' ';
}

/* The figure, right-aligned; "N/A" if it is not finite. */
struct xb_number_text xb_tb_figure(double figure, int width, int decimals);

/* Bytes over the mean time. NaN unless the test passed. */
double xb_tb_rate(const struct xb_test_result *test, const struct xb_measure *measure);
/* xb_tb_rate of one transfer; NaN also if the test lacks that transfer. */
double xb_tb_transfer_rate(const struct xb_test_result *test, size_t transfer);
/* The standard deviation of the iterations' rates about the reported rate. */
double xb_tb_rate_deviation(const struct xb_measure *measure);

/* An executor's mean time: by events for a single-stream launch, and else by the host's clock. */
double xb_tb_executor_ns(const struct xb_result *result, const struct xb_test_result *test,
                         const struct xb_executor_result *executor);

/* A parameter of the preset: its text or "", its number, and whether it is `value`. */
const char *xb_tb_parameter(const struct xb_result *result, const char *key);
long long xb_tb_number(const struct xb_result *result, const char *key);
bool xb_tb_is(const struct xb_result *result, const char *key, const char *value);

/* How many NUMA nodes or GPUs the run used. The result must have a machine. */
int xb_tb_nodes(const struct xb_result *result);
int xb_tb_gpus(const struct xb_result *result);

/* How many ranks there were, which is 1 without a launcher, and how many GPUs one of them used. */
int xb_tb_ranks(const struct xb_result *result);
int xb_tb_gpus_of_rank(const struct xb_result *result, int rank);
/* A NIC's name on its own host, as "mlx5_0". */
const char *xb_tb_nic_of_rank(const struct xb_tb *tb, int rank, int nic);
/* The rank that executes the test's first transfer; negative if it has none. */
int xb_tb_rank_of(const struct xb_result *result, const struct xb_test_result *test);

/* The short value of a setting, with a number in place of a choice's word or a size's unit. */
struct xb_name xb_tb_setting_value(const char *key, const char *value);
/* The same for the value that was in force in a test. */
struct xb_name xb_tb_test_setting(const struct xb_result *result, const struct xb_test_result *test,
                                  const char *key);

/* The first transfer of any test, or NULL. */
const struct xb_transfer *xb_tb_first_transfer(const struct xb_result *result);

static inline char xb_tb_letter(enum xb_memory_kind kind)
{
    return xb_memory_letter(kind, XB_TRANSFERBENCH_LETTERS);
}

/* The kind of the first transfer's memory, as in "uncached GPU". */
const char *xb_tb_memory_words(const struct xb_result *result);
/* Joins sources, `arrow`, executor, `after`, `arrow` and destinations, in the arena. A ping-pong
 * has both its halves. */
const char *xb_tb_route(const struct xb_transfer *transfer, const char *arrow, const char *after,
                        struct xb_arena *arena);

/* Writes a numbered line with the route of each of the test's transfers. */
void xb_tb_transfer_list(const struct xb_tb *tb, const struct xb_test_result *test);

/* Writes the line above one rank's part of a layout that TransferBench has for a lone rank only. */
void xb_tb_rank_heading(const struct xb_tb *tb, int rank);

/* Writes the banner, and the settings unless they are hidden. */
void xb_tb_head(const struct xb_tb *tb);

/* listing.c. Writes the blocks of variables, of which `title` heads the first in CSV. */
void xb_tb_listing(const struct xb_tb *tb, const char *title);
/* One line of that listing. `type` is the name of a setting's type. */
void xb_tb_variable(const struct xb_tb *tb, const char *name, const char *type, const char *value,
                    const char *help);

/* Writes a line each if the GPUs are simulated or mapped, or the figures are another tool's. */
void xb_tb_provenance(const struct xb_tb *tb);
void xb_tb_topology(const struct xb_tb *tb);
/* What xb_tb_topology writes in place of one host's devices if there are several ranks. */
void xb_tb_rank_groups(const struct xb_tb *tb);

/* The two cells that say where a timed iteration ran. They are "" if the result does not say. */
struct xb_tb_units {
    const char *units;
    const char *xccs;
};

struct xb_tb_units xb_tb_units(const struct xb_tb *tb, const struct xb_transfer_result *row,
                               uint64_t iteration);

/* Writes a test's box table, or why it has none. */
void xb_tb_test(const struct xb_tb *tb, size_t index);
/* Writes why tests were skipped. Of reasons that differ only in their numbers, it has the first. */
void xb_tb_skips(const struct xb_tb *tb);

/* The summaries of one rank's tests. */
xb_tb_summary xb_tb_p2p, xb_tb_scaling, xb_tb_schmoo, xb_tb_one2all, xb_tb_rwrite, xb_tb_pcopy,
    xb_tb_gfxsweep, xb_tb_tdmsweep, xb_tb_bmasweep;
/* The summaries that have room for every rank. */
xb_tb_summary xb_tb_smoketest, xb_tb_empty, xb_tb_wallclock, xb_tb_hbm, xb_tb_latency;

/* views.c: what only xferbench has, in TransferBench's boxes. Each writes nothing if it is absent.
 */
void xb_tb_views(const struct xb_tb *tb);
void xb_tb_peer_check(const struct xb_tb *tb);
void xb_tb_soak(const struct xb_tb *tb);

/* storage.c. This summary also takes a result without transfers, and says why tests failed. */
void xb_tb_nvme(const struct xb_tb *tb);
/* Writes the way that the data of each executor F took. */
void xb_tb_io_paths(const struct xb_tb *tb, const struct xb_test_result *test);
void xb_tb_storage_paths(const struct xb_tb *tb, char bar);

/* Writes the block that stands before a healthcheck's first test. */
void xb_tb_disclaimer(const struct xb_tb *tb);
/* Needs a result with a health report. */
void xb_tb_health(const struct xb_tb *tb);

#endif
