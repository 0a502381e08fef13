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
    struct xb_verbs_facts facts = {0};
    xb_error why = {0};

    if (xb_rdma_load(&ops, &why) != XB_OK)
        nic->port.use = XB_NIC_NO_LIBRARY;
    else if (can_open && ops->probe(nic->name, nic->port.number, &facts, &why) != XB_OK)
        nic->port.use = XB_NIC_DOES_NOT_OPEN;
    xb_format(nic->data_direct, sizeof nic->data_direct, "%s", facts.data_direct);
    xb_format(nic->problem, sizeof nic->problem, "%s%s%s", why.message, why.hint[0] ? "; " : "",
              why.hint);
}
