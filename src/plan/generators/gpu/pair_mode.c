#include "plan/generators/gpu/pair_mode.h"

#include "base/number.h"
#include "plan/generators/inputs.h"

static bool parse_ends(const char *text, uint32_t *count)
{
    xb_error ignored;
    int64_t number;

    if (xb_parse_integer(text, &number, &ignored) != XB_OK || number < 0 ||
        number > XB_MAX_ENDPOINTS)
        return false;
    *count = (uint32_t)number;
    return true;
}

xb_status xb_pair_mode_read(struct xb_test_builder *builder, struct xb_pair_mode *mode,
                            xb_error *error)
{
    static const struct {
        const char *word, *number, *endpoints;
    } modes[] = {{"copy", "0", "1:1"}, {"read", "1", "1:0"}, {"write", "2", "0:1"}};
    const char *text;

    XB_TRY(xb_input_text(builder->scope, "mode", &text, error));
    for (size_t m = 0; m < XB_COUNT(modes); m++)
        if (xb_input_is(builder->scope, "mode", modes[m].word) ||
            xb_input_is(builder->scope, "mode", modes[m].number))
            text = modes[m].endpoints;

    const char *colon = strchr(text, ':');
    char *sources = xb_arena_string(&builder->arena, text);

    if (!sources)
        return XB_OUT_OF_MEMORY(error);
    sources[strcspn(sources, ":")] = '\0';
    if (colon && parse_ends(sources, &mode->sources) &&
        parse_ends(colon + 1, &mode->destinations) && mode->sources + mode->destinations > 0)
        return XB_OK;
    xb_input_refuse(builder->scope, "mode", "copy (0), read (1), write (2) or SOURCES:DESTINATIONS",
                    error);
    xb_error_hint(error,
                  "A2A_MODE=2:1 adds two sources; each count is at most %d, and one is not 0",
                  XB_MAX_ENDPOINTS);
    return XB_ERROR_INPUT;
}

void xb_pair_mode_apply(struct xb_pair_mode mode, struct xb_transfer *copy)
{
    for (uint32_t e = 1; e < XB_GREATER(mode.sources, mode.destinations); e++) {
        copy->sources[e] = copy->destinations[e] = copy->sources[0];
        copy->ranks.sources[e] = copy->ranks.destinations[e] = copy->ranks.sources[0];
    }
    copy->source_count = mode.sources;
    copy->destination_count = mode.destinations;
}
