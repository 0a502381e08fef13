/* Locking host pages, and unlocking them. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/ops/pin_sequences.h"
#include "machine/pages/limits.h"

static xb_status lock(void *context, double *ns, xb_error *error)
{
    const struct xb_pin_request *request = context;

    (void)ns;
    return xb_lock_range(request->data, request->bytes, 0, error);
}

static xb_status unlock(void *context, double *ns, xb_error *error)
{
    const struct xb_pin_request *request = context;

    (void)ns;
    /* Not munlock, which the sanitizers replace with a call that does nothing. */
    if (syscall(SYS_munlock, request->data, request->bytes) == 0)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_SYSTEM, "munlock: %s", strerror(errno));
}

/* The kernel refuses to invalidate pages that are locked. */
static xb_status probe(void *context, bool *reached, xb_error *error)
{
    const struct xb_pin_request *request = context;

    (void)error;
    *reached = msync(request->data, request->bytes, MS_INVALIDATE) != 0 && errno == EBUSY;
    return XB_OK;
}

xb_status xb_open_mlock_sequence(const struct xb_pin_request *request,
                                 struct xb_pin_sequence *sequence, xb_error *error)
{
    static const struct xb_pin_step steps[] = {{"mlock", lock, 0}, {"munlock", unlock, 0}};
    struct xb_pin_request *kept = malloc(sizeof *kept);

    if (!kept)
        return XB_OUT_OF_MEMORY(error);
    *kept = *request;
    *sequence =
        (struct xb_pin_sequence){steps, XB_COUNT(steps), 1, kept, .probe = probe, .close = free};
    return XB_OK;
}
