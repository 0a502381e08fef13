/* The lines in which TransferBench's nicp2p counts the pairs of NICs that it has been through. */
#include <string.h>

#include "cli/dialect/dialect.h"

/* Every NIC sends to every NIC, itself included, unless a profile changes these defaults. */
static bool runs_every_pair(const xb_result *result)
{
    const char *via = "";
    bool local = false;
    xb_error absent;

    xb_result_get_text(result, "parameters.via.value", &via, &absent);
    xb_result_get_bool(result, "parameters.local.value", &local, &absent);
    return local && strcmp(via, "rdma") == 0;
}

static size_t count_left_out(const xb_result *result)
{
    size_t left_out = 0;

    for (size_t nic = 0; nic < xb_result_count(result, "machine.nics"); nic++) {
        const char *use = "data";
        char path[64];
        xb_error absent;

        snprintf(path, sizeof path, "machine.nics[%zu].use", nic);
        xb_result_get_text(result, path, &use, &absent);
        left_out += strcmp(use, "data") != 0;
    }
    return left_out;
}

/* A result tells only which NICs of rank 0 are left out, so all ranks are taken to be like it. */
static size_t count_pairs(const xb_result *result)
{
    const size_t left_out = count_left_out(result);
    const size_t ranks = xb_result_count(result, "machine.ranks");
    size_t nics = ranks > 0 ? 0 : xb_result_count(result, "machine.nics") - left_out;

    for (size_t rank = 0; rank < ranks; rank++) {
        char path[64];
        double count = 0;
        xb_error absent;

        snprintf(path, sizeof path, "machine.ranks[%zu].nic_count", rank);
        if (xb_result_get_number(result, path, &count, &absent) == XB_OK &&
            (size_t)count > left_out)
            nics += (size_t)count - left_out;
    }
    return nics * nics;
}

void show_pair_progress(const char *preset, const xb_result *result, double elapsed_s,
                        struct tally *tally)
{
    if (!preset || strcmp(preset, "nicp2p") != 0 || !runs_every_pair(result))
        return;

    const size_t all = count_pairs(result);

    for (; tally->tests < xb_result_test_count(result); tally->tests++) {
        char path[64];

        snprintf(path, sizeof path, "tests[%zu].cells", tally->tests);
        tally->done += xb_result_count(result, path);
    }
    if (tally->done > 0 && tally->done <= all)
        say_progress("Completed %zu/%zu pairs in %6.3fs, estimated remaining time %6.3fs.",
                     tally->done, all, elapsed_s,
                     elapsed_s * (double)(all - tally->done) / (double)tally->done);
}
