/* Draws a table as aligned text. */
#include <string.h>

#include "base/utf8.h"
#include "report/text/text.h"

/* Each shade sets the text's colour too, so that it reads on light and dark terminals. */
static const char *const colours[XB_ALARM + 1] = {
    "",
    "\033[38;5;16;48;5;231m",
    "\033[38;5;16;48;5;195m",
    "\033[38;5;16;48;5;153m",
    "\033[38;5;16;48;5;75m",
    "\033[38;5;231;48;5;26m",
    "\033[38;5;231;48;5;19m",
    "\033[38;5;231;48;5;160m",
};

size_t xb_text_widen(size_t width, const char *text)
{
    struct xb_text harmless = {0};

    xb_print_harmless(&harmless, text);

    const size_t needed = xb_utf8_width(xb_text_string(&harmless), harmless.length);

    xb_text_free(&harmless);
    return XB_GREATER(width, needed);
}

void xb_text_clipped_line(struct xb_sink *sink, struct xb_text *text)
{
    struct xb_text harmless = {0};

    xb_print_harmless(&harmless, xb_text_string(text));

    const char *line = xb_text_string(&harmless);
    const bool fits = xb_utf8_width(line, harmless.length) <= XB_PAGE_WIDTH;
    size_t length = harmless.length;

    if (!fits) {
        /* No character is wider than its bytes. A byte 10xxxxxx continues a character. */
        length = XB_PAGE_WIDTH - strlen("...");
        while (length > 0 && ((unsigned char)line[length] & 0xC0) == 0x80)
            length--;
    }
    xb_sink_write(sink, line, length);
    xb_sink_put(sink, fits ? "\n" : "...\n");
    xb_sink_release(sink, &harmless);
    xb_sink_release(sink, text);
}

static size_t cell_width(const struct xb_table_cell *cell)
{
    if (!cell->text)
        return 0;
    return strlen(xb_cached_mark(cell->is_cached)) + xb_utf8_width(cell->text, strlen(cell->text));
}

/* Blanks are held back until text follows them, so that no line ends in blanks. */
static void write_row(struct xb_sink *sink, const struct xb_table *table,
                      const struct xb_table_cell *cells)
{
    size_t blanks = XB_TABLE_INDENT;

    for (size_t c = 0; c < table->column_count; c++) {
        const struct xb_column *column = &table->columns[c].column;
        const size_t padding = column->width - cell_width(&cells[c]);
        const size_t before = column->alignment == XB_RIGHT ? padding : 0;
        const int shade = sink->colour ? cells[c].shade : 0;

        if (!cells[c].text || !cells[c].text[0]) {
            blanks += column->width + XB_TABLE_GAP;
            continue;
        }
        xb_sink_repeat(sink, ' ', blanks);
        xb_sink_put(sink, colours[shade]);
        xb_sink_repeat(sink, ' ', before);
        xb_sink_put(sink, xb_cached_mark(cells[c].is_cached));
        xb_sink_put(sink, cells[c].text);
        xb_sink_put(sink, shade > 0 ? "\033[0m" : "");
        blanks = padding - before + XB_TABLE_GAP;
    }
    xb_sink_put(sink, "\n");
}

static void write_rule(struct xb_sink *sink, const struct xb_table *table)
{
    size_t width = 0;

    if (!sink->borders)
        return;
    for (size_t c = 0; c < table->column_count; c++)
        width += table->columns[c].column.width + (c > 0 ? XB_TABLE_GAP : 0);
    xb_sink_repeat(sink, ' ', XB_TABLE_INDENT);
    xb_sink_repeat(sink, '-', width);
    xb_sink_put(sink, "\n");
}

static void write_table(struct xb_sink *sink, struct xb_table *table, struct xb_table_cell *titles)
{
    for (size_t c = 0; c < table->column_count; c++) {
        struct xb_column *column = &table->columns[c].column;

        titles[c].text = column->title;
        column->width = XB_GREATER(column->width, cell_width(&titles[c]));
        for (size_t r = 0; r < table->row_count; r++)
            column->width = XB_GREATER(column->width, cell_width(&table->rows[r].cells[c]));
    }
    if (table->title)
        xb_sink_put(sink, "\n");
    if (table->title && table->title[0])
        xb_sink_line(sink, "%s", table->title);
    write_row(sink, table, titles);
    write_rule(sink, table);
    for (size_t r = 0; r < table->row_count; r++) {
        if (table->rows[r].has_rule_above)
            write_rule(sink, table);
        write_row(sink, table, table->rows[r].cells);
    }
    if (table->legend)
        xb_sink_put(sink, table->legend);
}

void xb_text_table(struct xb_sink *sink, struct xb_table table)
{
    if (table.row_count > 0) {
        struct xb_table_cell *titles =
            xb_arena_alloc(&table.arena, table.column_count, sizeof *titles);

        if (!table.arena.failed)
            write_table(sink, &table, titles);
    }
    sink->out_of_memory |= table.arena.failed;
    xb_table_free(&table);
}

/* Lines break at blanks. A word that is longer than a line stays whole. */
void xb_text_paragraph(struct xb_sink *sink, const char *mark, const char *words)
{
    const size_t room = XB_PAGE_WIDTH - XB_TABLE_INDENT - strlen("(a) ");

    while (*words) {
        size_t length = strcspn(words, " ");

        while (words[length] && length + 1 + strcspn(words + length + 1, " ") <= room)
            length += 1 + strcspn(words + length + 1, " ");
        xb_sink_line(sink, "  %-3s %.*s", mark, (int)length, words);
        words += length + strspn(words + length, " ");
        mark = "";
    }
}
