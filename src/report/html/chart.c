/* Line charts. Each line has a pattern of dashes as well as a colour. */
#include "report/html/html.h"

enum {
    WIDTH = 960,
    HEIGHT = 330,
    LEFT = 76,
    RIGHT = WIDTH - 40,
    TOP = 24,
    BOTTOM = HEIGHT - 44,
    LABEL_ROOM = 64,
    STYLES = 8, /* more lines go on further charts */
    MOST_LINES = 4 * STYLES,
    MOST_DOTS = 64,
    MOST_STEPS = 1000
};

/* On a logarithmic axis, `low`, `high` and `tick` are logarithms. */
struct axis {
    bool log;
    double low;
    double high;
    double tick;
};

static double coordinate(struct axis axis, double value, double start, double end)
{
    const double at = axis.log ? log10(value) : value;

    return start +
           (end - start) * (axis.high > axis.low ? (at - axis.low) / (axis.high - axis.low) : 0.5);
}

double xb_round_tick(double most)
{
    const double tick = pow(10, floor(log10(most / 2)));

    return most <= 6 * tick ? tick : tick * (most > 12 * tick ? 5 : 2);
}

/* Six digits hide the error of a multiple of 0.1. */
static struct xb_number_text tick_words(double value)
{
    struct xb_number_text words;

    xb_format(words.text, sizeof words.text, value < 1e6 ? "%g" : "%.0f", value);
    return words;
}

static struct axis x_axis(const struct xb_chart *chart)
{
    struct axis axis = {.log = chart->log_x, .low = NAN, .high = NAN};

    for (size_t s = 0; s < chart->step_count; s++) {
        const double at = axis.log ? log10(chart->steps[s]) : chart->steps[s];

        axis.low = fmin(axis.low, at);
        axis.high = fmax(axis.high, at);
    }
    if (!chart->is_x_from_zero)
        return axis;

    const double most = axis.high > 0 ? axis.high : 1;

    return (struct axis){false, 0, most, xb_round_tick(most)};
}

/* The axis starts at zero, unless that would flatten whole lines. With no figure `high` is NaN. */
static struct axis y_axis(const struct xb_chart *chart, size_t first, size_t end)
{
    double least = NAN;
    double lowest_top = NAN;
    double most = NAN;

    for (size_t line = first; line < end; line++) {
        double top = NAN;

        for (size_t s = 0; s < chart->step_count; s++) {
            const double figure = chart->figures[line * chart->step_count + s];

            if (figure > 0) {
                least = fmin(least, figure);
                top = fmax(top, figure);
            }
        }
        lowest_top = fmin(lowest_top, top);
        most = fmax(most, top);
    }
    if (most > 20 * (chart->unit == XB_IN_NS ? least : lowest_top))
        return (struct axis){true, floor(log10(least)), ceil(log10(most)), 1};

    const double tick = xb_round_tick(most);

    return (struct axis){false, 0, ceil(most / tick) * tick, tick};
}

static struct xb_number_text figure_words(const struct xb_chart *chart, double figure)
{
    return chart->unit == XB_IN_NS ? xb_time_words(figure) : xb_rate_words(figure);
}

static void write_x_tick(struct xb_page *page, double at, const char *label)
{
    xb_html(page,
            "<path class=\"rule\" d=\"M%.1f %dv5\"/>"
            "<text class=\"mid dim\" x=\"%.1f\" y=\"%d\">%s</text>\n",
            at, BOTTOM, at, BOTTOM + 18, label);
}

static bool is_power_of_two(double step)
{
    int exponent;

    return frexp(step, &exponent) == 0.5;
}

/* Labels the steps that there is room for: on a logarithmic axis, the powers of two among them. */
static void write_step_ticks(struct xb_page *page, const struct xb_chart *chart, struct axis x)
{
    double last = -LABEL_ROOM;
    size_t powers = 0;

    for (size_t s = 0; x.log && s < chart->step_count; s++)
        powers += is_power_of_two(chart->steps[s]);
    for (size_t s = 0; s < chart->step_count; s++) {
        const double at = coordinate(x, chart->steps[s], LEFT, RIGHT);

        if (fabs(at - last) < LABEL_ROOM || (powers > 2 && !is_power_of_two(chart->steps[s])))
            continue;
        last = at;
        write_x_tick(page, at, chart->step_labels[s]);
    }
}

/* The unit of the figures' axis, in ns for times, that keeps its ticks short. */
static double unit_of(const struct xb_chart *chart, struct axis y, const char **name)
{
    static const char *const names[] = {"ns", "us", "ms", "s"};
    const double least_tick = y.log ? pow(10, y.low) : y.tick;
    size_t u = 0;

    while (chart->unit == XB_IN_NS && u + 1 < XB_COUNT(names) &&
           least_tick >= pow(1000, (double)u + 1))
        u++;
    *name = chart->unit == XB_IN_NS ? names[u] : xb_unit_name(chart->unit);
    return pow(1000, (double)u);
}

static void write_axes(struct xb_page *page, const struct xb_chart *chart, struct axis x,
                       struct axis y)
{
    const char *unit_name;
    const double unit = unit_of(chart, y, &unit_name);

    for (long t = 0; t <= lround((y.high - y.low) / y.tick); t++) {
        const double value = y.log ? pow(10, y.low + (double)t) : (double)t * y.tick;
        const double at = coordinate(y, value, BOTTOM, TOP);

        xb_html(page,
                "<path class=\"rule\" d=\"M%d %.1fH%d\"/>"
                "<text class=\"end dim\" x=\"%d\" y=\"%.1f\">%s</text>\n",
                LEFT, at, RIGHT, LEFT - 8, at + 4, tick_words(value / unit).text);
    }
    for (long t = 0; chart->is_x_from_zero && (double)t * x.tick <= x.high; t++)
        write_x_tick(page, coordinate(x, (double)t * x.tick, LEFT, RIGHT),
                     tick_words((double)t * x.tick).text);
    if (!chart->is_x_from_zero)
        write_step_ticks(page, chart, x);
    xb_html(
        page,
        "<text x=\"%d\" y=\"12\">%s%s</text><text class=\"mid\" x=\"%d\" y=\"%d\">%s%s</text>\n",
        LEFT, unit_name, y.log ? " (log scale)" : "", (LEFT + RIGHT) / 2, HEIGHT - 6, chart->across,
        x.log ? " (log scale)" : "");
}

static void write_line(struct xb_page *page, const struct xb_chart *chart, size_t line,
                       struct axis x, struct axis y)
{
    const double *figures = chart->figures + line * chart->step_count;
    const size_t steps = XB_LESSER(chart->step_count, MOST_STEPS);

    xb_html(page, "<g class=\"c%zu\"><path class=\"line\" d=\"", line % STYLES);
    for (size_t s = 0; s < steps; s++)
        if (figures[s] > 0)
            xb_html(page, "%s%.1f %.1f", s > 0 && figures[s - 1] > 0 ? "L" : "M",
                    coordinate(x, chart->steps[s], LEFT, RIGHT),
                    coordinate(y, figures[s], BOTTOM, TOP));
    xb_html(page, "\"/>\n");
    for (size_t s = 0; s < steps; s++) {
        /* A figure between two gaps has no line to show it. */
        const bool alone = !(s > 0 && figures[s - 1] > 0) && !(s + 1 < steps && figures[s + 1] > 0);

        if (figures[s] > 0 && (steps <= MOST_DOTS || alone))
            xb_html(page,
                    "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"3\">"
                    "<title>%s at %s: %s</title></circle>\n",
                    coordinate(x, chart->steps[s], LEFT, RIGHT),
                    coordinate(y, figures[s], BOTTOM, TOP), chart->line_labels[line],
                    chart->step_labels[s], figure_words(chart, figures[s]).text);
    }
    xb_html(page, "</g>\n");
}

void xb_html_chart(struct xb_page *page, const struct xb_chart *chart)
{
    const size_t lines = XB_LESSER(chart->line_count, MOST_LINES);
    const struct axis x = x_axis(chart);

    for (size_t first = 0; first < lines; first += STYLES) {
        const size_t end = XB_LESSER(first + STYLES, lines);
        const struct axis y = y_axis(chart, first, end);

        if (!isfinite(y.high))
            continue;
        xb_html(page,
                "<div class=\"scroll\"><svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" "
                "aria-label=\"Line chart\">\n",
                WIDTH, HEIGHT);
        write_axes(page, chart, x, y);
        for (size_t line = first; line < end; line++)
            write_line(page, chart, line, x, y);
        xb_html(page, "</svg></div><p class=\"legend\">");
        for (size_t line = first; line < end; line++)
            if (chart->line_labels[line][0])
                xb_html(page,
                        "<span><svg width=\"40\" height=\"10\"><path class=\"line c%zu\" "
                        "d=\"M0 5h40\"/></svg> %s</span>",
                        line % STYLES, chart->line_labels[line]);
        xb_html(page, "</p>\n");
    }
    xb_html_cap(page, lines, chart->line_count, "lines");
    xb_html_cap(page, MOST_STEPS, chart->step_count, "steps");
}
