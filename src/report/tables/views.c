#include "report/tables/tables.h"

#include <math.h>

int xb_shade(const struct xb_grid *grid, const struct xb_cell_value *cell_value)
{
    const struct xb_band *whole = &grid->whole;
    const double figure = xb_cell_value_figure(cell_value);

    if (!(figure > 0) || !whole->lowest || cell_value->value == XB_VALUE_CHECK ||
        xb_is_time(cell_value->value) != whole->of_times)
        return 0;

    const double range = xb_cell_value_figure(whole->highest) / xb_cell_value_figure(whole->lowest);
    const double gap = fabs(log(figure / xb_cell_value_figure(xb_band_best(whole))));

    return XB_SHADES - (int)lround(fmin(gap / log(fmax(range, 2)), 1) * (XB_SHADES - 1));
}
