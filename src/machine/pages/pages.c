#include "machine/pages/pages.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/number.h"
#include "machine/resources.h"
#include "machine/sysfs.h"

/* The size of a page of this kind if an administrator must reserve it; otherwise 0. */
static size_t reserved_page_bytes(struct xb_paging paging)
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

/* Checks that the node has enough free reserved pages for this request and those to follow. */
static xb_status check_reserved_pages(const struct xb_machine *machine,
                                      const struct xb_page_request *request, xb_error *error)
{
    const size_t page_bytes = reserved_page_bytes(request->paging);

    if (page_bytes == 0)
        return XB_OK;

    const struct xb_path folder = pool_folder(machine, request->node, page_bytes);
    const uint64_t needed =
        (xb_pages_length(request->bytes, request->paging) + request->upcoming_on_node) / page_bytes;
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

xb_status xb_lock_range(void *pages, size_t length, uint64_t upcoming, xb_error *error)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    uint64_t held = 0;

    /* The sanitizers replace mlock with a call that does nothing, but leave mlock2 alone. */
    if (mlock2(pages, length, 0) == 0)
        return XB_OK;

    const int cause = errno;

    getrlimit(RLIMIT_MEMLOCK, &limit);
    xb_sysfs_number("/proc/self", "status", "VmLck", &held);
    if (held + length <= limit.rlim_cur)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "cannot lock its pages: %s", strerror(cause));

    const uint64_t needed = held + length + upcoming;

    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   "cannot lock its pages: raise RLIMIT_MEMLOCK from %s to %s (ulimit -l %" PRIu64
                   ")",
                   xb_size_words(limit.rlim_cur).text, xb_size_words(needed).text, needed >> 10);
}

/* Linux 5.14 has it; older C libraries do not name it. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

struct mapping {
    char *start;
    size_t bytes; /* as asked for */
    size_t length;
    struct xb_node_name node;
};

static xb_status cannot_allocate(const struct mapping *mapping, int cause, xb_error *error)
{
    return XB_FAIL(error, XB_ERROR_MEMORY, "cannot allocate %s on %s: %s",
                   xb_size_words(mapping->bytes).text, mapping->node.text, strerror(cause));
}

xb_status xb_pages_check_available(const struct xb_machine *machine, int node, size_t bytes,
                                   xb_error *error)
{
    XB_TRY(xb_policy_check_node(machine, node, error));

    const bool bound = machine->nodes_are_real && xb_policy_refusal() == 0;
    const struct {
        uint64_t available;
        const char *where;
    } limits[] = {
        {xb_available_in_cgroup(""), "under this process's cgroup memory limit"},
        {xb_available_on_host(""), "on this host"},
        {bound ? xb_available_on_node("", machine->nodes[node].id) : XB_AVAILABLE_UNKNOWN,
         "on that node"},
    };
    size_t tightest = 0;

    for (size_t i = 1; i < XB_COUNT(limits); i++)
        if (limits[i].available < limits[tightest].available)
            tightest = i;
    if (bytes <= limits[tightest].available)
        return XB_OK;
    xb_error_set(error, XB_ERROR_MEMORY, "cannot allocate %s on %s: only %s is available %s",
                 xb_size_words(bytes).text, xb_node_name(machine, node).text,
                 xb_size_words(limits[tightest].available).text, limits[tightest].where);
    xb_error_hint(error, "use a smaller size, or fewer transfers in one test");
    return XB_ERROR_MEMORY;
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t xb_pages_alignment(size_t bytes, struct xb_paging paging)
{
    if (reserved_page_bytes(paging) > 0)
        return reserved_page_bytes(paging);
    if (paging.kind == XB_PAGES_DEFAULT)
        return bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : page_bytes();
    return paging.kind == XB_PAGES_TRANSPARENT ? HUGE_PAGE_BYTES : page_bytes();
}

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

size_t xb_pages_length(size_t bytes, struct xb_paging paging)
{
    return round_up(XB_GREATER(bytes, 1), xb_pages_alignment(bytes, paging));
}

/* A guard page on each side stops the kernel from merging two buffers into one smaps entry. */
static size_t guard_bytes(struct xb_paging paging)
{
    return xb_paging_is_set(paging) && reserved_page_bytes(paging) == 0 ? page_bytes() : 0;
}

/* mmap aligns only to a small page, so this maps more and trims it. Failure is NULL, with errno. */
static char *map_aligned(size_t length, size_t alignment, size_t guard)
{
    const size_t slack = alignment - page_bytes();
    const size_t kept = length + 2 * guard;
    char *raw = mmap(NULL, kept + slack, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (raw == MAP_FAILED)
        return NULL;

    const size_t head = round_up((uintptr_t)raw + guard, alignment) - guard - (uintptr_t)raw;

    if (head > 0)
        munmap(raw, head);
    if (head < slack)
        munmap(raw + head + kept, slack - head);
    if (mprotect(raw + head + guard, length, PROT_READ | PROT_WRITE) == 0)
        return raw + head + guard;
    munmap(raw + head, kept);
    return NULL;
}

static xb_status map_ordinary(const struct xb_machine *machine,
                              const struct xb_page_request *request, struct mapping *mapping,
                              xb_error *error)
{
    const size_t alignment = xb_pages_alignment(request->bytes, request->paging);

    XB_TRY(xb_pages_check_available(machine, request->node, request->bytes, error));
    mapping->start = map_aligned(mapping->length, alignment, guard_bytes(request->paging));
    if (!mapping->start)
        return cannot_allocate(mapping, errno, error);
    /* This is only advice, so a failure is ignored: small pages serve if there are no huge ones. */
    if (alignment == HUGE_PAGE_BYTES)
        madvise(mapping->start, mapping->length, MADV_HUGEPAGE);
    if (request->paging.kind == XB_PAGES_SMALL)
        madvise(mapping->start, mapping->length, MADV_NOHUGEPAGE);
    return XB_OK;
}

static xb_status map_reserved(const struct xb_machine *machine,
                              const struct xb_page_request *request, size_t page,
                              struct mapping *mapping, xb_error *error)
{
    const int size_flag = __builtin_ctzll(page) << MAP_HUGE_SHIFT;

    XB_TRY(xb_policy_check_node(machine, request->node, error));
    XB_TRY(check_reserved_pages(machine, request, error));
    mapping->start = mmap(NULL, mapping->length, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | size_flag, -1, 0);
    if (mapping->start != MAP_FAILED)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   "%s has free %s pages, but the kernel refused them (%s): raise the node's "
                   "nr_hugepages by %zu, or the cgroup's hugetlb limit",
                   mapping->node.text, xb_size_words(page).text, strerror(errno),
                   mapping->length / page);
}

static xb_status populate(void *context, xb_error *error)
{
    const struct mapping *mapping = context;
    volatile char *bytes = mapping->start;
    const size_t step = page_bytes();

    if (madvise(mapping->start, mapping->length, MADV_POPULATE_WRITE) == 0)
        return XB_OK;
    if (errno == ENOMEM || errno == EFAULT || errno == EHWPOISON)
        return cannot_allocate(mapping, errno, error);
    /* Any other answer means that the kernel lacks or forbids the call. */
    for (size_t offset = 0; offset < mapping->length; offset += step)
        bytes[offset] = 0;
    return XB_OK;
}

xb_status xb_pages_map_as(const struct xb_machine *machine, const struct xb_page_request *request,
                          void **pages, xb_error *error)
{
    const int node = request->node;
    const size_t reserved = reserved_page_bytes(request->paging);
    struct mapping mapping = {.bytes = request->bytes,
                              .length = xb_pages_length(request->bytes, request->paging),
                              .node = xb_node_name(machine, node)};

    XB_TRY(reserved ? map_reserved(machine, request, reserved, &mapping, error)
                    : map_ordinary(machine, request, &mapping, error));

    xb_status status = xb_policy_bind(machine, node, mapping.start, mapping.length, error);

    if (status == XB_OK)
        status = xb_pages_with_policy(machine, node, populate, &mapping, error);
    /* Reserved pages are never swapped, so they need no lock and no allowance for one. */
    if (status == XB_OK && request->paging.locked && !reserved)
        status = xb_lock_range(mapping.start, mapping.length, request->upcoming, error);
    if (status == XB_OK)
        *pages = mapping.start;
    else
        xb_pages_unmap_as(mapping.start, request->bytes, request->paging);
    return status;
}

void xb_pages_unmap_as(void *pages, size_t bytes, struct xb_paging paging)
{
    const size_t guard = guard_bytes(paging);

    if (pages)
        munmap((char *)pages - guard, xb_pages_length(bytes, paging) + 2 * guard);
}
