#include "unit.h"

#include "model/pattern.h"

enum { WORDS = 4096, LINE_WORDS = 16 };

static const struct xb_pattern plain = {.source_count = 1};

/* How many of WORDS words are equal, with the second pattern read `shift` words later. */
static int matches(const struct xb_pattern *a, const struct xb_pattern *b, uint64_t shift)
{
    int count = 0;

    for (uint64_t i = 0; i < WORDS; i++)
        count += xb_pattern_word(a, i) == xb_pattern_word(b, i + shift);
    return count;
}

static void sixteen_sources_sum_exactly(void **state)
{
    (void)state;
    const struct xb_pattern sum = {.transfer = 3, .source_count = 16};

    for (uint64_t i = 0; i < WORDS; i++) {
        double exact = 0;

        for (uint32_t s = 0; s < 16; s++) {
            const double value = xb_bits_float(xb_source_word(&sum, s, i));

            assert_true(value >= 0 && value < 1 << 20 && value == floor(value));
            exact += value;
        }
        assert_near(xb_bits_float(xb_pattern_word(&sum, i)), exact, 0);
    }
}

static void the_poison_is_never_accepted(void **state)
{
    (void)state;
    for (uint32_t sources = 0; sources <= 2; sources++) {
        const struct xb_pattern right = {.source_count = sources};
        const struct xb_pattern poison = {.source_count = sources, .flip = ~0u};

        for (uint64_t i = 0; i < WORDS; i++)
            assert_false(xb_pattern_accepts(&right, i, xb_pattern_word(&right, i),
                                            xb_pattern_word(&poison, i)));
    }
}

/* Two unrelated words agree once in 2^20, so a few matches are chance. */
static void there_is_no_short_period(void **state)
{
    (void)state;
    for (uint64_t shift = 1; shift <= 512; shift++)
        assert_in_range(matches(&plain, &plain, shift), 0, 3);
    for (int bit = 10; bit <= 40; bit++)
        assert_in_range(matches(&plain, &plain, UINT64_C(1) << bit), 0, 3);
}

static void transfers_and_sources_differ(void **state)
{
    (void)state;
    for (uint32_t n = 1; n < 64; n++) {
        const struct xb_pattern other_transfer = {.transfer = n, .source_count = 1};
        const struct xb_pattern other_source = {.first_source = n, .source_count = 1};

        assert_in_range(matches(&plain, &other_transfer, 0), 0, 3);
        assert_in_range(matches(&plain, &other_source, 0), 0, 3);
    }
}

static void a_fill_is_a_constant_of_its_transfer(void **state)
{
    (void)state;
    for (uint32_t n = 0; n < 64; n++) {
        const struct xb_pattern fill = {.transfer = n};

        assert_int_equal(matches(&fill, &fill, 1), WORDS);
        assert_int_not_equal(xb_pattern_word(&fill, 0), 0);
        assert_int_not_equal(xb_pattern_word(&fill, 0), xb_fill_word(n + 1));
    }
}

static void the_users_bytes_repeat_across_words(void **state)
{
    (void)state;
    static const uint8_t bytes[] = {0x11, 0x22, 0x33};
    const struct xb_pattern pattern = {XB_PATTERN_BYTES, .source_count = 1, .byte_count = 3,
                                       .bytes = bytes};

    assert_int_equal(xb_pattern_word(&pattern, 0), 0x11332211);
    assert_int_equal(xb_pattern_word(&pattern, 1), 0x22113322);
    assert_int_equal(xb_pattern_word(&pattern, UINT64_C(3) << 32), 0x11332211);
}

static void only_a_sum_may_change_its_nan(void **state)
{
    (void)state;
    const struct xb_pattern sum = {.source_count = 2};

    assert_true(xb_pattern_accepts(&plain, 0, 0x7FC00001, 0x7FC00001));
    assert_false(xb_pattern_accepts(&plain, 0, 0x7FC00001, 0x7FFFFFFF));
    assert_true(xb_pattern_accepts(&sum, 0, 0x7FC00001, 0x7FFFFFFF));
    assert_false(xb_pattern_accepts(&sum, 0, 0x7FC00001, 0x7FC00003));
    assert_false(xb_pattern_accepts(&sum, 0, 0x7FC00001, 0x7F800000));
}

/* Class n has the top half of each `group` bytes zero. 0 if the line is none of those. */
static int class_of_line(const struct xb_pattern *pattern, uint64_t line)
{
    static const unsigned groups[XB_LINE_CLASSES] = {0, 2, 4, 8, 64};

    for (int n = 1; n < XB_LINE_CLASSES; n++) {
        uint32_t top = 0;
        uint32_t bottom = 0;

        for (unsigned b = 0; b < 4 * LINE_WORDS; b++) {
            const uint32_t word = xb_pattern_word(pattern, line * LINE_WORDS + b / 4);

            *(b % groups[n] >= groups[n] / 2 ? &top : &bottom) |= (word >> (b % 4 * 8)) & 0xFF;
        }
        if (top == 0 && bottom != 0)
            return n;
    }
    return 0;
}

static void compressible_lines_come_in_the_shares_asked_for(void **state)
{
    (void)state;
    static const uint8_t shares[][XB_LINE_CLASSES] = {{100, 0, 0, 0, 0}, {0, 100, 0, 0, 0},
                                                      {0, 0, 100, 0, 0}, {0, 0, 0, 100, 0},
                                                      {0, 0, 0, 0, 100}, {10, 40, 0, 20, 30}};
    enum { LINES = 5000 };

    for (size_t i = 0; i < XB_COUNT(shares); i++) {
        struct xb_pattern pattern = {XB_PATTERN_COMPRESSIBLE, .source_count = 1};
        int found[XB_LINE_CLASSES] = {0};

        memcpy(pattern.line_percent, shares[i], sizeof shares[i]);
        for (uint64_t line = 0; line < LINES; line++)
            found[class_of_line(&pattern, line)]++;
        for (int n = 0; n < XB_LINE_CLASSES; n++)
            assert_near(100.0 * found[n] / LINES, shares[i][n], shares[i][n] % 100 == 0 ? 0 : 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_sources_sum_exactly),
        cmocka_unit_test(the_poison_is_never_accepted),
        cmocka_unit_test(there_is_no_short_period),
        cmocka_unit_test(transfers_and_sources_differ),
        cmocka_unit_test(a_fill_is_a_constant_of_its_transfer),
        cmocka_unit_test(the_users_bytes_repeat_across_words),
        cmocka_unit_test(only_a_sum_may_change_its_nan),
        cmocka_unit_test(compressible_lines_come_in_the_shares_asked_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
