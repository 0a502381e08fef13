#include "model/rdma.h"

#include <string.h>

bool xb_gid_is_ipv4(const uint8_t bytes[16])
{
    static const uint8_t mapped[12] = {[10] = 0xff, [11] = 0xff};

    return memcmp(bytes, mapped, sizeof mapped) == 0;
}

/* 169.254.0.0/16 or fe80::/10. */
static bool is_link_local(const uint8_t bytes[16])
{
    return xb_gid_is_ipv4(bytes) ? bytes[12] == 169 && bytes[13] == 254
                                 : bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80;
}

/* A higher score is a better address, and 0 means that it cannot be used. */
static int score(const struct xb_gid *gid, const struct xb_rdma_options *options)
{
    const bool in_family = xb_gid_is_ipv4(gid->bytes) == (options->address_family == 4);

    if (gid->roce_version != options->roce_version)
        return 0;
    if (is_link_local(gid->bytes))
        return in_family ? 2 : 1;
    return in_family ? 3 : 0;
}

const struct xb_gid *xb_choose_gid(const struct xb_gid *gids, int count,
                                   const struct xb_rdma_options *options)
{
    const struct xb_gid *best = NULL;

    for (int g = 0; g < count; g++)
        if (score(&gids[g], options) > (best ? score(best, options) : 0))
            best = &gids[g];
    return best;
}
