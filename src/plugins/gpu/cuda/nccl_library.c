/* Finding NCCL. */
#include "plugins/gpu/collectives/nccl.h"

static void *open_nccl(void)
{
    return dlopen("libnccl.so.2", XB_NCCL_FLAGS);
}

xb_status xb_vendor_load_nccl(struct xb_nccl *nccl, xb_error *error)
{
    return xb_nccl_load(open_nccl, "NCCL", nccl, error);
}
