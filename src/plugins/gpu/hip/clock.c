#include <string.h>

#include "plugins/gpu/hip/internal.h"

/* ROCm 5.3 added the attribute. */
#define HAS_RATE_ATTRIBUTE (HIP_VERSION >= 50300000)

static const struct {
    const char *architecture;
    int khz;
} usual_rates[] = {{"gfx906", 25000}, {"gfx908", 25000}, {"gfx90a", 25000}, {"gfx940", 100000}};

/* This function and the next return 0 if the rate is not known. */
static int reported_khz(const struct xb_gpu *gpu)
{
    int khz = 0;

#if HAS_RATE_ATTRIBUTE
    if (hipDeviceGetAttribute(&khz, hipDeviceAttributeWallClockRate, gpu->physical) != hipSuccess)
        (void)hipGetLastError();
#else
    (void)gpu;
#endif
    return XB_GREATER(khz, 0);
}

static int usual_khz(const struct xb_gpu *gpu)
{
    for (size_t r = 0; r < XB_COUNT(usual_rates) && !HAS_RATE_ATTRIBUTE; r++)
        if (strcmp(gpu->architecture, usual_rates[r].architecture) == 0)
            return usual_rates[r].khz;
    return 0;
}

static int64_t rate_khz(const struct xb_gpu *gpu, const struct xb_tuning *tuning)
{
    const int reported = reported_khz(gpu);

    if (reported > 0)
        return reported;
    return tuning->clock_khz > 0 ? tuning->clock_khz : usual_khz(gpu);
}

void xb_hip_note_clock(const struct xb_gpu *gpu, struct xb_notes *notes)
{
    if (usual_khz(gpu) > 0)
        xb_note(notes,
                "HIP before 5.3 cannot report the rate of a GPU's clock, so kernel times rest on "
                "the usual %d MHz of %s, unless TB_WALLCLOCK_RATE is set",
                usual_khz(gpu) / 1000, gpu->architecture);
}

xb_status xb_hip_check_clock(const struct xb_gpu *gpu, const struct xb_tuning *tuning,
                             xb_error *error)
{
    if (rate_khz(gpu, tuning) > 0)
        return XB_OK;
    xb_error_set(error, XB_ERROR_UNAVAILABLE,
                 "HIP does not report the rate of this %s GPU's clock, so kernels cannot be timed",
                 gpu->architecture);
    xb_error_hint(error, "set TB_WALLCLOCK_RATE to its rate in kHz");
    return XB_ERROR_UNAVAILABLE;
}

double xb_vendor_tick_ns(const struct xb_gpu *gpu, const struct xb_tuning *tuning)
{
    /* With no known rate only DMA runs, and the tick sets nothing but the gate's time-out. */
    const double fastest_tick_ns = 10;
    const int64_t khz = rate_khz(gpu, tuning);

    return khz > 0 ? 1e6 / (double)khz : fastest_tick_ns;
}
