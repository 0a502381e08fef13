/* A session with a pretend GPU, and a test prepared on it. */
#ifndef XB_TESTS_ENGINE_FIXTURE_H
#define XB_TESTS_ENGINE_FIXTURE_H

#include "engine/measure/test_context.h"
#include "unit.h"

/* Its GPU memory is host memory. It has no runner, and counts what it is asked to do. */
struct xb_backend {
    struct xb_backend_ops ops;
    size_t room_bytes; /* allocations fail beyond this */
    size_t held_bytes;
    size_t peak_bytes;
    int allocations;
    int pinned;
    int writes;
    int comparisons;
    int copies;
    int flushes[2]; /* by GPU */
    bool refuses_pins;
    bool stuck;
};

struct bench {
    struct xb_backend gpu;
    xb_session *session;
    xb_plan *plan;
    xb_result *result;
    struct xb_test_context context;
    xb_error error;
};

/* Fails with the error's own words. */
#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if ((call) != XB_OK) {                                                                     \
            fail_msg("%s: %s", #call, (error)->message);                                           \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* `words` is like "iterations=2 warmups=0". The back end is none. */
xb_settings *settings_of(const char *words);

/* Set-up and tear-down of a struct bench. */
int bench_open(void **state);
int bench_close(void **state);
#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_open, bench_close)

/* Opens bench->context on a config line that gives its sizes, in place of any earlier one. */
void bench_prepare(struct bench *bench, const char *line, const char *settings);

#endif
