#include "report/load/splitter.h"

#include <string.h>

#include "base/number.h"

#define TESTS_KEY "\n  \"tests\": ["

/* About the least that Jansson takes for a value, a key and an object. */
enum { VALUE_BYTES = 32, KEY_BYTES = 64, OBJECT_BYTES = 200 };

/* Inside the result's braces and a list's brackets. */
enum { LIST_DEPTH = 2 };

/* Whether a cut of that kind may follow the byte. */
static bool take_byte(struct xb_splitter *splitter, char byte, enum xb_cut cut,
                      uint64_t *tree_bytes)
{
    splitter->position.line += byte == '\n';
    splitter->position.column =
        byte == '\n' ? 1 : splitter->position.column + ((byte & 0xC0) != 0x80);
    if (splitter->in_string) {
        splitter->in_string = splitter->is_escaped || byte != '"';
        splitter->is_escaped = !splitter->is_escaped && byte == '\\';
        return false;
    }
    switch (byte) {
    case '"':
        splitter->in_string = true;
        return false;
    case ':':
        *tree_bytes += KEY_BYTES;
        return false;
    case ',':
        *tree_bytes += VALUE_BYTES;
        return cut == XB_CUT_AFTER_TEST && splitter->depth == LIST_DEPTH;
    case '{':
    case '[':
        *tree_bytes += byte == '{' ? OBJECT_BYTES : VALUE_BYTES;
        return ++splitter->depth == LIST_DEPTH && cut == XB_CUT_AT_TESTS;
    case '}':
    case ']':
        return --splitter->depth < LIST_DEPTH && cut == XB_CUT_AFTER_TEST;
    default:
        return false;
    }
}

static bool ends_with(const struct xb_text *text, const char *end)
{
    return text->length >= strlen(end) && strcmp(text->data + text->length - strlen(end), end) == 0;
}

static xb_status check_size(struct xb_splitter *splitter, uint64_t bytes, xb_error *error)
{
    if (bytes <= XB_MAX_INPUT_BYTES)
        return XB_OK;
    if (splitter->most_bytes == 0)
        splitter->most_bytes = xb_input_available_memory();
    if (bytes <= splitter->most_bytes)
        return XB_OK;
    return XB_FAIL_AT(error, XB_ERROR_INPUT, splitter->position,
                      "this part of the result needs more than the %s of memory available",
                      xb_size_words(splitter->most_bytes).text);
}

xb_status xb_splitter_take(struct xb_splitter *splitter, enum xb_cut cut, struct xb_text *piece,
                           bool *found, xb_error *error)
{
    const struct xb_text *text = &splitter->input.text;
    uint64_t tree_bytes = 0;

    for (*found = false; !*found;) {
        if (splitter->at == text->length) {
            splitter->at = 0;
            XB_TRY(xb_input_read_on(&splitter->input, error));
            if (text->length == 0)
                return XB_OK;
        }

        const size_t first = splitter->at;

        while (!*found && splitter->at < text->length)
            *found = take_byte(splitter, text->data[splitter->at++], cut, &tree_bytes);
        xb_text_append(piece, text->data + first, splitter->at - first);
        if (piece->failed)
            return XB_OUT_OF_MEMORY(error);
        XB_TRY(check_size(splitter, piece->length + tree_bytes, error));
        *found &= cut != XB_CUT_AT_TESTS || ends_with(piece, TESTS_KEY);
    }
    return XB_OK;
}
