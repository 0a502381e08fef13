/* Files as people save them. */
#include "plans.h"

#include <unistd.h>

#include "input/decode.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    const char *bytes;
    size_t length;
    const char *text;
} saved[] = {
    {BYTES(""), ""},
    {BYTES("1 é\n2"), "1 é\n2"},
    {BYTES("\xEF\xBB\xBF"), ""},
    {BYTES("\xEF\xBB\xBF#é"), "#é"},
    {BYTES("1\r\n2\r3\n\r\n"), "1\n2\n3\n\n"},
    {BYTES("#\u20281\xC2\x85#"), "#\n1\n#"},
    {BYTES("1\r\n\x1A"), "1\n"},
    {BYTES("## \x1B[1m\f"), "## \x1B[1m\f"},

    {BYTES("\xFF\xFE#\0\x92\x21\r\0\n\0"), "#→\n"},
    {BYTES("\xFE\xFF\0#\x21\x92\xD8\x3D\xDE\x80"), "#→🚀"},
    {BYTES("\xFF\xFE#\0\x1A\0"), "#"},
    {BYTES("\xFF\xFE"), ""},
    {BYTES("\xFF\xFE\0\0#\0\0\0"), "#"},
    {BYTES("\0\0\xFE\xFF\0\0\0#"), "#"},

    /* Whether such bytes lie in a comment is for the parser to say. 0x85 alone ends no line. */
    {BYTES("#\xE9\x85\r\n#\xC3"), "#\xE9\x85\n#\xC3"},
};

static void each_encoding_gives_the_same_text(void **state)
{
    struct planner *planner = *state;

    for (size_t i = 0; i < XB_COUNT(saved); i++) {
        xb_text_clear(&planner->text);
        assert_int_equal(
            xb_input_decode("in", saved[i].bytes, saved[i].length, &planner->text, &planner->error),
            XB_OK);
        assert_string_equal(xb_text_string(&planner->text), saved[i].text);
        assert_int_equal(planner->text.length, strlen(saved[i].text));
    }
}

static void a_long_file_is_converted_whole(void **state)
{
    static const uint16_t line[] = u"–1 C0\u00A0C0 N 1 4#中中\r\n";
    struct planner *planner = *state;

    xb_text_append(&planner->text, BYTES("\xFF\xFE"));
    for (int i = 0; i < 5000; i++)
        xb_text_append(&planner->text, (const char *)line, sizeof line - sizeof *line);
    assert_int_equal(plan_bytes(planner, planner->text.data, planner->text.length), XB_OK);
    assert_int_equal(planner->plan->test_count, 5000);
}

static void latin_1_may_stand_only_in_a_comment(void **state)
{
    const struct xb_plan *plan = plan_lines(*state, "# caf\xE9\n1 1 C0 C0 N // \x93x\x94");

    assert_int_equal(plan->test_count, 1);
    assert_int_equal(plan->notes.count, 0);
    plan = plan_lines(*state, "## caf\xE9\n1 1 C0 C0 N");
    assert_string_equal(plan->tests[0].echo, "## caf\uFFFD");
    assert_int_equal(plan->notes.count, 1);
    assert_malformed(*state, "#\xE9\n1 1 C0 C0\xA0N", "2:10", "the byte 0xA0 is not UTF-8");
    assert_malformed(*state, "-1 C0 C0 N 1 4\xA0M", "1:15", "the byte 0xA0 is not UTF-8");
    assert_malformed(*state, "2 1 C0 C0 N # \xE9", "1:12", "the count says 2");
}

static void symbol_fonts_and_fences_are_named(void **state)
{
    struct planner *planner = *state;

    assert_malformed(planner, "1 1 (C0\uF0E0C0\uF0E0N)", "1:8", "");
    assert_contains(planner->error.hint, "U+F0E0 is from a symbol font such as Wingdings");
    assert_malformed(planner, "```\n1 1 C0 C0 N\n```", "1:2", "");
    assert_contains(planner->error.hint, "pasted from Markdown");
}

static void assert_not_text(struct planner *planner, const char *bytes, size_t length,
                            const char *message)
{
    assert_int_equal(plan_bytes(planner, bytes, length), XB_ERROR_INPUT);
    assert_contains(planner->error.message, message);
}

static void what_is_not_text_is_refused(void **state)
{
    assert_not_text(*state, BYTES("\177ELF\2\1\1\0\0\0\0\0"), "in:1:5: not a text file");
    assert_not_text(*state, BYTES("1 1 C0 C0 N\r\n#é\0\n1 1 C0 C0 N"), "in:2:3: not a text file");
    assert_not_text(*state, BYTES("#\x1A\n1 1 C0 C0 N"), "control byte 0x1A");
    assert_not_text(*state, BYTES("\xFF\xFE#\0#"),
                    "in:1:2: not a text file, or UTF-16LE text that");
    assert_not_text(*state, BYTES("\xFF\xFE\n\0\x3D\xD8#\0"),
                    "in:2:1: not a text file, or UTF-16LE");
    assert_not_text(*state, BYTES("#\0 \0\xE9\0"), "UTF-16 without a byte-order mark");
    assert_not_text(*state, BYTES("\0#\0 \0\xE9"), "UTF-16 without a byte-order mark");
}

static void assert_unreadable(struct planner *planner, const char *path, const char *message)
{
    struct xb_text text = {0};

    assert_int_equal(xb_input_read(path, &text, &planner->error), XB_ERROR_INPUT);
    assert_contains(planner->error.message, path);
    assert_contains(planner->error.message, message);
    xb_text_free(&text);
}

static void files_are_read_or_refused_by_name(void **state)
{
    struct planner *planner = *state;
    char path[] = "/tmp/xferbench-lines-XXXXXX";
    const int file = mkstemp(path);

    require(file >= 0);
    assert_int_equal(write(file, BYTES("1 2 C0 C0 N")), 11);
    assert_int_equal(ftruncate(file, 64 * MIB + 1), 0);
    assert_unreadable(planner, path, "larger than the limit of 64 MiB");
    assert_int_equal(ftruncate(file, 11), 0);
    close(file);

    struct xb_text text = {0};
    const xb_status status = xb_input_read(path, &text, &planner->error);

    unlink(path);
    assert_int_equal(status, XB_OK);
    assert_string_equal(xb_text_string(&text), "1 2 C0 C0 N");
    xb_text_free(&text);
    assert_unreadable(planner, path, "cannot read it: No such file");
    assert_unreadable(planner, "/tmp", "this is a directory");
    assert_unreadable(planner, "absent.yaml", "cannot read it: No such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(each_encoding_gives_the_same_text),
        PLANNER_TEST(a_long_file_is_converted_whole),
        PLANNER_TEST(latin_1_may_stand_only_in_a_comment),
        PLANNER_TEST(symbol_fonts_and_fences_are_named),
        PLANNER_TEST(what_is_not_text_is_refused),
        PLANNER_TEST(files_are_read_or_refused_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
