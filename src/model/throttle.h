/* The words for a GPU's enum xb_throttle bits. */
#ifndef XB_MODEL_THROTTLE_H
#define XB_MODEL_THROTTLE_H

#include "base/text.h"
#include "model/gpus.h"

/* Names the worst cause, such as "its power cap". Idling and clock settings give NULL. */
const char *xb_gravest_throttle(uint32_t bits);

/* The name and the bit of the throttle at that index, worst first. NULL past the last. */
const char *xb_throttle_name(size_t index, uint32_t *bit);

/* Appends "GPU_Idle|SW_Power_Cap", or "None". */
void xb_print_throttles(struct xb_text *text, uint32_t bits);

#endif
