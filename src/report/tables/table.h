/* A table of aligned text. Add its columns, then its cells row by row, then finish it. */
#ifndef XB_REPORT_TABLES_TABLE_H
#define XB_REPORT_TABLES_TABLE_H

#include "report/common/sink.h"
#include "report/tables/tables.h"

#define XB_TABLE_INDENT 2
#define XB_TABLE_GAP 2 /* between columns */

enum xb_alignment { XB_LEFT, XB_RIGHT };

struct xb_column {
    const char *title;
    enum xb_alignment alignment;
    size_t width; /* the least, which keeps successive tables in line; a wider cell widens it */
};

/* Starts zeroed, apart from the first two fields. */
struct xb_table {
    struct xb_sink *sink;
    bool borders; /* draw rules */
    struct xb_column *columns;
    size_t column_count;
    size_t column_capacity;
    size_t next_column;
    struct xb_text cells; /* a tab ends each cell and a newline each row; an empty row is a rule */
};

/* May be called several times before the first row. Copies the titles. */
void xb_table_add_columns(struct xb_table *table, const struct xb_column *columns, size_t count);

/* Starts a row, which may have fewer cells than there are columns. */
void xb_table_row(struct xb_table *table);
/* Adds the row's next cell. Its text is made harmless. */
void xb_table_cell(struct xb_table *table, const char *format, ...) XB_PRINTF(2, 3);
/* Colours the next cell, if the sink shows colour: a shade of report/shade.h, or XB_ALARM. */
#define XB_ALARM (XB_SHADES + 1)
void xb_table_shade(struct xb_table *table, int shade);
void xb_table_skip(struct xb_table *table, size_t cells);
/* Draws a rule before the next row. The titles have one already. */
void xb_table_rule(struct xb_table *table);

/* The width of a column once it holds `text` too. */
size_t xb_table_widen(size_t width, const char *text);

/* Writes the table and frees it. */
void xb_table_finish(struct xb_table *table);

/* Adds one cell. */
typedef void xb_matrix_entry(struct xb_table *table, const void *subject, int row, int column);

/* Makes an empty table a square one, with rows and columns numbered from 0, and finishes it. */
void xb_table_matrix(struct xb_table *table, const char *corner, int size, xb_matrix_entry *add,
                     const void *subject);

#endif
