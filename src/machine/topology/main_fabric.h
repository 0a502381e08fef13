/* Telling the NICs of a host's main fabric from those for storage or management. */
#ifndef XB_MACHINE_TOPOLOGY_MAIN_FABRIC_H
#define XB_MACHINE_TOPOLOGY_MAIN_FABRIC_H

#include "machine/machine.h"

/* Returns the NICs of the main fabric, by this host alone, and marks the other usable ones. */
uint64_t xb_choose_main_fabric(struct xb_machine *machine);

/*
 * Marks the usable NICs again, as most ranks have marked those of the same fabric. A port that is
 * slow or down can sway one host's choice, and would take its healthy NICs out of the tests.
 */
void xb_follow_main_fabric(struct xb_machine *machine);

#endif
