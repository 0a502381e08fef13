/*
 * GPU memory under a GPU-aware MPI. The fake has the rule of UCX before 1.19: a process gives it
 * the memory of one GPU only, and that GPU is current whenever a message is posted or progressed.
 */
#include "fixture.h"

#include "engine/executors/connection.h"

enum { GPUS = 2, BYTES = 4096, MOST_MESSAGES = 16, NONE = -1 };

struct posted {
    struct xb_message message;
    bool sends;
    bool is_done;
};

static struct {
    bool takes_several_gpus;
    int current_gpu;
    int bound_gpu;
    int count;
    struct posted posted[MOST_MESSAGES];
    char memory[GPUS][BYTES];
} fake;

static xb_status make_current(struct xb_backend *backend, int gpu, xb_error *error)
{
    (void)backend, (void)error;
    fake.current_gpu = gpu;
    return XB_OK;
}

static void enforce_rule(const void *data)
{
    for (int gpu = 0; gpu < GPUS; gpu++) {
        if (data != fake.memory[gpu])
            continue;
        assert_int_not_equal(fake.current_gpu, NONE);
        if (fake.takes_several_gpus)
            return;
        if (fake.bound_gpu == NONE)
            fake.bound_gpu = gpu;
        assert_int_equal(fake.bound_gpu, gpu);
        assert_int_equal(fake.current_gpu, gpu);
    }
}

static xb_status post(struct xb_message message, bool sends, struct xb_request *request)
{
    struct posted *own = &fake.posted[fake.count];

    require(fake.count < MOST_MESSAGES);
    enforce_rule(message.data);
    *own = (struct posted){message, sends, false};
    request->opaque[0] = (uint64_t)fake.count++;
    for (struct posted *other = fake.posted; other < own && !own->is_done; other++) {
        if (other->is_done || other->sends == sends || other->message.tag != message.tag)
            continue;
        if (message.bytes > 0)
            memcpy((sends ? other : own)->message.data, (sends ? own : other)->message.data,
                   message.bytes);
        own->is_done = other->is_done = true;
    }
    return XB_OK;
}

static xb_status post_send(struct xb_mpi *mpi, struct xb_message message,
                           struct xb_request *request, xb_error *error)
{
    (void)mpi, (void)error;
    return post(message, true, request);
}

static xb_status post_receive(struct xb_mpi *mpi, struct xb_message message,
                              struct xb_request *request, xb_error *error)
{
    (void)mpi, (void)error;
    return post(message, false, request);
}

static xb_status test(struct xb_mpi *mpi, struct xb_request *request, bool *done, xb_error *error)
{
    (void)mpi, (void)error;
    enforce_rule(fake.posted[request->opaque[0]].message.data);
    *done = fake.posted[request->opaque[0]].is_done;
    return XB_OK;
}

static void run_once(const struct xb_runner *runner, xb_error *error)
{
    const struct xb_job *busy = NULL;

    assert_ok(runner->ops->arm(runner->state, error), error);
    runner->ops->release(runner->state, 0);
    do
        assert_ok(runner->ops->poll(runner->state, &busy, error), error);
    while (busy);
}

struct outcome {
    char kernel[128];
    char note[512];
};

/* Sends from the host to the last GPU that the settings show, within a rank that has two. */
static struct outcome send_to_gpu(struct bench *bench, enum xb_memory_kind kind, const char *words,
                                  bool takes_several_gpus)
{
    static const struct xb_mpi_ops ops = {.send = post_send, .receive = post_receive, .test = test};
    static char source[BYTES] = "the data";
    const struct xb_runner_class *class = xb_runner_for(XB_EXECUTOR_MPI);
    xb_settings *settings = settings_of(words);
    const int gpu = settings->gpu_devices == 1 ? 0 : 1;
    struct xb_job job = {
        .sub_executors = 1,
        .source_count = 1,
        .destination_count = 1,
        .sources = {{.memory = {XB_MEMORY_UNPINNED, 0}, .data = source}},
        .destinations = {{.memory = {kind, gpu}, .data = fake.memory[gpu]}},
        .bytes = BYTES,
        .passes = 1,
    };
    struct xb_connection sides[] = {
        {.transport = class->transport, .job = &job, .endpoint = 1, .executes = true},
        {.transport = class->transport, .job = &job, .endpoint = 1}};
    struct xb_comm comm = {
        .ops = &ops,
        .facts = {.gpu_aware[XB_VENDOR_NVIDIA] = true, .takes_several_gpus = takes_several_gpus}};
    struct xb_machine *machine = bench->session->machine;
    struct xb_notes notes = {0};
    const struct xb_executor_context context = {.machine = machine,
                                                .plugin = &bench->session->plugin,
                                                .comm = &comm,
                                                .test = &(struct xb_test){.settings = settings},
                                                .notes = &notes,
                                                .connections = sides,
                                                .connection_count = XB_COUNT(sides)};
    struct xb_runner_slot slot = {.params = {.jobs = (struct xb_job *[]){&job}, .job_count = 1}};
    struct outcome outcome;

    memset(&fake, 0, sizeof fake);
    fake.current_gpu = fake.bound_gpu = NONE;
    fake.takes_several_gpus = takes_several_gpus;
    /* An earlier test has used GPU 0, if it could. */
    if (!takes_several_gpus)
        fake.bound_gpu = 0;
    bench->gpu.ops.make_current = make_current;
    xb_format(machine->gpus.backend, sizeof machine->gpus.backend, XB_BACKEND_NVIDIA);
    for (int s = 0; s < 2; s++)
        assert_ok(class->transport->export_side(&context, &sides[s], &bench->error), &bench->error);
    for (int s = 0; s < 2; s++) {
        sides[s].remote = sides[1 - s].local;
        assert_ok(class->transport->connect(&context, &sides[s], &bench->error), &bench->error);
    }
    assert_ok(class->open(&context, &slot, &bench->error), &bench->error);
    run_once(&slot.runner, &bench->error);
    slot.runner.ops->describe(slot.runner.state, 0, outcome.kernel, sizeof outcome.kernel);
    slot.runner.ops->close(slot.runner.state);
    assert_string_equal(fake.memory[gpu], source);
    xb_format(outcome.note, sizeof outcome.note, "%s", notes.count > 0 ? notes.items[0] : "");
    xb_notes_free(&notes);
    xb_settings_destroy(settings);
    return outcome;
}

static void a_rank_with_several_gpus_stages_and_says_why(void **state)
{
    static const enum xb_memory_kind kinds[] = {XB_MEMORY_DEVICE, XB_MEMORY_MANAGED};

    for (size_t k = 0; k < XB_COUNT(kinds); k++) {
        const struct outcome outcome = send_to_gpu(*state, kinds[k], "", false);

        assert_string_equal(outcome.kernel, "MPI send, staged at the destination");
        assert_contains(outcome.note, "start a rank for each GPU");
    }
}

static void one_gpu_goes_straight_to_mpi_while_it_is_current(void **state)
{
    const struct outcome outcome = send_to_gpu(*state, XB_MEMORY_DEVICE, "gpu_devices=1", false);

    assert_string_equal(outcome.kernel, "MPI send");
    assert_string_equal(outcome.note, "");
}

static void an_mpi_that_takes_several_gpus_gets_them_all(void **state)
{
    assert_string_equal(send_to_gpu(*state, XB_MEMORY_DEVICE, "", true).kernel, "MPI send");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_rank_with_several_gpus_stages_and_says_why),
        BENCH_TEST(one_gpu_goes_straight_to_mpi_while_it_is_current),
        BENCH_TEST(an_mpi_that_takes_several_gpus_gets_them_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
