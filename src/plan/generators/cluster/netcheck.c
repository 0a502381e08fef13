/* The generator `netcheck` only reads its inputs. workflow/netcheck/ makes the tests as it runs. */
#include "plan/generators/inputs.h"

enum { MOST_PORT_GBPS = 100000 };

#define INTO(field) XB_INTO(struct xb_netcheck_options, field)

static const struct xb_generator_input inputs[] = {
    {"via", XB_INPUT_CHOICE, INTO(via),
     XB_ROW_WORDS({"auto", XB_NETCHECK_AUTO}, {"rdma", XB_NETCHECK_RDMA},
                  {"mpi", XB_NETCHECK_MPI})},
    {"queue_pairs", XB_INPUT_INTEGER, INTO(queue_pairs), .min = 1, .max = XB_MOST_QUEUE_PAIRS},
    {"port_gbps", XB_INPUT_INTEGER, INTO(port_gbps), .max = MOST_PORT_GBPS},
    {"all_reduce", XB_INPUT_SWITCH, INTO(all_reduce)},
    {0},
};

xb_status xb_generate_netcheck(struct xb_test_builder *builder, xb_error *error)
{
    builder->ignores_gpus = true;
    XB_TRY(xb_refuse_size_sweep(builder, error));
    XB_TRY(xb_read_inputs(builder, inputs, &builder->plan->netcheck, error));
    builder->plan->netcheck.is_asked = true;
    return xb_commit_skipped(builder, "the rounds of a netcheck",
                             "each round is chosen by the figures of those before it", error);
}
