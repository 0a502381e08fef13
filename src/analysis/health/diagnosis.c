#include "analysis/health/judge.h"

#include "analysis/health/components.h"
#include "plan/check/devices.h"

enum { PATHS_QUOTED = 3 };

struct clinic {
    const struct xb_measured_paths *routes;
    struct xb_health_report *report;
    size_t *numbers; /* each path's place in the report */
    bool *explained;
    struct xb_arena *arena;
};

static struct xb_finding *add_finding(const struct clinic *clinic, const char *part)
{
    struct xb_finding *finding = &clinic->report->findings[clinic->report->finding_count++];

    finding->part = part;
    finding->observed = xb_arena_alloc(clinic->arena, XB_MOST_OBSERVED, sizeof *finding->observed);
    return finding->observed ? finding : NULL;
}

static void add_lost_gpu(const struct clinic *clinic, const struct xb_lost_gpu *lost)
{
    struct xb_finding *finding =
        add_finding(clinic, xb_arena_printf(clinic->arena, "the GPU at %s", lost->pci_address));

    if (!finding)
        return;
    finding->verdict = XB_HEALTH_FAIL;
    finding->cause = "lost_gpu";
    finding->observed[finding->observed_count++] =
        "it is on the PCI bus, and is not hidden from this process";
    finding->observed[finding->observed_count++] = xb_arena_string(clinic->arena, lost->reason);
    finding->inferred = "the GPU cannot be used";
    finding->next =
        "read the kernel log for the driver's messages, and check that the driver suits the card";
}

static void add_missing_gpus(const struct clinic *clinic, xb_health verdict, int in_use,
                             const char *standard, int count)
{
    struct xb_finding *finding = add_finding(clinic, "the number of GPUs");

    if (!finding)
        return;
    finding->verdict = verdict;
    finding->cause = "fewer_gpus";
    finding->observed[finding->observed_count++] =
        xb_arena_printf(clinic->arena, "it has %d in use, where %s %d", in_use, standard, count);
    finding->inferred = "a GPU is missing, or hidden from this process";
    finding->next = "count them with lspci, and check which devices the process was given";
    clinic->report->verdict = XB_GREATER(clinic->report->verdict, verdict);
}

/* A path that ran alone says more than one in a crowd. */
static bool is_graver(const struct xb_measured_path *route, const struct xb_measured_path *than)
{
    if (!than || route->found.verdict != than->found.verdict)
        return !than || route->found.verdict > than->found.verdict;
    return xb_is_crowded(than) && !xb_is_crowded(route);
}

static void add_suspect(const struct clinic *clinic, struct xb_suspect part)
{
    const struct xb_measured_paths *routes = clinic->routes;
    struct xb_finding *finding = add_finding(clinic, xb_suspect_name(routes, part, clinic->arena));
    size_t *paths = xb_arena_alloc(clinic->arena, routes->count, sizeof *paths);
    const struct xb_measured_path *worst = NULL;
    size_t judged = 0;

    for (size_t r = 0; finding && paths && r < routes->count; r++) {
        const struct xb_measured_path *route = &routes->items[r];

        if (route->found.verdict == XB_HEALTH_NOT_JUDGED || !xb_passes_through(routes, route, part))
            continue;
        judged++;
        if (!xb_is_miss(route) || clinic->explained[r])
            continue;
        clinic->explained[r] = true;
        paths[finding->path_count++] = clinic->numbers[r];
        worst = is_graver(route, worst) ? route : worst;
        if (finding->path_count <= PATHS_QUOTED)
            finding->observed[finding->observed_count++] =
                xb_arena_printf(clinic->arena, "%s: %s", route->found.name, route->found.reason);
    }
    if (!worst)
        return;
    finding->paths = paths;
    finding->verdict = worst->found.verdict;

    const bool retested = worst->found.attempts > 1;

    if (judged > 1)
        finding->observed[finding->observed_count++] =
            xb_arena_printf(clinic->arena, "%zu of the %zu paths through it missed%s",
                            finding->path_count, judged, retested ? ", also when retested" : "");
    else if (retested)
        finding->observed[finding->observed_count++] = "it missed again when retested";
    xb_find_cause(routes, part, worst, finding, clinic->arena);
}

/* Keeps the order of equals. */
static void put_gravest_first(struct xb_health_report *report)
{
    for (size_t f = 1; f < report->finding_count; f++) {
        const struct xb_finding moved = report->findings[f];
        size_t to = f;

        for (; to > 0 && report->findings[to - 1].verdict < moved.verdict; to--)
            report->findings[to] = report->findings[to - 1];
        report->findings[to] = moved;
    }
}

/* A path that did not run leaves doubt, unless its pair has no peer access by design. */
static bool leaves_doubt(const struct xb_measured_paths *routes,
                         const struct xb_measured_path *route)
{
    const struct xb_link *link = xb_link_of(routes, route);

    return route->kind != XB_FAR_UPLOAD && !(link && !link->peer_access) &&
           routes->result->tests[route->found.test].outcome == XB_OUTCOME_SKIPPED;
}

bool xb_diagnose(const struct xb_measured_paths *routes, const struct xb_settings *settings,
                 int former_gpus, struct xb_health_report *report, struct xb_arena *arena)
{
    const struct xb_machine *machine = routes->result->machine;
    const struct clinic clinic = {routes, report,
                                  xb_arena_alloc(arena, routes->count, sizeof(size_t)),
                                  xb_arena_alloc(arena, routes->count, sizeof(bool)), arena};
    const int in_use = xb_devices_of(machine, settings, true).visible;
    struct xb_suspect part;
    bool doubt = false;

    report->paths = xb_arena_alloc(arena, routes->count, sizeof *report->paths);
    report->findings = xb_arena_alloc(arena, routes->count + (size_t)machine->lost_gpu_count + 1,
                                      sizeof *report->findings);
    for (size_t r = 0; !arena->failed && r < routes->count; r++) {
        const struct xb_measured_path *route = &routes->items[r];

        clinic.numbers[r] = report->path_count;
        if (route->kind != XB_FAR_UPLOAD || xb_is_miss(route))
            report->paths[report->path_count++] = route->found;
        report->verdict = XB_GREATER(report->verdict, route->found.verdict);
        doubt |= leaves_doubt(routes, route);
    }
    for (int g = 0; !arena->failed && g < machine->lost_gpu_count; g++) {
        add_lost_gpu(&clinic, &machine->lost_gpus[g]);
        report->verdict = XB_HEALTH_FAIL;
    }
    if (!arena->failed && in_use < settings->min_gpus)
        add_missing_gpus(&clinic, XB_HEALTH_FAIL, in_use, "min_gpus asks for",
                         (int)settings->min_gpus);
    else if (!arena->failed && machine->gpus.count > 0 &&
             machine->gpus.count + machine->lost_gpu_count < former_gpus)
        add_missing_gpus(&clinic, XB_HEALTH_WARN, in_use, "the baseline had", former_gpus);
    while (!arena->failed && xb_next_suspect(routes, clinic.explained, &part))
        add_suspect(&clinic, part);
    put_gravest_first(report);
    return doubt;
}
