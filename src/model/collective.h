/*
 * The op `collective`. Each GPU that takes part is a member of a group, and has a transfer of its
 * own. Sizes and bus bandwidth are as nccl-tests defines them: a transfer's size is the larger of
 * what one member sends and receives.
 */
#ifndef XB_MODEL_COLLECTIVE_H
#define XB_MODEL_COLLECTIVE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/split.h"

enum xb_collective {
    XB_ALL_REDUCE,
    XB_ALL_GATHER,
    XB_REDUCE_SCATTER,
    XB_BROADCAST, /* from the first member */
    XB_ALL_TO_ALL,
    XB_COLLECTIVES
};

struct xb_collective_class {
    const char *name;
    bool reduces;
    bool sends_part;    /* a member's input is only its own part of the size */
    bool receives_part; /* the same for its output */
    bool has_parts;     /* the size is divided among the members */
};

const struct xb_collective_class *xb_collective_class(int64_t operation);

/* Each part is a multiple of this. */
#define XB_COLLECTIVE_PART_BYTES 16

/* A member's place in its group. The builder fills it in, and a result does not save it. */
struct xb_membership {
    uint64_t key; /* equal for groups that have the same GPUs in the same order; never 0 */
    int index;
    int count;
    int first_rank; /* the first member, which names the group to the others */
    int first_gpu;
};

struct xb_collective_options {
    int64_t operation; /* enum xb_collective */
    int64_t calls;     /* in one pass; or XB_AUTO */
    int64_t group;
    bool in_place;
    struct xb_membership member;
};

/* Both of a member's buffers have the whole size. These give the bytes of them that a call uses. */
struct xb_part xb_collective_input(const struct xb_collective_options *options, uint64_t bytes);
struct xb_part xb_collective_output(const struct xb_collective_options *options, uint64_t bytes);

/* What each member would send if the data went from one GPU to the next. */
double xb_bus_bytes(int64_t operation, int members, uint64_t bytes);

uint64_t xb_collective_calls(const struct xb_collective_options *options, uint64_t bytes);

#endif
