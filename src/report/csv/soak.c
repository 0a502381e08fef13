#include <math.h>

#include "report/common/figures.h"
#include "report/csv/csv.h"

void xb_csv_soak_columns(struct xb_csv *csv, const struct xb_soak_series *series,
                         const struct xb_soak_bucket *bucket)
{
    xb_csv_number(csv, "soak_from_s", bucket ? bucket->from_s : NAN);
    xb_csv_number(csv, "soak_to_s", bucket ? bucket->to_s : NAN);
    xb_csv_number(csv, "soak_rounds", bucket ? (double)bucket->rounds : NAN);
    xb_csv_number(csv, "soak_failures", bucket ? (double)bucket->failures : NAN);
    xb_csv_text(csv, "soak_unit", bucket ? xb_soak_unit(series) : NULL);
    xb_csv_number(csv, "soak_lowest", bucket ? bucket->lowest : NAN);
    xb_csv_number(csv, "soak_mean", bucket ? bucket->mean : NAN);
    xb_csv_number(csv, "soak_highest", bucket ? bucket->highest : NAN);
}
