#include "fake_driver.h"

enum { SUCCESS, INVALID_VALUE, NOT_SUPPORTED = 801 };

struct fake_driver fake_driver;

int cuDriverGetVersion(int *version);
int cuDeviceGetAttribute(int *value, int attribute, int device);

int cuDriverGetVersion(int *version)
{
    *version = fake_driver.version;
    return SUCCESS;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    (void)device;
    if (attribute > fake_driver.last_attribute) {
        fake_driver.refusals++;
        return INVALID_VALUE;
    }
    *value = 1;
    return SUCCESS;
}

/* The plug-in looks these up, but the tests do not reach them. */
#define UNSUPPORTED(name)                                                                          \
    int name(void);                                                                                \
    int name(void)                                                                                 \
    {                                                                                              \
        return NOT_SUPPORTED;                                                                      \
    }

UNSUPPORTED(cuGetErrorString)
UNSUPPORTED(cuPointerSetAttribute)
UNSUPPORTED(cuMemGetAllocationGranularity)
UNSUPPORTED(cuMemAddressReserve)
UNSUPPORTED(cuMemCreate)
UNSUPPORTED(cuMemMap)
UNSUPPORTED(cuMemSetAccess)
UNSUPPORTED(cuMemUnmap)
UNSUPPORTED(cuMemRelease)
UNSUPPORTED(cuMemAddressFree)
UNSUPPORTED(cuMemExportToShareableHandle)
UNSUPPORTED(cuMemImportFromShareableHandle)
