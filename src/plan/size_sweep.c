#include "plan/size_sweep.h"

static uint64_t step_from(const struct xb_settings *settings, uint64_t power)
{
    const uint64_t words = power / XB_WORD_BYTES / (uint64_t)settings->sampling_factor;

    return XB_GREATER(words, 1) * XB_WORD_BYTES;
}

/* How many sizes lie from `power` up to, but not including, twice that. */
static uint64_t count_from(const struct xb_settings *settings, uint64_t power)
{
    const uint64_t step = step_from(settings, power);

    return (power + step - 1) / step;
}

uint64_t xb_sweep_first(const struct xb_settings *settings)
{
    return UINT64_C(1) << settings->sweep_min_pow2;
}

uint64_t xb_sweep_next(const struct xb_settings *settings, uint64_t bytes)
{
    const uint64_t power = UINT64_C(1) << (63 - __builtin_clzll(bytes));
    const uint64_t next = bytes + step_from(settings, power);

    return XB_LESSER(next, 2 * power);
}

uint64_t xb_sweep_last(const struct xb_settings *settings)
{
    const uint64_t power = UINT64_C(1) << settings->sweep_max_pow2;

    return power + (count_from(settings, power) - 1) * step_from(settings, power);
}

uint64_t xb_sweep_count(const struct xb_settings *settings)
{
    uint64_t count = 0;

    for (int64_t pow2 = settings->sweep_min_pow2; pow2 <= settings->sweep_max_pow2; pow2++)
        count += count_from(settings, UINT64_C(1) << pow2);
    return count;
}
