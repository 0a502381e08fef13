/* Pages on the wrong node. A host of one node has none, so get_mempolicy is replaced here. */
#include "fixture.h"

#include <errno.h>
#include <numaif.h>
#include <unistd.h>

#include "machine/pages/pages.h"

#define HOME_ID 8
#define STRAY_ID 0

static struct {
    char *start; /* never touched, so it need not be as long as the tests say */
    int (*node_of)(size_t page);
    size_t calls;
} kernel;

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they vary by release. */
long get_mempolicy(int *mode, unsigned long *mask, unsigned long length, void *address,
                   unsigned flags)
{
    (void)mask;
    (void)length;
    errno = EFAULT;
    if (flags != (MPOL_F_NODE | MPOL_F_ADDR))
        return -1;
    kernel.calls++;
    *mode = kernel.node_of(((uintptr_t)address - (uintptr_t)kernel.start) / page_bytes());
    return *mode < 0 ? -1 : 0;
}

static double locate(struct fixture *fixture, int (*node_of)(size_t page), size_t offset,
                     size_t bytes)
{
    struct xb_machine *machine = discover(fixture, "HWLOC_SYNTHETIC", "numa:2(indexes=0,8) pu:1");

    machine->nodes_are_real = true;
    kernel.start = aligned_alloc(page_bytes(), page_bytes());
    kernel.node_of = node_of;
    kernel.calls = 0;
    require(kernel.start);

    const double fraction =
        xb_pages_locate(machine, 1, kernel.start + offset, bytes, "source C1", &fixture->notes);

    free(kernel.start);
    return fraction;
}

static void assert_last_note(const struct fixture *fixture, const char *part)
{
    require(fixture->notes.count > 0);
    assert_contains(fixture->notes.items[fixture->notes.count - 1], part);
}

static int first_three_at_home(size_t page)
{
    return page < 3 ? HOME_ID : STRAY_ID;
}

static int last_quarter_astray(size_t page)
{
    return page < 3 * 65536 ? HOME_ID : STRAY_ID;
}

static int interleaved(size_t page)
{
    return page % 2 == 0 ? HOME_ID : STRAY_ID;
}

static int unanswered(size_t page)
{
    return page == 0 ? HOME_ID : -1;
}

static void every_page_of_a_small_buffer_counts(void **state)
{
    assert_near(locate(*state, first_three_at_home, 0, 3 * page_bytes()), 1, 0);
    assert_near(locate(*state, first_three_at_home, 4, 3 * page_bytes()), 0.75, 0);
    assert_last_note(*state, "source C1 has only 75% of its pages on NUMA node 1 (kernel id 8); "
                             "some are on the node with kernel id 0");
}

static void a_large_buffer_is_sampled_from_end_to_end(void **state)
{
    assert_near(locate(*state, last_quarter_astray, 0, 4 * 65536 * page_bytes()), 0.75, 0);
    assert_in_range(kernel.calls, 100, 4096);
}

static void interleaving_cannot_hide_between_the_samples(void **state)
{
    assert_near(locate(*state, interleaved, 0, 65536 * page_bytes()), 0.5, 0.06);
}

static void a_page_that_cannot_be_found_gives_no_fraction(void **state)
{
    const struct fixture *fixture = *state;

    assert_true(isnan(locate(*state, unanswered, 0, 2 * page_bytes())));
    assert_one_note(&fixture->notes, "host memory");
    assert_null(strstr(fixture->notes.items[0], "C1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_page_of_a_small_buffer_counts),
        FIXTURE_TEST(a_large_buffer_is_sampled_from_end_to_end),
        FIXTURE_TEST(interleaving_cannot_hide_between_the_samples),
        FIXTURE_TEST(a_page_that_cannot_be_found_gives_no_fraction),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
