#include "plan/lines/entry.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/text.h"

#define NIC_HINT "I0.1 runs from NIC 0 to the other end's NIC 1; N alone takes the nearest NICs"
#define INDEX_HINT "an index is a number, *, a list such as [0,2] or a range such as [0..3]"

/* Two letters are second names for a kind: the memory U, and the executor N. */
#define USUAL_U XB_MEMORY_UNPINNED
#define NEAREST_NIC XB_EXECUTOR_NIC

struct reader {
    struct xb_scanner word; /* the whole word, for messages */
    struct xb_scanner scanner;
    struct xb_arena *arena;
    xb_error *error;
};

/* An index is a number or a wildcard. */
struct index {
    int number;
    bool is_wildcard;
    struct xb_wildcard wildcard;
};

/* Returned by value, so that it can stand in an argument list. */
struct hint {
    char text[sizeof(((xb_error *)NULL)->hint)];
};

XB_PRINTF(2, 3) static void add_text(struct hint *hint, const char *format, ...)
{
    const size_t used = strlen(hint->text);
    va_list args;

    va_start(args, format);
    xb_vformat(hint->text + used, sizeof hint->text - used, format, args);
    va_end(args);
}

static struct hint memory_hint(enum xb_letters letters)
{
    struct hint hint = {
        "a memory is a letter and an index, such as C0 (host) or G1 (GPU); the letters are "};

    for (enum xb_memory_kind kind = 0; kind < XB_MEMORY_KINDS; kind++) {
        const char *gap = kind + 1 < XB_MEMORY_KINDS ? ", " : " and ";

        add_text(&hint, "%s%c%s", kind > 0 ? gap : "", xb_memory_letter(kind, letters),
                 kind == USUAL_U && letters == XB_OWN_LETTERS ? ", U" : "");
    }
    add_text(&hint, ", and N means none");
    return hint;
}

/* Lists the executors that work between ranks, or else all the others. */
static void list_executors(struct hint *hint, bool network, const char *last_gap)
{
    int left = 0;
    const char *gap = "";

    for (enum xb_executor_kind kind = 0; kind < XB_EXECUTOR_KINDS; kind++)
        left += xb_executor_has(kind, XB_CAP_NETWORK) == network;
    for (enum xb_executor_kind kind = 0; kind < XB_EXECUTOR_KINDS; kind++) {
        const struct xb_executor_class *row = xb_executor_class(kind);

        if (xb_executor_has(kind, XB_CAP_NETWORK) != network)
            continue;
        add_text(hint, "%s%c%s (%s)", gap, row->letter, kind == NEAREST_NIC ? " or N" : "",
                 row->description);
        gap = --left > 1 ? ", " : last_gap;
    }
}

static struct hint executor_hint(void)
{
    struct hint hint = {"an executor is "};

    list_executors(&hint, false, " or ");
    add_text(&hint, " and one index, such as G0; or, between ranks, ");
    list_executors(&hint, true, ", ");
    return hint;
}

static xb_status unexpected(const struct reader *reader, const char *wanted, const char *hint)
{
    const struct xb_typed_quotation word = xb_scan_quote(reader->word);

    if (!reader->scanner.current)
        return XB_SCAN_FAIL(reader->error, reader->scanner, hint, "expected %s after %s", wanted,
                            word.text);
    return XB_SCAN_FAIL(reader->error, reader->scanner, hint, "expected %s, but found %s in %s",
                        wanted, xb_scan_quote_current(reader->scanner).text, word.text);
}

static xb_status read_number(struct reader *reader, int *number)
{
    const struct xb_scanner start = reader->scanner;
    uint64_t value;

    if (start.current == '-')
        return XB_SCAN_FAIL(reader->error, start, INDEX_HINT, "the index in %s is negative",
                            xb_scan_quote(reader->word).text);
    if (!xb_scan_digits(&reader->scanner, &value))
        return unexpected(reader, "an index", INDEX_HINT);
    if (value > INT_MAX)
        return XB_SCAN_FAIL(reader->error, start, "devices are numbered from 0",
                            "the index in %s is too large", xb_scan_quote(reader->word).text);
    *number = (int)value;
    return XB_OK;
}

static xb_status read_range(struct reader *reader, struct xb_range *range)
{
    struct xb_scanner *scanner = &reader->scanner;

    xb_scan_skip_blanks(scanner);

    const struct xb_scanner start = *scanner;

    XB_TRY(read_number(reader, &range->first));
    range->last = range->first;
    xb_scan_skip_blanks(scanner);
    if (scanner->current != '.' || xb_scan_peek(*scanner) != '.')
        return XB_OK;
    xb_scan_advance(scanner);
    xb_scan_advance(scanner);
    xb_scan_skip_blanks(scanner);
    XB_TRY(read_number(reader, &range->last));
    xb_scan_skip_blanks(scanner);
    if (range->last < range->first)
        return XB_SCAN_FAIL(reader->error, start, "put the lower index first",
                            "the range %d..%d runs backwards", range->first, range->last);
    return XB_OK;
}

/* Reads what follows a '['. */
static xb_status read_list(struct reader *reader, struct xb_wildcard *wildcard)
{
    size_t most = 1;

    for (struct xb_scanner ahead = reader->scanner; ahead.current && ahead.current != ']';
         xb_scan_advance(&ahead))
        most += ahead.current == ',';

    struct xb_range *ranges = xb_arena_alloc(reader->arena, most, sizeof *ranges);

    if (!ranges)
        return XB_OUT_OF_MEMORY(reader->error);
    wildcard->ranges = ranges;
    do
        XB_TRY(read_range(reader, &ranges[wildcard->range_count++]));
    while (xb_scan_take(&reader->scanner, ','));
    if (!xb_scan_take(&reader->scanner, ']'))
        return unexpected(reader, "',', '..' or ']'", INDEX_HINT);
    return XB_OK;
}

static xb_status read_index(struct reader *reader, struct index *index)
{
    *index = (struct index){.is_wildcard = true};
    if (xb_scan_take(&reader->scanner, '*'))
        return XB_OK;
    if (xb_scan_take(&reader->scanner, '['))
        return read_list(reader, &index->wildcard);
    index->is_wildcard = false;
    return read_number(reader, &index->number);
}

static bool starts_index(char character)
{
    return xb_is_digit(character) || character == '*' || character == '[';
}

/* Reads an index into `number`. `field` and `endpoint` say which of the entry's indices that is. */
static xb_status read_field(struct reader *reader, struct xb_entry *entry, enum xb_entry_part field,
                            uint32_t endpoint, int *number)
{
    struct index index;

    XB_TRY(read_index(reader, &index));
    *number = index.number;
    if (index.is_wildcard) {
        index.wildcard.field = field;
        index.wildcard.endpoint = endpoint;
        entry->wildcards[entry->wildcard_count++] = index.wildcard;
    }
    return XB_OK;
}

static bool at_prefix(const struct reader *reader)
{
    return xb_typed_fold(reader->scanner.current) == 'r' &&
           starts_index(xb_scan_peek(reader->scanner));
}

static xb_status read_prefix(struct reader *reader, struct xb_wildcard *prefix)
{
    struct index rank;

    xb_scan_advance(&reader->scanner);
    XB_TRY(read_index(reader, &rank));
    *prefix = rank.wildcard;
    if (rank.is_wildcard)
        return XB_OK;

    const struct xb_range only = {rank.number, rank.number};

    prefix->ranges = xb_arena_copy(reader->arena, &only, 1, sizeof only);
    prefix->range_count = 1;
    return prefix->ranges ? XB_OK : XB_OUT_OF_MEMORY(reader->error);
}

static void add_prefix(struct xb_entry *entry, struct xb_wildcard prefix, enum xb_entry_part field,
                       uint32_t endpoint)
{
    prefix.field = field;
    prefix.endpoint = endpoint;
    entry->prefixes[entry->prefix_count++] = prefix;
}

/* The index of a null memory is optional, and means nothing. */
static xb_status skip_null(struct reader *reader)
{
    struct index ignored;

    xb_scan_advance(&reader->scanner);
    return starts_index(reader->scanner.current) ? read_index(reader, &ignored) : XB_OK;
}

static xb_status read_memory(struct reader *reader, enum xb_entry_part side, struct xb_entry *entry)
{
    struct xb_transfer *transfer = &entry->transfer;
    const bool is_source = side == XB_ENTRY_SOURCE;
    uint32_t *count = is_source ? &transfer->source_count : &transfer->destination_count;
    struct xb_memory *memories = is_source ? transfer->sources : transfer->destinations;
    enum xb_memory_kind kind =
        entry->letters == XB_OWN_LETTERS ? USUAL_U : XB_MEMORY_DEVICE_UNCACHED;

    const bool has_prefix = at_prefix(reader);
    struct xb_wildcard prefix = {0};

    if (has_prefix)
        XB_TRY(read_prefix(reader, &prefix));

    const int letter = xb_typed_fold(reader->scanner.current);

    if (letter == 'n')
        return skip_null(reader);
    if (letter != 'u' && !xb_memory_kind_from_letter(reader->scanner.current, &kind))
        return unexpected(reader, "a memory letter", memory_hint(entry->letters).text);
    if (*count == XB_MAX_ENDPOINTS)
        return XB_SCAN_FAIL(reader->error, reader->scanner, "divide it into several transfers",
                            "a transfer can have at most %d %s", XB_MAX_ENDPOINTS,
                            is_source ? "sources" : "destinations");
    xb_scan_advance(&reader->scanner);

    const uint32_t endpoint = (*count)++;

    if (has_prefix)
        add_prefix(entry, prefix, side, endpoint);
    memories[endpoint].kind = kind;
    return read_field(reader, entry, side, endpoint, &memories[endpoint].index);
}

xb_status xb_parse_memories(struct xb_scanner word, enum xb_entry_part side, struct xb_entry *entry,
                            struct xb_arena *arena, xb_error *error)
{
    struct reader reader = {word, word, arena, error};

    do
        XB_TRY(read_memory(&reader, side, entry));
    while (reader.scanner.current);
    return XB_OK;
}

/* In TransferBench, a letter after N's index picks one of several NICs that are equally near. */
static xb_status refuse_slot(const struct reader *reader, const struct xb_entry *entry)
{
    const char slot = reader->scanner.current;

    if (!entry->takes_nearest || !(isalpha((unsigned char)slot) || slot == '*' || slot == '['))
        return XB_OK;
    return XB_SCAN_FAIL(reader->error, reader->scanner, "name the NICs themselves, as in I0.1",
                        "NIC slots are not supported: %s", xb_scan_quote(reader->word).text);
}

static xb_status read_indices(struct reader *reader, struct xb_entry *entry)
{
    struct xb_executor *executor = &entry->transfer.executor;

    XB_TRY(read_field(reader, entry, XB_ENTRY_EXECUTOR, 0, &executor->index));
    XB_TRY(refuse_slot(reader, entry));
    if (xb_scan_take(&reader->scanner, '.'))
        XB_TRY(read_field(reader, entry, XB_ENTRY_SUB_INDEX, 0, &executor->sub_index));
    else if (xb_executor_class(executor->kind)->sub_index == XB_SUB_INDEX_REMOTE_NIC)
        return unexpected(reader, "'.' and the other end's index", NIC_HINT);
    return refuse_slot(reader, entry);
}

/* An executor that belongs to a rank as a whole needs no index, but 0 is accepted. */
static xb_status read_rank_index(struct reader *reader, const struct xb_executor_class *row)
{
    struct hint hint = {""};

    xb_scan_take(&reader->scanner, '0');
    if (!reader->scanner.current)
        return XB_OK;
    add_text(&hint, "the %s executor is %c, or R1%c to name its rank", row->description,
             row->letter, row->letter);
    return unexpected(reader, "the end of the executor", hint.text);
}

xb_status xb_parse_executor(struct xb_scanner word, struct xb_entry *entry, struct xb_arena *arena,
                            xb_error *error)
{
    struct reader reader = {word, word, arena, error};
    struct xb_executor *executor = &entry->transfer.executor;
    struct xb_wildcard prefix;

    if (at_prefix(&reader)) {
        XB_TRY(read_prefix(&reader, &prefix));
        add_prefix(entry, prefix, XB_ENTRY_EXECUTOR, 0);
    }
    *executor = (struct xb_executor){.kind = NEAREST_NIC, .sub_index = XB_NO_SUB_INDEX};
    entry->takes_nearest = xb_typed_fold(reader.scanner.current) == 'n';
    if (!entry->takes_nearest &&
        !xb_executor_kind_from_letter(reader.scanner.current, &executor->kind))
        return unexpected(&reader, "an executor letter", executor_hint().text);
    xb_scan_advance(&reader.scanner);
    if (xb_executor_on(executor->kind, XB_DEVICE_RANK))
        return read_rank_index(&reader, xb_executor_class(executor->kind));
    entry->has_no_indices = entry->takes_nearest && !reader.scanner.current;
    if (entry->has_no_indices)
        executor->sub_index = 0;
    else
        XB_TRY(read_indices(&reader, entry));
    if (reader.scanner.current)
        return unexpected(&reader, "the end of the executor", executor_hint().text);
    return XB_OK;
}

static const struct xb_wildcard *wildcard_of(const struct xb_entry *entry, enum xb_entry_part field)
{
    for (size_t w = 0; w < entry->wildcard_count; w++)
        if (entry->wildcards[w].field == field)
            return &entry->wildcards[w];
    return NULL;
}

static bool are_alike(const struct xb_wildcard *a, const struct xb_wildcard *b)
{
    return a->ranges && b->ranges && a->range_count == b->range_count &&
           memcmp(a->ranges, b->ranges, a->range_count * sizeof *a->ranges) == 0;
}

const struct xb_wildcard *xb_find_follower(const struct xb_entry *entry)
{
    const struct xb_transfer *transfer = &entry->transfer;
    const struct xb_wildcard *executor = wildcard_of(entry, XB_ENTRY_EXECUTOR);
    const struct xb_wildcard *memory =
        wildcard_of(entry, xb_writes_storage(transfer) ? XB_ENTRY_SOURCE : XB_ENTRY_DESTINATION);

    if (!executor || !xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO))
        return NULL;
    if (!memory)
        return !executor->ranges && xb_memory_on_gpu(xb_io_memory(transfer).kind) ? executor : NULL;
    /* Of two stars the executor's is expanded, since it leaves out the nodes that have no CPU. */
    if (!memory->ranges)
        return memory;
    return !executor->ranges || are_alike(executor, memory) ? executor : NULL;
}
