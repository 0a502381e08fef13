/* Saying why paths were not judged, where the machine is busy or our own build is wrong. */
#include <inttypes.h>

#include "analysis/health/findings.h"

/* The paths that one obstacle kept from being judged. */
struct blocked {
    const struct xb_measured_path *first;
    size_t count;
    uint64_t gpus; /* those whose own paths were blocked, which involve no other GPU */
};

/* Memory that ran out beside another process is that process's doing. */
static enum xb_obstacle obstacle_of(const struct xb_measured_paths *paths,
                                    const struct xb_measured_path *path)
{
    return path->obstacle == XB_NO_MEMORY && path->test_gpus & paths->occupied ? XB_OTHER_PROCESS
                                                                               : path->obstacle;
}

static struct blocked find_blocked(const struct xb_measured_paths *paths, enum xb_obstacle obstacle)
{
    struct blocked blocked = {0};

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++) {
        if (obstacle_of(paths, path) != obstacle || path->kind == XB_REMOTE_NODE_UPLOAD)
            continue;
        if (blocked.count++ == 0)
            blocked.first = path;
        if (xb_gpus_in(path->test_gpus) == 1 && xb_test_of(paths, path)->outcome != XB_OUTCOME_OK)
            blocked.gpus |= path->test_gpus;
    }
    return blocked;
}

static void conclude(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft,
                     struct blocked blocked, enum xb_cause cause)
{
    if (blocked.first)
        xb_observe(diagnosis, draft, "%s: %s", blocked.first->found.name,
                   blocked.first->found.reason);
    if (blocked.count > 1)
        xb_observe(diagnosis, draft, "%zu paths could not be judged", blocked.count);
    xb_conclude(diagnosis, draft, XB_HEALTH_NOT_JUDGED, cause);
}

static void observe_busy(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft, int index)
{
    const struct xb_reading free_bytes = diagnosis->machine->gpus.gpus[index].before.free_bytes;
    char left[48] = "";

    if (free_bytes.is_known)
        xb_format(left, sizeof left, ", with %" PRIu64 " MiB of memory free",
                  free_bytes.value >> 20);
    xb_observe(diagnosis, draft, "another process was using GPU %d%s",
               xb_gpu_number(diagnosis->machine, index), left);
}

static void report_other_processes(struct xb_diagnosis *diagnosis)
{
    const struct blocked blocked = find_blocked(diagnosis->paths, XB_OTHER_PROCESS);
    uint64_t tested = 0;

    for (size_t p = 0; p < diagnosis->paths->count; p++)
        tested |= diagnosis->paths->items[p].test_gpus;

    /* A GPU that no test used matters only if it disturbed the others. */
    const uint64_t seen =
        blocked.first ? diagnosis->paths->occupied : diagnosis->paths->busy & tested;
    const uint64_t gpus = seen ? seen : blocked.gpus;

    if (!seen && !blocked.first)
        return;

    struct xb_draft_finding *draft =
        xb_new_finding(diagnosis, gpus ? xb_name_gpus(diagnosis, gpus) : "a GPU", gpus);

    for (uint64_t left = seen & diagnosis->paths->wiring.cards; left; left &= left - 1)
        observe_busy(diagnosis, draft, xb_lowest_gpu(left));
    conclude(diagnosis, draft, blocked, XB_CAUSE_OTHER_PROCESS);
}

/* The paths of one kind that a run planned, and those that its time limit left out. */
struct left_out {
    size_t planned;
    size_t count;
};

/* Lists them by kind, as "14 of 56 GPU to GPU", and returns their sums. */
static struct left_out observe_left_out(struct xb_diagnosis *diagnosis,
                                        struct xb_draft_finding *draft)
{
    /* An upload from a far node is never judged, and so is not missed. */
    static const char *const words[XB_PATH_KINDS] = {[XB_HOST_MEMORY] = "host memory",
                                                     [XB_GPU_MEMORY] = "GPU memory",
                                                     [XB_UPLOAD] = "host to GPU",
                                                     [XB_DOWNLOAD] = "GPU to host",
                                                     [XB_BOTH_WAYS] = "host links both ways",
                                                     [XB_PEER] = "GPU to GPU",
                                                     [XB_PEER_BOTH_WAYS] = "pairs both ways",
                                                     [XB_UPLOAD_TOGETHER] = "host to all",
                                                     [XB_PEER_TOGETHER] = "all to all",
                                                     [XB_OTHER_PATH] = "other tests",
                                                     [XB_GPU_READ] = "GPU memory reads",
                                                     [XB_GPU_WRITE] = "GPU memory writes",
                                                     [XB_GPU_ADD] = "GPU memory additions"};
    const struct xb_measured_paths *paths = diagnosis->paths;
    struct left_out kinds[XB_PATH_KINDS] = {0};
    struct left_out all = {0};
    struct xb_text list = {0};

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++) {
        kinds[path->kind].planned += words[path->kind] != NULL;
        kinds[path->kind].count +=
            words[path->kind] && xb_test_of(paths, path)->lack == XB_LACK_TIME;
    }
    for (int k = 0; k < XB_PATH_KINDS; k++) {
        all.planned += kinds[k].planned;
        if (kinds[k].count == 0)
            continue;
        xb_text_printf(&list, "%s%s", all.count > 0 ? ", " : "", words[k]);
        if (kinds[k].count < kinds[k].planned)
            xb_text_printf(&list, " (%zu of %zu)", kinds[k].count, kinds[k].planned);
        all.count += kinds[k].count;
    }
    if (all.count > 0)
        xb_observe(diagnosis, draft, "left out: %s", xb_text_string(&list));
    diagnosis->arena->failed |= list.failed;
    xb_text_free(&list);
    return all;
}

static void report_time_limit(struct xb_diagnosis *diagnosis)
{
    const struct xb_measured_paths *paths = diagnosis->paths;
    const struct xb_machine *machine = diagnosis->machine;
    struct xb_draft_finding *draft = xb_new_finding(diagnosis, "the time limit", 0);

    if (machine->no_gpu_lack == XB_LACK_TIME) {
        xb_observe(diagnosis, draft, "%s", machine->no_gpu_reason ? machine->no_gpu_reason : "");
        xb_conclude_with(diagnosis, draft, XB_HEALTH_NOT_JUDGED, XB_CAUSE_NO_TIME,
                         "the driver had not started");
        return;
    }

    const struct left_out left_out = observe_left_out(diagnosis, draft);

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++)
        if (path->obstacle == XB_NO_TIME && !isnan(path->found.gb_per_s))
            xb_observe(diagnosis, draft, "%s: %s", path->found.name, path->found.reason);
    if (left_out.count > 0) {
        xb_conclude_with(diagnosis, draft, XB_HEALTH_NOT_JUDGED, XB_CAUSE_NO_TIME,
                         "%zu of %zu paths left out", left_out.count, left_out.planned);
        return;
    }
    xb_observe(diagnosis, draft, "each path was measured, but the check had not ended");
    xb_conclude_with(diagnosis, draft, XB_HEALTH_NOT_JUDGED, XB_CAUSE_NO_TIME,
                     "retests or last readings left out");
}

void xb_report_obstacles(struct xb_diagnosis *diagnosis)
{
    static const struct {
        enum xb_obstacle obstacle;
        enum xb_cause cause;
        const char *part;
    } others[] = {{XB_WRONG_BUILD, XB_CAUSE_WRONG_BUILD, "this build"},
                  {XB_NO_MEMORY, XB_CAUSE_NO_MEMORY, "free memory"},
                  {XB_BUSY_CPUS, XB_CAUSE_BUSY_CPUS, "the CPUs"}};

    report_other_processes(diagnosis);
    if (diagnosis->paths->result->out_of_time || diagnosis->machine->no_gpu_lack == XB_LACK_TIME)
        report_time_limit(diagnosis);
    for (size_t o = 0; o < XB_COUNT(others); o++) {
        const struct blocked blocked = find_blocked(diagnosis->paths, others[o].obstacle);

        if (blocked.first)
            conclude(diagnosis, xb_new_finding(diagnosis, others[o].part, blocked.gpus), blocked,
                     others[o].cause);
    }
}
