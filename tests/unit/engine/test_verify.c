/* The tests stand in for the executor, and do its work rightly or wrongly. */
#include "fixture.h"

enum { WORDS = 1024, BYTES = WORDS * XB_WORD_BYTES };

#define COPY " (C0 C0 C0 1 4K)"

/* Returns the jobs, with their sources filled and their destinations poisoned. */
static struct xb_job *prepare(struct bench *bench, const char *line, const char *settings)
{
    bench_prepare(bench, line, settings);
    assert_ok(xb_ops_fill(bench->context.ops, bench->context.jobs.count, &bench->error),
              &bench->error);
    assert_ok(xb_ops_poison(bench->context.ops, bench->context.jobs.count, true, &bench->error),
              &bench->error);
    return bench->context.jobs.items;
}

static uint32_t *source(const struct xb_job *job, int index)
{
    return job->sources[index].data;
}

static uint32_t *destination(const struct xb_job *job, int index)
{
    return job->destinations[index].data;
}

static void assert_passes(struct bench *bench)
{
    assert_ok(xb_ops_check(bench->context.ops, bench->context.jobs.count, &bench->error),
              &bench->error);
    for (size_t j = 0; j < bench->context.jobs.count; j++)
        assert_int_equal(bench->context.result->transfers[j].verdict, XB_VERIFIED);
}

static struct xb_mismatch mismatch_in(struct bench *bench, size_t job)
{
    assert_int_equal(xb_ops_check(bench->context.ops, bench->context.jobs.count, &bench->error),
                     XB_ERROR_MISMATCH);
    assert_int_equal(bench->context.result->transfers[job].verdict, XB_WRONG);
    return bench->context.result->transfers[job].mismatch;
}

static void an_earlier_iteration_cannot_pass_for_one_that_wrote_nothing(void **state)
{
    struct bench *bench = *state;
    const struct xb_job *job = prepare(bench, "-1" COPY, "");

    memcpy(destination(job, 0), source(job, 0), BYTES);
    assert_passes(bench);
    assert_ok(xb_ops_poison(bench->context.ops, bench->context.jobs.count, true, &bench->error),
              &bench->error);
    assert_int_equal(mismatch_in(bench, 0).wrong_words, WORDS);
    assert_contains(bench->error.message, "(never written); 1024 of 1024 words wrong");
}

static void a_missing_last_word_of_the_last_destination_is_located(void **state)
{
    struct bench *bench = *state;
    const struct xb_job *jobs =
        prepare(bench, "-2" COPY " (C0 C0 C0H0 1 4K)", "fill_pattern=01020304 byte_offset=12");

    memcpy(destination(&jobs[0], 0), source(&jobs[0], 0), BYTES);
    memcpy(destination(&jobs[1], 0), source(&jobs[1], 0), BYTES);
    memcpy(destination(&jobs[1], 1), source(&jobs[1], 0), BYTES - XB_WORD_BYTES);
    assert_int_equal(mismatch_in(bench, 1).location, XB_IN_DESTINATION);
    assert_string_equal(bench->error.message,
                        "transfer 1 (C0->C0->C0H0): mismatch in destination 1 (H0) at byte offset "
                        "4092: expected 0x01020304, found 0xfefdfcfb (never written); 1 of 1024 "
                        "words wrong");
    assert_int_equal(bench->context.result->transfers[0].verdict, XB_VERIFIED);
}

/* Two words agree by chance once in 2^20, so nearly all must differ. */
static void assert_all_wrong(struct bench *bench, size_t job, uint64_t words)
{
    assert_in_range(mismatch_in(bench, job).wrong_words, words - 1, words);
    assert_null(strstr(bench->error.message, "never written"));
}

static void data_of_another_transfer_is_wrong(void **state)
{
    const struct xb_job *jobs = prepare(*state, "-4" COPY COPY " N C0 C0 1 4K N C0 C0 1 4K", "");

    for (size_t j = 0; j < 2; j++) {
        memcpy(destination(&jobs[j], 0), source(&jobs[1 - j], 0), BYTES);
        for (size_t w = 0; w < WORDS; w++)
            destination(&jobs[2 + j], 0)[w] = jobs[3 - j].fill_word;
    }
    for (size_t j = 0; j < 4; j++)
        assert_all_wrong(*state, j, WORDS);
}

static void data_from_another_offset_is_wrong(void **state)
{
    const struct xb_job *job = prepare(*state, "-1" COPY, "");

    for (size_t shift = 1; shift <= WORDS / 2; shift *= 2) {
        memcpy(destination(job, 0), source(job, 0), BYTES);
        memcpy(destination(job, 0) + WORDS / 2, source(job, 0) + WORDS / 2 - shift, BYTES / 2);
        assert_all_wrong(*state, 0, WORDS / 2);
        assert_int_equal(mismatch_in(*state, 0).offset_bytes, BYTES / 2);
    }
}

static void add(const struct xb_job *job, int left, int right)
{
    for (size_t w = 0; w < WORDS; w++)
        destination(job, 0)[w] = xb_float_bits(xb_bits_float(source(job, left)[w]) +
                                               xb_bits_float(source(job, right)[w]));
}

static void a_sum_of_the_wrong_sources_is_wrong(void **state)
{
    const struct xb_job *job = prepare(*state, "-1 (C0C0 C0 C0 1 4K)", "");

    add(job, 0, 1);
    assert_passes(*state);
    add(job, 0, 0);
    assert_all_wrong(*state, 0, WORDS);
    memcpy(destination(job, 0), source(job, 1), BYTES);
    assert_all_wrong(*state, 0, WORDS);
}

static void a_source_that_did_not_take_its_pattern_is_named(void **state)
{
    struct bench *bench = *state;

    bench_prepare(bench, "-1 (H0C0 C0 N 1 4K)", "verify_sources=on damage=9 fill_pattern=00");
    assert_int_equal(xb_ops_fill(bench->context.ops, bench->context.jobs.count, &bench->error),
                     XB_ERROR_MISMATCH);
    assert_contains(bench->error.message, "mismatch in source 0 (H0) at byte offset 8: expected "
                                          "0x00000000, found 0x00000100; 1 of 1024");
}

static void a_read_must_sum_every_word_of_every_pass(void **state)
{
    struct xb_job *job = prepare(*state, "-1 (C0C0 C0 N 1 4K)", "sub_iterations=3");
    uint32_t pass = 0;

    for (size_t w = 0; w < WORDS; w++)
        pass += source(job, 0)[w] + source(job, 1)[w];
    job->seen.checksum = 3 * pass;
    assert_passes(*state);

    const uint32_t wrong[] = {0, 2 * pass, 3 * pass - source(job, 1)[WORDS - 1]};

    for (size_t w = 0; w < XB_COUNT(wrong); w++) {
        job->seen.checksum = wrong[w];

        const struct xb_mismatch mismatch = mismatch_in(*state, 0);

        assert_int_equal(mismatch.location, XB_IN_CHECKSUM);
        assert_int_equal(mismatch.expected, (uint32_t)(3 * pass));
        assert_int_equal(mismatch.found, wrong[w]);
    }
}

static void a_fill_pattern_is_stored_last_byte_first(void **state)
{
    const struct xb_job *job = prepare(*state, "-1" COPY, "fill_pattern=DEADBEEF");

    for (size_t w = 0; w < WORDS; w++)
        assert_memory_equal(source(job, 0) + w, "\xEF\xBE\xAD\xDE", 4);
    job = prepare(*state, "-1" COPY, "fill_pattern=0a0B0c");
    for (size_t b = 0; b + 3 <= BYTES; b += 3)
        assert_memory_equal((char *)source(job, 0) + b, "\x0C\x0B\x0A", 3);
}

/* Which bytes are zero in each of eight lines: a random byte is not, but once in 2^64. */
static uint64_t zero_bytes(const uint32_t *words)
{
    uint64_t zeros = UINT64_MAX;

    for (size_t b = 0; b < 8 * 64; b++)
        if (((const uint8_t *)words)[b] != 0)
            zeros &= ~(UINT64_C(1) << b % 64);
    return zeros;
}

static void fill_compress_zeroes_the_top_of_each_unit(void **state)
{
    const struct {
        const char *settings;
        uint64_t zeros;
    } cases[] = {
        {"fill_compress=100,0,0,0,0 fill_pattern=00", 0},
        {"fill_compress=0,100,0,0,0", 0xAAAAAAAAAAAAAAAA},
        {"fill_compress=0,0,100,0,0", 0xCCCCCCCCCCCCCCCC},
        {"fill_compress=0,0,0,100,0", 0xF0F0F0F0F0F0F0F0},
        {"fill_compress=0,0,0,0,100", 0xFFFFFFFF00000000},
    };

    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        const struct xb_job *job = prepare(*state, "-1" COPY, cases[c].settings);

        assert_int_equal(zero_bytes(source(job, 0)), cases[c].zeros);
        memcpy(destination(job, 0), source(job, 0), BYTES);
        assert_passes(*state);
    }
}

static void fill_compress_mixes_lines_in_the_given_fractions(void **state)
{
    const struct xb_job *job = prepare(*state, "-1 C0 C0 N 1 640000", "fill_compress=70,0,0,0,30");
    int half_empty = 0;

    for (size_t line = 0; line < 10000; line++)
        half_empty += source(job, 0)[16 * line + 15] == 0;
    assert_in_range(half_empty, 2800, 3200);
}

/* Only GPU 0's memory is within the CPUs' reach. Each check copies back the one wrong word. */
static void settings_choose_who_fills_and_checks_gpu_memory(void **state)
{
    struct bench *bench = *state;
    const struct {
        const char *line;
        const char *settings;
        int writes, comparisons, copies;
    } cases[] = {
        {"-1 G0 G0 G0 1 4K", "", 2, 1, 1},
        {"-1 G0 G0 G0 1 4K", "fill_on_device=off", 0, 1, 3},
        {"-1 G0 G0 G0 1 4K", "verify_on_device=off", 2, 0, 2},
        {"-1 G0 G0 G0 1 4K", "verify_direct=on", 2, 0, 1},
        {"-1 G1 G1 G1 1 4K", "verify_direct=on", 2, 1, 1},
    };

    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        bench->gpu.writes = bench->gpu.comparisons = bench->gpu.copies = 0;

        const struct xb_job *job = prepare(bench, cases[c].line, cases[c].settings);

        memcpy(destination(job, 0), source(job, 0), BYTES - XB_WORD_BYTES);
        assert_int_equal(mismatch_in(bench, 0).offset_bytes, BYTES - XB_WORD_BYTES);
        assert_int_equal(bench->gpu.writes, cases[c].writes);
        assert_int_equal(bench->gpu.comparisons, cases[c].comparisons);
        assert_int_equal(bench->gpu.copies, cases[c].copies);
    }
}

static void gpu_memory_is_flushed_only_where_a_cpu_has_stored(void **state)
{
    struct bench *bench = *state;
    const struct {
        const char *line;
        bool is_flushed;
    } cases[] = {
        {"-1 C0 C0 G0 1 4K", true}, {"-1 G0 C0 C0 1 4K", false}, {"-1 C0 G0 G0 1 4K", false}};

    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        const struct xb_job *job = prepare(bench, cases[c].line, "");

        memcpy(destination(job, 0), source(job, 0), BYTES);
        bench->gpu.flushes[0] = 0;
        assert_passes(bench);
        assert_int_equal(bench->gpu.flushes[0] > 0, cases[c].is_flushed);
    }
    assert_int_equal(bench->gpu.flushes[1], 0);
}

static void offsets_run_on_from_one_staged_piece_to_the_next(void **state)
{
    const struct xb_job *job =
        prepare(*state, "-1 N G0 G0 1 17M", "fill_on_device=off verify_on_device=off");
    const size_t right = (16 << 20) / XB_WORD_BYTES + 5;

    for (size_t w = 0; w < right; w++)
        destination(job, 0)[w] = job->fill_word;

    const struct xb_mismatch mismatch = mismatch_in(*state, 0);

    assert_int_equal(mismatch.offset_bytes, right * XB_WORD_BYTES);
    assert_int_equal(mismatch.wrong_words, job->bytes / XB_WORD_BYTES - right);
    assert_int_equal(mismatch.found, ~job->fill_word);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(an_earlier_iteration_cannot_pass_for_one_that_wrote_nothing),
        BENCH_TEST(a_missing_last_word_of_the_last_destination_is_located),
        BENCH_TEST(data_of_another_transfer_is_wrong),
        BENCH_TEST(data_from_another_offset_is_wrong),
        BENCH_TEST(a_sum_of_the_wrong_sources_is_wrong),
        BENCH_TEST(a_source_that_did_not_take_its_pattern_is_named),
        BENCH_TEST(a_read_must_sum_every_word_of_every_pass),
        BENCH_TEST(a_fill_pattern_is_stored_last_byte_first),
        BENCH_TEST(fill_compress_zeroes_the_top_of_each_unit),
        BENCH_TEST(fill_compress_mixes_lines_in_the_given_fractions),
        BENCH_TEST(settings_choose_who_fills_and_checks_gpu_memory),
        BENCH_TEST(gpu_memory_is_flushed_only_where_a_cpu_has_stored),
        BENCH_TEST(offsets_run_on_from_one_staged_piece_to_the_next),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
