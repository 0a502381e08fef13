/* The ranks of a job and their NICs in words, for the formats that people read. */
#ifndef XB_REPORT_COMMON_RANKS_H
#define XB_REPORT_COMMON_RANKS_H

#include "analysis/ranks.h"

/* Appends "4 on 2 hosts: R0-1 on a, R2-3 on b". Of many hosts it names the first few and the last.
 */
void xb_print_ranks(struct xb_text *text, const struct xb_machine *machine);

/* The last of the ranks from `first` on that have its host, and if asked its hardware. */
int xb_last_rank_alike(const struct xb_machine *machine, int first, bool by_hardware);

/* "R3", or "R3-5". */
struct xb_name xb_rank_span_name(int first, int last);

/* Appends "0,1": the GPUs whose nearest NIC it is. */
void xb_print_gpus_of_nic(struct xb_text *text, const struct xb_machine *machine, int nic);

/* How many ranks have other hardware than the machine describes. */
int xb_count_undescribed(const struct xb_machine *machine);

#endif
