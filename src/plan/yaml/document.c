#include "plan/yaml/document.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/typed.h"
#include "base/utf8.h"
#include "input/decode.h"
#include "plan/yaml/dictionary.h"
#include "plan/yaml/source.h"

/* A value, and the size that it would have with its aliases written out. */
struct subtree {
    struct xb_yaml *yaml_node;
    size_t values;
    size_t height;
};

struct loader {
    const char *name;
    const char *typed;
    const char *text; /* `typed`, normalised */
    struct xb_arena *arena;
    xb_error *error;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    struct xb_dictionary anchors;
    size_t depth;
    const struct xb_yaml **children; /* of all the lists and maps that have not ended yet */
    size_t child_count;
    size_t child_capacity;
    size_t values;
    bool counts_only_aliases;
};

static xb_status next_event(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return XB_OK;
    return xb_yaml_explain(&loader->parser, loader->name, loader->typed, loader->text,
                           loader->error);
}

static struct xb_position position_of(const struct loader *loader)
{
    const yaml_mark_t mark = loader->event.start_mark;

    return (struct xb_position){loader->name, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static xb_status check_limits(struct loader *loader, const struct subtree *tree)
{
    if (loader->event.type == YAML_ALIAS_EVENT || !loader->counts_only_aliases)
        loader->values += tree->values;
    if (loader->depth + tree->height > XB_YAML_MAX_DEPTH)
        return XB_FAIL_AT(loader->error, XB_ERROR_INPUT, position_of(loader),
                          "lists and maps can be nested at most %d deep", XB_YAML_MAX_DEPTH);
    if (loader->values > XB_YAML_MAX_VALUES)
        return XB_FAIL_AT(loader->error, XB_ERROR_INPUT, position_of(loader),
                          "a YAML file can have at most %d values, with its aliases written out",
                          XB_YAML_MAX_VALUES);
    return XB_OK;
}

/* `anchor` may be NULL. */
static xb_status keep_anchor(struct loader *loader, const char *anchor, const struct subtree *tree)
{
    if (!anchor)
        return XB_OK;

    const struct subtree *kept = xb_arena_copy(&loader->anchors.arena, tree, 1, sizeof *tree);

    return kept && xb_dictionary_put(&loader->anchors, anchor, kept)
               ? XB_OK
               : XB_OUT_OF_MEMORY(loader->error);
}

/* Whether the tag changes nothing, like the !!str that some emitters write. */
static bool is_plain_tag(const char *tag)
{
    static const char *const plain[] = {YAML_STR_TAG,  YAML_INT_TAG, YAML_FLOAT_TAG,
                                        YAML_BOOL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG};

    for (size_t p = 0; p < XB_COUNT(plain); p++)
        if (strcmp(tag, plain[p]) == 0)
            return true;
    return false;
}

/* Fills tree->yaml_node, for a tree whose size is set. */
static xb_status make_yaml_node(struct loader *loader, enum xb_yaml_kind kind,
                                const yaml_char_t *tag, struct subtree *tree)
{
    const struct xb_yaml yaml_node = {.kind = kind, .position = position_of(loader), .text = ""};

    if (tag && !is_plain_tag((const char *)tag))
        return XB_YAML_FAIL(loader->error, &yaml_node, "put a value that starts with ! in quotes",
                            "YAML tags are not supported");
    XB_TRY(check_limits(loader, tree));
    tree->yaml_node = xb_arena_copy(loader->arena, &yaml_node, 1, sizeof yaml_node);
    return tree->yaml_node ? XB_OK : XB_OUT_OF_MEMORY(loader->error);
}

/* The column is counted back from the end, because an anchor may stand at the start. */
static uint32_t text_column(const yaml_event_t *event)
{
    const size_t width =
        xb_utf8_count((const char *)event->data.scalar.value, event->data.scalar.length) +
        (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE);

    if (event->start_mark.line != event->end_mark.line || width > event->end_mark.column)
        return 0;
    return (uint32_t)(event->end_mark.column - width) + 1;
}

static xb_status load_scalar(struct loader *loader, struct subtree *tree)
{
    const yaml_event_t *event = &loader->event;
    const char *text = (const char *)event->data.scalar.value;
    const size_t length = event->data.scalar.length;
    const bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                         (length == 0 || strcmp(text, "~") == 0 || strcmp(text, "null") == 0);

    *tree = (struct subtree){.values = 1 + length / XB_YAML_VALUE_BYTES};
    XB_TRY(make_yaml_node(loader, is_null ? XB_YAML_NULL : XB_YAML_SCALAR, event->data.scalar.tag,
                          tree));
    if (strlen(text) != length)
        return XB_YAML_FAIL(loader->error, tree->yaml_node, "",
                            "a value cannot hold the character \\0");
    if (!is_null)
        tree->yaml_node->text = xb_arena_string(loader->arena, text);
    if (!tree->yaml_node->text)
        return XB_OUT_OF_MEMORY(loader->error);
    tree->yaml_node->text_column = text_column(event);
    return keep_anchor(loader, (const char *)event->data.scalar.anchor, tree);
}

static xb_status load_alias(struct loader *loader, struct subtree *tree)
{
    const char *anchor = (const char *)loader->event.data.alias.anchor;
    const struct subtree *found = xb_dictionary_find(&loader->anchors, anchor);
    const struct xb_yaml alias = {.position = position_of(loader)};

    if (!found)
        return XB_YAML_FAIL(loader->error, &alias,
                            "mark an earlier value with &name, or put a value that starts with * "
                            "in quotes",
                            "no anchor &%.64s ends before this alias", anchor);
    *tree = *found;
    return check_limits(loader, tree);
}

struct pairs {
    const struct xb_yaml *keys[XB_YAML_MAX_KEYS];
    const struct xb_yaml *values[XB_YAML_MAX_KEYS];
    size_t count;
};

static size_t find_key(const struct pairs *pairs, const char *key)
{
    size_t k = 0;

    while (k < pairs->count && strcmp(pairs->keys[k]->text, key) != 0)
        k++;
    return k;
}

static xb_status add_pair(struct pairs *pairs, const struct xb_yaml *key,
                          const struct xb_yaml *value, xb_error *error)
{
    if (pairs->count == XB_YAML_MAX_KEYS)
        return XB_YAML_FAIL(error, key, "", "a map can have at most %d keys", XB_YAML_MAX_KEYS);
    pairs->keys[pairs->count] = key;
    pairs->values[pairs->count++] = value;
    return XB_OK;
}

static xb_status add_written_pair(struct pairs *pairs, const struct xb_yaml *key,
                                  const struct xb_yaml *value, xb_error *error)
{
    XB_TRY(xb_yaml_expect(key, XB_YAML_SCALAR, "a key", error));

    const size_t k = find_key(pairs, key->text);

    if (k < pairs->count)
        return XB_YAML_FAIL(error, key, "remove one, or start a new item of the list with \"- \"",
                            "the key %s is repeated; it was first given at line %u, column %u",
                            xb_typed_quote(xb_typed_of(key->text)).text,
                            pairs->keys[k]->position.line, pairs->keys[k]->position.column);
    return add_pair(pairs, key, value, error);
}

/* The map's own keys win, and then those of the earlier map. */
static xb_status merge(struct pairs *pairs, const struct xb_yaml *merged, xb_error *error)
{
    const bool is_list = merged->kind == XB_YAML_LIST;

    for (size_t m = 0; m < (is_list ? merged->count : 1); m++) {
        const struct xb_yaml *map = is_list ? merged->items[m] : merged;

        XB_TRY(xb_yaml_expect(map, XB_YAML_MAP, "what << merges", error));
        for (size_t k = 0; k < map->count; k++)
            if (find_key(pairs, map->keys[k]->text) == pairs->count)
                XB_TRY(add_pair(pairs, map->keys[k], map->items[k], error));
    }
    return XB_OK;
}

/*
 * `written` holds each key and then its value. Merged keys come first in the map, so that a
 * matrix's own axes can use those that it merges.
 */
static xb_status fill_map(struct xb_yaml *map, const struct xb_yaml *const *written,
                          size_t pair_count, struct xb_arena *arena, xb_error *error)
{
    struct pairs pairs;

    pairs.count = 0;
    for (size_t p = 0; p < pair_count; p++)
        XB_TRY(add_written_pair(&pairs, written[2 * p], written[2 * p + 1], error));

    const size_t mark = find_key(&pairs, "<<");

    if (mark < pair_count)
        XB_TRY(merge(&pairs, written[2 * mark + 1], error));

    const struct xb_yaml **keys = xb_arena_alloc(arena, pairs.count, sizeof(struct xb_yaml *));
    const struct xb_yaml **values = xb_arena_alloc(arena, pairs.count, sizeof(struct xb_yaml *));

    if (!keys || !values)
        return XB_OUT_OF_MEMORY(error);
    for (size_t p = 0; p < pairs.count; p++) {
        const size_t from = (p + pair_count) % pairs.count;

        if (from != mark) {
            keys[map->count] = pairs.keys[from];
            values[map->count++] = pairs.values[from];
        }
    }
    map->keys = keys;
    map->items = values;
    return XB_OK;
}

static xb_status load_value(struct loader *loader, struct subtree *tree);

/* NOLINTNEXTLINE(misc-no-recursion): check_limits bounds the depth. */
static xb_status load_children(struct loader *loader, struct subtree *parent)
{
    for (struct subtree child;;) {
        XB_TRY(next_event(loader));
        if (loader->event.type == YAML_SEQUENCE_END_EVENT ||
            loader->event.type == YAML_MAPPING_END_EVENT)
            return XB_OK;
        XB_TRY(load_value(loader, &child));
        parent->values += child.values;
        parent->height = XB_GREATER(parent->height, child.height + 1);
        loader->children = xb_array_grow(loader->children, &loader->child_capacity,
                                         loader->child_count + 1, sizeof(struct xb_yaml *));
        if (loader->child_capacity <= loader->child_count)
            return XB_OUT_OF_MEMORY(loader->error);
        loader->children[loader->child_count++] = child.yaml_node;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static xb_status load_list_or_map(struct loader *loader, enum xb_yaml_kind kind,
                                  const yaml_char_t *anchor, const yaml_char_t *tag,
                                  struct subtree *tree)
{
    const char *kept_anchor = xb_arena_string(&loader->anchors.arena, (const char *)anchor);
    const size_t first = loader->child_count;

    if (anchor && !kept_anchor)
        return XB_OUT_OF_MEMORY(loader->error);
    *tree = (struct subtree){.values = 1, .height = 1};
    XB_TRY(make_yaml_node(loader, kind, tag, tree));
    loader->depth++;
    XB_TRY(load_children(loader, tree));
    loader->depth--;

    const size_t count = loader->child_count - first;
    const struct xb_yaml **children = count > 0 ? &loader->children[first] : NULL;
    struct xb_yaml *yaml_node = tree->yaml_node;

    loader->child_count = first;
    if (kind == XB_YAML_MAP) {
        XB_TRY(fill_map(yaml_node, children, count / 2, loader->arena, loader->error));
    } else {
        yaml_node->items = xb_arena_copy(loader->arena, children, count, sizeof(struct xb_yaml *));
        yaml_node->count = count;
    }
    if (!yaml_node->items)
        return XB_OUT_OF_MEMORY(loader->error);
    return keep_anchor(loader, kept_anchor, tree);
}

/* Loads the value that starts with the current event. NOLINTNEXTLINE(misc-no-recursion) */
static xb_status load_value(struct loader *loader, struct subtree *tree)
{
    const yaml_event_t *event = &loader->event;

    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return load_scalar(loader, tree);
    case YAML_ALIAS_EVENT:
        return load_alias(loader, tree);
    case YAML_SEQUENCE_START_EVENT:
        return load_list_or_map(loader, XB_YAML_LIST, event->data.sequence_start.anchor,
                                event->data.sequence_start.tag, tree);
    default:
        return load_list_or_map(loader, XB_YAML_MAP, event->data.mapping_start.anchor,
                                event->data.mapping_start.tag, tree);
    }
}

/* *root starts as an empty value. Only one of the documents may hold anything. */
static xb_status load_documents(struct loader *loader, const struct xb_yaml **root)
{
    yaml_parser_set_input_string(&loader->parser, (const unsigned char *)loader->text,
                                 strlen(loader->text));
    for (struct subtree tree; loader->event.type != YAML_STREAM_END_EVENT;) {
        XB_TRY(next_event(loader));
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        XB_TRY(next_event(loader));
        XB_TRY(load_value(loader, &tree));
        if ((*root)->kind == XB_YAML_NULL)
            *root = tree.yaml_node;
        else if (tree.yaml_node->kind != XB_YAML_NULL)
            return XB_YAML_FAIL(loader->error, tree.yaml_node,
                                "remove the \"---\" above, or use two files",
                                "a second YAML document starts here, but a file can hold only one");
    }
    return XB_OK;
}

static bool is_plain_ascii(const char *text)
{
    while (*text == '\n' || (*text >= ' ' && *text <= '~'))
        text++;
    return *text == '\0';
}

xb_status xb_yaml_load(const char *name, const char *text, struct xb_arena *arena,
                       const struct xb_yaml **root, xb_error *error)
{
    struct loader loader = {.name = name,
                            .typed = text,
                            .text = text,
                            .arena = arena,
                            .error = error,
                            .counts_only_aliases = xb_is_shown_plan(text)};
    const struct xb_yaml empty = {.position = {name, 1, 1}, .text = ""};
    struct xb_text normalized = {0};
    xb_status status;

    if (!is_plain_ascii(text)) {
        xb_yaml_normalize(text, &normalized);
        loader.text = xb_text_string(&normalized);
    }
    *root = xb_arena_copy(arena, &empty, 1, sizeof empty);
    if (*root && !normalized.failed && yaml_parser_initialize(&loader.parser))
        status = load_documents(&loader, root);
    else
        status = XB_OUT_OF_MEMORY(error);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    xb_text_free(&normalized);
    xb_dictionary_free(&loader.anchors);
    free(loader.children);
    return status;
}
