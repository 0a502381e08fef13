/* The GPU runner must refuse a job that it has no queue for, rather than run it as another. */
#include "unit.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>

#include "abi/gpu.h"
#include "base/text.h"

static const struct xb_backend_ops *ops;
static struct xb_backend *backend;
static struct xb_notes notes;
static xb_error error;

static int set_up(void **state)
{
    static struct xb_gpu_set gpus;
    const struct xb_gpu_options options = {.sim_gpus = 1, .sim_faults = ""};
    char program[PATH_MAX];
    char path[PATH_MAX];

    (void)state;
    unsetenv("CUDA_VISIBLE_DEVICES");
    require(realpath("/proc/self/exe", program));

    void *library = dlopen(
        xb_format(path, sizeof path, "%s/../libxferbench-sim.so", dirname(program)), RTLD_NOW);

    require(library);
    ops = dlsym(library, XB_BACKEND_SYMBOL);
    require(ops && ops->open(&options, &backend, &gpus, &notes, &error) == XB_OK);
    return 0;
}

/* The simulator's `close` fails if a refusal has leaked anything. */
static int tear_down(void **state)
{
    (void)state;
    xb_notes_free(&notes);
    return ops->close(backend, &error) == XB_OK ? 0 : 1;
}

static void expect_refusal(enum xb_executor_kind kind, enum xb_op op, const char *message)
{
    struct xb_job job = {.op = op, .executor = {kind, 0, XB_NO_SUB_INDEX}, .sub_executors = 1};
    const struct xb_runner_params params = {.jobs = (struct xb_job *[]){&job},
                                            .job_count = 1,
                                            .tuning = &(struct xb_tuning){0},
                                            .notes = &notes};
    struct xb_runner runner;

    ops->set_timeout(backend, 60 * XB_NS_PER_S);
    assert_int_equal(ops->open_runner(backend, &params, &runner, &error), XB_ERROR_UNAVAILABLE);
    assert_contains(error.message, message);
}

static void the_executors_of_other_runners_have_no_queue(void **state)
{
    (void)state;
    for (enum xb_executor_kind kind = 0; kind < XB_EXECUTOR_KINDS; kind++) {
        if (xb_executor_class(kind)->runner != XB_RUNNER_GPU) {
            expect_refusal(kind, XB_OP_STREAM, "has no queue that runs the op stream");
            expect_refusal(kind, XB_OP_CHASE, "has no queue that runs the op chase");
        }
    }
}

static void an_executor_that_only_copies_runs_no_other_op(void **state)
{
    (void)state;
    expect_refusal(XB_EXECUTOR_DMA, XB_OP_LAUNCH, "the op launch on executor D0 (DMA)");
    expect_refusal(XB_EXECUTOR_BULK, XB_OP_ACCESS, "the op access on executor T0 (bulk copies)");
}

static void an_op_without_a_kernel_is_refused(void **state)
{
    (void)state;
    expect_refusal(XB_EXECUTOR_GPU, XB_OP_PIN, "has no kernel for the op pin");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_executors_of_other_runners_have_no_queue, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_executor_that_only_copies_runs_no_other_op, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_op_without_a_kernel_is_refused, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
