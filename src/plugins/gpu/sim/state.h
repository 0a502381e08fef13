/* The simulated runtime's state. One lock guards all of it, and the functions here need it held. */
#ifndef XB_PLUGINS_GPU_SIM_STATE_H
#define XB_PLUGINS_GPU_SIM_STATE_H

#include <sys/queue.h>

#include "plugins/gpu/sim/collective.h"
#include "plugins/gpu/sim/launch.h"
#include "plugins/gpu/sim/model.h"

/* A copy of the model as it was built, which can be read without the lock. */
struct xb_vendor {
    struct sim_model model;
};

enum { SIM_HUGE_PAGE_BYTES = 2 << 20 };

/* How many freed allocations keep their addresses reserved, so that a use after free is caught. */
enum { SIM_QUARANTINE = 256 };

enum sim_memory { SIM_DEVICE, SIM_MANAGED, SIM_PINNED, SIM_REGISTERED };

struct sim_allocation {
    LIST_ENTRY(sim_allocation) among_all;
    LIST_ENTRY(sim_allocation) among_exposed;
    char *data;
    size_t bytes;
    enum sim_memory kind;
    int device;          /* current at its allocation, except under SIM_STRAY */
    bool freed;          /* its addresses stay reserved for a while, so that a late use is seen */
    bool exposed;        /* device memory is readable only while the simulator works on it */
    uint64_t nearest_to; /* a bit for each device whose nearest node holds it */
    size_t spare_bytes;  /* once it is freed, how much of its start has pages for later ones */
    bool is_file;        /* some of its pages are a file's */
    bool is_stream_destination; /* in the latest test that used it */
    bool is_exported;           /* other processes can map it, as the file `descriptor` */
    int descriptor;
    bool is_imported; /* another process owns it; it is timed as if on `exporter` */
    int exporter;
};

/* Those from SIM_COPY on are work. */
enum sim_command_kind { SIM_RECORD, SIM_WAIT, SIM_HOLD, SIM_COPY, SIM_KERNEL, SIM_COLLECTIVE };

/* One entry of a stream. */
struct sim_command {
    struct sim_command *next;
    enum sim_command_kind kind;
    simEvent_t event;
    uint64_t recording; /* which of the event's recordings it makes, or waits for */
    struct {
        void *to;
        const void *from;
        size_t bytes;
    } copy;
    bool follows_in_batch; /* it is not the first copy of its batch */
    struct sim_launch launch;
    struct sim_collective_command collective;
    double until_ns; /* the end of a hold */

    bool begun;
    unsigned free_units; /* the compute units that no load held when it began */
    bool takes_faults;   /* the injected faults apply to it */
    bool takes_no_time;  /* as its stream says */
    double begun_ns;
    int64_t begun_real_ns; /* by the real clock; a ping-pong renews it as `laps` grows */
    uint64_t laps;
    bool is_released;       /* a load has seen its release, and `begun_ns` is when */
    struct sim_flow *flows; /* one for a copy, and one for each job of a launch */
    size_t flow_count;
    size_t flows_left;
};

struct sim_stream {
    struct sim_stream *next;
    int device;
    struct sim_command *first;
    struct sim_command *last;
    uint64_t polled_step;
    bool takes_no_time; /* its copies end when any stream or event is next queried */
};

struct sim_event {
    struct sim_event *next;
    int device;
    uint64_t recordings;
    uint64_t completed;
    double ns;
};

struct sim_device {
    simStream_t default_stream; /* made on first use */
    simError_t sticky_error;    /* stays until the device is reset */
    bool has_allocated;
    unsigned held_units;   /* by loads */
    uint64_t random_draws; /* how many numbers its noise has drawn in this test */
    bool peer_enabled[XB_MAX_GPUS];
};

struct sim_state {
    bool open;
    struct sim_model model;
    struct sim_device devices[XB_MAX_GPUS];
    struct sim_traffic traffic[XB_MAX_GPUS]; /* by card */
    LIST_HEAD(, sim_allocation) allocations;
    LIST_HEAD(, sim_allocation) exposed;
    void *by_address; /* the same allocations, as a tree of tsearch */
    struct sim_allocation *quarantine[SIM_QUARANTINE]; /* the latest to be freed, or NULL */
    size_t frees;
    struct sim_stream *streams;
    struct sim_event *events;
    double now_ns;
    uint64_t step; /* how often the clock has been advanced */
    uint64_t runners_opened;
    bool cannot_move_pages;
};

extern struct sim_state sim;
extern _Thread_local int sim_current;

/*
 * A runtime call starts with sim_enter, which takes the lock and returns the current device's
 * sticky error. It ends with sim_leave, which records the last error and unlocks.
 */
simError_t sim_enter(void);
simError_t sim_leave(simError_t code);
#define SIM_CALL(work) sim_leave(sim_enter() == simSuccess ? (work) : sim_sticky_error())
simError_t sim_sticky_error(void);

/* ---- evidence.c ---- */

void sim_write_card_address(char address[16], int card);

/* ---- memory.c ---- */

simError_t sim_allocate(enum sim_memory kind, size_t bytes, void **data);
simError_t sim_free(void *data, bool on_host);
/* The memory of the device that neither this process nor another holds. */
uint64_t sim_free_bytes(int device);
/* The allocation, freed or not, that holds the address; NULL for ordinary host memory. */
struct sim_allocation *sim_find(const void *data);
/* Whether the range lies in one allocation that has not been freed. */
bool sim_is_live(const void *data, size_t bytes);
/* Like sim_is_live, and the range may then be touched until sim_protect. */
bool sim_expose(const void *data, size_t bytes);
void sim_protect(void);
/* Frees the allocations of `device`, or all for SIM_HOST. Returns how many were still live. */
size_t sim_drop_memory(int device);

/* ---- pages.c ---- */

/* Returns readable and writable memory, with any contents, for munmap to free; or NULL. */
char *sim_map_pages(size_t bytes);
/* Makes any access to a freed allocation fault, and keeps its addresses reserved. */
bool sim_retire_pages(struct sim_allocation *allocation);

/* ---- shared_memory.c ---- */

/* Moves whole pages into a file, so that a second mapping shows the same bytes. */
simError_t sim_move_to_file(void *data, size_t bytes, int *descriptor);
/* sim_export fills a handle. With it, sim_import in another process maps the bytes over its own. */
simError_t sim_export(void *data, size_t bytes, void *handle);
simError_t sim_import(void *data, size_t bytes, const void *handle);
/* These export and import a whole allocation. The importer frees its own with sim_free. */
simError_t sim_export_allocation(void *data, void *handle);
simError_t sim_import_allocation(const void *handle, void **data);
/* Makes the allocation's handle invalid. Processes that have imported it keep their mappings. */
void sim_revoke_export(struct sim_allocation *allocation);

/* ---- streams.c ---- */

/* Appends `command` to the stream, which must be the current device's. */
simError_t sim_enqueue(simStream_t stream, struct sim_command command);
struct sim_event *sim_find_event(simEvent_t event);
/* Frees the streams and events of `device`, or all for SIM_HOST. Returns how many were live. */
size_t sim_drop_streams(int device);

/* ---- timeline.c ---- */

/* Begins every command that can begin, and ends those that take no time. */
void sim_run_instant_work(void);
/* Gives the moving flows their rates, and returns the time until something next happens. */
double sim_update_rates(void);
/* Advances the clock to the next moment at which something happens. False if nothing will. */
bool sim_step(void);
void sim_pop(struct sim_stream *stream);

/* ---- work.c: copies and kernels ---- */

struct xb_batch;

simError_t sim_queue_batch(const struct xb_batch *batch, simStream_t stream);
/* Checks the command's pointers, and gives it flows if it takes time. */
simError_t sim_begin_work(struct sim_command *command, int device);
/* Whether a command without flows may end now. A gate, for example, waits for its signal. */
bool sim_may_end(struct sim_command *command, int device);
/* Moves the bytes of one flow, or does the whole command if it has no flows. */
simError_t sim_do_work(struct sim_command *command, int device, size_t flow);

/* The device whose memory holds `data`, or SIM_HOST. */
int sim_device_of(const void *data);
/* Like sim_expose, for a kernel on `device`, which needs peer access too. */
bool sim_can_access(int device, const void *data, size_t bytes);
simError_t sim_add_flows(struct sim_command *command, size_t count);
void sim_route_endpoint(struct sim_flow *flow, int device, const void *data, bool is_source);
/* Under the fault `corrupt`, flips a bit in the middle of what the command has written. */
void sim_corrupt(const struct sim_command *command, void *data, size_t bytes);
uint64_t sim_tick_at(double ns);
void sim_run_thread(const struct sim_command *command, unsigned block, unsigned thread,
                    unsigned threads);
/* Runs the blocks of one job of a stream kernel. Returns the last one's record, if it has any. */
struct xb_kernel_record *sim_run_blocks(const struct sim_command *command, size_t job);

/* ---- blocks_work.c: the kernel of `gather` and `scatter` ---- */

simError_t sim_begin_blocks(struct sim_command *command, int device);
simError_t sim_end_blocks(const struct sim_command *command, int device);

/* ---- collective_work.c: a call of the fake NCCL ---- */

simError_t sim_begin_collective(struct sim_command *command, int device);
/* Does sim_do_work. */
simError_t sim_add_input(const struct sim_command *command);
/* Sets *has_ended once every member has added its input, and has then stored the output. */
simError_t sim_take_output(const struct sim_command *command, bool *has_ended);

/* ---- large_copies.c ---- */

/*
 * Whether a large copy would only store again what an earlier iteration has stored. Here and below,
 * the caller has checked that the device may access both buffers.
 */
bool sim_is_repeat(const char *to, const char *from, size_t bytes);
/* Runs a job that copies one buffer to one other. Returns false if it was such a repeat. */
bool sim_run_large_copy(const struct sim_command *command, size_t index);

/* ---- fault_injection.c: the faults and noise that depend on the current test ---- */

/* Makes the flows of work that has just begun take a little longer, or rarely much longer. */
void sim_add_jitter(struct sim_command *command, int device);
/* Adds the resource of SIM_FAR to the flow, if `data` lies on the device's nearest node. */
void sim_use_node(struct sim_flow *flow, int device, const void *data, bool to_data);

/* ---- load_work.c: the kernels of `load`, which hold compute units until they are stopped ---- */

unsigned sim_free_units(int device);
simError_t sim_begin_load(struct sim_command *command, int device);
/* Follows the load's signal and makes its marks. Sets *has_ended once it has left its records. */
simError_t sim_run_load(struct sim_command *command, int device, bool *has_ended);

/* ---- op_work.c: the kernels of ops other than `stream` ---- */

simError_t sim_begin_op(struct sim_command *command, int device);
/* Does sim_may_end for a ping-pong: runs what laps it can, and then adds a flow for their time. */
bool sim_run_pingpong(struct sim_command *command, int device);
simError_t sim_end_op(const struct sim_command *command, int device);
simError_t sim_begin_empty(struct sim_command *command);
simError_t sim_end_empty(const struct sim_command *command, int device);
/* How far ahead that XCC's clock is. Without the fault `skew`, only the op `clocks` sees any. */
uint64_t sim_skew_ticks(const struct sim_command *command, unsigned xcc);

#endif
