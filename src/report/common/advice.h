/* Advice as text and HTML show it. */
#ifndef XB_REPORT_COMMON_ADVICE_H
#define XB_REPORT_COMMON_ADVICE_H

#include "result/result.h"

/* All of it lies in the arena. It has no sentences if the result has no advice. */
struct xb_advice_words {
    const char *title;
    /* Topics that were not measured for one reason share a sentence. */
    const char **sentences;
    size_t count;
    size_t gains; /* how many of the first sentences advise something */
};

struct xb_advice_words xb_advice_words_of(const struct xb_result *result, struct xb_arena *arena);

#endif
