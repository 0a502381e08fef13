/* Fitting time = latency + bytes / peak to the times of several sizes. */
#ifndef XB_ANALYSIS_VIEWS_FIT_H
#define XB_ANALYSIS_VIEWS_FIT_H

#include <stdbool.h>
#include <stddef.h>

/* A fit that misses some time by more than this fraction of it does not describe the curve. */
#define XB_POOR_FIT 0.2

struct xb_point {
    double bytes;
    double ns; /* positive */
};

struct xb_fit {
    const char *refusal; /* why there is no fit; NULL if the rest has meaning */
    double latency_ns;   /* never negative */
    double peak_gb_per_s;
    double half_rate_bytes; /* the size that reaches half the peak */
    double worst_residual;  /* the largest gap between a time and the line, over that time */
    bool poor;
};

/* Least squares on relative residuals, so that small and large sizes count alike. */
struct xb_fit xb_fit_points(const struct xb_point *points, size_t count);

#endif
