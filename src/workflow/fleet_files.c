/* The public call that makes a fleet of saved results. Several threads read and judge the files. */
#include <fnmatch.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/health/verdict.h"
#include "base/thread.h"
#include "input/decode.h"
#include "result/json_skim.h"
#include "settings/judging.h"
#include "workflow/fleet.h"
#include "workflow/fleet_inputs.h"

/* A review may run on a login node, which other people use too. */
enum { MOST_READERS = 8 };

struct reading {
    const struct xb_settings *settings;
    const struct xb_result *baseline;
    struct xb_fleet_inputs inputs;
    struct xb_omitted_file *omitted; /* one for each input, whose `reason` is NULL if it was used */
    atomic_size_t next_input;
};

/* One thread's share of the files. */
struct reader {
    struct reading *reading;
    size_t index; /* of the input at hand */
    struct xb_arena arena;
    struct xb_fleet history;
    struct xb_text buffer;
    pthread_t thread;
};

static void omit(struct reader *reader, enum xb_omission cause, const char *why)
{
    const char *file = xb_input_name(reader->reading->inputs.items[reader->index].path);
    /* The messages of reading a result begin with the file's name already. */
    const bool is_named = strncmp(why, file, strlen(file)) == 0 && why[strlen(file)] == ':';

    reader->reading->omitted[reader->index] = (struct xb_omitted_file){
        file, cause,
        xb_arena_printf(&reader->arena, "%s%s%s", is_named ? "" : file, is_named ? "" : ": ", why)};
}

static void omit_for_error(struct reader *reader, enum xb_omission cause, const xb_error *error)
{
    reader->arena.failed |= error->status == XB_ERROR_MEMORY;
    omit(reader, cause, error->message);
}

static bool is_a_check(const struct xb_result *saved)
{
    return (saved->preset && strcmp(saved->preset, "healthcheck") == 0) ||
           xb_is_netcheck(saved->preset);
}

/* A host's results are put in order by the text of their dates. */
static bool has_date(const struct xb_result *saved)
{
    return saved->started_utc &&
           fnmatch("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*", saved->started_utc, 0) == 0;
}

/*
 * Returns whether the file is about a host, and otherwise says why it is left out. A folder may
 * hold this command's own reports, and those would keep a host in the fleet after its files are
 * gone.
 */
static bool is_wanted(struct reader *reader, const struct xb_result *saved, bool is_in_folder)
{
    const bool is_check = is_a_check(saved);

    if (saved->kind == XB_RESULT_FLEET)
        return !is_in_folder;
    if (!saved->machine && is_check)
        omit(reader, XB_OMITTED_REFUSED, saved->reason ? saved->reason : "nothing ran");
    else if (!saved->machine && !is_in_folder)
        omit(reader, XB_OMITTED_UNRELATED, "it records only why nothing ran");
    else if (saved->machine && saved->kind != XB_RESULT_RUN)
        omit(reader, XB_OMITTED_UNRELATED, "it measured no rates");
    else if (xb_is_netcheck(saved->preset) && !xb_is_fleet(saved))
        omit(reader, XB_OMITTED_REFUSED, saved->reason ? saved->reason : "it measured no network");
    else if (saved->machine && !saved->health && !is_check && !reader->reading->settings->judge)
        omit(reader, XB_OMITTED_UNRELATED, "it is not a healthcheck; --judge takes it in");
    else if (saved->machine && !saved->machine->host[0])
        omit(reader, XB_OMITTED_DAMAGED, "it names no host");
    else if (saved->machine && !has_date(saved))
        omit(reader, XB_OMITTED_DAMAGED, "its started_utc is not a date such as 2026-01-31");
    else
        return saved->machine != NULL;
    return false;
}

static void add_members(struct reader *reader, struct xb_result *saved, const char *path)
{
    const struct reading *reading = reader->reading;
    struct xb_fleet *history = &reader->history;
    const size_t first = history->member_count;
    /* A launcher's run that was cut short has no verdict for each rank, and cannot get one. */
    const enum xb_omission unfinished =
        is_a_check(saved) ? XB_OMITTED_REFUSED : XB_OMITTED_UNRELATED;
    const enum xb_omission cause =
        saved->health && !saved->out_of_time ? XB_OMITTED_DAMAGED : unfinished;
    xb_error error;

    if (xb_fleet_add_result(history, saved, reading->settings, reading->baseline, &error) != XB_OK)
        omit_for_error(reader, cause, &error);
    for (size_t m = first; m < history->member_count; m++)
        if (!history->members[m].file)
            history->members[m].file = xb_input_name(path);
}

static void read_input(struct reader *reader, const struct xb_fleet_input *input)
{
    struct xb_result *saved = NULL;
    xb_error error;

    if (input->failure)
        omit(reader, XB_OMITTED_DAMAGED, strerror(input->failure));
    else if (xb_result_skim(input->path, &reader->buffer, &saved, &error) != XB_OK)
        omit_for_error(reader, XB_OMITTED_DAMAGED, &error);
    else if (is_wanted(reader, saved, input->is_in_folder))
        add_members(reader, saved, input->path);
    xb_result_destroy(saved);
}

static void *read_inputs(void *context)
{
    struct reader *reader = context;
    struct reading *reading = reader->reading;

    while (!reader->arena.failed &&
           (reader->index = atomic_fetch_add(&reading->next_input, 1)) < reading->inputs.count)
        read_input(reader, &reading->inputs.items[reader->index]);
    xb_text_free(&reader->buffer);
    return NULL;
}

/* The calling thread is the first reader, and ends up with the history of them all. */
static void run_readers(struct reading *reading, struct reader *readers)
{
    cpu_set_t cpus;
    const size_t usable =
        sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : MOST_READERS;
    const size_t wanted = XB_LESSER(XB_LESSER(usable, reading->inputs.count), MOST_READERS);
    size_t count = 1;

    for (size_t r = 0; r < MOST_READERS; r++)
        readers[r] = (struct reader){.reading = reading, .history.arena = &readers[r].arena};
    while (count < wanted &&
           xb_thread_start(&readers[count].thread, read_inputs, &readers[count]) == 0)
        count++;
    read_inputs(readers);
    for (struct reader *other = readers + 1; other < readers + count; other++) {
        pthread_join(other->thread, NULL);
        readers->arena.failed |= other->arena.failed;
        for (size_t m = 0; m < other->history.member_count; m++)
            xb_fleet_add(&readers->history, &other->history.members[m], other->history.paths);
    }
}

static void list_omitted(const struct reading *reading, struct xb_result *result)
{
    struct xb_arena *arena = &result->arena;
    struct xb_omitted_file *kept = xb_arena_alloc(arena, reading->inputs.count, sizeof *kept);

    result->health->omitted = kept;
    for (const struct xb_omitted_file *file = reading->omitted;
         kept && file < reading->omitted + reading->inputs.count; file++)
        if (file->reason)
            kept[result->health->omitted_count++] =
                (struct xb_omitted_file){xb_arena_string(arena, file->file), file->cause,
                                         xb_arena_string(arena, file->reason)};
}

/* It leaves running out of memory in the result's arena. */
static void review(struct reading *reading, struct xb_result *result)
{
    struct xb_fleet latest = {.arena = &result->arena};
    struct reader readers[MOST_READERS];

    run_readers(reading, readers);
    if (!readers->arena.failed)
        xb_fleet_take_latest(&readers->history, &latest);
    list_omitted(reading, result);
    result->arena.failed |= readers->arena.failed;
    for (size_t r = 0; r < MOST_READERS; r++) {
        xb_fleet_free(&readers[r].history);
        xb_arena_free(&readers[r].arena);
    }
    if (!result->arena.failed) {
        xb_fleet_conclude(&latest, &reading->settings->limits, result);
        xb_set_outcome(result);
    }
    xb_fleet_free(&latest);
}

/* A profile's section for the healthcheck may say what fails, which holds for the fleet too. */
static xb_status create_result(const struct xb_settings *settings, struct xb_result **result,
                               xb_error *error)
{
    struct xb_settings *own = xb_settings_clone(settings);

    if (!own)
        return XB_OUT_OF_MEMORY(error);

    xb_status status = xb_settings_apply_limits_of(own, "healthcheck", error);

    if (status == XB_OK)
        status = xb_result_create(XB_RESULT_FLEET, NULL, own, result, error);
    xb_settings_destroy(own);
    return status;
}

xb_status xb_fleet_read(const char *const *paths, size_t path_count, const xb_settings *settings,
                        const xb_result *baseline, xb_result **result, xb_error *error)
{
    struct reading reading = {.settings = settings, .baseline = baseline};
    struct xb_result *made = NULL;
    xb_status status = xb_find_fleet_inputs(paths, path_count, &reading.inputs, error);

    if (status == XB_OK)
        status = create_result(settings, &made, error);
    if (status == XB_OK) {
        made->health = xb_arena_alloc(&made->arena, 1, sizeof *made->health);
        reading.omitted =
            xb_arena_alloc(&reading.inputs.arena, reading.inputs.count, sizeof *reading.omitted);
        if (made->health && reading.omitted)
            review(&reading, made);
        if (made->arena.failed || !reading.omitted)
            status = XB_OUT_OF_MEMORY(error);
    }
    free(reading.inputs.items);
    xb_arena_free(&reading.inputs.arena);
    if (status == XB_OK)
        *result = made;
    else
        xb_result_destroy(made);
    return status;
}
