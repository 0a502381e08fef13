/*
 * What the CPU's routine, the GPU's kernel and the check of `access` agree on.
 *
 * The buffer holds XB_PATTERN_COUNTING. A write stores the pattern of the bias that it is given. A
 * compare-and-swap expects that pattern, offers the next, and counts its successes. A read is not
 * given the bias: it sums how far each word lies above its index, which comes to the bias times the
 * words read only if every one was really loaded.
 */
#ifndef XB_MODEL_ACCESS_H
#define XB_MODEL_ACCESS_H

#include <stdint.h>

#include "base/macros.h"

/* The bias grows by this, which changes many bits, so one flipped bit cannot imitate a write. */
#define XB_ACCESS_STEP 0x9E3779B1u

/* The state that a thread's, or a tile's, generator starts in. */
XB_SHARED_INLINE uint64_t xb_access_seed(uint64_t id)
{
    return 67890 + id;
}

XB_SHARED_INLINE uint64_t xb_access_advance(uint64_t state)
{
    return UINT64_C(6364136223846793005) * state + UINT64_C(1442695040888963407);
}

/* `items` and `tile` are powers of two. `lane` includes any shift; the last tile wraps round. */
XB_SHARED_INLINE uint64_t xb_access_index(uint64_t state, uint64_t items, uint32_t tile,
                                          uint32_t lane)
{
    return (state * tile + lane) & (items - 1);
}

#endif
