/* A flush must touch every page of its part, in each slot that is in use, and no other. */
#include <sys/mman.h>
#include <unistd.h>

#include "engine/executors/cpu/flush.h"
#include "unit.h"

enum { SLOTS = 3, PAGES_A_SLOT = 4, PAGES = SLOTS * PAGES_A_SLOT };

/* Flushing a line of an untouched mapping faults its page in, as a read would. */
static void expect_touched(uint32_t passes, bool is_source, bool with_destinations,
                           const char *expected)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *data = mmap(NULL, PAGES * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct xb_region region = {.data = data, .memory = {XB_MEMORY_PINNED, 0}};
    const struct xb_job job = {.source_count = is_source,
                               .destination_count = !is_source,
                               .sources = {region},
                               .destinations = {region},
                               .slot_stride = PAGES_A_SLOT * page,
                               .buffers = SLOTS,
                               .passes = passes};
    unsigned char resident[PAGES];
    char touched[PAGES + 1] = "";

    require(data != MAP_FAILED);
    madvise(data, PAGES * page, MADV_NOHUGEPAGE);
    xb_cpu_flush(&job, (struct xb_part){2 * page - 4, 8}, with_destinations);
    assert_int_equal(mincore(data, PAGES * page, resident), 0);
    for (size_t p = 0; p < PAGES; p++)
        touched[p] = resident[p] & 1 ? 'x' : '.';
    assert_string_equal(touched, expected);
    munmap(data, PAGES * page);
}

static void it_covers_the_slots_of_one_iteration(void **state)
{
    (void)state;
    expect_touched(1, true, false, ".xx.........");
    expect_touched(2, true, false, ".xx..xx.....");
    expect_touched(9, true, false, ".xx..xx..xx.");
}

static void destinations_are_flushed_only_if_asked(void **state)
{
    (void)state;
    expect_touched(1, false, false, "............");
    expect_touched(1, false, true, ".xx.........");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_covers_the_slots_of_one_iteration),
        cmocka_unit_test(destinations_are_flushed_only_if_asked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
