/* Reading memories, executors, routes and whole config lines from scalars. */
#include <string.h>

#include "plan/yaml/context.h"

#define ROUTE_HINT "a route reads SRC->EXECUTOR->DST, such as G0->G0->G1"

/* The parts of a route, in the order in which their wildcards nest. */
static const struct {
    const char *key;
    enum xb_entry_part part_kind;
} parts[] = {
    {"src", XB_ENTRY_SOURCE}, {"executor", XB_ENTRY_EXECUTOR}, {"dst", XB_ENTRY_DESTINATION}};

/* Whether each character of the value has a known column in the file. */
static bool is_verbatim(struct xb_yaml_value value)
{
    return value.text == value.yaml_node->text && value.yaml_node->text_column > 0;
}

/* Scans the value without the blanks around it. Only a verbatim value gives errors a position. */
static struct xb_scanner scan(struct xb_yaml_value value)
{
    const struct xb_position start = {is_verbatim(value) ? value.yaml_node->position.file : NULL,
                                      value.yaml_node->position.line, value.yaml_node->text_column};

    return xb_scan_trim(xb_scan_open(value.text, strlen(value.text), start));
}

static xb_status locate(const struct xb_yaml_context *context, struct xb_yaml_value value,
                        xb_status status)
{
    if (status == XB_ERROR_INPUT)
        xb_scan_explain(scan(value), context->error);
    return is_verbatim(value) ? status : xb_yaml_locate(context, value.yaml_node, NULL, status);
}

static xb_status parse_part(struct xb_scanner word, enum xb_entry_part part_kind,
                            struct xb_entry *entry, struct xb_arena *arena, xb_error *error)
{
    return part_kind == XB_ENTRY_EXECUTOR ? xb_parse_executor(word, entry, arena, error)
                                          : xb_parse_memories(word, part_kind, entry, arena, error);
}

static bool at_separator(struct xb_scanner scanner)
{
    return scanner.current && strchr(" ()->", scanner.current);
}

static xb_status parse_route(struct xb_scanner rest, struct xb_entry *entry, struct xb_arena *arena,
                             xb_error *error)
{
    for (size_t p = 0; p < XB_COUNT(parts); p++) {
        while (at_separator(rest))
            xb_scan_advance(&rest);
        if (!rest.current)
            return XB_SCAN_FAIL(error, rest, ROUTE_HINT, "the route has no %s", parts[p].key);

        const struct xb_scanner start = rest;

        for (bool in_brackets = false; rest.current && (in_brackets || !at_separator(rest));
             xb_scan_advance(&rest))
            in_brackets = rest.current == '[' || (in_brackets && rest.current != ']');
        XB_TRY(parse_part(xb_scan_between(start, rest), parts[p].part_kind, entry, arena, error));
    }
    while (at_separator(rest))
        xb_scan_advance(&rest);
    if (rest.current)
        return XB_SCAN_FAIL(error, rest, ROUTE_HINT, "more follows the route: %s",
                            xb_scan_quote(rest).text);
    return XB_OK;
}

static xb_status read_part(const struct xb_yaml_context *context, const struct xb_yaml *map,
                           size_t part, struct xb_arena *arena, struct xb_entry *entry,
                           struct xb_text *typed, bool *unknown)
{
    const struct xb_yaml *yaml_node = xb_yaml_get(map, parts[part].key);
    const bool is_executor = parts[part].part_kind == XB_ENTRY_EXECUTOR;
    const size_t before = typed->length;

    for (size_t i = 0; i < (is_executor ? 1 : xb_yaml_item_count(yaml_node)); i++) {
        struct xb_yaml_value value;

        XB_TRY(xb_yaml_substitute(context, is_executor ? yaml_node : xb_yaml_item(yaml_node, i),
                                  parts[part].key, &value));
        xb_text_printf(typed, "%s", value.text);
        *unknown |= value.unknown;
        if (!value.unknown && (is_executor || value.text[0]))
            XB_TRY(locate(
                context, value,
                parse_part(scan(value), parts[part].part_kind, entry, arena, context->error)));
    }
    /* A load has only a source, but a collective has a destination too. */
    if (typed->length == before && xb_op_class(entry->transfer.op)->implies_memory &&
        (part == 0 || entry->transfer.op == XB_OP_COLLECTIVE)) {
        struct xb_yaml_value executor;

        XB_TRY(xb_yaml_substitute(context, xb_yaml_get(map, "executor"), "executor", &executor));
        xb_text_printf(typed, "%s", executor.text);
    }
    xb_text_printf(typed, "%s%s", typed->length == before ? "N" : "",
                   part + 1 < XB_COUNT(parts) ? "->" : "");
    return XB_OK;
}

xb_status xb_yaml_route(const struct xb_yaml_context *context, const struct xb_yaml *map,
                        struct xb_arena *arena, struct xb_entry *entry, struct xb_text *typed,
                        bool *unknown)
{
    struct xb_yaml_value route;

    XB_TRY(xb_yaml_substitute(context, xb_yaml_get(map, "route"), "route", &route));
    if (!route.yaml_node && !xb_yaml_get(map, "executor"))
        return XB_YAML_FAIL(context->error, map, ROUTE_HINT,
                            "a transfer needs an executor, or a route");
    for (size_t p = 0; p < XB_COUNT(parts); p++) {
        if (!route.yaml_node)
            XB_TRY(read_part(context, map, p, arena, entry, typed, unknown));
        else if (xb_yaml_get(map, parts[p].key))
            return XB_YAML_FAIL(context->error, xb_yaml_get(map, parts[p].key),
                                "a route stands in place of src, executor and dst",
                                "the transfer has both route and %s", parts[p].key);
    }
    xb_text_printf(typed, "%s", route.text);
    *unknown |= route.unknown;
    if (!route.yaml_node || route.unknown)
        return XB_OK;
    return locate(context, route, parse_route(scan(route), entry, arena, context->error));
}

xb_status xb_yaml_line(const struct xb_yaml_context *context, struct xb_yaml_value value,
                       struct xb_line *line)
{
    *line = (struct xb_line){.text = scan(value)};
    if (value.unknown)
        return XB_OK;

    const char *end = line->text.end;

    XB_TRY(locate(context, value, xb_parse_line(line->text, context->arena, line, context->error)));
    if (memchr(line->text.end, '\n', (size_t)(end - line->text.end)))
        return XB_YAML_FAIL(context->error, value.yaml_node,
                            "put the comment last, or above the key",
                            "a comment would hide the rest of the line, which has several rows");
    if (line->entry_count == 0)
        return XB_YAML_FAIL(context->error, value.yaml_node, "a line reads like 1 4 (G0->G0->G1)",
                            "the line has no transfers");
    for (size_t e = 0; e < line->entry_count && !is_verbatim(value); e++)
        line->entries[e].transfer.position = value.yaml_node->position;
    return XB_OK;
}
