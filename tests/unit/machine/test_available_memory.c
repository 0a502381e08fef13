/* Available memory, from trees shaped like /proc and /sys. */
#include "fixture.h"

#include <inttypes.h>

#include "machine/resources.h"

#define V1_UNLIMITED "9223372036854771712\n"

static void put_mib(const struct fixture *fixture, const char *path, uint64_t mib)
{
    put_file(fixture, path, "%" PRIu64 "\n", mib * MIB);
}

static void join_v2(const struct fixture *fixture, const char *group)
{
    put_file(fixture, "proc/self/cgroup", "0::%s\n", group);
    put_file(fixture, "proc/self/mountinfo",
             "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
             "30 22 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
}

/* Version 2 is mounted too, with no controllers, as systemd does it. */
static void join_v1(const struct fixture *fixture, const char *top, const char *group)
{
    put_file(fixture, "proc/self/cgroup", "5:cpu,cpuacct:/other\n4:blkio,memory:%s\n0::/\n", group);
    put_file(fixture, "proc/self/mountinfo",
             "36 27 0:32 / /unified rw - cgroup2 cgroup2 rw\n"
             "37 27 0:33 / /cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
             "38 27 0:34 %s /cg rw - cgroup cgroup rw,blkio,memory\n",
             top);
}

static uint64_t cgroup_available(void **state)
{
    const struct fixture *fixture = *state;

    return xb_available_in_cgroup(fixture->root.text);
}

static void without_the_files_nothing_is_known(void **state)
{
    const struct fixture *fixture = *state;

    assert_int_equal(xb_available_on_host(fixture->root.text), XB_AVAILABLE_UNKNOWN);
    assert_int_equal(xb_available_on_node(fixture->root.text, 0), XB_AVAILABLE_UNKNOWN);
    assert_int_equal(cgroup_available(state), XB_AVAILABLE_UNKNOWN);
}

static void the_host_has_what_the_kernel_calls_available(void **state)
{
    const struct fixture *fixture = *state;

    put_file(fixture, "proc/meminfo",
             "MemFree:  1024 kB\nMemAvailable:   8388608 kB\nCached: 4 kB\n");
    assert_int_equal(xb_available_on_host(fixture->root.text), 8 * GIB);
}

static void a_node_has_its_free_pages_and_its_cache(void **state)
{
    const struct fixture *fixture = *state;

    put_file(fixture, "sys/devices/system/node/node8/meminfo",
             "Node 8 MemTotal: 65536 kB\nNode 8 MemFree:    1024 kB\nNode 8 Active(anon): 9999 kB\n"
             "Node 8 Active(file): 2048 kB\nNode 8 Inactive(file): 4096 kB\n"
             "Node 8 KReclaimable: 9999 kB\nNode 8 SReclaimable: 8192 kB\n");
    assert_int_equal(xb_available_on_node(fixture->root.text, 8), 15 * MIB);
}

static void page_cache_counts_as_available_but_shared_memory_does_not(void **state)
{
    join_v2(*state, "/job");
    put_mib(*state, "cg/job/memory.max", 1000);
    put_mib(*state, "cg/job/memory.current", 900);
    put_file(*state, "cg/job/memory.stat",
             "file %d\nshmem %d\ninactive_file %d\nactive_file %d\nslab_reclaimable %d\n",
             800 << 20, 300 << 20, 400 << 20, 100 << 20, 10 << 20);
    assert_int_equal(cgroup_available(state), 610 * MIB);
}

static void the_group_with_the_least_available_decides(void **state)
{
    join_v2(*state, "/slurm/job 7/step");
    put_file(*state, "cg/slurm/job 7/step/memory.max", "max\n");
    assert_int_equal(cgroup_available(state), XB_AVAILABLE_UNKNOWN);

    put_mib(*state, "cg/slurm/job 7/memory.max", 500);
    put_mib(*state, "cg/slurm/job 7/memory.current", 100);
    assert_int_equal(cgroup_available(state), 400 * MIB);

    put_mib(*state, "cg/slurm/memory.max", 8000);
    put_mib(*state, "cg/slurm/memory.current", 7700);
    assert_int_equal(cgroup_available(state), 300 * MIB);
}

static void a_container_sees_its_group_as_the_top(void **state)
{
    join_v2(*state, "/");
    put_mib(*state, "cg/memory.max", 512);
    put_mib(*state, "cg/memory.current", 12);
    assert_int_equal(cgroup_available(state), 500 * MIB);

    put_mib(*state, "cg/memory.high", 112);
    assert_int_equal(cgroup_available(state), 100 * MIB);

    put_mib(*state, "cg/memory.current", 113);
    assert_int_equal(cgroup_available(state), 0);
}

static void version_1_is_read_up_the_hierarchy(void **state)
{
    join_v1(*state, "/", "/a/b");
    put_file(*state, "cg/memory.limit_in_bytes", V1_UNLIMITED);
    put_file(*state, "cg/a/b/memory.limit_in_bytes", V1_UNLIMITED);
    assert_int_equal(cgroup_available(state), XB_AVAILABLE_UNKNOWN);

    put_mib(*state, "cg/a/memory.limit_in_bytes", 1000);
    put_mib(*state, "cg/a/memory.usage_in_bytes", 700);
    put_file(*state, "cg/a/memory.stat",
             "inactive_file 1\nactive_file 1\ntotal_inactive_file %d\ntotal_active_file %d\n",
             200 << 20, 50 << 20);
    assert_int_equal(cgroup_available(state), 550 * MIB);
}

static void a_version_1_mount_may_start_part_way_down(void **state)
{
    join_v1(*state, "/docker/abc", "/docker/abc/inner");
    put_file(*state, "cg/memory.stat", "hierarchical_memory_limit %d\n", 256 << 20);
    assert_int_equal(cgroup_available(state), 256 * MIB);

    put_mib(*state, "cg/inner/memory.limit_in_bytes", 64);
    assert_int_equal(cgroup_available(state), 64 * MIB);

    join_v1(*state, "/docker/abc", "/docker/abc");
    assert_int_equal(cgroup_available(state), 256 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(without_the_files_nothing_is_known),
        FIXTURE_TEST(the_host_has_what_the_kernel_calls_available),
        FIXTURE_TEST(a_node_has_its_free_pages_and_its_cache),
        FIXTURE_TEST(page_cache_counts_as_available_but_shared_memory_does_not),
        FIXTURE_TEST(the_group_with_the_least_available_decides),
        FIXTURE_TEST(a_container_sees_its_group_as_the_top),
        FIXTURE_TEST(version_1_is_read_up_the_hierarchy),
        FIXTURE_TEST(a_version_1_mount_may_start_part_way_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
