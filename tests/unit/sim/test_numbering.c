/* Which of a host's GPUs a rank keeps. */
#include "unit.h"

#include "base/text.h"
#include "plugins/gpu/devices.h"

static struct xb_gpu_set set;

static void number(int count, struct xb_gpu_options options, const char *note)
{
    struct xb_notes notes = {0};
    xb_error error;

    set = (struct xb_gpu_set){.count = count};
    for (int g = 0; g < count; g++) {
        set.gpus[g].physical = g;
        xb_format(set.gpus[g].pci_address, sizeof set.gpus[g].pci_address, "card %d", g);
    }
    assert_int_equal(xb_number_gpus(&set, &options, &notes, &error), XB_OK);
    assert_int_equal(notes.count, note ? 1 : 0);
    if (note)
        assert_contains(notes.items[0], note);
    xb_notes_free(&notes);
}

static void ranges_cover_everything_once_and_evenly(void **state)
{
    (void)state;
    for (int things = 1; things <= 20; things++) {
        for (int local_ranks = 1; local_ranks <= things; local_ranks++) {
            int next = 0;

            for (int s = 0; s < local_ranks; s++) {
                const struct xb_index_range range =
                    xb_range_for_rank(things, (struct xb_local_rank){s, local_ranks});

                assert_int_equal(range.first, next);
                assert_true(range.count == things / local_ranks ||
                            range.count == things / local_ranks + 1);
                next += range.count;
            }
            assert_int_equal(next, things);
        }
    }
}

static void a_rank_numbers_its_group_from_0(void **state)
{
    (void)state;
    number(8, (struct xb_gpu_options){.local_rank = {1, 3}},
           "3 ranks share out this host's 8 GPUs");
    assert_int_equal(set.count, 3);
    assert_int_equal(set.gpus[0].physical, 3);
    assert_int_equal(set.gpus[2].physical, 5);
    assert_int_equal(set.other_ranks_gpu_count, 5);
    assert_string_equal(set.other_ranks_gpus[3], "card 6");
    assert_false(set.mapped || set.shared_with_ranks);
}

static void too_few_are_taken_in_turn(void **state)
{
    (void)state;
    for (int s = 0; s < 3; s++) {
        number(2, (struct xb_gpu_options){.local_rank = {s, 3}}, "some share a card");
        assert_int_equal(set.count, 1);
        assert_int_equal(set.gpus[0].physical, s % 2);
        assert_int_equal(set.shared_with_ranks, s != 1);
    }
}

static void a_map_wins(void **state)
{
    int64_t items[] = {3, 0};

    (void)state;
    number(4, (struct xb_gpu_options){.local_rank = {1, 2}, .map = {.items = items, .count = 2}},
           NULL);
    assert_int_equal(set.gpus[0].physical, 3);
    assert_int_equal(set.gpus[1].physical, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_cover_everything_once_and_evenly),
        cmocka_unit_test(a_rank_numbers_its_group_from_0),
        cmocka_unit_test(too_few_are_taken_in_turn),
        cmocka_unit_test(a_map_wins),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
