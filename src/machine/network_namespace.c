#include "machine/network_namespace.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/sysfs.h"

/* A line of /proc/net/dev has a name, a colon, 8 counts of receiving, and then the bytes sent. */
enum { COUNTS_OF_RECEIVING = 8 };

uint64_t xb_network_namespace(void)
{
    struct stat file;

    return stat("/proc/self/ns/net", &file) == 0 ? file.st_ino : 0;
}

uint64_t xb_interface_bytes_sent(void)
{
    struct xb_text text = {0};
    char *rest = xb_sysfs_read("/proc/self/net", "dev", &text) ? text.data : NULL;
    uint64_t sum = 0;

    while (rest) {
        char *counts = strsep(&rest, "\n");
        const char *name = strsep(&counts, ":");

        if (!counts || strcmp(name + strspn(name, " "), "lo") == 0)
            continue;
        for (int c = 0; c < COUNTS_OF_RECEIVING; c++)
            (void)strtoull(counts, &counts, 10);
        sum += strtoull(counts, NULL, 10);
    }
    xb_text_free(&text);
    return sum;
}
