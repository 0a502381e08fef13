/* Telling whether two machines have the same nominal rates, without describing either. */
#ifndef XB_MACHINE_RATES_DIGEST_H
#define XB_MACHINE_RATES_DIGEST_H

#include "machine/machine.h"

/* Writes 16 hex digits: a hash of all that the peaks of its GPUs, links and NICs derive from. */
void xb_digest_rates(const struct xb_machine *machine, char *text, size_t size);

#endif
