/* Pairing the tests of two results by what they do. */
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/compare.h"
#include "settings/op_options.h"

/*
 * Which counts of sub-executors match any other. A result records that a test searched for the best
 * count, but not for which of its transfers, so the rules try each possibility.
 */
enum counts { ANY_IF_BEST, ANY_COUNT, AS_FOUND };

/* What two tests must have in common to be paired. */
enum basis {
    ALL_TRANSFERS,
    NAME_AND_A_TRANSFER,
    NAME_ALONE /* if either has no transfers, as when it was skipped before they were made */
};

struct rule {
    enum basis basis;
    enum counts counts;
    bool any_method; /* settings that only say how a test is measured may differ */
};

/* The rules are tried in this order on the tests still unpaired, so a closer match wins. */
static const struct rule rules[] = {
    {ALL_TRANSFERS, ANY_IF_BEST, false},    {ALL_TRANSFERS, ANY_COUNT, false},
    {ALL_TRANSFERS, AS_FOUND, false},       {ALL_TRANSFERS, ANY_IF_BEST, true},
    {ALL_TRANSFERS, ANY_COUNT, true},       {ALL_TRANSFERS, AS_FOUND, true},
    {NAME_AND_A_TRANSFER, ANY_COUNT, true}, {NAME_ALONE, AS_FOUND, true},
};

static const char *const method_settings[] = {
    "iterations",       "sub_iterations",    "warmups",        "warmup_ms",
    "precision",        "precision_seconds", "cold",           "buffers",
    "saturate",         "timeout",           "verify",         "verify_sources",
    "verify_on_device", "verify_direct",     "fill_on_device", "continue_on_error",
    "skip_unavailable",
};

struct keyed {
    const char *key;
    size_t index;
};

struct side {
    const struct xb_result *result;
    size_t count;
    const struct xb_test_result **attempts; /* by test; NULL for a retest, and once it is paired */
};

/* Moves the text into the arena. Never returns NULL. */
static const char *keep(struct xb_text *text, struct xb_arena *arena)
{
    const char *kept = xb_arena_take(arena, text);

    return kept ? kept : "";
}

const char *xb_transfer_content(const struct xb_transfer *transfer, bool any_count,
                                struct xb_arena *arena)
{
    struct xb_text text = {0};
    struct xb_text options = {0};

    if (transfer->op != XB_OP_STREAM)
        xb_text_printf(&text, "%s ", xb_op_name(transfer->op));
    xb_print_route(&text, transfer);
    if (any_count)
        xb_text_printf(&text, " x*");
    else
        xb_text_printf(&text, " x%u", transfer->sub_executors);
    xb_print_options(&options, transfer, false);
    if (!xb_computes(transfer->op, &transfer->options))
        xb_text_printf(&text, " %s", xb_size_token(transfer->bytes).text);
    xb_text_printf(&text, "%s%s", options.length > 0 ? " " : "", xb_text_string(&options));
    text.failed |= options.failed;
    xb_text_free(&options);
    return keep(&text, arena);
}

/* Whether a retest replaces an earlier attempt. An outright failure counts; else the better one. */
static bool supersedes(const struct xb_test_result *retest, const struct xb_test_result *test)
{
    if (retest->transfer_count != test->transfer_count || xb_failed_outright(test))
        return false;
    if (xb_failed_outright(retest))
        return true;
    if (retest->outcome != test->outcome)
        return retest->outcome == XB_OUTCOME_OK;
    if (test->combined.gb_per_s.count > 0)
        return retest->combined.gb_per_s.median > test->combined.gb_per_s.median;
    return retest->combined.ns.count > 0 && retest->combined.ns.median < test->combined.ns.median;
}

static struct side open_side(const struct xb_result *result, struct xb_arena *arena)
{
    struct side side = {result, result->kind == XB_RESULT_DRY_RUN ? 0 : result->test_count, NULL};
    size_t *originals = xb_arena_alloc(arena, side.count, sizeof *originals);

    side.attempts =
        (const struct xb_test_result **)xb_arena_alloc(arena, side.count, sizeof(void *));
    for (size_t t = 0; originals && side.attempts && t < side.count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        originals[t] = test->retest_of > 0 ? originals[test->retest_of - 1] : t;
        if (originals[t] == t || supersedes(test, side.attempts[originals[t]]))
            side.attempts[originals[t]] = test;
    }
    return side;
}

static int by_key_and_index(const void *left, const void *right)
{
    const struct keyed *a = left;
    const struct keyed *b = right;
    const int order = strcmp(a->key, b->key);

    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

static bool is_any_count(const struct xb_test_result *test, uint32_t count, enum counts counts)
{
    const struct xb_probe *best = test->probes;

    if (count == 0 || test->probe_count == 0 || counts == AS_FOUND)
        return count == 0;
    for (size_t p = 1; p < test->probe_count; p++)
        if (test->probes[p].gb_per_s > best->gb_per_s)
            best = &test->probes[p];
    return counts == ANY_COUNT || count == best->sub_executors;
}

static const struct keyed *sorted_transfers(const struct xb_test_result *test, enum counts counts,
                                            struct xb_arena *arena)
{
    struct keyed *items = xb_arena_alloc(arena, test->transfer_count, sizeof *items);

    for (size_t t = 0; items && t < test->transfer_count; t++) {
        struct xb_transfer transfer = test->transfers[t].transfer;
        const bool any_count = is_any_count(test, transfer.sub_executors, counts);

        /* A run without ranks must match rank 0 of a run with them. */
        transfer.ranks.named = true;
        items[t] = (struct keyed){xb_transfer_content(&transfer, any_count, arena), t};
    }
    if (items)
        qsort(items, test->transfer_count, sizeof *items, by_key_and_index);
    return items;
}

static bool is_method(const char *key)
{
    for (size_t m = 0; m < XB_COUNT(method_settings); m++)
        if (strcmp(key, method_settings[m]) == 0)
            return true;
    return false;
}

/*
 * The text that is equal for tests that the rule may pair. A test without transfers, such as a peer
 * check's, is known only by its name.
 */
static const char *key_of(const struct xb_test_result *test, struct rule rule,
                          struct xb_arena *arena)
{
    const struct keyed *transfers = sorted_transfers(test, rule.counts, arena);
    struct keyed *settings = xb_arena_alloc(arena, test->setting_count, sizeof *settings);
    struct xb_text text = {0};

    if (!transfers || !settings)
        return "";
    if (test->transfer_count == 0 || rule.basis == NAME_ALONE) {
        xb_text_printf(&text, "0 %s\n", test->name);
    } else if (rule.basis == NAME_AND_A_TRANSFER) {
        /* The steps of a size sweep share their name. */
        xb_text_printf(&text, "%s %s\n", xb_size_token(test->transfers[0].transfer.bytes).text,
                       test->name);
    } else {
        xb_text_printf(&text, "%zu\n", test->transfer_count);
        for (size_t t = 0; t < test->transfer_count; t++)
            xb_text_printf(&text, "%s\n", transfers[t].key);
    }
    for (size_t s = 0; s < test->setting_count; s++)
        settings[s] = (struct keyed){test->settings[s].key, s};
    qsort(settings, test->setting_count, sizeof *settings, by_key_and_index);
    for (size_t s = 0; s < test->setting_count; s++)
        if (!rule.any_method || !is_method(settings[s].key))
            xb_text_printf(&text, "%s=%s\n", settings[s].key,
                           test->settings[settings[s].index].value);
    return keep(&text, arena);
}

static const struct keyed *unpaired_tests(const struct side *side, struct rule rule,
                                          struct xb_arena *arena, size_t *count)
{
    struct keyed *items = xb_arena_alloc(arena, side->count, sizeof *items);

    *count = 0;
    if (!items)
        return NULL;
    for (size_t t = 0; t < side->count; t++)
        if (side->attempts[t])
            items[(*count)++] = (struct keyed){key_of(&side->result->tests[t], rule, arena), t};
    qsort(items, *count, sizeof *items, by_key_and_index);
    return items;
}

static size_t *no_partners(size_t count, struct xb_arena *arena)
{
    size_t *partners = xb_arena_alloc(arena, count, sizeof *partners);

    for (size_t t = 0; partners && t < count; t++)
        partners[t] = XB_UNPAIRED;
    return partners;
}

/* Returns a sorted copy, with each transfer's name after its key. */
static const struct keyed *with_names(const struct keyed *transfers,
                                      const struct xb_test_result *test, struct xb_arena *arena)
{
    struct keyed *items =
        transfers ? xb_arena_copy(arena, transfers, test->transfer_count, sizeof *items) : NULL;

    for (size_t t = 0; items && t < test->transfer_count; t++) {
        const char *name = test->transfers[items[t].index].transfer.name;

        items[t].key = xb_arena_printf(arena, "%s\n%s", items[t].key, name ? name : "");
    }
    if (items && !arena->failed)
        qsort(items, test->transfer_count, sizeof *items, by_key_and_index);
    return items;
}

/* Pairs the transfers that have equal keys and no partner yet. */
static void pair_by_key(struct xb_match *match, const struct keyed *olds, const struct keyed *news,
                        size_t *of_old, size_t *of_new)
{
    for (size_t o = 0, n = 0;
         o < match->tests[XB_OLD]->transfer_count && n < match->tests[XB_NEW]->transfer_count;) {
        int order = strcmp(olds[o].key, news[n].key);

        if (of_old[olds[o].index] != XB_UNPAIRED)
            order = -1;
        else if (of_new[news[n].index] != XB_UNPAIRED)
            order = 1;
        if (order == 0) {
            of_old[olds[o].index] = news[n].index;
            of_new[news[n].index] = olds[o].index;
            match->paired_count++;
        }
        o += order <= 0;
        n += order >= 0;
    }
}

/* Names only decide among transfers that do the same, so a renamed transfer keeps its partner. */
static struct xb_match pair_transfers(const struct xb_test_result *before,
                                      const struct xb_test_result *after, enum counts counts,
                                      struct xb_arena *arena)
{
    const struct keyed *olds = sorted_transfers(before, counts, arena);
    const struct keyed *news = sorted_transfers(after, counts, arena);
    const struct keyed *named_olds = with_names(olds, before, arena);
    const struct keyed *named_news = with_names(news, after, arena);
    size_t *of_old = no_partners(before->transfer_count, arena);
    size_t *of_new = no_partners(after->transfer_count, arena);
    struct xb_match match = {.tests = {before, after}, .partners = {of_old, of_new}};

    if (arena->failed || !named_olds || !named_news || !of_old || !of_new)
        return match;
    pair_by_key(&match, named_olds, named_news, of_old, of_new);
    pair_by_key(&match, olds, news, of_old, of_new);
    return match;
}

static bool is_a_pair(const struct xb_match *match, enum basis basis)
{
    if (match->tests[XB_OLD]->transfer_count == 0 || match->tests[XB_NEW]->transfer_count == 0)
        return true;
    return basis != NAME_ALONE && match->paired_count > 0;
}

/* `matches` has an item for each old test. */
static void pair_tests(const struct side *sides, struct rule rule, struct xb_match *matches,
                       struct xb_arena *arena)
{
    size_t old_count;
    size_t new_count;
    const struct keyed *olds = unpaired_tests(&sides[XB_OLD], rule, arena, &old_count);
    const struct keyed *news = unpaired_tests(&sides[XB_NEW], rule, arena, &new_count);

    for (size_t o = 0, n = 0; o < old_count && n < new_count && !arena->failed;) {
        const int order = strcmp(olds[o].key, news[n].key);

        if (order == 0) {
            const struct xb_test_result **before = &sides[XB_OLD].attempts[olds[o].index];
            const struct xb_test_result **after = &sides[XB_NEW].attempts[news[n].index];
            const struct xb_match match = pair_transfers(*before, *after, rule.counts, arena);

            if (is_a_pair(&match, rule.basis)) {
                matches[olds[o].index] = match;
                *before = *after = NULL;
            }
        }
        o += order <= 0;
        n += order >= 0;
    }
}

const struct xb_match *xb_match_tests(const struct xb_result *const results[XB_SIDES],
                                      struct xb_arena *arena, size_t *count)
{
    const struct side sides[] = {open_side(results[XB_OLD], arena),
                                 open_side(results[XB_NEW], arena)};
    struct xb_match *matches =
        xb_arena_alloc(arena, sides[XB_OLD].count + sides[XB_NEW].count, sizeof *matches);

    *count = 0;
    if (!matches || !sides[XB_OLD].attempts || !sides[XB_NEW].attempts)
        return NULL;
    for (size_t t = 0; t < sides[XB_OLD].count; t++)
        matches[t].tests[XB_OLD] = sides[XB_OLD].attempts[t];
    for (size_t r = 0; r < XB_COUNT(rules); r++)
        pair_tests(sides, rules[r], matches, arena);
    if (arena->failed)
        return NULL;
    for (size_t t = 0; t < sides[XB_OLD].count; t++)
        if (matches[t].tests[XB_OLD])
            matches[(*count)++] = matches[t];
    for (size_t t = 0; t < sides[XB_NEW].count; t++)
        if (sides[XB_NEW].attempts[t])
            matches[(*count)++] = (struct xb_match){.tests[XB_NEW] = sides[XB_NEW].attempts[t]};
    return matches;
}
