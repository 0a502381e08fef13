/* Which block of a launch works for which job, and on which die. */
#include "base/random.h"
#include "plugins/gpu/runner/kernel_choice.h"

static void shuffle(struct xb_kernel_slot *slots, uint32_t count, uint64_t seed)
{
    for (uint32_t left = count; left > 1; left--) {
        const uint64_t other = xb_random_below(&seed, left);
        const struct xb_kernel_slot moved = slots[left - 1];

        slots[left - 1] = slots[other];
        slots[other] = moved;
    }
}

/* The die is the sub-index, else the table's entry for the first destination, else a random one. */
static uint32_t choose_xcc(const struct xb_queue *queue, const struct xb_job *job, uint64_t *seed)
{
    const struct xb_gpu_set *gpus = &queue->backend->gpus;
    const struct xb_integer_list *table = &queue->params->tuning->xcc_table;
    const struct xb_memory first = job->destinations[0].memory;

    if (job->executor.sub_index != XB_NO_SUB_INDEX)
        return (uint32_t)job->executor.sub_index;
    if (table->count > 0 && job->destination_count > 0 && xb_memory_on_gpu(first.kind))
        return (uint32_t)table->items[queue->gpu * gpus->count + first.index];
    return (uint32_t)xb_random_below(seed, (uint64_t)gpus->gpus[queue->gpu].xcc_count);
}

void xb_assign_slots(const struct xb_queue *queue, struct xb_kernel_slot *slots,
                     uint32_t slot_count)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const int64_t order =
        xb_is_bulk_executor(queue) ? tuning->bulk_block_order : tuning->block_order;
    /* In each round, every job gets up to this many slots. */
    const uint32_t run = order == XB_ORDER_INTERLEAVED ? 1 : slot_count;
    uint32_t assigned = 0;
    uint64_t xcc_seed = (uint64_t)tuning->seed;

    for (uint32_t first = 0; assigned < slot_count; first += run)
        for (uint32_t j = 0; j < queue->job_count; j++)
            for (uint32_t r = first; r < XB_LESSER(first + run, queue->jobs[j]->sub_executors); r++)
                slots[assigned++] = (struct xb_kernel_slot){.job = j, .sub_executor = r};
    if (order == XB_ORDER_RANDOM)
        shuffle(slots, slot_count, (uint64_t)tuning->seed);
    if (tuning->xcc_filter && xb_queue_gpu(queue)->xcc_count > 1)
        for (uint32_t s = 0; s < slot_count; s++)
            slots[s].xcc = choose_xcc(queue, queue->jobs[slots[s].job], &xcc_seed);
}
