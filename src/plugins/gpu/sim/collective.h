/*
 * The groups of the fake NCCL. The members of one share a file in memory, so they may be in several
 * processes of one machine. Each adds its input to the file once its flow has ended, and takes its
 * output from there once all have done so.
 */
#ifndef XB_PLUGINS_GPU_SIM_COLLECTIVE_H
#define XB_PLUGINS_GPU_SIM_COLLECTIVE_H

#include <sys/types.h>

#include "plugins/gpu/collectives/nccl.h"

/* The file has its head, and then the data of even and of odd calls. Each is this far apart. */
#define SIM_GROUP_AREA_BYTES ((off_t)1 << 40)

/* What every member must agree on in one call. */
struct sim_collective {
    enum xb_collective operation;
    size_t bytes; /* the larger of the input and the output */
};

/* The head of the file. A member changes it only while it has the file locked. */
struct sim_group {
    atomic_int joined;
    _Atomic uint64_t inputs;        /* that have been added, in all calls */
    _Atomic uint64_t first_missing; /* from 1, the first call that a member has left before; or 0 */
    atomic_bool is_misused;
    struct sim_call {
        struct sim_collective call;
        bool has_data;
    } calls[2];
    struct sim_place {
        int process;
        int device;
    } members[];
};

struct xb_nccl_comm {
    int rank;
    int size;
    int descriptor;
    struct sim_group *group;
    uint64_t inputs; /* that this member has added */
};

/* One member's side of a call, in a stream. */
struct sim_collective_command {
    struct xb_nccl_comm *comm; /* NULL once it has been aborted */
    struct sim_collective call;
    const char *from;
    char *to;
    size_t from_bytes;
    size_t to_bytes;
};

#endif
