/* Finding NCCL. */
#include "plugins/gpu/collectives/nccl.h"

xb_status xb_vendor_load_nccl(struct xb_nccl *nccl, xb_error *error)
{
    return xb_nccl_bind(dlopen("libnccl.so.2", XB_NCCL_FLAGS), "NCCL", nccl, error);
}
