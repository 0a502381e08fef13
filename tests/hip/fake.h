/*
 * A made-up AMD machine behind fakes of HIP and HSA. They fail the test on a call that the real
 * libraries forbid, and record the rest.
 */
#ifndef XB_TESTS_HIP_FAKE_H
#define XB_TESTS_HIP_FAKE_H

#include "unit.h"

#include "plugins/gpu/hip/internal.h"

enum { FAKE_GPUS = 3, FAKE_BLOCKS = 8, FAKE_BLOCK_BYTES = 64, FAKE_QUEUES = 32 };

/* Agents are the CPU's, and then the GPUs' in the reverse of HIP's order. */
#define FAKE_CPU_AGENT UINT64_C(100)
#define FAKE_AGENT(gpu) (FAKE_CPU_AGENT + FAKE_GPUS - (uint64_t)(gpu))

struct fake_gpu {
    const char *name;
    const char *architecture;
    uint32_t location; /* bus, device and function */
    int units;
    int lanes;
    int clock_khz;
    uint32_t dies; /* 0 if HSA is too old to say, and so for the engines */
    uint32_t host_engines;
    uint32_t xgmi_engines;
    uint32_t l3_bytes;
    uint32_t kfd_id;
    const char *uuid; /* NULL if it has none */
    bool large_bar;
    bool hidden_from_hsa;
    unsigned flush_register;
};

struct fake_block {
    const char *call; /* that allocated it; NULL if it is free */
    unsigned flags;
    uint64_t owner;
    char bytes[FAKE_BLOCK_BYTES];
};

struct fake_machine {
    struct fake_gpu gpus[FAKE_GPUS];
    uint32_t link_type;
    uint32_t link_hops; /* 0 if asking fails */
    int version;        /* of the runtime */
    bool has_no_device;
    bool forbids_numa_calls; /* as a default container does */
    bool no_fine_grain;
    hsa_status_t hsa_starts_with;
    hsa_signal_value_t copies_end_with; /* 1 is never */

    /* HIP reads these three from the environment as it starts. */
    bool started;
    size_t queue_limit;
    size_t small_copy_kib;
    size_t small_peer_copy_kib;
    int streams_on_queue[FAKE_QUEUES];

    int current;
    hipError_t last_error;
    int hsa_references;
    int signals;
    struct fake_block blocks[FAKE_BLOCKS];
    unsigned stream_flags;
    uint32_t mask_words;
    uint32_t mask[32];
    uint64_t copier; /* the agent whose engines made the latest copy */
    uint32_t engine_bit;
};

extern struct fake_machine fake;

/* Whether HIP would make this hipMemcpyAsync with a kernel. */
bool fake_copies_by_kernel(enum xb_copy_route route, size_t bytes, hipMemcpyKind kind);
/* NULL if the address is in no allocation. */
struct fake_block *fake_block_at(const void *address);
hsa_signal_value_t *fake_signal(hsa_signal_t signal);

/* What fixture_open made of the fake machine. */
struct opened {
    struct xb_vendor *vendor;
    struct xb_gpu_set set;
    struct xb_notes notes;
    xb_error error;
};

extern struct opened opened;

/* GPUs 0 and 1 are like an MI300X, and GPU 2 like a Radeon. A test may change them, and then opens.
 */
int fixture_set_up(void **state);
void fixture_open(void);
/* Fails if anything was not given back. */
int fixture_tear_down(void **state);
bool fixture_noted(const char *words);

#define HIP_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

#endif
