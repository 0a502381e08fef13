/* Checking that a test's buffers, and a plan's samples, fit in the machine's memories. */
#include "plan/check/check.h"

#include <math.h>
#include <stdlib.h>

#include "machine/storage/storage.h"
#include "plan/caches.h"

/* The bytes that a test's buffers take: on the host in all, and on each path, GPU and node. */
struct demand {
    uint64_t host;
    struct xb_storage_demand storage;
    uint64_t gpus[XB_MAX_GPUS]; /* by physical number */
    uint64_t nodes[];
};

static void add_bytes(uint64_t *total, uint64_t bytes)
{
    if (__builtin_add_overflow(*total, bytes, total))
        *total = UINT64_MAX;
}

static void add_region(struct demand *demand, const struct xb_machine *machine, int index,
                       uint64_t bytes)
{
    const struct xb_storage *storage = &machine->storage[index];

    xb_storage_add_region(&demand->storage, index, bytes);
    /* A new file on tmpfs takes host memory. A loop device's cache gives way when it is needed. */
    if (storage->medium == XB_MEDIUM_MEMORY && !storage->device[0] &&
        storage->kind != XB_STORAGE_FILE)
        add_bytes(&demand->host, bytes);
}

static void add_transfer(struct demand *demand, const struct xb_caches *caches,
                         const struct xb_test *test, const struct xb_transfer *transfer)
{
    const struct xb_machine *machine = caches->machine;
    struct xb_transfer largest = *transfer;

    if (largest.bytes == 0)
        largest.bytes = xb_largest_size(test);

    const struct xb_rotation rotation = xb_rotation_for(caches, &largest);

    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
        const uint64_t bytes =
            xb_rotation_bytes(&rotation, xb_endpoint_bytes(transfer->op, endpoint, largest.bytes)) +
            (uint64_t)test->settings->byte_offset;

        if (xb_is_remote(transfer, endpoint))
            continue;
        switch (xb_memory_class(memory.kind)->device) {
        case XB_DEVICE_NODE:
            add_bytes(&demand->host, bytes);
            add_bytes(&demand->nodes[xb_machine_node_of(machine, memory)], bytes);
            break;
        case XB_DEVICE_GPU:
            add_bytes(&demand->gpus[machine->gpus.gpus[memory.index].physical], bytes);
            if (machine->gpus.simulated)
                add_bytes(&demand->host, bytes);
            break;
        case XB_DEVICE_STORAGE:
            add_region(demand, machine, memory.index, largest.bytes);
            break;
        case XB_DEVICE_NIC:
        case XB_DEVICE_RANK:
            break;
        }
    }
}

/* A capacity of 0 is not known. */
static bool exceeds(uint64_t needed, uint64_t capacity)
{
    return capacity > 0 && needed > capacity;
}

static xb_status refuse(const struct xb_test *test, uint64_t needed, uint64_t capacity,
                        const char *holder, xb_error *error)
{
    const struct xb_number_text need = xb_size_words_beside(needed, capacity);
    const struct xb_number_text have = xb_size_words_beside(capacity, needed);

    return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE,
                             test->sweep_bytes > 0 ? "lower SWEEP_MAX_POW2" : "use a smaller size",
                             "the test's buffers need %s%s, but %s %s", need.text,
                             test->sweep_bytes > 0 ? " at the end of the sweep" : "", holder,
                             have.text);
}

static xb_status compare(const struct demand *demand, const struct xb_machine *machine,
                         const struct xb_test *test, xb_error *error)
{
    char holder[64];

    if (xb_storage_check_space(machine, &demand->storage, error) != XB_OK) {
        if (test->sweep_bytes > 0)
            xb_error_hint(error, "lower SWEEP_MAX_POW2, the end of the sweep");
        return error->status;
    }
    for (int g = 0; g < machine->gpus.count; g++) {
        const uint64_t capacity = machine->gpus.gpus[g].memory_bytes;
        const uint64_t needed = demand->gpus[machine->gpus.gpus[g].physical];

        if (exceeds(needed, capacity))
            return refuse(test, needed, capacity, xb_format(holder, sizeof holder, "GPU %d has", g),
                          error);
    }
    for (int n = 0; n < machine->node_count; n++) {
        const struct xb_node *node = &machine->nodes[n];

        if (exceeds(demand->nodes[n], node->memory_bytes))
            return refuse(
                test, demand->nodes[n], node->memory_bytes,
                xb_format(holder, sizeof holder, "NUMA node %d (kernel id %d) has", n, node->id),
                error);
    }
    if (!exceeds(demand->host, machine->usable_memory_bytes))
        return XB_OK;
    refuse(test, demand->host, machine->usable_memory_bytes,
           machine->gpus.simulated ? "the host memory available, which simulated GPUs use too, is"
                                   : "the host memory available is",
           error);
    error->lack = XB_LACK_FREE_MEMORY;
    return XB_ERROR_UNAVAILABLE;
}

/*
 * The bytes of samples that one run of the test keeps. Each transfer has a series of samples, and
 * so have its executor and the test's two totals. An op other than `stream` also has series of its
 * bytes, its rate and its latency. While samples are copied into the result, they are held twice.
 */
static double sample_bytes(const struct xb_test *test)
{
    const struct xb_settings *settings = test->settings;

    if (test->skip_reason || settings->iterations <= 0 || settings->sub_iterations == 0)
        return 0;

    size_t series = 0;

    for (size_t t = 0; t < test->transfer_count; t++)
        if (!test->transfers[t].left_out)
            series += test->transfers[t].op == XB_OP_STREAM ? 2 : 5;
    return (double)(XB_GREATER(series, 2) + 2) * (double)settings->iterations * sizeof(double);
}

/* `samples` is the bytes of samples that the host holds beside the test's buffers. */
static xb_status check_memories(const struct xb_machine *machine, const struct xb_test *test,
                                uint64_t samples, xb_error *error)
{
    const uint64_t capacity = machine->usable_memory_bytes;
    const struct xb_caches caches = xb_caches_of(machine, test);
    struct demand *demand =
        calloc(1, sizeof *demand + (size_t)machine->node_count * sizeof demand->nodes[0]);

    if (!demand)
        return XB_OUT_OF_MEMORY(error);
    for (size_t t = 0; t < test->transfer_count; t++)
        if (!test->transfers[t].left_out)
            add_transfer(demand, &caches, test, &test->transfers[t]);

    const xb_status status = compare(demand, machine, test, error);
    const uint64_t buffers = demand->host;

    free(demand);
    /* Samples that do not fit even alone are left to the check of the whole plan. */
    if (status != XB_OK || capacity == 0 || samples > capacity || buffers <= capacity - samples)
        return status;
    xb_error_set(
        error, XB_ERROR_UNAVAILABLE,
        "the buffers need %s and the samples up to %s, but the host memory available is %s",
        xb_size_words(buffers).text, xb_size_words(samples).text, xb_size_words(capacity).text);
    xb_error_hint(error, "use a smaller size or fewer iterations");
    error->lack = XB_LACK_FREE_MEMORY;
    return XB_ERROR_UNAVAILABLE;
}

xb_status xb_check_capacity(const struct xb_machine *machine, const struct xb_test *test,
                            xb_error *error)
{
    return check_memories(machine, test, (uint64_t)(2 * sample_bytes(test)), error);
}

xb_status xb_check_sample_memory(const struct xb_machine *machine, const struct xb_plan *plan,
                                 xb_error *error)
{
    double total = 0;
    double largest = 0;
    double kept = 0;

    /* Lazily generated tests count as one, since their time limit may end them at any test. */
    for (size_t t = 0; t < plan->test_count; t++) {
        total += sample_bytes(&plan->tests[t]) * (double)xb_size_count(&plan->tests[t]);
        largest = fmax(largest, sample_bytes(&plan->tests[t]));
    }
    if (exceeds((uint64_t)(total + largest), machine->usable_memory_bytes))
        return XB_FAIL_WITH_HINT(
            error, XB_ERROR_UNAVAILABLE,
            "use fewer iterations, or sample for a time with --iterations=-SECONDS",
            "the plan's samples need up to %s, but the host memory available is %s",
            xb_size_words((uint64_t)(total + largest)).text,
            xb_size_words(machine->usable_memory_bytes).text);
    for (size_t t = 0; t < plan->test_count; t++) {
        const struct xb_test *test = &plan->tests[t];

        kept += sample_bytes(test) * (double)xb_size_count(test);
        if (!test->skip_reason)
            XB_TRY(check_memories(machine, test, (uint64_t)(kept + sample_bytes(test)), error));
    }
    return XB_OK;
}
