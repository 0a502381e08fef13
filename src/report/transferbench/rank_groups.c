/* The topology of several ranks: a table for each group of ranks whose devices are alike. */
#include <string.h>

#include "report/transferbench/table.h"

enum column { RANK, HOST, POD, EXECUTOR, NAME, SUB_EXECUTORS, COLUMNS };

struct group {
    struct xb_tb_table table;
    size_t row; /* of the next executor */
    int rank;   /* the first of the group */
    const struct xb_rank *layout;
};

/* The counts and `hardware` are all that tells ranks apart in an older result. */
static bool are_alike(const struct xb_rank *a, const struct xb_rank *b)
{
    return a->layout_rank == b->layout_rank && strcmp(a->pod, b->pod) == 0 &&
           strcmp(a->nic_names, b->nic_names) == 0 && strcmp(a->hardware, b->hardware) == 0 &&
           a->node_count == b->node_count && a->gpu_count == b->gpu_count &&
           a->nic_count == b->nic_count;
}

static bool share_pod(const struct xb_rank *a, const struct xb_rank *b)
{
    return strcmp(a->pod, b->pod) == 0;
}

/* The lowest rank that matches this one, which may be itself. */
static int first_match(const struct xb_machine *machine, int rank,
                       bool (*match)(const struct xb_rank *, const struct xb_rank *))
{
    int first = 0;

    while (!match(&machine->ranks[first], &machine->ranks[rank]))
        first++;
    return first;
}

/* Pods are numbered in the order of their lowest ranks. A rank that is in none has -1. */
static int pod_number(const struct xb_machine *machine, int rank)
{
    const int first = first_match(machine, rank, share_pod);
    int number = 0;

    if (!machine->ranks[rank].pod[0])
        return -1;
    for (int r = 0; r < first; r++)
        number += machine->ranks[r].pod[0] && first_match(machine, r, share_pod) == r;
    return number;
}

/* `indent` shows which device above this one it is nearest to. */
static void add_executor(struct group *group, const char *indent, const char *kind, int index,
                         const char *name, const char *sub_executors)
{
    xb_tb_set(&group->table, group->row, EXECUTOR, " %s%s %02d ", indent, kind, index);
    xb_tb_set(&group->table, group->row, NAME, " %s%s ", indent, name[0] ? name : "N/A");
    xb_tb_set(&group->table, group->row++, SUB_EXECUTORS, " %s ", sub_executors);
}

static void add_nic(struct group *group, const char *indent, int nic)
{
    add_executor(group, indent, "NIC", nic, xb_tb_nic_of_rank(group->table.tb, group->rank, nic),
                 nic < group->layout->nic_count ? "ON" : "OFF");
}

/* The last of the GPUs that a NIC is nearest to; negative if it is nearest to none. */
static int gpu_of_nic(const struct xb_rank *layout, int nic)
{
    int gpu = layout->gpu_count - 1;

    while (gpu >= 0 && layout->gpu_nic[gpu] != nic)
        gpu--;
    return gpu;
}

static void add_gpu(struct group *group, int gpu)
{
    const struct xb_rank *layout = group->layout;
    const int model = layout->gpu_model[gpu];

    add_executor(group, "- ", "GPU", gpu,
                 model >= 0 && model < layout->gpu_model_count ? layout->gpu_models[model] : "",
                 xb_tb_figure(layout->gpu_compute_units[gpu], 0, 0).text);
    for (int nic = 0; nic < layout->nic_count; nic++)
        if (gpu_of_nic(layout, nic) == gpu)
            add_nic(group, "  - ", nic);
}

static void add_node(struct group *group, int node)
{
    const struct xb_rank *layout = group->layout;

    add_executor(
        group, "", "CPU", node, layout->cpu,
        xb_tb_figure(node < XB_RANK_NODES ? (double)layout->node_cpus[node] : NAN, 0, 0).text);
    for (int gpu = 0; gpu < layout->gpu_count; gpu++)
        if (layout->gpu_node[gpu] == node)
            add_gpu(group, gpu);
    for (int nic = 0; nic < layout->nic_count; nic++)
        if (gpu_of_nic(layout, nic) < 0 && layout->nic_node[nic] == node)
            add_nic(group, "- ", nic);
    for (int n = 0; n < layout->inactive_nic_count; n++)
        if (layout->inactive_nic_node[n] == node)
            add_nic(group, "- ", layout->nic_count + n);
}

/* Of a rank other than 0, an older result does not say where the devices are. */
static void add_list(struct group *group)
{
    const struct xb_rank *facts = group->layout;

    for (int node = 0; node < facts->node_count; node++)
        add_executor(group, "", "CPU", node, "", "N/A");
    for (int gpu = 0; gpu < facts->gpu_count; gpu++)
        add_executor(group, "", "GPU", gpu, facts->gpu_name, "N/A");
    for (int nic = 0; nic < facts->nic_count; nic++)
        add_nic(group, "", nic);
}

static void write_group(const struct xb_tb *tb, int rank, int number)
{
    static const char *const titles[COLUMNS] = {"Rank",     "Hostname",      "POD",
                                                "Executor", "Executor Name", "#SE"};
    const struct xb_machine *machine = tb->result->machine;
    const struct xb_rank *first = &machine->ranks[rank];
    const struct xb_rank layout = first->layout_rank >= 0 ? machine->ranks[first->layout_rank]
                                  : rank == 0             ? xb_rank_of(machine)
                                                          : *first;
    const int nics = layout.nic_count + layout.inactive_nic_count;
    const int executors = layout.node_count + layout.gpu_count + nics;
    int members = 0;

    for (int r = rank; r < machine->rank_count; r++)
        members += are_alike(first, &machine->ranks[r]);
    xb_sink_line(tb->sink, "Group %03d: %d rank(s) %d CPU(s) %d GPU(s) %d NIC(s) (%d active NICs)",
                 number, members, layout.node_count, layout.gpu_count, nics, layout.nic_count);

    struct group group = {xb_tb_table(tb, 1 + (size_t)XB_GREATER(members, executors), COLUMNS), 1,
                          rank, &layout};
    size_t row = 1;

    xb_tb_align(&group.table, XB_TB_LEFT);
    xb_tb_set_titles(&group.table, titles);
    xb_tb_frame_columns(&group.table);
    for (int r = rank; r < machine->rank_count; r++) {
        if (!are_alike(first, &machine->ranks[r]))
            continue;
        xb_tb_set(&group.table, row, RANK, " %04d ", r);
        xb_tb_set(&group.table, row++, HOST, " %s ", machine->ranks[r].host);
    }
    xb_tb_set(&group.table, 1, POD, " %d ", pod_number(machine, rank));
    if (rank > 0 && first->layout_rank < 0)
        add_list(&group);
    else
        for (int node = 0; node < layout.node_count; node++)
            add_node(&group, node);
    xb_tb_write_table(&group.table);
}

void xb_tb_rank_groups(const struct xb_tb *tb)
{
    const struct xb_machine *machine = tb->result->machine;
    int groups = 0;

    for (int r = 0; r < machine->rank_count; r++)
        groups += first_match(machine, r, are_alike) == r;
    xb_sink_line(tb->sink, "%d rank(s) in %d homogeneous group(s)", machine->rank_count, groups);
    for (int r = 0, number = 1; r < machine->rank_count; r++) {
        if (first_match(machine, r, are_alike) != r)
            continue;
        xb_sink_put(tb->sink, "\n");
        write_group(tb, r, number++);
    }
}
