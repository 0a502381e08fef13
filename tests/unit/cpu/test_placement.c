#include "unit.h"

#include "engine/executors/cpu/placement.h"
#include "fixture.h"

enum { MIB = 1 << 20 };

static struct toy toy;
static struct xb_cpu_placement placement;

/*
 * Each node has two cores of two CPUs, and a 1 MiB cache a core.
 * Node 0 lists CPUs 0, 1, 2000, 2001, and node 1 lists 2, 3, 2002, 2003.
 */
static int set_up(void **state)
{
    (void)state;
    toy_start(&toy);
    for (int node = 0; node < 2; node++) {
        for (int c = 0; c < 4; c++) {
            const int core = 2 * node + c % 2;

            toy_add_cpu(&toy, node, (struct xb_cpu){core + c / 2 * 2000, core, core, MIB});
        }
    }
    return 0;
}

static int forget(void **state)
{
    (void)state;
    free(placement.cpus);
    placement = (struct xb_cpu_placement){0};
    xb_notes_free(&toy.notes);
    return 0;
}

static void place(void)
{
    xb_error error;

    forget(NULL);
    require(xb_cpu_place(&toy.machine, &toy.params, &placement, &error) == XB_OK);
}

static void assert_cpus(const int *ids, size_t count)
{
    require(placement.thread_count == count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(placement.cpus[i].id, ids[i]);
}

static void jobs_on_a_node_take_successive_cpus(void **state)
{
    (void)state;
    toy_add_job(&toy, 0, 1, 1, 1, MIB);
    toy_add_job(&toy, 1, 1, 1, 1, MIB);
    toy_add_job(&toy, 0, 1, 1, 1, MIB);
    place();
    assert_cpus((int[]){0, 2, 1}, 3);
    require(placement.spare);
    assert_int_equal(placement.spare->id, 3);
    assert_false(placement.oversubscribed);
    assert_int_equal(toy.notes.count, 0);
}

static void a_list_places_the_threads_in_its_order(void **state)
{
    static int64_t listed[] = {2001, 0, 3};

    (void)state;
    toy.tuning.cpu_list = (struct xb_integer_list){.items = listed, .count = XB_COUNT(listed)};
    toy.machine.nodes_are_real = true;
    toy_add_job(&toy, 0, 2, 1, 1, MIB);
    toy_add_job(&toy, 0, 1, 1, 1, MIB);
    place();
    assert_cpus((int[]){2001, 0, 3}, 3);
    assert_true(toy_noted(&toy, "cpu_list puts threads of C0 on node 1"));
}

static void the_spare_core_is_near_the_threads(void **state)
{
    (void)state;
    toy_add_job(&toy, 1, 1, 1, 1, MIB);
    place();
    require(placement.spare);
    assert_int_equal(placement.spare->id, 3);
}

static void a_free_cpu_of_a_busy_core_is_not_spare(void **state)
{
    (void)state;
    toy_add_job(&toy, 0, 3, 1, 1, 4 * MIB);
    toy_add_job(&toy, 1, 2, 1, 1, 4 * MIB);
    place();
    assert_cpus((int[]){0, 1, 2000, 2, 3}, 5);
    assert_null(placement.spare);
    assert_false(placement.oversubscribed);
    assert_true(toy_noted(&toy, "5 CPU threads share 4 cores"));
}

static void threads_wrap_round_their_own_node(void **state)
{
    (void)state;
    toy_add_job(&toy, 0, 3, 1, 1, MIB);
    toy_add_job(&toy, 0, 3, 1, 1, MIB);
    place();
    assert_cpus((int[]){0, 1, 2000, 2001, 0, 1}, 6);
    assert_true(placement.oversubscribed);
}

static void nodes_that_share_cpus_take_the_free_ones(void **state)
{
    (void)state;
    toy.nodes[1].cpus = toy.nodes[0].cpus;
    toy_add_job(&toy, 0, 1, 1, 1, MIB);
    toy_add_job(&toy, 1, 2, 1, 1, MIB);
    place();
    assert_cpus((int[]){0, 1, 2000}, 3);
    assert_false(placement.oversubscribed);
}

static void only_the_caches_in_use_count_and_each_once(void **state)
{
    struct xb_job *job = toy_add_job(&toy, 0, 4, 1, 1, MIB);

    (void)state;
    place();
    assert_false(placement.beyond_caches);

    job->bytes += 4;
    place();
    assert_true(placement.beyond_caches);
}

static void the_data_of_all_jobs_counts_but_not_gpu_memory(void **state)
{
    struct xb_job *job = toy_add_job(&toy, 0, 1, 1, 1, MIB);

    (void)state;
    toy_add_job(&toy, 0, 1, 0, 1, MIB);
    place();
    assert_true(placement.beyond_caches);

    job->destinations[0].memory.kind = XB_MEMORY_DEVICE;
    place();
    assert_false(placement.beyond_caches);

    job->destinations[0].memory.kind = XB_MEMORY_MANAGED;
    place();
    assert_true(placement.beyond_caches);
}

static void nothing_is_claimed_of_an_unknown_cache(void **state)
{
    struct xb_job *job = toy_add_job(&toy, 0, 1, 1, 1, 4096);

    (void)state;
    toy.cpus[0][0].cache_bytes = 0;
    place();
    assert_false(placement.beyond_caches);
    assert_int_equal(toy.notes.count, 0);

    job->bytes = 256 * MIB;
    place();
    assert_true(placement.beyond_caches);
}

static void a_node_without_cpus_is_refused(void **state)
{
    xb_error error;

    (void)state;
    toy.nodes[1].cpu_count = 0;
    toy_add_job(&toy, 1, 1, 1, 1, MIB);
    assert_int_equal(xb_cpu_place(&toy.machine, &toy.params, &placement, &error),
                     XB_ERROR_UNAVAILABLE);
    assert_contains(error.message, "C1 has no CPU");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, forget)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(jobs_on_a_node_take_successive_cpus),
        TEST(a_list_places_the_threads_in_its_order),
        TEST(the_spare_core_is_near_the_threads),
        TEST(a_free_cpu_of_a_busy_core_is_not_spare),
        TEST(threads_wrap_round_their_own_node),
        TEST(nodes_that_share_cpus_take_the_free_ones),
        TEST(only_the_caches_in_use_count_and_each_once),
        TEST(the_data_of_all_jobs_counts_but_not_gpu_memory),
        TEST(nothing_is_claimed_of_an_unknown_cache),
        TEST(a_node_without_cpus_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
