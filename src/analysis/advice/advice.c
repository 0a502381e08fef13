/* Going through the topics, and putting their advice in order. */
#include <stdlib.h>
#include <string.h>

#include "analysis/advice/topics.h"

#define VIEW_PREFIX "advice_"

const char *const xb_advice_kind_names[] = {"gain", "no_difference", "unclear", "not_measured"};

/* NULL if the view is named after no topic. */
static const struct xb_topic *topic_of(const struct xb_view *view)
{
    if (strncmp(view->name, VIEW_PREFIX, strlen(VIEW_PREFIX)) != 0)
        return NULL;
    for (size_t t = 0; t < xb_topic_count; t++)
        if (strcmp(view->name + strlen(VIEW_PREFIX), xb_topics[t].name) == 0)
            return &xb_topics[t];
    return NULL;
}

static bool find_view(const struct xb_result *result, const struct xb_topic *topic, size_t *view)
{
    for (*view = 0; *view < result->view_count; ++*view)
        if (topic_of(&result->views[*view]) == topic)
            return true;
    return false;
}

bool xb_has_advice(const struct xb_result *result)
{
    for (size_t v = 0; v < result->view_count; v++)
        if (topic_of(&result->views[v]))
            return result->kind == XB_RESULT_RUN && result->machine;
    return false;
}

/* A skipped test's own reason is longer, and differs from test to test. */
static const char *lack_of(const struct xb_machine *machine, unsigned needs)
{
    if (needs & XB_NEEDS_STORAGE && machine->storage_count == 0)
        return "--storage-paths is not given";
    if (needs & XB_NEEDS_GPU && machine->gpus.count == 0)
        return "there is no GPU";
    if (needs & XB_NEEDS_NODES && xb_machine_memory_nodes(machine) == 1)
        return "there is only one NUMA node with memory";
    return NULL;
}

/* Returns why there is no advice, or NULL if it has been filled in. */
static const char *try_to_advise(const struct xb_adviser *adviser, size_t view,
                                 struct xb_advice *advice)
{
    const struct xb_topic *topic = adviser->topic;
    const char *lack = lack_of(adviser->result->machine, topic->needs);

    if (lack)
        return lack;

    const struct xb_choices choices = xb_collect_choices(adviser, view);

    if (choices.failure)
        return choices.failure;
    if (topic->advise(adviser, &choices, advice))
        return NULL;
    if (choices.gap)
        return choices.gap;
    return topic->if_alone ? topic->if_alone : "too few of its tests can run here";
}

static struct xb_advice advice_on(const struct xb_adviser *adviser, size_t view)
{
    struct xb_advice advice = {
        .topic = adviser->topic->name,
        .subject = adviser->topic->subject,
        .gain = NAN,
        .fraction_of_best = NAN,
        .pin_ns = NAN,
        .saved_ns = NAN,
        .copies = NAN,
    };

    advice.reason = try_to_advise(adviser, view, &advice);
    if (advice.reason) {
        advice.kind = XB_ADVICE_NOT_MEASURED;
        advice.sentence = xb_arena_printf(adviser->arena, "Not measured: %s (%s).", advice.subject,
                                          advice.reason);
    }
    return advice;
}

/* An item with what it is sorted by. */
struct ranked {
    struct xb_advice advice;
    double gain; /* 0 unless it advises something */
    size_t topic;
};

static int by_rank(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;

    if (a->advice.kind != b->advice.kind)
        return a->advice.kind < b->advice.kind ? -1 : 1;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return (a->topic > b->topic) - (a->topic < b->topic);
}

size_t xb_list_advice(const struct xb_result *result, struct xb_arena *arena,
                      struct xb_advice **list)
{
    struct ranked *items = xb_arena_alloc(arena, xb_topic_count, sizeof *items);
    size_t count = 0;
    size_t view;

    *list = xb_arena_alloc(arena, xb_topic_count, sizeof **list);
    if (arena->failed || !xb_has_advice(result))
        return 0;
    for (size_t t = 0; t < xb_topic_count; t++) {
        struct ranked *item = &items[count];

        if (!find_view(result, &xb_topics[t], &view))
            continue;
        item->advice = advice_on(&(struct xb_adviser){result, &xb_topics[t], arena}, view);
        item->topic = t;
        if (item->advice.kind == XB_ADVICE_GAIN && !xb_topics[t].follows)
            item->gain = item->advice.gain;
        else if (item->advice.kind == XB_ADVICE_GAIN && count > 0)
            item->gain = items[count - 1].gain;
        count++;
    }
    qsort(items, count, sizeof *items, by_rank);
    for (size_t i = 0; i < count; i++)
        (*list)[i] = items[i].advice;
    return arena->failed ? 0 : count;
}
