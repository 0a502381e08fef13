#include "plan/yaml/matrix.h"

#include <stdlib.h>
#include <string.h>

#include "settings/table.h"

enum { LABEL_BYTES = 200 };

/* One axis, at one of its rows. */
struct level {
    struct xb_axis axis;
    struct xb_arena axis_arena;
    struct xb_arena row_arena;
    struct xb_scope *variables; /* one for each field */
    size_t next_row;
    bool used;
    struct xb_yaml_context context; /* what the axes after it see */
    char label[LABEL_BYTES];
};

struct walk {
    const struct xb_yaml_context *outside;
    const struct xb_yaml *matrix;
    struct level levels[XB_YAML_MAX_AXES];
    size_t open;
};

static const struct xb_yaml_context *context_before(const struct walk *walk, size_t axis)
{
    return axis > 0 ? &walk->levels[axis - 1].context : walk->outside;
}

static xb_status open_level(struct walk *walk)
{
    const size_t a = walk->open++;
    const char *name = walk->matrix->keys[a]->text;
    struct level *level = &walk->levels[a];
    struct xb_yaml_context context = *context_before(walk, a);

    *level = (struct level){0};
    context.arena = &level->axis_arena;
    XB_TRY(xb_axis_read(&context, walk->matrix->items[a], &level->axis));
    level->variables =
        xb_arena_alloc(context.arena, level->axis.field_count, sizeof *context.scope);
    for (size_t f = 0; level->variables && f < level->axis.field_count; f++) {
        const char *field = level->axis.fields[f];

        level->variables[f] = (struct xb_scope){
            .outer = context.scope,
            .used = &level->used,
            .name = field[0] ? xb_arena_printf(context.arena, "%s.%s", name, field) : name};
        context.scope = &level->variables[f];
    }
    if (context.arena->failed || !level->variables)
        return XB_OUT_OF_MEMORY(context.error);
    if (level->axis.cell_count == 0 && !level->axis.unknown && !context.lack) {
        context.lack = level->axis.lack ? level->axis.lack : "an axis is empty";
        context.lack_word = level->axis.lack_word;
        context.shortfall = level->axis.shortfall;
        context.empty_axis = level->axis.lack ? NULL : walk->matrix->keys[a];
    }
    context.arena = &level->row_arena;
    context.label = level->label;
    level->context = context;
    return xb_yaml_spend(&context, walk->matrix, 1);
}

static void close_level(struct walk *walk)
{
    struct level *level = &walk->levels[--walk->open];

    free(level->axis.cells);
    xb_arena_free(&level->axis_arena);
    xb_arena_free(&level->row_arena);
}

/* Moves the innermost open axis to its next row. False if it has no more. */
static bool advance(struct walk *walk)
{
    struct level *level = &walk->levels[walk->open - 1];
    const struct xb_axis *axis = &level->axis;
    const size_t first = level->next_row * axis->field_count;
    const bool is_real = !level->context.lack && !axis->unknown;

    if (first >= (is_real ? axis->cell_count : 1))
        return false;
    level->next_row++;
    xb_arena_free(&level->row_arena);
    xb_format(level->label, LABEL_BYTES, "%s", context_before(walk, walk->open - 1)->label);
    for (size_t f = 0; f < axis->field_count; f++) {
        struct xb_scope *variable = &level->variables[f];
        const size_t used = strlen(level->label);

        variable->value = is_real ? axis->cells[first + f] : xb_yaml_unknown;
        /* A device's index identifies it, so the label leaves out its other fields. */
        if (f == 0 || axis->fields[0][0])
            xb_format(level->label + used, LABEL_BYTES - used, "%s%s=%s", used > 0 ? ", " : "",
                      variable->name, variable->value);
    }
    return true;
}

/*
 * Refuses an unused axis that is named after a setting or a transfer's key. It looks as if it set
 * that value, but would only repeat the test.
 */
static xb_status check_used(const struct walk *walk)
{
    const struct level *level = &walk->levels[walk->open - 1];
    const struct xb_yaml *name = walk->matrix->keys[walk->open - 1];
    const bool of_transfer =
        strcmp(name->text, "bytes") == 0 || strcmp(name->text, "sub_executors") == 0;

    if (level->used || level->context.lack || !(of_transfer || xb_setting_find(name->text)))
        return XB_OK;
    xb_error_set(level->context.error, XB_ERROR_INPUT,
                 "the axis %s is never used, and sets nothing by itself", name->text);
    xb_error_locate(level->context.error, name->position);
    xb_error_hint(level->context.error, "add %s: \"${%s}\" to the %s", name->text, name->text,
                  of_transfer ? "transfer" : "test's settings");
    return XB_ERROR_INPUT;
}

static xb_status visit_all(struct walk *walk, const struct xb_yaml *entry, xb_matrix_visit *visit,
                           void *data)
{
    XB_TRY(open_level(walk));
    while (walk->open > 0) {
        if (!advance(walk)) {
            XB_TRY(check_used(walk));
            close_level(walk);
        } else if (walk->open < walk->matrix->count) {
            XB_TRY(open_level(walk));
        } else {
            XB_TRY(visit(context_before(walk, walk->open), entry, data));
        }
    }
    return XB_OK;
}

static xb_status visit_once(struct xb_yaml_context context, const struct xb_yaml *entry,
                            xb_matrix_visit *visit, void *data)
{
    struct xb_arena arena = {0};

    context.arena = &arena;

    const xb_status status = visit(&context, entry, data);

    xb_arena_free(&arena);
    return status;
}

xb_status xb_matrix_walk(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                         xb_matrix_visit *visit, void *data)
{
    const struct xb_yaml *matrix = xb_yaml_section(entry, "matrix");

    XB_TRY(xb_yaml_spend(context, entry, 1));
    if (matrix)
        XB_TRY(xb_yaml_expect(matrix, XB_YAML_MAP, "a matrix", context->error));
    if (!matrix || matrix->count == 0)
        return visit_once(*context, entry, visit, data);
    if (matrix->count > XB_YAML_MAX_AXES)
        return XB_YAML_FAIL(context->error, matrix, "", "a matrix can have at most %d axes",
                            XB_YAML_MAX_AXES);

    struct walk walk = {.outside = context, .matrix = matrix};
    const xb_status status = visit_all(&walk, entry, visit, data);

    while (walk.open > 0)
        close_level(&walk);
    return status;
}

xb_status xb_matrix_refuse_empty(const struct xb_yaml_context *context, const struct xb_yaml *axis)
{
    const char *preset = context->reader->builder.plan->preset;

    if (preset && context->shortfall)
        return XB_FAIL(context->error, XB_ERROR_INPUT, "%s: %s", preset, context->shortfall);
    if (preset) {
        xb_error_set(context->error, XB_ERROR_INPUT,
                     "%s: its range of %s ends below its start, so there is nothing to run", preset,
                     axis->text);
        xb_error_hint(context->error, "xferbench presets %s lists its arguments", preset);
        return XB_ERROR_INPUT;
    }
    return XB_YAML_FAIL(context->error, axis, "a range runs upwards, and a list needs an item",
                        "the axis %s is empty, so there is nothing to run",
                        xb_typed_quote(xb_typed_of(axis->text)).text);
}
