#include "unit.h"

#include <stdlib.h>

#include "model/pattern.h"

enum { BLOCK_WORDS = 3, BLOCK_BYTES = BLOCK_WORDS * XB_WORD_BYTES, SPARE_WORDS = 5 };

static struct xb_places places_of(uint32_t blocks, uint64_t seed)
{
    const uint64_t bytes = (uint64_t)blocks * BLOCK_BYTES;

    return xb_places_for(bytes, BLOCK_BYTES,
                         XB_PLACES_PER_BLOCK * bytes + (uint64_t)SPARE_WORDS * XB_WORD_BYTES, seed);
}

static uint32_t *table_of(uint32_t blocks, uint64_t seed)
{
    const struct xb_places places = places_of(blocks, seed);
    uint32_t *table = malloc(blocks * sizeof *table);

    assert_non_null(table);
    memset(table, 0xFF, blocks * sizeof *table);
    xb_list_places(&places, table);
    return table;
}

static void assert_apart(uint32_t blocks, uint64_t seed)
{
    const size_t count = (size_t)blocks * XB_PLACES_PER_BLOCK;
    uint32_t *table = table_of(blocks, seed);
    bool *taken = calloc(count, sizeof *taken);

    assert_non_null(taken);
    for (uint32_t b = 0; b < blocks; b++) {
        assert_true(table[b] < count && !taken[table[b]]);
        taken[table[b]] = true;
    }
    for (size_t place = 1; place < count; place++)
        assert_false(taken[place - 1] && taken[place]);
    free(taken);
    free(table);
}

static void every_block_has_a_place_that_touches_no_other(void **state)
{
    (void)state;
    for (uint32_t blocks = 1; blocks <= 130; blocks++)
        assert_apart(blocks, blocks);
    assert_apart(65537, INT64_MAX);
}

/* In a random order, half of the steps lead forwards, and hardly any repeats the step before it. */
static void the_order_is_random_and_follows_from_the_seed(void **state)
{
    (void)state;
    enum { BLOCKS = 8192 };
    uint32_t *first = table_of(BLOCKS, 1);
    uint32_t *again = table_of(BLOCKS, 1);
    uint32_t *other = table_of(BLOCKS, 2);
    unsigned forwards = 0;
    unsigned repeated = 0;
    unsigned unmoved = 0;

    assert_memory_equal(first, again, BLOCKS * sizeof *first);
    for (uint32_t b = 2; b < BLOCKS; b++) {
        forwards += first[b] > first[b - 1];
        repeated += first[b] - first[b - 1] == first[b - 1] - first[b - 2];
        unmoved += first[b] == other[b];
    }
    assert_in_range(forwards, BLOCKS * 48 / 100, BLOCKS * 52 / 100);
    assert_in_range(repeated, 0, 8);
    assert_in_range(unmoved, 0, 8);
    free(first);
    free(again);
    free(other);
}

/* Scattering by the table turns the poison into the pattern, in every slot, so gaps are shared. */
static void the_pattern_is_the_packed_one_at_its_places(void **state)
{
    (void)state;
    enum { BLOCKS = 11, SLOTS = 2 };
    enum { SLOT_WORDS = BLOCKS * XB_PLACES_PER_BLOCK * BLOCK_WORDS + SPARE_WORDS };
    const struct xb_pattern packed = {.source_count = 1};
    const struct xb_pattern scattered = {.source_count = 1, .places = places_of(BLOCKS, 7)};
    const struct xb_pattern poison = {.source_count = 1, .flip = ~0u, .places = scattered.places};
    uint32_t *table = table_of(BLOCKS, 7);
    uint32_t words[SLOTS * SLOT_WORDS];
    struct xb_place place = {0};
    unsigned poisoned = 0;

    for (size_t i = 0; i < XB_COUNT(words); i++) {
        words[i] = xb_pattern_word(&poison, i);
        poisoned += words[i] != xb_pattern_word(&scattered, i);
    }
    assert_int_equal(poisoned, SLOTS * BLOCKS * BLOCK_WORDS);
    for (uint32_t slot = 0; slot < XB_COUNT(words); slot += SLOT_WORDS)
        for (uint32_t w = 0; w < BLOCKS * BLOCK_WORDS; w++)
            words[slot + table[w / BLOCK_WORDS] * BLOCK_WORDS + w % BLOCK_WORDS] =
                xb_pattern_word(&packed, slot + w);
    for (size_t i = 0; i < XB_COUNT(words); i++)
        assert_int_equal(words[i], xb_next_pattern_word(&scattered, &place, i));
    free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_has_a_place_that_touches_no_other),
        cmocka_unit_test(the_order_is_random_and_follows_from_the_seed),
        cmocka_unit_test(the_pattern_is_the_packed_one_at_its_places),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
