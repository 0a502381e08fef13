/* Writing markup in which users' text stays text. */
#include <string.h>

#include "report/common/unicode.h"
#include "report/html/html.h"

static void write_escaped(struct xb_sink *sink, const char *raw)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    struct xb_text text = {0};

    xb_print_harmless(&text, raw ? raw : "");
    for (const char *at = xb_text_string(&text); *at;) {
        const size_t plain = strcspn(at, special);

        xb_sink_write(sink, at, plain);
        at += plain;
        if (*at)
            xb_sink_put(sink, entities[strchr(special, *at++) - special]);
    }
    xb_sink_release(sink, &text);
}

void xb_html(struct xb_page *page, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    while (*format) {
        const size_t plain = strcspn(format, "%");
        char number[32] = "";

        xb_sink_write(page->sink, format, plain);
        format += plain;
        if (!*format)
            break;
        format += 1 + strcspn(format + 1, "sduf%");
        if (*format == 's')
            write_escaped(page->sink, va_arg(args, const char *));
        else if (*format == 'd')
            xb_format(number, sizeof number, "%d", va_arg(args, int));
        else if (*format == 'u')
            xb_format(number, sizeof number, "%zu", va_arg(args, size_t));
        else if (*format == 'f')
            xb_format(number, sizeof number, "%.1f", va_arg(args, double));
        else
            number[0] = '%';
        xb_sink_put(page->sink, number);
        format += *format != '\0';
    }
    va_end(args);
}

void xb_html_section(struct xb_page *page, const char *id, const char *title)
{
    if (page->section && strcmp(page->section, id) == 0)
        return;
    if (page->section)
        xb_html(page, "</section>\n");
    page->section = id;
    xb_html(page, "<section id=\"%s\"><h2>%s<small>%s</small></h2>\n", id, title,
            xb_simulation_mark(page->result));
}

void xb_html_cap(struct xb_page *page, size_t shown, size_t count, const char *things)
{
    if (count > shown)
        xb_html(page, "<p class=\"cap\">Showing %zu of %zu %s. The JSON report has them all.</p>\n",
                shown, count, things);
}

void xb_html_table(struct xb_page *page, const char *titles)
{
    xb_html(page, "<div class=\"scroll\"><table><tr>");
    while (*titles) {
        const bool of_numbers = *titles == '>';
        const size_t length = strcspn(titles, "|");

        xb_sink_put(page->sink, of_numbers ? "<th class=\"n\">" : "<th>");
        xb_sink_write(page->sink, titles + of_numbers, length - of_numbers);
        titles += length + (titles[length] == '|');
    }
    xb_html(page, "\n");
}

void xb_html_table_end(struct xb_page *page)
{
    xb_html(page, "</table></div>\n");
}

const char *xb_html_route(struct xb_page *page, const struct xb_transfer *transfer)
{
    struct xb_text text = {0};

    xb_print_route(&text, transfer);
    if (transfer->op != XB_OP_STREAM)
        xb_text_printf(&text, " (%s)", xb_op_name(transfer->op));

    const char *route = xb_arena_string(&page->arena, xb_text_string(&text));

    xb_sink_release(page->sink, &text);
    return route ? route : "";
}

const char *xb_html_miss_class(xb_health verdict)
{
    static const char *const classes[] = {"", "", "warn", "fail"};

    return classes[verdict];
}

const char *xb_html_miss_mark(xb_health verdict)
{
    static const char *const marks[] = {"", "", "WARN ", "FAIL "};

    return marks[verdict];
}
