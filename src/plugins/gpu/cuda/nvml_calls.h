/*
 * The part of NVML's interface that is used here, for the files nvml*.c alone. NVML's own header is
 * not part of every toolkit, and the library comes with the driver.
 */
#ifndef XB_PLUGINS_GPU_CUDA_NVML_CALLS_H
#define XB_PLUGINS_GPU_CUDA_NVML_CALLS_H

#include <stddef.h>

#include "plugins/gpu/cuda/nvml.h"

typedef struct nvml_device *nvml_device;

enum nvml_code {
    NVML_OK = 0,
    NVML_INVALID_ARGUMENT = 2,
    NVML_NOT_SUPPORTED = 3,
    NVML_TOO_SMALL = 7,
    NVML_RESET_REQUIRED = 16,
    NVML_WRONG_VERSION = 25,
    NVML_UNKNOWN_ERROR = 999
};

/* Whether the GPU or the driver has no such thing. Any other failure means that reading failed. */
static inline bool nvml_lacks(int code)
{
    return code == NVML_NOT_SUPPORTED || code == NVML_INVALID_ARGUMENT;
}

enum { NVML_MAX_LINKS = 36 };

struct nvml_pci {
    char short_address[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char address[32];
};

/* The caller sets `id`, and `scope` to the link's number if the field is a link's. */
struct nvml_field {
    unsigned id, scope;
    long long timestamp, latency_us;
    int type, code;
    union {
        double real;
        unsigned short u16;
        unsigned u32;
        int i32;
        unsigned long long u64;
        long long i64;
    } value;
};

struct nvml_memory {
    unsigned long long total, free, used;
};

struct nvml_process {
    unsigned pid;
    unsigned long long bytes;
    unsigned gpu_instance, compute_instance;
};

struct nvml_registration {
    unsigned char cluster[16];
    int status;
    unsigned clique;
    unsigned char state;
};

/* Version 2 ends before `summary`. */
struct nvml_fabric {
    unsigned version;
    struct nvml_registration registration;
    unsigned health;
    unsigned char summary;
};

struct nvml_confidential {
    unsigned version, environment, feature, tools_mode, multi_gpu_mode;
};

/* One GPU's active NVLinks. Asking takes milliseconds, so the answer is kept. */
struct nvml_links {
    bool is_known;  /* it may be known that there are none */
    float gb_per_s; /* of one link, each way; 0 if not known */
    int count;
    unsigned numbers[NVML_MAX_LINKS];
    int to_switch;
    int direct_count;
    nvml_device direct[NVML_MAX_LINKS]; /* the far ends that are GPUs which NVML can see */
};

typedef int nvml_number_call(nvml_device, unsigned *);
typedef int nvml_text_call(nvml_device, char *, unsigned);
typedef int nvml_processes_call(nvml_device, unsigned *, struct nvml_process *);

/* Drivers differ in their calls, so any but the first three may be NULL. */
struct xb_nvml {
    int (*init)(void);
    int (*shutdown)(void);
    int (*device_at)(const char *, nvml_device *);
    int (*device_by_uuid)(const char *, nvml_device *);
    int (*device_by_index)(unsigned, nvml_device *);
    int (*device_count)(unsigned *);
    int (*driver_version)(char *, unsigned);
    int (*confidential)(struct nvml_confidential *);
    int (*process_name)(unsigned, char *, unsigned);
    nvml_text_call *uuid, *serial, *vbios;
    nvml_number_call *index, *module_id, *c2c_mode;
    nvml_number_call *pcie_generation, *pcie_lanes, *trained_generation, *trained_lanes;
    nvml_processes_call *processes, *mps_clients;
    int (*mig_mode)(nvml_device, unsigned *, unsigned *);
    int (*link_state)(nvml_device, unsigned, unsigned *);
    int (*link_remote_type)(nvml_device, unsigned, unsigned *);
    int (*link_remote_pci)(nvml_device, unsigned, struct nvml_pci *);
    int (*link_version)(nvml_device, unsigned, unsigned *);
    int (*fields)(nvml_device, int, struct nvml_field *);
    int (*memory)(nvml_device, struct nvml_memory *);
    int (*fabric)(nvml_device, struct nvml_fabric *);
    int (*registration)(nvml_device, struct nvml_registration *);
    int (*clock)(nvml_device, int, unsigned *);
    int (*throttle_reasons)(nvml_device, unsigned long long *);

    void *library;
    /* xb_nvml_describe fills these two, by physical number. */
    struct nvml_links links[XB_MAX_GPUS];
    nvml_device instances[XB_MAX_GPUS]; /* the MIG instance, or else the card; NULL if not found */
};

/* The card at that address, or NULL. It accepts a NULL `nvml`. */
nvml_device nvml_card_at(const struct xb_nvml *nvml, const char *pci_address);
bool nvml_is_in_mig_mode(const struct xb_nvml *nvml, nvml_device card);

/* Sets each field's `code`, and its value if that is NVML_OK. */
void nvml_read_fields(const struct xb_nvml *nvml, nvml_device card, struct nvml_field *fields,
                      int count);
struct xb_reading nvml_value_of(const struct nvml_field *field);
struct xb_reading nvml_read_field(const struct xb_nvml *nvml, nvml_device card, unsigned id,
                                  unsigned scope);

/* Fills `links`, the GPU's ports, and what it has of a coherent link to the host. */
void nvml_describe_links(struct xb_nvml *nvml, nvml_device card, struct xb_gpu *gpu);
/* Sets the GPU's pod, if it has registered with a fabric. */
void nvml_describe_pod(const struct xb_nvml *nvml, nvml_device card, struct xb_gpu *gpu);
struct xb_reading nvml_other_processes(const struct xb_nvml *nvml, const struct xb_gpu *gpu,
                                       struct xb_own_use own);

#endif
