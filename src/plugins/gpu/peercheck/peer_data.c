/* The peer scenarios that move data. Each ends by checking the buffer on the peer. */
#include <stdlib.h>

#include "base/number.h"
#include "plugins/gpu/kernels/kernels.h"
#include "plugins/gpu/peercheck/peercheck.h"

#define POISON UINT32_MAX

static uint64_t word_count(const struct xb_trial *trial)
{
    return trial->scenario.bytes / XB_WORD_BYTES;
}

/* Random in all 32 bits: the default pattern's small integers leave some always clear. */
static struct xb_pattern pattern_of(const struct xb_trial *trial, uint32_t flip)
{
    return (struct xb_pattern){
        .kind = XB_PATTERN_COMPRESSIBLE,
        .transfer = trial->scenario.seed,
        .source_count = 1,
        .flip = flip,
        .line_percent = {100},
    };
}

/* Has `runner` write the pattern to the memory of `owner`, or compare it if told where to. */
static xb_status run_kernel(const struct xb_trial *trial, enum xb_side runner, enum xb_side owner,
                            uint32_t flip, struct xb_pattern_match *comparison, xb_error *error)
{
    const struct xb_pattern_arguments arguments = {pattern_of(trial, flip), trial->memory[owner],
                                                   word_count(trial), comparison, 0};

    XB_TRY(xb_trial_select(trial, runner, error));
    XB_TRY(xb_rt_status(xb_launch_pattern(arguments, trial->compute_units[runner], NULL),
                        "launching the pattern kernel", error));
    return xb_trial_wait(trial, runner, error);
}

static xb_status allocate(struct xb_trial *trial, enum xb_side side, enum xb_memory_kind kind,
                          size_t bytes, xb_error *error)
{
    const int gpu = side == XB_HERE ? trial->scenario.gpu : trial->scenario.peer;
    void *data = NULL;

    XB_TRY(xb_trial_select(trial, side, error));
    if (xb_vendor_allocate(kind, bytes, &data, error) != XB_OK) {
        xb_error_prefix(error, "cannot allocate %s (%s) for GPU %d", xb_size_words(bytes).text,
                        xb_memory_class(kind)->description, gpu);
        return error->status;
    }
    *(kind == XB_MEMORY_PINNED ? &trial->pinned : &trial->memory[side]) = data;
    return XB_OK;
}

static xb_status prepare_upload(struct xb_trial *trial, xb_error *error)
{
    const struct xb_pattern pattern = pattern_of(trial, 0);

    XB_TRY(allocate(trial, XB_HERE, XB_MEMORY_PINNED, trial->scenario.bytes, error));

    uint32_t *words = trial->pinned;

    for (uint64_t i = 0; i < word_count(trial); i++)
        words[i] = xb_pattern_word(&pattern, i);
    return XB_OK;
}

/* Each device fills its own memory, so that nothing crosses the link before the scenario does. */
static xb_status prepare_buffers(struct xb_trial *trial, xb_error *error)
{
    const enum xb_peer_action action = trial->scenario.action;
    const size_t bytes = trial->scenario.bytes;

    if (action == XB_PEER_UPLOAD)
        XB_TRY(prepare_upload(trial, error));
    if (action == XB_PEER_COPY) {
        XB_TRY(allocate(trial, XB_HERE, XB_MEMORY_DEVICE, bytes, error));
        XB_TRY(run_kernel(trial, XB_HERE, XB_HERE, 0, NULL, error));
    }
    XB_TRY(allocate(trial, XB_THERE, XB_MEMORY_DEVICE, bytes, error));
    return run_kernel(trial, XB_THERE, XB_THERE, action == XB_PEER_KERNEL_READ ? 0 : POISON, NULL,
                      error);
}

static xb_status enable_at(struct xb_trial *trial, enum xb_peer_enabling moment, xb_error *error)
{
    if (trial->scenario.enabling != moment)
        return XB_OK;
    XB_TRY(xb_trial_enable(trial, XB_HERE, error));
    return trial->scenario.mirrored ? xb_trial_enable(trial, XB_THERE, error) : XB_OK;
}

/* Issues it with that side current, and waits for that side alone. */
static xb_status copy(const struct xb_trial *trial, enum xb_side issuer, void *to, const void *from,
                      size_t bytes, enum RT(MemcpyKind) kind, xb_error *error)
{
    XB_TRY(xb_trial_select(trial, issuer, error));
    XB_TRY(trial->scenario.async ? RT_CALL(MemcpyAsync, to, from, bytes, kind, NULL)
                                 : RT_CALL(Memcpy, to, from, bytes, kind));
    return xb_trial_wait(trial, issuer, error);
}

static xb_status copy_to_peer(const struct xb_trial *trial, xb_error *error)
{
    const struct xb_peer_scenario *scenario = &trial->scenario;
    const bool upload = scenario->action == XB_PEER_UPLOAD;

    XB_TRY(copy(trial, scenario->peer_issues ? XB_THERE : XB_HERE, trial->memory[XB_THERE],
                upload ? trial->pinned : trial->memory[XB_HERE], scenario->bytes,
                upload ? RT(MemcpyHostToDevice) : RT(MemcpyDefault), error));
    /* This family also shows that waiting for the issuer is enough. */
    if (!upload && scenario->enabling == XB_ENABLE_THEN_ALLOCATE)
        return XB_OK;
    return xb_trial_wait(trial, scenario->peer_issues ? XB_HERE : XB_THERE, error);
}

/* The `damage` self-test. */
static xb_status damage(const struct xb_trial *trial, xb_error *error)
{
    const int64_t offset = trial->scenario.damage;

    if (offset < 0)
        return XB_OK;

    uint32_t *word = (uint32_t *)trial->memory[XB_THERE] + offset / XB_WORD_BYTES;

    XB_TRY(
        copy(trial, XB_THERE, trial->pageable, word, sizeof *word, RT(MemcpyDeviceToHost), error));
    trial->pageable[0] ^= 1u << (offset % XB_WORD_BYTES * 8);
    return copy(trial, XB_THERE, word, trial->pageable, sizeof *word, RT(MemcpyHostToDevice),
                error);
}

/* The peer reads its own memory back, so the check does not depend on the link. */
static xb_status inspect(const struct xb_trial *trial, struct xb_peer_finding *finding,
                         xb_error *error)
{
    const struct xb_pattern pattern = pattern_of(trial, 0);

    XB_TRY(copy(trial, XB_THERE, trial->pageable, trial->memory[XB_THERE], trial->scenario.bytes,
                RT(MemcpyDeviceToHost), error));
    *finding = (struct xb_peer_finding){.checked = true};
    for (uint64_t i = 0; i < word_count(trial); i++) {
        const uint32_t expected = xb_pattern_word(&pattern, i);

        if (trial->pageable[i] != expected && finding->wrong_words++ == 0) {
            finding->first_wrong = i;
            finding->expected = expected;
            finding->found = trial->pageable[i];
        }
    }
    return XB_OK;
}

static xb_status compare_by_kernel(struct xb_trial *trial, struct xb_pattern_match *seen,
                                   xb_error *error)
{
    *seen = (struct xb_pattern_match){.first_wrong = UINT64_MAX};
    XB_TRY(allocate(trial, XB_HERE, XB_MEMORY_DEVICE, sizeof *seen, error));

    struct xb_pattern_match *on_device = trial->memory[XB_HERE];

    XB_TRY(copy(trial, XB_HERE, on_device, seen, sizeof *seen, RT(MemcpyHostToDevice), error));
    XB_TRY(run_kernel(trial, XB_HERE, XB_THERE, 0, on_device, error));
    return copy(trial, XB_HERE, seen, on_device, sizeof *seen, RT(MemcpyDeviceToHost), error);
}

static xb_status read_by_kernel(struct xb_trial *trial, xb_error *error)
{
    const struct xb_pattern pattern = pattern_of(trial, 0);
    struct xb_peer_finding *finding = &trial->finding;
    struct xb_pattern_match seen;
    uint32_t checksum = 0;

    XB_TRY(damage(trial, error));
    XB_TRY(compare_by_kernel(trial, &seen, error));
    /* A kernel that never ran would find nothing wrong either. */
    for (uint64_t i = 0; i < word_count(trial); i++)
        checksum += xb_pattern_word(&pattern, i);
    if (seen.checksum != checksum ||
        (seen.wrong_words > 0 && seen.first_wrong >= word_count(trial)))
        return XB_FAIL(error, XB_ERROR_DEVICE, "the kernel did not go through the whole buffer");
    if (seen.wrong_words == 0) {
        finding->checked = true;
        return XB_OK;
    }
    /* The kernel does not keep what it read. That is known only if the memory itself is wrong. */
    XB_TRY(inspect(trial, finding, error));
    finding->wrong_words = seen.wrong_words;
    finding->first_wrong = seen.first_wrong;
    finding->expected = xb_pattern_word(&pattern, seen.first_wrong);
    finding->found = trial->pageable[seen.first_wrong];
    finding->found_unknown = finding->found == finding->expected;
    return XB_OK;
}

xb_status xb_trial_move_data(struct xb_trial *trial, xb_error *error)
{
    const enum xb_peer_action action = trial->scenario.action;

    trial->pageable = calloc(word_count(trial), sizeof *trial->pageable);
    if (!trial->pageable)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(enable_at(trial, XB_ENABLE_THEN_ALLOCATE, error));
    XB_TRY(prepare_buffers(trial, error));
    XB_TRY(enable_at(trial, XB_ALLOCATE_THEN_ENABLE, error));
    if (action == XB_PEER_KERNEL_READ)
        return read_by_kernel(trial, error);
    XB_TRY(action == XB_PEER_KERNEL_WRITE ? run_kernel(trial, XB_HERE, XB_THERE, 0, NULL, error)
                                          : copy_to_peer(trial, error));
    XB_TRY(damage(trial, error));
    return inspect(trial, &trial->finding, error);
}
