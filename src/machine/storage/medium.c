/* Finding what really holds a path's data, through overlays, loop devices and device stacks. */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "machine/storage/storage.h"

/* Inside a container, a layer's path may lead back to the layer above it. */
enum { MOST_LAYERS = 8 };

static struct xb_backing backing_of(int descriptor, int layers);

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* NOLINTBEGIN(misc-no-recursion): MOST_LAYERS bounds paths, and device stacks have no cycles. */
static struct xb_backing backing_of_path(const char *path, int layers)
{
    const int descriptor = layers < MOST_LAYERS ? open(path, O_PATH | O_CLOEXEC) : -1;

    if (descriptor < 0)
        return (struct xb_backing){.medium = XB_MEDIUM_OTHER};

    const struct xb_backing backing = backing_of(descriptor, layers + 1);

    close(descriptor);
    return backing;
}

/* The last component of the path, once its links are resolved. */
static struct xb_path real_name(const char *path)
{
    char *real = realpath(path, NULL);
    const struct xb_path name = xb_path("%s", real ? basename(real) : "");

    free(real);
    return name;
}

/* `folder` is a block device's, in sysfs. One member in memory inflates the rate of a stack. */
static enum xb_medium medium_of_device(const char *folder, int layers)
{
    const struct xb_path name = real_name(folder);
    enum xb_medium medium = XB_MEDIUM_BLOCK_DEVICE;
    uint64_t is_set = 0;
    glob_t members = {0};

    if (xb_sysfs_exists(folder, "partition"))
        return medium_of_device(xb_path("%s/..", folder).text, layers);
    if (starts_with(name.text, "ram") || starts_with(name.text, "zram") ||
        starts_with(name.text, "nullb"))
        return XB_MEDIUM_MEMORY;
    /* Without direct I/O, the page cache of its backing file serves a loop device. */
    if (xb_sysfs_number(folder, "loop/dio", NULL, &is_set))
        return is_set
                   ? backing_of_path(xb_sysfs_line(folder, "loop/backing_file", NULL).text, layers)
                         .medium
                   : XB_MEDIUM_MEMORY;
    /* A file system on persistent memory may bypass the block layer. */
    if (xb_sysfs_number(folder, "queue/dax", NULL, &is_set) && is_set)
        return XB_MEDIUM_OTHER;
    glob(xb_path("%s/slaves/*", folder).text, 0, NULL, &members);
    for (size_t m = 0; m < members.gl_pathc && medium == XB_MEDIUM_BLOCK_DEVICE; m++)
        medium = medium_of_device(members.gl_pathv[m], layers);
    globfree(&members);
    return medium;
}

static struct xb_backing backing_of_device(dev_t device, int layers)
{
    const struct xb_path folder = xb_path("/sys/dev/block/%u:%u", major(device), minor(device));

    return (struct xb_backing){medium_of_device(folder.text, layers),
                               .device = real_name(folder.text)};
}

struct mount {
    struct xb_path type;
    struct xb_path source;
    struct xb_path upper_folder; /* of an overlay */
};

/* Copies a field of mountinfo up to one of `ends`, and decodes its escapes, such as \040. */
static struct xb_path mount_field(const char *text, const char *ends)
{
    struct xb_path field = {""};

    for (size_t f = 0; *text && !strchr(ends, *text) && f + 1 < sizeof field.text; f++) {
        if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
            field.text[f] = (char)((text[1] - '0') * 64 + (text[2] - '0') * 8 + text[3] - '0');
            text += 4;
        } else {
            field.text[f] = *text++;
        }
    }
    return field;
}

/* A line of mountinfo starts with the mount's id, and ends with " - type source options". */
static struct mount mount_of(int descriptor)
{
    struct mount mount = {0};
    struct xb_text text = {0};
    uint64_t id = 0;

    xb_sysfs_number("/proc/self/fdinfo", xb_path("%d", descriptor).text, "mnt_id", &id);
    xb_sysfs_read("/proc/self", "mountinfo", &text);

    char *rest = text.data;
    const char *line;

    while ((line = strsep(&rest, "\n")) && strtoull(line, NULL, 10) != id)
        continue;

    const char *type = line ? strstr(line, " - ") : NULL;
    const char *source = type ? strchr(type + strlen(" - "), ' ') : NULL;
    const char *upper = source ? strstr(source, ",upperdir=") : NULL;

    if (source) {
        mount.type = mount_field(type + strlen(" - "), " ");
        mount.source = mount_field(source + 1, " ");
    }
    if (upper)
        mount.upper_folder = mount_field(upper + strlen(",upperdir="), ",");
    xb_text_free(&text);
    return mount;
}

static bool is_in_memory(const char *type)
{
    static const char *const types[] = {"tmpfs", "ramfs", "devtmpfs", "rootfs"};

    for (size_t t = 0; t < XB_COUNT(types); t++)
        if (strcmp(type, types[t]) == 0)
            return true;
    return false;
}

/*
 * An overlay reports the size of its upper layer. A folder of another size is not that layer, but
 * has the same name in this process's view of the mounts.
 */
static bool is_upper_layer(int descriptor, const char *folder)
{
    struct statvfs overlay;
    struct statvfs upper;

    return fstatvfs(descriptor, &overlay) == 0 && statvfs(folder, &upper) == 0 &&
           overlay.f_blocks == upper.f_blocks;
}

static struct xb_backing backing_of_mount(const struct mount *mount, int descriptor,
                                          const struct stat *status, int layers)
{
    const char *type = mount->type.text;

    if (is_in_memory(type))
        return (struct xb_backing){.medium = XB_MEDIUM_MEMORY};
    /* btrfs gives each subvolume a device number of its own, so only the mount names the drive. */
    if (strcmp(type, "btrfs") == 0)
        return backing_of_path(mount->source.text, layers);
    if (strcmp(type, "overlay") == 0 && is_upper_layer(descriptor, mount->upper_folder.text)) {
        const struct xb_backing upper = backing_of_path(mount->upper_folder.text, layers);

        /* A file that has data may lie in any layer. */
        if (S_ISDIR(status->st_mode) || status->st_size == 0 || upper.medium == XB_MEDIUM_MEMORY)
            return upper;
    }
    /* The requests of a FUSE daemon are not counted as this process's. */
    if (major(status->st_dev) == 0 || starts_with(type, "fuse") || strcmp(type, "overlay") == 0)
        return (struct xb_backing){.medium = XB_MEDIUM_OTHER};
    return backing_of_device(status->st_dev, layers);
}

static struct xb_backing backing_of(int descriptor, int layers)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0)
        return (struct xb_backing){.medium = XB_MEDIUM_OTHER};
    if (S_ISBLK(status.st_mode))
        return backing_of_device(status.st_rdev, layers);

    const struct mount mount = mount_of(descriptor);
    struct xb_backing backing = backing_of_mount(&mount, descriptor, &status, layers);

    backing.file_system = mount.type;
    return backing;
}
/* NOLINTEND(misc-no-recursion) */

struct xb_backing xb_backing_of(int descriptor)
{
    return backing_of(descriptor, 0);
}
