#include "unit.h"

#include "engine/executors/cpu/pattern.h"
#include "fixture.h"

/* The size is enough for several threads, and is no multiple of any chunk or tile. */
enum { LARGE_WORDS = 1300003, GUARD = 0x5A5A5A5A };

static uint32_t storage[LARGE_WORDS + 2];
static uint32_t *const words = storage + 1;
static struct toy toy;

static int set_up(void **state)
{
    (void)state;
    toy_start(&toy);
    toy_add_real_cpus(&toy, TOY_CPUS);
    return 0;
}

static struct xb_pattern_match compare(const struct xb_pattern *pattern, struct xb_words buffer)
{
    return xb_cpu_compare_pattern(&toy.machine, 0, pattern, buffer);
}

static void check(int node, const struct xb_pattern *pattern, uint64_t first, uint64_t count)
{
    const struct xb_words buffer = {words, first, count};
    uint32_t checksum = 0;

    memset(storage, GUARD & 0xFF, (count + 2) * XB_WORD_BYTES);
    xb_cpu_write_pattern(&toy.machine, node, pattern, buffer);
    for (uint64_t i = 0; i < count; i++) {
        require(words[i] == xb_pattern_word(pattern, first + i));
        checksum += words[i];
    }
    assert_int_equal(storage[0], GUARD);
    assert_int_equal(words[count], GUARD);

    const struct xb_pattern_match found =
        xb_cpu_compare_pattern(&toy.machine, node, pattern, buffer);

    assert_int_equal(found.wrong_words, 0);
    assert_int_equal(found.checksum, checksum);
}

static void every_kind_agrees_with_the_definition(void **state)
{
    static const uint32_t source_counts[] = {0, 1, 2, XB_MAX_ENDPOINTS};
    static const uint64_t firsts[] = {0, 509, (UINT64_C(1) << 32) - 700, UINT64_C(5) << 32};
    static const uint64_t counts[] = {0, 1, 1500};
    struct xb_pattern pattern = {.transfer = 7,
                                 .first_source = 3,
                                 .byte_count = 3,
                                 .bytes = (const uint8_t *)"\x12\x34\x41",
                                 .line_percent = {20, 20, 20, 20, 20}};

    (void)state;
    for (int kind = XB_PATTERN_HASHED; kind <= XB_PATTERN_COMPRESSIBLE; kind++) {
        for (size_t s = 0; s < 2 * XB_COUNT(source_counts); s++) {
            pattern.kind = (enum xb_pattern_kind)kind;
            pattern.source_count = source_counts[s / 2];
            pattern.flip = s % 2 == 0 ? 0 : ~0u;
            /* Sums of random bits hold NaNs, whose payload is the compiler's choice. */
            if (kind == XB_PATTERN_COMPRESSIBLE && pattern.source_count > 1)
                continue;
            for (size_t f = 0; f < XB_COUNT(firsts); f++)
                for (size_t c = 0; c < XB_COUNT(counts); c++)
                    check(0, &pattern, firsts[f], counts[c]);
        }
    }
    /* Lines that are all random are made a tile at a time. */
    pattern =
        (struct xb_pattern){XB_PATTERN_COMPRESSIBLE, .source_count = 1, .line_percent = {100}};
    for (size_t f = 0; f < XB_COUNT(firsts); f++, pattern.flip = ~pattern.flip)
        check(0, &pattern, firsts[f], 1500);
}

static void threads_cover_a_large_buffer_even_for_a_node_without_cpus(void **state)
{
    const struct xb_pattern pattern = {.source_count = 2};

    (void)state;
    check(0, &pattern, (UINT64_C(1) << 32) - 600001, LARGE_WORDS);
    check(1, &pattern, 0, LARGE_WORDS);
}

static void damage_is_counted_and_the_first_is_located(void **state)
{
    static const uint64_t damaged[] = {LARGE_WORDS - 1, 800000, 300001, 300000, 0};
    const struct xb_pattern pattern = {.source_count = 1};
    const struct xb_words buffer = {words, UINT64_C(1) << 33, LARGE_WORDS};

    (void)state;
    xb_cpu_write_pattern(&toy.machine, 0, &pattern, buffer);

    const uint32_t checksum = compare(&pattern, buffer).checksum;

    for (size_t i = 0; i < XB_COUNT(damaged); i++) {
        words[damaged[i]] ^= 1;

        const struct xb_pattern_match found = compare(&pattern, buffer);

        assert_int_equal(found.wrong_words, i + 1);
        assert_int_equal(found.first_wrong, buffer.first + damaged[i]);
        assert_int_equal(found.checksum, checksum);
    }
}

static void poison_is_wrong_in_every_word(void **state)
{
    const struct xb_words buffer = {words, 11, 5000};

    (void)state;
    xb_cpu_write_pattern(&toy.machine, 0, &(struct xb_pattern){.source_count = 1, .flip = ~0u},
                         buffer);
    assert_int_equal(compare(&(struct xb_pattern){.source_count = 1}, buffer).wrong_words, 5000);
}

static void only_a_sum_may_hold_another_nan(void **state)
{
    struct xb_pattern pattern = {.kind = XB_PATTERN_BYTES,
                                 .source_count = 1,
                                 .byte_count = 4,
                                 .bytes = (const uint8_t *)"\x01\x02\xC3\x7F"};
    const struct xb_words buffer = {(uint32_t[]){0x7FC30201, 0x7FFFFFFF, 0x7F800000}, 0, 3};

    (void)state;
    assert_int_equal(compare(&pattern, buffer).wrong_words, 2);
    pattern.source_count = 2;
    assert_int_equal(compare(&pattern, buffer).wrong_words, 1);
    assert_int_equal(compare(&pattern, buffer).first_wrong, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_agrees_with_the_definition),
        cmocka_unit_test(threads_cover_a_large_buffer_even_for_a_node_without_cpus),
        cmocka_unit_test(damage_is_counted_and_the_first_is_located),
        cmocka_unit_test(poison_is_wrong_in_every_word),
        cmocka_unit_test(only_a_sum_may_hold_another_nan),
    };

    return cmocka_run_group_tests(tests, set_up, NULL);
}
