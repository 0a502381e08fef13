#include "model/throttle.h"

/* The gravest first. */
static const struct {
    enum xb_throttle bit;
    const char *name;
    const char *fault;
} throttles[] = {
    {XB_THROTTLE_POWER_BRAKE, "HW_Power_Brake_Slowdown", "the external power brake"},
    {XB_THROTTLE_HARDWARE_THERMAL, "HW_Thermal_Slowdown", "hardware thermal slowdown"},
    {XB_THROTTLE_HARDWARE, "HW_Slowdown", "hardware slowdown"},
    {XB_THROTTLE_THERMAL, "SW_Thermal_Slowdown", "thermal slowdown"},
    {XB_THROTTLE_POWER_CAP, "SW_Power_Cap", "its power cap"},
    {XB_THROTTLE_SYNC_BOOST, "Sync_Boost", NULL},
    {XB_THROTTLE_APPLICATION_CLOCKS, "Applications_Clocks_Setting", NULL},
    {XB_THROTTLE_DISPLAY_CLOCKS, "Display_Clock_Setting", NULL},
    {XB_THROTTLE_IDLE, "GPU_Idle", NULL},
};

const char *xb_gravest_throttle(uint32_t bits)
{
    for (size_t t = 0; t < XB_COUNT(throttles); t++)
        if (bits & throttles[t].bit)
            return throttles[t].fault;
    return NULL;
}

const char *xb_throttle_name(size_t index, uint32_t *bit)
{
    if (index >= XB_COUNT(throttles))
        return NULL;
    *bit = throttles[index].bit;
    return throttles[index].name;
}

void xb_print_throttles(struct xb_text *text, uint32_t bits)
{
    const char *gap = "";

    for (size_t t = 0; t < XB_COUNT(throttles); t++) {
        if (bits & throttles[t].bit) {
            xb_text_printf(text, "%s%s", gap, throttles[t].name);
            gap = "|";
        }
    }
    if (!gap[0])
        xb_text_printf(text, "None");
}
