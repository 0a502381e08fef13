#include "input/decode.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/number.h"
#include "base/utf8.h"
#include "machine/pages/available_memory.h"

#define CTRL_Z '\x1A'
#define CHUNK_BYTES 16384
#define OWN_JSON_START "{\n  \"schema\": "
#define OWN_LINES_START "# Written by xferbench "
/* The copies of a plan's text, its tree and its tests take about so many times its size. */
#define MEMORY_PER_PLAN_BYTE 12

struct encoding {
    const char *name;
    size_t unit; /* bytes */
    const char *mark;
    size_t mark_length;
};

enum { UTF_32LE, UTF_32BE, UTF_16LE, UTF_16BE, UTF_8 };

/* UTF-32LE comes first because its mark begins with that of UTF-16LE. */
static const struct encoding unicode[] = {
    [UTF_32LE] = {"UTF-32LE", 4, "\xFF\xFE\0\0", 4},
    [UTF_32BE] = {"UTF-32BE", 4, "\0\0\xFE\xFF", 4},
    [UTF_16LE] = {"UTF-16LE", 2, "\xFF\xFE", 2},
    [UTF_16BE] = {"UTF-16BE", 2, "\xFE\xFF", 2},
    [UTF_8] = {"UTF-8", 1, "\xEF\xBB\xBF", 3},
};

/* It has every printable character of Latin-1 in the same place. */
static const struct encoding windows = {.name = "WINDOWS-1252", .unit = 1};

static bool is_utf8(const char *bytes, size_t length)
{
    uint32_t code;

    for (size_t at = 0, width = 0; at < length; at += width) {
        width = xb_utf8_decode(bytes + at, bytes + length, &code);
        if (width == 0)
            return false;
    }
    return true;
}

/* UTF-16 shows even without a mark: each ASCII character has a zero byte on the same side. */
static const struct encoding *guess_encoding(const char *bytes, size_t length)
{
    const size_t enough = XB_GREATER(length / 16, 2);
    size_t little = 0;
    size_t big = 0;

    for (size_t i = 0; i + 1 < length; i += 2) {
        little += bytes[i] != 0 && bytes[i + 1] == 0;
        big += bytes[i] == 0 && bytes[i + 1] != 0;
    }
    if (XB_GREATER(little, big) < enough)
        return &unicode[UTF_8];
    return &unicode[little > big ? UTF_16LE : UTF_16BE];
}

static const struct encoding *marked_encoding(const char *bytes, size_t length)
{
    for (size_t e = 0; e < XB_COUNT(unicode); e++)
        if (length >= unicode[e].mark_length &&
            memcmp(bytes, unicode[e].mark, unicode[e].mark_length) == 0)
            return &unicode[e];
    return NULL;
}

/* What has no meaning becomes U+FFFD: harmless in a comment, and an error anywhere else. */
static xb_status convert(const char *name, const struct encoding *encoding, const char *bytes,
                         size_t length, struct xb_text *text, xb_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding->name);
    char *next = (char *)bytes;

    if ((intptr_t)converter == -1)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s: this system cannot read %s; save it as UTF-8",
                       name, encoding->name);
    while (length >= encoding->unit) {
        char chunk[CHUNK_BYTES];
        char *out = chunk;
        size_t room = sizeof chunk;
        const bool stuck =
            iconv(converter, &next, &length, &out, &room) == (size_t)-1 && errno != E2BIG;

        xb_text_append(text, chunk, sizeof chunk - room);
        if (stuck && length >= encoding->unit) {
            xb_text_printf(text, "\xEF\xBF\xBD");
            next += encoding->unit;
            length -= encoding->unit;
        }
    }
    iconv_close(converter);
    /* Tools that know nothing of wide characters append these as single bytes. */
    if (length > 1 || (length == 1 && *next != CTRL_Z && *next != '\n'))
        return XB_FAIL(error, XB_ERROR_INPUT, "%s: not a text file, or %s text that was cut short",
                       name, encoding->name);
    return XB_OK;
}

static bool ends_line(uint32_t code, bool is_json)
{
    return code == '\n' || code == '\r' ||
           (!is_json && (code == 0x85 || code == 0x2028 || code == 0x2029));
}

/* The bell, the backspace, the spacing characters and the escape do occur in text. */
static bool is_binary(uint32_t code)
{
    return code < '\a' || (code > '\r' && code < ' ' && code != 0x1B);
}

static void drop_ctrl_z(struct xb_text *text)
{
    for (size_t i = text->length; i > 0; i--) {
        if (text->data[i - 1] == CTRL_Z)
            text->length = i - 1;
        else if (text->data[i - 1] != '\n' && text->data[i - 1] != '\r')
            break;
    }
}

/* Works in place, since no line end is shorter than "\n". */
static xb_status tidy(const char *name, bool is_json, struct xb_text *text, xb_error *error)
{
    struct xb_position position = {name, 1, 1};
    uint32_t previous = 0;
    size_t kept = 0;

    drop_ctrl_z(text);
    for (size_t at = 0; at < text->length;) {
        uint32_t code;
        const size_t width = xb_utf8_decode(text->data + at, text->data + text->length, &code);

        if (width == 0 || is_binary(code))
            return XB_FAIL_AT(error, XB_ERROR_INPUT, position,
                              "not a text file: it holds the control byte 0x%02X", code);
        if (!ends_line(code, is_json)) {
            memmove(text->data + kept, text->data + at, width);
            kept += width;
            position.column++;
        } else if (code != '\n' || previous != '\r') {
            text->data[kept++] = '\n';
            position = (struct xb_position){name, position.line + 1, 1};
        }
        previous = code;
        at += width;
    }
    text->length = kept;
    xb_text_append(text, "", 0);
    return XB_OK;
}

static bool starts_with(const char *bytes, size_t length, const char *start)
{
    return length >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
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

/* For input that starts so, and has turned out to be larger than the usual limit. */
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
    const struct encoding *encoding = marked_encoding(bytes, length);

    if (encoding) {
        bytes += encoding->mark_length;
        length -= encoding->mark_length;
    } else {
        encoding = guess_encoding(bytes, length);
    }
    if (encoding != &unicode[UTF_8])
        XB_TRY(convert(name, encoding, bytes, length, text, error));
    else if (!is_utf8(bytes, length))
        XB_TRY(convert(name, &windows, bytes, length, text, error));
    else if (length > 0)
        xb_text_append(text, bytes, length);

    const xb_status status = tidy(name, is_json, text, error);

    if (text->failed)
        return XB_OUT_OF_MEMORY(error);
    if (status != XB_OK)
        xb_error_hint(error, "check the path, or save the file as plain text");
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

static xb_status read_text(const char *path, struct xb_input *input, struct xb_text *text,
                           xb_error *error)
{
    const struct xb_text *bytes = &input->text;

    XB_TRY(open_input(path, input, error));
    if (bytes->length > XB_MAX_INPUT_BYTES) {
        const uint64_t limit = raised_limit(bytes->data, bytes->length);

        XB_TRY(read_up_to(input, limit, error));
        XB_TRY(check_size(input->name, bytes->length, limit, error));
    }
    return decode(input->name, xb_text_string(bytes), bytes->length, false, text, error);
}

xb_status xb_input_read(const char *path, struct xb_text *text, xb_error *error)
{
    struct xb_input input;
    const xb_status status = read_text(path, &input, text, error);

    xb_input_close(&input);
    return status;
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
    return status;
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
