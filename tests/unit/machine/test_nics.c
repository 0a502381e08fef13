/* RDMA devices, and the one nearest each GPU, from a tree shaped like /sys. */
#include "fixture.h"

#include <string.h>
#include <unistd.h>

#include "machine/fabric.h"
#include "machine/topology/nics.h"

#define LEFT "pci0000:00/0000:00:01.0/0000:01:00.0"
#define RIGHT "pci0000:00/0000:00:02.0/0000:11:00.0"

static void put_link(const struct fixture *fixture, const char *bus_path, const char *path)
{
    assert_int_equal(symlink(xb_path("%s/sys/devices/%s", fixture->root.text, bus_path).text,
                             xb_path("%s/%s", fixture->root.text, path).text),
                     0);
}

static void put_function(const struct fixture *fixture, const char *bus_path, int node)
{
    put_file(fixture, xb_path("sys/devices/%s/numa_node", bus_path).text, "%d\n", node);
    put_file(fixture, "sys/bus/pci/devices/.keep", "\n");
    put_link(fixture, bus_path, xb_path("sys/bus/pci/devices%s", strrchr(bus_path, '/')).text);
}

/* A NIC without a bus path is a software device. */
static void put_nic(const struct fixture *fixture, const char *name, const char *bus_path, int node,
                    const char *state)
{
    const struct xb_path folder = xb_path("sys/class/infiniband/%s", name);

    put_file(fixture, xb_path("%s/ports/1/state", folder.text).text, "%s\n", state);
    put_file(fixture, xb_path("%s/ports/1/rate", folder.text).text, "%s\n",
             bus_path ? "400 Gb/sec (4X NDR)" : "2.5 Gb/sec (1X SDR)");
    if (!bus_path)
        return;
    put_function(fixture, bus_path, node);
    put_link(fixture, bus_path, xb_path("%s/device", folder.text).text);
}

/* GPU 0 is under the right switch, 1 to 3 under the left, and 4 alone on a bus of node 1. */
static struct xb_machine *server(struct fixture *fixture)
{
    static const struct stored_node nodes[] = {{0, 0x1, 4, "10 20"}, {1, 0x2, 4, "20 10"}};
    static const char *const gpus[] = {
        RIGHT "/0000:12:00.0/0000:13:00.0", LEFT "/0000:02:00.0/0000:03:00.0",
        LEFT "/0000:02:01.0/0000:04:00.0", LEFT "/0000:02:02.0/0000:05:00.0",
        "pci0000:80/0000:80:01.0/0000:81:00.0"};
    static struct xb_gpu_set set = {.count = XB_COUNT(gpus)};

    put_nodes(fixture, nodes, XB_COUNT(nodes));
    for (int g = 0; g < set.count; g++) {
        put_function(fixture, gpus[g], g == 4);
        xb_format(set.gpus[g].pci_address, sizeof set.gpus[g].pci_address, "%s",
                  strrchr(gpus[g], '/') + 1);
    }
    put_nic(fixture, "mlx5_0", LEFT "/0000:02:03.0/0000:06:00.0", 0, "4: ACTIVE");
    put_nic(fixture, "mlx5_1", RIGHT "/0000:12:01.0/0000:14:00.0", 0, "1: DOWN");
    put_nic(fixture, "mlx5_2", LEFT "/0000:02:04.0/0000:07:00.0", 0, "4: ACTIVE");
    put_nic(fixture, "mlx5_10", RIGHT "/0000:12:02.0/0000:15:00.0", 0, "4: ACTIVE");
    put_nic(fixture, "mlx5_11", "pci0000:c0/0000:c0:01.0/0000:c1:00.0", 1, "4: ACTIVE");
    put_nic(fixture, "rxe0", NULL, 0, "4: ACTIVE");

    struct xb_machine *machine = discover_tree(fixture);

    xb_machine_add_gpus(machine, &set);
    return machine;
}

static void search(struct xb_machine *machine, const char *filter, struct xb_integer_list closest)
{
    xb_error error;

    assert_int_equal(xb_machine_add_nics(machine,
                                         &(struct xb_nic_search){filter, closest, .simulated = -1},
                                         &error),
                     XB_OK);
}

static void active_devices_come_in_natural_order(void **state)
{
    static const char *const names[] = {"mlx5_0", "mlx5_2", "mlx5_10", "mlx5_11", "rxe0"};
    struct xb_machine *machine = server(*state);

    search(machine, "", (struct xb_integer_list){0});
    assert_int_equal(machine->nic_count, XB_COUNT(names));
    for (size_t n = 0; n < XB_COUNT(names); n++) {
        assert_string_equal(machine->nics[n].name, names[n]);
        assert_int_equal(machine->nics[n].node, n == 3);
    }
    assert_string_equal(machine->nics[2].pci_address, "0000:15:00.0");
    assert_string_equal(machine->nics[4].pci_address, "");
    assert_true(machine->nics[0].port.gb_per_s == 50 && machine->nics[4].port.gb_per_s == 0.3125);
}

static void the_switch_counts_first_then_the_node_and_ties_take_turns(void **state)
{
    static const int expected[] = {2, 0, 1, 0, 3};
    struct xb_machine *machine = server(*state);

    search(machine, "", (struct xb_integer_list){0});
    assert_memory_equal(machine->gpu_nic, expected, sizeof expected);
}

static void a_filter_renumbers_and_a_list_overrules(void **state)
{
    static const int expected[] = {1, 1, 0, 0, 1};
    struct xb_machine *machine = server(*state);

    search(machine, "_1[01]$", (struct xb_integer_list){(int64_t[]){1, 1}, 2});
    assert_int_equal(machine->nic_count, 2);
    assert_string_equal(machine->nics[0].name, "mlx5_10");
    assert_memory_equal(machine->gpu_nic, expected, sizeof expected);
    xb_machine_pair_nics(machine);
    assert_memory_equal(machine->gpu_nic, expected, sizeof expected);
}

static void put_subnet(const struct fixture *fixture, const char *name, const char *prefix,
                       int sm_lid)
{
    const struct xb_path port = xb_path("sys/class/infiniband/%s/ports/1", name);

    put_file(fixture, xb_path("%s/link_layer", port.text).text, "InfiniBand\n");
    put_file(fixture, xb_path("%s/gids/0", port.text).text,
             "%s:0000:0000:0000:a088:c203:00a1:%04zx\n", prefix, strlen(name));
    put_file(fixture, xb_path("%s/sm_lid", port.text).text, "0x%x\n", sm_lid);
}

static void a_small_subnet_is_left_out_and_equal_ones_are_rails(void **state)
{
    static const int expected[] = {0, 1, 0, 1, 3};
    struct xb_machine *machine = server(*state);

    put_subnet(*state, "mlx5_0", "fe80", 0x1a);
    put_subnet(*state, "mlx5_2", "fe80", 0x1a);
    put_subnet(*state, "mlx5_10", "fe80", 0x1b);
    put_subnet(*state, "mlx5_11", "fe80", 0x1a);
    search(machine, "", (struct xb_integer_list){0});
    assert_int_equal(xb_data_nics(machine, 0), 0xb);
    assert_memory_equal(machine->gpu_nic, expected, sizeof expected);

    put_subnet(*state, "mlx5_10", "fec0", 0x1a);
    put_subnet(*state, "mlx5_11", "fec0", 0x1a);
    search(machine, "", (struct xb_integer_list){0});
    assert_int_equal(xb_data_nics(machine, 0), 0xf);
    assert_true(xb_is_same_fabric(&machine->nics[0].port.fabric, &machine->nics[1].port.fabric));
    assert_false(xb_is_same_fabric(&machine->nics[1].port.fabric, &machine->nics[2].port.fabric));
}

static void one_marked_function_gives_away_a_bridge_to_the_switches(void **state)
{
    struct xb_machine *machine = server(*state);

    for (int f = 0; f < 4; f++) {
        const struct xb_path name = xb_path("ibp22s0f%d", f);
        const struct xb_path bus = xb_path(RIGHT "/0000:12:03.0/0000:16:00.%d", f);

        put_nic(*state, name.text, bus.text, 0, "4: ACTIVE");
        put_subnet(*state, name.text, "fe80", 1);
        put_file(*state, xb_path("sys/devices/%s/vpd", bus.text).text, "\x82%cVA%s", 0,
                 f == 1 ? "MLX:SMDL=SW_MNG" : "MLX:MODL=C7010Z");
    }
    search(machine, "", (struct xb_integer_list){0});
    for (int n = 0; n < 4; n++)
        assert_int_equal(machine->nics[n].port.use, XB_NIC_MANAGES_SWITCHES);
    assert_string_equal(machine->nics[machine->gpu_nic[0]].name, "mlx5_10");
}

static void a_nic_is_as_near_as_its_data_direct_function(void **state)
{
    static const int expected[] = {2, 0, 0, 0, 1};
    struct xb_machine *machine = server(*state);

    put_function(*state, "pci0000:80/0000:80:01.0/0000:82:00.0", 1);
    search(machine, "", (struct xb_integer_list){0});
    xb_format(machine->nics[1].data_direct, sizeof machine->nics[1].data_direct, "0000:82:00.0");
    xb_machine_pair_nics(machine);
    assert_memory_equal(machine->gpu_nic, expected, sizeof expected);
    assert_int_equal(machine->nics[1].data_direct_gpus, xb_gpu_bit(4));
    assert_int_equal(machine->nics[0].data_direct_gpus, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(active_devices_come_in_natural_order),
        FIXTURE_TEST(the_switch_counts_first_then_the_node_and_ties_take_turns),
        FIXTURE_TEST(a_filter_renumbers_and_a_list_overrules),
        FIXTURE_TEST(a_small_subnet_is_left_out_and_equal_ones_are_rails),
        FIXTURE_TEST(one_marked_function_gives_away_a_bridge_to_the_switches),
        FIXTURE_TEST(a_nic_is_as_near_as_its_data_direct_function),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
