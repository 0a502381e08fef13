/* Every executor, memory and op must have its row, and a plug-in may lack its optional parts. */
#include "engine/executors/connection.h"
#include "engine/memory/memory_ops.h"
#include "fixture.h"

static void each_runner_has_one_row(void **state)
{
    int rows[XB_RUNNERS] = {0};

    (void)state;
    for (size_t r = 0; r < XB_RUNNERS; r++) {
        const struct xb_runner_class *runner = xb_runner_at(r);

        require(runner && runner->open && runner->id < XB_RUNNERS);
        assert_int_equal(++rows[runner->id], 1);
        /* The scheduler holds the later runners back by the lag of the first. */
        assert_true(r == 0 || !runner->is_gated);
        assert_true(!runner->transport ||
                    (runner->transport->export_side && runner->transport->connect));
    }
}

static void each_executor_has_a_runner_and_each_network_a_transport(void **state)
{
    (void)state;
    for (enum xb_executor_kind kind = 0; kind < XB_EXECUTOR_KINDS; kind++) {
        require(xb_runner_for(kind));
        assert_true(xb_runner_for(kind)->transport || !xb_executor_has(kind, XB_CAP_NETWORK));
    }
}

static void each_memory_has_all_its_operations(void **state)
{
    (void)state;
    for (enum xb_memory_kind kind = 0; kind < XB_MEMORY_KINDS; kind++) {
        const struct xb_memory_ops *ops = xb_memory_ops(kind);

        require(ops);
        assert_true(xb_memory_on_storage(kind) || (ops->allocate && ops->release));
        assert_true(ops->read_words && ops->write_words);
    }
}

/* Host memory stands in for a class of device that can only read and write words. */
static void any_memory_can_be_filled_and_checked_through_the_host(void **state)
{
    const struct bench *bench = *state;
    const struct xb_pattern pattern = {.source_count = 1};
    uint32_t words[64] = {0};
    const struct xb_buffer_view view = {.machine = bench->session->machine,
                                        .memory = {XB_MEMORY_UNPINNED, 0},
                                        .words = words,
                                        .first = 16,
                                        .count = 32};
    struct xb_pattern_match match = {0};
    xb_error error;

    assert_ok(xb_stage_through_host(view, &pattern, NULL, &error), &error);
    for (uint64_t w = 0; w < XB_COUNT(words); w++)
        assert_int_equal(words[w], w >= 16 && w < 48 ? xb_pattern_word(&pattern, w) : 0);
    words[40] ^= 1;
    assert_ok(xb_stage_through_host(view, &pattern, &match, &error), &error);
    assert_int_equal(match.wrong_words, 1);
    assert_int_equal(match.first_wrong, 40);
}

static void each_op_has_a_handler(void **state)
{
    (void)state;
    for (enum xb_op op = 0; op < XB_OPS; op++)
        assert_true(xb_op_handler(op) && xb_op_handler(op)->check);
}

static void assert_lacks(xb_status status, const xb_error *error, const char *part)
{
    assert_int_equal(status, XB_ERROR_UNAVAILABLE);
    assert_contains(error->message, "this GPU back end does not support");
    assert_contains(error->message, part);
}

/* The fixture's plug-in has no sub-table at all. */
static void only_the_missing_parts_of_a_plug_in_are_refused(void **state)
{
    static const struct xb_fabric_ops fabric;
    struct bench *bench = *state;
    const struct xb_plugin *plugin = &bench->session->plugin;
    xb_error *error = &bench->error;

    assert_lacks(xb_plugin_require(plugin, XB_PLUGIN_FABRIC, error), error, "fabric");
    bench->gpu.ops.fabric = &fabric;
    assert_ok(xb_plugin_require(plugin, XB_PLUGIN_FABRIC, error), error);
    assert_lacks(xb_plugin_require(plugin, XB_PLUGIN_IPC, error), error, "IPC");
    assert_int_equal(xb_plugin_require(&(struct xb_plugin){0}, XB_PLUGIN_IPC, error),
                     XB_ERROR_UNAVAILABLE);
}

static void an_op_that_needs_a_missing_part_is_unavailable(void **state)
{
    struct bench *bench = *state;
    const struct {
        enum xb_op op;
        union xb_op_options options;
        const char *part;
    } cases[] = {
        {XB_OP_GET, {.get.via = XB_VIA_IPC}, "IPC"},
        {XB_OP_PIN, {.pin.method = XB_PIN_IPC}, "IPC"},
        {XB_OP_PIN, {.pin.method = XB_PIN_VMM}, "pinning"},
    };

    bench_prepare(bench, "-1 (G0 G0 G0 1 4K)", "");
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        const struct xb_op_handler *handler = xb_op_handler(cases[c].op);
        struct xb_op_context op = bench->context.ops[0];
        struct xb_job job = *op.job;

        job.options = cases[c].options;
        job.work.state = NULL;
        op.job = &job;
        assert_lacks(handler->open(&op, &bench->error), &bench->error, cases[c].part);
        handler->close(&op);
    }
}

static void mapping_gpu_memory_for_cpus_needs_the_pinning_part(void **state)
{
    struct bench *bench = *state;
    const struct xb_buffer buffer = {.memory = {XB_MEMORY_DEVICE, 1}, .bytes = 1 << 20};
    struct xb_gpu_mappings mappings = {0};
    struct xb_region region;

    assert_lacks(xb_gpu_mapping_open(&mappings, &bench->session->pool, &buffer, &region, NULL,
                                     &bench->error),
                 &bench->error, "mapping");
}

static void exporting_gpu_memory_needs_ipc_or_a_fabric(void **state)
{
    static const struct xb_rank ranks[2];
    struct bench *bench = *state;

    bench_prepare(bench, "-1 (G0 G0 G0 1 4K)", "");
    bench->session->machine->ranks = ranks;

    struct xb_connection connection = {.job = bench->context.jobs.items,
                                       .executor = bench->context.jobs.items->executor,
                                       .peer = 1};
    const xb_status status =
        xb_ipc_transport.export_side(&bench->context.executors, &connection, &bench->error);

    assert_lacks(status, &bench->error, "(IPC), and a fabric cannot serve");
    assert_contains(bench->error.message, "over a fabric");
    xb_ipc_transport.disconnect(&bench->context.executors, &connection);
}

static void the_peer_check_needs_its_part(void **state)
{
    struct bench *bench = *state;
    xb_settings *settings = settings_of("");
    xb_result *result = NULL;

    assert_lacks(xb_peercheck(bench->session, settings, NULL, NULL, &result, &bench->error),
                 &bench->error, "peer check");
    xb_settings_destroy(settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_runner_has_one_row),
        cmocka_unit_test(each_executor_has_a_runner_and_each_network_a_transport),
        cmocka_unit_test(each_memory_has_all_its_operations),
        BENCH_TEST(any_memory_can_be_filled_and_checked_through_the_host),
        cmocka_unit_test(each_op_has_a_handler),
        BENCH_TEST(only_the_missing_parts_of_a_plug_in_are_refused),
        BENCH_TEST(an_op_that_needs_a_missing_part_is_unavailable),
        BENCH_TEST(mapping_gpu_memory_for_cpus_needs_the_pinning_part),
        BENCH_TEST(exporting_gpu_memory_needs_ipc_or_a_fabric),
        BENCH_TEST(the_peer_check_needs_its_part),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
