#include "input/decode.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/utf8.h"
#include "input/scanner.h"
#include "machine/resources.h"

#define CTRL_Z '\x1A'
#define CHUNK_BYTES 16384
#define OWN_JSON_START "{\n  \"schema\": "
#define OWN_LINES_START "# Written by xferbench "
/* The copies of a plan's text, its tree and its tests take about this many times its size. */
#define MEMORY_PER_PLAN_BYTE 12

/* UTF-32LE comes first because its mark begins with that of UTF-16LE. The last row matches all. */
static const struct encoding {
    const char *mark;
    size_t mark_length;
    const char *name; /* for iconv; NULL for UTF-8, which needs no conversion */
} encodings[] = {
    {"\xFF\xFE\0\0", 4, "UTF-32LE"}, {"\0\0\xFE\xFF", 4, "UTF-32BE"}, {"\xFF\xFE", 2, "UTF-16LE"},
    {"\xFE\xFF", 2, "UTF-16BE"},     {"\xEF\xBB\xBF", 3, NULL},       {"", 0, NULL},
};

static xb_status convert(const char *name, const char *encoding, const char *bytes, size_t length,
                         struct xb_text *text, xb_error *error)
{
    size_t room = length / 2 * 3; /* two bytes of UTF-16 make at most three of UTF-8 */

    if (!XB_RESERVE(text->data, text->capacity, room + 1))
        return XB_OUT_OF_MEMORY(error);

    iconv_t converter = iconv_open("UTF-8", encoding);
    char *in = (char *)bytes;
    char *out = text->data;

    if ((intptr_t)converter == -1)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s: this system cannot read %s", name, encoding);
    iconv(converter, &in, &length, &out, &room);
    iconv_close(converter);
    text->length = (size_t)(out - text->data);
    if (length > 0)
        return XB_FAIL_AT(error, XB_ERROR_INPUT, xb_input_position(name, text->data, out),
                          "not a text file, or %s text that is damaged or was cut short", encoding);
    return XB_OK;
}

static bool starts_with(const char *bytes, size_t length, const char *start)
{
    return length >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

/* The length of the line end at `at`, or 0. A JSON string may hold those that are not ASCII. */
static size_t line_end_length(const char *at, const char *end, bool is_json)
{
    static const char *const line_ends[] = {"\r\n", "\r", "\xC2\x85", "\u2028", "\u2029"};

    for (size_t e = 0; e < XB_COUNT(line_ends); e++)
        if (*at == line_ends[e][0] && starts_with(at, (size_t)(end - at), line_ends[e]))
            return is_json && *at != '\r' ? 0 : strlen(line_ends[e]);
    return 0;
}

/* The bell, the backspace, the spacing characters and the escape do occur in text. */
static bool is_binary(unsigned char byte)
{
    return byte < '\a' || (byte > '\r' && byte < ' ' && byte != 0x1B);
}

/* Makes every line end "\n", without a copy, and refuses binary data. */
static xb_status unify_lines(const char *name, bool is_json, struct xb_text *text, xb_error *error)
{
    const char *end = text->data + text->length;
    char *out = text->data;

    /* DOS tools end a file with Ctrl-Z. */
    end -= end > text->data && end[-1] == CTRL_Z;
    for (const char *at = text->data; at < end; out++) {
        const unsigned char byte = (unsigned char)*at;
        const size_t line_end = line_end_length(at, end, is_json);

        if (is_binary(byte))
            return XB_FAIL_AT(error, XB_ERROR_INPUT, xb_input_position(name, text->data, out),
                              "not a text file%s: it holds the control byte 0x%02X",
                              byte == 0 ? ", or UTF-16 without a byte-order mark" : "", byte);
        *out = (char)(line_end > 0 ? '\n' : *at);
        at += XB_GREATER(line_end, 1);
    }
    *out = '\0';
    text->length = (size_t)(out - text->data);
    return XB_OK;
}

struct xb_position xb_input_position(const char *name, const char *text, const char *at)
{
    struct xb_position position = {name, 1, 1};

    for (const char *end; (end = memchr(text, '\n', (size_t)(at - text))); text = end + 1)
        position.line++;
    position.column += (uint32_t)xb_utf8_count(text, (size_t)(at - text));
    return position;
}

bool xb_is_shown_plan(const char *text)
{
    return strncmp(text, XB_SHOWN_PLAN_START, strlen(XB_SHOWN_PLAN_START)) == 0;
}

bool xb_is_own_json(const char *text)
{
    return strncmp(text, OWN_JSON_START, strlen(OWN_JSON_START)) == 0;
}

uint64_t xb_input_available_memory(void)
{
    const uint64_t on_host = xb_available_on_host("");
    const uint64_t in_cgroup = xb_available_in_cgroup("");

    return XB_LESSER(on_host, in_cgroup);
}

/* The limit for input that is past the usual one: higher if it starts as our own output does. */
static uint64_t raised_limit(const char *bytes, size_t length)
{
    if (!starts_with(bytes, length, XB_SHOWN_PLAN_START) &&
        !starts_with(bytes, length, OWN_LINES_START))
        return XB_MAX_INPUT_BYTES;

    const uint64_t limit = xb_input_available_memory() / MEMORY_PER_PLAN_BYTE;

    return memchr(bytes, '\0', length) ? XB_MAX_INPUT_BYTES : XB_GREATER(limit, XB_MAX_INPUT_BYTES);
}

static xb_status check_size(const char *name, size_t length, uint64_t limit, xb_error *error)
{
    if (length <= limit)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_INPUT, "%s: the input is larger than the limit of %s%s", name,
                   xb_size_words(limit).text,
                   limit > XB_MAX_INPUT_BYTES ? " that the available memory sets" : "");
}

static xb_status decode(const char *name, const char *bytes, size_t length, bool is_json,
                        struct xb_text *text, xb_error *error)
{
    const struct encoding *encoding = encodings;
    xb_status status = XB_OK;

    while (length < encoding->mark_length ||
           memcmp(bytes, encoding->mark, encoding->mark_length) != 0)
        encoding++;
    bytes += encoding->mark_length;
    length -= encoding->mark_length;
    if (encoding->name)
        status = convert(name, encoding->name, bytes, length, text, error);
    else
        xb_text_append(text, bytes, length);
    if (text->failed)
        return XB_OUT_OF_MEMORY(error);
    if (status == XB_OK)
        status = unify_lines(name, is_json, text, error);
    if (status == XB_ERROR_INPUT)
        xb_error_hint(error, "check the path, or save the file as UTF-8");
    return status;
}

xb_status xb_input_decode(const char *name, const char *bytes, size_t length, struct xb_text *text,
                          xb_error *error)
{
    if (length > XB_MAX_INPUT_BYTES)
        XB_TRY(check_size(name, length, raised_limit(bytes, length), error));
    return decode(name, bytes, length, false, text, error);
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *xb_input_name(const char *path)
{
    return is_standard_input(path) ? "<stdin>" : path;
}

static xb_status unreadable(const char *name, xb_error *error)
{
    if (errno == EISDIR)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s: this is a directory, not a file", name);
    return XB_FAIL(error, XB_ERROR_INPUT, "%s: cannot read it: %s", name, strerror(errno));
}

static void close_stream(struct xb_input *input)
{
    if (input->rest && input->rest != stdin)
        fclose(input->rest);
    input->rest = NULL;
}

/* Stops just past the limit, because a pipe or a device may never end. */
static xb_status read_up_to(struct xb_input *input, uint64_t limit, xb_error *error)
{
    while (input->rest && input->text.length <= limit) {
        char chunk[CHUNK_BYTES];
        const size_t length = fread(chunk, 1, sizeof chunk, input->rest);

        if (ferror(input->rest))
            return unreadable(input->name, error);
        xb_text_append(&input->text, chunk, length);
        if (input->text.failed)
            return XB_OUT_OF_MEMORY(error);
        if (feof(input->rest))
            close_stream(input);
    }
    return XB_OK;
}

static xb_status open_input(const char *path, struct xb_input *input, xb_error *error)
{
    *input = (struct xb_input){.name = xb_input_name(path),
                               .rest = is_standard_input(path) ? stdin : fopen(path, "rbe")};
    return input->rest ? read_up_to(input, XB_MAX_INPUT_BYTES, error)
                       : unreadable(input->name, error);
}

xb_status xb_input_read(const char *path, struct xb_text *text, xb_error *error)
{
    struct xb_input input;
    const struct xb_text *bytes = &input.text;
    xb_status status = open_input(path, &input, error);

    if (status == XB_OK && bytes->length > XB_MAX_INPUT_BYTES) {
        const uint64_t limit = raised_limit(bytes->data, bytes->length);

        status = read_up_to(&input, limit, error);
        if (status == XB_OK)
            status = check_size(input.name, bytes->length, limit, error);
    }
    if (status == XB_OK)
        status = decode(input.name, xb_text_string(bytes), bytes->length, false, text, error);
    xb_input_close(&input);
    return status;
}

/* JSON has no comments, so a byte that is not UTF-8 is a mistake wherever it stands. */
static xb_status check_json(const struct xb_input *input, xb_error *error)
{
    const char *text = xb_text_string(&input->text);
    const char *start = text + strspn(text, " \t\n");
    const char *invalid = xb_utf8_find_invalid(text, text + input->text.length);

    if (*start == '`')
        return XB_FAIL_AT_WITH_HINT(error, xb_input_position(input->name, text, start),
                                    XB_FENCE_HINT, "not a result in JSON");
    if (!invalid)
        return XB_OK;
    xb_refuse_byte(xb_input_position(input->name, text, invalid), *invalid, error);
    xb_error_hint(error, "save the file as UTF-8");
    return XB_ERROR_INPUT;
}

xb_status xb_input_open_json(const char *path, struct xb_input *input, xb_error *error)
{
    XB_TRY(open_input(path, input, error));

    struct xb_text bytes = input->text;

    if (bytes.length > XB_MAX_INPUT_BYTES && xb_is_own_json(bytes.data) &&
        !memchr(bytes.data, '\0', bytes.length))
        return XB_OK;
    XB_TRY(check_size(input->name, bytes.length, XB_MAX_INPUT_BYTES, error));
    input->text = (struct xb_text){0};

    const xb_status status =
        decode(input->name, xb_text_string(&bytes), bytes.length, true, &input->text, error);

    xb_text_free(&bytes);
    return status == XB_OK ? check_json(input, error) : status;
}

xb_status xb_input_read_on(struct xb_input *input, xb_error *error)
{
    xb_text_free(&input->text);
    return read_up_to(input, 0, error);
}

void xb_input_close(struct xb_input *input)
{
    close_stream(input);
    xb_text_free(&input->text);
}
