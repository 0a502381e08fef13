/*
 * A libibverbs and libmlx5 for the NICs of the stored tree in HWLOC_FSROOT, which moves data within
 * one process. Files in a NIC's folder give it faults: `fake_no_provider`, `fake_no_rc`,
 * `fake_no_gid`, `fake_no_data_direct_region`, `fake_io_error` and `fake_hang`. A link
 * `fake_data_direct` holds the path of its Data Direct function, and `fake_other_make` makes it no
 * ConnectX.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#undef ibv_query_port

enum { MOST_NICS = 16, MOST_REGIONS = 256, MOST_COMPLETIONS = 1024 };

struct completions {
    struct ibv_cq cq;
    int count;
    uint64_t requests[MOST_COMPLETIONS];
};

/* A region's keys are its index. A free one has no data. */
struct region {
    struct ibv_mr mr;
    uint64_t iova;
    char *data;
    size_t mapped_bytes; /* of a DMA-BUF, which starts `offset` before the data */
    size_t offset;
};

static struct ibv_device devices[MOST_NICS];
static int found;
static struct region regions[MOST_REGIONS];

bool mlx5dv_is_supported(struct ibv_device *device);
int mlx5dv_get_data_direct_sysfs_path(struct ibv_context *context, char *path, size_t size);
struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *domain, uint64_t offset, size_t bytes,
                                    uint64_t iova, int descriptor, int access, int mlx5_access);

static bool has(const struct ibv_device *device, const char *file)
{
    char path[1024];

    (void)snprintf(path, sizeof path, "%s/%s", device->ibdev_path, file);
    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void *refuse(int code)
{
    errno = code;
    return NULL;
}

static void find_devices(void)
{
    char class[128];

    (void)snprintf(class, sizeof class, "%s/sys/class/infiniband", getenv("HWLOC_FSROOT"));

    DIR *folder = opendir(class);

    for (struct dirent *entry; folder && found < MOST_NICS && (entry = readdir(folder));) {
        struct ibv_device *device = &devices[found];

        (void)snprintf(device->name, sizeof device->name, "%.63s", entry->d_name);
        (void)snprintf(device->ibdev_path, sizeof device->ibdev_path, "%s/%.63s", class,
                       entry->d_name);
        if (has(device, "ports") && !has(device, "fake_no_provider"))
            found++;
    }
    if (folder)
        closedir(folder);
}

struct ibv_device **ibv_get_device_list(int *num_devices)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct ibv_device **list = (struct ibv_device **)calloc(MOST_NICS + 1, sizeof(void *));

    pthread_once(&once, find_devices);
    for (int n = 0; list && n < found; n++)
        list[n] = &devices[n];
    if (num_devices)
        *num_devices = found;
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

/* NULL unless the region holds all the bytes. */
static void *translate(uint32_t key, uint64_t address, size_t bytes)
{
    const struct region *region = &regions[key % MOST_REGIONS];

    if (!region->data || address < region->iova ||
        address + bytes > region->iova + region->mr.length)
        return NULL;
    return region->data + (address - region->iova);
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
    struct completions *completions = (struct completions *)qp->send_cq;
    const struct ibv_sge *own = request->sg_list;
    void *local = translate(own->lkey, own->addr, own->length);
    void *remote = translate(request->wr.rdma.rkey, request->wr.rdma.remote_addr, own->length);
    const bool writes = request->opcode == IBV_WR_RDMA_WRITE;

    *refused = request;
    if (!local || !remote || qp->state != IBV_QPS_RTS || completions->count == MOST_COMPLETIONS)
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
    while (has(device, "fake_hang"))
        pause();
    if (has(device, "fake_io_error"))
        return refuse(EIO);

    struct ibv_context *context = malloc(sizeof *context);

    if (context)
        *context = (struct ibv_context){.device = device,
                                        .ops = {.post_send = post_send, .poll_cq = poll_cq}};
    return context;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device_attr)
{
    (void)context;
    *device_attr = (struct ibv_device_attr){.phys_port_cnt = 1,
                                            .max_qp_wr = MOST_COMPLETIONS,
                                            .max_cqe = MOST_COMPLETIONS,
                                            .max_qp_rd_atom = 16,
                                            .max_qp_init_rd_atom = 16};
    return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port_num,
                   struct _compat_ibv_port_attr *port_attr)
{
    (void)context;
    *(struct ibv_port_attr *)port_attr =
        (struct ibv_port_attr){.state = IBV_PORT_ACTIVE,
                               .active_mtu = IBV_MTU_4096,
                               .gid_tbl_len = 8,
                               .max_msg_sz = 1U << 30,
                               .link_layer = IBV_LINK_LAYER_INFINIBAND};
    return port_num == 1 ? 0 : EINVAL;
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

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
                             struct ibv_comp_channel *channel, int comp_vector)
{
    struct completions *completions = calloc(1, sizeof *completions);

    (void)cqe, (void)cq_context, (void)channel, (void)comp_vector;
    if (completions)
        completions->cq.context = context;
    return (struct ibv_cq *)completions;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
    if (qp_init_attr->qp_type == IBV_QPT_RC && has(pd->context->device, "fake_no_rc"))
        return refuse(EOPNOTSUPP);

    struct ibv_qp *qp = malloc(sizeof *qp);

    if (qp)
        *qp = (struct ibv_qp){.context = pd->context, .send_cq = qp_init_attr->send_cq};
    return qp;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
    if (!(attr_mask & IBV_QP_STATE) || attr->qp_state != qp->state + 1)
        return EINVAL;
    qp->state = attr->qp_state;
    return 0;
}

static struct ibv_mr *add_region(struct region region)
{
    for (uint32_t key = 0; key < MOST_REGIONS; key++) {
        if (regions[key].data)
            continue;
        region.mr.lkey = region.mr.rkey = key;
        regions[key] = region;
        return &regions[key].mr;
    }
    return refuse(ENOMEM);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
                                unsigned int access)
{
    (void)pd, (void)access;
    return add_region((struct region){.mr.length = length, .iova = iova, .data = addr});
}

/* The simulated GPU sets the sticky bit of a DMA-BUF that leads through its PCIe link. */
static struct ibv_mr *map_dmabuf(uint64_t offset, size_t bytes, uint64_t iova, int descriptor,
                                 bool over_pcie)
{
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    struct stat file;

    if (fstat(descriptor, &file) != 0)
        return NULL;
    if (offset % page != iova % page || offset + bytes > (uint64_t)file.st_size ||
        over_pcie != ((file.st_mode & S_ISVTX) != 0))
        return refuse(EINVAL);

    char *pages = mmap(NULL, offset + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

    if (pages == MAP_FAILED)
        return NULL;
    return add_region(
        (struct region){{.length = bytes}, iova, pages + offset, offset + bytes, offset});
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
                                 int fd, int access)
{
    (void)pd, (void)access;
    return map_dmabuf(offset, length, iova, fd, false);
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
    struct region *region = &regions[mr->lkey];

    if (region->mapped_bytes > 0)
        munmap(region->data - region->offset, region->mapped_bytes);
    region->data = NULL;
    return 0;
}

bool mlx5dv_is_supported(struct ibv_device *device)
{
    return !has(device, "fake_other_make");
}

int mlx5dv_get_data_direct_sysfs_path(struct ibv_context *context, char *path, size_t size)
{
    char link[1024];

    if (!mlx5dv_is_supported(context->device))
        abort();
    (void)snprintf(link, sizeof link, "%s/fake_data_direct", context->device->ibdev_path);

    const ssize_t length = readlink(link, path, size);

    if (length < 0 || (size_t)length == size)
        return length < 0 ? ENODEV : ENOSPC;
    path[length] = '\0';
    return 0;
}

struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *domain, uint64_t offset, size_t bytes,
                                    uint64_t iova, int descriptor, int access, int mlx5_access)
{
    const struct ibv_device *device = domain->context->device;

    (void)access;
    if (mlx5_access != 1 || !has(device, "fake_data_direct"))
        return refuse(EINVAL);
    if (iova % (uint64_t)sysconf(_SC_PAGESIZE) != 0 || has(device, "fake_no_data_direct_region"))
        return refuse(EOPNOTSUPP);
    return map_dmabuf(offset, bytes, iova, descriptor, true);
}

const char *ibv_port_state_str(enum ibv_port_state state)
{
    return state == IBV_PORT_ACTIVE ? "active" : "down";
}

const char *ibv_wc_status_str(enum ibv_wc_status status)
{
    return status == IBV_WC_SUCCESS ? "success" : "error";
}

int ibv_close_device(struct ibv_context *context)
{
    free(context);
    return 0;
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
    free(pd);
    return 0;
}

int ibv_destroy_cq(struct ibv_cq *cq)
{
    free(cq);
    return 0;
}

int ibv_destroy_qp(struct ibv_qp *qp)
{
    free(qp);
    return 0;
}
