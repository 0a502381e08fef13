#include "plan/generators/inputs.h"

#include <inttypes.h>
#include <strings.h>

#include "base/typed.h"
#include "plan/lines/entry.h"

enum { WANTED_BYTES = 256 };

const struct xb_setting_word xb_pass_words[] = {
    {"both", XB_BOTH_PASSES}, {"one_way", XB_ONE_WAY}, {"two_way", XB_TWO_WAY}, {0}};

/* One value of an input: all of its text, or an item of a list. */
struct value {
    const struct xb_generator_input *input;
    const char *text; /* in our own letters */
    xb_error *error;
    enum xb_letters letters; /* of messages */
};

static xb_status refuse(struct value value, const char *wanted)
{
    return XB_FAIL(value.error, XB_ERROR_INPUT, "%s must be %s, not '%s'", value.input->name,
                   wanted, value.text);
}

/* Says that the value must be `lead`, and then "a, b or c", joined by `conjunction`. */
static xb_status refuse_choice(struct value value, const char *lead,
                               const struct xb_setting_word *words, const char *conjunction)
{
    char wanted[WANTED_BYTES];
    size_t used = 0;

    xb_format(wanted, sizeof wanted, "%s", lead);
    for (size_t w = 0; words[w].name; w++) {
        const char *joint = words[w + 1].name ? ", " : conjunction;

        used += strlen(wanted + used);
        xb_format(wanted + used, sizeof wanted - used, "%s%s", w > 0 ? joint : "", words[w].name);
    }
    return refuse(value, wanted);
}

static bool find_word(const struct xb_setting_word *words, const char *text, int64_t *number)
{
    for (; words && words->name; words++) {
        if (strcasecmp(text, words->name) == 0) {
            *number = words->value;
            return true;
        }
    }
    return false;
}

static bool parse_bounded(const char *text, int64_t min, int64_t max, int64_t *number)
{
    xb_error ignored;

    return xb_parse_integer(text, number, &ignored) == XB_OK && *number >= min && *number <= max;
}

/* Some rows of a table in model/, as one-letter words. Starts zeroed. */
struct letter_words {
    char letters[XB_MEMORY_KINDS + XB_EXECUTOR_KINDS][2];
    struct xb_setting_word words[XB_MEMORY_KINDS + XB_EXECUTOR_KINDS + 1];
    size_t count;
};

static void add_letter(struct letter_words *known, char letter, int kind)
{
    known->letters[known->count][0] = letter;
    known->words[known->count] = (struct xb_setting_word){known->letters[known->count], kind};
    known->count++;
}

/* ---- Inputs that come to one number ---- */

static xb_status read_memory(struct value value, enum xb_device_class device, int64_t *kind)
{
    struct letter_words known = {0};

    for (int k = 0; k < XB_MEMORY_KINDS; k++) {
        const struct xb_memory_class *memory = xb_memory_class((enum xb_memory_kind)k);

        if (memory->device == device && memory->indexed_by == device)
            add_letter(&known, memory->letter, k);
    }
    return find_word(known.words, value.text, kind) ? XB_OK
                                                    : refuse_choice(value, "", known.words, " or ");
}

static xb_status read_size(struct value value, int64_t *number)
{
    uint64_t bytes;

    if (xb_parse_size(value.text, &bytes, value.error) != XB_OK)
        return refuse(value, "a size, such as 64M");
    if (value.input->type == XB_INPUT_TRANSFER_SIZE && (bytes == 0 || bytes % XB_WORD_BYTES != 0))
        return refuse(value, "multiples of 4 above 0");
    *number = (int64_t)bytes;
    return XB_OK;
}

static xb_status read_number(struct value value, int64_t *number)
{
    static const struct xb_setting_word switches[] = {
        {"on", 1}, {"1", 1}, {"off", 0}, {"0", 0}, {0}};
    static const struct xb_setting_word counts[] = {
        {"all", XB_ALL_SUB_EXECUTORS}, {"best", 0}, {0}};
    const struct xb_generator_input *input = value.input;
    char wanted[WANTED_BYTES];

    if (find_word(input->words, value.text, number))
        return XB_OK;
    switch (input->type) {
    case XB_INPUT_SWITCH:
    case XB_INPUT_FINE_GRAIN:
        return find_word(switches, value.text, number) ? XB_OK : refuse(value, "on or off");
    case XB_INPUT_INTEGER:
        if (parse_bounded(value.text, input->min, input->max, number))
            return XB_OK;
        return refuse(value, xb_format(wanted, sizeof wanted,
                                       "a whole number from %" PRId64 " to %" PRId64, input->min,
                                       input->max));
    case XB_INPUT_SUB_EXECUTORS:
        if (find_word(counts, value.text, number) ||
            parse_bounded(value.text, 0, XB_MAX_SUB_EXECUTORS, number))
            return XB_OK;
        return refuse(value,
                      xb_format(wanted, sizeof wanted, "all, best or a whole number up to %d",
                                XB_MAX_SUB_EXECUTORS));
    case XB_INPUT_SIZE:
    case XB_INPUT_TRANSFER_SIZE:
        return read_size(value, number);
    case XB_INPUT_HOST_MEMORY:
        return read_memory(value, XB_DEVICE_NODE, number);
    case XB_INPUT_GPU_MEMORY:
        return read_memory(value, XB_DEVICE_GPU, number);
    default:
        return refuse_choice(value, "", input->words, " or ");
    }
}

static xb_status read_scalar(struct value value, void *field)
{
    int64_t number = 0;

    XB_TRY(read_number(value, &number));
    if (value.input->size == sizeof(bool))
        *(bool *)field = number != 0;
    else if (value.input->size == sizeof(uint32_t))
        memcpy(field, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
    else
        memcpy(field, &number, sizeof number);
    return XB_OK;
}

static xb_status read_fine_grain(struct value value, enum xb_memory_kind *kind)
{
    int64_t is_on = 0;

    XB_TRY(read_number(value, &is_on));
    if (is_on && *kind == XB_MEMORY_DEVICE)
        *kind = XB_MEMORY_DEVICE_FINE;
    if (is_on && *kind == XB_MEMORY_PINNED)
        *kind = XB_MEMORY_PINNED_COHERENT;
    return XB_OK;
}

static xb_status read_list(struct value value, struct xb_arena *arena, struct xb_input_list *list)
{
    size_t count = 1;

    for (const char *at = value.text; *at; at++)
        count += *at == ',' ? 1 : 0;

    struct xb_input_item *items = xb_arena_alloc(arena, count, sizeof *items);
    char *rest = xb_arena_string(arena, value.text);

    if (!items || !rest)
        return XB_OUT_OF_MEMORY(value.error);
    for (size_t i = 0; rest; i++) {
        rest += strspn(rest, " ");
        value.text = items[i].text = strsep(&rest, ",");
        XB_TRY(read_number(value, &items[i].value));
    }
    *list = (struct xb_input_list){items, count};
    return XB_OK;
}

/* ---- Pair modes ---- */

static xb_status read_pair_mode(struct value value, struct xb_arena *arena,
                                struct xb_pair_mode *mode)
{
    static const struct xb_pair_mode modes[] = {{1, 1}, {1, 0}, {0, 1}};
    static const struct xb_setting_word words[] = {{"copy", 0},  {"0", 0}, {"read", 1}, {"1", 1},
                                                   {"write", 2}, {"2", 2}, {0}};
    char *rest = xb_arena_string(arena, value.text);
    int64_t index;
    int64_t sources;
    int64_t destinations;

    if (!rest)
        return XB_OUT_OF_MEMORY(value.error);
    if (find_word(words, value.text, &index)) {
        *mode = modes[index];
        return XB_OK;
    }
    if (parse_bounded(strsep(&rest, ":"), 0, XB_MAX_ENDPOINTS, &sources) && rest &&
        parse_bounded(rest, 0, XB_MAX_ENDPOINTS, &destinations) && sources + destinations > 0) {
        *mode = (struct xb_pair_mode){(uint32_t)sources, (uint32_t)destinations};
        return XB_OK;
    }
    (void)refuse(value, "copy (0), read (1), write (2) or SOURCES:DESTINATIONS");
    xb_error_hint(value.error,
                  "A2A_MODE=2:1 adds two sources; each count is at most %d, and one is not 0",
                  XB_MAX_ENDPOINTS);
    return XB_ERROR_INPUT;
}

void xb_pair_mode_apply(struct xb_pair_mode mode, struct xb_transfer *copy)
{
    for (uint32_t e = 1; e < XB_GREATER(mode.sources, mode.destinations); e++) {
        copy->sources[e] = copy->destinations[e] = copy->sources[0];
        copy->ranks.sources[e] = copy->ranks.destinations[e] = copy->ranks.sources[0];
    }
    copy->source_count = mode.sources;
    copy->destination_count = mode.destinations;
}

/* ---- Letters ---- */

#define LETTERS_HINT "give letters without indices, such as "
#define NO_STORAGE "a sweep leaves out storage, so it has no %s; the nvme preset measures that"

/* The parser of config lines reads the letter, so that it means the same here as there. */
static xb_status read_memory_letter(struct xb_scanner letter, int *kind, xb_error *error)
{
    const char word[] = {letter.current, '0'};
    struct xb_entry entry = {0};

    if (xb_parse_memories(xb_scan_open(word, sizeof word, letter.position), XB_ENTRY_SOURCE, &entry,
                          NULL, error) != XB_OK)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s is not a memory letter",
                       xb_scan_quote_current(letter).text);
    if (entry.transfer.source_count > 0 && xb_memory_on_storage(entry.transfer.sources[0].kind))
        return XB_FAIL(error, XB_ERROR_INPUT, NO_STORAGE, "memory S");
    *kind = entry.transfer.source_count > 0 ? (int)entry.transfer.sources[0].kind : XB_NO_MEMORY;
    return XB_OK;
}

static xb_status read_executor_letter(struct xb_scanner letter, int *kind, xb_error *error)
{
    enum xb_executor_kind known;
    struct xb_scanner after = letter;
    struct xb_entry entry = {0};
    const bool is_known = xb_executor_kind_from_letter(letter.current, &known);

    /* As an executor, N is the nearest NIC. */
    if (is_known ? xb_executor_has(known, XB_CAP_NETWORK) : xb_typed_fold(letter.current) == 'n')
        return XB_FAIL(error, XB_ERROR_INPUT, "a sweep stays on one rank, so it has no executor %s",
                       xb_scan_quote_current(letter).text);
    if (is_known && xb_executor_has(known, XB_CAP_FILE_IO))
        return XB_FAIL(error, XB_ERROR_INPUT, NO_STORAGE, "executor F");
    if (is_known) {
        *kind = (int)known;
        return XB_OK;
    }
    /* The parser fails too, and has the better message. */
    xb_scan_advance(&after);
    (void)xb_parse_executor(xb_scan_between(letter, after), &entry, NULL, error);
    return XB_ERROR_INPUT;
}

static xb_status refuse_repeat(struct value value, struct xb_scanner letter)
{
    struct xb_text quoted = {0};

    xb_print_respelled(&quoted, xb_scan_quote_current(letter).text, value.letters);
    xb_error_set(value.error, XB_ERROR_INPUT, "%s repeats an earlier letter",
                 xb_text_string(&quoted));
    xb_text_free(&quoted);
    return XB_ERROR_INPUT;
}

static xb_status scan_letters(struct value value, struct xb_kind_list *kinds)
{
    struct xb_scanner scanner =
        xb_scan_open(value.text, strlen(value.text), (struct xb_position){0});

    for (kinds->count = 0; scanner.current; xb_scan_advance(&scanner)) {
        int kind;

        if (scanner.current == ' ' || scanner.current == ',')
            continue;
        XB_TRY(value.input->type == XB_INPUT_MEMORIES
                   ? read_memory_letter(scanner, &kind, value.error)
                   : read_executor_letter(scanner, &kind, value.error));
        for (size_t k = 0; k < kinds->count; k++)
            if (kinds->items[k] == kind)
                return refuse_repeat(value, scanner);
        kinds->items[kinds->count++] = kind;
    }
    return kinds->count > 0 ? XB_OK : XB_FAIL(value.error, XB_ERROR_INPUT, "it needs a letter");
}

static xb_status read_letters(struct value value, struct xb_kind_list *kinds)
{
    if (scan_letters(value, kinds) == XB_OK)
        return XB_OK;
    xb_error_prefix(value.error, "%s (%s)", value.input->name, value.input->variable);
    if (value.input->type == XB_INPUT_MEMORIES)
        xb_error_hint(
            value.error,
            LETTERS_HINT
            "CG: C, B, D, K, H and P are host memory, G, F, %c and M are GPU memory, and N is none",
            xb_memory_letter(XB_MEMORY_DEVICE_UNCACHED, value.letters));
    else
        xb_error_hint(
            value.error, LETTERS_HINT
            "CDG: C is CPU threads, G a GPU kernel, D DMA, B batched DMA and T bulk copies");
    return XB_ERROR_INPUT;
}

static xb_status read_gpu_executors(struct value value, struct xb_kind_list *kinds)
{
    struct letter_words known = {0};

    XB_TRY(read_letters(value, kinds));
    for (enum xb_executor_kind k = 0; k < XB_EXECUTOR_KINDS; k++)
        if (xb_executor_on(k, XB_DEVICE_GPU) && !xb_executor_has(k, XB_CAP_NETWORK))
            add_letter(&known, xb_executor_class(k)->letter, (int)k);
    for (size_t k = 0; k < kinds->count; k++)
        if (!xb_executor_on((enum xb_executor_kind)kinds->items[k], XB_DEVICE_GPU))
            return refuse_choice(value, "any of ", known.words, " and ");
    return XB_OK;
}

/* ---- Tables ---- */

static xb_status read_field(struct value value, struct xb_arena *arena, void *field)
{
    switch (value.input->type) {
    case XB_INPUT_FINE_GRAIN:
        return read_fine_grain(value, field);
    case XB_INPUT_PAIR_MODE:
        return read_pair_mode(value, arena, field);
    case XB_INPUT_MEMORIES:
    case XB_INPUT_EXECUTORS:
        return read_letters(value, field);
    case XB_INPUT_GPU_EXECUTORS:
        return read_gpu_executors(value, field);
    default:
        return value.input->is_list ? read_list(value, arena, field) : read_scalar(value, field);
    }
}

xb_status xb_read_inputs(struct xb_test_builder *builder, const struct xb_generator_input *table,
                         void *object, xb_error *error)
{
    for (const struct xb_generator_input *input = table; input->name; input++) {
        const struct value value = {input, xb_scope_find(builder->scope, input->name), error,
                                    xb_letters_of(builder->settings)};

        if (value.text) {
            XB_TRY(read_field(value, &builder->arena, (char *)object + input->offset));
        } else if (!input->is_optional) {
            return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT,
                                     "declare it under parameters, or give it in a matrix",
                                     "the generator needs a variable named %s", input->name);
        }
    }
    return XB_OK;
}
