/*
 * Every kind of executor against every kind of memory. A new row in either table is tested too.
 * test_storage.c has the transfers of executor F.
 */
#include "plans.h"

#include "plan/builder.h"
#include "plan/caches.h"
#include "plan/check/check.h"
#include "plan/check/devices.h"

enum { COMPUTE_UNITS = 100, ABSENT = 1000 };

/* Gives the planner's machine all that any executor needs, and a second rank like itself. */
static struct planner *equipped(void **state)
{
    static struct xb_rank ranks[2];
    static const struct xb_cpu cpus[8];
    struct planner *planner = *state;
    struct xb_machine *machine = &planner->machine;

    planner->nodes[0].core_count = 8;
    planner->nodes[0].cpus = cpus;
    machine->nic_count = 1;
    machine->gpus.features |= XB_FEATURE_BATCHED_DMA;
    for (int g = 0; g < machine->gpus.count; g++) {
        machine->gpus.gpus[g].has_bulk_copies = true;
        machine->gpus.gpus[g].compute_units = COMPUTE_UNITS;
    }
    ranks[0] = ranks[1] = xb_rank_of(machine);
    machine->ranks = ranks;
    machine->rank_count = 2;
    return planner;
}

/* Every index is 0. */
static struct xb_transfer copy_by(enum xb_executor_kind kind, enum xb_memory_kind from,
                                  enum xb_memory_kind to)
{
    const bool needs_sub_index = xb_executor_class(kind)->sub_index == XB_SUB_INDEX_REMOTE_NIC;

    return (struct xb_transfer){.executor = {kind, 0, needs_sub_index ? 0 : XB_NO_SUB_INDEX},
                                .sub_executors = XB_USUAL_SUB_EXECUTORS,
                                .source_count = 1,
                                .destination_count = 1,
                                .sources = {{from, 0}},
                                .destinations = {{to, 0}},
                                .bytes = MIB};
}

static xb_status plan_transfer(struct planner *planner, struct xb_transfer transfer)
{
    struct xb_builder builder;

    xb_plan_destroy(planner->plan);
    planner->plan = NULL;
    require(xb_builder_open(&builder, &planner->machine, planner->settings, &planner->error) ==
            XB_OK);

    const struct xb_test test = {.name = "copy", .settings = builder.plan->settings};
    xb_status status = xb_builder_add_transfers(&builder, test, &transfer, 1, &planner->error);

    if (status == XB_OK)
        status = xb_builder_finish(&builder, &planner->plan, &planner->error);
    xb_builder_close(&builder);
    return status;
}

static void assert_status(struct planner *planner, struct xb_transfer transfer, xb_status expected)
{
    const xb_status status = plan_transfer(planner, transfer);

    xb_text_clear(&planner->text);
    xb_print_route(&planner->text, &transfer);
    if (status != expected)
        fail_msg("%s gave status %d, not %d: %s", xb_text_string(&planner->text), status, expected,
                 status == XB_OK ? "" : planner->error.message);
}

/* The checks rely on these when they look up a GPU or a node by an index. */
static void capabilities_suit_their_device_class(void **state)
{
    const unsigned of_gpus =
        XB_CAP_BLOCKS | XB_CAP_STREAMS | XB_CAP_DMA | XB_CAP_BATCHED | XB_CAP_BULK;

    (void)state;
    for (enum xb_executor_kind e = 0; e < XB_EXECUTOR_KINDS; e++) {
        const struct xb_executor_class *class = xb_executor_class(e);

        if ((class->capabilities & of_gpus) || class->sub_index == XB_SUB_INDEX_XCC ||
            class->sub_index == XB_SUB_INDEX_DMA_ENGINE)
            assert_int_equal(class->device, XB_DEVICE_GPU);
        if (xb_executor_has(e, XB_CAP_THREADS))
            assert_int_equal(class->device, XB_DEVICE_NODE);
        if (class->sub_index == XB_SUB_INDEX_REMOTE_NIC)
            assert_true(class->device == XB_DEVICE_NIC && xb_executor_has(e, XB_CAP_NETWORK));
    }
    for (enum xb_memory_kind m = 0; m < XB_MEMORY_KINDS; m++) {
        if (xb_memory_has(m, XB_MEMORY_MIGRATES) || xb_memory_has(m, XB_MEMORY_EXPORTS))
            assert_true(xb_memory_on_gpu(m));
        if (!xb_memory_on_host(m))
            assert_int_equal(xb_memory_class(m)->indexed_by, xb_memory_class(m)->device);
    }
}

static void assert_count_and_caches(const struct planner *planner)
{
    const struct xb_test *test = &planner->plan->tests[0];
    const struct xb_transfer *copy = &test->transfers[0];
    const enum xb_executor_kind kind = copy->executor.kind;
    const struct xb_caches caches = xb_caches_of(&planner->machine, test);
    const uint32_t slots = xb_rotation_for(&caches, copy).slots;
    const bool within_gpu = xb_executor_on(kind, XB_DEVICE_GPU) &&
                            xb_memory_stays_on_gpu(copy->sources[0].kind) &&
                            xb_memory_stays_on_gpu(copy->destinations[0].kind);

    assert_int_equal(copy->sub_executors, xb_executor_has(kind, XB_CAP_BLOCKS)    ? COMPUTE_UNITS
                                          : xb_executor_has(kind, XB_CAP_THREADS) ? 4
                                                                                  : 1);
    if (xb_executor_has(kind, XB_CAP_CPU_CACHES)) {
        assert_int_equal(xb_needs_flush(&caches, copy),
                         !xb_memory_stays_on_gpu(copy->sources[0].kind) ||
                             !xb_memory_stays_on_gpu(copy->destinations[0].kind));
    } else {
        assert_false(xb_needs_flush(&caches, copy));
        assert_int_equal(slots > 1, within_gpu);
    }
}

static bool reaches_gpus(enum xb_executor_kind kind)
{
    return xb_executor_on(kind, XB_DEVICE_NODE) || xb_executor_on(kind, XB_DEVICE_GPU) ||
           xb_executor_has(kind, XB_CAP_NETWORK);
}

/* Storage needs executor F, and F needs storage at exactly one end. */
static bool is_of_storage(enum xb_executor_kind executor, enum xb_memory_kind memory)
{
    return xb_executor_has(executor, XB_CAP_FILE_IO) || xb_memory_on_storage(memory);
}

static void every_executor_copies_between_any_two_memories(void **state)
{
    struct planner *planner = equipped(state);

    for (enum xb_executor_kind e = 0; e < XB_EXECUTOR_KINDS; e++)
        for (enum xb_memory_kind from = 0; from < XB_MEMORY_KINDS; from++)
            for (enum xb_memory_kind to = 0; to < XB_MEMORY_KINDS; to++) {
                const bool is_refused = xb_memory_on_gpu(from) || xb_memory_on_gpu(to)
                                            ? !reaches_gpus(e)
                                            : xb_executor_has(e, XB_CAP_DMA);

                if (is_of_storage(e, from) || is_of_storage(e, to))
                    continue;
                assert_status(planner, copy_by(e, from, to),
                              is_refused ? XB_ERROR_UNAVAILABLE : XB_OK);
                if (!is_refused)
                    assert_count_and_caches(planner);
            }
}

static void only_what_belongs_to_a_gpu_needs_one(void **state)
{
    planner_remove_gpus(*state);

    struct planner *planner = equipped(state);

    for (enum xb_executor_kind e = 0; e < XB_EXECUTOR_KINDS; e++)
        for (enum xb_memory_kind m = 0; m < XB_MEMORY_KINDS; m++) {
            const bool needs_gpu =
                xb_executor_on(e, XB_DEVICE_GPU) || xb_memory_class(m)->indexed_by == XB_DEVICE_GPU;

            if (is_of_storage(e, m)) {
                assert_status(planner, copy_by(e, m, m), XB_ERROR_INPUT);
                continue;
            }
            assert_status(planner, copy_by(e, m, m), needs_gpu ? XB_ERROR_UNAVAILABLE : XB_OK);
            if (needs_gpu)
                assert_int_equal(planner->error.lack, XB_LACK_GPU);
        }
}

static void assert_absent(struct planner *planner, struct xb_transfer transfer,
                          enum xb_device_class device)
{
    char need[64];

    assert_status(planner, transfer, XB_ERROR_UNAVAILABLE);
    xb_format(need, sizeof need, "needs %s %d",
              xb_count_devices(&planner->machine, planner->settings, device).noun, ABSENT);
    assert_contains(planner->error.message, need);
}

static void an_index_counts_the_devices_of_its_class(void **state)
{
    struct planner *planner = equipped(state);

    for (enum xb_executor_kind e = 0; e < XB_EXECUTOR_KINDS; e++)
        for (enum xb_memory_kind m = 0; m < XB_MEMORY_KINDS; m++) {
            struct xb_transfer transfer = copy_by(e, m, XB_MEMORY_DEVICE);

            if (is_of_storage(e, m))
                continue;
            transfer.sources[0].index = ABSENT;
            assert_absent(planner, transfer, xb_memory_class(m)->indexed_by);
            transfer.sources[0].index = 0;
            transfer.executor.index = ABSENT;
            assert_absent(planner, transfer, xb_executor_class(e)->device);
        }
}

static void a_sub_index_is_checked_by_its_role(void **state)
{
    struct planner *planner = equipped(state);

    for (enum xb_executor_kind e = 0; e < XB_EXECUTOR_KINDS; e++) {
        const enum xb_sub_index_role role = xb_executor_class(e)->sub_index;
        struct xb_transfer transfer =
            copy_by(e, XB_MEMORY_PINNED, reaches_gpus(e) ? XB_MEMORY_DEVICE : XB_MEMORY_PINNED);

        if (xb_executor_has(e, XB_CAP_FILE_IO))
            continue;
        transfer.executor.sub_index = 0;
        assert_status(planner, transfer, role == XB_SUB_INDEX_REFUSED ? XB_ERROR_INPUT : XB_OK);
        transfer.executor.sub_index = ABSENT;
        if (role != XB_SUB_INDEX_REFUSED)
            assert_status(planner, transfer,
                          role == XB_SUB_INDEX_IGNORED ? XB_OK : XB_ERROR_UNAVAILABLE);
    }
}

static void reach_follows_from_where_each_lies(void **state)
{
    struct planner *planner = equipped(state);
    struct xb_gpu_set *set = &planner->machine.gpus;

    set->gpus[0].reaches_unpinned = false;
    set->gpus[1].host_accessible = set->gpus[1].shares_managed = false;
    set->links[0][1].peer_access = false;
    for (enum xb_executor_kind e = 0; e < XB_EXECUTOR_KINDS; e++)
        for (enum xb_memory_kind m = 0; m < XB_MEMORY_KINDS; m++) {
            const struct xb_executor executor = {e, 0, XB_NO_SUB_INDEX};
            const bool reaches = xb_memory_on_host(m) ? !(xb_executor_has(e, XB_CAP_BLOCKS) &&
                                                          xb_memory_has(m, XB_MEMORY_IS_PAGEABLE))
                                                      : xb_executor_has(e, XB_CAP_NETWORK) &&
                                                            xb_memory_stays_on_gpu(m);

            if (is_of_storage(e, m))
                continue;
            assert_int_equal(xb_check_reach(&planner->machine, executor, (struct xb_memory){m, 1},
                                            XB_OWN_LETTERS, &planner->error),
                             reaches ? XB_OK : XB_ERROR_UNAVAILABLE);
            if (!reaches)
                assert_int_equal(planner->error.lack == XB_LACK_PEER_ACCESS,
                                 xb_executor_on(e, XB_DEVICE_GPU) && xb_memory_stays_on_gpu(m));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(capabilities_suit_their_device_class),
        PLANNER_TEST(every_executor_copies_between_any_two_memories),
        PLANNER_TEST(only_what_belongs_to_a_gpu_needs_one),
        PLANNER_TEST(an_index_counts_the_devices_of_its_class),
        PLANNER_TEST(a_sub_index_is_checked_by_its_role),
        PLANNER_TEST(reach_follows_from_where_each_lies),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
