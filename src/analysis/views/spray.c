#include "analysis/views/spray.h"

#include <stdlib.h>
#include <string.h>

#include "settings/settings.h"

static const char *parameter_of(const struct xb_result *result, const char *key)
{
    return xb_recorded_value(result->parameters, result->parameter_count, key, "");
}

/* The sources of one peer may be the same memory as another's, so only the mode tells them apart.
 */
static long sources_for_each_peer(const struct xb_result *result)
{
    const char *mode = parameter_of(result, "mode");

    if (strcmp(parameter_of(result, "spray"), "on") != 0 || !strchr(mode, ':'))
        return 1;
    return XB_GREATER(strtol(mode, NULL, 10), 1);
}

uint32_t xb_spray_peers(const struct xb_result *result, const struct xb_transfer *transfer)
{
    if (transfer->destination_count > 0)
        return transfer->destination_count;
    return (uint32_t)XB_GREATER(transfer->source_count / sources_for_each_peer(result), 1);
}
