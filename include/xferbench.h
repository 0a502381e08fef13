/*
 * libxferbench: measures data movement between CPUs, GPUs and memories.
 *
 *     settings -> session -> plan -> xb_run -> result -> report
 *
 * Conventions
 *  - A call that can fail returns an xb_status and describes the failure in *error, which must not
 *    be NULL. Outputs are written only on success.
 *  - Handles are opaque. Each destroy or close call accepts NULL.
 *  - A call copies what it needs from its arguments, unless its comment says otherwise.
 *  - Text is UTF-8. A returned string lives as long as the handle it came from.
 *  - A handle may be used by one thread at a time; xb_session_interrupt and xb_session_take_over
 * are the exceptions.
 *  - The library never exits, and writes only to streams that it is handed.
 *  - Enumerations may gain values, and xb_event may gain trailing fields.
 */
#ifndef XFERBENCH_H
#define XFERBENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define XB_API __attribute__((visibility("default")))

/* The version of this header. */
#define XB_VERSION_MAJOR 0
#define XB_VERSION_MINOR 1
#define XB_VERSION_PATCH 0

/* "major.minor.patch" of the library that is loaded. */
XB_API const char *xb_version(void);

/* ---- Errors ---- */

typedef enum xb_status {
    XB_OK = 0,
    XB_ERROR_INPUT = 1,       /* a line, file, setting or argument is wrong */
    XB_ERROR_UNAVAILABLE = 2, /* the input is well formed, but this machine cannot serve it */
    XB_ERROR_MEMORY = 3,      /* an allocation failed */
    XB_ERROR_SYSTEM = 4,      /* the operating system refused a call, such as a write */
    XB_ERROR_DEVICE = 5,      /* a GPU runtime call failed */
    XB_ERROR_TIMEOUT = 6,
    XB_ERROR_MISMATCH = 7, /* the wrong bytes arrived */
    XB_ERROR_INTERRUPTED = 8
} xb_status;

/* What the machine lacks, where a caller may want to treat that apart. */
typedef enum xb_lack {
    XB_LACK_OTHER = 0,          /* anything else */
    XB_LACK_GPU = 1,            /* a GPU is needed, and there is none at all */
    XB_LACK_DRIVER = 2,         /* this build does not suit the GPU or its driver */
    XB_LACK_DMA_ENGINES = 3,    /* the back end cannot choose a DMA engine */
    XB_LACK_PEER_ACCESS = 4,    /* a GPU cannot address another's memory, on its rank or across */
    XB_LACK_WORKING_DRIVER = 5, /* the driver is installed, but cannot start any GPU */
    XB_LACK_FREE_GPU = 6,       /* another process has the GPU to itself */
    XB_LACK_IDLE_GPU = 7,       /* a GPU is still busy with an earlier test's timed-out work */
    XB_LACK_FREE_MEMORY = 8,    /* too little memory is free at present */
    XB_LACK_TIME = 9            /* the `time_limit` setting left no time for it */
} xb_lack;

typedef struct xb_error {
    xb_status status;
    xb_lack lack;
    char message[1024]; /* the cause; "file:line:column: cause" when it lies in an input */
    char hint[512];     /* what to do about it, or empty */
    bool has_position;  /* the message holds such a "file:line:column" */
    /* The caller provides the struct, so later fields can only come out of this. */
    uint64_t reserved[7];
} xb_error;

/* ---- Settings ---- */

typedef struct xb_settings xb_settings;

/* Every setting starts at its default. The environment is read only on request. */
XB_API xb_status xb_settings_create(xb_settings **settings, xb_error *error);
XB_API void xb_settings_destroy(xb_settings *settings);

/*
 * Sets one value, with the precedence of a command-line flag. `key` may be spelled with dashes or
 * underscores. An unknown key or an illegal value is XB_ERROR_INPUT and changes nothing.
 */
XB_API xb_status xb_settings_set(xb_settings *settings, const char *key, const char *value,
                                 xb_error *error);

/* Reads each setting's variable. Values from xb_settings_set win, whichever call came first. */
XB_API xb_status xb_settings_read_environment(xb_settings *settings, xb_error *error);

/*
 * Reads the INI file that the `profile` setting names; nothing if that is unset. The whole file is
 * checked, and an error in it changes nothing. Its general section acts at once, below variables
 * and xb_settings_set. Its section for a preset acts when a plan is made from that preset.
 */
XB_API xb_status xb_settings_read_profile(xb_settings *settings, xb_error *error);

/*
 * Gives the results of these settings a `plan_id`, which Prometheus samples have as the label
 * `plan`. It is a hash of the words, of the text of each file that they name, and of the settings
 * given so far that bear on what is measured.
 */
XB_API void xb_settings_identify_plan(xb_settings *settings, const char *const *words,
                                      size_t count);

/* The value in its canonical spelling ("" if unset), or NULL for an unknown key. */
XB_API const char *xb_settings_get(const xb_settings *settings, const char *key);

typedef enum xb_setting_field {
    XB_SETTING_KEY = 0,      /* "iterations"; the flag is this with dashes */
    XB_SETTING_VARIABLE = 1, /* "NUM_ITERATIONS" */
    XB_SETTING_ALIAS = 2,    /* a second variable, or "" */
    XB_SETTING_TYPE = 3,     /* "switch", "integer", "size", "number", "choice", "list", "text" */
    XB_SETTING_VALUES = 4,   /* the legal values, in words */
    XB_SETTING_DEFAULT = 5,  /* "" if unset by default */
    XB_SETTING_GROUP = 6,    /* the heading it is listed under */
    XB_SETTING_HELP = 7,
    /* What help writes for the value: its unit, such as "GB/s" or "SECONDS", or "FILE". It is ""
     * for a switch or a choice. */
    XB_SETTING_PLACEHOLDER = 8
} xb_setting_field;

/* Describes row `index` of the settings table. NULL past the last row. The text is static. */
XB_API const char *xb_setting_describe(size_t index, xb_setting_field field);
/* Word `choice` of row `index`, which is a choice, without synonyms. NULL past the last. */
XB_API const char *xb_setting_choice(size_t index, size_t choice);

/* Whether `text` reads as a size such as "64M", "64MiB" or "1.5G" (all binary). */
XB_API bool xb_is_size(const char *text);

/* ---- Presets ---- */

/* The description of a built-in plan. */
typedef struct xb_preset xb_preset;

typedef enum xb_preset_field {
    XB_PRESET_SUMMARY = 0,  /* one line */
    XB_PRESET_DETAILS = 1,  /* the lines after it, or "" */
    XB_PRESET_USAGE = 2,    /* "a2a [SIZE [SUB_EXECUTORS]] [NAME=VALUE...]" */
    XB_PRESET_QUESTION = 3, /* a word for the question that it answers, such as "latency"; or "" */
    XB_PRESET_FLAGS = 4, /* keys of the settings that matter to it in particular, between blanks */
    XB_PRESET_EXAMPLES = 5 /* command lines, one to a line; or "" */
} xb_preset_field;

/* The name of preset `index`, in alphabetical order. NULL after the last. The text is static. */
XB_API const char *xb_preset_name(size_t index);

/* An unknown name is XB_ERROR_INPUT, with a hint only if a preset resembles or fits it. */
XB_API xb_status xb_preset_open(const char *name, xb_preset **preset, xb_error *error);
XB_API void xb_preset_close(xb_preset *preset);

XB_API const char *xb_preset_describe(const xb_preset *preset, xb_preset_field field);
/*
 * Describes parameter `index` as xb_setting_describe does a setting. NULL past the last. It may
 * have no variable, or several aliases with ", " between them. Its type may also be "sizes", and
 * its group and placeholder are "".
 */
XB_API const char *xb_preset_parameter(const xb_preset *preset, size_t index,
                                       xb_setting_field field);

/* The value that the preset gives a setting, in which "${name}" is a parameter; or NULL. */
XB_API const char *xb_preset_setting(const xb_preset *preset, const char *key);

/* Whether each of the words, or a synonym, is in the preset's name, summary or keywords. */
XB_API bool xb_preset_fits(const xb_preset *preset, const char *words);

/*
 * The name of the `nvbandwidth` preset's testcase of that index, as the setting
 * `nvbandwidth_version` numbers them, and in *help what it measures. Under a launcher the list goes
 * on with those between ranks. NULL after the last. The text is static.
 */
XB_API const char *xb_nvbandwidth_testcase(const xb_settings *settings, size_t index,
                                           const char **help);

/*
 * For an unknown flag, named without its dashes: sets the error's hint to the settings, or the
 * parameter of `preset`, that it may stand for. `preset` may be NULL. False if nothing fits.
 */
XB_API bool xb_hint_at_flag(const xb_preset *preset, const char *name, xb_error *error);

/* ---- Sessions ---- */

/* The machine, its GPU back end, and the buffers that one test leaves for the next. */
typedef struct xb_session xb_session;

/*
 * A machine without a usable GPU is no error, unless the `backend` setting names one. If the cause
 * is then XB_LACK_DRIVER or XB_LACK_WORKING_DRIVER, the session still opens, so that xb_healthcheck
 * can judge that; every other use of the machine fails with the error.
 *
 * The `time_limit` setting counts from this call. Runs then stop early enough to be reported within
 * it, with the outcome XB_OUTCOME_SKIPPED unless something failed. A driver that has not started by
 * then is left to a thread of its own, and is treated as above, with XB_LACK_TIME.
 */
XB_API xb_status xb_session_open(const xb_settings *settings, xb_session **session,
                                 xb_error *error);
/*
 * Frees the buffers and shuts the GPU back end down, and tells whether that went well: the
 * simulator reports leaks here. Calling it is optional. Afterwards the session runs nothing.
 */
XB_API xb_status xb_session_finish(xb_session *session, xb_error *error);
XB_API void xb_session_close(xb_session *session);

/*
 * Asks the run in progress, or else the next one, to stop after its current iteration. Safe to
 * call from a signal handler or another thread.
 */
XB_API void xb_session_interrupt(xb_session *session);

/* ---- Ranks ---- */

/*
 * Under mpirun or srun, opening a session joins the MPI job, unless the `mpi` setting is off. Every
 * rank must then make the same calls on it, in the same order, and rank 0 gets the whole result. A
 * lone process is rank 0 of 1. A collective call is one that waits for every rank.
 */
XB_API int xb_session_rank(const xb_session *session);
XB_API int xb_session_rank_count(const xb_session *session);

/*
 * The same two numbers from the launcher's variables, without a session or loading MPI. Under a
 * launcher that gives no count, such as PALS, the count is the least that its variables prove, so
 * it may be 1 though the session will have several ranks. The third call is true then too.
 */
XB_API int xb_launcher_rank(const xb_settings *settings);
XB_API int xb_launcher_rank_count(const xb_settings *settings);
XB_API bool xb_launcher_may_have_ranks(const xb_settings *settings);

/* Collective: whether the path exists on rank 0, which alone reads a plan's file. */
XB_API bool xb_session_finds_file(const xb_session *session, const char *path);

/*
 * Collective. Call it after a step that may fail on only some ranks, such as opening a file. If any
 * rank gives a `status` other than XB_OK, with its *error, the call fails on all. Rank 0 keeps an
 * error of its own, and otherwise gets that of the first rank that has one, with the rank's name.
 * The call also fails once a rank is lost.
 */
XB_API xb_status xb_session_agree(xb_session *session, xb_status status, xb_error *error);

/*
 * Collective. Finishes the session and leaves the MPI job, as xb_session_close would, and tells
 * whether MPI ended within the `timeout` setting. If this call or xb_session_open times out, a
 * thread stays blocked in MPI, and the process should exit.
 */
XB_API xb_status xb_session_leave(xb_session *session, xb_error *error);

/* ---- Plans ---- */

/*
 * A list of tests, expanded for and checked against one session's machine. Using it with another
 * session is XB_ERROR_INPUT.
 */
typedef struct xb_plan xb_plan;

/*
 * These calls check the whole input. Hardware that is absent is XB_ERROR_UNAVAILABLE, unless the
 * `skip_unavailable` setting turns those tests into skips. Input is a YAML plan if its path or name
 * ends in .yaml or .yml, or if it starts with "version:", "---" or "%YAML"; any other holds config
 * lines. The path "-" is standard input. `name` stands for the file in messages. Among ranks, only
 * rank 0 reads the path, and a call that fails on one fails on all.
 *
 * Each argument is the value of the plan's next positional parameter, or "name=value". With none,
 * `arguments` may be NULL. The size is no argument, but the `size` setting. The parameters'
 * variables are read now, if `settings` has read the environment.
 */
XB_API xb_status xb_plan_from_file(const xb_session *session, const xb_settings *settings,
                                   const char *path, const char *const *arguments,
                                   size_t argument_count, xb_plan **plan, xb_error *error);
XB_API xb_status xb_plan_from_lines(const xb_session *session, const xb_settings *settings,
                                    const char *name, const char *lines, xb_plan **plan,
                                    xb_error *error);
XB_API xb_status xb_plan_from_preset(const xb_session *session, const xb_settings *settings,
                                     const char *preset, const char *const *arguments,
                                     size_t argument_count, xb_plan **plan, xb_error *error);
XB_API void xb_plan_destroy(xb_plan *plan);

/* Like xb_settings_get, for the value in force once the plan's own settings are counted. */
XB_API const char *xb_plan_setting(const xb_plan *plan, const char *key);

/*
 * Writes, and flushes, a YAML plan that gives the same tests on this session's machine, with every
 * transfer spelled out. A failed write is XB_ERROR_SYSTEM. Only rank 0 writes, and a test that
 * ranks share is XB_ERROR_INPUT.
 */
XB_API xb_status xb_plan_write(const xb_session *session, const xb_plan *plan, FILE *stream,
                               xb_error *error);

/* ---- Running ---- */

/* Self-contained: it may outlive its session and plan. */
typedef struct xb_result xb_result;

typedef enum xb_event_kind {
    XB_EVENT_RUN_STARTED = 0, /* the result holds the machine, the settings and the run's notes */
    XB_EVENT_TEST_STARTED = 1,
    XB_EVENT_PROGRESS = 2,      /* between iterations, a few times a second at most */
    XB_EVENT_TEST_FINISHED = 3, /* the test is now the last one of the result */
    XB_EVENT_PAUSE = 4          /* with `interactive`: show `text`; return when the user is ready */
} xb_event_kind;

typedef struct xb_event {
    xb_event_kind kind;
    const xb_result *result;  /* what has finished so far */
    uint64_t test;            /* counted from 0 */
    uint64_t test_count;      /* 0 if there is no end, or too many to count */
    uint64_t iteration;       /* timed iterations done in this test */
    uint64_t iteration_count; /* 0 if not known beforehand */
    const char *text;         /* the test's name, or the text of a pause */
    /*
     * A soak has TEST_FINISHED only once, at its end, since a later round may yet fail a test. The
     * result of its other events holds the rounds so far.
     */
    uint64_t round; /* of a soak, from 1; otherwise 0 */
    double soak_s;  /* how long that soak is to last */
} xb_event;

/* Called on the thread of xb_run, never in a timed region. Ignore kinds you do not know. */
typedef void (*xb_observer)(const xb_event *event, void *context);

/*
 * Runs a plan made for this session. XB_OK means that there is a result, not that the tests passed:
 * ask xb_result_outcome. `observer` may be NULL. The calling thread's CPU affinity is changed while
 * a test runs, and restored after it. A run that uses GPUs also changes the calling thread's
 * current GPU, which is not restored, and leaves enabled any peer access that it turned on.
 */
XB_API xb_status xb_run(xb_session *session, const xb_plan *plan, xb_observer observer,
                        void *context, xb_result **result, xb_error *error);

/*
 * Checks peer access between every ordered pair of GPUs, with one test for each scenario. The size
 * is 4 MiB unless `size` was set. Otherwise it is like xb_run, and the session stays usable.
 *
 * It RESETS the GPUs, which destroys all that this process has on them: the buffers and streams of
 * the calling program, and of any other session, too.
 */
XB_API xb_status xb_peercheck(xb_session *session, const xb_settings *settings,
                              xb_observer observer, void *context, xb_result **result,
                              xb_error *error);

/*
 * For another thread, when a run has outlasted its time limit because a call to the driver does not
 * return. Gives the result that xb_run or xb_healthcheck would at that limit. That call then never
 * returns, nor calls its observer again, so the process should report the result and exit.
 *
 * XB_ERROR_UNAVAILABLE changes nothing: no run with a time limit is at work on the devices just
 * now, or it is a soak or a peer check. Among ranks, the result has only this rank's tests.
 */
XB_API xb_status xb_session_take_over(xb_session *session, xb_result **result, xb_error *error);

/* The plan's tests and transfers without measurements. Allocates no buffer and runs nothing. */
XB_API xb_status xb_dry_run(const xb_session *session, const xb_plan *plan, xb_result **result,
                            xb_error *error);

/* Collective. A result with no tests, which reports as a description of the machine. */
XB_API xb_status xb_topology(const xb_session *session, xb_result **result, xb_error *error);

/* A result that records why nothing ran, so that a report can still be written. */
XB_API xb_status xb_result_from_error(const xb_error *cause, xb_result **result, xb_error *error);
/* Names the preset that such a result was to be of; NULL for none. */
XB_API xb_status xb_result_set_preset(xb_result *result, const char *preset, xb_error *error);
/* Gives such a result the `plan_id` that a run with these settings would have had. */
XB_API xb_status xb_result_set_plan_id(xb_result *result, const xb_settings *settings,
                                       xb_error *error);

/* ---- Results ---- */

typedef enum xb_outcome {
    XB_OUTCOME_OK = 0,      /* for a run: something was measured, and all that ran passed */
    XB_OUTCOME_FAILED = 1,  /* a mismatch, device error, time-out, missed limit or lost GPU */
    XB_OUTCOME_INVALID = 2, /* bad input; nothing ran */
    XB_OUTCOME_SKIPPED = 3, /* nothing could be measured, or a limit judged nothing */
    XB_OUTCOME_INTERRUPTED = 4
} xb_outcome;

typedef enum xb_statistic {
    XB_MEDIAN = 0,
    XB_MEAN = 1, /* of a rate: bytes over the mean time */
    XB_MIN = 2,
    XB_MAX = 3
} xb_statistic;

/* Stands for a test index where a call can also speak of the run as a whole. */
#define XB_WHOLE_RUN SIZE_MAX

XB_API void xb_result_destroy(xb_result *result);

/* False for a run that was dry, refused, interrupted or broke down, or in which no test ran. */
XB_API bool xb_result_is_complete(const xb_result *result);

/*
 * Tests and transfers are counted from 0. For an index out of range, or a figure that was not
 * measured, these return NULL, 0, NaN or XB_OUTCOME_INVALID. xb_result_get_* read all the rest.
 */
XB_API xb_outcome xb_result_outcome(const xb_result *result);
XB_API size_t xb_result_test_count(const xb_result *result);
XB_API const char *xb_result_test_name(const xb_result *result, size_t test);
XB_API xb_outcome xb_result_test_outcome(const xb_result *result, size_t test);
/*
 * The kind of error that ended a test. XB_OK if none did: it passed, only missed a limit, or was
 * never started. XB_ERROR_INPUT if there is no such test.
 */
XB_API xb_status xb_result_test_error(const xb_result *result, size_t test);
/* Why a test, or XB_WHOLE_RUN, failed or was skipped; NULL if it passed. */
XB_API const char *xb_result_reason(const xb_result *result, size_t test);
/* The caveats on a test, or on XB_WHOLE_RUN; NULL after the last. */
XB_API const char *xb_result_note(const xb_result *result, size_t test, size_t note);
/* Calls `take` once for each different note of the tests, as in "tests 1-3, 9: the note". */
XB_API xb_status xb_result_each_test_note(const xb_result *result,
                                          void (*take)(const char *note, void *context),
                                          void *context, xb_error *error);
XB_API size_t xb_result_transfer_count(const xb_result *result, size_t test);
/* GB = 10^9 bytes. */
XB_API double xb_result_transfer_gb_per_s(const xb_result *result, size_t test, size_t transfer,
                                          xb_statistic statistic);
XB_API double xb_result_test_gb_per_s(const xb_result *result, size_t test, xb_statistic statistic);
/* The time of one operation, such as a load or a lap, or NaN. XB_MIN is the shortest. */
XB_API double xb_result_transfer_latency_ns(const xb_result *result, size_t test, size_t transfer,
                                            xb_statistic statistic);

/*
 * These read any value of the result's JSON report by its path, such as
 * "tests[0].transfers[1].gb_per_s.median". Keys are joined by dots, and lists are indexed from 0.
 *  - XB_ERROR_UNAVAILABLE: the value is null, or lies inside a null. It was not measured, is not
 *    known, or does not apply.
 *  - XB_ERROR_INPUT: the path is malformed, names nothing, or names a value of another type.
 *
 * A call works out only the value that it returns. What depends on all the tests, such as a view,
 * is worked out once and kept in the result; so although the result is const, these calls too are
 * for one thread at a time. A number is not rounded to the 12 digits of the report, unless a
 * verdict rests on it. A string lives as long as the result.
 */
XB_API xb_status xb_result_get_number(const xb_result *result, const char *path, double *number,
                                      xb_error *error);
XB_API xb_status xb_result_get_text(const xb_result *result, const char *path, const char **text,
                                    xb_error *error);
XB_API xb_status xb_result_get_bool(const xb_result *result, const char *path, bool *flag,
                                    xb_error *error);
/* The length of the list at a path, such as "tests[0].transfers"; 0 if there is no list there. */
XB_API size_t xb_result_count(const xb_result *result, const char *path);

/* ---- Health ---- */

typedef enum xb_health {
    XB_HEALTH_NOT_JUDGED = 0,
    XB_HEALTH_PASS = 1,
    XB_HEALTH_WARN = 2,
    XB_HEALTH_FAIL = 3
} xb_health;

/*
 * Like xb_run, usually of the preset "healthcheck". It also judges each path, runs again the tests
 * of those that miss, and diagnoses what remains. `baseline` is an earlier result, or NULL. A pass
 * and a warning have the outcome XB_OUTCOME_OK, and nothing judged has XB_OUTCOME_SKIPPED.
 */
XB_API xb_status xb_healthcheck(xb_session *session, const xb_plan *plan, const xb_result *baseline,
                                xb_observer observer, void *context, xb_result **result,
                                xb_error *error);

/* XB_HEALTH_NOT_JUDGED for a result that is not a healthcheck's. */
XB_API xb_health xb_result_health(const xb_result *result);

/* ---- Reports ---- */

/*
 * Whether its text is a short form: that of a healthcheck, which for a pass has at most 20 lines,
 * or the advice of preset `advise` without its tables.
 */
XB_API bool xb_result_is_brief(const xb_result *result);

/* Renders one result on one stream. */
typedef struct xb_report xb_report;

/* Leaves notes out of a text report, for a caller that shows them elsewhere. */
#define XB_REPORT_NO_NOTES 1u
/* For a text report on a terminal: shades matrices with ANSI colours, and draws bars in curves. */
#define XB_REPORT_COLOUR 2u
#define XB_REPORT_BARS 4u
/* For the result of an event: reports it as a run that was interrupted after those tests. */
#define XB_REPORT_UNFINISHED 8u
/* If the result is not complete, the report's last line says so. JSON always has "complete". */
#define XB_REPORT_MARK_INCOMPLETE 16u

/* The name of format `index`, such as "text", "csv" or "json". NULL after the last. */
XB_API const char *xb_format_name(size_t index);
/* The format that a path's extension implies, or NULL. */
XB_API const char *xb_format_for_path(const char *path);

/* `stream` stays the caller's, and must outlive the report. */
XB_API xb_status xb_report_open(const char *format, unsigned flags, FILE *stream,
                                xb_report **report, xb_error *error);
/*
 * Writes the tests that have finished since the last call, if the format can be written in parts.
 * JSON can with XB_REPORT_UNFINISHED.
 */
XB_API xb_status xb_report_update(xb_report *report, const xb_result *result, xb_error *error);
/* Writes all that remains and flushes. A failed write is XB_ERROR_SYSTEM. Call it once. */
XB_API xb_status xb_report_finish(xb_report *report, const xb_result *result, xb_error *error);
/* Writes to another stream what xb_report_finish would write now. The report can go on. */
XB_API xb_status xb_report_write_ending(const xb_report *report, const xb_result *result,
                                        FILE *stream, xb_error *error);
XB_API void xb_report_close(xb_report *report);

/* Open, finish and close in one call. */
XB_API xb_status xb_report_write(const xb_result *result, const char *format, unsigned flags,
                                 FILE *stream, xb_error *error);

typedef enum xb_report_content {
    XB_CONTENT_COMPLETE = 0,   /* or anything else that does not say that it is incomplete */
    XB_CONTENT_UNFINISHED = 1, /* a run that was cut short, with the tests that it finished */
    XB_CONTENT_NO_TESTS = 2    /* an incomplete result without measurements */
} xb_report_content;

/* What a report written with XB_REPORT_MARK_INCOMPLETE holds. Moves the file's position. */
XB_API xb_report_content xb_report_inspect(const char *format, FILE *file);

/* ---- Saved results ---- */

/*
 * The largest file that the library reads, be it a result, a plan or a profile. Only memory limits
 * what it wrote itself: the formats "json" and "cfg", and the plans of xb_plan_write.
 */
#define XB_MAX_INPUT_BYTES ((size_t)64 << 20)

/*
 * Reads a result from a report in the format "json"; "-" is standard input. Unknown keys are
 * ignored, and missing ones are null. A newer schema, a file that is too large, or one that
 * contradicts itself is XB_ERROR_INPUT.
 */
XB_API xb_status xb_result_read(const char *path, xb_result **result, xb_error *error);

/* Makes those display settings that were given, such as `show_details`, replace the result's. */
XB_API xb_status xb_result_set_display(xb_result *result, const xb_settings *settings,
                                       xb_error *error);

/*
 * Judges a result afresh, as xb_healthcheck would today, and replaces its verdict, findings,
 * outcome and reason, and the notes of an earlier verdict. It needs no session, and runs nothing.
 *
 * The run's own limits, expectations and baseline figures still apply. Those that are given in
 * `settings`, and a `baseline` that is not NULL, replace them in the result. Of a fleet, only rank
 * 0 is judged from its tests. The others keep their own findings, and their figures are held to the
 * fleet's and to the limits on rates. What cannot be judged is XB_ERROR_INPUT, and stays as it was:
 * a dry run, a topology, a peer check, a soak, a result made from an error, and tests that ranks
 * share.
 */
XB_API xb_status xb_result_judge(xb_result *result, const xb_settings *settings,
                                 const xb_result *baseline, xb_error *error);

/*
 * Applies the limits, expectations and baseline of the profile's section for the result's preset.
 * Then sets *asks_to_judge to whether the settings call for xb_result_judge: by `judge`, or by a
 * limit or the like. A variable or a profile that still has the run's own value does not.
 */
XB_API xb_status xb_settings_fit_result(xb_settings *settings, const xb_result *result,
                                        bool *asks_to_judge, xb_error *error);

/*
 * Judges many hosts by their saved healthchecks, each as xb_result_judge does, and then against the
 * others and against its own past. A path is a file, "-", or a folder, which is searched for
 * *.json. The result has the kind "fleet": a verdict, but no machine and no tests. Up to 8 threads
 * read the files.
 *
 * A path that does not exist is XB_ERROR_INPUT. A file that cannot be used is no error: the result
 * lists it under "health.fleet.left_out", and a damaged one keeps the fleet from passing.
 */
XB_API xb_status xb_fleet_read(const char *const *paths, size_t path_count,
                               const xb_settings *settings, const xb_result *baseline,
                               xb_result **result, xb_error *error);

/* Self-contained: it may outlive its two results. */
typedef struct xb_comparison xb_comparison;

/*
 * Matches the tests of two results by content, and judges each change by the `threshold` and
 * `noise` settings. A simulated result against a measured one is XB_ERROR_INPUT.
 */
XB_API xb_status xb_compare(const xb_result *before, const xb_result *after,
                            const xb_settings *settings, xb_comparison **comparison,
                            xb_error *error);
XB_API void xb_comparison_destroy(xb_comparison *comparison);

/*
 * FAILED if there is a regression. Otherwise SKIPPED if noise could explain a large loss, `before`
 * did not finish, or nothing could be compared; and else OK.
 */
XB_API xb_outcome xb_comparison_outcome(const xb_comparison *comparison);
/* What regressed, what was measured and is gone, and what passed and now does not. */
XB_API size_t xb_comparison_regression_count(const xb_comparison *comparison);

/* Writes it as "text", "csv" or "json", and flushes. A failed write is XB_ERROR_SYSTEM. */
XB_API xb_status xb_comparison_write(const xb_comparison *comparison, const char *format,
                                     FILE *stream, xb_error *error);

#ifdef __cplusplus
}
#endif

#endif
