/* A plan: a list of tests, each a set of transfers that run at the same time. */
#ifndef XB_PLAN_PLAN_H
#define XB_PLAN_PLAN_H

#include "machine/machine.h"
#include "model/transfer.h"
#include "plan/yaml/scope.h"
#include "settings/settings.h"

/* A series of tests too long to store, made one at a time. The struct lies in the plan's arena. */
struct xb_lazy_tests {
    const char *generator;
    /* the generator's inputs, from which it would make the same tests again */
    const struct xb_scope *inputs;
    uint64_t count;                   /* 0 if the series is endless, or too long to count */
    const struct xb_sweep_spec *spec; /* what generators/sweep/ makes the tests from */
};

struct xb_test {
    const char *name;        /* for a config line, the line without its comment */
    const char *group;       /* what its result is to be counted under; or NULL */
    bool ends_group;         /* its group's figures are complete once it has run */
    bool has_yaml_name;      /* a user's YAML file named it, so the name is never respelled */
    const char *echo;        /* the "##" lines before it, joined by newlines; or NULL */
    const char *skip_reason; /* NULL if this machine can run the test */
    xb_lack skip_lack;       /* what the machine lacks, if that is the reason */
    /* Without peer access this test fails, where another test would be skipped. */
    bool needs_peer_access;
    bool is_required; /* it fails for whatever it would be skipped for, and the others still run */
    struct xb_position position;
    const struct xb_settings *settings;
    const struct xb_transfer *transfers; /* may be empty if it is skipped or shared */
    size_t transfer_count;
    /* The last size of the test's size sweep, or 0 if it has none. */
    uint64_t sweep_bytes;
    uint64_t least_bytes; /* a size sweep leaves out the sizes below this */
    /* Several ranks run the test together. Otherwise each rank runs all of it by itself. */
    bool is_shared;
    bool has_collectives; /* on any rank */
    bool has_no_device;   /* it is skipped because there is no device at all to run it on */
    bool partial; /* transfers that this machine cannot run are left out, and the others run */
    /* How many transfers were left out, the first reason, and whether any of them had a limit. */
    size_t left_out;
    const char *left_out_reason;
    bool left_out_limit;
    /* a limit that some transfer was written with, even if it is left out */
    struct xb_limits transfer_limit;
    bool has_fewer_threads;        /* a CPU quota lowered its thread counts */
    struct xb_limits expect_total; /* on the wall-clock total */
    /* The test's own cells. In a test that a cursor yields, its transfers' cells come first. */
    const struct xb_cell *cells;
    size_t cell_count;
    const struct xb_lazy_tests *lazy; /* in a stored test that stands for many; otherwise NULL */
};

/* Whether the test was written with a limit, on its total or on some transfer. */
static inline bool xb_test_has_limits(const struct xb_test *test)
{
    return xb_has_limit(test->transfer_limit) || xb_has_limit(test->expect_total);
}

/* Whether the test fails on a machine that lacks this, whatever `skip_unavailable` says. */
static inline bool xb_fails_without(const struct xb_test *test, xb_lack lack)
{
    return test->needs_peer_access && lack == XB_LACK_PEER_ACCESS;
}

/*
 * The sizes that a `size` of 0 stands for. From one power of two to the next they rise in equal
 * steps of whole words: the lower power divided by the sampling factor.
 */
uint64_t xb_sweep_first(const struct xb_settings *settings);
/* The size after `bytes`, which is one of the sweep's. */
uint64_t xb_sweep_next(const struct xb_settings *settings, uint64_t bytes);
uint64_t xb_sweep_last(const struct xb_settings *settings);
uint64_t xb_sweep_count(const struct xb_settings *settings);

/*
 * Whether the test runs once for each size. A skipped test does not, unless ranks share it: they
 * must stay in step even if only some of them skip it.
 */
static inline bool xb_is_swept(const struct xb_test *test)
{
    return test->sweep_bytes > 0 && (!test->skip_reason || test->is_shared);
}

/* How many sizes the test runs at. */
uint64_t xb_size_count(const struct xb_test *test);

/* The most that a transfer with no size of its own moves in this test. */
static inline uint64_t xb_largest_size(const struct xb_test *test)
{
    return test->sweep_bytes > 0 ? test->sweep_bytes : (uint64_t)test->settings->size;
}

/* What the generator `netcheck` asks for. Its tests depend on each other, so none is stored. */
struct xb_netcheck_options {
    bool is_asked;
    enum xb_netcheck_transport { XB_NETCHECK_AUTO, XB_NETCHECK_RDMA, XB_NETCHECK_MPI } via;
    uint32_t queue_pairs;
    uint32_t port_gbps; /* the rate that each port should have, in Gb/s; or 0 */
    bool all_reduce;
};

/* A plan owns its settings and, through the arena, all that its tests point to. */
struct xb_plan {
    struct xb_arena arena;
    struct xb_settings *settings;
    struct xb_test *tests; /* as written: a size sweep is one entry */
    size_t test_count;
    size_t test_capacity;
    const char *last_echo; /* "##" lines after the last test; or NULL */
    struct xb_notes notes;
    /* a bit for each missing GPU that a set such as G* should have matched */
    uint64_t missing_gpus;
    bool judge_is_implied;   /* a limit or a baseline turned `judge` on */
    uint64_t session_serial; /* of the session that it was made for */
    struct xb_netcheck_options netcheck;

    const char *preset;                         /* the preset's name, or NULL */
    const char *description;                    /* or NULL */
    const struct xb_setting_record *parameters; /* including those left at their defaults */
    size_t parameter_count;
    struct xb_view *views; /* on the heap; their text is in the arena */
    size_t view_count;
    size_t view_capacity;
    struct xb_settings **test_settings; /* the settings that tests have of their own */
    size_t test_settings_count;
    size_t test_settings_capacity;
};

struct xb_plan_source {
    const char *name; /* stands for the file in messages */
    const char *text; /* clean UTF-8 */
    /* NULL for a user's plan. A preset's settings rank below a profile's, and a plan's above. */
    const char *preset;
    const char *const *arguments; /* values of its parameters: by position, or "name=value" */
    size_t argument_count;
};

/* Reads config lines or YAML, expands wildcards, and checks the whole plan against the machine. */
xb_status xb_plan_parse_text(const struct xb_machine *machine, const struct xb_settings *settings,
                             const struct xb_plan_source *source, struct xb_plan **plan,
                             xb_error *error);

/* Like xb_plan_parse_text, for the raw bytes of a file, which it first decodes to UTF-8. */
xb_status xb_plan_parse_lines(const struct xb_machine *machine, const struct xb_settings *settings,
                              const char *name, const char *bytes, size_t length,
                              struct xb_plan **plan, xb_error *error);

/* How many tests a cursor will yield; 0 if the length of some lazy series is not known. */
uint64_t xb_plan_count(const struct xb_plan *plan);

/*
 * Returns a bit for each GPU at either endpoint of a planned copy between two GPUs that lack peer
 * access. It looks at the tests of several transfers if `concurrent`, and else at those of one.
 */
uint64_t xb_plan_gpus_without_access(const struct xb_plan *plan, const struct xb_gpu_set *gpus,
                                     bool concurrent);

/* A cursor yields a plan's tests in order, with sweeps unrolled and every byte count filled in. */
struct xb_cursor;

/* Returns NULL if memory ran out. The plan must outlive the cursor. */
struct xb_cursor *xb_cursor_open(const struct xb_plan *plan);
/* Makes the cursor take at most `most` tests from each lazy series. */
void xb_cursor_limit(struct xb_cursor *cursor, uint64_t most);
/* Makes later tests of disjoint pairs leave out those with these GPUs, so that the others can run.
 */
void xb_cursor_add_busy_gpus(struct xb_cursor *cursor, uint64_t gpus);
/* Makes the cursor add to `notes` the reason why each lazy series ended. */
void xb_cursor_note_endings(struct xb_cursor *cursor, struct xb_notes *notes);
/* Sets *test to NULL at the end. A test is valid until the next call. */
xb_status xb_cursor_next(struct xb_cursor *cursor, const struct xb_test **test, xb_error *error);
void xb_cursor_close(struct xb_cursor *cursor);

#endif
