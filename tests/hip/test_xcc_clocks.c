#include "unit.h"

#include "plugins/gpu/runner/queue.h"

/* The clocks step by 10 ns, and the anchor's read ORIGIN at the release. */
enum { ORIGIN = 5000000, TICKS_PER_US = 100, BLOCKS = 3 };

struct microseconds {
    int64_t start, end;
};

/* Block b runs on XCC b, whose clock is skews[b] ahead of the anchor's. */
static void check(struct microseconds events, const int64_t skews[BLOCKS],
                  const struct microseconds ran[BLOCKS], const struct microseconds wanted[BLOCKS])
{
    static struct xb_backend backend = {.gpus.gpus[0].xcc_count = 8};
    const struct xb_queue queue = {
        .backend = &backend,
        .start = (rt_event)&backend,
        .events = {(double)events.start * 1000, (double)events.end * 1000},
        .anchor = {.tick = ORIGIN, .tick_ns = 10},
    };
    struct xb_kernel_record records[BLOCKS];

    for (uint32_t b = 0; b < BLOCKS; b++)
        records[b] = (struct xb_kernel_record){
            .start_tick = (uint64_t)(ORIGIN + (ran[b].start + skews[b]) * TICKS_PER_US),
            .end_tick = (uint64_t)(ORIGIN + (ran[b].end + skews[b]) * TICKS_PER_US),
            .unit = 1000 * b + 255};
    xb_align_kernel_records(&queue, records, BLOCKS);
    for (uint32_t b = 0; b < BLOCKS; b++) {
        assert_int_equal(records[b].start_tick, ORIGIN + wanted[b].start * TICKS_PER_US);
        assert_int_equal(records[b].end_tick, ORIGIN + wanted[b].end * TICKS_PER_US);
    }
}

static void clocks_that_fit_the_events_are_believed(void **state)
{
    const struct microseconds ran[] = {{7, 100}, {60, 207}, {8, 90}};

    (void)state;
    check((struct microseconds){2, 204}, (int64_t[]){0, 0, 0}, ran, ran);
}

static void skew_is_removed_whichever_clock_the_anchor_has(void **state)
{
    const struct microseconds ran[] = {{5, 100}, {5, 105}, {5, 90}};
    const struct microseconds events = {5, 110};

    (void)state;
    check(events, (int64_t[]){0, 3000, -2000}, ran, ran);
    check(events, (int64_t[]){0, 6, 0}, ran, ran);
    check(events, (int64_t[]){4000, 4000, 4000}, ran, ran);
    check(events, (int64_t[]){-4000, -4000, -4000}, ran, ran);
}

static void an_xcc_that_was_held_up_does_not_shorten_the_launch(void **state)
{
    (void)state;
    check((struct microseconds){0, 310}, (int64_t[]){0, 3000, 0},
          (struct microseconds[]){{0, 90}, {200, 300}, {0, 95}},
          (struct microseconds[]){{0, 90}, {200, 300}, {0, 95}});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clocks_that_fit_the_events_are_believed),
        cmocka_unit_test(skew_is_removed_whichever_clock_the_anchor_has),
        cmocka_unit_test(an_xcc_that_was_held_up_does_not_shorten_the_launch),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
