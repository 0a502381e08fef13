/* The head of a text report: the machine, the plan and the settings. */
#include <string.h>

#include "machine/peaks.h"
#include "report/text/text.h"

static void write_server(struct xb_sink *sink, const struct xb_machine *machine)
{
    const char *server = xb_server_words(&machine->server, &sink->arena);

    if (server[0])
        xb_sink_line(sink, "Server    %s", server);
}

static void write_cpu(struct xb_sink *sink, const struct xb_machine *machine)
{
    const unsigned nodes = (unsigned)machine->node_count;
    unsigned cores = 0;

    for (unsigned n = 0; n < nodes; n++)
        cores += (unsigned)machine->nodes[n].core_count;
    xb_sink_print(sink, "CPU       %s (",
                  machine->cpu_model[0] ? machine->cpu_model : "unknown model");
    if (cores > 0)
        xb_sink_print(sink, "%u core%s, ", cores, xb_plural(cores));
    xb_sink_line(sink, "%u NUMA node%s)", nodes, xb_plural(nodes));
    if (machine->cpu_quota > 0)
        xb_sink_line(sink, "          Limited by a cgroup quota to the time of %s CPUs",
                     xb_real_token(machine->cpu_quota).text);
}

/* The first GPU after `first` that has another name. */
static int next_model(const struct xb_gpu_set *set, int first)
{
    int next = first;

    while (next < set->count && strcmp(set->gpus[next].name, set->gpus[first].name) == 0)
        next++;
    return next;
}

static void write_gpus(struct xb_sink *sink, const struct xb_machine *machine)
{
    const struct xb_gpu_set *set = &machine->gpus;

    if (set->count == 0) {
        xb_sink_line(sink, "GPU       none%s%s", machine->no_gpu_reason ? ": " : "",
                     machine->no_gpu_reason ? machine->no_gpu_reason : "");
        return;
    }
    for (int first = 0, next = 0; first < set->count; first = next) {
        next = next_model(set, first);
        xb_sink_line(sink, "%-9s %d x %s%s", first == 0 ? "GPU" : "", next - first,
                     set->gpus[first].name, set->mapped ? " (logical)" : "");
    }
    if (set->mapped) {
        xb_sink_put(sink, "          Mapped to physical GPUs: ");
        for (int g = 0; g < set->count; g++)
            xb_sink_print(sink, "%sG%d on %d", g > 0 ? ", " : "", g, set->gpus[g].physical);
        xb_sink_put(sink, "\n");
    }
    xb_sink_line(sink, "Back end  %s%s%s%s%s", set->backend, set->runtime[0] ? ", runtime " : "",
                 set->runtime, set->driver[0] ? ", driver " : "", set->driver);
    if (set->simulated)
        xb_sink_line(sink, "          CPU transfers are real. All else is simulated, and says "
                           "nothing of hardware.");
}

static void write_ranks(struct xb_sink *sink, const struct xb_machine *machine)
{
    int unlike = 0;

    for (int r = 0; r < machine->rank_count; r++)
        unlike += !xb_is_described(machine, r);
    xb_sink_line(sink, "Ranks     %s", xb_rank_words(machine, &sink->arena));
    if (unlike > 0)
        xb_sink_line(sink, "          The devices below are rank 0's, and %d rank%s others.",
                     unlike, unlike == 1 ? " has" : "s have");
}

static void write_plan(struct xb_sink *sink, const struct xb_result *result)
{
    const char *description = result->description ? result->description : "";
    const int length = (int)strcspn(description, "\n");

    if (result->preset)
        xb_sink_line(sink, "Preset    %s%s%.*s", result->preset, length > 0 ? ": " : "", length,
                     description);
    else if (length > 0)
        xb_sink_line(sink, "Plan      %.*s", length, description);
}

/*
 * The head lists only what was set. It also omits that a preset goes on after a skip or an error,
 * since most presets do, and scripts search a good run's output for "error".
 */
static bool is_listed(const struct xb_setting_record *record)
{
    if (record->origin == XB_ORIGIN_PRESET)
        return strcmp(record->key, "skip_unavailable") != 0 &&
               strcmp(record->key, "continue_on_error") != 0;
    return record->origin != XB_ORIGIN_DEFAULT;
}

static void write_settings(struct xb_sink *sink, const char *label,
                           const struct xb_setting_record *records, size_t count)
{
    for (size_t r = 0, listed = 0; r < count; r++)
        if (is_listed(&records[r]))
            xb_sink_line(sink, "%-9s %s = %s (%s)", listed++ == 0 ? label : "", records[r].key,
                         records[r].value, xb_source_of(&records[r]));
}

static void write_brief_gpus(struct xb_sink *sink, const struct xb_gpu_set *set)
{
    struct xb_text line = {0};

    for (int first = 0, next = 0; first < set->count; first = next) {
        next = next_model(set, first);
        xb_text_printf(&line, "%s%d x %s%s", first == 0 ? "GPU       " : ", ", next - first,
                       set->gpus[first].name, set->mapped ? " (logical)" : "");
    }
    if (set->driver[0])
        xb_text_printf(&line, ", driver %s", set->driver);
    if (set->simulated)
        xb_text_printf(&line, "; this says nothing of hardware");
    xb_text_clipped_line(sink, &line);
}

/* A line each for another tool's name, the GPUs, and the settings that are not the preset's. */
static void write_brief_head(struct xb_sink *sink, const struct xb_result *result)
{
    struct xb_text source = {0};
    struct xb_text settings = {0};

    if (result->measured_by) {
        xb_text_printf(&source, "Measured  by %s", result->measured_by);
        xb_text_clipped_line(sink, &source);
    }
    if (result->machine->gpus.count > 0)
        write_brief_gpus(sink, &result->machine->gpus);
    else
        write_gpus(sink, result->machine);
    for (size_t s = 0; s < result->setting_count && !result->display.hide_settings; s++)
        if (result->settings[s].origin > XB_ORIGIN_PRESET)
            xb_text_printf(&settings, "%s%s=%s", settings.length > 0 ? " " : "Settings  ",
                           result->settings[s].key, result->settings[s].value);
    if (settings.length > 0)
        xb_text_clipped_line(sink, &settings);
}

void xb_text_head(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_machine *machine = result->machine;

    xb_sink_line(sink, "xferbench%s%s%s%s", result->version[0] ? " " : "", result->version,
                 machine ? " on " : "", machine ? machine->host : "");
    if (machine && xb_result_is_brief(result)) {
        write_brief_head(sink, result);
        return;
    }
    if (result->measured_by)
        xb_sink_line(sink, "Measured  by %s", result->measured_by);
    if (xb_has_ranks(machine))
        write_ranks(sink, machine);
    if (machine) {
        write_server(sink, machine);
        write_cpu(sink, machine);
        write_gpus(sink, machine);
    }
    write_plan(sink, result);
    if (!result->display.hide_settings) {
        write_settings(sink, "With", result->parameters, result->parameter_count);
        write_settings(sink, "Settings", result->settings, result->setting_count);
    }
}
