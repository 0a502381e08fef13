#include "plan/yaml/emitter.h"

#include <string.h>
#include <strings.h>

#include "base/utf8.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* Controls, and what YAML takes for a line break or does not allow. */
static bool needs_escape(uint32_t code)
{
    return code < ' ' || (code >= 0x7F && code <= 0x9F) || code == 0x2028 || code == 0x2029 ||
           code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

/* Returns how many bytes it took. A stray byte is taken as Latin-1, since YAML has no bytes. */
static size_t emit_character(struct xb_text *out, const char *at, const char *end)
{
    uint32_t code;
    const size_t width = xb_utf8_decode(at, end, &code);

    if (width == 0)
        xb_text_printf(out, "\\x%02X", (unsigned char)*at);
    else if (code == '\n')
        xb_text_printf(out, "\\n");
    else if (needs_escape(code))
        xb_text_printf(out, "\\u%04X", code);
    else if (code == '"' || code == '\\')
        xb_text_printf(out, "\\%c", *at);
    else
        xb_text_append(out, at, width);
    return XB_GREATER(width, 1);
}

static void emit_quoted(struct xb_text *out, const char *text, bool double_dollars)
{
    const char *end = strchr(text, '\0');

    xb_text_printf(out, "\"");
    while (text < end) {
        if (*text == '$' && double_dollars)
            xb_text_printf(out, "$");
        text += emit_character(out, text, end);
    }
    xb_text_printf(out, "\"");
}

void xb_emit_scalar(struct xb_text *out, const char *text)
{
    if (text[0] && text[strspn(text, PLAIN)] == '\0' && strcasecmp(text, "null") != 0)
        xb_text_printf(out, "%s", text);
    else
        emit_quoted(out, text, true);
}

static bool fits_a_block(const char *text)
{
    const char *end = strchr(text, '\0');
    uint32_t code;

    for (size_t width; text < end; text += width) {
        width = xb_utf8_decode(text, end, &code);
        if (width == 0 || (code != '\n' && needs_escape(code)))
            return false;
    }
    return true;
}

void xb_emit_prose(struct xb_text *out, const char *text)
{
    if (!strchr(text, '\n') || !fits_a_block(text)) {
        emit_quoted(out, text, false);
        return;
    }
    xb_text_printf(out, "|-");
    while (*text) {
        const size_t length = strcspn(text, "\n");

        xb_text_printf(out, "\n%s%.*s", length > 0 ? "  " : "", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

void xb_flow_key(struct xb_yaml_flow *flow, const char *key)
{
    xb_text_printf(flow->out, "%s%s: ", flow->is_open ? ", " : "{", key);
    flow->is_open = true;
}

void xb_flow_scalar(struct xb_yaml_flow *flow, const char *key, const char *text)
{
    if (!text)
        return;
    xb_flow_key(flow, key);
    xb_emit_scalar(flow->out, text);
}

void xb_flow_close(struct xb_yaml_flow *flow)
{
    xb_text_printf(flow->out, "%s}", flow->is_open ? "" : "{");
}
