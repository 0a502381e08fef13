/* Figures and ranks in words for people. A figure that is not finite was not measured: "-". */
#ifndef XB_REPORT_COMMON_WORDS_H
#define XB_REPORT_COMMON_WORDS_H

#include "analysis/ranks.h"
#include "base/number.h"

struct xb_number_text xb_rate_words(double gb_per_s);        /* "1390.25", "0.0123" */
struct xb_number_text xb_time_words(double ns);              /* "1.334 ms", "850.0 ns" */
struct xb_number_text xb_percent_words(double fraction);     /* "0.4%", "250%" */
struct xb_number_text xb_estimated_size_words(double bytes); /* "97.7 KiB", "512 B" */

/* Appends "4 on 2 hosts: R0-1 on a, R2-3 on b", naming only the first few hosts and the last. */
void xb_print_ranks(struct xb_text *text, const struct xb_machine *machine);

/* The last of the consecutive ranks that have the host of `first`, and if asked its hardware. */
int xb_last_rank_alike(const struct xb_machine *machine, int first, bool by_hardware);

/* "R3", or "R3-5". */
struct xb_name xb_rank_span_name(int first, int last);

/* Appends the GPUs that have this NIC as their nearest, as in "0,1". */
void xb_print_gpus_of_nic(struct xb_text *text, const struct xb_machine *machine, int nic);

#endif
