#include "result/json_file.h"

#include <string.h>

#include "base/number.h"
#include "input/scanner.h"

/* The tree takes about 80 bytes for a key or a value, and four times that for an object. */
enum { MAX_VALUES = 8000000, VALUES_AN_OBJECT = 4 };

#define TESTS_KEY "\n  \"tests\": ["

/* About the least that Jansson takes for a value, a key and an object. */
enum { VALUE_BYTES = 32, KEY_BYTES = 64, OBJECT_BYTES = 200 };

/* The depth inside both the result's braces and a list's brackets. */
enum { LIST_DEPTH = 2 };

/* Where the text is cut into pieces, without being parsed. */
enum cut {
    CUT_AT_TESTS,   /* after the "[" of the top-level key "tests" */
    CUT_AFTER_TEST, /* after the "," or the "]" that follows an item of that list */
    CUT_AT_END
};

/* Notes one byte of the text, and returns whether a cut of that kind may follow it. */
static bool take_byte(struct xb_json_file *file, char byte, enum cut cut, uint64_t *tree_bytes)
{
    file->position.line += byte == '\n';
    file->position.column = byte == '\n' ? 1 : file->position.column + ((byte & 0xC0) != 0x80);
    if (file->in_string) {
        file->in_string = file->is_escaped || byte != '"';
        file->is_escaped = !file->is_escaped && byte == '\\';
        return false;
    }
    switch (byte) {
    case '"':
        file->in_string = true;
        return false;
    case ':':
        *tree_bytes += KEY_BYTES;
        return false;
    case ',':
        *tree_bytes += VALUE_BYTES;
        return cut == CUT_AFTER_TEST && file->depth == LIST_DEPTH;
    case '{':
    case '[':
        *tree_bytes += byte == '{' ? OBJECT_BYTES : VALUE_BYTES;
        return ++file->depth == LIST_DEPTH && cut == CUT_AT_TESTS;
    case '}':
    case ']':
        return --file->depth < LIST_DEPTH && cut == CUT_AFTER_TEST;
    default:
        return false;
    }
}

static bool ends_with(const struct xb_text *text, const char *end)
{
    return text->length >= strlen(end) && strcmp(text->data + text->length - strlen(end), end) == 0;
}

static xb_status check_size(struct xb_json_file *file, uint64_t bytes, xb_error *error)
{
    if (bytes <= XB_MAX_INPUT_BYTES)
        return XB_OK;
    if (file->most_bytes == 0)
        file->most_bytes = xb_input_available_memory();
    if (bytes <= file->most_bytes)
        return XB_OK;
    return XB_FAIL_AT(error, XB_ERROR_INPUT, file->position,
                      "this part of the result needs more than the %s of memory available",
                      xb_size_words(file->most_bytes).text);
}

/*
 * Appends the text up to the next such cut. *found is false if the text ended first. A piece whose
 * tree would not fit in memory is XB_ERROR_INPUT.
 */
static xb_status take_piece(struct xb_json_file *file, enum cut cut, struct xb_text *piece,
                            bool *found, xb_error *error)
{
    const struct xb_text *text = &file->input.text;
    uint64_t tree_bytes = 0;

    for (*found = false; !*found;) {
        if (file->at == text->length) {
            file->at = 0;
            XB_TRY(xb_input_read_on(&file->input, error));
            if (text->length == 0)
                return XB_OK;
        }

        const size_t first = file->at;

        while (!*found && file->at < text->length)
            *found = take_byte(file, text->data[file->at++], cut, &tree_bytes);
        xb_text_append(piece, text->data + first, file->at - first);
        if (piece->failed)
            return XB_OUT_OF_MEMORY(error);
        XB_TRY(check_size(file, piece->length + tree_bytes, error));
        *found &= cut != CUT_AT_TESTS || ends_with(piece, TESTS_KEY);
    }
    return XB_OK;
}

/* Returns the end of a string: after its closing quote, or the end of the text. */
static const char *after_string(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == '"');
}

/* Returns the end of a blank that was pasted from a web page, or `at` if there is none. */
static const char *after_pasted(const char *at, const char *end)
{
    if ((unsigned char)*at < 0x80)
        return at;

    const struct xb_scanner scanner = xb_scan_open(at, (size_t)(end - at), (struct xb_position){0});

    return scanner.current == ' ' ? scanner.next : scanner.at;
}

/*
 * Turns pasted blanks between the values into spaces, in place. Returns the number of keys and
 * values, as estimated from the punctuation.
 */
static size_t normalize_and_count(struct xb_text *text)
{
    const char *end = text->data + text->length;
    size_t values = 0;
    size_t kept = 0;

    for (const char *at = text->data, *next; at < end; at = next) {
        next = after_pasted(at, end);
        if (next > at) {
            text->data[kept++] = ' ';
            continue;
        }
        /* Most of a file is indentation, so the blanks after a character move with it. */
        next = *at == '"' ? after_string(at) : at + 1 + strspn(at + 1, " ");
        values += *at == '{' ? VALUES_AN_OBJECT - 1 : *at == '[' || *at == ',' || *at == ':';
        memmove(text->data + kept, at, (size_t)(next - at));
        kept += (size_t)(next - at);
    }
    text->length = kept;
    xb_text_append(text, "", 0);
    return values;
}

static const char *advice_on(const json_error_t *fault)
{
    if (json_error_code(fault) == json_error_premature_end_of_input)
        return "the file ends early; the run that wrote it may have been killed";
    if (strstr(fault->text, "“") || strstr(fault->text, "”"))
        return "replace the curly quotes with straight ones";
    return "save one with --output FILE.json";
}

/* The text stands at `start` in the file, apart from its first `added` characters. */
static xb_status parse(const struct xb_text *text, struct xb_position start, size_t added,
                       json_t **value, xb_error *error)
{
    json_error_t fault = {0};

    if (text->failed)
        return XB_OUT_OF_MEMORY(error);
    *value = json_loadb(xb_text_string(text), text->length, JSON_REJECT_DUPLICATES, &fault);
    if (*value)
        return XB_OK;
    /* Jansson leaves most failed allocations unexplained. */
    if (!fault.text[0] || json_error_code(&fault) == json_error_out_of_memory)
        return XB_OUT_OF_MEMORY(error);

    const long column = fault.column + (fault.line > 1 ? 0 : (long)start.column - 1 - (long)added);
    const struct xb_position position = {start.file,
                                         start.line + (uint32_t)XB_GREATER(fault.line, 1) - 1,
                                         (uint32_t)XB_GREATER(column, 1)};

    xb_error_set(error, XB_ERROR_INPUT, "not a result in JSON: %s", fault.text);
    xb_error_locate(error, position);
    xb_error_hint(error, "%s", advice_on(&fault));
    return XB_ERROR_INPUT;
}

/* A test can be read only after these keys. */
static bool has_keys_for_tests(const json_t *root)
{
    return json_object_get(root, "tool") && json_object_get(root, "machine") &&
           json_object_get(root, "views");
}

static xb_status parse_head(struct xb_json_file *file, struct xb_text *piece, xb_error *error)
{
    const struct xb_position start = file->position;
    bool found = false;

    XB_TRY(take_piece(file, CUT_AT_TESTS, piece, &found, error));
    if (found) {
        const size_t length = piece->length;

        xb_text_printf(piece, "]}");
        XB_TRY(parse(piece, start, 0, &file->root, error));
        file->has_more_tests = has_keys_for_tests(file->root);
        if (file->has_more_tests)
            return XB_OK;
        json_decref(file->root);
        file->root = NULL;
        piece->length = length;
        XB_TRY(take_piece(file, CUT_AT_END, piece, &found, error));
    }
    return parse(piece, start, 0, &file->root, error);
}

xb_status xb_json_file_open(const char *path, struct xb_json_file *file, xb_error *error)
{
    const char *name = xb_input_name(path);
    struct xb_text *text = &file->input.text;

    *file = (struct xb_json_file){.name = name, .position = {name, 1, 1}};
    XB_TRY(xb_input_open_json(path, &file->input, error));

    const bool is_decoded = text->length > 0 && text->length <= XB_MAX_INPUT_BYTES;
    const size_t values = is_decoded ? normalize_and_count(text) : 0;

    if (xb_is_own_json(xb_text_string(text))) {
        struct xb_text piece = {0};
        const xb_status status = parse_head(file, &piece, error);

        xb_text_free(&piece);
        return status;
    }
    if (values > MAX_VALUES)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "%s: a result that was reformatted can have at most %d keys and values",
                       name, MAX_VALUES);
    return parse(text, file->position, 0, &file->root, error);
}

static xb_status parse_tail(struct xb_json_file *file, struct xb_text *piece, xb_error *error)
{
    static const char stand_in[] = "{\"tests\": []";
    const struct xb_position start = file->position;
    json_t *tail = NULL;
    bool found = false;

    xb_text_clear(piece);
    xb_text_printf(piece, "%s", stand_in);
    XB_TRY(take_piece(file, CUT_AT_END, piece, &found, error));
    XB_TRY(parse(piece, start, strlen(stand_in), &tail, error));

    const size_t keys = json_object_size(file->root) + json_object_size(tail) - 1;
    const bool is_merged = json_object_update_missing(file->root, tail) == 0;

    json_decref(tail);
    if (!is_merged)
        return XB_OUT_OF_MEMORY(error);
    if (json_object_size(file->root) < keys)
        return XB_FAIL_AT(error, XB_ERROR_INPUT, start,
                          "not a result in JSON: duplicate object key after the tests");
    return XB_OK;
}

/* Jansson judges the punctuation too: a test is parsed as the end of a list. */
static xb_status parse_test(struct xb_json_file *file, struct xb_text *piece, json_t **list,
                            xb_error *error)
{
    const struct xb_position start = file->position;
    const char *before = file->tests_read++ == 0 ? "[" : "[0,";
    bool found = false;

    xb_text_printf(piece, "%s", before);
    XB_TRY(take_piece(file, CUT_AFTER_TEST, piece, &found, error));
    file->has_more_tests = found && piece->data[piece->length - 1] == ',';
    if (file->has_more_tests)
        xb_text_printf(piece, "0]");
    XB_TRY(parse(piece, start, strlen(before), list, error));
    return file->has_more_tests ? XB_OK : parse_tail(file, piece, error);
}

xb_status xb_json_file_next_test(struct xb_json_file *file, json_t **test, xb_error *error)
{
    const size_t index = file->tests_read == 0 ? 0 : 1;
    struct xb_text piece = {0};
    json_t *list = NULL;
    const xb_status status = parse_test(file, &piece, &list, error);

    *test = status == XB_OK ? json_incref(json_array_get(list, index)) : NULL;
    json_decref(list);
    xb_text_free(&piece);
    return status;
}

void xb_json_file_close(struct xb_json_file *file)
{
    json_decref(file->root);
    xb_input_close(&file->input);
}
