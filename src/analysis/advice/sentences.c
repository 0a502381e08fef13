/* Picking the choice to advise, and saying so with the figures. */
#include <ctype.h>
#include <string.h>

#include "analysis/advice/topics.h"
#include "base/number.h"

/* A choice that reaches this fraction of the best rate is good enough, if it costs less. */
#define NEAR_BEST 0.9

#define NS_PER_MS 1e6

enum { MOST_DECIMALS = 9 };

/* With at least so many significant digits, and never an exponent. */
static struct xb_number_text digits_of(double value, int digits)
{
    struct xb_number_text words;
    int decimals = 0;

    while (decimals < MOST_DECIMALS && value * pow(10, decimals) < pow(10, digits - 1) - 0.05)
        decimals++;
    xb_format(words.text, sizeof words.text, "%.*f", decimals, value);
    return words;
}

static double rate_of(const struct xb_choice *choice)
{
    return choice->gb_per_s.median;
}

static struct xb_advice_side side_of(const struct xb_choice *choice, struct xb_arena *arena)
{
    return (struct xb_advice_side){xb_arena_string(arena, choice->name), choice->amount,
                                   rate_of(choice), choice->test};
}

static void set_sides(const struct xb_adviser *adviser, const struct xb_choice *faster,
                      const struct xb_choice *slower, struct xb_advice *advice)
{
    advice->kind = xb_compare_choices(faster, slower);
    advice->faster = side_of(faster, adviser->arena);
    advice->slower = side_of(slower, adviser->arena);
    advice->gain = rate_of(faster) / rate_of(slower);
    advice->bytes = faster->bytes;
}

static void print_no_gain(struct xb_text *text, const struct xb_advice *advice)
{
    xb_text_printf(text, "%c%s: %s", toupper((unsigned char)advice->subject[0]),
                   advice->subject + 1,
                   advice->kind == XB_ADVICE_UNCLEAR ? "too noisy to tell" : "no difference");
    xb_text_printf(text, " (%s GB/s for %s, %s for %s).",
                   digits_of(advice->faster.gb_per_s, 3).text, advice->faster.name,
                   digits_of(advice->slower.gb_per_s, 3).text, advice->slower.name);
}

static void print_gain(struct xb_text *text, const struct xb_topic *topic,
                       const struct xb_advice *advice)
{
    xb_text_printf(text, "%s times as fast as %s (%s against %s GB/s, %s",
                   digits_of(advice->gain, advice->gain < 2 ? 3 : 2).text, advice->slower.name,
                   digits_of(advice->faster.gb_per_s, 3).text,
                   digits_of(advice->slower.gb_per_s, 3).text, topic->scope);
    if (advice->bytes > 0)
        xb_text_printf(text, " %s", xb_size_words(advice->bytes).text);
    xb_text_printf(text, ").");
}

/* Says "or more" only if greater amounts were measured, and all of them are near the best. */
static void print_amount(struct xb_text *text, const struct xb_topic *topic,
                         const struct xb_choices *choices, const struct xb_choice *advised,
                         double best, struct xb_advice *advice)
{
    double least_above = NAN;

    for (size_t c = 0; c < choices->count; c++)
        if (choices->items[c].amount > advised->amount)
            least_above = fmin(least_above, rate_of(&choices->items[c]));

    const bool or_more = least_above >= NEAR_BEST * best;

    xb_text_printf(text, "%s%s%s: ", advised->action, or_more ? " or more" : "",
                   topic->after_amount);
    /* A curve that still rises at its last amount has not shown its peak. */
    if (isnan(least_above))
        return;
    advice->fraction_of_best = fmin(rate_of(advised), or_more ? least_above : best) / best;
    xb_text_printf(text, "%.0f%% of the measured peak, and ",
                   floor(advice->fraction_of_best * 100));
}

static const struct xb_choice *choice_to_advise(const struct xb_choices *choices,
                                                const struct xb_choice *best,
                                                const struct xb_choice *worst)
{
    const struct xb_choice *advised = NULL;

    for (const struct xb_choice *c = choices->items; c < choices->items + choices->count; c++)
        if (rate_of(c) >= NEAR_BEST * rate_of(best) && (!advised || c->cost < advised->cost) &&
            xb_compare_choices(c, worst) == XB_ADVICE_GAIN)
            advised = c;
    return advised ? advised : best;
}

/* A program most likely starts from the cheapest choice, so a gain over that one says most. */
static const struct xb_choice *choice_to_compare(const struct xb_choices *choices,
                                                 const struct xb_choice *advised,
                                                 const struct xb_choice *worst)
{
    const struct xb_choice *cheapest = worst;

    for (const struct xb_choice *c = choices->items; c < choices->items + choices->count; c++)
        if (c->cost < cheapest->cost)
            cheapest = c;
    return xb_compare_choices(advised, cheapest) == XB_ADVICE_GAIN ? cheapest : worst;
}

bool xb_advise_fastest(const struct xb_adviser *adviser, const struct xb_choices *choices,
                       struct xb_advice *advice)
{
    const struct xb_choice *const end = choices->items + choices->count;
    const struct xb_choice *best = choices->items;
    const struct xb_choice *worst = NULL;
    struct xb_text text = {0};

    for (const struct xb_choice *c = choices->items; c < end; c++)
        if (rate_of(c) > rate_of(best))
            best = c;
    for (const struct xb_choice *c = choices->items; c < end; c++)
        if (strcmp(c->name, best->name) != 0 && (!worst || rate_of(c) <= rate_of(worst)))
            worst = c;
    if (!worst)
        return false;

    const struct xb_choice *advised = choice_to_advise(choices, best, worst);

    set_sides(adviser, advised, choice_to_compare(choices, advised, worst), advice);
    if (adviser->arena->failed)
        return false;
    if (advice->kind != XB_ADVICE_GAIN)
        print_no_gain(&text, advice);
    else if (adviser->topic->after_amount)
        print_amount(&text, adviser->topic, choices, advised, rate_of(best), advice);
    else
        xb_text_printf(&text, "%s: ", advised->action);
    if (advice->kind == XB_ADVICE_GAIN)
        print_gain(&text, adviser->topic, advice);
    advice->sentence = xb_arena_take(adviser->arena, &text);
    return true;
}

/* The rate of two copies of one size, one after the other. Their times add, and not their rates. */
static double rate_in_turn(double first, double second)
{
    return 2 / (1 / first + 1 / second);
}

static struct xb_choice in_turn(const struct xb_choice *upload, const struct xb_choice *download)
{
    const struct xb_summary *up = &upload->gb_per_s;
    const struct xb_summary *down = &download->gb_per_s;
    struct xb_choice both = *upload;

    both.gb_per_s = (struct xb_summary){
        .count = XB_LESSER(up->count, down->count),
        .median = rate_in_turn(up->median, down->median),
        .min = rate_in_turn(up->min, down->min),
        .max = rate_in_turn(up->max, down->max),
        .spread = fmax(up->spread, down->spread),
        .interval = fmax(up->interval, down->interval),
    };
    return both;
}

bool xb_advise_both_ways(const struct xb_adviser *adviser, const struct xb_choices *choices,
                         struct xb_advice *advice)
{
    const struct xb_choice *upload = NULL;
    const struct xb_choice *download = NULL;
    const struct xb_choice *at_once = NULL;

    for (const struct xb_choice *c = choices->items; c < choices->items + choices->count; c++) {
        const struct xb_transfer *transfer = &c->row->transfer;

        if (c->transfer_count > 1)
            at_once = c;
        else if (xb_host_endpoint(transfer) == &transfer->sources[0])
            upload = c;
        else
            download = c;
    }
    if (!upload || !download || !at_once || upload->bytes != download->bytes ||
        !(rate_of(at_once) > 0))
        return false;

    struct xb_choice pair[] = {in_turn(upload, download), *at_once};

    return xb_advise_fastest(adviser, &(struct xb_choices){.items = pair, .count = XB_COUNT(pair)},
                             advice);
}

static void print_pin_cost(struct xb_text *text, const struct xb_advice *advice)
{
    const struct xb_number_text size = xb_size_words(advice->bytes);
    const struct xb_number_text cost = digits_of(advice->pin_ns / NS_PER_MS, 3);

    if (advice->kind != XB_ADVICE_GAIN) {
        xb_text_printf(text,
                       "Pinning and unpinning %s takes %s ms, and no saving on uploads is shown.",
                       size.text, cost.text);
        return;
    }
    if (advice->copies > 1)
        xb_text_printf(text, "Pin a buffer once and reuse it: that pays after %.0f uploads",
                       advice->copies);
    else
        xb_text_printf(text, "Pin a buffer even for one upload");
    xb_text_printf(text,
                   " (pinning and unpinning %s takes %s ms, and each upload takes %s ms less than "
                   "from pageable memory).",
                   size.text, cost.text, digits_of(advice->saved_ns / NS_PER_MS, 3).text);
}

bool xb_advise_pin_cost(const struct xb_adviser *adviser, const struct xb_choices *choices,
                        struct xb_advice *advice)
{
    const struct xb_choice *pin = NULL;
    const struct xb_choice *pinned = NULL;
    const struct xb_choice *pageable = NULL;
    struct xb_text text = {0};

    for (const struct xb_choice *c = choices->items; c < choices->items + choices->count; c++) {
        const struct xb_transfer *transfer = &c->row->transfer;

        if (transfer->op == XB_OP_PIN)
            pin = c;
        else if (xb_memory_has(xb_host_endpoint(transfer)->kind, XB_MEMORY_IS_PAGEABLE))
            pageable = c;
        else
            pinned = c;
    }
    if (!pin || !pinned || !pageable || pin->bytes != pinned->bytes ||
        pin->bytes != pageable->bytes)
        return false;
    if (rate_of(pinned) >= rate_of(pageable))
        set_sides(adviser, pinned, pageable, advice);
    else
        set_sides(adviser, pageable, pinned, advice);
    advice->kind = xb_compare_choices(pinned, pageable);
    advice->pin_ns = pin->row->latency_ns.median;
    if (advice->kind == XB_ADVICE_GAIN) {
        advice->saved_ns = (double)advice->bytes * (1 / rate_of(pageable) - 1 / rate_of(pinned));
        advice->copies = floor(advice->pin_ns / advice->saved_ns) + 1;
    }
    print_pin_cost(&text, advice);
    advice->sentence = xb_arena_take(adviser->arena, &text);
    return true;
}
