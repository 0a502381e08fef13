#include "plan/collectives.h"

#include <stdlib.h>

#include "base/hash.h"

static bool is_own_memory(const struct xb_memory *memories, uint32_t count, int gpu)
{
    return count == 0 ||
           (count == 1 && memories->kind == XB_MEMORY_DEVICE && memories->index == gpu);
}

xb_status xb_check_collective_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_collective_options *options = &transfer->options.collective;
    const struct xb_executor executor = transfer->executor;

    if (!xb_runs_compute_kernels(executor.kind) || executor.sub_index != XB_NO_SUB_INDEX ||
        !is_own_memory(transfer->sources, transfer->source_count, executor.index) ||
        !is_own_memory(transfer->destinations, transfer->destination_count, executor.index))
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "write {op: collective, executor: G*}",
                                 "a collective needs GPU executors, each with its own memory");
    if (options->in_place && options->operation == XB_ALL_TO_ALL)
        return XB_FAIL(error, XB_ERROR_INPUT, "all_to_all cannot be done in place");
    return XB_OK;
}

void xb_complete_collective(struct xb_transfer *member)
{
    member->source_count = member->destination_count = 1;
    member->sources[0] = member->destinations[0] =
        (struct xb_memory){XB_MEMORY_DEVICE, member->executor.index};
    member->ranks.sources[0] = member->ranks.destinations[0] = member->ranks.executor;
}

static bool is_member(const struct xb_transfer *transfer)
{
    return transfer->op == XB_OP_COLLECTIVE;
}

static bool is_in_group_of(const struct xb_transfer *first, const struct xb_transfer *other)
{
    return is_member(other) && other->options.collective.group == first->options.collective.group;
}

static bool do_the_same(const struct xb_transfer *a, const struct xb_transfer *b)
{
    const struct xb_collective_options *of_a = &a->options.collective;
    const struct xb_collective_options *of_b = &b->options.collective;

    return a->bytes == b->bytes && of_a->operation == of_b->operation &&
           of_a->calls == of_b->calls && of_a->in_place == of_b->in_place;
}

static xb_status form_group(struct xb_transfer *first, const struct xb_transfer *end,
                            xb_error *error)
{
    struct xb_membership group = {.key = XB_HASH_START,
                                  .first_rank = first->ranks.executor,
                                  .first_gpu = first->executor.index};

    for (const struct xb_transfer *other = first; other < end; other++) {
        if (!is_in_group_of(first, other))
            continue;
        if (!do_the_same(first, other))
            return XB_FAIL_AT_WITH_HINT(
                error, other->position, "give the GPUs of another collective another group",
                "the members of a collective must have the same operation, bytes, calls and "
                "in_place");
        group.key = xb_hash_bytes(group.key, &other->ranks.executor, sizeof(int));
        group.key = xb_hash_bytes(group.key, &other->executor.index, sizeof(int));
        group.count++;
    }
    group.key |= 1;
    for (struct xb_transfer *other = first; other < end; other++) {
        if (is_in_group_of(first, other)) {
            other->options.collective.member = group;
            xb_fit_size(other);
            group.index++;
        }
    }
    return XB_OK;
}

/* Two collectives on one GPU can each wait for the other, for ever. */
static xb_status check_one_group_each(const struct xb_test *test, xb_error *error)
{
    const struct xb_transfer *const end = test->transfers + test->transfer_count;
    const struct xb_transfer *again = NULL;
    int last_rank = 0;

    for (const struct xb_transfer *each = test->transfers; each < end; each++)
        last_rank = XB_GREATER(last_rank, is_member(each) ? each->ranks.executor : 0);

    uint64_t *gpus = calloc((size_t)last_rank + 1, sizeof *gpus);

    if (!gpus)
        return XB_OUT_OF_MEMORY(error);
    for (const struct xb_transfer *each = test->transfers; each < end && !again; each++) {
        if (!is_member(each))
            continue;
        if (gpus[each->ranks.executor] & xb_gpu_bit(each->executor.index))
            again = each;
        gpus[each->ranks.executor] |= xb_gpu_bit(each->executor.index);
    }
    free(gpus);
    if (again)
        return XB_FAIL_AT_WITH_HINT(error, again->position, "put each in a test of its own",
                                    "GPU %d can take part in a test's collectives only once",
                                    again->executor.index);
    return XB_OK;
}

static xb_status check_size(struct xb_test *test, const struct xb_transfer *first, xb_error *error)
{
    const struct xb_collective_options *options = &first->options.collective;
    const struct xb_collective_class *class = xb_collective_class(options->operation);
    const uint64_t least = xb_size_unit(first);
    const uint64_t bytes = first->bytes > 0 ? first->bytes : xb_largest_size(test);

    if (options->member.count < 2)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE,
                                 "under a launcher, the GPUs of all ranks can take part",
                                 "%s needs at least 2 GPUs, but its group has 1", class->name);
    if (bytes < least)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s on %d GPUs needs a size of at least %s",
                       class->name, options->member.count, xb_size_words(least).text);
    if (first->bytes == 0)
        test->least_bytes = XB_GREATER(test->least_bytes, least);
    return XB_OK;
}

xb_status xb_form_groups(struct xb_test *test, struct xb_transfer *transfers, xb_error *error)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        test->has_collectives |= is_member(&transfers[t]);
    if (!test->has_collectives)
        return XB_OK;

    const struct xb_transfer *const end = transfers + test->transfer_count;

    for (struct xb_transfer *each = transfers; each < end; each++)
        if (is_member(each) && each->options.collective.member.count == 0)
            XB_TRY(form_group(each, end, error));
    XB_TRY(check_one_group_each(test, error));
    for (const struct xb_transfer *each = transfers; each < end; each++)
        if (is_member(each) && each->options.collective.member.index == 0)
            XB_TRY(check_size(test, each, error));
    return XB_OK;
}
