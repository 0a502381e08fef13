/* Results made by hand, with figures that can be worked out on paper. */
#ifndef XB_TESTS_REPORT_SAMPLE_H
#define XB_TESTS_REPORT_SAMPLE_H

#include "result/result.h"

/* Quotes, a comma, a newline, a terminal command and a byte that is not UTF-8, after a "=". */
#define AWKWARD_TEXT "=a,\"b\"\n\x1b[2J\xff"

/*
 * No tests yet. The machine has nodes 0 and 4 (the second without cores) and two GPUs, of which
 * only the first can address the other.
 */
struct xb_result *sample_result(enum xb_result_kind kind);

/* Appends 1 MiB G0->G0->G1, G0G1->G0->N and C0->C0->C0, or the first `count` of them. */
struct xb_test_result *sample_add_test(struct xb_result *result, const char *name, size_t count);

/*
 * Gives each transfer and executor times of 3, 1, 2, 5 and 4 times 1024 ns, and the whole test
 * twice those. So a transfer's median is 3072 ns, or 341.33 GB/s.
 */
void sample_measure(struct xb_result *result, struct xb_test_result *test);

/* A run of one measured test, named "mixed", with all three transfers. */
struct xb_result *sample_run(void);

/* The whole report, to free(). Destroys the result. */
char *sample_render(struct xb_result *result, const char *format);

#endif
