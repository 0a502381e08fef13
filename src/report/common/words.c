#include "report/common/words.h"

#include <math.h>

#include "base/text.h"

static struct xb_number_text figure_words(double value, int decimals, const char *unit)
{
    struct xb_number_text words = {"-"};

    if (isfinite(value))
        xb_format(words.text, sizeof words.text, "%.*f%s", decimals, value, unit);
    return words;
}

struct xb_number_text xb_rate_words(double gb_per_s)
{
    int decimals = 2;

    /* A slow rate keeps three digits, rather than reading as zero. */
    while (decimals < 6 && gb_per_s > 0 && gb_per_s * pow(10, decimals) < 99.5)
        decimals++;
    return figure_words(gb_per_s, decimals, "");
}

struct xb_number_text xb_time_words(double ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    double value = ns;
    size_t unit = 0;

    /* The limits lie where rounding to four digits would carry into a fifth. */
    while (unit + 1 < XB_COUNT(units) && fabs(value) >= 999.95) {
        value /= 1000;
        unit++;
    }
    return figure_words(value,
                        fabs(value) < 9.9995   ? 3
                        : fabs(value) < 99.995 ? 2
                                               : 1,
                        units[unit]);
}

struct xb_number_text xb_percent_words(double share)
{
    return figure_words(share * 100, share < 0.9995 ? 1 : 0, "%");
}

struct xb_number_text xb_estimated_size_words(double bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB"};
    size_t unit = 0;

    for (; unit + 1 < XB_COUNT(units) && bytes >= 1024; unit++)
        bytes /= 1024;
    return figure_words(bytes, unit > 0 ? 1 : 0, units[unit]);
}
