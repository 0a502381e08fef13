#include "plan/generators/gpu/contention.h"

xb_status xb_saturate_later_tests(struct xb_test_builder *builder, xb_error *error)
{
    const struct xb_settings *before = builder->test_template.settings;

    if (before->dialect == XB_DIALECT_TRANSFERBENCH ||
        xb_settings_origin(before, "saturate") > XB_ORIGIN_DEFAULT)
        return XB_OK;

    struct xb_settings *settings = xb_settings_clone(before);

    if (!settings)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_builder_adopt_settings(builder->plan_builder, settings, error));
    builder->test_template.settings = settings;
    return xb_settings_apply(settings, "saturate", "on", XB_ORIGIN_TEST, "two-way test", error);
}
