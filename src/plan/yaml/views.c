/* Reading a plan's `views`, and the `cell` of a test or a transfer. */
#include "plan/yaml/context.h"

static const char *const view_keys[] = {"name",  "type",      "title",  "rows", "columns",
                                        "value", "statistic", "extras", NULL};
static const char *const test_cell_keys[] = {"view", "row",   "column", "group",
                                             "note", "value", "figure", NULL};
static const char *const transfer_cell_keys[] = {"view", "row",   "column", "group",
                                                 "note", "value", NULL};

static xb_status check_statistic(const struct xb_yaml_context *context, const struct xb_yaml *map,
                                 int statistic, size_t value)
{
    if (statistic == XB_P99 && value == XB_VALUE_RATE)
        return XB_YAML_FAIL(context->error, map,
                            "use another statistic, or the value latency or steps",
                            "the statistic p99 is one of times, and a rate has none");
    return XB_OK;
}

static xb_status read_words(const struct xb_yaml_context *context, const struct xb_yaml *map,
                            struct xb_view *view)
{
    const struct xb_yaml *extras = xb_yaml_get(map, "extras");
    size_t type = XB_VIEW_MATRIX;
    size_t value = XB_VALUE_RATE;
    size_t statistic = XB_MEDIAN;

    XB_TRY(xb_yaml_word(context, xb_yaml_get(map, "type"), "type", xb_view_type_names, &type));
    XB_TRY(xb_yaml_word(context, xb_yaml_get(map, "value"), "value", xb_view_value_names, &value));
    XB_TRY(xb_yaml_word(context, xb_yaml_get(map, "statistic"), "statistic", xb_statistic_names,
                        &statistic));
    view->type = (enum xb_view_type)type;
    view->value = (enum xb_view_value)value;
    view->statistic = (int)statistic;
    for (size_t e = 0; e < xb_yaml_item_count(extras); e++) {
        size_t bit = SIZE_MAX;

        XB_TRY(xb_yaml_word(context, xb_yaml_item(extras, e), "extra", xb_view_extra_names, &bit));
        if (bit != SIZE_MAX)
            view->extras |= 1u << bit;
    }
    return check_statistic(context, map, view->statistic, value);
}

static xb_status read_view(const struct xb_yaml_context *context, const struct xb_yaml *map)
{
    struct xb_builder *builder = &context->reader->builder;
    struct xb_view view = {.name = "", .rows = "", .columns = ""};
    size_t twin;

    XB_TRY(xb_yaml_check_keys(map, view_keys, "a view", context->error));
    XB_TRY(xb_yaml_require(context, map, "name", "a view"));
    XB_TRY(xb_yaml_text(context, map, "name", &view.name));
    if (xb_builder_find_view(builder, view.name, &twin))
        return XB_YAML_FAIL(context->error, map, "", "two views are named %s",
                            xb_typed_quote(xb_typed_of(view.name)).text);
    view.title = view.name;
    XB_TRY(xb_yaml_text(context, map, "title", &view.title));
    XB_TRY(xb_yaml_text(context, map, "rows", &view.rows));
    XB_TRY(xb_yaml_text(context, map, "columns", &view.columns));
    XB_TRY(read_words(context, map, &view));
    return xb_builder_add_view(builder, &view, context->error);
}

xb_status xb_yaml_views(const struct xb_yaml_context *context, const struct xb_yaml *root)
{
    const struct xb_yaml *list = xb_yaml_section(root, "views");

    if (!list)
        return XB_OK;
    XB_TRY(xb_yaml_expect(list, XB_YAML_LIST, "views", context->error));
    if (list->count > XB_YAML_MAX_VIEWS)
        return XB_YAML_FAIL(context->error, list, "", "a plan can have at most %d views",
                            XB_YAML_MAX_VIEWS);
    for (size_t v = 0; v < list->count; v++)
        XB_TRY(read_view(context, list->items[v]));
    return XB_OK;
}

static xb_status refuse_view(const struct xb_yaml_context *context, struct xb_yaml_value name)
{
    const struct xb_plan *plan = context->reader->builder.plan;
    const char *known[XB_YAML_MAX_VIEWS + 1] = {0};

    for (size_t v = 0; v < plan->view_count && v < XB_YAML_MAX_VIEWS; v++)
        known[v] = plan->views[v].name;
    return xb_yaml_refuse_name(context, name, "view", known);
}

/* Adds 1 to *count, unless the cell's view depends on an empty axis. */
static xb_status read_cell(const struct xb_yaml_context *context, const struct xb_yaml *map,
                           const char *const *keys, struct xb_cell *cell, size_t *count)
{
    struct xb_yaml_value view;
    size_t figure = XB_FIGURE_COMBINED;
    size_t value = SIZE_MAX;

    *cell = (struct xb_cell){.row = "", .column = "", .transfer = XB_WHOLE_TEST};
    XB_TRY(xb_yaml_check_keys(map, keys, "a cell", context->error));
    XB_TRY(xb_yaml_require(context, map, "view", "a cell"));
    XB_TRY(xb_yaml_require(context, map, "row", "a cell"));
    XB_TRY(xb_yaml_substitute(context, xb_yaml_get(map, "view"), "view", &view));
    if (!view.unknown && !xb_builder_find_view(&context->reader->builder, view.text, &cell->view))
        return refuse_view(context, view);
    XB_TRY(xb_yaml_text(context, map, "row", &cell->row));
    XB_TRY(xb_yaml_text(context, map, "column", &cell->column));
    XB_TRY(xb_yaml_text(context, map, "group", &cell->group));
    XB_TRY(xb_yaml_text(context, map, "note", &cell->note));
    XB_TRY(xb_yaml_word(context, xb_yaml_get(map, "figure"), "figure", xb_figure_names, &figure));
    cell->figure = (enum xb_figure)figure;
    XB_TRY(xb_yaml_word(context, xb_yaml_get(map, "value"), "value", xb_view_value_names, &value));
    cell->has_value = value != SIZE_MAX;
    if (cell->has_value)
        cell->value = (enum xb_view_value)value;
    if (view.unknown)
        return XB_OK;
    ++*count;
    return check_statistic(context, map, context->reader->builder.plan->views[cell->view].statistic,
                           value);
}

xb_status xb_yaml_test_cells(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                             struct xb_test *test)
{
    const struct xb_yaml *yaml_node = xb_yaml_get(entry, "cell");
    struct xb_cell *cells =
        xb_arena_alloc(context->arena, xb_yaml_item_count(yaml_node), sizeof *cells);

    if (!cells)
        return XB_OUT_OF_MEMORY(context->error);
    test->cells = cells;
    for (size_t c = 0; c < xb_yaml_item_count(yaml_node); c++)
        XB_TRY(read_cell(context, xb_yaml_item(yaml_node, c), test_cell_keys,
                         &cells[test->cell_count], &test->cell_count));
    return XB_OK;
}

xb_status xb_yaml_transfer_cell(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                                struct xb_arena *arena, const struct xb_cell **cell)
{
    const struct xb_yaml *map = xb_yaml_section(entry, "cell");
    struct xb_cell read;
    size_t count = 0;

    if (!map)
        return XB_OK;
    XB_TRY(read_cell(context, map, transfer_cell_keys, &read, &count));
    *cell = xb_cells_copy(arena, &read, count);
    return arena->failed ? XB_OUT_OF_MEMORY(context->error) : XB_OK;
}
