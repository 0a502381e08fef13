/* A thousand hosts, made up here: merging what they send, and reporting it. */
#include <stdlib.h>
#include <string.h>

#include "analysis/health/fleet_medians.h"
#include "engine/ranks/merge.h"
#include "result/schema.h"
#include "sample.h"
#include "unit.h"
#include "workflow/fleet.h"

enum { HOSTS = 1024, GPUS = 8, PATHS = 154, FAILS_EVERY = 10 };

static struct xb_result *result_of_hosts(void)
{
    struct xb_result *result = sample_result(XB_RESULT_RUN);
    struct xb_rank *ranks = xb_arena_alloc(&result->arena, HOSTS, sizeof *ranks);

    for (int r = 0; r < HOSTS; r++) {
        ranks[r].gpu_count = r == 5 ? GPUS - 1 : GPUS;
        xb_format(ranks[r].host, sizeof ranks[r].host, "node%04d", r);
        xb_format(ranks[r].hardware, sizeof ranks[r].hardware, "%d x GPU, CPU", ranks[r].gpu_count);
    }
    result->machine->ranks = ranks;
    result->machine->rank_count = HOSTS;
    return result;
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;

    /* Under AddressSanitizer, each call of strstr would measure all the rest of the text. */
    for (size_t length = strlen(part); *text; text++)
        if (*text == *part && strncmp(text, part, length) == 0)
            count++;
    return count;
}

static void slow_hosts_do_not_move_the_medians(void **state)
{
    struct xb_fleet_medians medians = {0};
    struct xb_fleet_median own[PATHS];

    (void)state;
    for (int r = 0; r < HOSTS; r++) {
        for (size_t p = 0; p < PATHS; p++)
            own[p] =
                (struct xb_fleet_median){PATHS - p, r % 2 == 0 ? 1 : 100 + (double)(PATHS - p), 1};
        assert_true(xb_fleet_medians_add(&medians, r, (const char *)own, sizeof own));
    }
    xb_fleet_medians_reduce(&medians);
    assert_int_equal(medians.count, PATHS);
    for (size_t p = 0; p < PATHS; p++) {
        assert_int_equal(medians.items[p].key, p + 1);
        assert_int_equal((size_t)medians.items[p].gb_per_s, 101 + p);
        assert_int_equal(medians.items[p].ranks, HOSTS);
    }
    free(medians.items);
}

static struct xb_result *judged_fleet(void)
{
    struct xb_result *result = result_of_hosts();
    struct xb_fleet fleet = {
        .result = result, .members = xb_arena_alloc(&result->arena, HOSTS, sizeof *fleet.members)};
    const char *observed[] = {"G2 to G5: it is slow"};
    struct xb_finding finding = {.verdict = XB_HEALTH_FAIL,
                                 .part = "a link",
                                 .cause = "link",
                                 .observed = observed,
                                 .observed_count = 1,
                                 .inferred = "it is degraded",
                                 .next = "look"};

    result->health = xb_arena_alloc(&result->arena, 1, sizeof *result->health);
    for (int r = 0; r < HOSTS; r++) {
        const bool fails = r % FAILS_EVERY == 3;
        const struct xb_health_report own = {.verdict = fails ? XB_HEALTH_FAIL : XB_HEALTH_PASS,
                                             .findings = &finding,
                                             .finding_count = fails};
        struct xb_text bytes = {0};

        xb_fleet_pack(&bytes, &own, 0);
        assert_true(xb_fleet_take(&fleet, r, bytes.data, bytes.length));
        xb_text_free(&bytes);
    }
    assert_true(xb_fleet_conclude(&fleet));
    return result;
}

static void the_report_of_a_fleet_stays_short(void **state)
{
    char *text = sample_render(judged_fleet(), "text");
    char *json = sample_render(judged_fleet(), "json");

    (void)state;
    assert_in_range(count_of(text, "\n"), 40, 100);
    assert_contains(text, "FAIL: node0003 (rank 3): a link\n  Observed  G2 to G5: it is slow\n");
    assert_contains(text, "\nand 64 more, ");
    assert_contains(text, "Hosts to drain: node0003,node0013,");
    assert_contains(text, ",node1023\n");
    assert_int_equal(count_of(json, "\"cause\": \"link\""), 103);
    assert_contains(json, "\"part\": \"node0005 (rank 5): its number of GPUs\"");
    free(text);
    free(json);
}

static struct xb_test_result part_of(struct xb_result *result, struct xb_test_result *test)
{
    struct xb_text bytes = {0};
    struct xb_test_result part = {0};

    xb_pack(&bytes, xb_test_fields, test);
    assert_true(xb_unpack(bytes.data, bytes.length, xb_test_fields, &part, &result->arena));
    xb_text_free(&bytes);
    return part;
}

static void a_test_of_every_gpu_becomes_one(void **state)
{
    struct xb_result *own = sample_run();
    struct xb_result *result = result_of_hosts();
    struct xb_test_result *parts = calloc(HOSTS, sizeof *parts);
    struct xb_transfer_result copies[GPUS];
    struct xb_test_result test = own->tests[0];

    (void)state;
    for (int g = 0; g < GPUS; g++)
        copies[g] = test.transfers[0];
    test.transfers = copies;
    test.transfer_count = GPUS;
    for (int r = 0; parts && r < HOSTS; r++)
        parts[r] = part_of(result, &test);
    assert_true(parts && xb_merge_parts(result, parts, HOSTS, false));
    assert_int_equal(result->test_count, 1);
    assert_int_equal(result->tests[0].transfer_count, HOSTS * GPUS);
    assert_int_equal(result->tests[0].transfers[HOSTS * GPUS - 1].transfer.ranks.executor,
                     HOSTS - 1);
    assert_int_equal(result->tests[0].aggregate.bytes, HOSTS * test.aggregate.bytes);
    assert_int_equal((size_t)result->tests[0].aggregate.ns.median,
                     (size_t)test.aggregate.ns.median);

    char *json = sample_render(result, "json");

    assert_int_equal(count_of(json, "\"verified\": true"), HOSTS * GPUS);
    free(json);
    free(parts);
    xb_result_destroy(own);
}

static void a_failure_names_its_rank_once(void **state)
{
    struct xb_result *result = result_of_hosts();
    struct xb_test_result parts[] = {
        {.name = "a", .outcome = XB_OUTCOME_FAILED, .reason = "rank 0 has no peer access"},
        {.name = "b",
         .outcome = XB_OUTCOME_FAILED,
         .reason = "rank 1 (node0001): it hung",
         .reason_names_rank = true},
    };

    (void)state;
    require(xb_merge_parts(result, parts, 2, false));
    assert_string_equal(result->tests[0].reason, "rank 0 (node0000): rank 0 has no peer access");
    assert_string_equal(result->tests[1].reason, "rank 1 (node0001): it hung");
    xb_result_destroy(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slow_hosts_do_not_move_the_medians),
        cmocka_unit_test(the_report_of_a_fleet_stays_short),
        cmocka_unit_test(a_test_of_every_gpu_becomes_one),
        cmocka_unit_test(a_failure_names_its_rank_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
