#include "plans.h"

#include "plan/presets/catalog.h"
#include "plan/yaml/reader.h"

int planner_start(void **state)
{
    struct planner *planner = calloc(1, sizeof *planner);

    require(planner);
    planner->nodes[0] = (struct xb_node){.id = 0, .memory_bytes = 64 * GIB, .cpu_count = 8};
    planner->nodes[1] = (struct xb_node){.id = 1, .memory_bytes = 64 * GIB, .cpu_count = 8};
    planner->nodes[2] = (struct xb_node){.id = 8, .memory_bytes = 64 * GIB};
    planner->nodes[3] = (struct xb_node){.id = 9, .cpu_count = 8};
    planner->machine.nodes = planner->nodes;
    planner->machine.node_count = 4;

    struct xb_gpu_set *set = &planner->machine.gpus;

    xb_format(set->backend, sizeof set->backend, "toy");
    set->features = XB_FEATURE_GPU | XB_FEATURE_DMA_ENGINES;
    set->count = 3;
    for (int g = 0; g < set->count; g++) {
        set->gpus[g] = (struct xb_gpu){.physical = g,
                                       .memory_bytes = 16 * GIB,
                                       .xcc_count = 2,
                                       .dma_engines = 2,
                                       .shared_bytes_per_block = 49152,
                                       .reaches_unpinned = true,
                                       .host_accessible = true,
                                       .has_managed = true,
                                       .shares_managed = true};
        planner->machine.gpu_node[g] = g > 0;
        for (int peer = 0; peer < set->count; peer++)
            set->links[g][peer].peer_access = peer != g;
    }
    *state = planner;
    return xb_settings_create(&planner->settings, &planner->error) == XB_OK ? 0 : -1;
}

int planner_finish(void **state)
{
    struct planner *planner = *state;

    xb_plan_destroy(planner->plan);
    xb_settings_destroy(planner->settings);
    xb_text_free(&planner->text);
    xb_arena_free(&planner->machine.arena);
    free(planner);
    return 0;
}

void planner_set(struct planner *planner, const char *key, const char *value)
{
    if (xb_settings_set(planner->settings, key, value, &planner->error) != XB_OK)
        fail_msg("%s", planner->error.message);
}

void planner_remove_gpus(struct planner *planner)
{
    memset(&planner->machine.gpus, 0, sizeof planner->machine.gpus);
    planner->machine.no_gpu_reason = "no driver is loaded";
}

xb_status plan_bytes(struct planner *planner, const char *bytes, size_t length)
{
    xb_plan_destroy(planner->plan);
    planner->plan = NULL;
    return xb_plan_parse_lines(&planner->machine, planner->settings, "in", bytes, length,
                               &planner->plan, &planner->error);
}

const struct xb_plan *plan_lines(struct planner *planner, const char *lines)
{
    if (plan_bytes(planner, lines, strlen(lines)) != XB_OK)
        fail_msg("\"%.200s\" was refused: %s", lines, planner->error.message);
    require(planner->plan);
    return planner->plan;
}

const struct xb_plan *plan_preset(struct planner *planner, const char *preset,
                                  const char *arguments)
{
    struct xb_plan_source source;
    const char *words[4];
    char text[128];
    char *rest = text;

    xb_plan_destroy(planner->plan);
    planner->plan = NULL;
    assert_int_equal(xb_preset_source(preset, &source, &planner->error), XB_OK);
    xb_format(text, sizeof text, "%s", arguments);
    source.arguments = words;
    for (source.argument_count = 0; rest && source.argument_count < XB_COUNT(words);)
        words[source.argument_count++] = strsep(&rest, " ");
    if (xb_plan_parse_yaml(&planner->machine, planner->settings, &source, &planner->plan,
                           &planner->error) != XB_OK)
        fail_msg("%s", planner->error.message);
    require(planner->plan);
    return planner->plan;
}

const char *printed_plan(struct planner *planner)
{
    require(planner->plan);
    xb_text_clear(&planner->text);
    for (size_t t = 0; t < planner->plan->test_count; t++) {
        const struct xb_test *test = &planner->plan->tests[t];

        xb_text_printf(&planner->text, "%s", t > 0 ? "; " : "");
        xb_print_line(&planner->text, test->transfers, test->transfer_count);
    }
    return xb_text_string(&planner->text);
}

void assert_plan(struct planner *planner, const char *lines, const char *printed)
{
    plan_lines(planner, lines);
    assert_string_equal(printed_plan(planner), printed);
}

static void assert_refused(struct planner *planner, const char *lines, xb_status expected,
                           const char *place, const char *cause)
{
    const xb_status status = plan_bytes(planner, lines, strlen(lines));
    const char *message = status == XB_OK ? "" : planner->error.message;
    char prefix[32];

    xb_format(prefix, sizeof prefix, "in:%s: ", place);
    if (status != expected || strncmp(message, prefix, strlen(prefix)) != 0)
        fail_msg("\"%.200s\" gave status %d and \"%s\", not %d at %s", lines, status, message,
                 expected, place);
    assert_contains(message, cause);
    assert_int_equal(planner->error.status, expected);
    assert_true(planner->error.hint[0] != '\0');
    assert_null(planner->plan);
}

void assert_malformed(struct planner *planner, const char *lines, const char *place,
                      const char *cause)
{
    planner_set(planner, "skip_unavailable", "on");
    assert_refused(planner, lines, XB_ERROR_INPUT, place, cause);
    planner_set(planner, "skip_unavailable", "off");
    assert_refused(planner, lines, XB_ERROR_INPUT, place, cause);
}

void assert_unavailable(struct planner *planner, const char *line, const char *place,
                        const char *cause)
{
    planner_set(planner, "skip_unavailable", "on");

    const char *reason = plan_lines(planner, line)->tests[0].skip_reason;

    assert_contains(reason, cause);
    require(reason);
    assert_null(strstr(reason, "in:"));
    planner_set(planner, "skip_unavailable", "off");
    assert_refused(planner, line, XB_ERROR_UNAVAILABLE, place, cause);
    assert_contains(planner->error.hint, "--skip-unavailable");
}

const char *repeated(struct planner *planner, const char *head, const char *part, size_t times)
{
    xb_text_clear(&planner->text);
    xb_text_printf(&planner->text, "%s", head);
    for (size_t i = 0; i < times; i++)
        xb_text_append(&planner->text, part, strlen(part));
    require(!planner->text.failed);
    return xb_text_string(&planner->text);
}
