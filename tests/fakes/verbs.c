/*
 * A libibverbs for the NICs of the stored tree in HWLOC_FSROOT, which moves data within one
 * process. A file in a NIC's folder gives it a fault: `fake_no_provider`, `fake_no_rc` or
 * `fake_no_gid`.
 */
#include <dirent.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#undef ibv_query_port

enum { MOST_NICS = 16, MOST_COMPLETIONS = 1024 };

struct completions {
    struct ibv_cq cq;
    int count;
    uint64_t requests[MOST_COMPLETIONS];
};

static struct ibv_device devices[MOST_NICS];

static bool has(const struct ibv_device *device, const char *file)
{
    char path[1024];

    (void)snprintf(path, sizeof path, "%s/%s", device->ibdev_path, file);
    return access(path, F_OK) == 0;
}

static void *refuse(int code)
{
    errno = code;
    return NULL;
}

struct ibv_device **ibv_get_device_list(int *count)
{
    struct ibv_device **list = (struct ibv_device **)calloc(MOST_NICS + 1, sizeof *list);
    char class[128];
    int found = 0;

    (void)snprintf(class, sizeof class, "%s/sys/class/infiniband", getenv("HWLOC_FSROOT"));

    DIR *folder = opendir(class);

    for (struct dirent *entry; list && folder && found < MOST_NICS && (entry = readdir(folder));) {
        struct ibv_device *device = &devices[found];

        (void)snprintf(device->name, sizeof device->name, "%.63s", entry->d_name);
        (void)snprintf(device->ibdev_path, sizeof device->ibdev_path, "%s/%.63s", class,
                       entry->d_name);
        if (has(device, "ports") && !has(device, "fake_no_provider"))
            list[found++] = device;
    }
    if (folder)
        closedir(folder);
    if (count)
        *count = found;
    return list;
}

void ibv_free_device_list(struct ibv_device **list)
{
    free((void *)list);
}

const char *ibv_get_device_name(struct ibv_device *device)
{
    return device->name;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
    struct completions *completions = (struct completions *)qp->send_cq;
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    void *local = (void *)request->sg_list->addr;
    void *remote = (void *)request->wr.rdma.remote_addr;
    /* NOLINTEND(performance-no-int-to-ptr) */
    const bool writes = request->opcode == IBV_WR_RDMA_WRITE;

    *refused = request;
    if (qp->state != IBV_QPS_RTS || completions->count == MOST_COMPLETIONS)
        return EINVAL;
    memcpy(writes ? remote : local, writes ? local : remote, request->sg_list->length);
    completions->requests[completions->count++] = request->wr_id;
    return 0;
}

static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *ended)
{
    struct completions *completions = (struct completions *)cq;
    int count = 0;

    while (count < most && completions->count > 0)
        ended[count++] = (struct ibv_wc){.wr_id = completions->requests[--completions->count]};
    return count;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = malloc(sizeof *context);

    if (context)
        *context = (struct ibv_context){.device = device,
                                        .ops = {.post_send = post_send, .poll_cq = poll_cq}};
    return context;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *limits)
{
    (void)context;
    *limits = (struct ibv_device_attr){.phys_port_cnt = 1,
                                       .max_qp_wr = MOST_COMPLETIONS,
                                       .max_cqe = MOST_COMPLETIONS,
                                       .max_qp_rd_atom = 16,
                                       .max_qp_init_rd_atom = 16};
    return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *state)
{
    (void)context;
    *(struct ibv_port_attr *)state =
        (struct ibv_port_attr){.state = IBV_PORT_ACTIVE,
                               .active_mtu = IBV_MTU_4096,
                               .gid_tbl_len = 8,
                               .max_msg_sz = 1U << 30,
                               .link_layer = IBV_LINK_LAYER_INFINIBAND};
    return port == 1 ? 0 : EINVAL;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index,
                      struct ibv_gid_entry *entry, uint32_t flags, size_t size)
{
    (void)port, (void)flags;
    memset(entry, 0, size);
    return index > 0 || has(context->device, "fake_no_gid") ? ENODATA : 0;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
    struct ibv_pd *domain = malloc(sizeof *domain);

    if (domain)
        *domain = (struct ibv_pd){.context = context};
    return domain;
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int depth, void *user,
                             struct ibv_comp_channel *channel, int vector)
{
    struct completions *completions = calloc(1, sizeof *completions);

    (void)depth, (void)user, (void)channel, (void)vector;
    if (completions)
        completions->cq.context = context;
    return (struct ibv_cq *)completions;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *domain, struct ibv_qp_init_attr *shape)
{
    if (shape->qp_type == IBV_QPT_RC && has(domain->context->device, "fake_no_rc"))
        return refuse(EOPNOTSUPP);

    struct ibv_qp *qp = malloc(sizeof *qp);

    if (qp)
        *qp = (struct ibv_qp){.context = domain->context, .send_cq = shape->send_cq};
    return qp;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *change, int mask)
{
    if (!(mask & IBV_QP_STATE) || change->qp_state != qp->state + 1)
        return EINVAL;
    qp->state = change->qp_state;
    return 0;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *domain, void *data, size_t bytes, uint64_t iova,
                                unsigned int access)
{
    (void)domain, (void)bytes, (void)access;
    return iova == (uintptr_t)data ? calloc(1, sizeof(struct ibv_mr)) : refuse(EINVAL);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *domain, uint64_t offset, size_t bytes,
                                 uint64_t iova, int descriptor, int access)
{
    (void)domain, (void)offset, (void)bytes, (void)iova, (void)descriptor, (void)access;
    return refuse(EOPNOTSUPP);
}

const char *ibv_port_state_str(enum ibv_port_state state)
{
    return state == IBV_PORT_ACTIVE ? "active" : "down";
}

const char *ibv_wc_status_str(enum ibv_wc_status status)
{
    return status == IBV_WC_SUCCESS ? "success" : "error";
}

#define RELEASE(call, type)                                                                        \
    int call(struct type *object)                                                                  \
    {                                                                                              \
        free(object);                                                                              \
        return 0;                                                                                  \
    }

RELEASE(ibv_close_device, ibv_context)
RELEASE(ibv_dealloc_pd, ibv_pd)
RELEASE(ibv_destroy_cq, ibv_cq)
RELEASE(ibv_destroy_qp, ibv_qp)
RELEASE(ibv_dereg_mr, ibv_mr)
