#include "analysis/views/fit.h"

#include <math.h>

static bool has_three_sizes(const struct xb_point *points, size_t count)
{
    size_t other = 0;

    while (other < count && points[other].bytes == points[0].bytes)
        other++;
    for (size_t p = other; p < count; p++)
        if (points[p].bytes != points[0].bytes && points[p].bytes != points[other].bytes)
            return true;
    return false;
}

static double weight_of(struct xb_point point)
{
    return 1 / (point.ns * point.ns);
}

/* The weighted mean. It sums distances from the first time, so that equal times give slope 0. */
static struct xb_point centre_of(const struct xb_point *points, size_t count)
{
    struct xb_point sum = {0};
    double weights = 0;

    for (size_t p = 0; p < count; p++) {
        weights += weight_of(points[p]);
        sum.bytes += weight_of(points[p]) * points[p].bytes;
        sum.ns += weight_of(points[p]) * (points[p].ns - points[0].ns);
    }
    return (struct xb_point){sum.bytes / weights, points[0].ns + sum.ns / weights};
}

/* The slope of the best line through `pivot`, in nanoseconds a byte. */
static double slope_through(struct xb_point pivot, const struct xb_point *points, size_t count)
{
    double products = 0;
    double squares = 0;

    for (size_t p = 0; p < count; p++) {
        const double across = points[p].bytes - pivot.bytes;

        products += weight_of(points[p]) * across * (points[p].ns - pivot.ns);
        squares += weight_of(points[p]) * across * across;
    }
    return products / squares;
}

struct xb_fit xb_fit_points(const struct xb_point *points, size_t count)
{
    if (!has_three_sizes(points, count))
        return (struct xb_fit){.refusal = "fewer than 3 sizes were measured"};

    const struct xb_point centre = centre_of(points, count);
    double slope = slope_through(centre, points, count);
    double latency = centre.ns - slope * centre.bytes;
    double worst = 0;

    if (!(slope > 0))
        return (struct xb_fit){.refusal = "the time does not grow with the size"};
    /* A latency cannot be negative, so the best line that is allowed goes through the origin. */
    if (latency < 0) {
        latency = 0;
        slope = slope_through((struct xb_point){0}, points, count);
    }
    for (size_t p = 0; p < count; p++)
        worst = fmax(worst, fabs((latency + slope * points[p].bytes) / points[p].ns - 1));
    return (struct xb_fit){
        .latency_ns = latency,
        .peak_gb_per_s = 1 / slope,
        .half_rate_bytes = latency / slope,
        .worst_residual = worst,
        .poor = worst > XB_POOR_FIT,
    };
}
