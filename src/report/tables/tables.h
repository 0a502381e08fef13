/* How strongly a view's figure is drawn, so that terminals and pages agree. */
#ifndef XB_REPORT_TABLES_TABLES_H
#define XB_REPORT_TABLES_TABLES_H

#include "analysis/views/grid.h"

#define XB_SHADES 6

/*
 * From 1 for the slowest to XB_SHADES for the fastest, by ratio. The scale spans a factor of two at
 * least, so that noise among equals does not look like a fault. 0 for a reading that has no figure,
 * or one of another kind than its view's.
 */
int xb_shade(const struct xb_grid *grid, const struct xb_cell_value *cell_value);

#endif
