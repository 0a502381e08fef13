/* Spinning for another thread or a device, in a way that lets other threads use the core. */
#ifndef XB_BASE_WAIT_H
#define XB_BASE_WAIT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * One turn of a polling loop. `turns` starts at 0. Most turns pause the core. Now and then one
 * yields it, so that the awaited thread can run on the same core.
 */
void xb_relax(unsigned *turns);

/* A number that one thread advances and others wait on. Starts zeroed. */
struct xb_beacon {
    atomic_uint value;
    atomic_uint sleepers;
};

/* Publishes the caller's earlier writes. Makes a system call only if a waiter is asleep. */
void xb_beacon_set(struct xb_beacon *beacon, unsigned value);

/* Returns the value once it differs from `seen`. Spins for `spin_ns`, and then sleeps. */
unsigned xb_beacon_await(struct xb_beacon *beacon, unsigned seen, int64_t spin_ns);

#endif
