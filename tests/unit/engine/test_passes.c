/* The times here are made up, by a model of a host link that was fitted to H100 and H200 hosts. */
#include "unit.h"

#include "base/random.h"
#include "engine/measure/passes.h"

enum { UP, DOWN, MIB = 1 << 20 };

/* Rates are GB/s. Each byte that is uploaded takes 0.3 of one from the way to the host. */
struct link {
    double most_up;
    double to_host;
    double noise; /* the most by which a run is slowed, as a fraction */
    uint64_t seed;
    double split; /* that was chosen */
};

static double bytes_of(const struct xb_timing *timing)
{
    return (double)timing->bytes * timing->passes;
}

static void time_pair(struct link *link, struct xb_timing *pair)
{
    const double split = fmin(fmax(bytes_of(&pair[DOWN]) / bytes_of(&pair[UP]), 0.75), 4 / 3.0);
    const double up_rate = fmin(link->most_up, link->to_host / (split + 0.3));
    const double both_ns = fmin(bytes_of(&pair[UP]), bytes_of(&pair[DOWN]) / split) / up_rate;
    const double slowing = 1 + link->noise * (double)xb_random_below(&link->seed, 1000) / 1000;

    pair[UP].ns = slowing * (both_ns + (bytes_of(&pair[UP]) - both_ns * up_rate) / link->most_up);
    pair[DOWN].ns =
        slowing * (both_ns + (bytes_of(&pair[DOWN]) - both_ns * up_rate * split) / link->to_host);
}

/* A transfer that is left over from the pairs moves a byte a nanosecond. */
static xb_status run(void *state, bool is_brief, struct xb_timings *timings, xb_error *error)
{
    struct link *link = state;

    (void)is_brief;
    (void)error;
    for (size_t t = 0; t < timings->count; t += 2) {
        if (t + 1 < timings->count)
            time_pair(link, &timings->items[t]);
        else
            timings->items[t].ns = bytes_of(&timings->items[t]);
    }
    return XB_OK;
}

static void find_passes(struct link *link, struct xb_timing *items, size_t count,
                        uint32_t least_passes)
{
    const struct xb_pass_search search = {least_passes, run, link};
    struct xb_timings timings = {items, count};
    xb_error error;

    for (uint32_t t = 0; t < count; t++)
        items[t] = (struct xb_timing){.number = t,
                                      .passes = least_passes,
                                      .bytes = items[t].bytes,
                                      .follows = t % 2 == DOWN,
                                      .leader = t - 1};
    require(run(link, false, &timings, &error) == XB_OK);
    require(xb_find_passes(&search, &timings, &link->split, &error) == XB_OK);
    assert_true(xb_timings_gap(&timings) <= 0.05);
}

static void assert_passes(struct link *link, uint32_t up, uint32_t down)
{
    struct xb_timing pair[] = {{.bytes = MIB}, {.bytes = MIB}};

    find_passes(link, pair, 2, 1);
    assert_int_equal(pair[UP].passes, up);
    assert_int_equal(pair[DOWN].passes, down);
    assert_near(link->split, (double)down / up, 1e-6);
}

static void a_link_that_is_full_towards_the_host_favours_the_upload(void **state)
{
    (void)state;
    assert_passes(&(struct link){.most_up = 31, .to_host = 23.4}, 4, 3);
}

static void a_slow_upload_leaves_more_to_the_download(void **state)
{
    (void)state;
    assert_passes(&(struct link){.most_up = 35, .to_host = 46}, 1, 1);
    assert_passes(&(struct link){.most_up = 25, .to_host = 46}, 3, 4);
}

static void noise_does_not_move_a_link_at_its_full_rate_from_an_even_split(void **state)
{
    struct link link = {.most_up = 45, .to_host = 53.3, .noise = 0.06};

    (void)state;
    for (int attempt = 0; attempt < 100; attempt++)
        assert_passes(&link, 1, 1);
}

static void every_pair_gets_the_split_whatever_its_sizes(void **state)
{
    struct xb_timing items[] = {
        {.bytes = MIB}, {.bytes = MIB / 16}, {.bytes = MIB / 5}, {.bytes = MIB}};

    (void)state;
    find_passes(&(struct link){.most_up = 31, .to_host = 23.4}, items, XB_COUNT(items), 2);
    for (size_t t = 0; t < XB_COUNT(items); t += 2)
        assert_near(bytes_of(&items[t + DOWN]) / bytes_of(&items[t + UP]), 0.75, 0.04);
}

static void a_pair_beside_another_transfer_is_only_matched_to_it(void **state)
{
    struct xb_timing items[] = {
        {.bytes = 18 * (uint64_t)MIB}, {.bytes = 18 * (uint64_t)MIB}, {.bytes = 2 * (uint64_t)MIB}};
    struct link link = {.most_up = 31, .to_host = 23.4};

    (void)state;
    find_passes(&link, items, XB_COUNT(items), 1);
    assert_int_equal(items[UP].passes, 2);
    assert_int_equal(items[DOWN].passes, 2);
    assert_int_equal(items[2].passes, 1);
    assert_near(link.split, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_that_is_full_towards_the_host_favours_the_upload),
        cmocka_unit_test(a_slow_upload_leaves_more_to_the_download),
        cmocka_unit_test(noise_does_not_move_a_link_at_its_full_rate_from_an_even_split),
        cmocka_unit_test(every_pair_gets_the_split_whatever_its_sizes),
        cmocka_unit_test(a_pair_beside_another_transfer_is_only_matched_to_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
