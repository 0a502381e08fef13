/* Figures rounded for people. One that is not finite was not measured, and reads "-". */
#ifndef XB_REPORT_COMMON_WORDS_H
#define XB_REPORT_COMMON_WORDS_H

#include "base/number.h"

struct xb_number_text xb_rate_words(double gb_per_s);        /* "1390.25", "0.0123" */
struct xb_number_text xb_time_words(double ns);              /* "1.334 ms", "850.0 ns" */
struct xb_number_text xb_percent_words(double share);        /* "0.4%", "250%" */
struct xb_number_text xb_estimated_size_words(double bytes); /* "97.7 KiB", "512 B" */

#endif
