/* Config lines, as written here and as TransferBench's dialect reads them. */
#include "fuzz.h"

#include "input/decode.h"
#include "plan/lines/line.h"

static void parse_as_later_line(const uint8_t *data, size_t size)
{
    struct xb_text text = {0};
    struct xb_arena arena = {0};
    struct xb_line line;
    xb_error error = {0};

    if (fuzz_accepted(xb_input_decode("in", (const char *)data, size, &text, &error), &error)) {
        const char *first = xb_text_string(&text);
        const struct xb_scanner typed =
            xb_scan_open(first, strcspn(first, "\n"), (struct xb_position){"in", 1, 1});

        fuzz_accepted(xb_parse_later_line(typed, &arena, &line, &error), &error);
    }
    xb_arena_free(&arena);
    xb_text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct planner *planner = fuzz_open();

    planner_set(planner, "skip_unavailable", size % 4 ? "on" : "off");
    fuzz_plan(planner, "in.cfg", data, size);
    parse_as_later_line(data, size);
    fuzz_close(planner);
    return 0;
}
