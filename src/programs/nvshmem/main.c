/* xferbench-nvshmem: one PE, which serves the requests of abi/nvshmem.h until its socket closes. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "abi/nvshmem.h"
#include "base/child.h"
#include "model/pattern.h"
#include "programs/nvshmem/pe.h"

_Static_assert(sizeof(struct xb_pe_id) == XB_PE_ID_BYTES, "an id must fit");

/* The host's copy of the symmetric buffer. */
struct mirror {
    uint32_t *words;
    uint64_t count;
};

static const struct xb_pattern data = {.source_count = 1};

static const char *fill(const struct mirror *mirror, uint32_t flip)
{
    for (uint64_t w = 0; w < mirror->count; w++)
        mirror->words[w] = xb_pattern_word(&data, w) ^ flip;
    return xb_pe_write(mirror->words);
}

static const char *allocate(struct mirror *mirror, uint64_t bytes)
{
    const char *failure = xb_pe_allocate(bytes);

    free(mirror->words);
    *mirror = (struct mirror){malloc(bytes), bytes / XB_WORD_BYTES};
    if (failure || !mirror->words)
        return failure ? failure : "out of memory";
    return fill(mirror, 0);
}

static const char *get(const struct mirror *mirror, const struct xb_pe_request *request,
                       struct xb_pe_reply *reply)
{
    const char *failure = request->checked ? fill(mirror, ~0u) : NULL;

    if (!failure)
        failure = xb_pe_get(request->scope, request->threads, request->gets, &reply->ns);
    if (failure || !request->checked || (failure = xb_pe_read(mirror->words)))
        return failure;
    if (request->damage >= 0 && (uint64_t)request->damage < mirror->count * XB_WORD_BYTES)
        ((uint8_t *)mirror->words)[request->damage] ^= 1;
    for (uint64_t w = 0; w < mirror->count; w++) {
        if (mirror->words[w] != xb_pattern_word(&data, w) && reply->wrong_words++ == 0) {
            reply->first_wrong = w;
            reply->expected = xb_pattern_word(&data, w);
            reply->found = mirror->words[w];
        }
    }
    return NULL;
}

static const char *serve(struct mirror *mirror, const struct xb_pe_request *request,
                         struct xb_pe_reply *reply)
{
    if (request->action == XB_PE_MAKE_ID)
        return xb_pe_make_id(request->gpu, reply->id.bytes);
    if (request->action == XB_PE_JOIN)
        return xb_pe_join(request->gpu, request->rank, request->id.bytes);
    if (request->action == XB_PE_ALLOCATE)
        return allocate(mirror, request->bytes);
    return get(mirror, request, reply);
}

int main(void)
{
    struct mirror mirror = {0};
    struct xb_pe_request request;

    if (!xb_parent_receive(&request, sizeof request)) {
        fputs("xferbench-nvshmem serves only the xferbench that it was built with\n", stderr);
        return 2;
    }
    for (bool goes_on = true; goes_on;) {
        struct xb_pe_reply reply = {0};
        const char *failure = serve(&mirror, &request, &reply);

        reply.status = failure ? XB_ERROR_DEVICE : XB_OK;
        snprintf(reply.message, sizeof reply.message, "%s", failure ? failure : "");
        goes_on =
            xb_parent_send(&reply, sizeof reply) && xb_parent_receive(&request, sizeof request);
    }
    free(mirror.words);
    /* NVSHMEM's own clean-up would wait for the other PE, which may have gone. */
    _exit(0);
}
