/*
 * How the stream kernel is launched. The settings decide what they name. The rest is guessed from
 * the GPU and the jobs, and a short trial on the GPU then tries a few variations of that guess.
 */
#ifndef XB_PLUGINS_GPU_RUNNER_KERNEL_CHOICE_H
#define XB_PLUGINS_GPU_RUNNER_KERNEL_CHOICE_H

#include "plugins/gpu/runner/queue.h"

static inline bool xb_is_bulk_executor(const struct xb_queue *queue)
{
    return xb_executor_has(queue->jobs[0]->executor.kind, XB_CAP_BULK);
}

/* ---- kernel_choice.c ---- */

/* How much of its GPU a launch fills. Each step calls for a different kernel. */
enum xb_occupancy {
    XB_UP_TO_A_SIXTH, /* of the compute units have a block */
    XB_UP_TO_A_THIRD,
    XB_UP_TO_THREE_QUARTERS,
    XB_UP_TO_ALL,
    XB_IN_WAVES
};

enum xb_occupancy xb_occupancy_of(const struct xb_queue *queue, uint64_t blocks);

/* Each changes one thing about the guess. Of two that are equally fast, the earlier is taken. */
enum xb_kernel_variation {
    XB_AS_GUESSED,
    XB_MORE_IN_FLIGHT,
    XB_LESS_IN_FLIGHT,
    XB_OTHER_BLOCK_SIZE,
    XB_OTHER_SCHEDULE,
    XB_BULK_OR_NOT,
    XB_OTHER_CACHE_POLICY,
    XB_KERNEL_VARIATIONS
};

/* Whether the executor and the settings leave the whole choice to xferbench. */
bool xb_kernel_choice_is_free(const struct xb_queue *queue);

/* Whether all the job's buffers are in the memory of the queue's GPU. */
bool xb_job_is_local(const struct xb_queue *queue, struct xb_job *job);

/*
 * Fills all of the launch but its pointers, and jobs[j] for each of the queue's jobs. Returns false
 * if the variation does not apply to them, and has then filled in the guess. Only a free choice may
 * be varied.
 */
bool xb_choose_kernel(const struct xb_queue *queue, enum xb_kernel_variation variation,
                      struct xb_stream_launch *launch, struct xb_kernel_job *jobs);

/* Copies the job's current addresses, which change as its buffers rotate, plus `offset` bytes. */
void xb_update_kernel_pointers(struct xb_kernel_job *made, const struct xb_job *job,
                               int64_t offset);

/* Says what was chosen, such as "copy, 1024 threads x 8 x 16 B, strided uwc". */
void xb_describe_kernel(const struct xb_queue *queue, const struct xb_stream_launch *launch,
                        const struct xb_kernel_job *job, char *text, size_t size);

/* ---- kernel_duplex.c ---- */

/*
 * If the choice is free, and the jobs are an upload and a download over PCIe, turns the launch and
 * its jobs, as guessed for loads and stores, into a duplex launch. Returns whether it did.
 */
bool xb_choose_duplex(const struct xb_queue *queue, struct xb_stream_launch *launch,
                      struct xb_kernel_job *jobs);

/* Gives a duplex launch twice as much in flight. Returns false if its upload can have no more. */
bool xb_deepen_duplex(const struct xb_queue *queue, struct xb_stream_launch *launch,
                      struct xb_kernel_job *jobs);

/* ---- kernel_slots.c ---- */

/*
 * Gives each sub-executor of each job a slot of the launch, in the order and on the die that the
 * settings ask for.
 */
void xb_assign_slots(const struct xb_queue *queue, struct xb_kernel_slot *slots,
                     uint32_t slot_count);

/* ---- kernel_trial.c ---- */

/*
 * Finds the variation to use. The first launch of its kind in the process runs the trial, on the
 * jobs' own buffers, and so overwrites their destinations. `guess` must have its slots and records.
 */
xb_status xb_find_best_variation(struct xb_queue *queue, const struct xb_stream_launch *guess,
                                 const struct xb_kernel_job *guessed_jobs,
                                 enum xb_kernel_variation *best, xb_error *error);

#endif
