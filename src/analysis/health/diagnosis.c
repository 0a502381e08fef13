/* Turning judged paths into a report's findings. */
#include "analysis/health/components.h"
#include "analysis/health/judge.h"

enum { PATHS_QUOTED = 3 };

struct diagnosis {
    const struct xb_measured_paths *paths;
    struct xb_health_report *report;
    size_t *numbers; /* each path's index in the report */
    bool *explained;
    struct xb_arena *arena;
};

static struct xb_finding *add_finding(const struct diagnosis *diagnosis, const char *component)
{
    struct xb_finding *finding = &diagnosis->report->findings[diagnosis->report->finding_count++];

    finding->part = component;
    finding->observed =
        xb_arena_alloc(diagnosis->arena, XB_MOST_OBSERVED, sizeof *finding->observed);
    return finding->observed ? finding : NULL;
}

static void add_missing_gpu(const struct diagnosis *diagnosis, const struct xb_missing_gpu *missing)
{
    struct xb_finding *finding = add_finding(
        diagnosis, xb_arena_printf(diagnosis->arena, "the GPU at %s", missing->pci_address));

    if (!finding)
        return;
    finding->verdict = XB_HEALTH_FAIL;
    finding->cause = "lost_gpu";
    xb_observe(finding, "it is on the PCI bus, and is not hidden from this process");
    xb_observe(finding, xb_arena_string(diagnosis->arena, missing->reason));
    finding->inferred = "the GPU cannot be used";
    finding->next =
        "read the kernel log for the driver's messages, and check that the driver suits the card";
}

static void add_too_few_gpus(const struct diagnosis *diagnosis, xb_health verdict, int in_use,
                             const char *standard, int count)
{
    struct xb_finding *finding = add_finding(diagnosis, "the number of GPUs");

    if (!finding)
        return;
    finding->verdict = verdict;
    finding->cause = "fewer_gpus";
    xb_observe(finding, xb_arena_printf(diagnosis->arena, "it has %d in use, where %s %d", in_use,
                                        standard, count));
    finding->inferred = "a GPU is missing, or hidden from this process";
    finding->next = "count them with lspci, and check which devices the process was given";
    diagnosis->report->verdict = XB_GREATER(diagnosis->report->verdict, verdict);
}

/* Of two paths with one verdict, a path that ran alone says more than one that ran with others. */
static bool is_more_severe(const struct xb_measured_path *path, const struct xb_measured_path *than)
{
    if (!than || path->found.verdict != than->found.verdict)
        return !than || path->found.verdict > than->found.verdict;
    return xb_is_concurrent(than) && !xb_is_concurrent(path);
}

static void add_component_finding(const struct diagnosis *diagnosis, struct xb_component component)
{
    const struct xb_measured_paths *paths = diagnosis->paths;
    struct xb_finding *finding =
        add_finding(diagnosis, xb_component_name(paths, component, diagnosis->arena));
    size_t *missed = xb_arena_alloc(diagnosis->arena, paths->count, sizeof *missed);
    const struct xb_measured_path *worst = NULL;
    size_t judged = 0;

    for (size_t r = 0; finding && missed && r < paths->count; r++) {
        const struct xb_measured_path *path = &paths->items[r];

        if (path->found.verdict == XB_HEALTH_NOT_JUDGED ||
            !xb_passes_through(paths, path, component))
            continue;
        judged++;
        if (!xb_is_miss(path) || diagnosis->explained[r])
            continue;
        diagnosis->explained[r] = true;
        missed[finding->path_count++] = diagnosis->numbers[r];
        worst = is_more_severe(path, worst) ? path : worst;
        if (finding->path_count <= PATHS_QUOTED)
            xb_observe(finding, xb_arena_printf(diagnosis->arena, "%s: %s", path->found.name,
                                                path->found.reason));
    }
    if (!worst)
        return;
    finding->paths = missed;
    finding->verdict = worst->found.verdict;

    const bool retested = worst->found.attempts > 1;

    if (judged > 1)
        xb_observe(finding,
                   xb_arena_printf(diagnosis->arena, "%zu of the %zu paths through it missed%s",
                                   finding->path_count, judged,
                                   retested ? ", also when retested" : ""));
    else if (retested)
        xb_observe(finding, "it missed again when retested");
    xb_find_cause(paths, component, worst, finding, diagnosis->arena);
}

/* An insertion sort, since findings with one verdict must keep their order. */
static void sort_by_severity(struct xb_health_report *report)
{
    for (size_t f = 1; f < report->finding_count; f++) {
        const struct xb_finding moved = report->findings[f];
        size_t to = f;

        for (; to > 0 && report->findings[to - 1].verdict < moved.verdict; to--)
            report->findings[to] = report->findings[to - 1];
        report->findings[to] = moved;
    }
}

/* A pair of GPUs may lack peer access by design, and an upload from a remote node is optional. */
static bool was_skipped_unexpectedly(const struct xb_measured_paths *paths,
                                     const struct xb_measured_path *path)
{
    const struct xb_link *link = xb_link_of(paths, path);

    return path->kind != XB_REMOTE_NODE_UPLOAD && !(link && !link->peer_access) &&
           paths->result->tests[path->found.test].outcome == XB_OUTCOME_SKIPPED;
}

bool xb_diagnose(const struct xb_measured_paths *paths, const struct xb_settings *settings,
                 int baseline_gpus, struct xb_health_report *report, struct xb_arena *arena)
{
    const struct xb_machine *machine = paths->result->machine;
    const struct diagnosis diagnosis = {paths, report,
                                        xb_arena_alloc(arena, paths->count, sizeof(size_t)),
                                        xb_arena_alloc(arena, paths->count, sizeof(bool)), arena};
    const int in_use = settings->gpu_devices == XB_AUTO
                           ? machine->gpus.count
                           : (int)XB_LESSER(settings->gpu_devices, machine->gpus.count);
    struct xb_component component;
    bool is_incomplete = false;

    report->paths = xb_arena_alloc(arena, paths->count, sizeof *report->paths);
    report->findings = xb_arena_alloc(arena, paths->count + (size_t)machine->missing_gpu_count + 1,
                                      sizeof *report->findings);
    for (size_t r = 0; !arena->failed && r < paths->count; r++) {
        const struct xb_measured_path *path = &paths->items[r];

        diagnosis.numbers[r] = report->path_count;
        if (path->kind != XB_REMOTE_NODE_UPLOAD || xb_is_miss(path))
            report->paths[report->path_count++] = path->found;
        report->verdict = XB_GREATER(report->verdict, path->found.verdict);
        is_incomplete |= was_skipped_unexpectedly(paths, path);
    }
    for (int g = 0; !arena->failed && g < machine->missing_gpu_count; g++) {
        add_missing_gpu(&diagnosis, &machine->missing_gpus[g]);
        report->verdict = XB_HEALTH_FAIL;
    }
    if (!arena->failed && in_use < settings->min_gpus)
        add_too_few_gpus(&diagnosis, XB_HEALTH_FAIL, in_use, "min_gpus asks for",
                         (int)settings->min_gpus);
    else if (!arena->failed && machine->gpus.count > 0 &&
             machine->gpus.count + machine->missing_gpu_count < baseline_gpus)
        add_too_few_gpus(&diagnosis, XB_HEALTH_WARN, in_use, "the baseline had", baseline_gpus);
    while (!arena->failed && xb_next_faulty_component(paths, diagnosis.explained, &component))
        add_component_finding(&diagnosis, component);
    sort_by_severity(report);
    return is_incomplete;
}
