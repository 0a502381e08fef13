/* One collective on the GPUs of all ranks, at doubling sizes, out of place and in place. */
#include "plan/check/devices.h"
#include "plan/generators/inputs.h"
#include "plan/ranks.h"
#include "settings/op_options.h"

enum grouping { ONE_GROUP, BY_RANK, BY_RAIL };

struct sweep {
    int64_t operation;
    enum grouping grouping;
    uint64_t smallest;
    int64_t least_gb_per_s;
    int gpus; /* of each rank; not an input */
};

static const struct xb_generator_input inputs[] = {
    {"operation", XB_INPUT_CHOICE, XB_INTO(struct sweep, operation), .words = xb_collective_words},
    {"groups", XB_INPUT_CHOICE, XB_INTO(struct sweep, grouping),
     XB_ROW_WORDS({"one", ONE_GROUP}, {"rank", BY_RANK}, {"rail", BY_RAIL})},
    {"smallest", XB_INPUT_TRANSFER_SIZE, XB_INTO(struct sweep, smallest)},
    {"min_gb_per_s", XB_INPUT_INTEGER, XB_INTO(struct sweep, least_gb_per_s), .max = 1000000},
    {0},
};

/* Every rank must give as many GPUs as any has, or a host that had lost some would pass. */
static int gpus_of_each_rank(const struct xb_test_builder *builder)
{
    int most = 1;

    for (int rank = 0; rank < xb_ranks_present(builder->machine); rank++)
        most = XB_GREATER(
            most, xb_count_rank_devices(builder->machine, builder->settings, XB_DEVICE_GPU, rank)
                      .visible);
    return most;
}

static void add_members(struct xb_test_builder *builder, const struct sweep *sweep,
                        struct xb_transfer member)
{
    for (int rank = 0; rank < xb_ranks_present(builder->machine); rank++) {
        if (builder->machine->rank_count > 0)
            member.ranks = xb_ranks_all(rank);
        for (int gpu = 0; gpu < sweep->gpus; gpu++) {
            const int groups[] = {[ONE_GROUP] = 0, [BY_RANK] = rank, [BY_RAIL] = gpu};

            member.executor = xb_gpu_executor(false, gpu);
            member.options.collective.group = groups[sweep->grouping];
            xb_add_transfer(builder, &member);
        }
    }
}

static void add_cell(struct xb_test_builder *builder, const char *view, const char *row,
                     const char *column, enum xb_figure figure)
{
    struct xb_cell *cell = xb_make_cell(builder, view, row, column, NULL);

    if (cell)
        cell->figure = figure;
    xb_add_test_cell(builder, cell);
}

static xb_status add_test(struct xb_test_builder *builder, const struct sweep *sweep,
                          struct xb_transfer member, xb_error *error)
{
    const char *place = member.options.collective.in_place ? "in place" : "out of place";
    const struct xb_number_text size = xb_size_token(member.bytes);

    if (member.bytes == (uint64_t)builder->settings->size) {
        member.expect.min = (double)sweep->least_gb_per_s;
        builder->test_template.transfer_limit = member.expect;
        add_cell(builder, "figure", XB_LABEL(builder, "%s %s", size.text, place), "",
                 XB_FIGURE_BUS);
    }
    add_members(builder, sweep, member);
    add_cell(builder, "bandwidth", size.text, XB_LABEL(builder, "Algorithm, %s", place),
             XB_FIGURE_ALGORITHM);
    add_cell(builder, "bandwidth", size.text, XB_LABEL(builder, "Bus, %s", place), XB_FIGURE_BUS);
    if (member.bytes == sweep->smallest)
        add_cell(builder, "latency", XB_LABEL(builder, "%s %s", size.text, place), "",
                 XB_FIGURE_BUS);
    return xb_commit_test(builder,
                          XB_LABEL(builder, "%s of %s %s",
                                   xb_collective_class(sweep->operation)->name, size.text, place),
                          error);
}

xb_status xb_generate_collective(struct xb_test_builder *builder, xb_error *error)
{
    const uint64_t largest = (uint64_t)builder->settings->size;
    struct xb_transfer member = {.sub_executors = 1};
    struct sweep sweep;

    XB_TRY(xb_read_inputs(builder, inputs, &sweep, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    if (sweep.smallest > largest)
        return XB_FAIL(error, XB_ERROR_INPUT, "smallest, %s, is more than the size, %s",
                       xb_size_words(sweep.smallest).text, xb_size_words(largest).text);
    XB_TRY(xb_transfer_set_op(&member, XB_OP_COLLECTIVE, error));

    struct xb_collective_options *options = &member.options.collective;
    const int ranks = xb_ranks_present(builder->machine);
    const int gpus = gpus_of_each_rank(builder);
    const int members[] = {[ONE_GROUP] = ranks * gpus, [BY_RANK] = gpus, [BY_RAIL] = ranks};

    sweep.gpus = gpus;
    options->operation = sweep.operation;
    if (ranks * gpus < 2)
        return xb_commit_too_few_gpus(builder, xb_collective_class(sweep.operation)->name, 2,
                                      error);
    while (xb_collective_class(sweep.operation)->has_parts && sweep.smallest < largest &&
           sweep.smallest < (uint64_t)members[sweep.grouping] * XB_COLLECTIVE_PART_BYTES)
        sweep.smallest = XB_LESSER(2 * sweep.smallest, largest);
    for (member.bytes = sweep.smallest;; member.bytes = XB_LESSER(2 * member.bytes, largest)) {
        options->in_place = false;
        XB_TRY(add_test(builder, &sweep, member, error));
        options->in_place = true;
        if (sweep.operation != XB_ALL_TO_ALL)
            XB_TRY(add_test(builder, &sweep, member, error));
        if (member.bytes == largest)
            return XB_OK;
    }
}
