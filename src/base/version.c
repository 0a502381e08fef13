#include "base/macros.h"
#include "xferbench.h"

const char *xb_version(void)
{
    return XB_STRINGIFY(XB_VERSION_MAJOR) "." XB_STRINGIFY(XB_VERSION_MINOR) "." XB_STRINGIFY(
        XB_VERSION_PATCH);
}
