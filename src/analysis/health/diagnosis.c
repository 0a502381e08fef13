/* Turning a result's facts and its judged paths into findings, one for each fault. */
#include <stdlib.h>

#include "analysis/health/findings.h"
#include "analysis/health/judge.h"

enum { PATHS_QUOTED = 3 };

struct explaining {
    struct xb_diagnosis diagnosis;
    size_t *numbers;   /* each path's index in the report */
    bool *unexplained; /* the misses that no finding has yet */
};

void xb_report_missing_gpus(struct xb_diagnosis *diagnosis)
{
    const struct xb_machine *machine = diagnosis->machine;
    const size_t count = (size_t)machine->missing_gpu_count;
    struct xb_card *cards = xb_arena_alloc(diagnosis->arena, count, sizeof *cards);
    const bool is_broken = machine->no_gpu_lack == XB_LACK_WORKING_DRIVER;

    for (size_t g = 0; cards && g < count; g++) {
        cards[g].gpu = -1;
        xb_format(cards[g].pci_address, sizeof cards[g].pci_address, "%s",
                  machine->missing_gpus[g].pci_address);
        if (is_broken)
            continue;

        struct xb_draft_finding *draft = xb_new_finding(
            diagnosis, xb_arena_printf(diagnosis->arena, "the GPU at %s", cards[g].pci_address), 0);

        draft->finding.cards = &cards[g];
        draft->finding.card_count = 1;
        xb_observe(diagnosis, draft, "it is on the PCI bus, and is not hidden from this process");
        xb_observe(diagnosis, draft, "%s", machine->missing_gpus[g].reason);
        xb_conclude(diagnosis, draft, XB_HEALTH_FAIL, XB_CAUSE_LOST_GPU);
    }
    if (!is_broken && machine->no_gpu_lack != XB_LACK_DRIVER)
        return;

    struct xb_draft_finding *draft =
        xb_new_finding(diagnosis, is_broken ? "the GPUs' driver" : "this build", 0);

    draft->finding.cards = cards;
    draft->finding.card_count = cards && is_broken ? count : 0;
    xb_observe(diagnosis, draft, "%s",
               machine->no_gpu_reason ? machine->no_gpu_reason : "no GPU starts");
    xb_conclude(diagnosis, draft, is_broken ? XB_HEALTH_FAIL : XB_HEALTH_NOT_JUDGED,
                is_broken ? XB_CAUSE_DRIVER : XB_CAUSE_WRONG_BUILD);
}

/* GPUs that are lost, or that the driver or the build cannot count, have a finding already. */
static void count_gpus(struct xb_diagnosis *diagnosis, int in_use, int least, int of_baseline)
{
    const struct xb_machine *machine = diagnosis->machine;
    const bool is_short = in_use + machine->missing_gpu_count < least;

    if (machine->no_gpu_lack != XB_LACK_OTHER ||
        (!is_short && (machine->gpus.count == 0 ||
                       machine->gpus.count + machine->missing_gpu_count >= of_baseline)))
        return;

    struct xb_draft_finding *draft = xb_new_finding(diagnosis, "the number of GPUs", 0);

    xb_observe(diagnosis, draft, "it has %d in use, where %s %d", in_use,
               is_short ? "min_gpus asks for" : "the baseline had", is_short ? least : of_baseline);
    xb_conclude_with(diagnosis, draft, is_short ? XB_HEALTH_FAIL : XB_HEALTH_WARN,
                     XB_CAUSE_FEWER_GPUS, "%d of %d found", in_use, is_short ? least : of_baseline);
}

/* Of two paths with one verdict, a path that ran alone says more than one that ran with others. */
static bool is_more_severe(const struct xb_measured_path *path, const struct xb_measured_path *than)
{
    if (!than || path->found.verdict != than->found.verdict)
        return !than || path->found.verdict > than->found.verdict;
    return xb_is_concurrent(than) && !xb_is_concurrent(path);
}

static int ascending(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;

    return (a > b) - (a < b);
}

/* Adds the marked misses to the finding. Returns the most severe, or NULL if none is marked. */
static const struct xb_measured_path *attach(struct explaining *explaining,
                                             struct xb_draft_finding *draft, const bool *marks)
{
    struct xb_diagnosis *diagnosis = &explaining->diagnosis;
    const struct xb_measured_paths *paths = diagnosis->paths;
    struct xb_finding *finding = &draft->finding;
    const struct xb_measured_path *worst = NULL;
    size_t count = finding->path_count;

    for (size_t p = 0; p < paths->count; p++)
        count += marks[p];

    size_t *numbers = xb_arena_alloc(diagnosis->arena, count, sizeof *numbers);

    for (size_t p = 0; numbers && p < finding->path_count; p++)
        numbers[p] = finding->paths[p];
    finding->paths = numbers;
    for (size_t p = 0; numbers && p < paths->count; p++) {
        const struct xb_measured_path *path = &paths->items[p];

        if (!marks[p])
            continue;
        explaining->unexplained[p] = false;
        numbers[finding->path_count++] = explaining->numbers[p];
        worst = is_more_severe(path, worst) ? path : worst;
        if (finding->path_count <= PATHS_QUOTED)
            xb_observe(diagnosis, draft, "%s: %s", path->found.name, path->found.reason);
    }
    if (numbers)
        qsort(numbers, finding->path_count, sizeof *numbers, ascending);
    if (worst && is_more_severe(worst, draft->worst))
        draft->worst = worst;
    if (worst && (count > PATHS_QUOTED || worst->found.attempts > 1))
        xb_observe(diagnosis, draft, "%zu path%s through it missed%s", count, xb_plural(count),
                   worst->found.attempts > 1 ? ", also when retested" : "");
    return worst;
}

/* No other fault explains wrong data, and a mere warning explains no failure. */
static bool is_explained_by(const struct xb_measured_paths *paths,
                            const struct xb_measured_path *path,
                            const struct xb_draft_finding *draft)
{
    const struct xb_test_result *test = xb_test_of(paths, path);
    const bool is_of_clock = draft->cause == XB_CAUSE_THERMAL || draft->cause == XB_CAUSE_POWER;

    if (draft->component.kind == XB_COMPONENT_KINDS ||
        !xb_passes_through(paths, path, draft->component))
        return false;
    if (test->error == XB_ERROR_MISMATCH)
        return draft->cause == XB_CAUSE_WRONG_DATA;
    if (xb_failed_outright(test))
        return draft->finding.verdict == XB_HEALTH_FAIL;
    return !is_of_clock || xb_executor_has(path->transfer->executor.kind, XB_CAP_BLOCKS);
}

/* Gives each finding so far the misses that pass through its component. */
static void claim_misses(struct explaining *explaining, bool *marks)
{
    const struct xb_measured_paths *paths = explaining->diagnosis.paths;

    for (size_t d = 0; d < explaining->diagnosis.count; d++) {
        struct xb_draft_finding *draft = &explaining->diagnosis.drafts[d];

        for (size_t p = 0; p < paths->count; p++)
            marks[p] =
                explaining->unexplained[p] && is_explained_by(paths, &paths->items[p], draft);

        const struct xb_measured_path *worst = attach(explaining, draft, marks);

        if (worst)
            draft->finding.verdict = XB_GREATER(draft->finding.verdict, worst->found.verdict);
    }
}

static void add_component(void *context, struct xb_component component, const bool *explains)
{
    struct explaining *explaining = context;
    struct xb_diagnosis *diagnosis = &explaining->diagnosis;
    const struct xb_measured_paths *paths = diagnosis->paths;
    uint64_t gpus = 0;

    for (size_t p = 0; p < paths->count; p++) {
        const struct xb_measured_path *path = &paths->items[p];
        const struct xb_test_result *test = xb_test_of(paths, path);

        if (!explains[p])
            continue;
        gpus |= xb_gpu_bit(path->gpu) | xb_gpu_bit(path->peer);
        /* A GPU that hangs in its first test says nothing of its memory. */
        if (component.kind == XB_COMPONENT_GPU_MEMORY && xb_failed_outright(test) &&
            test->error != XB_ERROR_MISMATCH)
            component.kind = xb_gpus_in(component.gpus & paths->wiring.cards) > 1
                                 ? XB_COMPONENT_ALL_GPUS
                                 : XB_COMPONENT_GPU;
    }

    struct xb_draft_finding *draft = xb_finding_on(diagnosis, component);
    const struct xb_measured_path *worst = attach(explaining, draft, explains);

    if (!draft->finding.cause && component.kind > XB_COMPONENT_UPLINK && gpus)
        xb_set_cards(diagnosis, draft, gpus);
    if (worst)
        xb_find_cause(diagnosis, draft, worst);
}

/* The failure of a test of many transfers tells nothing new if one of its GPUs has failed. */
static void drop_follow_on_failures(struct explaining *explaining, struct xb_health_report *report)
{
    const struct xb_diagnosis *diagnosis = &explaining->diagnosis;
    const struct xb_measured_paths *paths = diagnosis->paths;
    uint64_t failed = 0;

    for (size_t d = 0; d < diagnosis->count; d++)
        if (diagnosis->drafts[d].finding.verdict == XB_HEALTH_FAIL)
            failed |= diagnosis->drafts[d].component.gpus;
    for (size_t p = 0; p < paths->count; p++) {
        const struct xb_measured_path *path = &paths->items[p];
        const struct xb_test_result *test = xb_test_of(paths, path);
        struct xb_health_path *shown = &report->paths[explaining->numbers[p]];

        if (!explaining->unexplained[p] || !path->shares_test || !xb_failed_outright(test) ||
            test->error == XB_ERROR_MISMATCH || !(path->test_gpus & failed))
            continue;
        explaining->unexplained[p] = false;
        shown->verdict = XB_HEALTH_NOT_JUDGED;
        shown->reason = xb_arena_printf(diagnosis->arena, "it was not measured: %s", test->reason);
    }
}

/* The misses that are explained first: tests that failed by themselves, and then with others. */
enum round { LONE_FAILURES, FAILURES, SLOW_PATHS, ROUNDS };

static void explain_misses(struct explaining *explaining, struct xb_health_report *report)
{
    const struct xb_measured_paths *paths = explaining->diagnosis.paths;
    struct xb_arena scratch = {0};
    bool *marks = xb_arena_alloc(&scratch, paths->count, sizeof *marks);

    for (int round = 0; marks && round < ROUNDS; round++) {
        bool any = false;

        claim_misses(explaining, marks);
        drop_follow_on_failures(explaining, report);
        for (size_t p = 0; p < paths->count; p++) {
            const struct xb_measured_path *path = &paths->items[p];

            marks[p] = explaining->unexplained[p] &&
                       (round == SLOW_PATHS || (xb_failed_outright(xb_test_of(paths, path)) &&
                                                (round == FAILURES || !path->shares_test)));
            any |= marks[p];
        }
        if (any)
            xb_find_components(paths, marks, add_component, explaining, &scratch);
    }
    explaining->diagnosis.arena->failed |= scratch.failed;
    xb_arena_free(&scratch);
}

static void list_findings(const struct xb_diagnosis *diagnosis, struct xb_health_report *report)
{
    static const xb_health order[] = {XB_HEALTH_FAIL, XB_HEALTH_WARN, XB_HEALTH_NOT_JUDGED};

    report->findings = xb_arena_alloc(diagnosis->arena, diagnosis->count, sizeof *report->findings);
    for (size_t o = 0; report->findings && o < XB_COUNT(order); o++) {
        for (size_t d = 0; d < diagnosis->count; d++) {
            if (diagnosis->drafts[d].finding.verdict != order[o])
                continue;
            report->findings[report->finding_count] = diagnosis->drafts[d].finding;
            report->findings[report->finding_count++].brief =
                xb_brief_of(diagnosis, &diagnosis->drafts[d]);
            report->verdict = XB_GREATER(report->verdict, order[o]);
        }
    }
}

/* Copies the paths into the report, and marks the misses. False if memory ran out. */
static bool list_paths(struct explaining *explaining, struct xb_health_report *report)
{
    const struct xb_measured_paths *paths = explaining->diagnosis.paths;
    struct xb_arena *arena = explaining->diagnosis.arena;

    explaining->numbers = xb_arena_alloc(arena, paths->count, sizeof(size_t));
    explaining->unexplained = xb_arena_alloc(arena, paths->count, sizeof(bool));
    report->paths = xb_arena_alloc(arena, paths->count, sizeof *report->paths);
    if (!report->paths || !explaining->numbers || !explaining->unexplained)
        return false;
    for (size_t p = 0; p < paths->count; p++) {
        const struct xb_measured_path *path = &paths->items[p];

        explaining->numbers[p] = report->path_count;
        explaining->unexplained[p] = xb_is_miss(path);
        if (path->kind != XB_REMOTE_NODE_UPLOAD || xb_is_miss(path))
            report->paths[report->path_count++] = path->found;
        report->verdict = XB_GREATER(report->verdict, path->found.verdict);
    }
    return true;
}

void xb_diagnose_misses(const struct xb_measured_paths *paths, struct xb_health_report *report,
                        struct xb_arena *arena)
{
    struct explaining explaining = {.diagnosis = {paths, paths->result->machine, .arena = arena}};

    if (!list_paths(&explaining, report))
        return;
    explain_misses(&explaining, report);
    list_findings(&explaining.diagnosis, report);
    free(explaining.diagnosis.drafts);
}

void xb_diagnose(const struct xb_measured_paths *paths, const struct xb_settings *settings,
                 int baseline_gpus, struct xb_health_report *report, struct xb_arena *arena)
{
    const struct xb_machine *machine = paths->result->machine;
    const int in_use = settings->gpu_devices == XB_AUTO
                           ? machine->gpus.count
                           : (int)XB_LESSER(settings->gpu_devices, machine->gpus.count);
    struct explaining explaining = {.diagnosis = {paths, machine, &settings->expect,
                                                  paths->wiring.cards & xb_first_gpus(in_use),
                                                  .arena = arena}};
    struct xb_diagnosis *diagnosis = &explaining.diagnosis;

    if (!list_paths(&explaining, report))
        return;
    xb_report_missing_gpus(diagnosis);
    count_gpus(diagnosis, in_use, (int)settings->min_gpus, baseline_gpus);
    xb_check_pcie_links(diagnosis);
    xb_check_conditions(diagnosis);
    xb_check_peer_links(diagnosis);
    xb_check_resets(diagnosis);
    explain_misses(&explaining, report);
    xb_report_obstacles(diagnosis);
    list_findings(diagnosis, report);
    free(diagnosis->drafts);
}
