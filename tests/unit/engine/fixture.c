#include "fixture.h"

#include "engine/test_result.h"

enum { ALIGNMENT = 256 }; /* also the room before each buffer, where its size is kept */

static xb_status allocate(struct xb_backend *gpu, enum xb_memory_kind kind, int index, size_t bytes,
                          void **data, xb_error *error)
{
    void *block = NULL;

    (void)kind;
    (void)index;
    if (gpu->held_bytes + bytes > gpu->room_bytes)
        return XB_FAIL(error, XB_ERROR_MEMORY, "the GPU is full");
    require(posix_memalign(&block, ALIGNMENT, ALIGNMENT + bytes) == 0);
    *(size_t *)block = bytes;
    *data = (char *)block + ALIGNMENT;
    gpu->allocations++;
    gpu->held_bytes += bytes;
    gpu->peak_bytes = XB_GREATER(gpu->peak_bytes, gpu->held_bytes);
    return XB_OK;
}

static void release(struct xb_backend *gpu, enum xb_memory_kind kind, int index, void *data)
{
    void *block = (char *)data - ALIGNMENT;

    (void)kind;
    (void)index;
    gpu->held_bytes -= *(size_t *)block;
    free(block);
}

static xb_status pin(struct xb_backend *gpu, int index, void *pages, size_t bytes, xb_error *error)
{
    (void)index;
    (void)pages;
    (void)bytes;
    if (gpu->refuses_pins)
        return XB_FAIL(error, XB_ERROR_DEVICE, "no more can be pinned");
    gpu->pinned++;
    return XB_OK;
}

static void unpin(struct xb_backend *gpu, int index, void *pages)
{
    (void)index;
    (void)pages;
    gpu->pinned--;
}

static xb_status write_pattern(struct xb_backend *gpu, struct xb_gpu_words buffer,
                               const struct xb_pattern *pattern, xb_error *error)
{
    (void)error;
    gpu->writes++;
    for (uint64_t w = 0; w < buffer.count; w++)
        ((uint32_t *)buffer.data)[w] = xb_pattern_word(pattern, buffer.first + w);
    return XB_OK;
}

static xb_status compare_pattern(struct xb_backend *gpu, struct xb_gpu_words buffer,
                                 const struct xb_pattern *pattern,
                                 struct xb_pattern_match *comparison, xb_error *error)
{
    (void)error;
    gpu->comparisons++;
    for (uint64_t w = 0; w < buffer.count; w++) {
        const uint32_t expected = xb_pattern_word(pattern, buffer.first + w);

        comparison->checksum += expected;
        if (((uint32_t *)buffer.data)[w] != expected && comparison->wrong_words++ == 0)
            comparison->first_wrong = buffer.first + w;
    }
    return XB_OK;
}

static xb_status copy(struct xb_backend *gpu, int index, void *to, const void *from, size_t bytes,
                      xb_error *error)
{
    (void)index;
    (void)error;
    gpu->copies++;
    memcpy(to, from, bytes);
    return XB_OK;
}

static void flush_host_stores(struct xb_backend *gpu, int index)
{
    gpu->flushes[index]++;
}

static void set_timeout(struct xb_backend *gpu, int64_t timeout_ns)
{
    (void)gpu;
    (void)timeout_ns;
}

static bool is_stuck(const struct xb_backend *gpu)
{
    return gpu->stuck;
}

static xb_status close_gpu(struct xb_backend *gpu, xb_error *error)
{
    (void)error;
    assert_int_equal(gpu->held_bytes, 0);
    assert_int_equal(gpu->pinned, 0);
    return XB_OK;
}

static void plug_in(struct bench *bench)
{
    struct xb_gpu_set *gpus = calloc(1, sizeof *gpus);

    require(gpus);
    gpus->count = 2;
    gpus->features = XB_FEATURE_GPU | XB_FEATURE_HOST_ACCESS;
    gpus->gpus[0] = (struct xb_gpu){.memory_bytes = 1 << 30, .host_accessible = true};
    gpus->gpus[1] = (struct xb_gpu){.memory_bytes = 1 << 30};
    xb_machine_add_gpus(bench->session->machine, gpus);
    free(gpus);
    bench->gpu.room_bytes = SIZE_MAX;
    bench->gpu.ops = (struct xb_backend_ops){
        .close = close_gpu,
        .set_timeout = set_timeout,
        .is_stuck = is_stuck,
        .allocate = allocate,
        .free = release,
        .pin = pin,
        .unpin = unpin,
        .write_pattern = write_pattern,
        .compare_pattern = compare_pattern,
        .copy = copy,
        .flush_host_stores = flush_host_stores,
    };
    bench->session->plugin = (struct xb_plugin){&bench->gpu.ops, &bench->gpu};
}

xb_settings *settings_of(const char *words)
{
    xb_settings *settings = NULL;
    xb_error error;
    char key[64];
    char value[64];

    assert_ok(xb_settings_create(&settings, &error), &error);
    assert_ok(xb_settings_set(settings, "backend", "none", &error), &error);
    for (int used = 0; sscanf(words, " %63[^=]=%63s%n", key, value, &used) == 2; words += used)
        assert_ok(xb_settings_set(settings, key, value, &error), &error);
    assert_string_equal(words, "");
    return settings;
}

int bench_open(void **state)
{
    struct bench *bench = calloc(1, sizeof *bench);
    xb_settings *settings = settings_of("");

    require(bench);
    assert_ok(xb_session_open(settings, &bench->session, &bench->error), &bench->error);
    xb_settings_destroy(settings);
    plug_in(bench);
    *state = bench;
    return 0;
}

static void clear_context(struct bench *bench)
{
    if (bench->context.session)
        xb_test_context_close(&bench->context);
    xb_result_destroy(bench->result);
    xb_plan_destroy(bench->plan);
}

int bench_close(void **state)
{
    struct bench *bench = *state;

    clear_context(bench);
    xb_session_close(bench->session);
    free(bench);
    return 0;
}

void bench_prepare(struct bench *bench, const char *line, const char *settings)
{
    xb_settings *given = settings_of(settings);
    xb_error *error = &bench->error;

    clear_context(bench);
    /* One buffer at each end keeps the fake GPU's counts small. */
    assert_ok(xb_settings_set(given, "cold", "off", error), error);
    assert_ok(xb_plan_from_lines(bench->session, given, "line", line, &bench->plan, error), error);
    xb_settings_destroy(given);
    assert_ok(xb_result_create(XB_RESULT_RUN, NULL, NULL, &bench->result, error), error);
    bench->context = (struct xb_test_context){
        .session = bench->session,
        .test = bench->plan->tests,
        .result = xb_result_add_test(bench->result, bench->plan->tests),
        .arena = &bench->result->arena,
    };
    require(bench->context.result);
    assert_ok(xb_test_context_open(&bench->context, error), error);
}
