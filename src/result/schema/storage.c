/* The rows of a storage path, and of what a transfer of executor F found. */
#include "result/json.h"

static bool when_text_is_known(const struct xb_schema_cursor *at)
{
    return (*(const char *const *)at->member)[0] != '\0';
}

#define XB_RECORD struct xb_storage
static const struct xb_schema_field path_fields[] = {
    {XB_SAME(path)},
    {XB_SAME(kind), .words = xb_storage_kind_names},
    {XB_SAME(medium), .words = xb_medium_names},
    {XB_SAME(file_system), .when = when_text_is_known},
    {XB_SAME(device), .when = when_text_is_known},
    {XB_FIELD("writable", is_writable)},
    {0},
};

const struct xb_schema_field xb_storage_fields[] = {
    {.key = "index", .write = xb_json_position},
    {XB_GROUP("", path_fields)},
    {XB_SAME(problem), .null = XB_NULL_IS_ZERO},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_storage_result
const struct xb_schema_field xb_storage_result_fields[] = {
    {XB_FIELD("", storage), .fields = path_fields},
    {XB_FIELD("request_bytes", io.request_bytes)},
    {XB_FIELD("queue_depth", io.queue_depth)},
    {XB_FIELD("io_order", io.order), .words = xb_io_order_names, .null = XB_NULL_IS_ZERO},
    {XB_SAME(engine), .words = xb_io_engine_names},
    {XB_FIELD("data_path", path), .words = xb_data_path_names},
    {XB_SAME(library), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("direct_io", is_direct)},
    {XB_FIELD("flush_timed", flush_is_timed)},
    {XB_FIELD("blank", is_blank)},
    {XB_SAME(requests)},
    {XB_DERIVED(REQUEST_RATE)},
    {XB_SAME(p90_ns), .null = XB_NULL_IS_NAN},
    {XB_SAME(p99_ns), .null = XB_NULL_IS_NAN},
    {XB_SAME(p999_ns), .null = XB_NULL_IS_NAN},
    {XB_SAME(block_layer_fraction), .null = XB_NULL_IS_NAN},
    {0},
};
#undef XB_RECORD
