/* The CPU quota, from trees shaped like /proc and /sys. */
#include "fixture.h"

#include "machine/resources.h"

static struct xb_quota quota_of(const struct fixture *fixture)
{
    struct xb_quota quota;

    xb_quota_find(fixture->root.text, &quota);
    return quota;
}

static void version_2_has_the_tightest_of_all_levels(void **state)
{
    put_file(*state, "proc/self/cgroup", "0::/a/b/c\n");
    put_file(*state, "proc/self/mountinfo", "30 22 0:26 / /cg rw - cgroup2 cgroup2 rw\n");
    put_file(*state, "cg/a/b/c/cpu.max", "max 100000\n");
    assert_true(quota_of(*state).cpus == 0);

    put_file(*state, "cg/a/b/cpu.max", "800000 200000\n");
    put_file(*state, "cg/a/b/cpu.stat", "nr_periods 50\nnr_throttled 3\n");
    put_file(*state, "cg/cpu.max", "25000 50000\n");
    put_file(*state, "cg/cpu.stat", "nr_periods 50\nnr_throttled 4\n");

    const struct xb_quota quota = quota_of(*state);

    assert_true(quota.cpus == 0.5);
    assert_int_equal(quota.period_ns, 200000000);
    assert_int_equal(xb_quota_throttled_periods(&quota), 7);
}

static void version_1_is_found_in_a_container(void **state)
{
    put_file(*state, "proc/self/cgroup", "6:cpuset:/x\n5:cpu,cpuacct:/docker/1/job\n0::/\n");
    put_file(*state, "proc/self/mountinfo",
             "36 27 0:32 / /set rw - cgroup cgroup rw,cpuset\n"
             "37 27 0:33 /docker/1 /cg rw - cgroup cgroup rw,cpu,cpuacct\n");
    put_file(*state, "cg/job/cpu.cfs_quota_us", "-1\n");
    put_file(*state, "cg/job/cpu.cfs_period_us", "100000\n");
    put_file(*state, "cg/cpu.cfs_quota_us", "150000\n");
    put_file(*state, "cg/cpu.cfs_period_us", "100000\n");
    put_file(*state, "cg/cpu.stat", "nr_periods 50\nnr_throttled 9\nthrottled_time 1\n");

    const struct xb_quota quota = quota_of(*state);

    assert_true(quota.cpus == 1.5);
    assert_int_equal(xb_quota_throttled_periods(&quota), 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(version_2_has_the_tightest_of_all_levels),
        FIXTURE_TEST(version_1_is_found_in_a_container),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
