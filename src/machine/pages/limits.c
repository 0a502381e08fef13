#include "machine/pages/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/number.h"
#include "machine/sysfs.h"

size_t xb_reserved_page_bytes(struct xb_paging paging)
{
    if (paging.kind == XB_PAGES_1G)
        return (size_t)1 << 30;
    return paging.kind == XB_PAGES_2M ? (size_t)2 << 20 : 0;
}

static struct xb_path pool_folder(const struct xb_machine *machine, int node, size_t page_bytes)
{
    const struct xb_path home = machine->nodes_are_real ? xb_sysfs_node("", machine->nodes[node].id)
                                                        : xb_path("/sys/kernel/mm");

    return xb_path("%s/hugepages/hugepages-%zukB", home.text, page_bytes >> 10);
}

xb_status xb_check_reserved_pages(const struct xb_machine *machine,
                                  const struct xb_page_request *request, xb_error *error)
{
    const size_t page_bytes = xb_reserved_page_bytes(request->paging);

    if (page_bytes == 0)
        return XB_OK;

    const struct xb_path folder = pool_folder(machine, request->node, page_bytes);
    const uint64_t needed =
        (xb_pages_length(request->bytes, request->paging) + request->later_on_node) / page_bytes;
    uint64_t reserved = 0;
    uint64_t spare = 0;

    if (!xb_sysfs_number(folder.text, "nr_hugepages", NULL, &reserved) ||
        !xb_sysfs_number(folder.text, "free_hugepages", NULL, &spare))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "this kernel offers no %s pages: there is no %s/nr_hugepages",
                       xb_size_words(page_bytes).text, folder.text);
    if (needed <= spare)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   "too few %s pages are free (%" PRIu64 " of %" PRIu64 "): as root, write %" PRIu64
                   " to %s/nr_hugepages",
                   xb_size_words(page_bytes).text, spare, needed, reserved + needed - spare,
                   folder.text);
}

xb_status xb_lock_range(void *pages, size_t length, uint64_t later, xb_error *error)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    uint64_t held = 0;

    /* Not mlock, which the sanitizers replace with a call that does nothing. */
    if (mlock2(pages, length, 0) == 0)
        return XB_OK;

    const int cause = errno;

    getrlimit(RLIMIT_MEMLOCK, &limit);
    xb_sysfs_number("/proc/self", "status", "VmLck", &held);
    if (held + length <= limit.rlim_cur)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "cannot lock its pages: %s", strerror(cause));

    const uint64_t needed = held + length + later;

    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   "cannot lock its pages: raise RLIMIT_MEMLOCK from %s to %s (ulimit -l %" PRIu64
                   ")",
                   xb_size_words(limit.rlim_cur).text, xb_size_words(needed).text, needed >> 10);
}
