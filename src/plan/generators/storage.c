/* Each storage path is written and read from host memory, and then from each GPU. */
#include "plan/check/devices.h"
#include "plan/generators/inputs.h"

enum mode { WRITE_AND_READ, WRITE_ONLY, READ_ONLY };

/* Requests that wait for one another are slow, so that test reads this much less. */
enum { SERIAL_READ_DIVISOR = 8 };

struct storage_tests {
    uint32_t threads;
    enum mode mode;
    bool is_paired; /* GPU g uses only path g modulo the number of paths */
    bool has_host;
    int node;
    uint64_t random_bytes;
};

static const struct xb_generator_input inputs[] = {
    {"threads", XB_INPUT_INTEGER, XB_INTO(struct storage_tests, threads), .min = 1,
     .max = XB_MAX_TEST_THREADS},
    {"mode", XB_INPUT_CHOICE, XB_INTO(struct storage_tests, mode),
     XB_ROW_WORDS({"both", WRITE_AND_READ}, {"write", WRITE_ONLY}, {"read", READ_ONLY})},
    {"paired", XB_INPUT_SWITCH, XB_INTO(struct storage_tests, is_paired)},
    {"host", XB_INPUT_SWITCH, XB_INTO(struct storage_tests, has_host)},
    {"node", XB_INPUT_INTEGER, XB_INTO(struct storage_tests, node), .max = XB_MAX_CPUS - 1},
    {"random_size", XB_INPUT_SIZE, XB_INTO(struct storage_tests, random_bytes)},
    {0},
};

static struct xb_transfer transfer_of(struct xb_memory from, struct xb_memory to, uint32_t threads)
{
    const int index = xb_memory_on_storage(from.kind) ? to.index : from.index;

    return xb_copy_transfer(from, (struct xb_executor){XB_EXECUTOR_FILE, index, XB_NO_SUB_INDEX},
                            to, threads);
}

/* The test's cell lies in the row of its storage path and its memory. */
static xb_status add_test(struct xb_test_builder *builder, struct xb_transfer transfer,
                          const char *kind, xb_error *error)
{
    const char *pair = XB_LABEL(builder, "%s, %s", xb_memory_name(xb_io_storage(&transfer)).text,
                                xb_memory_name(xb_io_memory(&transfer)).text);

    xb_add_transfer(builder, &transfer);
    xb_add_test_cell(builder, xb_make_cell(builder, "rates", pair, kind, NULL));
    return xb_commit_test(builder, XB_LABEL(builder, "%s: %s", kind, pair), error);
}

static xb_status add_sequential(struct xb_test_builder *builder, const struct storage_tests *tests,
                                struct xb_memory storage, struct xb_memory memory, xb_error *error)
{
    const struct xb_storage *path = &builder->machine->storage[storage.index];

    /* A path that cannot be used at all gets its tests, which are then refused with the cause. */
    if (tests->mode != READ_ONLY && (path->is_writable || path->problem))
        XB_TRY(add_test(builder, transfer_of(memory, storage, tests->threads), "Write", error));
    if (tests->mode == WRITE_ONLY)
        return XB_OK;
    return add_test(builder, transfer_of(storage, memory, tests->threads), "Read", error);
}

/*
 * Deep queues on the best count of threads show the most operations a second, and a lone request
 * the drive's own latency.
 */
static xb_status add_random(struct xb_test_builder *builder, const struct storage_tests *tests,
                            struct xb_memory storage, struct xb_memory memory, xb_error *error)
{
    const uint64_t requests =
        XB_LESSER(tests->random_bytes, (uint64_t)builder->settings->size) / XB_IO_ALIGNMENT;
    struct xb_transfer read = transfer_of(storage, memory, 0);

    if (tests->mode == WRITE_ONLY || requests == 0)
        return XB_OK;
    read.bytes = requests * XB_IO_ALIGNMENT;
    read.options.stream.io =
        (struct xb_io_options){.request_bytes = XB_IO_ALIGNMENT, .order = XB_IO_RANDOM};
    XB_TRY(add_test(builder, read, "Random read", error));
    read.bytes = XB_GREATER(requests / SERIAL_READ_DIVISOR, 1) * XB_IO_ALIGNMENT;
    read.sub_executors = 1;
    read.options.stream.io.queue_depth = 1;
    return add_test(builder, read, "Serial random read", error);
}

xb_status xb_generate_storage(struct xb_test_builder *builder, xb_error *error)
{
    const struct xb_devices paths =
        xb_count_devices(builder->machine, builder->settings, XB_DEVICE_STORAGE);
    struct storage_tests tests;

    XB_TRY(xb_read_inputs(builder, inputs, &tests, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    if (paths.visible == 0)
        return xb_commit_skipped(builder, "storage",
                                 XB_LABEL(builder, "%s", xb_describe_devices(&paths).text), error);
    if (!tests.has_host && builder->gpus == 0)
        return xb_commit_too_few_gpus(builder, "storage", 1, error);
    for (int s = 0; tests.has_host && s < paths.visible; s++) {
        const struct xb_memory storage = {XB_MEMORY_STORAGE, s};
        const struct xb_memory host = {XB_MEMORY_PINNED, tests.node};

        XB_TRY(add_sequential(builder, &tests, storage, host, error));
        XB_TRY(add_random(builder, &tests, storage, host, error));
    }
    for (int g = 0; g < builder->gpus; g++)
        for (int s = 0; s < paths.visible; s++)
            if (!tests.is_paired || s == g % paths.visible)
                XB_TRY(add_sequential(builder, &tests, (struct xb_memory){XB_MEMORY_STORAGE, s},
                                      (struct xb_memory){XB_MEMORY_DEVICE, g}, error));
    if (builder->has_transfers)
        return XB_OK;
    return xb_commit_skipped(
        builder, "storage",
        "only writes were asked for, but the paths are read-only: name a folder, or see "
        "--storage-allow-overwrite and --storage-allow-block-write",
        error);
}
