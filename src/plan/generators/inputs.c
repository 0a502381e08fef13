#include "plan/generators/inputs.h"

#include <inttypes.h>
#include <strings.h>

#include "base/number.h"

#define REFUSE(scope, name, wanted, error)                                                         \
    (xb_input_refuse(scope, name, wanted, error), XB_ERROR_INPUT)

enum { WANTED_BYTES = 256 };

void xb_input_refuse(const struct xb_scope *scope, const char *name, const char *wanted,
                     xb_error *error)
{
    xb_error_set(error, XB_ERROR_INPUT, "%s must be %s, not '%s'", name, wanted,
                 xb_scope_find(scope, name));
}

xb_status xb_input_text(const struct xb_scope *scope, const char *name, const char **text,
                        xb_error *error)
{
    *text = xb_scope_find(scope, name);
    if (*text)
        return XB_OK;
    xb_error_set(error, XB_ERROR_INPUT, "the generator needs a variable named %s", name);
    xb_error_hint(error, "declare it under parameters, or give it in a matrix");
    return XB_ERROR_INPUT;
}

xb_status xb_input_integer(const struct xb_scope *scope, const char *name, int64_t min, int64_t max,
                           int64_t *value, xb_error *error)
{
    char wanted[WANTED_BYTES];
    const char *text;

    XB_TRY(xb_input_text(scope, name, &text, error));
    if (xb_parse_integer(text, value, error) == XB_OK && *value >= min && *value <= max)
        return XB_OK;
    xb_format(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRId64, min, max);
    return REFUSE(scope, name, wanted, error);
}

xb_status xb_input_size(const struct xb_scope *scope, const char *name, uint64_t *bytes,
                        xb_error *error)
{
    const char *text;

    XB_TRY(xb_input_text(scope, name, &text, error));
    if (xb_parse_size(text, bytes, error) == XB_OK)
        return XB_OK;
    return REFUSE(scope, name, "a size, such as 64M", error);
}

xb_status xb_input_switch(const struct xb_scope *scope, const char *name, bool *on, xb_error *error)
{
    const char *text;

    XB_TRY(xb_input_text(scope, name, &text, error));
    *on = strcasecmp(text, "on") == 0 || strcmp(text, "1") == 0;
    if (*on || strcasecmp(text, "off") == 0 || strcmp(text, "0") == 0)
        return XB_OK;
    return REFUSE(scope, name, "on or off", error);
}

xb_status xb_input_choice(const struct xb_scope *scope, const char *name, const char *const *words,
                          int *index, xb_error *error)
{
    char wanted[WANTED_BYTES] = "";
    const char *text;

    XB_TRY(xb_input_text(scope, name, &text, error));
    for (*index = 0; words[*index]; ++*index) {
        const size_t used = strlen(wanted);
        const char *joint = words[*index + 1] ? ", " : " or ";

        if (strcasecmp(text, words[*index]) == 0)
            return XB_OK;
        xb_format(wanted + used, sizeof wanted - used, "%s%s", used ? joint : "", words[*index]);
    }
    return REFUSE(scope, name, wanted, error);
}

xb_status xb_input_count(const struct xb_scope *scope, const char *name, uint32_t *count,
                         xb_error *error)
{
    const char *text;
    int64_t number = 0;

    XB_TRY(xb_input_text(scope, name, &text, error));
    if (strcasecmp(text, "all") == 0)
        number = XB_ALL_SUB_EXECUTORS;
    else if (strcasecmp(text, "best") != 0 &&
             xb_input_integer(scope, name, 0, XB_MAX_SUB_EXECUTORS, &number, error) != XB_OK)
        return REFUSE(scope, name, "all, best or a whole number up to 1048576", error);
    *count = (uint32_t)number;
    return XB_OK;
}

xb_status xb_input_queue_pairs(const struct xb_scope *scope, uint32_t *count, xb_error *error)
{
    int64_t number = 0;

    if (xb_scope_find(scope, "queue_pairs"))
        XB_TRY(xb_input_integer(scope, "queue_pairs", 0, XB_MAX_SUB_EXECUTORS, &number, error));
    *count = (uint32_t)number;
    return XB_OK;
}

xb_status xb_input_memory(const struct xb_scope *scope, const char *name, bool on_host,
                          enum xb_memory_kind *kind, xb_error *error)
{
    const char *text;

    XB_TRY(xb_input_text(scope, name, &text, error));
    if (strlen(text) == 1 && xb_memory_kind_from_letter(text[0], kind)) {
        const struct xb_memory_class *traits = xb_memory_class(*kind);

        if (traits->device == (on_host ? XB_DEVICE_NODE : XB_DEVICE_GPU) &&
            traits->indexed_by == traits->device)
            return XB_OK;
    }
    return REFUSE(scope, name, on_host ? "C, B, D, K or H" : "G, F, X or M", error);
}

xb_status xb_input_gpu_memory(const struct xb_scope *scope, enum xb_memory_kind *kind,
                              xb_error *error)
{
    bool fine_grain;

    XB_TRY(xb_input_memory(scope, "gpu_memory", false, kind, error));
    XB_TRY(xb_input_switch(scope, "fine_grain", &fine_grain, error));
    if (fine_grain && *kind == XB_MEMORY_DEVICE)
        *kind = XB_MEMORY_DEVICE_FINE;
    return XB_OK;
}

xb_status xb_input_list(const struct xb_scope *scope, const char *name, struct xb_arena *arena,
                        struct xb_input_list *list, xb_error *error)
{
    const char *text;
    size_t count = 1;

    XB_TRY(xb_input_text(scope, name, &text, error));
    for (const char *at = text; *at; at++)
        count += *at == ',' ? 1 : 0;

    struct xb_scope *items = xb_arena_alloc(arena, count, sizeof *items);
    char *rest = xb_arena_string(arena, text);

    if (!items || !rest)
        return XB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        items[i] = (struct xb_scope){.name = name, .value = rest + strspn(rest, " ")};
        rest += strcspn(rest, ",");
        *rest++ = '\0';
    }
    *list = (struct xb_input_list){items, count};
    return XB_OK;
}

bool xb_input_is(const struct xb_scope *scope, const char *name, const char *word)
{
    const char *text = xb_scope_find(scope, name);

    return text && strcasecmp(text, word) == 0;
}
