/* Figures, ranks and lists in words. A figure that is not finite was not measured: "-". */
#ifndef XB_REPORT_COMMON_WORDS_H
#define XB_REPORT_COMMON_WORDS_H

#include "analysis/ranks.h"
#include "base/number.h"

struct xb_number_text xb_rate_words(double gb_per_s);        /* "1390.25", "0.0123" */
struct xb_number_text xb_whole_words(double figure);         /* "1200" */
struct xb_number_text xb_time_words(double ns);              /* "1.334 ms", "850.0 ns" */
struct xb_number_text xb_percent_words(double fraction);     /* "0.4%", "250%" */
struct xb_number_text xb_estimated_size_words(double bytes); /* "97.7 KiB", "512 B" */

/* The last of the consecutive ranks that have the host of `first`, and if asked its hardware. */
int xb_last_rank_alike(const struct xb_machine *machine, int first, bool by_hardware);

/* "R3", or "R3-5". */
struct xb_name xb_rank_span_name(int first, int last);

/* As xb_arena_take, but returns `if_empty` in place of "" or NULL. */
const char *xb_keep_text(struct xb_text *text, const char *if_empty, struct xb_arena *arena);

/* Each of the rest returns a string that lives as long as the arena; "" if memory ran out. */

/* "4 on 2 hosts: R0-1 on a, R2-3 on b", naming only the first few hosts and the last. */
const char *xb_rank_words(const struct xb_machine *machine, struct xb_arena *arena);
/* A transfer's route after any name, and if asked any op other than `stream`. */
const char *xb_route_words(const struct xb_transfer *transfer, bool with_op,
                           struct xb_arena *arena);
/* "Acme R9, serial 12, BIOS 1.4, bare metal", with the parts that are known; "" if none is. */
const char *xb_server_words(const struct xb_server *server, struct xb_arena *arena);
/* Lists such as "0-3,8". The first sorts `numbers`. */
const char *xb_range_words(int *numbers, size_t count, struct xb_arena *arena);
const char *xb_cpus_of_node(const struct xb_node *node, struct xb_arena *arena);
const char *xb_gpus_of_node(const struct xb_machine *machine, int node, struct xb_arena *arena);
/* The GPUs that have this NIC as their nearest, as in "0,1". */
const char *xb_gpus_of_nic(const struct xb_machine *machine, int nic, struct xb_arena *arena);

void xb_sort_numbers(int *numbers, size_t count);
/* Appends at most so many ranges, such as "1-4" and "9". Returns how many numbers they hold. */
size_t xb_print_ranges(struct xb_text *text, const int *sorted, size_t count, const char *joint,
                       size_t most_ranges);

#endif
