/* What a soak keeps of its later rounds. */
#include "unit.h"
#include "workflow/soak.h"

static void fold_failure(struct xb_test_result *row, uint64_t round, xb_status error,
                         const char *reason, struct xb_arena *arena)
{
    const struct xb_test_result test = {
        .outcome = XB_OUTCOME_FAILED, .error = error, .reason = reason};

    xb_soak_fold(row, &test, (struct xb_soak_failure){round, 1.5}, arena);
}

static void wrong_bytes_are_not_hidden_by_an_earlier_failure(void **state)
{
    struct xb_arena arena = {0};
    struct xb_test_result row = {0};

    (void)state;
    row.soak = xb_arena_alloc(&arena, 1, sizeof *row.soak);
    require(row.soak);
    fold_failure(&row, 2, XB_OK, "slow", &arena);
    fold_failure(&row, 3, XB_ERROR_TIMEOUT, "late", &arena);
    assert_string_equal(row.reason, "in round 2, at 1.5 s: slow");
    fold_failure(&row, 4, XB_ERROR_MISMATCH, "wrong", &arena);
    fold_failure(&row, 5, XB_ERROR_MISMATCH, "wrong again", &arena);
    assert_string_equal(row.reason, "in round 4, at 1.5 s: wrong");
    assert_int_equal(row.error, XB_ERROR_MISMATCH);
    assert_int_equal(row.soak->first_failure.round, 2);
    require(row.notes.count == 1);
    assert_string_equal(row.notes.items[0], "it first failed in round 2, at 1.5 s: slow");
    xb_notes_free(&row.notes);
    xb_arena_free(&arena);
}

static void each_kind_of_note_is_kept_once(void **state)
{
    struct xb_test_result row = {0};

    (void)state;
    xb_note(&row.notes, "times spread by 9.5%%");
    for (int round = 2; round < 100; round++) {
        struct xb_test_result test = {0};

        xb_note(&test.notes, "times spread by %d%%", round);
        if (round >= 7)
            xb_note(&test.notes, "GPU 0 was throttled by heat");
        xb_soak_fold(&row, &test, (struct xb_soak_failure){(uint64_t)round, 0}, NULL);
        xb_notes_free(&test.notes);
    }
    require(row.notes.count == 2);
    assert_string_equal(row.notes.items[1], "GPU 0 was throttled by heat (in round 7)");
    xb_notes_free(&row.notes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_bytes_are_not_hidden_by_an_earlier_failure),
        cmocka_unit_test(each_kind_of_note_is_kept_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
