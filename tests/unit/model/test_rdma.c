/* Choosing a RoCE port's address. */
#include "unit.h"

#include <arpa/inet.h>

#include "base/macros.h"
#include "model/rdma.h"

struct entry {
    int roce_version;
    const char *address;
};

/* As the kernel lays one out: each address once for each version. */
static const struct entry table[] = {
    {1, "fe80::1"},
    {2, "fe80::1"},
    {1, "::ffff:169.254.0.7"},
    {2, "::ffff:169.254.0.7"},
    {1, "::ffff:192.0.2.1"},
    {2, "::ffff:192.0.2.1"},
    {1, "2001:db8::1"},
    {2, "2001:db8::1"},
    {2, "::ffff:192.0.2.2"},
};

/* The port is the first index that is in use, and the one after the last. */
static bool read_entry(const void *port, int index, struct xb_gid *gid)
{
    const int *bounds = port;

    if (index < bounds[0] || index >= bounds[1])
        return false;
    *gid = (struct xb_gid){.index = index, .roce_version = table[index].roce_version};
    assert_int_equal(inet_pton(AF_INET6, table[index].address, gid->bytes), 1);
    return true;
}

/* The index chosen among the entries from `first` to before `end`, or -1. */
static int choice(int first, int end, int roce_version, int family)
{
    const struct xb_rdma_options options = {
        .gid_index = -1, .roce_version = roce_version, .address_family = family};
    struct xb_gid chosen;

    return xb_choose_gid(read_entry, (int[]){first, end}, &options, &chosen) ? chosen.index : -1;
}

static void the_first_routable_address_of_the_version_and_family_wins(void **state)
{
    (void)state;
    assert_int_equal(choice(0, 9, 1, 4), 4);
    assert_int_equal(choice(0, 9, 2, 4), 5);
    assert_int_equal(choice(0, 9, 1, 6), 6);
    assert_int_equal(choice(0, 9, 2, 6), 7);
}

static void a_link_local_address_is_the_last_resort(void **state)
{
    (void)state;
    assert_int_equal(choice(0, 4, 2, 4), 3);
    assert_int_equal(choice(0, 6, 2, 6), 1);
    assert_int_equal(choice(0, 2, 2, 4), 1);
}

static void another_version_or_family_will_not_do(void **state)
{
    (void)state;
    assert_int_equal(choice(0, 1, 2, 6), -1);
    assert_int_equal(choice(4, 6, 2, 6), -1);
    assert_int_equal(choice(0, 0, 2, 4), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_routable_address_of_the_version_and_family_wins),
        cmocka_unit_test(a_link_local_address_is_the_last_resort),
        cmocka_unit_test(another_version_or_family_will_not_do),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
