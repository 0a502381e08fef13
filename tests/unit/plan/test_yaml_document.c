#include "unit.h"

#include "base/text.h"
#include "plan/yaml/document.h"

#define NBSP "\xC2\xA0"

/* NOLINTNEXTLINE(misc-no-recursion): a document is at most XB_YAML_MAX_DEPTH deep. */
static void flatten(const struct xb_yaml *yaml_node, struct xb_text *flat)
{
    if (yaml_node->kind == XB_YAML_NULL || yaml_node->kind == XB_YAML_SCALAR) {
        xb_text_printf(flat, "%s", yaml_node->kind == XB_YAML_NULL ? "~" : yaml_node->text);
        return;
    }
    xb_text_printf(flat, "(");
    for (size_t i = 0; i < yaml_node->count; i++) {
        xb_text_printf(flat, "%s", i > 0 ? "|" : "");
        if (yaml_node->kind == XB_YAML_MAP)
            xb_text_printf(flat, "%s=", yaml_node->keys[i]->text);
        flatten(yaml_node->items[i], flat);
    }
    xb_text_printf(flat, ")");
}

static xb_status load(const char *yaml, struct xb_text *flat, xb_error *error)
{
    struct xb_arena arena = {0};
    const struct xb_yaml *root;
    const xb_status status = xb_yaml_load("in", yaml, &arena, &root, error);

    if (status == XB_OK)
        flatten(root, flat);
    xb_arena_free(&arena);
    return status;
}

static void assert_tree(const char *yaml, const char *expected)
{
    struct xb_text flat = {0};
    xb_error error;

    if (load(yaml, &flat, &error) != XB_OK)
        fail_msg("%.200s: %s", yaml, error.message);
    if (expected)
        assert_string_equal(xb_text_string(&flat), expected);
    xb_text_free(&flat);
}

static void assert_refused(const char *yaml, const char *cause, const char *hint)
{
    struct xb_text flat = {0};
    xb_error error;

    assert_int_equal(load(yaml, &flat, &error), XB_ERROR_INPUT);
    assert_contains(error.message, cause);
    assert_contains(error.hint, hint);
}

static void scalars_keep_their_text(void **state)
{
    (void)state;
    assert_tree("a: 010\nb: on\nc: 'null'\nd: null\ne:\nf: [1e3, \"\"]",
                "(a=010|b=on|c=null|d=~|e=~|f=(1e3|))");
    assert_tree("# nothing\n", "~");
    assert_tree("---\na: 1\n...\n---\n# nothing\n", "(a=1)");
}

static void own_keys_win_a_merge_and_then_the_earlier_map(void **state)
{
    (void)state;
    assert_tree("- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}\n- *b",
                "((x=1|y=1)|(y=2|z=2)|(y=1|z=2|x=3)|(y=2|z=2))");
    assert_tree("[&a 1, *a, &a 2, *a]", "(1|1|2|2)");
}

static void pasted_punctuation_is_read_as_it_looks(void **state)
{
    (void)state;
    assert_tree("a:\n" NBSP NBSP "-" NBSP "b:" NBSP "1" NBSP "\n" NBSP NBSP NBSP NBSP "c:" NBSP
                "{d:" NBSP "2," NBSP "e:" NBSP "3" NBSP "}" NBSP "#" NBSP "f",
                "(a=((b=1|c=(d=2|e=3))))");
    assert_tree("a: “G${n}”\nb: {c: ‘x, y’, d: “it's”}\ne:\n– 1",
                "(a=G${n}|b=(c=x, y|d=it's)|e=(1))");
    assert_tree("a： b： c\nd：\n- e： 'f： g'\nh: |\n  i： j", "(a=b： c|d=((e=f： g))|h=i： j)");
    assert_tree("a： {b： \"${c}\", d： e： f}\ng: h, i： j", "(a=(b=${c}|d=e： f)|g=h, i： j)");
    assert_tree("a: 1\n\t\n\t# comment\nb:\t2", "(a=1|b=2)");
    assert_tree("a:\n-\tb # caf\xE9\n- [“c, d”, „e“, ‘it’s’]\n- “f”:" NBSP "«g: #h»",
                "(a=(b|(c, d|e|it’s)|(f=g: #h)))");
    assert_tree("\u200Ba\u200B: '1'\u200B\nb: |\n" NBSP NBSP "c\n" NBSP NBSP "d\n" NBSP
                "\ne: f\n" NBSP "g",
                "(a=1|b=c\nd\n|e=f g)");
}

static void values_keep_their_own_punctuation(void **state)
{
    (void)state;
    assert_tree("a: “b” or “c”\nd: e:" NBSP "f" NBSP "g\nh: \"“i”:" NBSP "\"\nj: |\n  k:" NBSP
                "“l”\nm:" NBSP "n",
                "(a=“b” or “c”|d=e:" NBSP "f" NBSP "g|h=“i”:" NBSP "|j=k:" NBSP "“l”\n|m=n)");
    assert_tree("a: – b → c\nd: [—, \"e, “f”, g\", 'h “i', 'j”']\nk: ✔\uFE0F\nl: |\n  – m\tn",
                "(a=– b → c|d=(—|e, “f”, g|h “i|j”)|k=✔\uFE0F|l=– m\tn)");
    assert_tree("a: \"b “c\"\nd: \"“e”\"\nf: 5” g #" NBSP "“h\ni: \uFFFD",
                "(a=b “c|d=“e”|f=5” g|i=\uFFFD)");
    assert_tree("a: G${b}:" NBSP "c", "(a=G${b}:" NBSP "c)");
    assert_tree("{a: 5” disk, b: \"G${c}\"}", "(a=5” disk|b=G${c})");
}

static void mistakes_have_a_position_and_a_hint(void **state)
{
    static const char *const cases[][3] = {
        {"a: 1\nb: 2\na: 3",
         "in:3:1: the key 'a' is repeated; it was first given at line 1, "
         "column 1",
         "remove one"},
        {"a:\n\t- b", "in:2:1: this line is indented with a tab", "spaces"},
        {"a:\n  b: 1\n\tc: 2", "in:3:1: this line is indented with a tab", "spaces"},
        {"a: {b: G${n}}", "in:1:10: not valid YAML", "${...} in quotes"},
        {"a: [*, b]", "in:1:6: not valid YAML", "* must be in quotes"},
        {"a: {b: G[0,1]}", "in:1:9: not valid YAML", "G[0,1]"},
        {"a: \"b”\nc: 1", "in:1:4: not valid YAML", "curly quotes"},
        {"a: 1\nb: [2,\n 3\n", "in:2:4: not valid YAML", "close each ["},
        {"a: b: c", "in:1:5: not valid YAML", "in quotes"},
        {"a:\n  - b\n c: 1", "in:3:2: not valid YAML", "same column"},
        {"a: 1\n---\nb: 2", "in:3:1: a second YAML document", "two files"},
        {"a: &x [*x]", "in:1:8: no anchor &x", "&name"},
        {"a: !include b", "in:1:4: YAML tags", "quotes"},
        {"<<: 1", "in:1:5: what << merges must be a map", ""},
        {"[a]: 1", "in:1:1: a key must be a single value", ""},
        {"a: \"\\0\"", "in:1:4: a value cannot hold", ""},
        {"a: 1\né: \x1B", "in:2:4: YAML does not allow the character U+001B", ""},
        {"# \xE9\né: caf\xE9 x", "in:2:7: the byte 0xE9 is not UTF-8", "save the file as UTF-8"},
        {"a:\n\xA0\xA0- b", "in:2:1: the byte 0xA0 is not UTF-8", "save the file as UTF-8"},
        {"# \xE9\né:" NBSP "“b”\nc:" NBSP "d: e", "in:3:5: not valid YAML", "in quotes"},
        {"é:" NBSP "[“b”," NBSP "*c]", "in:1:10: no anchor &c", ""},
        {"é: {b: G${n}}\nc: \"d", "in:1:10: not valid YAML", "${...} in quotes"},
        {"a: 1\nb：2\nc: 3", "in:2:1: not valid YAML", "full-width colon"},
        {"é: 1\nb: 'c\nd: é", "in:2:4: not valid YAML", "close the quote"},
        {"```yaml\na: 1\n```", "in:1:1: not valid YAML", "pasted from Markdown"},
    };

    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++)
        assert_refused(cases[c][0], cases[c][1], cases[c][2]);
}

static void nesting_is_limited_through_aliases_too(void **state)
{
    const char *open = "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[";
    const char *close = "]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]";
    char yaml[256];

    (void)state;
    assert_tree(xb_format(yaml, sizeof yaml, "%.32s%.32s", open, close), NULL);
    assert_refused(xb_format(yaml, sizeof yaml, "%s%s", open, close), "in:1:33: lists and maps",
                   "");
    assert_refused(xb_format(yaml, sizeof yaml, "- &a %.31s%.31s\n- [*a]", open, close),
                   "in:2:4: lists and maps can be nested at most 32 deep", "");
    assert_refused(xb_format(yaml, sizeof yaml, NBSP "%s%s", open, open), "in:1:34: lists and maps",
                   "");
}

static void size_is_limited_with_aliases_written_out(void **state)
{
    struct xb_text yaml = {0};

    (void)state;
    xb_text_printf(&yaml, "- &a0 x\n");
    for (int level = 1; level <= 20; level++)
        xb_text_printf(&yaml, "- &a%d [*a%d, *a%d]\n", level, level - 1, level - 1);
    /* Line n comes to 2^n - 1 values, so the sum passes a million on line 19. */
    assert_refused(xb_text_string(&yaml), "in:19:15: a YAML file can have at most 1000000", "");
    xb_text_clear(&yaml);
    for (int key = 0; key < 256; key++)
        xb_text_printf(&yaml, "k%d: 1\n", key);
    assert_tree(xb_text_string(&yaml), NULL);
    xb_text_printf(&yaml, "last: 1\n");
    assert_refused(xb_text_string(&yaml), "in:257:1: a map can have at most 256 keys", "");
    xb_text_free(&yaml);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_keep_their_text),
        cmocka_unit_test(own_keys_win_a_merge_and_then_the_earlier_map),
        cmocka_unit_test(pasted_punctuation_is_read_as_it_looks),
        cmocka_unit_test(values_keep_their_own_punctuation),
        cmocka_unit_test(mistakes_have_a_position_and_a_hint),
        cmocka_unit_test(nesting_is_limited_through_aliases_too),
        cmocka_unit_test(size_is_limited_with_aliases_written_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
