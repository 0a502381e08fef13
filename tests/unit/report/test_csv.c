#include "sample.h"
#include "unit.h"

static void each_level_has_its_rows(void **state)
{
    struct xb_result *result = sample_result(XB_RESULT_RUN);
    struct xb_test_result *test = sample_add_test(result, "lone", 1);

    (void)state;
    sample_measure(result, test);
    xb_note(&test->notes, "first");
    xb_note(&test->notes, "second");
    xb_note(&result->notes, "of the run");
    result->machine->gpus.simulated = true;

    char *text = sample_render(result, "csv");

    assert_string_equal(
        text,
        "level,test,name,status,transfer,iteration,op,src,executor,dst,sub_executors,bytes,"
        "gb_per_s,mean_gb_per_s,min_gb_per_s,max_gb_per_s,median_ns,mean_ns,min_ns,max_ns,"
        "spread,interval,iterations,passes,buffers,traffic_gb_per_s,overlap,verified,kernel,"
        "group,path,view,row,column,host,"
        "simulated,mapped,reason,"
        "notes,options,buffer_bytes,latency_ns,mean_latency_ns,p99_latency_ns,step,"
        "bin_from_ns,bin_to_ns,bin_samples,operations,cycles,clock_mhz,throttle_reasons,"
        "warm_up,peak_gb_per_s,share_of_peak,verdict,cause,observed,next,cached,cell_note,"
        "pci_address,vendor_index,uuid,serial,module_id,transfer_name,blocks_per_s,gflop_per_s\n"
        "transfer,1,lone,ok,0,,stream,G0,G0,G1,4,1048576,"
        "341.333333333,341.333333333,204.8,1024,3072,3072,1024,5120,0.666666666667,,5,,,"
        "682.666666667,,true,plain "
        "copy,,,,,,node7,true,false,,,,1048576,,,,,,,,,,,,,,,,,,,,,,,,,,,,\n"
        "executor,1,lone,ok,,,,,G0,,,1048576,"
        "341.333333333,341.333333333,204.8,1024,3072,3072,1024,5120,0.666666666667,,5,,,"
        ",,,,,,,,,node7,true,false,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,\n"
        "test,1,lone,ok,,,,,,,,1048576,"
        "170.666666667,170.666666667,102.4,512,6144,6144,2048,10240,0.666666666667,,5,,,"
        ",0.75,,,,,,,,node7,true,false,,first | second,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,\n"
        "run,,,ok,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,node7,true,false,,of the "
        "run,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,\n");
    free(text);
}

static void percentiles_add_columns_and_iterations_add_rows(void **state)
{
    int64_t percents[] = {0, 90};
    struct xb_result *result = sample_run();

    (void)state;
    result->display.show_iterations = true;
    result->display.percentiles = (struct xb_integer_list){percents, 2};

    char *text = sample_render(result, "csv");

    assert_contains(text, ",next,cached,cell_note,p0_ns,p90_ns,pci_address,vendor_index,uuid,"
                          "serial,module_id,transfer_name,blocks_per_s,gflop_per_s\n");
    assert_contains(
        text,
        "plain copy,,,,,,node7,false,false,,,,1048576,,,,,,,,,,,,,,,,,,,,,1024,4710.4,,,,,,,,\n");
    assert_contains(
        text, "\niteration,1,mixed,ok,1,4,stream,G0G1,G0,N,1,1048576,204.8,,,,5120,"
              ",,,,,,,,,,,,,,,,,node7,false,false,,,,1048576,,,,,,,,,,,,false,,,,,,,,,,,,,,,,,,\n");
    free(text);
}

static void what_was_not_measured_is_empty(void **state)
{
    struct xb_result *result = sample_result(XB_RESULT_RUN);
    struct xb_test_result *test = sample_add_test(result, "absent", 1);

    (void)state;
    test->outcome = XB_OUTCOME_SKIPPED;
    test->reason = "no GPU";
    test->transfers[0].measure.bytes = (UINT64_C(1) << 50) - 4;

    char *text = sample_render(result, "csv");

    assert_contains(
        text,
        "\ntransfer,1,absent,skipped,0,,stream,G0,G0,G1,4,1125899906842620,"
        ",,,,,,,,,,,,,,,,,,,,,,node7,false,false,no GPU,,,1048576,,,,,,,,,,,,,,,,,,,,,,,,,,,,\n");
    free(text);
}

static void user_text_is_quoted_and_never_a_formula(void **state)
{
    static const char *const cases[][2] = {
        {AWKWARD_TEXT, ",\"'=a,\"\"b\"\"\n\\x1b[2J\\xff\","},
        {"-1 C0", ",'-1 C0,"},
        {" @sum", ",' @sum,"},
        {"+1", ",'+1,"},
        {"a;=1", ",\"a;=1\","},
        {"1 = 1", ",1 = 1,"},
    };

    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        struct xb_result *result = sample_run();

        result->tests[0].name = cases[c][0];

        char *text = sample_render(result, "csv");

        assert_contains(text, cases[c][1]);
        free(text);
    }
}

static void topology_is_a_table_of_its_own(void **state)
{
    char *text = sample_render(sample_result(XB_RESULT_TOPOLOGY), "csv");

    (void)state;
    assert_string_equal(
        text,
        "level,index,name,memory_bytes,cache_bytes,kernel_id,cores,cpus,distances,"
        "nearest_gpus,physical,architecture,pci_address,compute_units,nearest_node,"
        "pcie_generation,pcie_lanes,uplink,memory_peak_gb_per_s,host_peak_gb_per_s,"
        "peer,link,hops,link_count,peer_access,peak_gb_per_s,host,"
        "simulated,mapped,reason,notes,vendor_index,uuid,serial,module_id,vbios,links_present,"
        "links_active,server_vendor,server_model,server_serial,bios,virtual\n"
        "machine,,Model C,,,,,,,,,,,,,,,,,,,,,,,,node7,false,false,,,,,,,,,,,,,,\n"
        "node,0,,68719476736,67108864,0,3,\"0-2,8\",10 21,0,,"
        ",,,,,,,,,,,,,,,node7,false,false,,,,,,,,,,,,,,\n"
        "node,1,,17179869184,,4,0,,22 10,1,,,,,,,,,,,,,,,,,node7,false,false,,,,,,,,,,,,,,\n"
        "gpu,0,Model X,85899345920,,,,,,,0,sm_90,0000:1b:00.0,132,0,5,16,"
        ",,63.0153846154,,,,,,,node7,false,false,,,,,,,,,,,,,,\n"
        "gpu,1,Model X,,,,,,,,1,,,132,1,,,,,,,,,,,,node7,false,false,,,,,,,,,,,,,,\n"
        "link,0,,,,,,,,,,,,,,,,,,,1,nvlink,1,18,true,,node7,false,false,,,,,,,,,,,,,,\n"
        "link,1,,,,,,,,,,,,,,,,,,,0,pcie,2,,false,,node7,false,false,,,,,,,,,,,,,,\n");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_level_has_its_rows),
        cmocka_unit_test(percentiles_add_columns_and_iterations_add_rows),
        cmocka_unit_test(what_was_not_measured_is_empty),
        cmocka_unit_test(user_text_is_quoted_and_never_a_formula),
        cmocka_unit_test(topology_is_a_table_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
