/* Axes that run over this machine's GPUs, NUMA nodes and storage paths, and over the ranks. */
#include <string.h>

#include "base/suggest.h"
#include "plan/check/devices.h"
#include "plan/ranks.h"
#include "plan/yaml/matrix.h"

enum { MOST_FIELDS = 4 };

struct filler {
    const struct xb_yaml_context *context;
    const struct xb_yaml *yaml_node;
    const struct xb_machine *machine;
    struct xb_axis *axis;
    int count; /* of the word's class of device */
};

static xb_status add(const struct filler *filler, const char *prefix, int number)
{
    return xb_axis_add(filler->context, filler->yaml_node, filler->axis,
                       xb_arena_printf(filler->context->arena, "%s%d", prefix, number));
}

static xb_status fill_gpus(const struct filler *filler)
{
    for (int g = 0; g < filler->count; g++) {
        XB_TRY(add(filler, "", g));
        XB_TRY(add(filler, "", filler->machine->gpus.gpus[g].compute_units));
        XB_TRY(add(filler, "", filler->machine->gpu_node[g]));
    }
    return XB_OK;
}

/* A node without cores counts 1, so that its tests are well formed, and skipped with the reason. */
static xb_status add_node(const struct filler *filler, int node)
{
    const int cores = xb_machine_threads(filler->machine, filler->machine->nodes[node].core_count);
    const int cpus = xb_machine_threads(filler->machine, filler->machine->nodes[node].cpu_count);

    XB_TRY(add(filler, "", node));
    XB_TRY(add(filler, "", XB_GREATER(cores, 1)));
    XB_TRY(add(filler, "", XB_GREATER(cores - 1, 1)));
    return add(filler, "", XB_GREATER(cpus, 1));
}

static xb_status fill_nodes(const struct filler *filler)
{
    for (int n = 0; n < filler->count; n++)
        XB_TRY(add_node(filler, n));
    return XB_OK;
}

static xb_status fill_cpu_nodes(const struct filler *filler)
{
    filler->axis->lack = "no NUMA node in use has a CPU that this process may use";
    for (int n = 0; n < filler->count; n++)
        if (filler->machine->nodes[n].cpu_count > 0)
            XB_TRY(add_node(filler, n));
    return XB_OK;
}

static xb_status fill_devices(const struct filler *filler)
{
    const int gpus =
        xb_count_devices(filler->machine, filler->context->settings, XB_DEVICE_GPU).visible;

    for (int n = 0; n < filler->count; n++)
        XB_TRY(add(filler, "C", n));
    for (int g = 0; g < gpus; g++)
        XB_TRY(add(filler, "G", g));
    return XB_OK;
}

static xb_status fill_pairs(const struct filler *filler)
{
    for (int src = 0; src < filler->count; src++) {
        for (int dst = 0; dst < filler->count; dst++) {
            if (src == dst)
                continue;
            XB_TRY(add(filler, "", src));
            XB_TRY(add(filler, "", dst));
        }
    }
    return XB_OK;
}

static xb_status fill_storage(const struct filler *filler)
{
    for (int s = 0; s < filler->count; s++)
        XB_TRY(add(filler, "", s));
    return XB_OK;
}

static xb_status fill_ranks(const struct filler *filler)
{
    const int count = xb_ranks_present(filler->machine);

    for (int r = 0; r < count; r++) {
        XB_TRY(add(filler, "", r));
        XB_TRY(add(filler, "", (r + 1) % count));
    }
    return XB_OK;
}

static const struct device_word {
    const char *word;
    xb_status (*fill)(const struct filler *filler);
    enum xb_device_class device;
    size_t field_count;
    const char *fields[MOST_FIELDS];
} device_words[] = {
    {"gpus", fill_gpus, XB_DEVICE_GPU, 3, {"", "compute_units", "node"}},
    {"nodes", fill_nodes, XB_DEVICE_NODE, 4, {"", "cores", "other_cores", "cpus"}},
    {"cpu_nodes", fill_cpu_nodes, XB_DEVICE_NODE, 4, {"", "cores", "other_cores", "cpus"}},
    {"devices", fill_devices, XB_DEVICE_NODE, 1, {""}},
    {"storage", fill_storage, XB_DEVICE_STORAGE, 1, {""}},
    {"ranks", fill_ranks, XB_DEVICE_RANK, 2, {"", "next"}},
    {"gpu_pairs", fill_pairs, XB_DEVICE_GPU, 2, {"src", "dst"}},
    {"node_pairs", fill_pairs, XB_DEVICE_NODE, 2, {"src", "dst"}},
};

static xb_status fill(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                      const struct device_word *row, struct xb_axis *axis)
{
    const struct xb_machine *machine = context->reader->builder.machine;
    const struct xb_devices devices = xb_count_devices(machine, context->settings, row->device);
    const int needed = XB_GREATER(devices.visible + 1, row->fill == fill_pairs ? 2 : 1);

    if (row->device == XB_DEVICE_GPU || row->fill == fill_devices)
        context->reader->builder.plan->missing_gpus |=
            xb_count_devices(machine, context->settings, XB_DEVICE_GPU).missing;
    axis->fields = row->fields;
    axis->field_count = row->field_count;
    axis->lack =
        xb_arena_printf(context->arena, "the test needs %d %s%s, but %s", needed, devices.noun,
                        xb_plural((unsigned)needed), xb_describe_devices(&devices).text);
    axis->lack_word = devices.present == 0 ? devices.lack : XB_LACK_OTHER;
    if (!axis->lack)
        return XB_OUT_OF_MEMORY(context->error);
    return row->fill(&(struct filler){context, yaml_node, machine, axis, devices.visible});
}

xb_status xb_axis_add_devices(const struct xb_yaml_context *context, struct xb_yaml_value word,
                              struct xb_axis *axis)
{
    const bool is_typed = word.text == word.yaml_node->text;
    struct xb_suggestion suggestion = {.typed = word.text};

    for (size_t w = 0; w < XB_COUNT(device_words); w++) {
        if (strcmp(word.text, device_words[w].word) == 0)
            return fill(context, word.yaml_node, &device_words[w], axis);
        if (is_typed && !xb_is_digit(word.text[0]))
            xb_suggest_by_spelling(&suggestion, device_words[w].word);
    }
    if (!suggestion.best)
        return XB_OK;
    xb_error_set(context->error, XB_ERROR_INPUT, "unknown device word %s",
                 xb_typed_quote(xb_typed_of(word.text)).text);
    xb_error_hint(context->error, "did you mean %s? For that one value, write [%s]",
                  suggestion.best, word.text);
    return xb_yaml_locate(context, word.yaml_node, NULL, XB_ERROR_INPUT);
}
