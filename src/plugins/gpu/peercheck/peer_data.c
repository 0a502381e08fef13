/* The peer scenarios that move data. Each ends by checking the buffer on the peer. */
#include <stdlib.h>

#include "base/number.h"
#include "plugins/gpu/kernels/kernels.h"
#include "plugins/gpu/peercheck/peercheck.h"

#define POISON UINT32_MAX

static uint64_t word_count(const struct xb_peer_run *run)
{
    return run->scenario.bytes / XB_WORD_BYTES;
}

/* The words are random in all 32 bits. The default pattern leaves some bits always clear. */
static struct xb_pattern pattern_of(const struct xb_peer_run *run, uint32_t flip)
{
    return (struct xb_pattern){
        .kind = XB_PATTERN_COMPRESSIBLE,
        .transfer = run->scenario.seed,
        .source_count = 1,
        .flip = flip,
        .line_percent = {100},
    };
}

/*
 * Has a kernel of `executor` write the pattern to the memory of `owner`; or, if `comparison` is not
 * NULL, compare that memory with the pattern.
 */
static xb_status run_kernel(const struct xb_peer_run *run, enum xb_side executor,
                            enum xb_side owner, uint32_t flip, struct xb_pattern_match *comparison,
                            xb_error *error)
{
    const struct xb_pattern_arguments arguments = {pattern_of(run, flip), run->memory[owner],
                                                   word_count(run), comparison, 0};

    XB_TRY(xb_peer_select(run, executor, error));
    XB_TRY(xb_rt_status(xb_launch_pattern(arguments, run->compute_units[executor], NULL),
                        "launching the pattern kernel", error));
    return xb_peer_wait(run, executor, error);
}

static xb_status allocate(struct xb_peer_run *run, enum xb_side side, enum xb_memory_kind kind,
                          size_t bytes, xb_error *error)
{
    const int gpu = side == XB_SIDE_GPU ? run->scenario.gpu : run->scenario.peer;
    void *data = NULL;

    XB_TRY(xb_peer_select(run, side, error));
    if (xb_vendor_allocate(kind, bytes, &data, error) != XB_OK) {
        xb_error_prefix(error, "cannot allocate %s (%s) for GPU %d", xb_size_words(bytes).text,
                        xb_memory_class(kind)->description, gpu);
        return error->status;
    }
    *(xb_memory_on_host(kind) ? &run->pinned : &run->memory[side]) = data;
    return XB_OK;
}

static xb_status prepare_upload(struct xb_peer_run *run, xb_error *error)
{
    const struct xb_pattern pattern = pattern_of(run, 0);

    XB_TRY(allocate(run, XB_SIDE_GPU, XB_MEMORY_PINNED, run->scenario.bytes, error));

    uint32_t *words = run->pinned;

    for (uint64_t i = 0; i < word_count(run); i++)
        words[i] = xb_pattern_word(&pattern, i);
    return XB_OK;
}

/* Each device fills its own memory, so that nothing crosses the link before the scenario does. */
static xb_status prepare_buffers(struct xb_peer_run *run, xb_error *error)
{
    const enum xb_peer_action action = run->scenario.action;
    const size_t bytes = run->scenario.bytes;

    if (action == XB_PEER_UPLOAD)
        XB_TRY(prepare_upload(run, error));
    if (action == XB_PEER_COPY) {
        XB_TRY(allocate(run, XB_SIDE_GPU, XB_MEMORY_DEVICE, bytes, error));
        XB_TRY(run_kernel(run, XB_SIDE_GPU, XB_SIDE_GPU, 0, NULL, error));
    }
    XB_TRY(allocate(run, XB_SIDE_PEER, XB_MEMORY_DEVICE, bytes, error));
    return run_kernel(run, XB_SIDE_PEER, XB_SIDE_PEER, action == XB_PEER_KERNEL_READ ? 0 : POISON,
                      NULL, error);
}

static xb_status enable_at(struct xb_peer_run *run, enum xb_peer_enabling moment, xb_error *error)
{
    if (run->scenario.enabling != moment)
        return XB_OK;
    XB_TRY(xb_peer_enable(run, XB_SIDE_GPU, error));
    return run->scenario.mirrored ? xb_peer_enable(run, XB_SIDE_PEER, error) : XB_OK;
}

/* Issues a copy with the device of `issuer` current, and waits for that device alone. */
static xb_status copy(const struct xb_peer_run *run, enum xb_side issuer, void *to,
                      const void *from, size_t bytes, enum RT(MemcpyKind) kind, xb_error *error)
{
    XB_TRY(xb_peer_select(run, issuer, error));
    XB_TRY(run->scenario.async ? RT_CALL(MemcpyAsync, to, from, bytes, kind, NULL)
                               : RT_CALL(Memcpy, to, from, bytes, kind));
    return xb_peer_wait(run, issuer, error);
}

static xb_status copy_to_peer(const struct xb_peer_run *run, xb_error *error)
{
    const struct xb_peer_scenario *scenario = &run->scenario;
    const bool upload = scenario->action == XB_PEER_UPLOAD;

    XB_TRY(copy(run, scenario->peer_issues ? XB_SIDE_PEER : XB_SIDE_GPU, run->memory[XB_SIDE_PEER],
                upload ? run->pinned : run->memory[XB_SIDE_GPU], scenario->bytes,
                upload ? RT(MemcpyHostToDevice) : RT(MemcpyDefault), error));
    /* These scenarios also test that waiting for the issuing device alone is enough. */
    if (!upload && scenario->enabling == XB_ENABLE_THEN_ALLOCATE)
        return XB_OK;
    return xb_peer_wait(run, scenario->peer_issues ? XB_SIDE_GPU : XB_SIDE_PEER, error);
}

/* Flips one bit of the peer's buffer, if the `damage` self-test asks for that. */
static xb_status damage(const struct xb_peer_run *run, xb_error *error)
{
    const int64_t offset = run->scenario.damage;

    if (offset < 0)
        return XB_OK;

    uint32_t *word = (uint32_t *)run->memory[XB_SIDE_PEER] + offset / XB_WORD_BYTES;

    XB_TRY(
        copy(run, XB_SIDE_PEER, run->pageable, word, sizeof *word, RT(MemcpyDeviceToHost), error));
    run->pageable[0] ^= 1u << (offset % XB_WORD_BYTES * 8);
    return copy(run, XB_SIDE_PEER, word, run->pageable, sizeof *word, RT(MemcpyHostToDevice),
                error);
}

/* The peer reads its own memory back, so the check does not depend on the link. */
static xb_status inspect(const struct xb_peer_run *run, struct xb_peer_finding *finding,
                         xb_error *error)
{
    const struct xb_pattern pattern = pattern_of(run, 0);

    XB_TRY(copy(run, XB_SIDE_PEER, run->pageable, run->memory[XB_SIDE_PEER], run->scenario.bytes,
                RT(MemcpyDeviceToHost), error));
    *finding = (struct xb_peer_finding){.checked = true};
    for (uint64_t i = 0; i < word_count(run); i++) {
        const uint32_t expected = xb_pattern_word(&pattern, i);

        if (run->pageable[i] != expected && finding->wrong_words++ == 0) {
            finding->first_wrong = i;
            finding->expected = expected;
            finding->found = run->pageable[i];
        }
    }
    return XB_OK;
}

static xb_status compare_by_kernel(struct xb_peer_run *run, struct xb_pattern_match *seen,
                                   xb_error *error)
{
    *seen = (struct xb_pattern_match){.first_wrong = UINT64_MAX};
    XB_TRY(allocate(run, XB_SIDE_GPU, XB_MEMORY_DEVICE, sizeof *seen, error));

    struct xb_pattern_match *on_device = run->memory[XB_SIDE_GPU];

    XB_TRY(copy(run, XB_SIDE_GPU, on_device, seen, sizeof *seen, RT(MemcpyHostToDevice), error));
    XB_TRY(run_kernel(run, XB_SIDE_GPU, XB_SIDE_PEER, 0, on_device, error));
    return copy(run, XB_SIDE_GPU, seen, on_device, sizeof *seen, RT(MemcpyDeviceToHost), error);
}

static xb_status read_by_kernel(struct xb_peer_run *run, xb_error *error)
{
    const struct xb_pattern pattern = pattern_of(run, 0);
    struct xb_peer_finding *finding = &run->finding;
    struct xb_pattern_match seen;
    uint32_t checksum = 0;

    XB_TRY(damage(run, error));
    XB_TRY(compare_by_kernel(run, &seen, error));
    /* A kernel that never ran would also find no wrong word, so its checksum is checked too. */
    for (uint64_t i = 0; i < word_count(run); i++)
        checksum += xb_pattern_word(&pattern, i);
    if (seen.checksum != checksum || (seen.wrong_words > 0 && seen.first_wrong >= word_count(run)))
        return XB_FAIL(error, XB_ERROR_DEVICE, "the kernel did not go through the whole buffer");
    if (seen.wrong_words == 0) {
        finding->checked = true;
        return XB_OK;
    }
    /* The kernel keeps no wrong word, so its value is known only if the memory is wrong too. */
    XB_TRY(inspect(run, finding, error));
    finding->wrong_words = seen.wrong_words;
    finding->first_wrong = seen.first_wrong;
    finding->expected = xb_pattern_word(&pattern, seen.first_wrong);
    finding->found = run->pageable[seen.first_wrong];
    finding->found_unknown = finding->found == finding->expected;
    return XB_OK;
}

xb_status xb_peer_move_data(struct xb_peer_run *run, xb_error *error)
{
    const enum xb_peer_action action = run->scenario.action;

    run->pageable = calloc(word_count(run), sizeof *run->pageable);
    if (!run->pageable)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(enable_at(run, XB_ENABLE_THEN_ALLOCATE, error));
    XB_TRY(prepare_buffers(run, error));
    XB_TRY(enable_at(run, XB_ALLOCATE_THEN_ENABLE, error));
    if (action == XB_PEER_KERNEL_READ)
        return read_by_kernel(run, error);
    XB_TRY(action == XB_PEER_KERNEL_WRITE
               ? run_kernel(run, XB_SIDE_GPU, XB_SIDE_PEER, 0, NULL, error)
               : copy_to_peer(run, error));
    XB_TRY(damage(run, error));
    return inspect(run, &run->finding, error);
}
