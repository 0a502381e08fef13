/* The rows of what a netcheck measured. */
#include "result/json.h"

static const char *const state_names[] = {"active", "unused", "down", "went_down", NULL};
static const char *const kind_names[] = {"survey", "quiet", "retest", "control", "load", NULL};

#define XB_RECORD struct xb_counter_rise
static const struct xb_schema_field rise_fields[] = {
    {XB_SAME(counter), .words = xb_port_counter_names},
    {XB_SAME(rise)},
    {0},
};
#undef XB_RECORD

static void check_port(const struct xb_schema_cursor *at)
{
    const struct xb_network *network = at->record;
    const struct xb_network_port *port = at->member;

    if (port->rail >= (int)network->port_count || port->gpu >= XB_MAX_GPUS)
        xb_load_refuse(at, "no network has such a port");
}

#define XB_RECORD struct xb_network_port
static const struct xb_schema_field port_fields[] = {
    {XB_SAME(nic), .null = XB_NULL_IS_ZERO},
    {XB_SAME(rank), .check = xb_check_rank_index},
    {XB_FIELD("host_rank", host), .check = xb_check_rank_index},
    {XB_SAME(gpu), .null = XB_NULL_IS_NEGATIVE},
    {XB_SAME(fabric)},
    {XB_SAME(rail), .null = XB_NULL_IS_NEGATIVE},
    {XB_SAME(state), .words = state_names},
    {XB_SAME(unused), .null = XB_NULL_IS_ZERO},
    {XB_SAME(gb_per_s), .null = XB_NULL_IS_ZERO},
    {XB_SAME(sent_packets), XB_COUNT_READING},
    {XB_SAME(counters_read)},
    {XB_LIST("rises", rises), XB_COUNTED_BY(rise_count), .fields = rise_fields},
    {0},
};
#undef XB_RECORD

static void check_meeting(const struct xb_schema_cursor *at)
{
    const struct xb_network *network = at->record;
    const struct xb_meeting *meeting = at->member;
    const uint32_t *ports = meeting->ports;
    const uint32_t before = at->index > 0 ? meeting[-1].round : 0;

    if (XB_GREATER(ports[0], ports[1]) >= network->port_count || ports[0] == ports[1] ||
        network->ports[ports[0]].rail == XB_NO_RAIL ||
        network->ports[ports[0]].rail != network->ports[ports[1]].rail)
        xb_load_refuse(at, "expected two ports of one rail");
    else if (meeting->round < XB_GREATER(before, 1) || meeting->round > before + 1)
        xb_load_refuse(at, "expected the rounds in order, from 1");
}

static size_t two(const struct xb_schema_cursor *at)
{
    (void)at;
    return 2;
}

#define XB_RECORD struct xb_meeting
static const struct xb_schema_field meeting_fields[] = {
    {XB_SAME(round)},
    {XB_SAME(kind), .words = kind_names},
    {XB_ARRAY("ports", ports), .length = two},
    {XB_ARRAY("host_gb_per_s", host_gb_per_s), .length = two, .null = XB_NULL_IS_NAN},
    {XB_ARRAY("gpu_gb_per_s", gpu_gb_per_s), .length = two, .null = XB_NULL_IS_NAN},
    {XB_SAME(round_trip_us), .null = XB_NULL_IS_NAN},
    {XB_SAME(error), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("wrong_data", has_wrong_data)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_network_all_reduce
static const struct xb_schema_field all_reduce_fields[] = {
    {XB_SAME(not_run), .null = XB_NULL_IS_ZERO},
    {XB_SAME(error), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("wrong_data", has_wrong_data)},
    {XB_SAME(bytes)},
    {XB_SAME(gpus)},
    {XB_SAME(bus_gb_per_s), .null = XB_NULL_IS_NAN},
    {XB_LIST("variables", variables), XB_COUNTED_BY(variable_count)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_network
const struct xb_schema_field xb_network_fields[] = {
    {XB_SAME(by_rdma)},
    {XB_FIELD("unverified", is_unverified)},
    {XB_SAME(no_rdma), .null = XB_NULL_IS_ZERO},
    {XB_SAME(unmeasurable), .null = XB_NULL_IS_ZERO},
    {XB_SAME(expected_gb_per_s), .null = XB_NULL_IS_ZERO},
    {XB_SAME(most_bytes)},
    {XB_SAME(seconds)},
    {XB_LIST("lost_ranks", lost_ranks), XB_COUNTED_BY(lost_rank_count),
     .check = xb_check_rank_index},
    {XB_SAME(all_reduce), .fields = all_reduce_fields},
    {XB_LIST("ports", ports), XB_COUNTED_BY(port_count), .fields = port_fields,
     .check = check_port},
    {XB_LIST("meetings", meetings), XB_COUNTED_BY(meeting_count), .fields = meeting_fields,
     .check = check_meeting},
    {0},
};
#undef XB_RECORD
