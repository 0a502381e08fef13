/* What the kernel says a mapping is made of. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/pages/pages.h"
#include "machine/sysfs.h"

#define THP_FOLDER "/sys/kernel/mm/transparent_hugepage"

/* One entry of smaps, in bytes. */
struct area {
    uint64_t size;
    uint64_t page;
    uint64_t transparent;
    bool reserved; /* made of reserved huge pages */
    bool locked;
};

static void read_size(const char *line, const char *key, uint64_t *bytes)
{
    if (strncmp(line, key, strlen(key)) == 0)
        *bytes = strtoull(line + strlen(key), NULL, 10) << 10;
}

static void read_field(const char *line, struct area *area)
{
    read_size(line, "Size:", &area->size);
    read_size(line, "KernelPageSize:", &area->page);
    read_size(line, "AnonHugePages:", &area->transparent);
    if (strncmp(line, "VmFlags:", strlen("VmFlags:")) == 0) {
        area->reserved = strstr(line, " ht") != NULL;
        area->locked = strstr(line, " lo") != NULL;
    }
}

/* Zeroed if the kernel does not tell. */
static struct area find_area(uintptr_t address)
{
    FILE *file = fopen("/proc/self/smaps", "re");
    struct area area = {0};
    bool inside = false;
    char *line = NULL;
    size_t capacity = 0;

    if (!file)
        return area;
    while (getline(&line, &capacity, file) > 0) {
        char *after;
        const uint64_t start = strtoull(line, &after, 16);
        const bool is_heading = *after == '-';

        if (is_heading && inside)
            break;
        if (is_heading)
            inside = start <= address && address < strtoull(after + 1, NULL, 16);
        else if (inside)
            read_field(line, &area);
    }
    free(line);
    fclose(file);
    return area;
}

static struct xb_pages_found summarise(const struct area *area)
{
    struct xb_pages_found found = {
        .page_bytes = area->page,
        .huge_fraction = area->reserved ? 1 : (double)area->transparent / (double)area->size,
        /* Reserved pages are never swapped, and the kernel does not mark them as locked. */
        .locked = area->locked || area->reserved,
    };

    if (!area->reserved && found.huge_fraction > 0.5) {
        found.page_bytes = 2 << 20;
        xb_sysfs_number(THP_FOLDER, "hpage_pmd_size", NULL, &found.page_bytes);
    }
    return found;
}

struct xb_pages_found xb_pages_inspect(const void *address, struct xb_paging asked,
                                       const char *name, struct xb_notes *notes)
{
    if (!xb_paging_is_set(asked))
        return (struct xb_pages_found){0};

    const struct area area = find_area((uintptr_t)address);

    if (area.size == 0 || area.page == 0) {
        xb_note(notes, "the pages obtained could not be checked: /proc/self/smaps does not tell");
        return (struct xb_pages_found){0};
    }

    const struct xb_pages_found found = summarise(&area);

    if (asked.kind >= XB_PAGES_TRANSPARENT && found.huge_fraction < 1)
        xb_note(notes,
                "%s has only %d%% of its memory in huge pages: free memory is fragmented, or "
                "they are switched off (see " THP_FOLDER "/enabled)",
                name, (int)floor(found.huge_fraction * 100));
    if (asked.kind == XB_PAGES_SMALL && found.huge_fraction > 0)
        xb_note(notes, "%s has %d%% of its memory in huge pages, though small ones were asked for",
                name, (int)ceil(found.huge_fraction * 100));
    if (asked.locked && !found.locked)
        xb_note(notes, "%s is not shown as locked, though the kernel accepted mlock", name);
    return found;
}
