/*
 * The paths of memory S: what each is, whether a test fits on it, and how to open it without harm.
 * Only the functions that take a limit create or change anything, and they keep to it as in call.h.
 */
#ifndef XB_MACHINE_STORAGE_STORAGE_H
#define XB_MACHINE_STORAGE_STORAGE_H

#include <sys/stat.h>

#include "base/sysfs.h"
#include "machine/machine.h"
#include "machine/storage/call.h"

/* ---- paths.c ---- */

/* Describes each path. A bad path gets a `problem`, so only a lack of memory is an error. */
xb_status xb_machine_add_storage(struct xb_machine *machine,
                                 const struct xb_storage_settings *settings, xb_error *error);

/* Puts "S0 (/mnt/nvme): " before the message, and returns its status. */
xb_status xb_storage_error_context(const struct xb_machine *machine, int index, xb_error *error);

/* ---- medium.c ---- */

struct xb_backing {
    enum xb_medium medium;
    struct xb_path file_system; /* empty for a block device */
    struct xb_path device;      /* empty if there is none, or it is not known */
};

/* Finds what holds the folder, file or block device that is open, perhaps only with O_PATH. */
struct xb_backing xb_backing_of(int descriptor);

/* ---- open.c: a path that may not be used is XB_ERROR_UNAVAILABLE ---- */

struct xb_file_id xb_file_id_of(const struct stat *status);
bool xb_is_same_file(struct xb_file_id a, struct xb_file_id b);

/*
 * Opens the path with O_PATH, or its folder if the path was absent. That neither blocks nor reaches
 * a driver. Returns -1, with errno set, on failure.
 */
int xb_storage_locate(const struct xb_storage *storage);

/* The same, but it also fails if the path no longer leads to the file that was described. */
xb_status xb_storage_find(const struct xb_storage *storage, int *located, xb_error *error);

/* Opens the file that `descriptor` has open once more, whatever has become of its name. */
int xb_reopen(int descriptor, int flags);

/* Fails as xb_storage_find does, and if the path's file system does not answer. */
xb_status xb_storage_probe(const struct xb_storage *storage, struct xb_call_limit limit,
                           xb_error *error);

/*
 * Opens and locks what a test is to use, for writing only if the storage is writable. Fails as
 * xb_storage_find does, and if a new file is no longer empty.
 */
xb_status xb_storage_open(const struct xb_storage *storage, struct xb_open_file *file,
                          struct xb_call_limit limit, xb_error *error);

/* Writes the file's changes to the drive, and drops its pages from the page cache. */
xb_status xb_storage_flush(const struct xb_storage *storage, int descriptor,
                           struct xb_call_limit limit, xb_error *error);

/* On success, the space of a folder's file is free. The descriptor is gone either way. */
xb_status xb_storage_close(const struct xb_storage *storage, int descriptor,
                           struct xb_call_limit limit, xb_error *error);

/* ---- space.c ---- */

/* The bytes that one test uses of each path, from its start. Starts zeroed. */
struct xb_storage_demand {
    uint64_t bytes[XB_MAX_STORAGE_PATHS];
};

/* Adds a region to a path, after its other regions, and returns the region's offset. */
uint64_t xb_storage_add_region(struct xb_storage_demand *demand, int index, uint64_t bytes);

/*
 * Returns XB_ERROR_UNAVAILABLE if a file system has too little free space, or if what cannot grow
 * is too small or has holes. No path that is used may have a `problem`.
 */
xb_status xb_storage_check_space(const struct xb_machine *machine,
                                 const struct xb_storage_demand *demand, xb_error *error);

/* The part of that check for a path that cannot grow, and that is open. */
xb_status xb_storage_check_length(const struct xb_storage *storage, int descriptor, uint64_t bytes,
                                  struct xb_call_limit limit, xb_error *error);

/* Gives a writable file the blocks for its first `bytes`. It never gets shorter than it was. */
xb_status xb_storage_allocate(const struct xb_storage *storage, int descriptor, uint64_t bytes,
                              struct xb_call_limit limit, xb_error *error);

#endif
