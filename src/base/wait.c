#include "base/wait.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* So many turns take tens of microseconds, so a short wait makes no system call. */
enum { TURNS_PER_YIELD = 1024 };

void xb_relax(unsigned *turns)
{
    if (++*turns % TURNS_PER_YIELD == 0) {
        sched_yield();
        return;
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

void xb_beacon_set(struct xb_beacon *beacon, unsigned value)
{
    atomic_store(&beacon->value, value);
    if (atomic_load(&beacon->sleepers) > 0)
        syscall(SYS_futex, &beacon->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

unsigned xb_beacon_await(struct xb_beacon *beacon, unsigned seen, int64_t spin_ns)
{
    const int64_t sleep_at = xb_now_ns() + spin_ns;
    unsigned turns = 0;
    unsigned value;

    while ((value = atomic_load(&beacon->value)) == seen) {
        if (turns % 64 != 0 || xb_now_ns() < sleep_at) {
            xb_relax(&turns);
            continue;
        }
        atomic_fetch_add(&beacon->sleepers, 1);
        syscall(SYS_futex, &beacon->value, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        atomic_fetch_sub(&beacon->sleepers, 1);
    }
    return value;
}
