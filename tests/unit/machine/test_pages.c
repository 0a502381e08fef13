/* Host pages on this host's own kernel. */
#include "fixture.h"

#include <numaif.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine/pages/pages.h"

#define MASK_WORDS 16
#define ABSENT_ID 1023

struct policy {
    int mode;
    unsigned long mask[MASK_WORDS];
};

/* The NUMA policy of the mapping at `address`, or of the thread if that is NULL. */
static struct policy policy_of(void *address)
{
    struct policy policy = {0};

    assert_int_equal(get_mempolicy(&policy.mode, policy.mask, MASK_WORDS * 64, address,
                                   address ? MPOL_F_ADDR : 0),
                     0);
    return policy;
}

static void assert_policy(struct policy policy, int mode, int id)
{
    assert_int_equal(policy.mode, mode);
    for (int word = 0; word < MASK_WORDS; word++)
        assert_int_equal(policy.mask[word], word == id / 64 ? 1UL << id % 64 : 0);
}

static struct xb_machine *host_that_binds(void **state)
{
    if (set_mempolicy(MPOL_DEFAULT, NULL, 0) != 0) {
        print_message("skipped: this kernel or container forbids NUMA calls\n");
        skip();
    }
    return discover(*state, NULL, NULL);
}

static void *map(const struct xb_machine *machine, int node, size_t bytes)
{
    void *pages = NULL;
    xb_error error;

    if (xb_pages_map_as(machine, &(struct xb_page_request){.node = node, .bytes = bytes}, &pages,
                        &error) != XB_OK)
        fail_msg("%s", error.message);
    return pages;
}

static void assert_refused(const struct xb_machine *machine, size_t bytes, xb_status status,
                           const char *words)
{
    void *pages = NULL;
    xb_error error;

    assert_int_equal(xb_pages_map_as(machine, &(struct xb_page_request){.node = 0, .bytes = bytes},
                                     &pages, &error),
                     status);
    assert_contains(error.message, words);
    assert_null(pages);
}

static void pages_are_present_aligned_and_given_back(void **state)
{
    static const size_t sizes[] = {4, 65536 + 4, 2 * MIB - 4, 2 * MIB, 5 * MIB + 4};
    const struct xb_machine *machine = discover(*state, NULL, NULL);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);

    for (size_t i = 0; i < XB_COUNT(sizes); i++) {
        char *pages = map(machine, 0, sizes[i]);
        const size_t count = (sizes[i] + page - 1) / page;
        unsigned char present[2048] = {0};

        assert_int_equal((uintptr_t)pages % (sizes[i] >= 2 * MIB ? 2 * MIB : page), 0);
        assert_int_equal(mincore(pages, sizes[i], present), 0);
        for (size_t p = 0; p < count; p++)
            assert_true(present[p] & 1);
        xb_pages_unmap_as(pages, sizes[i], (struct xb_paging){0});
        assert_int_equal(mincore(pages, page, present), -1);
        assert_int_equal(mincore(pages + (count - 1) * page, page, present), -1);
    }
}

static void pages_are_bound_to_each_node_and_found_there(void **state)
{
    struct fixture *fixture = *state;
    const struct xb_machine *machine = host_that_binds(state);

    for (int i = 0; i < machine->node_count && machine->nodes[i].memory_bytes > 0; i++) {
        char *pages = map(machine, i, 9 * MIB);

        assert_policy(policy_of(pages + 9 * MIB - 1), MPOL_BIND, machine->nodes[i].id);
        assert_near(xb_pages_locate(machine, i, pages, 9 * MIB, "C0", &fixture->notes), 1, 0);
        assert_int_equal(fixture->notes.count, 0);
        xb_pages_unmap_as(pages, 9 * MIB, (struct xb_paging){0});
    }
}

static xb_status record_policy_and_fail(void *context, xb_error *error)
{
    *(struct policy *)context = policy_of(NULL);
    return XB_FAIL(error, XB_ERROR_DEVICE, "the action's own error");
}

static void an_action_runs_bound_and_the_earlier_policy_returns(void **state)
{
    const struct xb_machine *machine = host_that_binds(state);
    const int id = machine->nodes[0].id;
    unsigned long mask[MASK_WORDS] = {0};
    struct policy during = {0};
    xb_error error;

    mask[id / 64] = 1UL << id % 64;
    assert_int_equal(set_mempolicy(MPOL_INTERLEAVE, mask, MASK_WORDS * 64), 0);
    assert_int_equal(xb_pages_with_policy(machine, 0, record_policy_and_fail, &during, &error),
                     XB_ERROR_DEVICE);
    assert_string_equal(error.message, "the action's own error");
    assert_policy(during, MPOL_BIND, id);
    assert_policy(policy_of(NULL), MPOL_INTERLEAVE, id);

    assert_int_equal(set_mempolicy(MPOL_DEFAULT, NULL, 0), 0);
    xb_pages_unmap_as(map(machine, 0, MIB), MIB, (struct xb_paging){0});
    assert_int_equal(policy_of(NULL).mode, MPOL_DEFAULT);
}

static void a_node_that_the_kernel_rejects_is_named(void **state)
{
    struct xb_machine *machine = host_that_binds(state);

    machine->nodes[0].id = ABSENT_ID;
    assert_refused(machine, MIB, XB_ERROR_SYSTEM, "NUMA node 0 (kernel id 1023): it is offline");
}

static void a_node_without_memory_is_named(void **state)
{
    struct xb_machine *machine = discover(*state, "HWLOC_SYNTHETIC", "numa:2(indexes=3,5) pu:1");
    struct policy during = {.mode = -1};
    xb_error error;

    machine->nodes[0].memory_bytes = 0;
    assert_refused(machine, MIB, XB_ERROR_UNAVAILABLE, "NUMA node 0 (kernel id 3) has no memory");
    assert_int_equal(xb_pages_with_policy(machine, 0, record_policy_and_fail, &during, &error),
                     XB_ERROR_UNAVAILABLE);
    assert_int_equal(during.mode, -1);
}

static void more_than_there_is_gets_an_error_with_both_figures(void **state)
{
    const struct xb_machine *machine = discover(*state, NULL, NULL);

    assert_refused(machine, 900 * 1024 * GIB, XB_ERROR_MEMORY, "900 TiB on NUMA node 0");
    assert_refused(machine, 900 * 1024 * GIB, XB_ERROR_MEMORY, "iB is available");
    assert_refused(machine, SIZE_MAX, XB_ERROR_MEMORY, "NUMA node 0");
}

static void nodes_that_are_not_real_bind_nothing(void **state)
{
    struct fixture *fixture = *state;
    const struct xb_machine *machine =
        discover(fixture, "HWLOC_SYNTHETIC", "numa:2(indexes=0,1023) pu:1");
    void *pages = map(machine, 1, MIB);

    assert_true(isnan(xb_pages_locate(machine, 1, pages, MIB, "C1", &fixture->notes)));
    assert_int_equal(fixture->notes.count, 0);
    xb_pages_unmap_as(pages, MIB, (struct xb_paging){0});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(pages_are_present_aligned_and_given_back),
        FIXTURE_TEST(pages_are_bound_to_each_node_and_found_there),
        FIXTURE_TEST(an_action_runs_bound_and_the_earlier_policy_returns),
        FIXTURE_TEST(a_node_that_the_kernel_rejects_is_named),
        FIXTURE_TEST(a_node_without_memory_is_named),
        FIXTURE_TEST(more_than_there_is_gets_an_error_with_both_figures),
        FIXTURE_TEST(nodes_that_are_not_real_bind_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
