/* Building JSON values. */
#include "report/json/json.h"

#include <math.h>

#include "report/common/unicode.h"

json_t *xb_json_extend(json_t *object, const struct xb_json_member *members, size_t count)
{
    bool whole = true;

    /* Jansson drops the value's reference when it refuses, as it does for a NULL. */
    for (size_t m = 0; m < count; m++)
        whole &= json_object_set_new(object, members[m].key, members[m].value) == 0;
    if (whole)
        return object;
    json_decref(object);
    return NULL;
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

json_t *xb_json_index(int index)
{
    return index >= 0 ? json_integer(index) : json_null();
}

json_t *xb_json_integers(const int *items, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++)
        array = xb_json_append(array, json_integer(items[i]));
    return array;
}

json_t *xb_json_figures(const double *items, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++)
        array = xb_json_append(array, xb_json_figure(items[i]));
    return array;
}

json_t *xb_json_cached(enum xb_cache_use cache)
{
    return cache == XB_CACHE_UNKNOWN ? json_null() : json_boolean(cache == XB_CACHED);
}

json_t *xb_json_verdict(enum xb_verdict verdict)
{
    return verdict == XB_NOT_CHECKED ? json_null() : json_boolean(verdict == XB_VERIFIED);
}

json_t *xb_json_notes(const struct xb_notes *notes)
{
    json_t *array = json_array();

    for (size_t n = 0; n < notes->count; n++)
        array = xb_json_append(array, xb_json_text(notes->items[n]));
    return array;
}
