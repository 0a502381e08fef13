#include "settings/op_options.h"

#include <stdlib.h>
#include <string.h>

#include "settings/settings.h"

#define OPTION(key_, field, initial_)                                                              \
    .key = key_, .offset = offsetof(union xb_op_options, field), .initial = initial_

#define BLOCK_SIZE_OPTION(field, initial)                                                          \
    OPTION("block_size", field, initial), XB_ROW_INTEGER(1, 1024)

static const struct xb_setting_row stream_options[] = {
    {OPTION("pace_gb_per_s", stream.pace_gb_per_s, ""), .type = &xb_type_number, .max = 1000000,
     .values = "GB/s, above 0 and up to 1000000"},
    {OPTION("request_bytes", stream.io.request_bytes, ""), XB_ROW_REQUEST_BYTES},
    {OPTION("queue_depth", stream.io.queue_depth, ""), XB_ROW_INTEGER(1, 1024)},
    {OPTION("io_order", stream.io.order, ""), XB_ROW_IO_ORDER},
};

static const struct xb_setting_row access_options[] = {
    {OPTION("pattern", access.pattern, "sequential"), .type = &xb_type_choice,
     XB_ROW_WORDS({"sequential", XB_SEQUENTIAL}, {"random", XB_RANDOM}),
     .values = "sequential or random"},
    {OPTION("operation", access.operation, "read"), .type = &xb_type_choice,
     XB_ROW_WORDS({"read", XB_ACCESS_READ}, {"write", XB_ACCESS_WRITE}, {"cas", XB_ACCESS_CAS}),
     .values = "read, write or cas"},
    {OPTION("item_bytes", access.item_bytes, "8"), .type = &xb_type_integer, .min = 4, .max = 8,
     .multiple = 4, XB_ROW_WORDS({"16", 16}), .values = "4, 8 or 16"},
    {OPTION("tile", access.tile, "1"), .type = &xb_type_integer, .min = 1, .max = 2,
     XB_ROW_WORDS({"4", 4}, {"8", 8}, {"16", 16}, {"32", 32}), .values = "1, 2, 4, 8, 16 or 32"},
    {OPTION("misaligned", access.misaligned, "off"), XB_ROW_SWITCH},
    {BLOCK_SIZE_OPTION(access.block_size, "1024")},
    {OPTION("loop_length", access.loop_length, "1000"), XB_ROW_INTEGER(1, 1000000)},
    {OPTION("target_cycles", access.target_cycles, "100000000"), XB_ROW_INTEGER(0, 100000000000)},
};

static const struct xb_setting_row chase_options[] = {
    {OPTION("loads", chase.loads, "auto"), .type = &xb_type_integer, .min = 1, .max = 100000000,
     XB_ROW_WORDS({"auto", XB_AUTO}), .values = "auto, or 1 to 100000000"},
    {OPTION("stride", chase.stride, "128"), .type = &xb_type_size, .min = 8, .max = 1 << 30,
     .multiple = 8, .values = "a size that is a multiple of 8, from 8 to 1G"},
    {OPTION("bulk", chase.bulk, "off"), XB_ROW_SWITCH},
};

static const struct xb_setting_row get_options[] = {
    {OPTION("scope", get.scope, "thread"), .type = &xb_type_choice,
     XB_ROW_WORDS({"thread", XB_SCOPE_THREAD}, {"warp", XB_SCOPE_WARP}, {"block", XB_SCOPE_BLOCK}),
     .values = "thread, warp or block"},
    {OPTION("via", get.via, "pointer"), .type = &xb_type_choice,
     XB_ROW_WORDS({"pointer", XB_VIA_POINTER}, {"ipc", XB_VIA_IPC}, {"nvshmem", XB_VIA_NVSHMEM}),
     .values = "pointer, ipc or nvshmem"},
    {OPTION("gets", get.gets, "20"), XB_ROW_INTEGER(1, 1000000)},
    {BLOCK_SIZE_OPTION(get.block_size, "256")},
};

static xb_status read_partner(const struct xb_setting_row *row, const char *text,
                              struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    struct xb_executor executor = {.sub_index = XB_NO_SUB_INDEX};
    long long rank = XB_SAME_RANK;
    int64_t index = -1;

    (void)row;
    (void)arena;
    if ((text[0] == 'R' || text[0] == 'r') && text[1] >= '0' && text[1] <= '9') {
        char *end;

        rank = strtoll(text + 1, &end, 10);
        text = end;
    }
    if (rank > INT32_MAX || !text[0] || !xb_executor_kind_from_letter(text[0], &executor.kind) ||
        xb_parse_integer(text + 1, &index, error) != XB_OK || index < 0 || index > INT32_MAX)
        return XB_FAIL(error, XB_ERROR_INPUT, "that is not an executor");
    executor.index = (int)index;
    data->partner = (struct xb_partner){executor, (int)rank};
    return XB_OK;
}

static void print_partner(const struct xb_setting_row *row, const union xb_setting_data *data,
                          struct xb_text *text)
{
    (void)row;
    xb_text_printf(text, "%s", xb_partner_name(data->partner).text);
}

static const struct xb_setting_type partner_type = {.name = "text",
                                                    .field_size = sizeof(struct xb_partner),
                                                    .read = read_partner,
                                                    .print = print_partner};

static const struct xb_setting_row pingpong_options[] = {
    {OPTION("partner", pingpong.partner, ""), .type = &partner_type,
     .values = "a CPU or GPU executor, such as C0, G1 or R1G0"},
    {OPTION("laps", pingpong.laps, "1000"), XB_ROW_INTEGER(1, 100000000)},
    {OPTION("stall_seconds", pingpong.stall_seconds, XB_STRINGIFY(XB_DEFAULT_STALL_SECONDS)),
     .type = &xb_type_number, .max = 1000, .values = "seconds, above 0 and up to 1000"},
};

static const struct xb_setting_row pin_options[] = {
    {OPTION("method", pin.method, "mlock"), .type = &xb_type_choice,
     XB_ROW_WORDS({"mlock", XB_PIN_MLOCK}, {"register", XB_PIN_REGISTER}, {"vmm", XB_PIN_VMM},
                  {"ipc", XB_PIN_IPC}, {"dmabuf", XB_PIN_DMABUF}, {"gdrcopy", XB_PIN_GDRCOPY}),
     .values = "mlock, register, vmm, ipc, dmabuf or gdrcopy"},
    {OPTION("allocator", pin.allocator, "malloc"), .type = &xb_type_choice,
     XB_ROW_WORDS({"malloc", XB_ALLOCATOR_MALLOC}, {"vmm", XB_ALLOCATOR_VMM}),
     .values = "malloc or vmm"},
    {OPTION("gpu", pin.gpu, "0"), XB_ROW_INTEGER(0, 63)},
};

static const struct xb_setting_row launch_options[] = {
    {OPTION("launches", launch.launches, "16"), XB_ROW_INTEGER(0, 65536)},
    {BLOCK_SIZE_OPTION(launch.block_size, "256")},
};

static const struct xb_setting_row clocks_options[] = {
    {OPTION("blocks", clocks.blocks, "0"), XB_ROW_INTEGER(0, 1048576)},
    {OPTION("readings", clocks.readings, "10000"), XB_ROW_INTEGER(1, 100000)},
    {OPTION("barrier", clocks.barrier, "on"), XB_ROW_SWITCH},
    {OPTION("timed_readings", clocks.timed_readings, "10000"), XB_ROW_INTEGER(0, 100000000)},
    {OPTION("xcc_mask", clocks.xcc_mask, "0"), XB_ROW_INTEGER(0, 65535)},
};

static const struct xb_setting_row blocks_options[] = {
    {OPTION("block_bytes", blocks.block_bytes, "4K"), .type = &xb_type_size, .min = 4,
     .max = 1 << 30, .multiple = 4, .values = "a size that is a multiple of 4, from 4 to 1G"},
    {OPTION("blocks", blocks.blocks, ""), .type = &xb_type_integer, .min = 1, .max = XB_MAX_BLOCKS,
     .values = "1 to " XB_STRINGIFY(XB_MAX_BLOCKS)},
};

static const struct xb_setting_row load_options[] = {
    {OPTION("work", load.work, "compute"), .type = &xb_type_choice,
     XB_ROW_WORDS({"compute", XB_LOAD_COMPUTE}, {"memory", XB_LOAD_MEMORY}),
     .values = "compute or memory"},
    {OPTION("percent", load.percent, ""), .type = &xb_type_percent, .max = 100,
     .values = "above 0 and up to 100"},
    {OPTION("duration_ms", load.duration_ms, "10"), .type = &xb_type_number, .max = 1000000,
     .values = "milliseconds, above 0 and up to 1000000"},
};

const struct xb_setting_word xb_collective_words[] = {
    {"all_reduce", XB_ALL_REDUCE},         {"all_gather", XB_ALL_GATHER},
    {"reduce_scatter", XB_REDUCE_SCATTER}, {"broadcast", XB_BROADCAST},
    {"all_to_all", XB_ALL_TO_ALL},         {0}};

static const struct xb_setting_row collective_options[] = {
    {OPTION("operation", collective.operation, "all_reduce"), .type = &xb_type_choice,
     .words = xb_collective_words,
     .values = "all_reduce, all_gather, reduce_scatter, broadcast or all_to_all"},
    {OPTION("in_place", collective.in_place, "off"), XB_ROW_SWITCH},
    {OPTION("calls", collective.calls, "auto"), .type = &xb_type_integer, .min = 1, .max = 100000,
     XB_ROW_WORDS({"auto", XB_AUTO}), .values = "auto, or 1 to 100000"},
    {OPTION("group", collective.group, "0"), XB_ROW_INTEGER(0, 1000000)},
};

struct xb_option_table xb_options_of(enum xb_op op)
{
    static const struct xb_option_table tables[XB_OPS] = {
        [XB_OP_STREAM] = {stream_options, XB_COUNT(stream_options)},
        [XB_OP_ACCESS] = {access_options, XB_COUNT(access_options)},
        [XB_OP_CHASE] = {chase_options, XB_COUNT(chase_options)},
        [XB_OP_GET] = {get_options, XB_COUNT(get_options)},
        [XB_OP_PINGPONG] = {pingpong_options, XB_COUNT(pingpong_options)},
        [XB_OP_PIN] = {pin_options, XB_COUNT(pin_options)},
        [XB_OP_LAUNCH] = {launch_options, XB_COUNT(launch_options)},
        [XB_OP_CLOCKS] = {clocks_options, XB_COUNT(clocks_options)},
        [XB_OP_GATHER] = {blocks_options, XB_COUNT(blocks_options)},
        [XB_OP_SCATTER] = {blocks_options, XB_COUNT(blocks_options)},
        [XB_OP_LOAD] = {load_options, XB_COUNT(load_options)},
        [XB_OP_COLLECTIVE] = {collective_options, XB_COUNT(collective_options)},
    };

    return tables[op];
}

xb_status xb_transfer_set_option(struct xb_transfer *transfer, const struct xb_setting_row *row,
                                 const char *text, xb_error *error)
{
    struct xb_arena arena = {0};
    struct xb_setting_value value;
    const xb_status status = xb_setting_read(row, row->key, text, &arena, &value, error);

    if (status == XB_OK)
        xb_setting_store(row, &value, &transfer->options);
    xb_arena_free(&arena);
    return status;
}

xb_status xb_transfer_set_op(struct xb_transfer *transfer, enum xb_op op, xb_error *error)
{
    const struct xb_option_table options = xb_options_of(op);

    transfer->op = op;
    memset(&transfer->options, 0, sizeof transfer->options);
    for (size_t o = 0; o < options.count; o++)
        if (options.rows[o].initial[0])
            XB_TRY(
                xb_transfer_set_option(transfer, &options.rows[o], options.rows[o].initial, error));
    return XB_OK;
}

void xb_print_option(struct xb_text *text, const struct xb_transfer *transfer,
                     const struct xb_setting_row *row)
{
    const union xb_setting_data zero = {.list = {0}};
    union xb_setting_data data = zero;

    memcpy(&data, (const char *)&transfer->options + row->offset, row->type->field_size);
    if (row->initial[0] || memcmp(&data.list, &zero.list, sizeof data.list) != 0)
        row->type->print(row, &data, text);
}

void xb_print_options(struct xb_text *text, const struct xb_transfer *transfer, bool with_defaults)
{
    const struct xb_option_table options = xb_options_of(transfer->op);
    const char *gap = "";
    struct xb_text value = {0};

    for (size_t o = 0; o < options.count; o++) {
        const struct xb_setting_row *row = &options.rows[o];

        xb_text_clear(&value);
        xb_print_option(&value, transfer, row);
        if (value.length > 0 &&
            (with_defaults || strcmp(xb_text_string(&value), row->initial) != 0)) {
            xb_text_printf(text, "%s%s=%s", gap, row->key, xb_text_string(&value));
            gap = " ";
        }
    }
    text->failed |= value.failed;
    xb_text_free(&value);
}
