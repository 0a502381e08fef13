#include "outputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "messages.h"
#include "output_file.h"
#include "ranks.h"
#include "signals.h"

#define SAVE_EVERY_S 1.0
/* So that saving takes at most a twentieth of a run. */
#define REST_PER_SAVE 19

struct output {
    const char *name;
    const char *format;
    xb_report *report;       /* NULL once it is closed */
    struct output_file file; /* unused for standard output */
};

static void name_output(xb_error *error, const char *name)
{
    const xb_error cause = *error;

    describe(error, cause.status, "%s: %s", name, cause.message);
    hint(error, "%s", cause.hint);
}

bool is_an_input(const char *path, struct words words)
{
    struct stat output;
    struct stat input;

    if (stat(path, &output) != 0)
        return false;
    for (size_t w = 0; w < words.count; w++) {
        const char *word = words.items[w];
        const int found = strcmp(word, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(word, &input);

        if (found == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return true;
    }
    return false;
}

/* `asker` is the flag or setting that named the file. */
static xb_status open_file(struct output *output, const char *asker,
                           const struct arguments *arguments, xb_error *error)
{
    const char *others[] = {
        arguments->settings ? xb_settings_get(arguments->settings, "profile") : "",
        arguments->settings ? xb_settings_get(arguments->settings, "baseline") : ""};

    if (is_an_input(output->name, arguments->words) ||
        is_an_input(output->name, (struct words){others, 2}))
        return FAIL(error, XB_ERROR_INPUT, "%s would overwrite the input", asker);
    if (!output->format) {
        describe(error, XB_ERROR_INPUT, "its extension names no format");
        hint(error, "end the name in .json, .csv, .access.csv, .cfg, .html, .htm, .xml, .prom, "
                    ".txt or .log");
        return XB_ERROR_INPUT;
    }

    xb_status status = output_file_open(output->name, &output->file, error);

    if (status != XB_OK)
        return status;
    if (has_ranks(arguments))
        output_file_hide(&output->file);
    status = xb_report_open(output->format, 0, output->file.stream, &output->report, error);
    if (status != XB_OK)
        output_file_discard(&output->file);
    return status;
}

static xb_status add_file(struct outputs *outputs, struct output file, const char *asker,
                          const struct arguments *arguments, xb_error *error)
{
    struct output *output = &outputs->items[outputs->count];

    *output = file;
    if (open_file(output, asker, arguments, error) != XB_OK) {
        name_output(error, output->name);
        return error->status;
    }
    outputs->temporaries[outputs->temporary_count++] = output->file.temporary;
    outputs->count++;
    return XB_OK;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value && value[0];
}

/* NO_COLOR leaves the bars, which are plain characters. */
static unsigned terminal_flags(void)
{
    const char *term = getenv("TERM");
    const char *force = getenv("FORCE_COLOR");
    const bool forced = force && force[0] && strcmp(force, "0") != 0;

    if (!forced && !isatty(STDOUT_FILENO))
        return 0;
    if (is_set("NO_COLOR") || (!forced && (!term || strcmp(term, "dumb") == 0)))
        return XB_REPORT_BARS;
    return XB_REPORT_BARS | XB_REPORT_COLOUR;
}

xb_status outputs_open(const struct arguments *arguments, struct outputs *outputs, xb_error *error)
{
    const struct words paths = arguments->outputs;
    /* With standard output, or the NULL that ends a list, and room for the dump. */
    const size_t room = paths.count + 2;

    *outputs = (struct outputs){
        .items = calloc(room, sizeof *outputs->items),
        .temporaries = calloc(room, sizeof *outputs->temporaries),
        .saves = has_ranks(arguments),
    };
    if (!outputs->items || !outputs->temporaries)
        return OUT_OF_MEMORY(error);

    struct output *output = &outputs->items[0];

    output->name = "standard output";
    output->format = arguments_format(arguments);

    xb_status status = xb_report_open(output->format, XB_REPORT_NO_NOTES | terminal_flags(), stdout,
                                      &output->report, error);

    outputs->count += status == XB_OK;
    for (size_t p = 0; p < paths.count; p++) {
        const struct output file = {.name = paths.items[p],
                                    .format = xb_format_for_path(paths.items[p])};
        xb_error later;

        if (status == XB_OK)
            status = add_file(outputs, file, "--output", arguments, error);
        else
            add_file(outputs, file, "--output", arguments, &later);
    }
    signals_remove_on_exit(outputs->temporaries);
    return status;
}

/* True for a file that holds something, and does not begin as a report in the format cfg does. */
static bool is_another_s_file(const char *path)
{
    static const char mark[] = "# Written by xferbench ";
    char start[sizeof mark] = "";
    struct stat facts;

    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return false;

    FILE *file = fopen(path, "re");
    const bool is_ours = file && fgets(start, sizeof start, file) && strcmp(start, mark) == 0;

    if (file)
        fclose(file);
    return !is_ours;
}

static xb_status add_dump(const struct arguments *arguments, const char *path, bool is_preset,
                          struct outputs *outputs, xb_error *error)
{
    const struct output file = {.name = path, .format = "cfg"};
    const bool user_chose =
        is_preset || strcmp(path, xb_settings_get(arguments->settings, "dump_config")) == 0;

    for (size_t p = 0; p < arguments->outputs.count; p++)
        if (strcmp(path, arguments->outputs.items[p]) == 0)
            return FAIL(error, XB_ERROR_INPUT, "%s: both dump_config and --output name it", path);
    /* Plans are passed around, and running one must not destroy a file. */
    if (!user_chose && is_another_s_file(path)) {
        describe(error, XB_ERROR_INPUT,
                 "%s: the plan's dump_config would replace a file that is not a dump", path);
        hint(error, "to replace it, name it with --dump-config");
        return XB_ERROR_INPUT;
    }
    return add_file(outputs, file, "dump_config", arguments, error);
}

xb_status outputs_fit_plan(const struct arguments *arguments, const xb_plan *plan, bool is_preset,
                           struct outputs *outputs, xb_error *error)
{
    const char *dump = xb_plan_setting(plan, "dump_config");
    const char *baseline = xb_plan_setting(plan, "baseline");

    if (dump[0] && add_dump(arguments, dump, is_preset, outputs, error) != XB_OK)
        return error->status;
    for (const struct output *output = outputs->items; output < outputs->items + outputs->count;
         output++)
        if (output->file.replaces && is_an_input(output->name, (struct words){&baseline, 1}))
            return FAIL(error, XB_ERROR_INPUT, "%s: writing it would overwrite the baseline",
                        output->name);
    return XB_OK;
}

static void close_report(struct output *output)
{
    xb_report_close(output->report);
    output->report = NULL;
}

static void discard(struct output *output)
{
    close_report(output);
    output_file_discard(&output->file);
}

static void report_loss(struct outputs *outputs, const struct output *output, xb_error *error)
{
    name_output(error, output->name);
    say_error(error);
    outputs->lost = true;
}

void outputs_update(struct outputs *outputs, const xb_result *result)
{
    hide_progress();
    for (size_t o = 0; o < outputs->count; o++) {
        struct output *output = &outputs->items[o];
        xb_error error;

        if (output->report && xb_report_update(output->report, result, &error) != XB_OK) {
            report_loss(outputs, output, &error);
            discard(output);
        }
    }
}

static double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A failure is not told: the final report may still be written, and tells its own. */
static void save(const struct output *output, const xb_result *result)
{
    struct output_file file;
    xb_error ignored;

    if (output_file_open(output->name, &file, &ignored) != XB_OK)
        return;
    output_file_hide(&file);
    if (xb_report_write(result, output->format, XB_REPORT_UNFINISHED, file.stream, &ignored) !=
            XB_OK ||
        output_file_commit(&file, &ignored) != XB_OK)
        output_file_discard(&file);
}

void outputs_save(struct outputs *outputs, const xb_result *result)
{
    if (!outputs->saves || xb_result_test_count(result) <= outputs->tests_saved)
        return;

    const double began_s = now_s();

    if (began_s < outputs->next_save_s)
        return;
    for (size_t o = 0; o < outputs->count; o++)
        if (outputs->items[o].report && outputs->items[o].file.temporary[0])
            save(&outputs->items[o], result);

    const double rest_s = REST_PER_SAVE * (now_s() - began_s);

    outputs->tests_saved = xb_result_test_count(result);
    outputs->next_save_s = now_s() + (rest_s > SAVE_EVERY_S ? rest_s : SAVE_EVERY_S);
}

bool outputs_alive(const struct outputs *outputs)
{
    for (size_t o = 0; o < outputs->count; o++)
        if (outputs->items[o].report)
            return true;
    return false;
}

static void warn_if_unreadable(const struct output *output)
{
    struct stat saved;

    if (strcmp(output->format, "json") == 0 && stat(output->name, &saved) == 0 &&
        (size_t)saved.st_size > XB_MAX_INPUT_BYTES)
        say_warning("%s is whole, but larger than the %zu MiB that report, compare and --baseline "
                    "can read: use fewer iterations or tests",
                    output->name, XB_MAX_INPUT_BYTES >> 20);
}

static void finish(struct outputs *outputs, struct output *output, const xb_result *result)
{
    xb_error error;

    if (xb_report_finish(output->report, result, &error) != XB_OK) {
        report_loss(outputs, output, &error);
        discard(output);
        return;
    }
    close_report(output);
    if (!output->file.stream)
        return;
    if (output_file_commit(&output->file, &error) == XB_OK)
        warn_if_unreadable(output);
    else
        report_loss(outputs, output, &error);
}

/* A NULL result discards whatever is still open. */
void outputs_finish(struct outputs *outputs, const xb_result *result)
{
    hide_progress();
    /* Standard output comes last: a reader that has stalled must not keep the files back. */
    for (size_t o = outputs->count; o-- > 0;) {
        struct output *output = &outputs->items[o];

        if (output->report && result)
            finish(outputs, output, result);
        else if (output->report)
            discard(output);
    }
    signals_remove_on_exit(NULL);
    free(outputs->items);
    free(outputs->temporaries);
}

void outputs_abandon(struct outputs *outputs, const xb_error *cause)
{
    xb_result *result = NULL;
    xb_error error;

    if (xb_result_from_error(cause, &result, &error) != XB_OK)
        say_error(&error);
    for (size_t o = 0; o < outputs->count; o++) {
        struct output *output = &outputs->items[o];

        const bool tells_cause =
            strcmp(output->format, "json") == 0 || strcmp(output->format, "junit") == 0;

        if (output->report && (output->file.replaces || !tells_cause))
            discard(output);
    }
    outputs_finish(outputs, result);
    xb_result_destroy(result);
}
