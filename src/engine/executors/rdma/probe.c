#include "engine/executors/rdma/probe.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/deadline.h"
#include "base/text.h"
#include "base/thread.h"
#include "engine/executors/rdma/rdma.h"
#include "machine/fabric.h"
#include "machine/topology/nic_port.h"

/* Providers expect the stack of a program's first thread. */
#define STACK_BYTES ((size_t)8 << 20)

/* It has all that it uses, since the thread of a NIC that hangs keeps it for good. */
struct trial {
    const struct xb_verbs_ops *ops;
    struct xb_nic nic;
    struct xb_verbs_facts facts;
    xb_error error;
    pthread_t thread;
};

xb_status xb_rdma_load(const struct xb_verbs_ops **ops, xb_error *error)
{
    static const struct xb_module module = {"verbs", "libibverbs-dev", XB_VERBS_SYMBOL,
                                            XB_VERBS_ABI};
    const void *table = NULL;

    XB_TRY(xb_module_load(&module, &table, error));
    *ops = table;
    return XB_OK;
}

static void *run_trial(void *context)
{
    struct trial *trial = context;

    (void)trial->ops->probe(trial->nic.name, trial->nic.port.number, &trial->facts, &trial->error);
    return NULL;
}

static void reject(struct xb_nic *nic, enum xb_nic_use use, const xb_error *why)
{
    nic->port.use = use;
    xb_format(nic->problem, sizeof nic->problem, "%s%s%s", why->message, why->hint[0] ? "; " : "",
              why->hint);
}

/* Returns NULL if there is nothing to wait for. The NIC of a stored tree cannot be opened. */
static struct trial *start_trial(struct xb_nic *nic)
{
    const struct xb_verbs_ops *ops = NULL;
    xb_error why = {0};

    if (nic->simulated || !xb_nic_is_usable(&nic->port))
        return NULL;
    if (xb_rdma_load(&ops, &why) != XB_OK) {
        reject(nic, XB_NIC_NO_LIBRARY, &why);
        return NULL;
    }
    if (xb_find_nic_file(nic->name) != XB_NIC_FILE_OPENS)
        return NULL;

    struct trial *trial = malloc(sizeof *trial);

    if (trial) {
        *trial = (struct trial){.ops = ops, .nic = *nic};
        if (xb_thread_start_with_stack(&trial->thread, STACK_BYTES, run_trial, trial) == 0)
            return trial;
    }
    free(trial);
    xb_error_set(&why, XB_ERROR_SYSTEM, "no thread could be started to try it");
    reject(nic, XB_NIC_DOES_NOT_OPEN, &why);
    return NULL;
}

static void end_trial(struct trial *trial, struct xb_nic *nic, struct xb_deadline *deadline,
                      const atomic_bool *stop)
{
    const enum xb_nic_use if_faulty =
        nic->port.use == XB_NIC_DATA ? XB_NIC_FAULTY : XB_NIC_DOES_NOT_OPEN;
    xb_error silence = {0};

    for (bool is_late = false; pthread_tryjoin_np(trial->thread, NULL) != 0;
         is_late = xb_deadline_passed(deadline)) {
        /* An interrupt ends the run that would have used the NIC, and says nothing against it. */
        if (is_late || atomic_load(stop)) {
            pthread_detach(trial->thread);
            xb_error_set(&silence, XB_ERROR_TIMEOUT, "it had not answered after %.3g s",
                         (double)deadline->waited_ns / (double)XB_NS_PER_S);
            if (is_late)
                reject(nic, if_faulty, &silence);
            return;
        }
        nanosleep(&(struct timespec){.tv_nsec = XB_NS_PER_S / 1000}, NULL);
    }
    xb_format(nic->data_direct, sizeof nic->data_direct, "%s", trial->facts.data_direct);
    if (trial->error.status != XB_OK)
        reject(nic, trial->error.status == XB_ERROR_DEVICE ? if_faulty : XB_NIC_DOES_NOT_OPEN,
               &trial->error);
    free(trial);
}

void xb_rdma_probe(struct xb_machine *machine, int64_t wait_ns, const atomic_bool *stop)
{
    struct trial *trials[XB_MAX_NICS] = {0};

    for (int n = 0; n < machine->nic_count; n++)
        trials[n] = start_trial(&machine->nics[n]);

    struct xb_deadline deadline = xb_deadline_start(wait_ns, NULL);

    for (int n = 0; n < machine->nic_count; n++)
        if (trials[n])
            end_trial(trials[n], &machine->nics[n], &deadline, stop);
}
