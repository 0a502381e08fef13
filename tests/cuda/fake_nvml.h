/*
 * An imitation of NVML. Its numbers and layouts are those of nvml.h in CUDA 13.2, and are written
 * out apart from the plug-in's, so that a slip in either shows.
 */
#ifndef XB_TESTS_FAKE_NVML_H
#define XB_TESTS_FAKE_NVML_H

#include <stdbool.h>
#include <stdint.h>

enum { FAKE_GPUS = 3, FAKE_LINKS = 36, FAKE_FIELDS = 300, FAKE_PROCESSES = 4 };

enum {
    SUCCESS = 0,
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED = 3,
    NO_PERMISSION = 4,
    NOT_FOUND = 6,
    INSUFFICIENT_SIZE = 7,
    DRIVER_NOT_LOADED = 9,
    TIMEOUT = 10,
    GPU_IS_LOST = 15,
    RESET_REQUIRED = 16,
    VERSION_MISMATCH = 25
};

enum { DOUBLE, UNSIGNED_INT, UNSIGNED_LONG, UNSIGNED_LONG_LONG, LONG_LONG, INT, UNSIGNED_SHORT };
enum { TO_GPU = 0, TO_IBM_NPU = 1, TO_SWITCH = 2, TO_UNKNOWN = 0xff };
enum { INACTIVE, ACTIVE, SLEEP };

/* A field that is left zeroed is not supported. */
struct fake_field {
    bool exists;
    int code;
    int type;
    int64_t value;
};

struct fake_link {
    bool exists;
    int code; /* of asking for its state */
    unsigned state;
    unsigned remote_type;
    const char *remote; /* its far end's address as NVML spells it; NULL if it gives none */
};

struct fake_gpu {
    const char *address; /* NULL makes its look-up fail */
    const char *uuid, *serial, *vbios;
    unsigned module_id;
    bool has_c2c;
    bool in_mig_mode; /* its processes and memory are then its instance's to tell */
    bool has_state_field;
    unsigned link_version;
    struct fake_link links[FAKE_LINKS];
    struct fake_field fields[FAKE_FIELDS][FAKE_LINKS]; /* by id and scope */
    uint64_t free_bytes;
    unsigned processes[FAKE_PROCESSES]; /* their ids, up to a 0 */
    unsigned more_processes;            /* a count of others, with ids from 5000 */
    unsigned mps_clients[FAKE_PROCESSES];
    struct fake_fabric {
        int code;
        unsigned char state;
        int status;
        unsigned health;
        unsigned char summary;
        unsigned char cluster[16];
        unsigned clique;
    } fabric;
};

struct fake_nvml {
    bool starts;
    unsigned fabric_version; /* the newest struct that the driver knows */
    unsigned mps_server;     /* the one process id that has a name */
    unsigned confidential_feature, multi_gpu_mode;
    struct fake_gpu gpus[FAKE_GPUS];
    struct fake_gpu mig_instance;
};

extern struct fake_nvml fake_nvml;

#endif
