/* Numbers and sizes as people type them. Nothing here depends on the locale. */
#ifndef XB_BASE_NUMBER_H
#define XB_BASE_NUMBER_H

#include "base/error.h"

/* 1 PiB: far above any memory, and low enough that sums of sizes cannot overflow. */
#define XB_MAX_BYTES (UINT64_C(1) << 50)

/*
 * Each parser takes the whole of `text`, apart from blanks around it. Junk is XB_ERROR_INPUT, with
 * a message that quotes it and has no position.
 */
xb_status xb_parse_integer(const char *text, int64_t *value, xb_error *error);
/* Finite decimals only: "2", "-0.5", "1e-3". */
xb_status xb_parse_real(const char *text, double *value, xb_error *error);
/* "4096", "64M", "64 MB", "64MiB", "1.5g", up to T: all binary, and a whole number of bytes. */
xb_status xb_parse_size(const char *text, uint64_t *bytes, xb_error *error);

/* Owns `items`; free it with free(). */
struct xb_integer_list {
    int64_t *items;
    size_t count;
};

/* "3-8,16" or "3..8,16", in the order written. Items lie in [min, max]; min is not negative. */
xb_status xb_parse_integer_list(const char *text, int64_t min, int64_t max,
                                struct xb_integer_list *list, xb_error *error);

/* Returned by value, so that it can stand in a printf argument list as xb_size_words(n).text. */
struct xb_number_text {
    char text[32];
};

/* For people, rounded if need be: "64 MiB", "1.5 GiB", "2600 B". */
struct xb_number_text xb_size_words(uint64_t bytes);
/* The same, but "1048577 bytes" if rounding would make it look like `other`. */
struct xb_number_text xb_size_words_beside(uint64_t bytes, uint64_t other);
/* For xb_parse_size, exact: "64M", "1536M", "2600". */
struct xb_number_text xb_size_token(uint64_t bytes);
/* For xb_parse_real, to 15 significant digits: "60", "0.25", "1e-06". */
struct xb_number_text xb_real_token(double value);

#endif
