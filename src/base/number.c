#include "base/number.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "base/typed.h"

enum { MAX_LIST_ITEMS = 1 << 16 };

/* ---- Reading ---- */

/* The take functions consume what they name from the front of `rest`, if it is there. */
static bool take_one_of(struct xb_typed *rest, const char *characters)
{
    if (rest->start == rest->end || !strchr(characters, *rest->start))
        return false;
    rest->start++;
    return true;
}

static struct xb_typed take_digits(struct xb_typed *rest)
{
    const char *start = rest->start;

    while (take_one_of(rest, "0123456789"))
        continue;
    return (struct xb_typed){start, rest->start};
}

/* "1", "1.5", ".5" or "1."; false if there is no digit. */
static bool take_decimal(struct xb_typed *rest, struct xb_typed *whole, struct xb_typed *fraction)
{
    *whole = take_digits(rest);
    take_one_of(rest, ".");
    *fraction = take_digits(rest);
    return xb_typed_length(*whole) + xb_typed_length(*fraction) > 0;
}

/* False if the value is above `most`. */
static bool value_of(struct xb_typed digits, uint64_t most, uint64_t *value)
{
    *value = 0;
    for (const char *at = digits.start; at < digits.end; at++)
        if (__builtin_mul_overflow(*value, 10u, value) ||
            __builtin_add_overflow(*value, (unsigned)(*at - '0'), value))
            return false;
    return *value <= most;
}

xb_status xb_parse_integer(const char *text, int64_t *value, xb_error *error)
{
    const struct xb_typed typed = xb_typed_of(text);
    struct xb_typed rest = typed;
    const bool negative = take_one_of(&rest, "+-") && *typed.start == '-';
    const struct xb_typed digits = take_digits(&rest);
    uint64_t magnitude;

    if (xb_typed_length(digits) == 0 || xb_typed_length(rest) > 0)
        return xb_typed_refuse(typed, "is not a whole number", error);
    if (!value_of(digits, (uint64_t)INT64_MAX + negative, &magnitude))
        return xb_typed_refuse(typed, "is too large", error);
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return XB_OK;
}

/* strtod alone would also take "nan", "inf" and hexadecimal. */
static bool is_real(struct xb_typed rest)
{
    struct xb_typed whole;
    struct xb_typed fraction;

    take_one_of(&rest, "+-");
    if (!take_decimal(&rest, &whole, &fraction))
        return false;
    if (take_one_of(&rest, "eE")) {
        take_one_of(&rest, "+-");
        if (xb_typed_length(take_digits(&rest)) == 0)
            return false;
    }
    return xb_typed_length(rest) == 0;
}

xb_status xb_parse_real(const char *text, double *value, xb_error *error)
{
    const struct xb_typed typed = xb_typed_of(text);

    if (!is_real(typed))
        return xb_typed_refuse(typed, "is not a number", error);

    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);

    if (!plain)
        return XB_OUT_OF_MEMORY(error);

    const double parsed = strtod_l(typed.start, NULL, plain);

    freelocale(plain);
    if (!isfinite(parsed))
        return xb_typed_refuse(typed, "is too large", error);
    *value = parsed;
    return XB_OK;
}

/* False unless `suffix` is empty, "B", or a unit's letter with or without "i" and "B". */
static bool read_unit(struct xb_typed suffix, unsigned *shift)
{
    static const char *const letters[] = {"kK", "mM", "gG", "tT"};

    *shift = 0;
    for (unsigned i = 0; i < XB_COUNT(letters) && *shift == 0; i++) {
        if (take_one_of(&suffix, letters[i])) {
            *shift = 10 * (i + 1);
            take_one_of(&suffix, "iI");
        }
    }
    take_one_of(&suffix, "bB");
    return xb_typed_length(suffix) == 0;
}

/*
 * Multiplies the fraction 0.digits by 2^shift, and returns false unless the product is whole. It
 * works from the last digit, since a whole product is whole at every step from there.
 */
static bool scale_fraction(struct xb_typed digits, unsigned shift, uint64_t *bytes)
{
    *bytes = 0;
    for (const char *at = digits.end; at > digits.start; at--) {
        const uint64_t tenfold = ((uint64_t)(at[-1] - '0') << shift) + *bytes;

        if (tenfold % 10 != 0)
            return false;
        *bytes = tenfold / 10;
    }
    return true;
}

/* Returns what is wrong with the size, or NULL. */
static const char *read_size(struct xb_typed rest, uint64_t *bytes)
{
    const bool negative = take_one_of(&rest, "-");
    struct xb_typed whole;
    struct xb_typed fraction;
    unsigned shift;
    uint64_t units;
    uint64_t odd_bytes;

    if (!take_decimal(&rest, &whole, &fraction))
        return "is not a size: it does not start with a number";
    if (negative)
        return "is not a size: it is negative";
    if (take_one_of(&rest, ","))
        return "is not a size: write decimals with a point, and thousands with no separator";
    if (xb_typed_is(whole, "0") && take_one_of(&rest, "xX"))
        return "is not a size: write it in decimal, not hexadecimal";
    if (!read_unit(xb_typed_between(rest.start, rest.end), &shift))
        return "is not a size: its unit is not B, K, M, G or T";
    if (!scale_fraction(fraction, shift, &odd_bytes))
        return "is not a whole number of bytes";
    if (!value_of(whole, (XB_MAX_BYTES - odd_bytes) >> shift, &units))
        return "is too large: a size is at most 1024T";
    *bytes = (units << shift) + odd_bytes;
    return NULL;
}

xb_status xb_parse_size(const char *text, uint64_t *bytes, xb_error *error)
{
    const struct xb_typed typed = xb_typed_of(text);
    const char *fault = read_size(typed, bytes);

    if (!fault)
        return XB_OK;
    xb_typed_refuse(typed, fault, error);
    xb_error_hint(error, "sizes look like 4096, 64M, 64MiB or 1.5G, and 1K is 1024 bytes");
    return XB_ERROR_INPUT;
}

struct range {
    uint64_t first;
    uint64_t last;
};

/* "7", "3-8" or "3..8", within `bounds`. */
static xb_status read_range(struct xb_typed item, struct range bounds, struct range *range,
                            xb_error *error)
{
    struct xb_typed rest = item;
    const struct xb_typed first = take_digits(&rest);
    struct xb_typed last = first;

    rest = xb_typed_between(rest.start, rest.end);

    const size_t dots = xb_typed_length(rest) > 2 && strncmp(rest.start, "..", 2) == 0 ? 2 : 0;

    if (dots > 0 || take_one_of(&rest, "-")) {
        rest = xb_typed_between(rest.start + dots, rest.end);
        last = take_digits(&rest);
    }
    if (xb_typed_length(first) == 0 || xb_typed_length(last) == 0 || xb_typed_length(rest) > 0)
        return xb_typed_refuse(item, "is neither a whole number from 0 up nor a range such as 3-8",
                               error);
    if (!value_of(first, bounds.last, &range->first) ||
        !value_of(last, bounds.last, &range->last) || range->first < bounds.first)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s is outside %" PRIu64 " to %" PRIu64,
                       xb_typed_quote(item).text, bounds.first, bounds.last);
    if (range->first > range->last)
        return xb_typed_refuse(item, "runs backwards", error);
    return XB_OK;
}

/* The caller frees the items, even after a failure. */
static xb_status read_list(struct xb_typed typed, struct range bounds, struct xb_integer_list *list,
                           xb_error *error)
{
    size_t capacity = 0;

    for (const char *start = typed.start; start <= typed.end;) {
        const char *comma = strchr(start, ',');
        const char *end = comma ? comma : typed.end;
        const struct xb_typed item = xb_typed_between(start, end);
        struct range range = {0};

        if (xb_typed_length(item) == 0)
            return xb_typed_refuse(typed, "has an empty item", error);
        XB_TRY(read_range(item, bounds, &range, error));
        if (range.last - range.first >= MAX_LIST_ITEMS - list->count)
            return XB_FAIL(error, XB_ERROR_INPUT, "%s has more than %d items",
                           xb_typed_quote(typed).text, MAX_LIST_ITEMS);
        for (uint64_t value = range.first; value <= range.last; value++) {
            if (!XB_RESERVE(list->items, capacity, list->count + 1))
                return XB_OUT_OF_MEMORY(error);
            list->items[list->count++] = (int64_t)value;
        }
        start = end + 1;
    }
    return XB_OK;
}

xb_status xb_parse_integer_list(const char *text, int64_t min, int64_t max,
                                struct xb_integer_list *list, xb_error *error)
{
    const struct range bounds = {(uint64_t)min, (uint64_t)max};
    struct xb_integer_list made = {0};
    const xb_status status = read_list(xb_typed_of(text), bounds, &made, error);

    if (status == XB_OK)
        *list = made;
    else
        free(made.items);
    return status;
}

/* ---- Writing ---- */

/* Unit n is 2^(10 n) bytes. */
static const char *const unit_letters[] = {"", "K", "M", "G", "T"};

static uint64_t hundredths_of_unit(uint64_t bytes, unsigned unit)
{
    const uint64_t each = UINT64_C(1) << (unit * 10);

    return bytes / each * 100 + (bytes % each * 100 + each / 2) / each;
}

struct xb_number_text xb_size_words(uint64_t bytes)
{
    struct xb_number_text words;

    if (bytes == 0 || (bytes < 1024 * 1024 && bytes % 1024 != 0)) {
        xb_format(words.text, sizeof words.text, "%" PRIu64 " B", bytes);
        return words;
    }

    unsigned unit = 1;

    while (unit + 1 < XB_COUNT(unit_letters) && hundredths_of_unit(bytes, unit) >= 1024 * 100)
        unit++;

    const uint64_t hundredths = hundredths_of_unit(bytes, unit);
    const int shown = hundredths % 10 != 0 ? 3 : hundredths % 100 != 0 ? 2 : 0;
    char decimals[sizeof ".00"];

    xb_format(decimals, sizeof decimals, ".%02" PRIu64, hundredths % 100);
    xb_format(words.text, sizeof words.text, "%" PRIu64 "%.*s %siB", hundredths / 100, shown,
              decimals, unit_letters[unit]);
    return words;
}

struct xb_number_text xb_size_words_beside(uint64_t bytes, uint64_t other)
{
    struct xb_number_text words = xb_size_words(bytes);

    if (strcmp(words.text, xb_size_words(other).text) == 0)
        xb_format(words.text, sizeof words.text, "%" PRIu64 " bytes", bytes);
    return words;
}

struct xb_number_text xb_size_token(uint64_t bytes)
{
    struct xb_number_text token;
    unsigned unit = 0;

    for (; unit + 1 < XB_COUNT(unit_letters) && bytes > 0 && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    xb_format(token.text, sizeof token.text, "%" PRIu64 "%s", bytes, unit_letters[unit]);
    return token;
}

struct xb_number_text xb_real_token(double value)
{
    struct xb_number_text token;

    xb_format(token.text, sizeof token.text, "%.15g", value);

    /* Whatever follows the whole part, up to the next digit, is the locale's decimal point. */
    char *point = token.text + strspn(token.text, "-0123456789");

    if (*point != '\0' && *point != 'e') {
        const char *decimals = point + strcspn(point, "0123456789");

        *point = '.';
        memmove(point + 1, decimals, strlen(decimals) + 1);
    }
    return token;
}
