#include "unit.h"

#include <locale.h>
#include <string.h>

#include "base/macros.h"
#include "base/utf8.h"

static void each_length_decodes_unless_it_is_cut_short(void **state)
{
    static const struct {
        const char *bytes;
        uint32_t code;
    } cases[] = {{"\x7F", 0x7F},
                 {"\xC2\x80", 0x80},
                 {"\xE2\x86\x92", 0x2192},
                 {"\xF4\x8F\xBF\xBF", 0x10FFFF}};

    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        const char *at = cases[c].bytes;
        const size_t length = strlen(at);
        uint32_t code;

        assert_int_equal(xb_utf8_decode(at, at + length, &code), length);
        assert_int_equal(code, cases[c].code);
        for (size_t cut = 1; cut < length; cut++)
            assert_int_equal(xb_utf8_decode(at, at + cut, &code), 0);
    }
}

static void malformed_bytes_are_refused(void **state)
{
    /* A lone tail, a bad tail, an overlong slash, a surrogate, and a code past the last. */
    static const char *const cases[] = {"\x80", "\xC3(", "\xC0\xAF", "\xED\xA0\x80",
                                        "\xF4\x90\x80\x80"};
    uint32_t code;

    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++)
        assert_int_equal(xb_utf8_decode(cases[c], cases[c] + strlen(cases[c]), &code), 0);
}

static void text_is_measured_in_the_c_locale_and_leaves_it_so(void **state)
{
    const char *text = "é中e\u0301\xFF";

    (void)state;
    assert_int_equal(xb_utf8_count(text, strlen(text)), 5);
    assert_int_equal(xb_utf8_width("中", strlen("中")), 2);
    assert_int_equal(xb_utf8_width("e\u0301\xFF", 4), 2);
    assert_ptr_equal(xb_utf8_find_invalid(text, strchr(text, '\0')), strchr(text, '\xFF'));
    assert_true(uselocale(NULL) == LC_GLOBAL_LOCALE);
    assert_string_equal(setlocale(LC_ALL, NULL), "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_length_decodes_unless_it_is_cut_short),
        cmocka_unit_test(malformed_bytes_are_refused),
        cmocka_unit_test(text_is_measured_in_the_c_locale_and_leaves_it_so),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
