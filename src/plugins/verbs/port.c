#include "plugins/verbs/port.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/text.h"
#include "plugins/verbs/data_direct.h"

#define UNAVAILABLE(...) XB_FAIL(error, XB_ERROR_UNAVAILABLE, __VA_ARGS__)

/* A trial asks whether the NIC can be used here, so only these codes are held against it. */
static xb_status status_of(const struct xb_verbs_port *port, int code)
{
    if (port->is_trial && code != EIO && code != ETIMEDOUT && code != ENOLINK)
        return XB_ERROR_UNAVAILABLE;
    return code == ENOMEM ? XB_ERROR_MEMORY : XB_ERROR_DEVICE;
}

xb_status xb_verbs_failure(const struct xb_verbs_port *port, const char *call, int code,
                           xb_error *error)
{
    const xb_status status = status_of(port, code);
    struct rlimit limit;

    xb_error_set(error, status, "NIC %s: %s failed: %s", port->name, call, strerror(code));
    if ((code == ENOMEM || code == EPERM) && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur != RLIM_INFINITY)
        xb_error_hint(error,
                      "RDMA locks its buffers and queues in memory, and this process may lock only "
                      "%llu KiB; raise that with ulimit -l",
                      (unsigned long long)limit.rlim_cur >> 10);
    return status;
}

static xb_status open_device(struct xb_verbs_port *port, xb_error *error)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    struct ibv_device **device = devices;
    xb_status status = XB_OK;

    while (device && *device && strcmp(ibv_get_device_name(*device), port->name) != 0)
        device++;
    if (!device || !*device) {
        status = UNAVAILABLE("the kernel has NIC %s, but libibverbs does not offer it", port->name);
        xb_error_hint(error, "it needs the NIC's provider (ibverbs-providers), the module "
                             "ib_uverbs, and access to /dev/infiniband");
    } else if ((*device)->transport_type != IBV_TRANSPORT_IB) {
        status = UNAVAILABLE("NIC %s speaks neither InfiniBand nor RoCE", port->name);
    } else {
        port->context = ibv_open_device(*device);
        if (!port->context)
            status = xb_verbs_failure(port, "ibv_open_device", errno, error);
    }
    if (devices)
        ibv_free_device_list(devices);
    return status;
}

static xb_status read_limits(struct xb_verbs_port *port, xb_error *error)
{
    const int number = (int)port->options->port;
    int code = ibv_query_device(port->context, &port->limits);

    if (code != 0)
        return xb_verbs_failure(port, "ibv_query_device", code, error);
    if (number > port->limits.phys_port_cnt)
        return UNAVAILABLE("nic_port (IB_PORT_NUMBER) is %d, but the last port of NIC %s is %d",
                           number, port->name, port->limits.phys_port_cnt);
    code = ibv_query_port(port->context, (uint8_t)number, &port->state);
    if (code != 0)
        return xb_verbs_failure(port, "ibv_query_port", code, error);
    if (port->state.state != IBV_PORT_ACTIVE)
        return UNAVAILABLE("port %d of NIC %s is not active (%s); nic_port chooses another", number,
                           port->name, ibv_port_state_str(port->state.state));
    return XB_OK;
}

static bool read_gid(const void *context, int index, struct xb_gid *gid)
{
    const struct xb_verbs_port *port = context;
    struct ibv_gid_entry entry;

    if (index >= port->state.gid_tbl_len ||
        ibv_query_gid_ex(port->context, (uint32_t)port->options->port, (uint32_t)index, &entry,
                         0) != 0)
        return false;
    *gid = (struct xb_gid){.index = index};
    if (port->state.link_layer == IBV_LINK_LAYER_ETHERNET)
        gid->roce_version = entry.gid_type == IBV_GID_TYPE_ROCE_V2 ? 2 : 1;
    memcpy(gid->bytes, entry.gid.raw, sizeof gid->bytes);
    return true;
}

static xb_status find_address(struct xb_verbs_port *port, xb_error *error)
{
    const struct xb_rdma_options *options = port->options;
    const bool is_roce = port->state.link_layer == IBV_LINK_LAYER_ETHERNET;
    const int given = (int)XB_GREATER(options->gid_index, 0);

    port->needs_gid =
        is_roce || options->gid_index >= 0 || (port->state.flags & IBV_QPF_GRH_REQUIRED);
    if (is_roce ? xb_choose_gid(read_gid, port, options, &port->gid)
                : read_gid(port, given, &port->gid))
        return XB_OK;
    if (!is_roce || options->gid_index >= 0)
        return UNAVAILABLE("port %d of NIC %s has no GID %d (IB_GID_INDEX)", (int)options->port,
                           port->name, given);
    return XB_FAIL_WITH_HINT(
        error, XB_ERROR_UNAVAILABLE,
        "ibv_devinfo -v lists its GIDs; set ROCE_VERSION, IP_ADDRESS_FAMILY or IB_GID_INDEX",
        "port %d of NIC %s has no GID for RoCE v%d and IPv%d", (int)options->port, port->name,
        (int)options->roce_version, (int)options->address_family);
}

static xb_status allocate_domain(struct xb_verbs_port *port, xb_error *error)
{
    port->domain = ibv_alloc_pd(port->context);
    return port->domain ? XB_OK : xb_verbs_failure(port, "ibv_alloc_pd", errno, error);
}

static xb_status prepare(struct xb_verbs_port *port, xb_error *error)
{
    XB_TRY(open_device(port, error));
    XB_TRY(read_limits(port, error));
    XB_TRY(find_address(port, error));
    return allocate_domain(port, error);
}

xb_status xb_verbs_open_port(const char *name, const struct xb_rdma_options *options,
                             struct xb_verbs_port **port, xb_error *error)
{
    struct xb_verbs_port *opened = calloc(1, sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);
    xb_format(opened->name, sizeof opened->name, "%s", name);
    opened->options = options;

    const xb_status status = prepare(opened, error);

    if (status == XB_OK)
        *port = opened;
    else
        xb_verbs_close_port(opened);
    return status;
}

static void release(const struct xb_verbs_port *port)
{
    if (port->domain)
        ibv_dealloc_pd(port->domain);
    if (port->context)
        ibv_close_device(port->context);
}

/* The GIDs of a RoCE port belong to its network interface, which a container may not have. */
static xb_status require_any_gid(const struct xb_verbs_port *port, xb_error *error)
{
    struct xb_gid gid;

    for (int index = 0; index < port->state.gid_tbl_len; index++)
        if (read_gid(port, index, &gid))
            return XB_OK;
    return UNAVAILABLE("port %d of NIC %s has no GID in this network namespace",
                       (int)port->options->port, port->name);
}

static xb_status try_queue_pair(const struct xb_verbs_port *port, xb_error *error)
{
    struct ibv_cq *completions = ibv_create_cq(port->context, 1, NULL, NULL, 0);

    if (!completions)
        return xb_verbs_failure(port, "ibv_create_cq", errno, error);

    struct ibv_qp_init_attr shape = xb_verbs_queue_pair_shape(completions, 1);
    struct ibv_qp *pair = ibv_create_qp(port->domain, &shape);
    const xb_status status = pair ? XB_OK : xb_verbs_failure(port, "ibv_create_qp", errno, error);

    if (pair)
        ibv_destroy_qp(pair);
    ibv_destroy_cq(completions);
    return status;
}

static xb_status try_port(struct xb_verbs_port *port, xb_error *error)
{
    XB_TRY(open_device(port, error));
    XB_TRY(read_limits(port, error));
    XB_TRY(require_any_gid(port, error));
    XB_TRY(allocate_domain(port, error));
    return try_queue_pair(port, error);
}

xb_status xb_verbs_probe(const char *name, int number, struct xb_verbs_facts *facts,
                         xb_error *error)
{
    struct xb_verbs_port port = {.options = &(struct xb_rdma_options){.port = number},
                                 .is_trial = true};

    xb_format(port.name, sizeof port.name, "%s", name);

    const xb_status status = try_port(&port, error);

    if (status == XB_OK)
        xb_data_direct_find(port.context, facts);
    release(&port);
    return status;
}

void xb_verbs_close_port(struct xb_verbs_port *port)
{
    release(port);
    free(port);
}
