#include "report/tables/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "report/common/unicode.h"

/* A shaded cell starts with this plus its shade: a control character, which no cell's text holds.
 */
#define SHADE_BYTE 0x10

/* Each sets the text's colour too, so that it reads on light and dark terminals. */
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

void xb_table_shade(struct xb_table *table, int shade)
{
    const char byte = (char)(SHADE_BYTE + shade);

    if (table->sink->colour && shade > 0 && table->next_column < table->column_count)
        xb_text_append(&table->cells, &byte, 1);
}

void xb_table_add_columns(struct xb_table *table, const struct xb_column *columns, size_t count)
{
    if (!XB_RESERVE(table->columns, table->column_capacity, table->column_count + count)) {
        table->cells.failed = true;
        return;
    }
    for (size_t c = 0; c < count; c++) {
        table->columns[table->column_count++] = columns[c];
        xb_table_cell(table, "%s", columns[c].title);
    }
}

void xb_table_row(struct xb_table *table)
{
    xb_text_append(&table->cells, "\n", 1);
    table->next_column = 0;
}

void xb_table_rule(struct xb_table *table)
{
    xb_table_row(table);
}

void xb_table_cell(struct xb_table *table, const char *format, ...)
{
    const size_t start = table->cells.length;
    struct xb_text raw = {0};
    va_list args;

    if (table->next_column == table->column_count)
        return;
    va_start(args, format);
    xb_text_vprintf(&raw, format, args);
    va_end(args);
    xb_print_harmless(&table->cells, xb_text_string(&raw));
    xb_sink_release(table->sink, &raw);

    struct xb_column *column = &table->columns[table->next_column++];
    const size_t width =
        xb_character_count(xb_text_string(&table->cells) + start, table->cells.length - start);

    column->width = XB_GREATER(column->width, width);
    xb_text_append(&table->cells, "\t", 1);
}

size_t xb_table_widen(size_t width, const char *text)
{
    struct xb_text harmless = {0};

    xb_print_harmless(&harmless, text);

    const size_t needed = xb_character_count(xb_text_string(&harmless), harmless.length);

    xb_text_free(&harmless);
    return XB_GREATER(width, needed);
}

void xb_table_skip(struct xb_table *table, size_t cells)
{
    for (size_t c = 0; c < cells; c++)
        xb_table_cell(table, "%s", "");
}

static void write_rule(const struct xb_table *table)
{
    size_t width = 0;

    if (!table->borders)
        return;
    for (size_t c = 0; c < table->column_count; c++)
        width += table->columns[c].width + (c > 0 ? XB_TABLE_GAP : 0);
    xb_sink_repeat(table->sink, ' ', XB_TABLE_INDENT);
    xb_sink_repeat(table->sink, '-', width);
    xb_sink_put(table->sink, "\n");
}

/* Returns the row's end. Blanks are owed until text follows, so that no line ends in them. */
static const char *write_row(const struct xb_table *table, const char *cell)
{
    size_t owed = XB_TABLE_INDENT;

    for (size_t c = 0; c < table->column_count && *cell && *cell != '\n'; c++) {
        const struct xb_column *column = &table->columns[c];
        const int shade =
            *cell > SHADE_BYTE && *cell <= SHADE_BYTE + XB_ALARM ? *cell++ - SHADE_BYTE : 0;
        const size_t length = strcspn(cell, "\t");
        const size_t slack = column->width - xb_character_count(cell, length);
        const size_t before = column->alignment == XB_RIGHT ? slack : 0;

        if (length > 0) {
            xb_sink_repeat(table->sink, ' ', owed);
            xb_sink_put(table->sink, colours[shade]);
            xb_sink_repeat(table->sink, ' ', before);
            xb_sink_write(table->sink, cell, length);
            xb_sink_put(table->sink, shade > 0 ? "\033[0m" : "");
            owed = 0;
        } else {
            owed += before;
        }
        owed += slack - before + XB_TABLE_GAP;
        cell += length + 1;
    }
    xb_sink_put(table->sink, "\n");
    return cell;
}

static void write_table(const struct xb_table *table)
{
    const char *at = write_row(table, xb_text_string(&table->cells));

    write_rule(table);
    while (*at == '\n') {
        at++;
        if (*at == '\n')
            write_rule(table);
        else
            at = write_row(table, at);
    }
}

void xb_table_finish(struct xb_table *table)
{
    if (!table->cells.failed)
        write_table(table);
    xb_sink_release(table->sink, &table->cells);
    free(table->columns);
}

void xb_table_matrix(struct xb_table *table, const char *corner, int size, xb_matrix_entry *add,
                     const void *subject)
{
    xb_table_add_columns(table, &(struct xb_column){corner, XB_RIGHT, 0}, 1);
    for (int to = 0; to < size; to++) {
        char title[16];

        xb_format(title, sizeof title, "%d", to);
        xb_table_add_columns(table, &(struct xb_column){title, XB_RIGHT, 0}, 1);
    }
    for (int from = 0; from < size; from++) {
        xb_table_row(table);
        xb_table_cell(table, "%d", from);
        for (int to = 0; to < size; to++)
            add(table, subject, from, to);
    }
    xb_table_finish(table);
}
