/* Reading one entry of a plan's `parameters`. */
#include "plan/presets/parameters.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/typed.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static const struct xb_parameter_kind kinds[] = {
    {"integer", &xb_type_integer, false, "a whole number"},
    {"size", &xb_type_size, false, "a size"},
    {"number", &xb_type_number, false, "a number"},
    {"switch", &xb_type_switch, false, "on or off (1 or 0)"},
    {"choice", &xb_type_choice, false, ""},
    {"list", &xb_type_list, true, "a comma list of whole numbers or ranges"},
    {"sizes", &xb_type_size, true, "a comma list of sizes"},
    {"text", &xb_type_text, false, "any text"},
};

static const char *const keys[] = {"type",    "default",   "min",    "max",         "words",
                                   "choices", "variables", "help",   "unsupported", "ignored",
                                   "like",    "multiple",  "device", NULL};

/* Leaves *text alone if the key is absent. */
static xb_status read_text(const struct xb_yaml *entry, const char *key, const char **text,
                           xb_error *error)
{
    const struct xb_yaml *value = xb_yaml_section(entry, key);

    if (!value)
        return XB_OK;
    *text = value->text;
    return xb_yaml_expect(value, XB_YAML_SCALAR, key, error);
}

/* A lone scalar counts as a list of one, and a map as its keys. */
static xb_status read_names(const struct xb_yaml *const *value, const char *what,
                            const struct xb_yaml *const **names, size_t *count, xb_error *error)
{
    const struct xb_yaml *entry = *value;

    *names = value;
    *count = entry != NULL;
    if (!entry || entry->kind == XB_YAML_SCALAR)
        return XB_OK;
    if (entry->kind != XB_YAML_MAP || strcmp(what, "choices") != 0)
        XB_TRY(xb_yaml_expect(entry, XB_YAML_LIST, what, error));
    *names = entry->kind == XB_YAML_MAP ? entry->keys : entry->items;
    *count = entry->count;
    for (size_t n = 0; n < *count; n++)
        XB_TRY(xb_yaml_expect((*names)[n], XB_YAML_SCALAR, "each item", error));
    return XB_OK;
}

static xb_status check_name(const struct xb_yaml *name, const char *what, xb_error *error)
{
    if (strspn(name->text, LETTERS) > 0 &&
        name->text[strspn(name->text, LETTERS "0123456789")] == '\0')
        return XB_OK;
    return XB_YAML_FAIL(error, name, "use letters, digits and _, and do not start with a digit",
                        "%s cannot name %s", xb_typed_quote(xb_typed_of(name->text)).text, what);
}

static xb_status read_kind(const struct xb_yaml *entry, struct xb_parameter *parameter,
                           xb_error *error)
{
    const struct xb_yaml *type = xb_yaml_section(entry, "type");
    struct xb_suggestion suggestion = {.typed = ""};

    XB_TRY(read_text(entry, "type", &suggestion.typed, error));
    for (size_t k = 0; k < XB_COUNT(kinds); k++) {
        if (strcmp(suggestion.typed, kinds[k].name) == 0) {
            parameter->kind = &kinds[k];
            parameter->row.type = kinds[k].item;
            return XB_OK;
        }
    }
    for (size_t k = 0; k < XB_COUNT(kinds); k++)
        xb_suggest(&suggestion, kinds[k].name);
    xb_error_set(
        error, XB_ERROR_INPUT,
        "the type of %s must be integer, size, number, switch, choice, list, sizes or text",
        parameter->row.key);
    xb_error_locate(error, (type ? type : entry)->position);
    return xb_hint_nearest(suggestion.best, error);
}

/* Takes a bound as a value of the parameter's own type. */
static xb_status read_bound(const struct xb_yaml *bound, const char *key,
                            const struct xb_parameter *parameter, int64_t *whole, double *real,
                            xb_error *error)
{
    const struct xb_setting_type *type = parameter->row.type;
    uint64_t bytes = 0;
    xb_status status;

    if (!bound)
        return XB_OK;
    XB_TRY(xb_yaml_expect(bound, XB_YAML_SCALAR, key, error));
    if (type == &xb_type_number) {
        status = xb_parse_real(bound->text, real, error);
    } else if (type == &xb_type_size) {
        status = xb_parse_size(bound->text, &bytes, error);
        *whole = (int64_t)bytes;
    } else if (type == &xb_type_integer || type == &xb_type_list) {
        status = xb_parse_integer(bound->text, whole, error);
        if (status == XB_OK && type == &xb_type_list && *whole < 0)
            status = XB_FAIL(error, XB_ERROR_INPUT, "a list has no items below 0");
    } else {
        status = XB_FAIL(error, XB_ERROR_INPUT, "a %s has no %s", parameter->kind->name, key);
    }
    if (status != XB_OK)
        xb_error_locate(error, bound->position);
    return status;
}

static xb_status read_bounds(const struct xb_yaml *entry, struct xb_parameter *parameter,
                             xb_error *error)
{
    const struct xb_yaml *multiple = xb_yaml_section(entry, "multiple");
    struct xb_setting_row *row = &parameter->row;

    row->min = row->type == &xb_type_integer ? INT64_MIN : 0;
    row->max = INT64_MAX;
    parameter->least = -INFINITY;
    parameter->most = INFINITY;
    XB_TRY(read_bound(xb_yaml_section(entry, "min"), "min", parameter, &row->min, &parameter->least,
                      error));
    XB_TRY(read_bound(xb_yaml_section(entry, "max"), "max", parameter, &row->max, &parameter->most,
                      error));
    if (multiple && row->type != &xb_type_size && row->type != &xb_type_integer)
        return XB_FAIL_AT(error, XB_ERROR_INPUT, multiple->position, "a %s has no multiple",
                          parameter->kind->name);
    XB_TRY(read_bound(multiple, "multiple", parameter, &row->multiple, &(double){0}, error));
    if (multiple && row->multiple < 1)
        return XB_FAIL_AT(error, XB_ERROR_INPUT, multiple->position,
                          "the multiple of %s is below 1", row->key);
    if (row->min > row->max || parameter->least > parameter->most)
        return XB_FAIL_AT(error, XB_ERROR_INPUT, entry->position, "the min of %s is above its max",
                          row->key);
    return XB_OK;
}

static xb_status read_device(const struct xb_yaml *entry, struct xb_parameter *parameter,
                             xb_error *error)
{
    const char *device = NULL;

    XB_TRY(read_text(entry, "device", &device, error));
    if (!device)
        return XB_OK;
    if (strcmp(device, "gpu") == 0)
        parameter->device = XB_DEVICE_GPU;
    else if (strcmp(device, "storage") == 0)
        parameter->device = XB_DEVICE_STORAGE;
    if (parameter->device && parameter->row.type == &xb_type_integer)
        return XB_OK;
    return XB_FAIL_AT(error, XB_ERROR_INPUT, xb_yaml_section(entry, "device")->position,
                      "device needs the type integer, and must be gpu or storage");
}

/* A choice has `choices`, and any other type may have `words`. */
static xb_status read_words(const struct xb_yaml *entry, struct xb_arena *arena,
                            struct xb_parameter *parameter, xb_error *error)
{
    const bool is_choice = parameter->row.type == &xb_type_choice;
    const char *key = is_choice ? "choices" : "words";
    const char *other = is_choice ? "words" : "choices";
    const struct xb_yaml *value = xb_yaml_section(entry, key);
    const struct xb_yaml *const *names;
    size_t count;

    XB_TRY(read_names(&value, key, &names, &count, error));
    if (xb_yaml_section(entry, other))
        return XB_FAIL_AT(error, XB_ERROR_INPUT, xb_yaml_section(entry, other)->position,
                          "the type %s takes %s, not %s", parameter->kind->name, key, other);
    if (is_choice && count == 0)
        return XB_FAIL_AT(error, XB_ERROR_INPUT, entry->position, "%s has no choices",
                          parameter->row.key);

    struct xb_setting_word *words = xb_arena_alloc(arena, count + 1, sizeof *words);

    if (!words)
        return XB_OUT_OF_MEMORY(error);
    parameter->row.words = words;
    for (size_t w = 0; w < count; w++) {
        words[w] = (struct xb_setting_word){names[w]->text, (int64_t)w};
        if (value->kind != XB_YAML_MAP)
            continue;
        parameter->row.type = &xb_type_numbered_choice;
        if (xb_parse_integer(value->items[w]->text, &words[w].value, error) != XB_OK) {
            xb_error_locate(error, value->items[w]->position);
            return XB_ERROR_INPUT;
        }
    }
    return XB_OK;
}

static xb_status read_variables(const struct xb_yaml *entry, struct xb_arena *arena,
                                struct xb_parameter *parameter, xb_error *error)
{
    const struct xb_yaml *value = xb_yaml_section(entry, "variables");
    const struct xb_yaml *const *names;
    size_t count;

    XB_TRY(read_names(&value, "variables", &names, &count, error));

    const char **variables = xb_arena_alloc(arena, count + 1, sizeof *variables);

    if (!variables)
        return XB_OUT_OF_MEMORY(error);
    parameter->variables = variables;
    for (size_t v = 0; v < count; v++) {
        XB_TRY(check_name(names[v], "a variable", error));
        variables[v] = names[v]->text;
    }
    return XB_OK;
}

static xb_status describe_values(const struct xb_yaml *entry, struct xb_arena *arena,
                                 struct xb_parameter *parameter, xb_error *error)
{
    const struct xb_yaml *min = xb_yaml_section(entry, "min");
    const struct xb_yaml *max = xb_yaml_section(entry, "max");
    struct xb_text text = {0};

    xb_text_printf(&text, "%s", parameter->kind->noun);
    if (min)
        xb_text_printf(&text, " from %s%s", min->text, max ? "" : " up");
    if (max)
        xb_text_printf(&text, " %sto %s", min ? "" : "up ", max->text);
    for (const struct xb_setting_word *word = parameter->row.words; word->name; word++) {
        const char *last = parameter->kind->noun[0] ? ", or " : " or ";

        xb_text_printf(&text, "%s%s",
                       text.length == 0 ? ""
                       : word[1].name   ? ", "
                                        : last,
                       word->name);
        if (parameter->row.type == &xb_type_numbered_choice)
            xb_text_printf(&text, " (%" PRId64 ")", word->value);
    }
    parameter->row.values = xb_arena_take(arena, &text);
    return parameter->row.values ? XB_OK : XB_OUT_OF_MEMORY(error);
}

static xb_status read_default(const struct xb_yaml *entry, struct xb_arena *arena,
                              struct xb_parameter *parameter, xb_error *error)
{
    const struct xb_yaml *value = xb_yaml_section(entry, "default");
    const struct xb_yaml *const *items;
    struct xb_text text = {0};
    size_t count;

    if (!value)
        return XB_OK;
    if (!parameter->kind->is_list)
        XB_TRY(xb_yaml_expect(value, XB_YAML_SCALAR, "default", error));
    XB_TRY(read_names(&value, "default", &items, &count, error));
    for (size_t i = 0; i < count; i++)
        xb_text_printf(&text, "%s%s", i > 0 ? "," : "", items[i]->text);

    const char *joined = xb_arena_take(arena, &text);

    if (!joined)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status =
        xb_parameter_read(parameter, "default", joined, arena, &parameter->row.initial, error);

    if (status == XB_ERROR_INPUT)
        xb_error_locate(error, value->position);
    return status;
}

static xb_status load_shared(const struct xb_yaml *like, struct xb_arena *arena,
                             const struct xb_yaml **shared, xb_error *error)
{
    struct xb_suggestion suggestion = {.typed = like->text};

    XB_TRY(xb_yaml_expect(like, XB_YAML_SCALAR, "like", error));
    for (const struct xb_shared_parameter *known = xb_shared_parameters; known->name; known++)
        if (strcmp(like->text, known->name) == 0)
            return xb_yaml_load(known->name, known->text, arena, shared, error);
    for (const struct xb_shared_parameter *known = xb_shared_parameters; known->name; known++)
        xb_suggest(&suggestion, known->name);
    xb_typed_refuse(xb_typed_of(like->text), "is not a shared parameter", error);
    xb_error_locate(error, like->position);
    xb_error_hint(error, "presets/shared/parameters.yaml in the source lists them");
    return xb_hint_nearest(suggestion.best, error);
}

/* Replaces an entry that has `like` by a copy that also has the shared parameter's other keys. */
static xb_status inherit(const struct xb_yaml **entry, struct xb_arena *arena, xb_error *error)
{
    const struct xb_yaml *own = *entry;
    const struct xb_yaml *like = xb_yaml_section(own, "like");
    const struct xb_yaml *shared;

    if (!like)
        return XB_OK;
    XB_TRY(load_shared(like, arena, &shared, error));

    const size_t most = own->count + shared->count;
    const struct xb_yaml **names = xb_arena_alloc(arena, 2 * most, sizeof(struct xb_yaml *));
    struct xb_yaml *copies = xb_arena_alloc(arena, shared->count + 1, sizeof *copies);

    if (!names || !copies)
        return XB_OUT_OF_MEMORY(error);

    const struct xb_yaml **values = names + most;
    struct xb_yaml *merged = &copies[shared->count];

    memcpy(names, own->keys, own->count * sizeof(struct xb_yaml *));
    memcpy(values, own->items, own->count * sizeof(struct xb_yaml *));
    *merged = *own;
    merged->keys = names;
    merged->items = values;
    for (size_t k = 0; k < shared->count; k++) {
        if (xb_yaml_get(own, shared->keys[k]->text))
            continue;
        /* An error about an inherited value must point into the plan that the user can see. */
        copies[k] = *shared->items[k];
        copies[k].position = like->position;
        names[merged->count] = shared->keys[k];
        values[merged->count++] = &copies[k];
    }
    *entry = merged;
    return XB_OK;
}

xb_status xb_declaration_read(const struct xb_yaml *name, const struct xb_yaml *entry,
                              struct xb_arena *arena, struct xb_parameter *parameter,
                              xb_error *error)
{
    *parameter = (struct xb_parameter){.row = {.key = name->text, .initial = "", .help = ""}};
    XB_TRY(check_name(name, "a parameter", error));
    XB_TRY(inherit(&entry, arena, error));
    XB_TRY(xb_yaml_check_keys(entry, keys, "a parameter", error));
    XB_TRY(read_kind(entry, parameter, error));
    XB_TRY(read_bounds(entry, parameter, error));
    XB_TRY(read_device(entry, parameter, error));
    XB_TRY(read_words(entry, arena, parameter, error));
    XB_TRY(read_variables(entry, arena, parameter, error));
    XB_TRY(describe_values(entry, arena, parameter, error));
    XB_TRY(read_default(entry, arena, parameter, error));
    XB_TRY(read_text(entry, "help", &parameter->row.help, error));
    XB_TRY(read_text(entry, "ignored", &parameter->ignored, error));
    return read_text(entry, "unsupported", &parameter->unsupported, error);
}
