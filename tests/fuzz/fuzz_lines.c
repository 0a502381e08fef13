/* Config lines, in every dialect. */
#include "fuzz.h"

#include "input/decode.h"
#include "plan/lines/line.h"

static void parse_in_each_dialect(const uint8_t *data, size_t size)
{
    struct xb_text text = {0};
    struct xb_arena arena = {0};
    struct xb_line line;
    xb_error error = {0};

    if (fuzz_accepted(xb_input_decode("in", (const char *)data, size, &text, &error), &error)) {
        const char *first = xb_text_string(&text);
        const struct xb_scanner typed =
            xb_scan_open(first, strcspn(first, "\n"), (struct xb_position){"in", 1, 1});

        for (enum xb_dialect d = 0; d < XB_DIALECTS; d++)
            fuzz_accepted(xb_parse_dialect_line(xb_dialect_class(d), typed, &arena, &line, &error),
                          &error);
    }
    xb_arena_free(&arena);
    xb_text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct planner *planner = fuzz_open();

    planner_set(planner, "skip_unavailable", size % 4 ? "on" : "off");
    fuzz_plan(planner, "in.cfg", data, size);
    parse_in_each_dialect(data, size);
    fuzz_close(planner);
    return 0;
}
