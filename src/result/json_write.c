/* From a result's structs to JSON values: all of a record, or the one value that a path names. */
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "result/json.h"

json_t *xb_json_put(json_t *object, const char *key, json_t *value)
{
    /* Jansson drops the value's reference when it refuses, as it does for a NULL. */
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *xb_json_extend(json_t *object, const struct xb_json_member *members, size_t count)
{
    for (size_t m = 0; m < count; m++)
        object = xb_json_put(object, members[m].key, members[m].value);
    return object;
}

json_t *xb_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *xb_json_text(const char *text)
{
    struct xb_text valid = {0};

    if (!text)
        return json_null();
    xb_print_valid(&valid, text);

    json_t *string = valid.failed ? NULL : json_string(xb_text_string(&valid));

    xb_text_free(&valid);
    return string;
}

json_t *xb_json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *xb_json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *xb_json_known(uint64_t count)
{
    return count > 0 ? xb_json_count(count) : json_null();
}

json_t *xb_json_cached(enum xb_cache_use cache)
{
    return cache == XB_CACHE_UNKNOWN ? json_null() : json_boolean(cache == XB_CACHED);
}

json_t *xb_json_verdict(enum xb_verdict verdict)
{
    return verdict == XB_NOT_CHECKED ? json_null() : json_boolean(verdict == XB_VERIFIED);
}

static json_t *write_integer(const struct xb_schema_field *field, const void *member)
{
    const uint64_t bits = xb_schema_get(member, field->size);
    const int64_t number = field->size == sizeof(int) ? (int)bits : (int64_t)bits;
    const bool is_negative = field->type == XB_SCHEMA_SIGNED && number < 0;
    const char *first_word = xb_schema_word(field, 0);

    if ((field->null == XB_NULL_IS_ZERO && (bits == 0 || is_negative)) ||
        (field->null == XB_NULL_IS_NEGATIVE && is_negative))
        return json_null();
    if (first_word) {
        const char *word = xb_schema_word(field, bits);

        return json_string(word ? word : first_word);
    }
    if (field->type == XB_SCHEMA_BOOL)
        return json_boolean(bits);
    return is_negative ? json_integer(number) : xb_json_count(bits);
}

static json_t *write_real(const struct xb_schema_field *field, const void *member)
{
    const double real =
        field->size == sizeof(float) ? *(const float *)member : *(const double *)member;

    return field->null == XB_NULL_IS_ZERO && real <= 0 ? json_null() : xb_json_figure(real);
}

static json_t *write_notes(const struct xb_notes *notes)
{
    json_t *array = json_array();

    for (size_t n = 0; n < notes->count; n++)
        array = xb_json_append(array, xb_json_text(notes->items[n]));
    return array;
}

/* An array or a list with a count of its own is never null for want of items. */
static bool is_null(const struct xb_schema_cursor *at)
{
    const struct xb_schema_field *field = at->field;

    return (field->when && !field->when(at)) || (field->count_size == 0 && !xb_schema_target(at));
}

static bool has_items(const struct xb_schema_field *field)
{
    return field->shape == XB_SCHEMA_LIST || field->shape == XB_SCHEMA_ARRAY;
}

/* NOLINTBEGIN(misc-no-recursion): the tables nest a few levels deep, and never in a cycle. */

static json_t *write_value(const struct xb_schema_cursor *at)
{
    const struct xb_schema_field *field = at->field;
    const void *member = xb_schema_target(at);

    switch (field->type) {
    case XB_SCHEMA_NO_MEMBER:
        break;
    case XB_SCHEMA_BOOL:
    case XB_SCHEMA_SIGNED:
    case XB_SCHEMA_UNSIGNED:
        return write_integer(field, member);
    case XB_SCHEMA_REAL:
        return write_real(field, member);
    case XB_SCHEMA_TEXT:
        return xb_json_text(*(const char *const *)member);
    case XB_SCHEMA_CHARS:
        return xb_json_text(field->null == XB_NULL_IS_ZERO && !*(const char *)member ? NULL
                                                                                     : member);
    case XB_SCHEMA_MEMORY:
        return xb_json_text(xb_memory_name(*(const struct xb_memory *)member).text);
    case XB_SCHEMA_EXECUTOR:
        return xb_json_text(xb_executor_name(*(const struct xb_executor *)member).text);
    case XB_SCHEMA_NOTES:
        return write_notes(member);
    case XB_SCHEMA_OPTIONS:
        return xb_json_options(&((const struct xb_transfer_result *)at->record)->transfer);
    case XB_SCHEMA_RECORD:
        return xb_json_record(at, field->fields, member);
    }
    return json_null();
}

static json_t *write_field(const struct xb_schema_cursor *at)
{
    if (is_null(at))
        return json_null();
    if (at->field->write)
        return at->field->write(at);
    if (!has_items(at->field))
        return write_value(at);

    json_t *array = json_array();

    for (size_t i = 0, count = xb_schema_count(at); i < count; i++) {
        const struct xb_schema_cursor item = xb_schema_item(at, i);

        array = xb_json_append(array, write_value(&item));
    }
    return array;
}

static json_t *add_fields(json_t *object, const struct xb_schema_cursor *parent,
                          const struct xb_schema_field *fields, void *record)
{
    for (const struct xb_schema_field *field = fields; xb_schema_is_row(field); field++) {
        const struct xb_schema_cursor at = xb_schema_enter(parent, field, record);

        if (xb_schema_has_key(field)) {
            object = xb_json_put(object, field->key, write_field(&at));
        } else if (xb_schema_is_inline(field)) {
            object = add_fields(object, &at, field->fields, at.member);
        } else if (field->derived) {
            json_t *derived = at.walk->derive(&at);

            if (json_object_update(object, derived) != 0) {
                json_decref(object);
                object = NULL;
            }
            json_decref(derived);
        }
    }
    return object;
}

json_t *xb_json_record(const struct xb_schema_cursor *at, const struct xb_schema_field *fields,
                       const void *record)
{
    return add_fields(json_object(), at, fields, (void *)record);
}

/* A path, taken one step at a time. */
struct search {
    const char *rest;  /* from the current step on */
    const char *after; /* the current step; NULL if the step is malformed */
    char key[256];     /* of the current step; empty if it is an index */
    size_t index;
    size_t count; /* the length of the list that was last reached */
    bool out_of_memory;
};

static void scan_step(struct search *search, const char *step, bool is_first)
{
    search->rest = step;
    search->after = NULL;
    search->key[0] = '\0';
    if (step[0] == '[') {
        const size_t digits = strspn(step + 1, "0123456789");

        search->index = strtoull(step + 1, NULL, 10);
        if (digits > 0 && step[1 + digits] == ']')
            search->after = step + digits + 2;
    } else if (is_first || *step++ == '.') {
        const size_t length = strcspn(step, ".[]");

        xb_format(search->key, sizeof search->key, "%.*s", (int)length, step);
        if (length > 0)
            search->after = step + length;
    }
}

static json_t *find_in_field(const struct xb_schema_cursor *at, struct search *search);

/* NULL if the record lacks the key. For a derived key, the object of its whole group. */
static json_t *find_key(const struct xb_schema_cursor *object, const struct xb_schema_field *fields,
                        void *record, bool among_derived, struct search *search)
{
    json_t *found = NULL;

    for (const struct xb_schema_field *field = fields; xb_schema_is_row(field); field++) {
        const struct xb_schema_cursor at = xb_schema_enter(object, field, record);

        if (xb_schema_is_inline(field)) {
            found = find_key(&at, field->fields, at.member, among_derived, search);
        } else if (among_derived && field->derived) {
            json_t *group = at.walk->derive(&at);

            search->out_of_memory |= !group;
            found = json_object_get(group, search->key) ? json_incref(group) : NULL;
            json_decref(group);
        } else if (xb_schema_has_key(field) && strcmp(field->key, search->key) == 0) {
            scan_step(search, search->after, false);
            found = find_in_field(&at, search);
            search->out_of_memory |= !found;
        }
        if (found || search->out_of_memory || !search->after)
            break;
    }
    return found;
}

/* Derived keys take work to make, so they are tried last. */
static json_t *find_in_record(const struct xb_schema_cursor *at,
                              const struct xb_schema_field *fields, void *record,
                              struct search *search)
{
    json_t *found = NULL;

    for (int pass = 0; pass < 2 && !found && search->after && search->key[0]; pass++)
        found = search->out_of_memory ? NULL : find_key(at, fields, record, pass == 1, search);
    return found ? found : json_object();
}

/* Follows the path as far as rows lead. An empty list or object stands for one not entered. */
static json_t *find_in_field(const struct xb_schema_cursor *at, struct search *search)
{
    const struct xb_schema_field *field = at->field;

    if (at->key && (field->write || is_null(at)))
        return write_field(at);
    if (!at->key || !has_items(field))
        return field->type == XB_SCHEMA_RECORD
                   ? find_in_record(at, field->fields, xb_schema_target(at), search)
                   : write_value(at);
    if (!search->after || search->key[0] || search->index >= xb_schema_count(at)) {
        search->count = xb_schema_count(at);
        return json_array();
    }

    const struct xb_schema_cursor item = xb_schema_item(at, search->index);

    scan_step(search, search->after, false);
    return find_in_field(&item, search);
}

/* NOLINTEND(misc-no-recursion) */

static xb_status refuse_step(const char *path, const struct search *search, const json_t *holder,
                             xb_error *error)
{
    const bool at_root = search->rest == path;
    const char *name = at_root ? "the result" : path;
    const int length = (int)(at_root ? strlen(name) : (size_t)(search->rest - path));

    if (!search->after)
        return XB_FAIL(error, XB_ERROR_INPUT, "'%s' is not a path such as tests[0].name", path);
    if (json_is_null(holder))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s: %.*s is null", path, length, name);
    if (search->key[0])
        return XB_FAIL(error, XB_ERROR_INPUT, "%s: %.*s has no key '%s'", path, length, name,
                       search->key);
    if (!json_is_array(holder))
        return XB_FAIL(error, XB_ERROR_INPUT, "%s: %.*s is not a list", path, length, name);
    return XB_FAIL(error, XB_ERROR_INPUT, "%s: %.*s has %zu item%s", path, length, name,
                   search->count, xb_plural(search->count));
}

xb_status xb_json_find(struct xb_schema_walk *walk, const char *path, json_t **value, size_t *count,
                       xb_error *error)
{
    struct search search = {0};

    scan_step(&search, path, true);

    json_t *tree = find_in_record(&(struct xb_schema_cursor){.walk = walk}, xb_result_fields,
                                  walk->result, &search);
    json_t *found = tree;
    xb_status status = !tree || search.out_of_memory ? XB_OUT_OF_MEMORY(error) : XB_OK;

    search.count += json_array_size(tree);
    while (status == XB_OK && (search.rest[0] || search.rest == path)) {
        json_t *inner = search.key[0] ? json_object_get(found, search.key)
                                      : json_array_get(found, search.index);

        if (search.after && inner) {
            found = inner;
            search.count = json_array_size(found);
            scan_step(&search, search.after, false);
        } else {
            status = refuse_step(path, &search, found, error);
        }
    }
    if (status == XB_OK) {
        *value = json_incref(found);
        *count = search.count;
    }
    json_decref(tree);
    return status;
}
