/* The kinds of memory, and what each can do. Code asks for a capability rather than for a kind. */
#ifndef XB_MODEL_MEMORIES_H
#define XB_MODEL_MEMORIES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* Transfers move float32 words. */
#define XB_WORD_BYTES 4

/* What a memory or an executor belongs to. No class is 0, so a row cannot get one by omission. */
enum xb_device_class {
    XB_DEVICE_NODE = 1, /* a NUMA node */
    XB_DEVICE_GPU,
    XB_DEVICE_NIC,
    XB_DEVICE_RANK,    /* the process as a whole; its only index is 0 */
    XB_DEVICE_STORAGE, /* a path of the `storage_paths` setting */
};

enum xb_memory_kind {
    XB_MEMORY_PINNED,
    XB_MEMORY_PINNED_COHERENT,
    XB_MEMORY_PINNED_NONCOHERENT,
    XB_MEMORY_PINNED_UNCACHED,
    XB_MEMORY_UNPINNED,
    XB_MEMORY_PINNED_NEAR_GPU,
    XB_MEMORY_DEVICE,
    XB_MEMORY_DEVICE_FINE,
    XB_MEMORY_DEVICE_UNCACHED,
    XB_MEMORY_MANAGED,
    XB_MEMORY_STORAGE,
    XB_MEMORY_KINDS
};

enum xb_memory_capability {
    XB_MEMORY_IS_PAGEABLE = 1 << 0, /* host pages that no GPU runtime has pinned */
    XB_MEMORY_MIGRATES = 1 << 1,    /* its pages move to the CPU or GPU that uses them */
    XB_MEMORY_HAS_FLAGS = 1 << 2,   /* a GPU runtime gives it a special coherence or caching */
    XB_MEMORY_EXPORTS = 1 << 3,     /* another process can map it, by IPC or over a fabric */
};

struct xb_memory_class {
    const char *description;
    char letter;
    enum xb_device_class device;     /* where it lies */
    enum xb_device_class indexed_by; /* what its index counts */
    unsigned capabilities;           /* enum xb_memory_capability */
};

struct xb_memory {
    enum xb_memory_kind kind;
    int index;
};

/* Returned by value, so that it can stand in a printf argument list as xb_memory_name(m).text. */
struct xb_name {
    char text[32];
};

const struct xb_memory_class *xb_memory_class(enum xb_memory_kind kind);

/* Whether it has all of those capabilities. */
static inline bool xb_memory_has(enum xb_memory_kind kind, unsigned capabilities)
{
    return (xb_memory_class(kind)->capabilities & capabilities) == capabilities;
}

/* Ask for the one that is meant: a memory that is not on the host need not be on a GPU. */
static inline bool xb_memory_on_host(enum xb_memory_kind kind)
{
    return xb_memory_class(kind)->device == XB_DEVICE_NODE;
}

static inline bool xb_memory_on_gpu(enum xb_memory_kind kind)
{
    return xb_memory_class(kind)->device == XB_DEVICE_GPU;
}

static inline bool xb_memory_on_storage(enum xb_memory_kind kind)
{
    return xb_memory_class(kind)->device == XB_DEVICE_STORAGE;
}

/* True of GPU memory apart from managed memory, whose pages may be anywhere. */
static inline bool xb_memory_stays_on_gpu(enum xb_memory_kind kind)
{
    return xb_memory_on_gpu(kind) && !xb_memory_has(kind, XB_MEMORY_MIGRATES);
}

/* Takes a canonical letter, in either case. False for any other character. */
bool xb_memory_kind_from_letter(char letter, enum xb_memory_kind *kind);

/*
 * Plans and results always have our own letters. Messages have those of the dialect in force.
 * TransferBench's differ only in U for uncached device memory.
 */
enum xb_letters { XB_OWN_LETTERS, XB_TRANSFERBENCH_LETTERS };

char xb_memory_letter(enum xb_memory_kind kind, enum xb_letters letters);
struct xb_name xb_spell_memory(struct xb_memory memory, enum xb_letters letters); /* "G0" */

/* In our own letters. A message that may be about a GPU's memory needs xb_spell_memory instead. */
static inline struct xb_name xb_memory_name(struct xb_memory memory)
{
    return xb_spell_memory(memory, XB_OWN_LETTERS);
}

/* Appends routes that are in our own letters, respelled. They must not be mixed with prose. */
void xb_print_respelled(struct xb_text *text, const char *routes, enum xb_letters letters);

#endif
