/* Eight patterns of copies, by DMA (tests 1 to 8) and by kernel (9 to 16), at several sizes. */
#include "base/number.h"
#include "plan/check/devices.h"
#include "plan/generators/inputs.h"
#include "plan/generators/test_builder.h"
#include "plan/ranks.h"

enum { PATTERNS = 8, EVERY_GPU = -1, LABEL_BYTES = 160 };

/* Where one end of a copy lies, seen from the GPU whose turn it is. */
enum location { HERE, HOST, NEXT, EACH };

static const struct pattern {
    const char *name;
    enum location from, executor, to;
    bool one_at_a_time; /* even when the others run on all GPUs at once */
} patterns[PATTERNS] = {
    {"host to GPU", HOST, HERE, HERE, false},      {"GPU to host", HERE, HERE, HOST, false},
    {"peer write", HERE, HERE, NEXT, false},       {"peer read", HERE, NEXT, NEXT, false},
    {"broadcast", HERE, HERE, EACH, true},         {"gather", EACH, HERE, HERE, true},
    {"all-to-all write", HERE, HERE, EACH, false}, {"all-to-all read", EACH, HERE, HERE, false},
};

/* Bit n - 1 stands for test n. */
static const struct {
    const char *word;
    unsigned tests;
} selections[] = {{"all", 0xffff}, {"dma", 0x00ff}, {"gfx", 0xff00}, {"fast", 0xc3c3}};

struct gpu {
    int rank;
    int index;
    int node;
    uint32_t compute_units;
};

struct smoketest {
    bool spans_ranks; /* otherwise each rank tests its own GPUs */
    struct gpu *gpus;
    int gpu_count;
    unsigned tests;
    bool parallel;
    bool batched;
    uint64_t most_block_bytes;
    uint64_t *sizes;
    size_t size_count;
    uint32_t *blocks;
    size_t block_count;
    enum xb_memory_kind host_memory;
    enum xb_memory_kind gpu_memory;
};

/* One cell of the table. */
struct smoke_case {
    const struct pattern *pattern;
    int gpu; /* its place among the smoke test's, or EVERY_GPU */
    bool dma;
    uint32_t blocks; /* of a GPU, which its transfers share */
    uint64_t bytes;
};

static xb_status read_selection(const struct xb_scope *item, unsigned *tests, xb_error *error)
{
    int64_t number;

    for (size_t s = 0; s < XB_COUNT(selections); s++) {
        if (xb_input_is(item, "tests", selections[s].word)) {
            *tests |= selections[s].tests;
            return XB_OK;
        }
    }
    XB_TRY(xb_input_integer(item, "tests", 1, (int64_t)2 * PATTERNS, &number, error));
    *tests |= 1U << (number - 1);
    return XB_OK;
}

static xb_status read_sizes(struct xb_test_builder *builder, struct smoketest *smoke,
                            xb_error *error)
{
    struct xb_input_list list;

    XB_TRY(xb_input_list(builder->scope, "sizes", &builder->arena, &list, error));
    smoke->sizes = xb_arena_alloc(&builder->arena, list.count, sizeof *smoke->sizes);
    if (!smoke->sizes)
        return XB_OUT_OF_MEMORY(error);
    for (size_t s = 0; s < list.count; s++) {
        XB_TRY(xb_input_size(&list.items[s], "sizes", &smoke->sizes[s], error));
        if (smoke->sizes[s] == 0 || smoke->sizes[s] % XB_WORD_BYTES != 0) {
            xb_input_refuse(&list.items[s], "sizes", "multiples of 4 above 0", error);
            return XB_ERROR_INPUT;
        }
    }
    smoke->size_count = list.count;
    /* A site's size for every run is not meant to narrow this one. */
    if (builder->settings->size > 0 &&
        xb_settings_origin(builder->settings, "size") > XB_ORIGIN_PROFILE) {
        smoke->sizes[0] = (uint64_t)builder->settings->size;
        smoke->size_count = 1;
    }
    return XB_OK;
}

static xb_status read_blocks(struct xb_test_builder *builder, struct smoketest *smoke,
                             xb_error *error)
{
    struct xb_input_list list;

    XB_TRY(xb_input_list(builder->scope, "sub_executors", &builder->arena, &list, error));
    smoke->blocks = xb_arena_alloc(&builder->arena, list.count, sizeof *smoke->blocks);
    if (!smoke->blocks)
        return XB_OUT_OF_MEMORY(error);
    for (size_t b = 0; b < list.count; b++) {
        int64_t count = XB_ALL_SUB_EXECUTORS;

        if (!xb_input_is(&list.items[b], "sub_executors", "all"))
            XB_TRY(xb_input_integer(&list.items[b], "sub_executors", 1, XB_MAX_SUB_EXECUTORS,
                                    &count, error));
        smoke->blocks[smoke->block_count++] = (uint32_t)count;
    }
    return XB_OK;
}

static xb_status read_inputs(struct xb_test_builder *builder, struct smoketest *smoke,
                             xb_error *error)
{
    const struct xb_scope *scope = builder->scope;
    struct xb_input_list tests;

    XB_TRY(xb_input_list(scope, "tests", &builder->arena, &tests, error));
    for (size_t t = 0; t < tests.count; t++)
        XB_TRY(read_selection(&tests.items[t], &smoke->tests, error));
    XB_TRY(xb_input_switch(scope, "parallel", &smoke->parallel, error));
    XB_TRY(xb_input_switch(scope, "batched_dma", &smoke->batched, error));
    XB_TRY(xb_input_size(scope, "max_bytes_per_block", &smoke->most_block_bytes, error));
    XB_TRY(xb_input_memory(scope, "cpu_memory", true, &smoke->host_memory, error));
    XB_TRY(xb_input_memory(scope, "gpu_memory", false, &smoke->gpu_memory, error));
    XB_TRY(read_sizes(builder, smoke, error));
    return read_blocks(builder, smoke, error);
}

static xb_status choose_span(struct xb_test_builder *builder, struct smoketest *smoke,
                             xb_error *error)
{
    const struct xb_machine *machine = builder->plan_builder->machine;
    bool single_pod = false;

    if (xb_scope_find(builder->scope, "single_pod"))
        XB_TRY(xb_input_switch(builder->scope, "single_pod", &single_pod, error));
    smoke->spans_ranks = machine->rank_count > 1 && (single_pod || xb_ranks_share_a_host(machine));
    if (machine->rank_count > 1 && !smoke->spans_ranks)
        xb_note(&builder->plan_builder->plan->notes,
                "the ranks are on several hosts, so each tests its own GPUs; if they share a "
                "fabric, single_pod=on copies between them");
    if (smoke->spans_ranks && smoke->gpu_memory != XB_MEMORY_DEVICE)
        xb_note(&builder->plan_builder->plan->notes,
                "memory that another rank's GPU reaches is ordinary (G), as no other is shared");
    builder->test_template.is_shared = builder->test_template.needs_peer_access =
        smoke->spans_ranks;
    return XB_OK;
}

/* Lists them in the order of their ranks. A rank without one is refused, if another has one. */
static xb_status list_gpus(struct xb_test_builder *builder, struct smoketest *smoke,
                           xb_error *error)
{
    const struct xb_machine *machine = builder->plan_builder->machine;
    const int first = smoke->spans_ranks ? 0 : machine->rank;
    const int count = smoke->spans_ranks ? machine->rank_count : 1;
    struct xb_devices bare = {0};

    smoke->gpus = xb_arena_alloc(&builder->arena, (size_t)count * XB_MAX_GPUS, sizeof *smoke->gpus);
    if (!smoke->gpus)
        return XB_OUT_OF_MEMORY(error);
    for (int rank = first; rank < first + count; rank++) {
        const struct xb_rank facts = xb_rank_at(machine, rank);
        const struct xb_devices gpus = xb_devices_on(machine, builder->settings, true, rank);

        if (gpus.visible == 0 && !bare.noun)
            bare = gpus;
        for (int g = 0; g < gpus.visible; g++)
            smoke->gpus[smoke->gpu_count++] =
                (struct gpu){rank, g, facts.gpu_node[g], (uint32_t)facts.gpu_compute_units[g]};
    }
    if (bare.noun && smoke->gpu_count > 0)
        return xb_devices_refuse(&bare, error, "the smoke test needs a GPU on every rank, but ");
    return XB_OK;
}

static struct xb_memory memory_at(const struct smoketest *smoke, enum location location,
                                  const struct gpu *owner, const struct gpu *executor)
{
    if (location == HOST)
        return (struct xb_memory){smoke->host_memory, owner->node};
    return (struct xb_memory){owner->rank == executor->rank ? smoke->gpu_memory : XB_MEMORY_DEVICE,
                              owner->index};
}

static void add_copies(struct xb_test_builder *builder, const struct smoketest *smoke,
                       const struct smoke_case *smoke_case, int gpu)
{
    const struct pattern *pattern = smoke_case->pattern;
    const uint32_t copies =
        pattern->from == EACH || pattern->to == EACH ? (uint32_t)smoke->gpu_count : 1;

    for (uint32_t each = 0; each < copies; each++) {
        const struct gpu *locations[] = {
            [HERE] = &smoke->gpus[gpu],
            [HOST] = &smoke->gpus[gpu],
            [NEXT] = &smoke->gpus[(gpu + 1) % smoke->gpu_count],
            [EACH] = &smoke->gpus[each],
        };
        const struct gpu *from = locations[pattern->from];
        const struct gpu *executor = locations[pattern->executor];
        const struct gpu *to = locations[pattern->to];
        const uint32_t blocks = smoke_case->blocks == XB_ALL_SUB_EXECUTORS ? executor->compute_units
                                                                           : smoke_case->blocks;
        struct xb_transfer copy = xb_copy_transfer(
            memory_at(smoke, pattern->from, from, executor),
            xb_gpu_executor(smoke_case->dma, executor->index),
            memory_at(smoke, pattern->to, to, executor), XB_GREATER(blocks / copies, 1));

        if (smoke_case->dma && smoke->batched)
            copy.executor.kind = XB_EXECUTOR_BATCH;
        if (smoke->spans_ranks)
            copy.ranks = (struct xb_ranks){.named = true,
                                           .executor = executor->rank,
                                           .sources = {from->rank},
                                           .destinations = {to->rank}};
        copy.bytes = smoke_case->bytes;
        xb_add_transfer(builder, &copy);
    }
}

/* Why the size does not suit some kernel's count of blocks, or NULL. */
static const char *size_mismatch(const struct xb_test_builder *builder,
                                 const struct smoketest *smoke)
{
    for (size_t t = 0; t < builder->transfers.count; t++) {
        const struct xb_transfer *copy = &builder->transfers.items[t];

        if (copy->bytes / copy->sub_executors < (uint64_t)builder->settings->tuning.block_bytes)
            return "the size is too small to give each block BLOCK_BYTES";
        if ((copy->bytes - 1) / copy->sub_executors >= smoke->most_block_bytes)
            return "each block would have to move more than SE_MAX_BYTES";
    }
    return NULL;
}

/* Gives the test its cell, and fills `name`, which has LABEL_BYTES. */
static void label(struct xb_test_builder *builder, const struct smoketest *smoke,
                  const struct smoke_case *smoke_case, char *name)
{
    const int number = (int)(smoke_case->pattern - patterns) + 1;
    const struct xb_number_text size = xb_size_token(smoke_case->bytes);
    char column[LABEL_BYTES];
    char row[LABEL_BYTES];
    char where[LABEL_BYTES] = "";

    if (smoke_case->gpu != EVERY_GPU && smoke->spans_ranks)
        xb_format(where, sizeof where, ", R%dG%d", smoke->gpus[smoke_case->gpu].rank,
                  smoke->gpus[smoke_case->gpu].index);
    else if (smoke_case->gpu != EVERY_GPU)
        xb_format(where, sizeof where, ", G%d", smoke_case->gpu);
    xb_format(row, sizeof row, "%d/%d %s%s", number, number + PATTERNS, smoke_case->pattern->name,
              where);
    if (smoke_case->dma)
        xb_format(column, sizeof column, "DMA %s", size.text);
    else if (smoke_case->blocks == XB_ALL_SUB_EXECUTORS)
        xb_format(column, sizeof column, "G:all %s", size.text);
    else
        xb_format(column, sizeof column, "G:%u %s", smoke_case->blocks, size.text);
    xb_add_test_cell(builder, xb_make_cell(builder, "checks", row, column, NULL));
    xb_format(name, LABEL_BYTES, "%d %s%s, %s", smoke_case->dma ? number : number + PATTERNS,
              smoke_case->pattern->name, where, column);
}

static xb_status add_case(struct xb_test_builder *builder, const struct smoketest *smoke,
                          const struct smoke_case *smoke_case, xb_error *error)
{
    char name[LABEL_BYTES];

    label(builder, smoke, smoke_case, name);
    builder->test_template.has_no_device = smoke->gpu_count < 2 &&
                                           smoke_case->pattern->from != HOST &&
                                           smoke_case->pattern->to != HOST;
    if (builder->test_template.has_no_device)
        return xb_commit_unavailable(builder, name, xb_gpu_shortage(builder, 2), error);
    for (int gpu = 0; gpu < smoke->gpu_count; gpu++)
        if (smoke_case->gpu == EVERY_GPU || smoke_case->gpu == gpu)
            add_copies(builder, smoke, smoke_case, gpu);

    const char *reason = smoke_case->dma ? NULL : size_mismatch(builder, smoke);

    return reason ? xb_commit_skipped(builder, name, reason, error)
                  : xb_commit_test(builder, name, error);
}

/* DMA first, and then each count of blocks. */
static xb_status add_row(struct xb_test_builder *builder, const struct smoketest *smoke,
                         int pattern, int gpu, xb_error *error)
{
    struct smoke_case smoke_case = {.pattern = &patterns[pattern], .gpu = gpu};

    for (size_t b = 0; b <= smoke->block_count; b++) {
        smoke_case.dma = b == 0;
        smoke_case.blocks = smoke_case.dma ? 1 : smoke->blocks[b - 1];
        if (!(smoke->tests >> (smoke_case.dma ? pattern : pattern + PATTERNS) & 1U))
            continue;
        for (size_t s = 0; s < smoke->size_count; s++) {
            smoke_case.bytes = smoke->sizes[s];
            XB_TRY(add_case(builder, smoke, &smoke_case, error));
        }
    }
    return XB_OK;
}

static xb_status fill(struct xb_test_builder *builder, xb_error *error)
{
    struct smoketest smoke = {0};

    XB_TRY(read_inputs(builder, &smoke, error));
    XB_TRY(choose_span(builder, &smoke, error));
    XB_TRY(list_gpus(builder, &smoke, error));
    if (smoke.gpu_count == 0)
        return xb_commit_too_few_gpus(builder, "smoke test", 1, error);
    for (int p = 0; p < PATTERNS; p++) {
        const bool together = smoke.parallel && !patterns[p].one_at_a_time;

        for (int gpu = 0; gpu < (together ? 1 : smoke.gpu_count); gpu++)
            XB_TRY(add_row(builder, &smoke, p, together ? EVERY_GPU : gpu, error));
    }
    return XB_OK;
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    if (generation->test_template.settings->verify == XB_VERIFY_OFF)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "it would check nothing, since verify (ALWAYS_VALIDATE) is off");
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_smoketest_generator = {"smoketest", generate};
