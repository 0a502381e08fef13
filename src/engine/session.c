#include "engine/session.h"

#include <stdlib.h>

#include "engine/ranks/bootstrap.h"
#include "engine/session_nics.h"
#include "machine/topology/nics.h"
#include "model/vendors.h"
#include "plan/compat/compat.h"
#include "plan/plan.h"

/*
 * How long work that cannot be cancelled is waited for after an interrupt. The process is to end
 * within two seconds, and within one under mpirun, which then follows its SIGTERM with SIGKILL.
 */
#define GRACE_NS (XB_NS_PER_S * 5 / 4)
#define RANK_GRACE_NS (XB_NS_PER_S / 2)

static void relay_interrupt(void *context)
{
    struct xb_session *session = context;

    xb_relay_exchange(session->comm, &session->interrupted);
}

static void connect_interrupt(struct xb_session *session)
{
    session->interrupt.requested = &session->interrupted;
    session->interrupt.grace_ns = session->comm ? RANK_GRACE_NS : GRACE_NS;
    if (session->plugin.backend)
        session->plugin.ops->set_interrupt(session->plugin.backend, &session->interrupt);
    if (!session->comm)
        return;
    session->interrupt.relay = relay_interrupt;
    session->interrupt.relay_context = session;
    session->interrupt.relay_thread = pthread_self();
    session->comm->interrupted = &session->interrupted;
}

static xb_status add_devices(struct xb_session *session, const xb_settings *settings,
                             xb_error *error)
{
    const bool simulated = xb_vendor_of(settings->backend) == xb_vendor_class(XB_VENDOR_SIMULATOR);
    const struct xb_nic_search search = {
        .filter = settings->nic_filter,
        .closest = settings->closest_nic,
        .simulated = simulated ? (int)settings->sim_nics : XB_AUTO,
        .port = (int)settings->rdma.port,
    };

    if (simulated && settings->sim_nodes != XB_AUTO)
        XB_TRY(xb_machine_simulate_nodes(session->machine, (int)settings->sim_nodes, error));

    const xb_status status = xb_plugin_open(settings, xb_driver_stop_ns(session), session->machine,
                                            &session->plugin, error);

    if (status == XB_ERROR_UNAVAILABLE && session->machine->no_gpu_lack != XB_LACK_OTHER)
        session->driver_error = *error;
    else if (status != XB_OK)
        return status;

    struct xb_storage_settings storage = settings->storage;

    session->rdma = settings->rdma;
    session->timeout_ns = (int64_t)(settings->timeout * (double)XB_NS_PER_S);
    session->machine->is_one_pod = xb_forces_one_pod(settings);
    if (!xb_permissions_apply(settings))
        storage.allow_overwrite = storage.allow_block_write = false;
    XB_TRY(xb_machine_add_storage(session->machine, &storage, error));
    return xb_machine_add_nics(session->machine, &search, error);
}

static xb_status initialise(struct xb_session *session, const xb_settings *settings,
                            xb_error *error)
{
    struct xb_settings local = *settings;

    XB_TRY(xb_comm_open(settings, session->time_limit.stop_ns, &session->comm, error));

    xb_status status = xb_machine_discover(&session->machine, error);

    if (session->comm)
        status = xb_partition_host(session->comm, status, settings, session->machine,
                                   &local.gpus.local_rank, error);
    XB_TRY(status);
    if (session->machine->cpu_quota > 0)
        xb_quota_find(xb_sysfs_root(), &session->quota);
    status = xb_stop_detector_open(&session->stops, error);
    if (status == XB_OK)
        status = add_devices(session, &local, error);
    if (!session->comm)
        return status;
    XB_TRY(xb_comm_introduce(session->comm, status, session->machine, error));
    XB_TRY(xb_session_agree_on_fabric(session, error));
    /* Every rank must refuse the same calls. If this breaks the communicator, the next call fails.
     */
    (void)xb_comm_agree(session->comm, session->driver_error.status, NULL, &session->driver_error);
    return xb_find_shared_devices(session->comm, session->machine, error);
}

xb_status xb_session_open(const xb_settings *settings, xb_session **session, xb_error *error)
{
    static atomic_ullong sessions_opened;
    struct xb_session *opened = calloc(1, sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);

    opened->time_limit = xb_time_limit_of(settings->time_limit);

    xb_status status = initialise(opened, settings, error);

    if (status == XB_OK)
        status = xb_time_limit_start(opened, error);
    if (status != XB_OK) {
        xb_session_close(opened);
        return status;
    }
    opened->pool = (struct xb_pool){
        .machine = opened->machine, .plugin = &opened->plugin, .letters = xb_letters_of(settings)};
    connect_interrupt(opened);
    opened->serial = atomic_fetch_add(&sessions_opened, 1) + 1;
    *session = opened;
    return XB_OK;
}

xb_status xb_session_finish(xb_session *session, xb_error *error)
{
    session->is_finished = true;
    /* The run cleared the interrupt. Set it again, since a helper may be as stuck as its GPU. */
    if (atomic_load(&session->interrupt.grace_is_spent))
        xb_session_interrupt(session);
    xb_child_stop(&session->clients.helper);
    xb_nvshmem_stop(&session->clients.nvshmem);
    xb_pool_empty(&session->pool);
    xb_files_close(&session->files, session->machine);
    return xb_plugin_close(&session->plugin, error);
}

xb_status xb_session_leave(xb_session *session, xb_error *error)
{
    xb_error ignored;

    xb_session_finish(session, &ignored);
    return xb_comm_leave(session->comm, error);
}

void xb_session_close(xb_session *session)
{
    xb_error ignored;

    if (!session)
        return;
    xb_session_finish(session, &ignored);
    xb_sleeping_thread_end(&session->time_limit.timer);
    xb_comm_close(session->comm);
    xb_stop_detector_close(&session->stops);
    xb_machine_destroy(session->machine);
    free(session);
}

void xb_session_interrupt(xb_session *session)
{
    atomic_store(&session->interrupted, true);
}

bool xb_session_take_interrupt(struct xb_session *session)
{
    return atomic_exchange(&session->interrupted, false) ||
           xb_now_ns() >= session->time_limit.stop_ns;
}

int xb_session_rank(const xb_session *session)
{
    return session->machine->rank;
}

int xb_session_rank_count(const xb_session *session)
{
    return XB_GREATER(session->machine->rank_count, 1);
}

xb_status xb_session_share_status(const xb_session *session, xb_status status, xb_error *error)
{
    if (status == XB_OK || session->machine->rank > 0)
        return xb_comm_agree(session->comm, status, NULL, error);

    /* Rank 0 keeps its own error, without the prefix that names it. */
    xb_error shared = *error;

    xb_comm_agree(session->comm, status, NULL, &shared);
    return status;
}

xb_status xb_session_agree(xb_session *session, xb_status status, xb_error *error)
{
    return xb_session_share_status(session, status, error);
}

xb_status xb_session_check_driver(const xb_session *session, xb_error *error)
{
    if (session->driver_error.status != XB_OK)
        *error = session->driver_error;
    return session->driver_error.status;
}

xb_status xb_session_admit(const xb_session *session, const xb_plan *plan, xb_error *error)
{
    if (session->is_finished)
        return XB_FAIL(error, XB_ERROR_INPUT, "the session has been finished");
    if (plan && plan->session_serial != session->serial)
        return XB_FAIL(error, XB_ERROR_INPUT, "the plan was made for another session");
    return XB_OK;
}
