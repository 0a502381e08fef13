/* The config lines that are accepted, and what they mean. */
#include "plan/check/check.h"
#include "plans.h"

#include "base/random.h"
#include "plan/lines/line.h"

#define COPY "-1 (G0->G0->G1 4 0)"

static const struct {
    const char *typed;
    const char *meaning;
} lines[] = {
    {"1 4 (G0->G0->G1)", COPY},
    {"1 1 G0 D0.1 G1", "-1 (G0->D0.1->G1 1 0)"},
    {"1 32 N0 G0 G0", "-1 (N->G0->G0 32 0)"},
    {"1 4 C0 C0 N", "-1 (C0->C0->N 4 0)"},
    {"1 16 G0G1 G0 G0G1", "-1 (G0G1->G0->G0G1 16 0)"},
    {"2 4 (G0->G0->G1)(C0->C1->C1)", "-2 (G0->G0->G1 4 0) (C0->C1->C1 4 0)"},
    {"-2 (G0 G0 G1 4 1M) (G1 G1 G0 8 0)", "-2 (G0->G0->G1 4 1M) (G1->G1->G0 8 0)"},
    {" \t-1(G0 G0 G1 4 0)", COPY},
    {"-2 G0 G0 G1 0 1.5g G1 G1 G0 2 64MiB", "-2 (G0->G0->G1 0 1536M) (G1->G1->G0 2 64M)"},
    {"-2 G0 G0 G1 4 64 MB G1 G1 G0 4 12 B", "-2 (G0->G0->G1 4 64M) (G1->G1->G0 4 12)"},
    {"-2 G0 G0 G1 4 64 G1 G1 G0 4 8", "-2 (G0->G0->G1 4 64) (G1->G1->G0 4 8)"},
    {"01 004 g00-g0-g001", COPY},
    {"1 4 ))G0 > G0 --> G1((", COPY},
    {"1 4 (G0N0N->G0->N*G1N[2..3])", COPY},
    {"1 4 (R0G0->r0G0->R[0]G1)", COPY},
    {"1 1 (C0B0D0K0H0U1P2G0F1X2M0->G0->N)", "-1 (C0B0D0K0H0H1P2G0F1X2M0->G0->N 1 0)"},
    {"1 4 (G0->G0->G1)# (G1->G1->G0)", COPY},
    {"1 4 (G0->G0->G1) // copy", COPY},
    {"0 4\n-0\n\n  \n# note\n// note", ""},

    {"1\u00A04\u2003(G0\u202FG0\u3000G1)", COPY},
    {"\u200B1 4 (G\u200D0->G0\u2060->G1)\uFEFF", COPY},
    {"1 4 (G0→G0⟶G1)", COPY},
    {"1 4 (G0 –> G0 ➡\uFE0F G1)", COPY},
    {"–1 (G0—>G0⇒G1 4 0)", COPY},
    {"−1 （G0－＞G0－＞G１ 4 0）", COPY},
    {"\"1 4 (G0->G0->G1)\"", COPY},
    {" ‘ -1 (G0->G0->G1 4 0) ’ ", COPY},
    {"“1 4 (G0->G0->G1)” # the \"copy\"", COPY},
    {"'1 4 (G0->G0->G1) # copy'", COPY},
    {"\"# a comment, from a spreadsheet\"\n\"\"", ""},

    {"1 1 (G0->G0->G*)", "-3 (G0->G0->G0 1 0) (G0->G0->G1 1 0) (G0->G0->G2 1 0)"},
    {"1 1 (G[2]->G0->G[ 2, 0 .. 1 ])", "-3 (G2->G0->G2 1 0) (G2->G0->G0 1 0) (G2->G0->G1 1 0)"},
    {"1 1 (G[0,1]->G[1,2]->C[0,1])",
     "-8 (G0->G1->C0 1 0) (G0->G1->C1 1 0) (G0->G2->C0 1 0) (G0->G2->C1 1 0) "
     "(G1->G1->C0 1 0) (G1->G1->C1 1 0) (G1->G2->C0 1 0) (G1->G2->C1 1 0)"},
    {"-3 (C0 C0 N 1 4) (C[0,1]G[1,2] G0 N 2 8) (N C1 C1 3 12)",
     "-6 (C0->C0->N 1 4) (C0G1->G0->N 2 8) (C0G2->G0->N 2 8) (C1G1->G0->N 2 8) "
     "(C1G2->G0->N 2 8) (N->C1->C1 3 12)"},
    {"1 1 (C*->C0->N)", "-3 (C0->C0->N 1 0) (C1->C0->N 1 0) (C2->C0->N 1 0)"},
    {"1 1 (C0->C*->N)", "-3 (C0->C0->N 1 0) (C0->C1->N 1 0) (C0->C3->N 1 0)"},
    {"1 1 (P*->C0->N)", "-3 (P0->C0->N 1 0) (P1->C0->N 1 0) (P2->C0->N 1 0)"},
    {"1 1 (G0->D[0,1].*->G1)",
     "-4 (G0->D0.0->G1 1 0) (G0->D0.1->G1 1 0) (G0->D1.0->G1 1 0) (G0->D1.1->G1 1 0)"},
};

static void each_line_means_what_it_says(void **state)
{
    for (size_t i = 0; i < XB_COUNT(lines); i++)
        assert_plan(*state, lines[i].typed, lines[i].meaning);
}

static void wildcards_take_only_the_first_devices(void **state)
{
    planner_set(*state, "gpu_devices", "2");
    planner_set(*state, "cpu_devices", "1");
    assert_plan(*state, "1 1 (C*->C*->G*)", "-2 (C0->C0->G0 1 0) (C0->C0->G1 1 0)");
}

static void names_and_echoes_keep_the_typed_text(void **state)
{
    const struct xb_plan *plan = plan_lines(*state, "## Größe – 100%s # \"a\"\n"
                                                    "# unseen\n"
                                                    "\t##two  \n"
                                                    "0 4\n"
                                                    "  1 4 (g0→g0→G1)  # copy\n"
                                                    "“1 1 C0 C0 N”\n"
                                                    "\"## end, really\"\n");

    require(plan->test_count == 2);
    assert_string_equal(plan->tests[0].echo, "## Größe – 100%s # \"a\"\n##two");
    assert_string_equal(plan->tests[0].name, "1 4 (g0→g0→G1)");
    assert_string_equal(plan->tests[0].position.file, "in");
    assert_int_equal(plan->tests[0].position.line, 5);
    assert_int_equal(plan->tests[0].position.column, 3);
    assert_int_equal(plan->tests[0].transfers[0].position.column, 8);
    assert_null(plan->tests[1].echo);
    assert_string_equal(plan->tests[1].name, "1 1 C0 C0 N");
    assert_string_equal(plan->last_echo, "## end, really");
    assert_int_equal(plan->notes.count, 0);
}

static void input_without_tests_draws_a_note(void **state)
{
    const struct xb_plan *plan = plan_lines(*state, "");

    assert_int_equal(xb_plan_count(plan), 0);
    require(plan->notes.count == 1);
    assert_string_equal(plan->notes.items[0], "in holds no tests");
}

static uint32_t draw(uint64_t *seed, uint64_t bound)
{
    return (uint32_t)xb_random_below(seed, bound);
}

/* Any kind but storage, which is the last, and which only executor F reaches. */
static void draw_memories(uint64_t *seed, struct xb_memory *memories, uint32_t count)
{
    for (uint32_t m = 0; m < count; m++) {
        memories[m].kind = (enum xb_memory_kind)draw(seed, XB_MEMORY_STORAGE);
        memories[m].index = (int)draw(seed, 120);
    }
}

static struct xb_transfer draw_transfer(uint64_t *seed)
{
    struct xb_transfer transfer = {.executor.kind = draw(seed, XB_EXECUTOR_KINDS)};
    const enum xb_executor_kind kind = transfer.executor.kind;
    const bool only_copies = !xb_executor_has(kind, XB_CAP_COMPUTE);

    transfer.executor.index = (int)draw(seed, 120);
    transfer.executor.sub_index = (int)draw(seed, 4) - 1;
    if (kind == XB_EXECUTOR_BATCH || kind == XB_EXECUTOR_BULK)
        transfer.executor.sub_index = XB_NO_SUB_INDEX;
    transfer.sub_executors = draw(seed, 256) + !xb_executor_has(kind, XB_CAP_BLOCKS);
    transfer.source_count = only_copies ? 1 : draw(seed, XB_MAX_ENDPOINTS + 1);
    transfer.destination_count = draw(seed, XB_MAX_ENDPOINTS + 1);
    if (transfer.destination_count == 0 && (only_copies || transfer.source_count == 0))
        transfer.destination_count = 1;
    if (xb_executor_has(kind, XB_CAP_NETWORK) || kind == XB_EXECUTOR_FILE)
        transfer.destination_count = 1;
    if (kind == XB_EXECUTOR_MPI)
        transfer.executor = (struct xb_executor){kind, 0, XB_NO_SUB_INDEX};
    if (kind == XB_EXECUTOR_NIC)
        transfer.executor.sub_index++;
    draw_memories(seed, transfer.sources, transfer.source_count);
    draw_memories(seed, transfer.destinations, transfer.destination_count);
    if (kind == XB_EXECUTOR_FILE) {
        transfer.executor = (struct xb_executor){kind, transfer.sources[0].index, XB_NO_SUB_INDEX};
        transfer.destinations[0].kind = XB_MEMORY_STORAGE;
    }
    transfer.bytes = draw(seed, 1000);
    transfer.bytes <<= 2 + draw(seed, 38);
    return transfer;
}

static void assert_same_transfer(const struct xb_transfer *found, const struct xb_transfer *drawn)
{
    assert_memory_equal(&found->executor, &drawn->executor, sizeof drawn->executor);
    assert_int_equal(found->sub_executors, drawn->sub_executors);
    assert_int_equal(found->source_count, drawn->source_count);
    assert_int_equal(found->destination_count, drawn->destination_count);
    assert_memory_equal(found->sources, drawn->sources, sizeof drawn->sources);
    assert_memory_equal(found->destinations, drawn->destinations, sizeof drawn->destinations);
    assert_int_equal(found->bytes, drawn->bytes);
}

static void a_printed_line_parses_back(void **state)
{
    struct planner *planner = *state;
    uint64_t seed = 2;

    planner_set(planner, "skip_unavailable", "on");
    for (int round = 0; round < 500; round++) {
        struct xb_transfer drawn[6];
        const size_t count = 1 + draw(&seed, XB_COUNT(drawn));

        for (size_t t = 0; t < count; t++)
            drawn[t] = draw_transfer(&seed);
        xb_text_clear(&planner->text);
        xb_print_line(&planner->text, drawn, count);

        const struct xb_plan *plan = plan_lines(planner, xb_text_string(&planner->text));

        require(plan->test_count == 1 && plan->tests[0].transfer_count == count);
        for (size_t t = 0; t < count; t++)
            assert_same_transfer(&plan->tests[0].transfers[t], &drawn[t]);
    }
}

/* A line with random typos gives either a plan or an error with a position. */
static void a_damaged_line_is_read_or_located(void **state)
{
    static const char typos[] = "0123456789 -><()[]*.,+#/\"GCDNRM\xC3\x80\xE2";
    struct planner *planner = *state;
    uint64_t seed = 3;

    for (int round = 0; round < 20000; round++) {
        char line[96];
        const size_t length =
            strlen(xb_format(line, sizeof line, "%s", lines[draw(&seed, XB_COUNT(lines))].typed));

        for (uint32_t typo = draw(&seed, 3); typo < 3; typo++) {
            const size_t at = draw(&seed, length);

            line[at] = typos[draw(&seed, sizeof typos - 1)];
        }
        if (plan_bytes(planner, line, length) == XB_OK)
            assert_non_null(planner->plan);
        else
            assert_memory_equal(planner->error.message, "in:", 3);
    }
}

static xb_status parse_word(const char *word, enum xb_entry_part part, struct xb_entry *entry,
                            xb_error *error)
{
    const struct xb_scanner scanner =
        xb_scan_open(word, strlen(word), (struct xb_position){"in", 1, 1});

    *entry = (struct xb_entry){0};
    return part == XB_ENTRY_EXECUTOR ? xb_parse_executor(scanner, entry, NULL, error)
                                     : xb_parse_memories(scanner, part, entry, NULL, error);
}

static void every_executor_is_parsed_and_hinted_at(void **state)
{
    struct xb_entry entry;
    xb_error refusal;
    xb_error error;
    char text[64];

    (void)state;
    assert_int_equal(parse_word("?0", XB_ENTRY_EXECUTOR, &entry, &refusal), XB_ERROR_INPUT);
    for (enum xb_executor_kind kind = 0; kind < XB_EXECUTOR_KINDS; kind++) {
        const struct xb_executor_class *row = xb_executor_class(kind);
        const bool needs_sub_index = row->sub_index == XB_SUB_INDEX_REMOTE_NIC;

        xb_format(text, sizeof text, "%c0%s", row->letter, needs_sub_index ? ".1" : "");
        assert_int_equal(parse_word(text, XB_ENTRY_EXECUTOR, &entry, &error), XB_OK);
        assert_int_equal(entry.transfer.executor.kind, kind);
        assert_false(entry.takes_nearest);
        assert_contains(refusal.hint,
                        xb_format(text, sizeof text, "%c%s (%s)", row->letter,
                                  kind == XB_EXECUTOR_NIC ? " or N" : "", row->description));
    }
}

static void every_memory_is_parsed_and_hinted_at(void **state)
{
    struct xb_entry entry;
    xb_error refusal;
    xb_error error;
    char text[8];

    (void)state;
    assert_int_equal(parse_word("?0", XB_ENTRY_SOURCE, &entry, &refusal), XB_ERROR_INPUT);
    for (enum xb_memory_kind kind = 0; kind < XB_MEMORY_KINDS; kind++) {
        const char letter = xb_memory_class(kind)->letter;

        xb_format(text, sizeof text, "%c0", letter);
        assert_int_equal(parse_word(text, XB_ENTRY_SOURCE, &entry, &error), XB_OK);
        assert_int_equal(entry.transfer.source_count, 1);
        assert_int_equal(entry.transfer.sources[0].kind, kind);
        assert_contains(refusal.hint, xb_format(text, sizeof text, " %c%c", letter,
                                                kind + 2 == XB_MEMORY_KINDS ? ' ' : ','));
    }
}

static void each_dialect_has_a_word_and_reads_u_by_its_row(void **state)
{
    static const struct {
        const char *name;
        enum xb_dialect dialect;
    } words[] = {XB_DIALECT_WORDS};
    struct planner *planner = *state;

    assert_int_equal(XB_COUNT(words), XB_DIALECTS);
    for (size_t w = 0; w < XB_COUNT(words); w++) {
        const struct xb_dialect_class *row = xb_dialect_class(words[w].dialect);

        assert_contains(XB_DIALECT_VALUES, words[w].name);
        planner_set(planner, "dialect", words[w].name);
        assert_ptr_equal(xb_dialect_of(planner->settings), row);
        assert_plan(planner, "1 1 (U0->G0->N)",
                    row->letters == XB_TRANSFERBENCH_LETTERS ? "-1 (X0->G0->N 1 0)"
                                                             : "-1 (H0->G0->N 1 0)");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(each_line_means_what_it_says),
        PLANNER_TEST(wildcards_take_only_the_first_devices),
        PLANNER_TEST(names_and_echoes_keep_the_typed_text),
        PLANNER_TEST(input_without_tests_draws_a_note),
        PLANNER_TEST(a_printed_line_parses_back),
        PLANNER_TEST(a_damaged_line_is_read_or_located),
        cmocka_unit_test(every_executor_is_parsed_and_hinted_at),
        cmocka_unit_test(every_memory_is_parsed_and_hinted_at),
        PLANNER_TEST(each_dialect_has_a_word_and_reads_u_by_its_row),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
