#include "unit.h"

#include "model/split.h"

static void spare_units_go_to_the_last_parts(void **state)
{
    (void)state;
    static const struct xb_part expected[] = {{0, 512}, {512, 768}, {1280, 768}, {2048, 552}};

    for (uint64_t i = 0; i < XB_COUNT(expected); i++) {
        assert_int_equal(xb_split(2600, 256, 4, i).offset, expected[i].offset);
        assert_int_equal(xb_split(2600, 256, 4, i).bytes, expected[i].bytes);
    }
}

/* TransferBench's rule, step by step: each part takes its floor of the units that are left. */
static void assert_covered_once(uint64_t bytes, uint64_t unit, uint64_t count)
{
    uint64_t units = (bytes + unit - 1) / unit;
    uint64_t working = XB_LESSER(count, units);
    uint64_t offset = 0;

    for (uint64_t i = 0; i < count; i++) {
        const struct xb_part part = xb_split(bytes, unit, count, i);
        const uint64_t taken = working > 0 ? units / working-- : 0;

        assert_int_equal(part.offset, offset);
        assert_int_equal(part.bytes, XB_LESSER(taken * unit, bytes - offset));
        offset += part.bytes;
        units -= taken;
    }
    assert_int_equal(offset, bytes);
}

static void every_byte_is_covered_once(void **state)
{
    (void)state;
    static const uint64_t units[] = {4, 12, 256, 4096};

    for (size_t u = 0; u < XB_COUNT(units); u++)
        for (uint64_t bytes = 0; bytes <= 3000; bytes += 4)
            for (uint64_t count = 1; count <= 13; count++)
                assert_covered_once(bytes, units[u], count);
    assert_covered_once((UINT64_C(1) << 50) - 4, 256, 132);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spare_units_go_to_the_last_parts),
        cmocka_unit_test(every_byte_is_covered_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
