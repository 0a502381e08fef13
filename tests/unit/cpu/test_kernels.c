#include "unit.h"

#include "base/random.h"
#include "engine/executors/cpu/kernels.h"
#include "model/pattern.h"

enum {
    GUARD_WORDS = 32,
    /* Two of the kernels' 252 KiB tiles, and more. */
    LONG_WORDS = 140000,
    BUFFER_WORDS = LONG_WORDS + 4096,
    GUARD = 0x5A5A5A5A,
    FILL = 0x7F812345 /* a signalling NaN, which arithmetic would change */
};

static _Alignas(64) uint32_t sources[XB_MAX_ENDPOINTS][BUFFER_WORDS];
static _Alignas(64) uint32_t destinations[XB_MAX_ENDPOINTS][BUFFER_WORDS];

struct trial {
    uint32_t sources;
    uint32_t destinations;
    size_t first;
    size_t count;
    bool streaming;
    enum xb_cpu_walk walk;
};

/* Any bits where nothing is added; otherwise magnitudes so mixed that the order of adding shows. */
static uint32_t random_word(const struct trial *trial, uint64_t *seed)
{
    const uint32_t bits = (uint32_t)xb_random(seed);

    if (trial->sources < 2 || trial->destinations == 0)
        return bits % 8 == 0 ? bits | 0x7F800000u : bits;
    return (bits & 0x87FFFFFFu) | 0x38000000u;
}

static uint32_t expected_word(const struct trial *trial, size_t at)
{
    if (at < trial->first || at >= trial->first + trial->count)
        return GUARD;
    if (trial->sources < 2)
        return trial->sources == 0 ? FILL : sources[0][at];

    float sum = xb_bits_float(sources[0][at]);

    for (uint32_t s = 1; s < trial->sources; s++)
        sum += xb_bits_float(sources[s][at]);
    return xb_float_bits(sum);
}

static void check(const struct xb_cpu_instructions *kernel, struct trial trial, uint64_t *seed)
{
    const size_t end = trial.first + trial.count + GUARD_WORDS;
    struct xb_cpu_task task = {.source_count = trial.sources,
                               .destination_count = trial.destinations,
                               .fill_word = FILL,
                               .walk = trial.walk,
                               .streaming = trial.streaming && kernel->can_stream};
    uint32_t checksum = 0;

    for (uint32_t s = 0; s < trial.sources; s++) {
        task.sources[s] = sources[s];
        for (size_t at = 0; at < end; at++)
            sources[s][at] = random_word(&trial, seed);
        for (size_t i = 0; i < trial.count; i++)
            checksum += sources[s][trial.first + i];
    }
    for (uint32_t d = 0; d < trial.destinations; d++)
        task.destinations[d] = memset(destinations[d], GUARD & 0xFF, end * XB_WORD_BYTES);

    assert_int_equal(xb_cpu_run(kernel, &task, trial.first, trial.count),
                     trial.destinations == 0 ? checksum : 0);
    xb_cpu_fence();
    for (size_t at = 0; at < end && trial.destinations > 0; at++) {
        const uint32_t expected = expected_word(&trial, at);

        for (uint32_t d = 0; d < trial.destinations; d++)
            if (destinations[d][at] != expected)
                fail_msg("%u to %u, %zu words from %zu, streaming %d: word %zu is %08x, not %08x",
                         trial.sources, trial.destinations, trial.count, trial.first,
                         trial.streaming, at, destinations[d][at], expected);
    }
}

static void check_short_trials(const struct xb_cpu_instructions *kernel, uint64_t *seed)
{
    for (int i = 0; i < 600; i++) {
        const uint64_t choices = i % 4 == 0 ? XB_MAX_ENDPOINTS + 1 : 3;
        struct trial trial;

        trial.sources = (uint32_t)xb_random_below(seed, choices);
        trial.destinations = (uint32_t)xb_random_below(seed, choices);
        trial.first = GUARD_WORDS + xb_random_below(seed, 32);
        trial.count = xb_random_below(seed, i % 3 == 0 ? 20 : 700);
        trial.streaming = xb_random_below(seed, 2) == 1;
        trial.walk = (enum xb_cpu_walk)xb_random_below(seed, XB_CPU_WALKS);
        if (trial.sources + trial.destinations > 0)
            check(kernel, trial, seed);
    }
}

static void check_long_trials(const struct xb_cpu_instructions *kernel, uint64_t *seed)
{
    static const uint32_t shapes[][2] = {{0, 1}, {1, 0}, {2, 0}, {1, 1}, {1, 2}, {2, 1}, {3, 2}};

    for (size_t i = 0; i < 2 * XB_COUNT(shapes); i++) {
        struct trial trial = {shapes[i / 2][0], shapes[i / 2][1], .streaming = i % 2 == 1};

        trial.first = GUARD_WORDS + xb_random_below(seed, 16);
        trial.count = LONG_WORDS - xb_random_below(seed, 1000);
        for (trial.walk = 0; trial.walk < XB_CPU_WALKS; trial.walk++)
            check(kernel, trial, seed);
    }
}

static void check_kernel(enum xb_cpu_kernel choice, const char *name)
{
    const struct xb_cpu_instructions *kernel = xb_cpu_choose_kernel(choice);
    uint64_t seed = 1 + choice;

    if (!kernel) {
        print_message("this CPU lacks %s\n", name);
        skip();
        return;
    }
    assert_string_equal(kernel->name, name);
    assert_int_equal(kernel->can_stream, choice != XB_CPU_PORTABLE);
    check_short_trials(kernel, &seed);
    check_long_trials(kernel, &seed);
}

static void portable_matches_scalar_arithmetic(void **state)
{
    (void)state;
    require(xb_cpu_choose_kernel(XB_CPU_PORTABLE));
    check_kernel(XB_CPU_PORTABLE, "portable");
}

static void neon_matches_scalar_arithmetic(void **state)
{
    (void)state;
    check_kernel(XB_CPU_NEON, "neon");
}

static void avx2_matches_scalar_arithmetic(void **state)
{
    (void)state;
    check_kernel(XB_CPU_AVX2, "avx2");
}

static void avx512_matches_scalar_arithmetic(void **state)
{
    (void)state;
    check_kernel(XB_CPU_AVX512, "avx512");
}

static void the_default_is_the_widest_available(void **state)
{
    const struct xb_cpu_instructions *widest = NULL;

    (void)state;
    for (int choice = XB_CPU_PORTABLE; choice <= XB_CPU_AVX512; choice++)
        if (xb_cpu_choose_kernel(choice))
            widest = xb_cpu_choose_kernel(choice);
    assert_ptr_equal(xb_cpu_choose_kernel(XB_AUTO), widest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_matches_scalar_arithmetic),
        cmocka_unit_test(neon_matches_scalar_arithmetic),
        cmocka_unit_test(avx2_matches_scalar_arithmetic),
        cmocka_unit_test(avx512_matches_scalar_arithmetic),
        cmocka_unit_test(the_default_is_the_widest_available),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
