#include "report/transferbench/box.h"

#include <string.h>

#include "report/common/unicode.h"

struct junctions {
    const char *left, *inner, *right;
};

void xb_box_cell(struct xb_box *box, const char *format, ...)
{
    const size_t before = box->cells.length;
    size_t *width = &box->widths[box->next_column];
    struct xb_text raw = {0};
    va_list args;

    va_start(args, format);
    xb_text_vprintf(&raw, format, args);
    va_end(args);
    xb_print_harmless(&box->cells, xb_text_string(&raw));
    xb_sink_release(box->tb->sink, &raw);
    *width = XB_GREATER(*width, box->cells.length - before);
    xb_text_append(&box->cells, "\t", 1);
    box->next_column = (box->next_column + 1) % box->columns;
}

void xb_box_end_row(struct xb_box *box)
{
    while (box->next_column > 0)
        xb_box_cell(box, "%s", "");
}

void xb_box_rule(struct xb_box *box)
{
    xb_text_append(&box->cells, "\n", 1);
}

static void write_rule(const struct xb_box *box, struct junctions junctions)
{
    struct xb_sink *sink = box->tb->sink;

    if (box->tb->csv || !box->tb->result->display.show_borders)
        return;
    xb_sink_put(sink, box->framed ? junctions.left : "-");
    for (size_t c = 0; c < box->columns; c++) {
        if (c > 0)
            xb_sink_put(sink, box->joined[c] ? "-" : junctions.inner);
        xb_sink_repeat(sink, '-', box->widths[c]);
    }
    xb_sink_line(sink, "%s", box->framed ? junctions.right : "-");
}

/* Returns where the next row starts. */
static const char *write_row(const struct xb_box *box, const char *cell)
{
    const struct xb_tb *tb = box->tb;
    const char *bar = tb->result->display.show_borders ? "│" : " ";
    const char *edge = box->framed ? bar : " ";

    for (size_t c = 0; c < box->columns; c++) {
        const size_t length = strcspn(cell, "\t");
        const size_t padding = box->widths[c] - length;
        const bool left = box->last_left && c + 1 == box->columns;

        if (!tb->csv)
            xb_sink_put(tb->sink, c == 0 ? edge : box->joined[c] ? " " : bar);
        xb_sink_repeat(tb->sink, ' ', left ? 0 : padding);
        xb_sink_write(tb->sink, cell, length);
        xb_sink_repeat(tb->sink, ' ', left ? padding : 0);
        xb_sink_put(tb->sink, tb->csv ? "," : "");
        cell += length + 1;
    }
    xb_sink_line(tb->sink, "%s", tb->csv ? "" : edge);
    return cell;
}

void xb_box_finish(struct xb_box *box)
{
    xb_box_end_row(box);
    write_rule(box, (struct junctions){"┌", "┬", "┐"});
    for (const char *at = xb_text_string(&box->cells); *at && !box->cells.failed;) {
        if (*at == '\n') {
            write_rule(box, (struct junctions){"├", "┼", "┤"});
            at++;
        } else {
            at = write_row(box, at);
        }
    }
    write_rule(box, (struct junctions){"└", "┴", "┘"});
    xb_sink_release(box->tb->sink, &box->cells);
}
