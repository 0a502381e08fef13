#include "report/common/advice.h"

#include <string.h>

#include "analysis/advice/advice.h"
#include "analysis/ranks.h"

/* Clears the reasons of the later items that it names. */
static const char *not_measured(struct xb_advice *first, const struct xb_advice *end,
                                struct xb_arena *arena)
{
    struct xb_text text = {0};

    xb_text_printf(&text, "Not measured: %s", first->subject);
    for (struct xb_advice *other = first + 1; other < end; other++) {
        if (!other->reason || strcmp(other->reason, first->reason) != 0)
            continue;
        xb_text_printf(&text, ", %s", other->subject);
        other->reason = NULL;
    }
    xb_text_printf(&text, " (%s).", first->reason);
    return xb_arena_take(arena, &text);
}

/* "Advice for GPU 1 on rank 0". The GPU is the first that executed anything. */
static const char *title_of(const struct xb_result *result, struct xb_arena *arena)
{
    struct xb_text text = {0};
    int gpu = -1;

    for (size_t t = 0; gpu < 0 && t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        if (test->outcome == XB_OUTCOME_OK && test->transfer_count > 0 &&
            xb_executor_on(test->transfers->transfer.executor.kind, XB_DEVICE_GPU))
            gpu = test->transfers->transfer.executor.index;
    }
    xb_text_printf(&text, "Advice");
    if (gpu >= 0)
        xb_text_printf(&text, " for GPU %d", gpu);
    if (xb_has_ranks(result->machine))
        xb_text_printf(&text, " on rank 0");
    return xb_arena_take(arena, &text);
}

struct xb_advice_words xb_advice_words_of(const struct xb_result *result, struct xb_arena *arena)
{
    struct xb_advice *list;
    const size_t count = xb_list_advice(result, arena, &list);
    struct xb_advice_words words = {
        .title = count > 0 ? title_of(result, arena) : NULL,
        .sentences = xb_arena_alloc(arena, count, sizeof *words.sentences),
    };

    for (size_t a = 0; !arena->failed && a < count; a++) {
        words.gains += list[a].kind == XB_ADVICE_GAIN;
        if (list[a].kind != XB_ADVICE_NOT_MEASURED)
            words.sentences[words.count++] = list[a].sentence;
        else if (list[a].reason)
            words.sentences[words.count++] = not_measured(&list[a], list + count, arena);
    }
    return arena->failed ? (struct xb_advice_words){0} : words;
}
