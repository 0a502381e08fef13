#include "result/limits.h"
#include "unit.h"

enum { RUNS = 101 };

/* An upload at 48 GB/s over PCIe 5 x16, whose peak is 63.015 GB/s. */
struct fixture {
    struct xb_machine machine;
    struct xb_transfer_result row;
};

static struct fixture *upload(struct xb_limits limits)
{
    static struct fixture fixture;

    fixture = (struct fixture){
        .machine.gpus = {.count = 1, .gpus = {{.pcie_generation = 5, .pcie_lanes = 16}}},
        .row = {.transfer = {.executor = {XB_EXECUTOR_DMA, 0, XB_NO_SUB_INDEX},
                             .source_count = 1,
                             .destination_count = 1,
                             .sources = {{XB_MEMORY_PINNED, 0}},
                             .destinations = {{XB_MEMORY_DEVICE, 0}},
                             .expect = limits},
                .measure = {.bytes = 48, .ns.count = 1, .gb_per_s = {.count = 1, .median = 48}},
                .cache = XB_COLD},
    };
    return &fixture;
}

/* `reason` is NULL if no limit is missed. */
static void assert_misses(struct fixture *fixture, size_t count, const char *reason)
{
    const struct xb_test_result test = {.transfers = &fixture->row, .transfer_count = 1};
    struct xb_text first = {0};

    assert_int_equal(xb_count_misses(&fixture->machine, &test, XB_OWN_LETTERS, &first), count);
    assert_int_equal(xb_misses_a_limit(&fixture->machine, &fixture->row), count > 0);
    if (reason)
        assert_contains(xb_text_string(&first), reason);
    xb_text_free(&first);
}

static void a_share_is_the_median_over_the_peak(void **state)
{
    (void)state;
    assert_misses(upload((struct xb_limits){.min_share_of_peak = 0.76}), 0, NULL);
    assert_misses(upload((struct xb_limits){.min_share_of_peak = 0.77}), 1,
                  "48 GB/s is 76.17% of the peak of 63.0 GB/s, below the minimum of 77%");
}

static void a_share_needs_a_peak_that_can_be_true(void **state)
{
    struct fixture *fixture = upload((struct xb_limits){.min_share_of_peak = 0.1});

    (void)state;
    fixture->machine.gpus.gpus[0].pcie_lanes = 8;
    assert_misses(fixture, 1, "48 GB/s is above the peak of 31.5 GB/s");
    fixture->machine.gpus.gpus[0].pcie_lanes = 0;
    assert_misses(fixture, 1, "its peak is not known");
}

static void a_cache_s_figure_meets_only_a_limit_in_gb_per_s_on_memory(void **state)
{
    struct fixture *fixture = upload((struct xb_limits){.min = 1});

    (void)state;
    fixture->row.cache = XB_CACHED;
    assert_misses(fixture, 0, NULL);
    fixture->row.transfer.expect.min_share_of_peak = 0.1;
    assert_misses(fixture, 1, "a cache could serve it");
    fixture->row.transfer.expect.min_share_of_peak = 0;
    fixture->row.transfer.executor.kind = XB_EXECUTOR_FILE;
    assert_misses(fixture, 1, "a cache could serve it");
}

static void a_latency_that_was_not_measured_misses(void **state)
{
    (void)state;
    assert_misses(upload((struct xb_limits){.max_latency_us = 1e9, .max_p99_latency_us = 1e9}), 2,
                  "no latency was measured");
}

static void an_op_s_p99_is_of_its_timed_iterations(void **state)
{
    struct fixture *fixture = upload((struct xb_limits){.max_latency_us = 50});
    struct xb_op_run runs[RUNS + 1] = {{.warm_up = true, .ns = 1e9, .counts.operations = 1}};

    (void)state;
    for (int r = 0; r < RUNS; r++)
        runs[r + 1] = (struct xb_op_run){.ns = 2000.0 * r, .counts.operations = 2};
    fixture->row.transfer.op = XB_OP_CHASE;
    fixture->row.runs = runs;
    fixture->row.run_count = RUNS + 1;
    fixture->row.latency_ns = (struct xb_summary){.count = RUNS, .median = 50e3};
    fixture->row.transfer.expect.max_p99_latency_us = 99;
    assert_misses(fixture, 0, NULL);
    fixture->row.transfer.expect.max_p99_latency_us = 98.5;
    assert_misses(fixture, 1, "the p99 latency of 99 us is above the maximum of 98.5 us");
    fixture->row.transfer.expect.max_latency_us = 49;
    assert_misses(fixture, 2, "the median latency of 50 us is above the maximum of 49 us");
}

static void storage_s_p99_is_of_its_requests(void **state)
{
    struct fixture *fixture =
        upload((struct xb_limits){.max_latency_us = 100, .max_p99_latency_us = 900});
    static struct xb_storage_result storage = {.p90_ns = 200e3, .p99_ns = 900e3, .p999_ns = 5e6};

    (void)state;
    fixture->row.transfer.executor.kind = XB_EXECUTOR_FILE;
    fixture->row.storage = &storage;
    fixture->row.latency_ns = (struct xb_summary){.count = 1000, .median = 80e3};
    assert_misses(fixture, 0, NULL);
    storage.p99_ns = 901e3;
    assert_misses(fixture, 1, "the p99 latency of 901 us");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_share_is_the_median_over_the_peak),
        cmocka_unit_test(a_share_needs_a_peak_that_can_be_true),
        cmocka_unit_test(a_cache_s_figure_meets_only_a_limit_in_gb_per_s_on_memory),
        cmocka_unit_test(a_latency_that_was_not_measured_misses),
        cmocka_unit_test(an_op_s_p99_is_of_its_timed_iterations),
        cmocka_unit_test(storage_s_p99_is_of_its_requests),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
