/* The generator of random accesses, whose figures compare with others only if it is the same. */
#include "unit.h"

#include "model/access.h"

static void the_generator_starts_with_the_published_values(void **state)
{
    const uint64_t first = xb_access_advance(xb_access_seed(0));

    (void)state;
    assert_int_equal(first, UINT64_C(3011237574548122905));
    assert_int_equal(xb_access_advance(first), UINT64_C(8193298225769256372));
    assert_int_equal(xb_access_seed(5), 67895);
}

static void a_tile_is_contiguous_and_the_last_wraps_round(void **state)
{
    (void)state;
    assert_int_equal(xb_access_index(16 + 5, 64, 4, 0), 20);
    assert_int_equal(xb_access_index(16 + 5, 64, 4, 3), 23);
    assert_int_equal(xb_access_index(15, 64, 4, 4), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_generator_starts_with_the_published_values),
        cmocka_unit_test(a_tile_is_contiguous_and_the_last_wraps_round),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
