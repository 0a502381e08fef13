/* The format `line`: one line of ASCII whose first word is the outcome, for a scheduler. */
#include <inttypes.h>
#include <string.h>

#include "analysis/health/headline.h"
#include "analysis/health/next_step.h"
#include "analysis/health/summary.h"
#include "base/utf8.h"
#include "report/common/storage.h"
#include "report/common/words.h"
#include "report/format.h"

/*
 * What a test's failure says of the machine. NULL if it says nothing, as when memory was short or
 * another process held the GPU.
 */
static const char *fault_of(const struct xb_test_result *test)
{
    if (test->outcome != XB_OUTCOME_FAILED || test->lack != XB_LACK_OTHER)
        return NULL;
    switch (test->error) {
    case XB_OK:
        return "missed a limit";
    case XB_ERROR_MISMATCH:
        return xb_symptom_of(XB_CAUSE_WRONG_DATA);
    case XB_ERROR_TIMEOUT:
        return xb_symptom_of(XB_CAUSE_HUNG);
    case XB_ERROR_DEVICE:
        return xb_symptom_of(XB_CAUSE_TEST_FAILED);
    default:
        return NULL;
    }
}

static size_t count_tests(const struct xb_result *result, xb_outcome outcome)
{
    size_t count = 0;

    for (size_t t = 0; t < result->test_count; t++)
        count += result->tests[t].outcome == outcome;
    return count;
}

/* The first test that shows a fault, or else the first that failed, or else NULL. */
static const struct xb_test_result *telling_failure(const struct xb_result *result)
{
    const struct xb_test_result *first = NULL;

    for (size_t t = 0; t < result->test_count; t++) {
        if (fault_of(&result->tests[t]))
            return &result->tests[t];
        if (!first && result->tests[t].outcome == XB_OUTCOME_FAILED)
            first = &result->tests[t];
    }
    return first;
}

static const char *name_of(const struct xb_test_result *test, struct xb_arena *arena)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].at_fault)
            return xb_route_words(&test->transfers[t].transfer, false, arena);
    return test->name;
}

/* Only the judge can put a test's failure down to the machine, in a run that it has judged. */
static void describe_failure(struct xb_text *line, const struct xb_result *result,
                             struct xb_arena *arena)
{
    const struct xb_test_result *test = telling_failure(result);
    const char *fault = test && !result->health ? fault_of(test) : NULL;
    const size_t failed = count_tests(result, XB_OUTCOME_FAILED);
    /* Nothing but a missing GPU fails a run that reached its end without a failed test. */
    const bool lacks_gpus = !test && !result->health && result->machine && !result->cut_short;

    if (fault)
        xb_text_printf(line, "FAIL %s in %s: %s", fault, name_of(test, arena), test->reason);
    else if (test && !result->cut_short)
        xb_text_printf(line, "ERROR %s; %s", result->reason ? result->reason : "", test->reason);
    else
        xb_text_printf(line, "%s %s", lacks_gpus ? "FAIL" : "ERROR",
                       result->reason ? result->reason : "");
    if (fault && failed > 1)
        xb_text_printf(line, "; +%zu more", failed - 1);
}

static void describe_pass(struct xb_text *line, const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;
    size_t passed = 0;

    for (size_t p = 0; p < health->path_count; p++)
        passed += health->paths[p].verdict == XB_HEALTH_PASS;
    xb_text_printf(line, "PASS %d GPU%s, %zu path%s", result->machine->gpus.count,
                   xb_plural((unsigned)result->machine->gpus.count), passed, xb_plural(passed));
}

static void describe_topology(struct xb_text *line, const struct xb_machine *machine)
{
    xb_text_printf(line, "OK %d NUMA node%s, %d GPU%s", machine->node_count,
                   xb_plural((unsigned)machine->node_count), machine->gpus.count,
                   xb_plural((unsigned)machine->gpus.count));
    if (machine->missing_gpu_count > 0)
        xb_text_printf(line, ", %d lost (%s)", machine->missing_gpu_count,
                       machine->missing_gpus[0].pci_address);
}

/* A reader may cut the line short, so the caveats come first and the path last. */
static void describe_storage(struct xb_text *line, const struct xb_result *result)
{
    const struct xb_transfer_result *last = NULL;
    size_t count = 0;
    unsigned caveats = 0;
    unsigned paths = 0;

    for (size_t t = 0; t < result->test_count; t++) {
        for (size_t x = 0; x < result->tests[t].transfer_count; x++) {
            const struct xb_transfer_result *row = &result->tests[t].transfers[x];

            if (!row->storage)
                continue;
            last = row;
            count++;
            caveats |= xb_storage_caveats(row);
            paths |= 1u << row->storage->path;
        }
    }
    xb_print_storage_caveats(line, caveats);
    if (count == 1 && !result->soak) {
        xb_print_requests(line, last);
        xb_print_storage_place(line, last);
        return;
    }
    for (unsigned p = 0; xb_data_path_names[p]; p++)
        if (p != XB_DATA_PATH_HOST && paths & 1u << p)
            xb_text_printf(line, ", data path %s", xb_data_path_names[p]);
}

static void describe_tests(struct xb_text *line, const struct xb_result *result)
{
    const size_t ran = count_tests(result, XB_OUTCOME_OK);
    const size_t skipped = count_tests(result, XB_OUTCOME_SKIPPED);
    const double rate =
        result->test_count == 1 ? xb_measure_rate(&result->tests[0].combined, XB_MEDIAN) : NAN;

    xb_text_printf(line, "OK %zu test%s %s", ran, xb_plural(ran),
                   result->kind == XB_RESULT_DRY_RUN ? "would run" : "ran");
    if (skipped > 0)
        xb_text_printf(line, ", %zu skipped", skipped);
    if (result->soak)
        xb_text_printf(line, ", %" PRIu64 " round%s in %.0f s", result->soak->rounds,
                       xb_plural(result->soak->rounds), result->elapsed_s);
    else if (!isnan(rate))
        xb_text_printf(line, ", %s GB/s", xb_rate_words(rate).text);
    describe_storage(line, result);
}

static void describe_success(struct xb_text *line, const struct xb_result *result)
{
    if (result->health && result->machine)
        describe_pass(line, result);
    else if (result->kind == XB_RESULT_TOPOLOGY && result->machine)
        describe_topology(line, result->machine);
    else
        describe_tests(line, result);
}

static void describe_skipping(struct xb_text *line, const struct xb_result *result)
{
    xb_text_printf(line, "%s ", result->health ? xb_headline_word(result) : "SKIPPED");
    if (result->reason)
        xb_text_printf(line, "%s", result->reason);
    else if (result->test_count > 0 && result->tests[0].reason)
        xb_text_printf(line, "every test: %s", result->tests[0].reason);
    else
        xb_text_printf(line, "nothing to measure");
}

/* The judge gives its headline as the reason, which then begins with the verdict's word. */
static bool reason_is_headline(const struct xb_result *result)
{
    const char *word = xb_headline_word(result);

    return result->reason && strncmp(result->reason, word, strlen(word)) == 0;
}

/* A fleet that passes has no reason, and a saved result may have one in other words. */
static bool needs_headline(const struct xb_result *result)
{
    return result->health &&
           result->health->verdict >= (xb_is_fleet(result) ? XB_HEALTH_PASS : XB_HEALTH_WARN);
}

static void describe(struct xb_text *line, const struct xb_result *result, struct xb_arena *arena)
{
    const char *reason = result->reason ? result->reason : "";

    if (result->health && reason_is_headline(result)) {
        xb_text_printf(line, "%s", reason);
    } else if (needs_headline(result)) {
        const char *headline = xb_headline(result, arena);

        xb_text_printf(line, "%s", headline ? headline : "");
    } else if (result->outcome == XB_OUTCOME_OK) {
        describe_success(line, result);
    } else if (result->outcome == XB_OUTCOME_FAILED) {
        describe_failure(line, result, arena);
    } else if (result->outcome == XB_OUTCOME_SKIPPED) {
        describe_skipping(line, result);
    } else {
        xb_text_printf(line, "%s %s",
                       result->outcome == XB_OUTCOME_INVALID ? "INVALID" : "INTERRUPTED", reason);
    }
}

/*
 * NHC passes the line through `eval` inside single quotes, and node-problem-detector cuts it at
 * any byte. So a possessive loses its ending, any other single quote becomes a double one, and
 * all that is not printable ASCII is spelled out.
 */
static void write_ascii(struct xb_sink *sink, const char *raw)
{
    for (const char *end = raw + strlen(raw); raw < end;) {
        uint32_t code = 0;
        const size_t length = xb_utf8_decode(raw, end, &code);

        if (length == 0 || code < ' ' || code == 0x7f)
            xb_sink_print(sink, "\\x%02x", (unsigned char)*raw);
        else if (length > 1)
            xb_sink_print(sink, code > 0xffff ? "\\U%08x" : "\\u%04x", (unsigned)code);
        else if (strncmp(raw, "'s ", 3) == 0)
            raw++;
        else
            xb_sink_write(sink, code == '\'' ? "\"" : raw, 1);
        raw += XB_GREATER(length, 1);
    }
}

static void end(struct xb_report *report, const struct xb_result *result)
{
    struct xb_text line = {0};

    describe(&line, result, &report->sink.arena);
    /* Made-up rates must never pass for a machine's. */
    if (result->outcome == XB_OUTCOME_OK && !result->reason && xb_result_is_simulated(result))
        xb_text_printf(&line, " (simulated)");
    write_ascii(&report->sink, xb_text_string(&line));
    xb_sink_put(&report->sink, "\n");
    xb_sink_release(&report->sink, &line);
}

const struct xb_format xb_line_format = {.name = "line", .end = end};
