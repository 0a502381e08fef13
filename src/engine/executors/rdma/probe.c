#include "engine/executors/rdma/probe.h"

#include "base/text.h"
#include "engine/executors/rdma/rdma.h"

xb_status xb_rdma_load(const struct xb_verbs_ops **ops, xb_error *error)
{
    static const struct xb_module module = {"verbs", "libibverbs-dev", XB_VERBS_SYMBOL,
                                            XB_VERBS_ABI};
    const void *table = NULL;

    XB_TRY(xb_module_load(&module, &table, error));
    *ops = table;
    return XB_OK;
}

void xb_rdma_probe(struct xb_nic *nic, bool can_open)
{
    const struct xb_verbs_ops *ops = NULL;
    xb_error why;

    if (xb_rdma_load(&ops, &why) != XB_OK)
        nic->port.use = XB_NIC_NO_LIBRARY;
    else if (can_open && ops->probe(nic->name, nic->port.number, &why) != XB_OK)
        nic->port.use = XB_NIC_DOES_NOT_OPEN;
    else
        return;
    xb_format(nic->problem, sizeof nic->problem, "%s%s%s", why.message, why.hint[0] ? "; " : "",
              why.hint);
}
