/* What a plan declared of its views. Their figures are worked out again from the tests. */
#include <string.h>

#include "report/load/load.h"

#define XB_RECORD struct xb_view
static const struct xb_field view_fields[] = {
    {XB_SAME(name, name)},
    {XB_SAME(title, name)},
    {XB_FIELD("row_title", rows, name)},
    {XB_FIELD("column_title", columns, name)},
    {XB_SAME(type, word), .words = xb_view_type_names},
    {XB_SAME(value, word), .words = xb_view_value_names},
    {XB_SAME(statistic, word), .words = xb_statistic_names},
    {XB_SAME(extras, bits), .words = xb_view_extra_names},
    {0},
};
#undef XB_RECORD

void xb_load_view(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    (void)field;
    xb_load_fields(spot, view_fields, target);
}

static void find_view(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_result *result = spot->loader->result;
    const char *name = xb_spot_text(spot);
    struct xb_cell *cell = target;

    (void)field;
    cell->has_value = xb_spot_member(spot->parent, "value").value != NULL;
    for (cell->view = 0; name && cell->view < result->view_count; cell->view++)
        if (strcmp(result->views[cell->view].name, name) == 0)
            return;
    xb_spot_refuse(spot, "expected the name of one of the views");
}

#define XB_RECORD struct xb_cell
static const struct xb_field cell_fields[] = {
    {XB_CUSTOM("view", find_view)},
    {XB_SAME(row, name)},
    {XB_SAME(column, name)},
    {XB_SAME(group, text)},
    {XB_SAME(note, text)},
    {XB_SAME(figure, word), .words = xb_figure_names},
    {XB_SAME(transfer, index)},
    {XB_SAME(left_out, text)},
    {XB_SAME(value, word), .words = xb_view_value_names},
    {0},
};
#undef XB_RECORD

void xb_load_cell(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    (void)field;
    xb_load_fields(spot, cell_fields, target);
}
