#include "model/rdma.h"

#include <string.h>

/* An address handle names its GID in one byte. */
enum { MAX_GIDS = 256 };

bool xb_gid_is_ipv4(const uint8_t bytes[16])
{
    static const uint8_t mapped[12] = {[10] = 0xff, [11] = 0xff};

    return memcmp(bytes, mapped, sizeof mapped) == 0;
}

/* 169.254.0.0/16 or fe80::/10. */
bool xb_gid_is_link_local(const uint8_t bytes[16])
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
    if (xb_gid_is_link_local(gid->bytes))
        return in_family ? 2 : 1;
    return in_family ? 3 : 0;
}

bool xb_choose_gid(xb_gid_reader *read, const void *port, const struct xb_rdma_options *options,
                   struct xb_gid *chosen)
{
    struct xb_gid gid;
    int best = 0;

    if (options->gid_index >= 0)
        return read(port, (int)options->gid_index, chosen);
    for (int index = 0; index < MAX_GIDS; index++) {
        if (read(port, index, &gid) && score(&gid, options) > best) {
            best = score(&gid, options);
            *chosen = gid;
        }
    }
    return best > 0;
}
