/* Laying JSON out in lines. Jansson spells the values, but would give each sample a line. */
#include "report/common/figures.h"
#include "report/json/json.h"

static bool is_container(const json_t *value)
{
    return json_is_object(value) || json_is_array(value);
}

/* The items of an array are all alike, so its first speaks for the rest. */
static bool holds_container(json_t *value)
{
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (is_container(json_object_iter_value(at)))
            return true;
    return is_container(json_array_get(value, 0));
}

static int pass_to_sink(const char *bytes, size_t length, void *sink)
{
    xb_sink_write(sink, bytes, length);
    return 0;
}

static void write_in_line(struct xb_sink *sink, json_t *value)
{
    const size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(XB_FIGURE_DIGITS);

    sink->out_of_memory |= !value || json_dump_callback(value, pass_to_sink, sink, flags) != 0;
    json_decref(value);
}

void xb_json_new_line(struct xb_sink *sink, size_t depth)
{
    xb_sink_put(sink, "\n");
    xb_sink_repeat(sink, ' ', 2 * depth);
}

/* NOLINTBEGIN(misc-no-recursion): the trees are our own, and a few levels deep. */

void xb_json_write_members(struct xb_sink *sink, json_t *object, size_t depth)
{
    const char *separator = "";

    sink->out_of_memory |= !object;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        xb_sink_put(sink, separator);
        xb_json_new_line(sink, depth);
        write_in_line(sink, json_string(json_object_iter_key(at)));
        xb_sink_put(sink, ": ");
        xb_json_write(sink, json_incref(json_object_iter_value(at)), depth);
        separator = ",";
    }
    json_decref(object);
}

static void write_items(struct xb_sink *sink, json_t *array, size_t depth)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        xb_sink_put(sink, i > 0 ? "," : "");
        xb_json_new_line(sink, depth);
        xb_json_write(sink, json_incref(json_array_get(array, i)), depth);
    }
    json_decref(array);
}

void xb_json_write(struct xb_sink *sink, json_t *value, size_t depth)
{
    const bool is_array = json_is_array(value);

    if (!holds_container(value)) {
        write_in_line(sink, value);
        return;
    }
    xb_sink_put(sink, is_array ? "[" : "{");
    if (is_array)
        write_items(sink, value, depth + 1);
    else
        xb_json_write_members(sink, value, depth + 1);
    xb_json_new_line(sink, depth);
    xb_sink_put(sink, is_array ? "]" : "}");
}

/* NOLINTEND(misc-no-recursion) */
