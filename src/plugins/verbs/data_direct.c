#include "plugins/verbs/data_direct.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/symbols.h"
#include "base/text.h"

/* MLX5DV_REG_DMABUF_ACCESS_DATA_DIRECT, which older headers lack, as they do the last two calls. */
enum { ACCESS_DATA_DIRECT = 1 << 0 };

struct mlx5 {
    bool (*is_supported)(struct ibv_device *);
    int (*get_path)(struct ibv_context *, char *, size_t);
    struct ibv_mr *(*register_dmabuf)(struct ibv_pd *, uint64_t offset, size_t length,
                                      uint64_t iova, int descriptor, int access, int mlx5_access);
};

/* False if the library is absent or too old, or the NIC is of another make. */
static bool bind_calls(struct ibv_device *device, struct mlx5 *calls)
{
    static const struct xb_symbol symbols[] = {
        {"mlx5dv_is_supported", offsetof(struct mlx5, is_supported)},
        {"mlx5dv_get_data_direct_sysfs_path", offsetof(struct mlx5, get_path)},
        {"mlx5dv_reg_dmabuf_mr", offsetof(struct mlx5, register_dmabuf)},
    };
    void *library = dlopen("libmlx5.so.1", RTLD_NOW | RTLD_NODELETE);

    if (!library)
        return false;

    const bool has_all = xb_bind_symbols(library, symbols, XB_COUNT(symbols), calls);

    dlclose(library);
    return has_all && calls->is_supported(device);
}

void xb_data_direct_find(struct ibv_context *context, struct xb_verbs_facts *facts)
{
    struct mlx5 calls;
    char path[PATH_MAX] = "";

    if (!bind_calls(context->device, &calls) || calls.get_path(context, path, sizeof path - 1) != 0)
        return;

    /* The path reads like "/devices/pci0009:00/0009:00:00.0/0009:03:00.0". */
    const char *last = strrchr(path, '/');

    xb_format(facts->data_direct, sizeof facts->data_direct, "%s", last ? last + 1 : path);
}

struct ibv_mr *xb_data_direct_register(struct ibv_pd *domain,
                                       const struct xb_verbs_request *request, unsigned access)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t lead = (uintptr_t)request->data % page;
    struct mlx5 calls;

    if (!bind_calls(domain->context->device, &calls)) {
        errno = EOPNOTSUPP;
        return NULL;
    }
    /* The kernel refuses such a region unless it starts on a page. */
    return calls.register_dmabuf(domain, 0, (lead + request->bytes + page - 1) / page * page,
                                 (uintptr_t)request->data - lead, request->dmabuf, (int)access,
                                 ACCESS_DATA_DIRECT);
}
