#include "unit.h"

#include "base/random.h"
#include "engine/executors/cpu/kernels.h"
#include "model/split.h"

enum { MOST_WORDS = 5000, MOST_OFFSET = 64, WORDS = MOST_WORDS + 2 * MOST_OFFSET };

static _Alignas(64) uint32_t source[WORDS];
static _Alignas(64) uint32_t destination[WORDS];

/* Adds 1 to `visits` for each word that copying the part writes. */
static void copy_part(uint64_t offset_words, struct xb_part part, int *visits)
{
    const size_t first = offset_words + part.offset / XB_WORD_BYTES;
    const struct xb_cpu_task task = {.source_count = 1,
                                     .destination_count = 1,
                                     .sources = {source + first},
                                     .destinations = {destination + first}};

    memset(destination, 0, sizeof destination);
    xb_cpu_run(xb_cpu_choose_kernel(XB_AUTO), &task, 0, part.bytes / XB_WORD_BYTES);
    for (size_t at = 0; at < WORDS; at++) {
        require(destination[at] == 0 || destination[at] == source[at]);
        visits[at] += destination[at] != 0;
    }
}

static void any_size_offset_and_split_copies_each_word_once(void **state)
{
    uint64_t seed = 4;

    (void)state;
    for (uint32_t at = 0; at < WORDS; at++)
        source[at] = at + 1;
    for (int round = 0; round < 300; round++) {
        const uint64_t words = 1 + xb_random_below(&seed, round % 3 ? MOST_WORDS : 40);
        const uint64_t offset = xb_random_below(&seed, MOST_OFFSET);
        const uint64_t unit = XB_WORD_BYTES * (1 + xb_random_below(&seed, 300));
        const uint64_t count = 1 + xb_random_below(&seed, 12);
        int visits[WORDS] = {0};

        for (uint64_t part = 0; part < count; part++)
            copy_part(offset, xb_split(words * XB_WORD_BYTES, unit, count, part), visits);
        for (size_t at = 0; at < WORDS; at++)
            if (visits[at] != (at >= offset && at < offset + words))
                fail_msg("round %d: word %zu was written %d times", round, at, visits[at]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_size_offset_and_split_copies_each_word_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
