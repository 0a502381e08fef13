/* What a netcheck's reports say beside its verdict. The result must have a network. */
#ifndef XB_REPORT_TABLES_NETWORK_H
#define XB_REPORT_TABLES_NETWORK_H

#include "report/tables/tables.h"

/* A row for each of the first `most` rails, with what a good port of it reaches. */
struct xb_table xb_rail_table(const struct xb_result *result, size_t most);

#define XB_MOST_NETWORK_LINES 5

/* Whole sentences: how it measured, what it left out, the counters, and the all-reduce. */
struct xb_network_lines {
    const char *items[XB_MOST_NETWORK_LINES];
    size_t count;
};

struct xb_network_lines xb_network_lines_of(const struct xb_result *result, struct xb_arena *arena);

#endif
