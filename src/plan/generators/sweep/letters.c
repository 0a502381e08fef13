#include "plan/generators/sweep/letters.h"

#include "plan/check/devices.h"
#include "plan/generators/inputs.h"
#include "plan/lines/entry.h"

_Static_assert((int)XB_EXECUTOR_KINDS <= (int)XB_MEMORY_KINDS, "xb_sweep_kinds holds either");

/* The parsers of config lines read the letters, so that each means the same in both. */
struct alphabet {
    xb_status (*read)(struct xb_scanner letter, int *kind, xb_error *error);
    const char *hint;
};

static xb_status read_memory(struct xb_scanner letter, int *kind, xb_error *error)
{
    const char word[] = {letter.current, '0'};
    struct xb_entry entry = {0};

    if (xb_parse_memories(xb_scan_open(word, sizeof word, letter.position), XB_ENTRY_SOURCE, &entry,
                          NULL, error) != XB_OK)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s is not a memory letter",
                       xb_scan_quote_current(letter).text);
    *kind = entry.transfer.source_count > 0 ? (int)entry.transfer.sources[0].kind : XB_NO_MEMORY;
    return XB_OK;
}

static xb_status read_executor(struct xb_scanner letter, int *kind, xb_error *error)
{
    enum xb_executor_kind known;
    struct xb_scanner after = letter;
    struct xb_entry entry = {0};
    const bool is_known = xb_executor_kind_from_letter(letter.current, &known);

    if (is_known ? xb_executor_has(known, XB_CAP_NETWORK) : xb_typed_fold(letter.current) == 'n')
        return XB_FAIL(error, XB_ERROR_INPUT, "a sweep stays on one rank, so it has no executor %s",
                       xb_scan_quote_current(letter).text);
    if (is_known) {
        *kind = (int)known;
        return XB_OK;
    }
    /* Only for its message, which names the executors that TransferBench has and we lack. */
    xb_scan_advance(&after);
    (void)xb_parse_executor(xb_scan_between(letter, after), &entry, NULL, error);
    return XB_ERROR_INPUT;
}

static const struct alphabet memories = {
    read_memory,
    "give letters without indices, such as CG: C, B, D, K, H and P are host memory, G, F, X and M "
    "are GPU memory, and N is none",
};

static const struct alphabet executors = {
    read_executor,
    "give letters without indices, such as CDG: C is CPU threads, G a GPU kernel, D DMA, B batched "
    "DMA and T bulk copies",
};

static xb_status read_word(const char *text, const struct alphabet *alphabet,
                           struct xb_sweep_kinds *kinds, xb_error *error)
{
    struct xb_scanner scanner = xb_scan_open(text, strlen(text), (struct xb_position){0});

    for (kinds->count = 0; scanner.current; xb_scan_advance(&scanner)) {
        int kind;

        if (scanner.current == ' ' || scanner.current == ',')
            continue;
        XB_TRY(alphabet->read(scanner, &kind, error));
        for (size_t k = 0; k < kinds->count; k++)
            if (kinds->items[k] == kind)
                return XB_FAIL(error, XB_ERROR_INPUT, "%s repeats an earlier letter",
                               xb_scan_quote_current(scanner).text);
        kinds->items[kinds->count++] = kind;
    }
    return kinds->count > 0 ? XB_OK : XB_FAIL(error, XB_ERROR_INPUT, "it needs a letter");
}

static xb_status read_input(const struct xb_scope *scope, const char *name, const char *variable,
                            const struct alphabet *alphabet, struct xb_sweep_kinds *kinds,
                            xb_error *error)
{
    const char *text;

    XB_TRY(xb_input_text(scope, name, &text, error));
    if (read_word(text, alphabet, kinds, error) == XB_OK)
        return XB_OK;
    xb_error_prefix(error, "%s (%s)", name, variable);
    xb_error_hint(error, "%s", alphabet->hint);
    return XB_ERROR_INPUT;
}

xb_status xb_sweep_read_letters(const struct xb_scope *scope, struct xb_sweep_letters *letters,
                                xb_error *error)
{
    XB_TRY(read_input(scope, "sources", "SWEEP_SRC", &memories, &letters->sources, error));
    XB_TRY(read_input(scope, "executors", "SWEEP_EXE", &executors, &letters->executors, error));
    return read_input(scope, "destinations", "SWEEP_DST", &memories, &letters->destinations, error);
}

static bool has_gpu_memory(const struct xb_sweep_kinds *kinds)
{
    for (size_t k = 0; k < kinds->count; k++)
        if (kinds->items[k] != XB_NO_MEMORY &&
            xb_memory_class((enum xb_memory_kind)kinds->items[k])->indexed_by == XB_DEVICE_GPU)
            return true;
    return false;
}

xb_status xb_sweep_add_lost_gpus(const struct xb_generation *generation, xb_error *error)
{
    struct xb_builder *builder = generation->builder;
    struct xb_sweep_letters letters;

    XB_TRY(xb_sweep_read_letters(generation->scope, &letters, error));

    bool uses_gpus = has_gpu_memory(&letters.sources) || has_gpu_memory(&letters.destinations);

    for (size_t k = 0; k < letters.executors.count; k++)
        uses_gpus |=
            xb_executor_on((enum xb_executor_kind)letters.executors.items[k], XB_DEVICE_GPU);
    if (uses_gpus)
        builder->plan->lost_gpus |=
            xb_devices_of(builder->machine, generation->test_template.settings, true).lost;
    return XB_OK;
}
