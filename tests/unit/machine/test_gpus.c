/* Each GPU's nearest node and PCIe link, from a tree shaped like /sys. */
#include "fixture.h"

#include <unistd.h>

struct link_side {
    const char *speed; /* NULL if this side has no such files, as in many virtual machines */
    int lanes;
};

struct stored_gpu {
    int node_id;
    struct link_side device;
    struct link_side port;
    int known_generation; /* what the back end says */
    int known_lanes;
};

static void put_link_side(const struct fixture *fixture, const char *folder, struct link_side side)
{
    if (!side.speed)
        return;
    put_file(fixture, xb_path("%s/max_link_speed", folder).text, "%s\n", side.speed);
    put_file(fixture, xb_path("%s/max_link_width", folder).text, "%d\n", side.lanes);
    put_file(fixture, xb_path("%s/current_link_speed", folder).text, "2.5 GT/s PCIe\n");
}

static void put_gpu(const struct fixture *fixture, const char *address,
                    const struct stored_gpu *gpu)
{
    const struct xb_path port = xb_path("sys/devices/pci0000:00/port-of-%s", address);
    const struct xb_path device = xb_path("%s/%s", port.text, address);

    put_file(fixture, xb_path("%s/numa_node", device.text).text, "%d\n", gpu->node_id);
    put_link_side(fixture, device.text, gpu->device);
    put_link_side(fixture, port.text, gpu->port);
    put_file(fixture, "sys/bus/pci/devices/.keep", "\n");
    assert_int_equal(
        symlink(xb_path("../../../../%s", device.text).text,
                xb_path("%s/sys/bus/pci/devices/%s", fixture->root.text, address).text),
        0);
}

/* Leaves only the notes that the GPUs gave rise to. */
static struct xb_machine *with_gpus(struct fixture *fixture, const struct stored_gpu *gpus,
                                    size_t count)
{
    struct xb_machine *machine = discover_tree(fixture);
    struct xb_gpu_set set = {.backend = "cuda", .count = (int)count};

    for (size_t i = 0; i < count; i++) {
        struct xb_gpu *gpu = &set.gpus[i];

        xb_format(gpu->pci_address, sizeof gpu->pci_address, "0000:%02zx:00.0", 0x1b + i);
        gpu->pcie_generation = gpus[i].known_generation;
        gpu->pcie_lanes = gpus[i].known_lanes;
        put_gpu(fixture, gpu->pci_address, &gpus[i]);
    }
    xb_notes_free(&machine->notes);
    xb_machine_add_gpus(machine, &set);
    return machine;
}

static void put_one_node(const struct fixture *fixture)
{
    put_nodes(fixture, &(struct stored_node){0, 0x1, 4, "10"}, 1);
}

/* Indices 0 and 1 are ids 0 and 8. Id 9 has only cores, and id 12 nothing. */
static void put_four_nodes(const struct fixture *fixture)
{
    static const struct stored_node nodes[] = {{0, 0x1, 4, "10 32 32 32"},
                                               {8, 0x2, 4, "32 10 12 12"},
                                               {9, 0x4, 0, "32 12 10 11"},
                                               {12, 0x0, 0, "32 12 11 10"}};

    put_nodes(fixture, nodes, XB_COUNT(nodes));
}

static void the_nearest_node_is_an_index_and_not_an_id(void **state)
{
    static const struct stored_gpu gpus[] = {{.node_id = 8}, {.node_id = 0}};

    put_four_nodes(*state);

    const struct xb_machine *machine = with_gpus(*state, gpus, XB_COUNT(gpus));

    assert_int_equal(xb_machine_node_of(machine, (struct xb_memory){XB_MEMORY_PINNED_NEAR_GPU, 0}),
                     1);
    assert_int_equal(xb_machine_node_of(machine, (struct xb_memory){XB_MEMORY_PINNED_NEAR_GPU, 1}),
                     0);
    assert_int_equal(xb_machine_node_of(machine, (struct xb_memory){XB_MEMORY_UNPINNED, 1}), 1);
    assert_int_equal(machine->notes.count, 0);
    assert_string_equal(machine->gpus.backend, "cuda");
    assert_null(machine->no_gpu_reason);
}

static void a_node_without_memory_gives_way_to_its_nearest_neighbour(void **state)
{
    static const struct stored_gpu gpus[] = {{.node_id = 9}, {.node_id = 12}};

    put_four_nodes(*state);

    const struct xb_machine *machine = with_gpus(*state, gpus, XB_COUNT(gpus));

    assert_int_equal(machine->gpu_node[0], 1);
    assert_int_equal(machine->gpu_node[1], 1);
    assert_int_equal(machine->notes.count, 2);
    assert_contains(machine->notes.items[1],
                    "GPU 1 is attached to the NUMA node with kernel id 12");
    assert_contains(machine->notes.items[1], "node 1 stands in");
}

static void an_unknown_node_falls_back_with_a_note(void **state)
{
    static const struct stored_gpu gpus[] = {{.node_id = 8}, {.node_id = -1}};

    put_four_nodes(*state);

    const struct xb_machine *machine = with_gpus(*state, gpus, XB_COUNT(gpus));

    assert_int_equal(machine->gpu_node[1], 0);
    assert_one_note(&machine->notes, "nearest GPU 1; node 0 is used");
}

static void with_one_node_there_is_nothing_to_guess(void **state)
{
    put_one_node(*state);

    const struct xb_machine *machine = with_gpus(*state, &(struct stored_gpu){.node_id = -1}, 1);

    assert_int_equal(machine->gpu_node[0], 0);
    assert_int_equal(machine->notes.count, 0);
}

static void a_link_is_the_best_that_both_ends_can_do(void **state)
{
    static const struct stored_gpu gpus[] = {
        {.device = {"32.0 GT/s PCIe", 16}, .port = {"16.0 GT/s PCIe", 16}},
        {.device = {"8 GT/s", 16}, .port = {"64.0 GT/s PCIe", 8}},
        {.device = {"2.5 GT/s PCIe", 4}},
        {.device = {"32.0 GT/s PCIe", 16}, .port = {"Unknown", 255}},
        {.device = {"Unknown", 255}, .port = {"16.0 GT/s PCIe", 16}},
        {.device = {"5.0 GT/s PCIe", 1}, .known_generation = 5, .known_lanes = 16},
    };
    static const int expected[][2] = {{4, 16}, {3, 8}, {1, 4}, {5, 16}, {0, 0}, {5, 16}};

    put_one_node(*state);

    const struct xb_machine *machine = with_gpus(*state, gpus, XB_COUNT(gpus));

    for (size_t i = 0; i < XB_COUNT(gpus); i++) {
        assert_int_equal(machine->gpus.gpus[i].pcie_generation, expected[i][0]);
        assert_int_equal(machine->gpus.gpus[i].pcie_lanes, expected[i][1]);
    }
}

static void links_have_names(void **state)
{
    (void)state;
    assert_string_equal(xb_link_kind_name(XB_LINK_UNKNOWN), "unknown");
    assert_string_equal(xb_link_kind_name(XB_LINK_SELF), "self");
    assert_string_equal(xb_link_kind_name(XB_LINK_PCIE), "pcie");
    assert_string_equal(xb_link_kind_name(XB_LINK_NVLINK), "nvlink");
    assert_string_equal(xb_link_kind_name(XB_LINK_XGMI), "xgmi");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_nearest_node_is_an_index_and_not_an_id),
        FIXTURE_TEST(a_node_without_memory_gives_way_to_its_nearest_neighbour),
        FIXTURE_TEST(an_unknown_node_falls_back_with_a_note),
        FIXTURE_TEST(with_one_node_there_is_nothing_to_guess),
        FIXTURE_TEST(a_link_is_the_best_that_both_ends_can_do),
        FIXTURE_TEST(links_have_names),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
