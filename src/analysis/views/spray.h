/* A spray is one transfer that does the work of a GPU's transfers to all its peers. */
#ifndef XB_ANALYSIS_VIEWS_SPRAY_H
#define XB_ANALYSIS_VIEWS_SPRAY_H

#include "result/result.h"

/*
 * How many peers a spray serves. Its bytes count once for each of them, as they would in a transfer
 * for each peer, however many sources such a transfer has.
 */
uint32_t xb_spray_peers(const struct xb_result *result, const struct xb_transfer *transfer);

#endif
