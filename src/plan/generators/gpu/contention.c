#include "plan/generators/gpu/contention.h"

xb_status xb_draft_saturate(struct xb_draft *draft, xb_error *error)
{
    const struct xb_settings *before = draft->heading.settings;

    if (before->dialect == XB_DIALECT_TRANSFERBENCH ||
        xb_settings_origin(before, "saturate") > XB_ORIGIN_DEFAULT)
        return XB_OK;

    struct xb_settings *settings = xb_settings_clone(before);

    if (!settings)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_builder_adopt_settings(draft->builder, settings, error));
    draft->heading.settings = settings;
    return xb_settings_apply(settings, "saturate", "on", XB_ORIGIN_TEST, "two-way test", error);
}
