#include "fake_driver.h"

enum { SUCCESS, INVALID_VALUE, INVALID_CONTEXT = 201, NOT_SUPPORTED = 801 };

struct fake_driver fake_driver;

int cuDriverGetVersion(int *version);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active);
int cuCtxGetCurrent(void **context);
int cuCtxGetDevice(int *device);

int cuDriverGetVersion(int *version)
{
    *version = fake_driver.version;
    return fake_driver.is_absent ? NOT_SUPPORTED : SUCCESS;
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

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
    *flags = 0;
    *active = (int)(fake_driver.active_primaries >> device & 1);
    return SUCCESS;
}

int cuCtxGetCurrent(void **context)
{
    *context = fake_driver.current;
    return SUCCESS;
}

int cuCtxGetDevice(int *device)
{
    if (!fake_driver.current) {
        fake_driver.refusals++;
        return INVALID_CONTEXT;
    }
    *device = *fake_driver.current;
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
