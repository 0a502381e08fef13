/* A verdict in the layout of healthcheck: a line for each kind of path, and then the findings. */
#include <string.h>

#include "analysis/fleet/fleet.h"
#include "report/transferbench/layouts.h"

#define LABEL_COLUMNS 34
#define DISCLAIMER_COLUMNS 66

/* The kind of a path that is a whole test, rather than a copy. */
#define OTHER_KIND "other"
#define ALL_TO_ALL_KIND "peer_together"

/* The label of each kind of path. The first eight are TransferBench's, in its order. */
static const struct {
    const char *kind, *label;
} checks[] = {
    {"gpu_read", "HBM performance [READ]"},
    {"gpu_write", "HBM performance [WRITE]"},
    {"gpu_memory", "HBM performance [COPY]"},
    {"gpu_add", "HBM performance [ADD]"},
    {"upload", "unidirectional host to device copy"},
    {"download", "unidirectional device to host copy"},
    {"both_ways", "bidirectional host<->device copies"},
    {ALL_TO_ALL_KIND, "all-to-all copies"},
    {"peer", "peer-to-peer copies"},
    {"peer_both_ways", "bidirectional peer copies"},
    {"upload_together", "concurrent host to device copies"},
    {"far_upload", "distant host to device copy"},
    {"host_memory", "copies within CPU memory"},
    {OTHER_KIND, "other paths"},
};

/* The highest threshold that the path missed; NaN if its test did not get as far as a rate. */
static double criterion_of(const struct xb_health_path *path)
{
    double criterion = NAN;

    for (int basis = 0; basis < XB_BASES; basis++) {
        const struct xb_judgement *judgement = &path->judgements[basis];

        if (judgement->verdict == path->verdict)
            criterion =
                fmax(criterion, path->verdict == XB_HEALTH_FAIL ? judgement->fail_below_gb_per_s
                                                                : judgement->warn_below_gb_per_s);
    }
    return criterion;
}

/* The transfer behind a path, or NULL. A test's paths are in the order of its transfers. */
static const struct xb_transfer *transfer_of(const struct xb_result *result, size_t index)
{
    const struct xb_health_path *paths = result->health->paths;
    const struct xb_test_result *test = &result->tests[paths[index].test];
    size_t position = 0;

    while (position < index && xb_first_attempt(result, paths[index - position - 1].test) ==
                                   xb_first_attempt(result, paths[index].test))
        position++;
    return position < test->transfer_count ? &test->transfers[position].transfer : NULL;
}

/* The highest rate below which the path would fail; NaN if nothing could fail it. */
static double limit_of(const struct xb_health_path *path)
{
    double limit = NAN;

    for (int basis = 0; basis < XB_BASES; basis++)
        limit = fmax(limit, xb_known(path->judgements[basis].fail_below_gb_per_s));
    return limit;
}

/* Writes what a path is called, and a colon. Returns whether it is a pair of GPUs. */
static bool put_path(const struct xb_tb *tb, size_t index)
{
    const struct xb_health_path *path = &tb->result->health->paths[index];
    const struct xb_transfer *copy =
        strcmp(path->kind, OTHER_KIND) != 0 ? transfer_of(tb->result, index) : NULL;
    const bool from_gpu = copy && copy->source_count > 0 && xb_memory_on_gpu(copy->sources[0].kind);
    const bool to_gpu =
        copy && copy->destination_count > 0 && xb_memory_on_gpu(copy->destinations[0].kind);
    const bool is_pair =
        from_gpu && to_gpu && copy->sources[0].index != copy->destinations[0].index;

    if (is_pair)
        xb_sink_print(tb->sink, "GPU %02d to GPU %02d:", copy->sources[0].index,
                      copy->destinations[0].index);
    else if (from_gpu || to_gpu)
        xb_sink_print(tb->sink,
                      "GPU %02d:", (from_gpu ? copy->sources : copy->destinations)->index);
    else
        xb_sink_print(tb->sink, "%s:", path->name);
    return is_pair;
}

/* A rate that would only warn counts as a failure if a finding that fails the host explains it. */
static xb_health verdict_on_path(const struct xb_health_report *health, size_t index)
{
    const xb_health verdict = health->paths[index].verdict;

    for (size_t f = 0; verdict == XB_HEALTH_WARN && f < health->finding_count; f++)
        for (size_t p = 0; p < health->findings[f].path_count; p++)
            if (health->findings[f].verdict == XB_HEALTH_FAIL &&
                health->findings[f].paths[p] == index)
                return XB_HEALTH_FAIL;
    return verdict;
}

static void write_miss(const struct xb_tb *tb, size_t index)
{
    const struct xb_health_path *path = &tb->result->health->paths[index];

    xb_sink_put(tb->sink,
                verdict_on_path(tb->result->health, index) == XB_HEALTH_WARN ? "[WARN] " : " ");

    const bool is_pair = put_path(tb, index);

    xb_sink_line(tb->sink, "%s %s GB/s      Criteria: %s GB/s",
                 is_pair ? "" : " Measured:", xb_tb_figure(path->gb_per_s, 6, 2).text,
                 xb_tb_figure(criterion_of(path), 6, 2).text);
}

static void write_measured(const struct xb_tb *tb, size_t index)
{
    const struct xb_health_path *path = &tb->result->health->paths[index];

    xb_sink_put(tb->sink, "   ");

    const bool is_pair = put_path(tb, index);

    xb_sink_line(tb->sink, "%s Measured %s Limit %s", is_pair ? " :" : "",
                 xb_tb_figure(path->gb_per_s, 6, 2).text, xb_tb_figure(limit_of(path), 6, 2).text);
}

/* Writes all that stands before the verdict. `kind` is NULL for a check that has no paths. */
static void start_check(const struct xb_tb *tb, const char *kind, const char *label)
{
    const struct xb_health_report *health = tb->result->health;
    const struct xb_gpu_set *gpus = &tb->result->machine->gpus;

    if (kind && strcmp(kind, ALL_TO_ALL_KIND) == 0 && gpus->links[0][1].kind == XB_LINK_XGMI)
        label = "all-to-all XGMI copies";
    xb_sink_print(tb->sink, "Testing %-*s", LABEL_COLUMNS, label);
    if (!kind || !tb->result->display.show_details) {
        xb_sink_put(tb->sink, " ");
        xb_sink_repeat(tb->sink, '.', (size_t)XB_GREATER(xb_tb_gpus(tb->result), 1));
        return;
    }
    xb_sink_put(tb->sink, "\n");
    for (size_t p = 0; p < health->path_count; p++)
        if (strcmp(health->paths[p].kind, kind) == 0)
            write_measured(tb, p);
}

/* The limit that the user gave for a kind of path; NaN if there is none. */
static double limit_of_kind(const struct xb_health_report *health, const char *kind)
{
    double limit = NAN;

    for (size_t p = 0; p < health->path_count; p++)
        if (strcmp(health->paths[p].kind, kind) == 0)
            limit = fmax(limit, health->paths[p].judgements[XB_BASIS_LIMIT].fail_below_gb_per_s);
    return limit;
}

/* The findings of the other ranks list no paths, so their cards say which paths they explain. */
static bool has_failed_gpu(const struct xb_health_report *health,
                           const struct xb_fleet_member *member, size_t figure)
{
    const struct xb_fleet_path *path = &health->fleet_paths[member->path_indices[figure]];

    for (size_t f = 0; f < health->finding_count; f++) {
        const struct xb_finding *finding = &health->findings[f];

        if (finding->verdict != XB_HEALTH_FAIL || finding->rank != member - health->members)
            continue;
        for (size_t c = 0; c < finding->card_count; c++)
            if (finding->cards[c].gpu >= 0 &&
                (finding->cards[c].gpu == path->gpu || finding->cards[c].gpu == path->peer))
                return true;
    }
    return false;
}

/* A saved result may have been judged afresh, by a limit that the member's own check never saw. */
static xb_health verdict_on(const struct xb_health_report *health,
                            const struct xb_fleet_member *member, size_t figure, double limit)
{
    const xb_health own = xb_own_verdict_on(member, figure);
    const xb_health by_fleet = xb_judge_by_fleet(member, figure, health->fleet_paths).verdict;

    if (xb_figure_counts(member, figure) && member->gb_per_s[figure] < limit)
        return XB_HEALTH_FAIL;
    if (XB_GREATER(own, by_fleet) == XB_HEALTH_WARN && has_failed_gpu(health, member, figure))
        return XB_HEALTH_FAIL;
    return XB_GREATER(own, by_fleet);
}

/* The verdicts on one kind of path, on all ranks. */
struct verdicts {
    size_t counts[XB_HEALTH_FAIL + 1];
    size_t paths;
    struct xb_text other_misses; /* a line for each on a rank other than 0 */
};

/* The report's paths are those of rank 0, and it has only the figures of the other ranks. */
static void add_other_rank(const struct xb_tb *tb, const struct xb_fleet_member *member,
                           const char *kind, struct verdicts *verdicts)
{
    const struct xb_health_report *health = tb->result->health;
    const double limit = limit_of_kind(health, kind);

    /* A rank that sent no figures has not passed the checks that the others have. */
    if (member->figure_count == 0 && member->verdict != XB_HEALTH_PASS && verdicts->paths > 0) {
        verdicts->counts[XB_HEALTH_NOT_JUDGED]++;
        verdicts->paths++;
    }
    for (size_t f = 0; f < member->figure_count; f++) {
        const struct xb_fleet_path *path = &health->fleet_paths[member->path_indices[f]];

        if (strcmp(path->kind, kind) != 0)
            continue;

        const xb_health verdict = verdict_on(health, member, f, limit);

        verdicts->counts[verdict]++;
        verdicts->paths++;
        if (verdict >= XB_HEALTH_WARN)
            xb_text_printf(&verdicts->other_misses, "%sRank %d %s: Measured: %s GB/s\n",
                           verdict == XB_HEALTH_WARN ? "[WARN] " : " ",
                           (int)(member - health->members), path->name,
                           xb_tb_figure(member->gb_per_s[f], 6, 2).text);
    }
}

static void write_check(const struct xb_tb *tb, const char *kind, const char *label)
{
    const struct xb_health_report *health = tb->result->health;
    struct verdicts verdicts = {0};
    const size_t *counts = verdicts.counts;

    for (size_t p = 0; p < health->path_count; p++) {
        if (strcmp(health->paths[p].kind, kind) == 0) {
            verdicts.counts[verdict_on_path(health, p)]++;
            verdicts.paths++;
        }
    }
    for (size_t m = 1; m < health->member_count; m++)
        add_other_rank(tb, &health->members[m], kind, &verdicts);
    if (verdicts.paths == 0)
        return;
    start_check(tb, kind, label);
    if (counts[XB_HEALTH_FAIL] > 0)
        xb_sink_line(tb->sink, "FAIL (%zu test(s))", counts[XB_HEALTH_FAIL]);
    else if (counts[XB_HEALTH_NOT_JUDGED] > 0)
        xb_sink_line(tb->sink, "NOT JUDGED (%zu of %zu)", counts[XB_HEALTH_NOT_JUDGED],
                     verdicts.paths);
    else
        xb_sink_line(tb->sink, "PASS");
    for (size_t p = 0; p < health->path_count; p++)
        if (strcmp(health->paths[p].kind, kind) == 0 && health->paths[p].verdict >= XB_HEALTH_WARN)
            write_miss(tb, p);
    xb_sink_lines(tb->sink, xb_keep_text(&verdicts.other_misses, "", &tb->sink->arena));
}

static bool has_failed_path(const struct xb_health_report *health, const struct xb_finding *finding)
{
    for (size_t p = 0; p < finding->path_count; p++)
        if (health->paths[finding->paths[p]].verdict == XB_HEALTH_FAIL)
            return true;
    return false;
}

/* Scripts look for a check that says FAIL, so the failures that no path shows get one too. */
static void write_other_failures(const struct xb_tb *tb)
{
    const struct xb_health_report *health = tb->result->health;
    size_t count = 0;

    for (size_t f = 0; f < health->finding_count; f++)
        count += health->findings[f].verdict == XB_HEALTH_FAIL &&
                 !has_failed_path(health, &health->findings[f]);
    if (count == 0)
        return;
    start_check(tb, NULL, xb_is_fleet(tb->result) ? "all ranks' hardware" : "hardware status");
    xb_sink_line(tb->sink, "FAIL (%zu test(s))", count);
}

/* The command ends the line, so that it can be pasted. */
static void write_finding(const struct xb_tb *tb, const struct xb_finding *finding)
{
    const char *cards = xb_brief_card_words(finding, &tb->sink->arena);

    xb_sink_print(tb->sink, "%s %s%s: %s.",
                  finding->verdict == XB_HEALTH_FAIL ? "[ERROR]" : "[WARN]",
                  finding->verdict == XB_HEALTH_NOT_JUDGED ? "Not judged: " : "", finding->part,
                  finding->inferred);
    if (cards[0])
        xb_sink_print(tb->sink, " Card: %s.", cards);
    xb_sink_line(tb->sink, " Next: %s", finding->next);
}

/*
 * Scripts may skip this block by its first word or by its six lines. It avoids the words of a
 * verdict, since they search for those.
 */
void xb_tb_disclaimer(const struct xb_tb *tb)
{
    xb_sink_line(tb->sink, "Disclaimer:");
    xb_tb_rule(tb, '=', DISCLAIMER_COLUMNS);
    xb_sink_put(tb->sink, "NOTE: These are xferbench's own tests and limits.\n"
                          "      Other work on this host can slow a healthy path,\n"
                          "      so confirm a low rate while the host is idle.\n\n");
}

void xb_tb_health(const struct xb_tb *tb)
{
    const struct xb_health_report *health = tb->result->health;

    for (size_t c = 0; c < XB_COUNT(checks); c++)
        write_check(tb, checks[c].kind, checks[c].label);
    write_other_failures(tb);
    for (size_t f = 0; f < health->finding_count; f++)
        write_finding(tb, &health->findings[f]);
}
