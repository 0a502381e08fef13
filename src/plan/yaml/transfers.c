/* Reading the `line` or the `transfers` of a test. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "plan/check/check.h"
#include "plan/lines/pingpong.h"
#include "plan/ranks.h"
#include "plan/yaml/context.h"
#include "plan/yaml/matrix.h"
#include "settings/op_options.h"

enum { ROUTES_IN_NAME = 3, MOST_OPTIONS = 24 };

static const char *const transfer_keys[] = {"route",         "src",    "executor", "dst",
                                            "sub_executors", "bytes",  "op",       "expect",
                                            "cell",          "matrix", "name",     NULL};

struct collector {
    struct xb_arena *arena; /* the test's */
    struct xb_limits limits;
    struct xb_yaml_transfers *out;
    struct xb_entry *entries;
    size_t capacity;
    struct xb_text route; /* of the transfer being read */
    struct xb_text routes;
    const char *left_out_route;
};

static xb_status read_sub_executors(const struct xb_yaml_context *context,
                                    const struct xb_yaml *map, uint32_t *count)
{
    struct xb_yaml_value value;
    int64_t number = 0;

    XB_TRY(xb_yaml_plain(context, xb_yaml_get(map, "sub_executors"), "sub_executors", &value));

    const struct xb_typed typed = xb_typed_of(value.text);

    if (!xb_yaml_given(value))
        number = XB_USUAL_SUB_EXECUTORS;
    else if (xb_typed_is(typed, "all"))
        number = XB_ALL_SUB_EXECUTORS;
    else if (!xb_typed_is(typed, "best") &&
             (xb_parse_integer(value.text, &number, context->error) != XB_OK || number < 0 ||
              number > XB_MAX_SUB_EXECUTORS))
        return XB_YAML_FAIL(context->error, value.yaml_node, "leave it out for the usual count",
                            "sub_executors must be a whole number up to %d, all or best, not %s",
                            XB_MAX_SUB_EXECUTORS, xb_typed_quote(typed).text);
    *count = (uint32_t)number;
    return XB_OK;
}

static xb_status read_bytes(const struct xb_yaml_context *context, const struct xb_yaml *map,
                            uint64_t *bytes)
{
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_plain(context, xb_yaml_get(map, "bytes"), "bytes", &value));
    if (!xb_yaml_given(value))
        return XB_OK;
    XB_TRY(xb_yaml_locate(context, value.yaml_node, "bytes",
                          xb_parse_size(value.text, bytes, context->error)));
    if (*bytes % XB_WORD_BYTES != 0)
        return XB_YAML_FAIL(context->error, value.yaml_node, "transfers move whole float32 words",
                            "bytes is %" PRIu64 ", which is not a multiple of %d", *bytes,
                            XB_WORD_BYTES);
    return XB_OK;
}

static xb_status read_name(const struct xb_yaml_context *context, const struct xb_yaml *map,
                           struct xb_arena *arena, const char **name)
{
    const struct xb_yaml *yaml_node = xb_yaml_get(map, "name");
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_substitute(context, yaml_node, "name", &value));

    const struct xb_typed typed = xb_typed_of(value.text);
    const size_t characters = xb_utf8_count(typed.start, xb_typed_length(typed));

    if (characters > XB_MAX_NAME_CHARACTERS)
        return XB_YAML_FAIL(context->error, yaml_node, "a test's name may be longer",
                            "a transfer's name can have at most %d characters, not %zu",
                            XB_MAX_NAME_CHARACTERS, characters);
    if (characters > 0)
        *name = xb_typed_copy(typed, arena);
    return arena->failed ? XB_OUT_OF_MEMORY(context->error) : XB_OK;
}

static xb_status read_op(const struct xb_yaml_context *context, const struct xb_yaml *map,
                         struct xb_transfer *transfer)
{
    const char *names[XB_OPS + 1] = {0};
    size_t index = XB_OP_STREAM;

    for (int o = 0; o < XB_OPS; o++)
        names[o] = xb_op_name((enum xb_op)o);
    XB_TRY(xb_yaml_word(context, xb_yaml_get(map, "op"), "op", names, &index));
    return xb_transfer_set_op(transfer, (enum xb_op)index, context->error);
}

/* Which keys a transfer may have depends on its op. */
static xb_status read_options(const struct xb_yaml_context *context, const struct xb_yaml *map,
                              struct xb_transfer *transfer, bool *unknown)
{
    const struct xb_option_table table = xb_options_of(transfer->op);
    const char *keys[XB_COUNT(transfer_keys) + MOST_OPTIONS] = {0};
    char what[64];

    memcpy(keys, transfer_keys, sizeof transfer_keys);
    for (size_t o = 0; o < table.count && o < MOST_OPTIONS; o++)
        keys[XB_COUNT(transfer_keys) - 1 + o] = table.rows[o].key;
    xb_format(what, sizeof what, "a transfer whose op is %s", xb_op_name(transfer->op));
    XB_TRY(xb_yaml_check_keys(map, keys, transfer->op == XB_OP_STREAM ? "a transfer" : what,
                              context->error));
    for (size_t o = 0; o < table.count; o++) {
        const struct xb_setting_row *row = &table.rows[o];
        struct xb_yaml_value value;

        XB_TRY(xb_yaml_plain(context, xb_yaml_get(map, row->key), row->key, &value));
        *unknown |= value.unknown;
        if (xb_yaml_given(value))
            XB_TRY(
                xb_yaml_locate(context, value.yaml_node, NULL,
                               xb_transfer_set_option(transfer, row, value.text, context->error)));
    }
    return XB_OK;
}

static xb_status read_entry(const struct xb_yaml_context *context, const struct xb_yaml *map,
                            struct collector *collector, struct xb_entry *entry)
{
    struct xb_transfer *transfer = &entry->transfer;
    struct xb_yaml_value op;

    XB_TRY(xb_yaml_substitute(context, xb_yaml_get(map, "op"), "op", &op));

    bool unknown = op.unknown;

    XB_TRY(read_op(context, map, transfer));
    if (!op.unknown)
        XB_TRY(read_options(context, map, transfer, &unknown));
    xb_text_clear(&collector->route);
    XB_TRY(xb_yaml_route(context, map, collector->arena, entry, &collector->route, &unknown));
    XB_TRY(read_sub_executors(context, map, &transfer->sub_executors));
    XB_TRY(read_name(context, map, collector->arena, &transfer->name));
    XB_TRY(read_bytes(context, map, &transfer->bytes));
    XB_TRY(xb_yaml_limits(context, map, &transfer->expect, NULL));
    XB_TRY(xb_yaml_transfer_cell(context, map, collector->arena, &transfer->cell));
    if (transfer->cell && entry->wildcard_count > 0)
        return XB_YAML_FAIL(context->error, xb_yaml_get(map, "cell"),
                            "use a matrix, so that each transfer names a cell of its own",
                            "a transfer with wildcards cannot have a cell");
    if (unknown || context->empty_axis)
        return XB_OK;
    XB_TRY(xb_check_form(transfer, context->error));
    return transfer->op == XB_OP_PINGPONG
               ? xb_take_partner_prefix(entry, collector->arena, context->error)
               : XB_OK;
}

static xb_status collect(const struct xb_yaml_context *context, const struct xb_yaml *map,
                         void *data)
{
    struct collector *collector = data;
    struct xb_yaml_transfers *out = collector->out;
    struct xb_entry entry = {.transfer = {.position = map->position, .expect = collector->limits}};

    XB_TRY(read_entry(context, map, collector, &entry));

    const char *route = xb_text_string(&collector->route);

    if (!context->empty_axis && xb_has_limit(entry.transfer.expect))
        out->limit = entry.transfer.expect;
    if (context->lack && !out->lack) {
        out->lack = xb_arena_string(collector->arena, context->lack);
        out->lack_word = context->lack_word;
        out->empty_axis = context->empty_axis;
        collector->left_out_route = xb_arena_string(collector->arena, route);
    }
    if (context->lack) {
        out->limit_left_out |= !context->empty_axis && xb_has_limit(entry.transfer.expect);
        return XB_OK;
    }
    if (out->count == xb_most_transfers(context->reader->builder.machine))
        return xb_refuse_more_than(out->count, map->position, context->error);
    if (!XB_RESERVE(collector->entries, collector->capacity, out->count + 1))
        return XB_OUT_OF_MEMORY(context->error);
    if (out->count < ROUTES_IN_NAME)
        xb_text_printf(&collector->routes, "%s%s", out->count > 0 ? ", " : "", route);
    collector->entries[out->count++] = entry;
    return XB_OK;
}

static xb_status collect_all(const struct xb_yaml_context *context, const struct xb_yaml *list,
                             struct collector *collector)
{
    struct xb_yaml_transfers *out = collector->out;

    XB_TRY(xb_yaml_expect(list, XB_YAML_LIST, "transfers", context->error));
    for (size_t t = 0; t < list->count; t++) {
        XB_TRY(xb_yaml_expect(list->items[t], XB_YAML_MAP, "a transfer", context->error));
        XB_TRY(xb_matrix_walk(context, list->items[t], collect, collector));
    }
    if (out->count > ROUTES_IN_NAME)
        xb_text_printf(&collector->routes, " and %zu more", out->count - ROUTES_IN_NAME);
    out->entries =
        xb_arena_copy(context->arena, collector->entries, out->count, sizeof *out->entries);
    out->name = out->count == 0 && collector->left_out_route
                    ? collector->left_out_route
                    : xb_arena_string(context->arena, xb_text_string(&collector->routes));
    if (context->arena->failed || collector->route.failed || collector->routes.failed)
        return XB_OUT_OF_MEMORY(context->error);
    return XB_OK;
}

static xb_status read_line(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                           struct xb_limits limits, struct xb_yaml_transfers *out)
{
    struct xb_yaml_value value;
    struct xb_line line;

    XB_TRY(xb_yaml_substitute(context, yaml_node, "line", &value));
    XB_TRY(xb_yaml_line(context, value, &line));
    for (size_t e = 0; e < line.entry_count && xb_has_limit(limits); e++) {
        line.entries[e].transfer.expect = limits;
        XB_TRY(xb_check_form(&line.entries[e].transfer, context->error));
    }
    out->entries = line.entries;
    out->count = context->lack ? 0 : line.entry_count;
    out->name =
        xb_arena_printf(context->arena, "%.*s", (int)(line.text.end - line.text.at), line.text.at);
    return out->name ? XB_OK : XB_OUT_OF_MEMORY(context->error);
}

xb_status xb_yaml_transfers(const struct xb_yaml_context *context, const struct xb_yaml *test,
                            struct xb_limits limits, struct xb_yaml_transfers *transfers)
{
    const struct xb_yaml *line = test->kind == XB_YAML_SCALAR ? test : xb_yaml_get(test, "line");
    const struct xb_yaml *list = xb_yaml_section(test, "transfers");

    *transfers = (struct xb_yaml_transfers){.name = ""};
    if (line && list)
        return XB_YAML_FAIL(context->error, list, "start a new test with \"- \"",
                            "a test has a line or transfers, but not both");
    if (!list)
        return line ? read_line(context, line, limits, transfers) : XB_OK;

    struct collector collector = {.arena = context->arena, .limits = limits, .out = transfers};
    const xb_status status = collect_all(context, list, &collector);

    free(collector.entries);
    xb_text_free(&collector.route);
    xb_text_free(&collector.routes);
    return status;
}
