#include "model/vocabulary.h"

#include "base/text.h"

static const struct xb_memory_class memories[XB_MEMORY_KINDS] = {
    [XB_MEMORY_PINNED] = {"pinned host memory", 'C', .on_host = true},
    [XB_MEMORY_PINNED_COHERENT] = {"coherent pinned host memory", 'B', .on_host = true},
    [XB_MEMORY_PINNED_NONCOHERENT] = {"non-coherent pinned host memory", 'D', .on_host = true},
    [XB_MEMORY_PINNED_UNCACHED] = {"uncached pinned host memory", 'K', .on_host = true},
    [XB_MEMORY_UNPINNED] = {"unpinned host memory", 'H', .on_host = true},
    [XB_MEMORY_PINNED_NEAR_GPU] = {"pinned host memory nearest a GPU", 'P', .on_host = true,
                                   .indexed_by_gpu = true},
    [XB_MEMORY_DEVICE] = {"device memory", 'G', .indexed_by_gpu = true},
    [XB_MEMORY_DEVICE_FINE] = {"fine-grained device memory", 'F', .indexed_by_gpu = true},
    [XB_MEMORY_DEVICE_UNCACHED] = {"uncached device memory", 'X', .indexed_by_gpu = true},
    [XB_MEMORY_MANAGED] = {"managed memory", 'M', .indexed_by_gpu = true},
};

static const struct xb_executor_class executors[XB_EXECUTOR_KINDS] = {
    [XB_EXECUTOR_CPU] = {"CPU threads", "thread", 'C', .indexed_by_gpu = false},
    [XB_EXECUTOR_GPU] = {"GPU kernel", "block", 'G', .indexed_by_gpu = true},
    [XB_EXECUTOR_DMA] = {"DMA", "stream", 'D', .indexed_by_gpu = true},
    [XB_EXECUTOR_BATCH] = {"batched DMA", "item", 'B', .indexed_by_gpu = true},
    [XB_EXECUTOR_BULK] = {"bulk copies", "block", 'T', .indexed_by_gpu = true},
    [XB_EXECUTOR_MPI] = {"MPI", "message", 'M', .indexed_by_gpu = false},
    [XB_EXECUTOR_NIC] = {"RDMA", "queue pair", 'I', .indexed_by_gpu = false},
};

const struct xb_memory_class *xb_memory_class(enum xb_memory_kind kind)
{
    return &memories[kind];
}

const struct xb_executor_class *xb_executor_class(enum xb_executor_kind kind)
{
    return &executors[kind];
}

enum xb_shape xb_shape_of(uint32_t source_count, uint32_t destination_count)
{
    if (source_count == 0)
        return XB_SHAPE_FILL;
    if (destination_count == 0)
        return XB_SHAPE_READ;
    if (source_count > 1)
        return XB_SHAPE_SUM;
    return destination_count > 1 ? XB_SHAPE_BROADCAST : XB_SHAPE_COPY;
}

const char *xb_shape_name(enum xb_shape shape)
{
    static const char *const names[] = {
        [XB_SHAPE_FILL] = "fill",           [XB_SHAPE_READ] = "read", [XB_SHAPE_COPY] = "copy",
        [XB_SHAPE_BROADCAST] = "broadcast", [XB_SHAPE_SUM] = "sum",
    };

    return names[shape];
}

/* Not toupper, whose answer depends on the caller's locale. */
static bool is_letter(char typed, char capital)
{
    return typed == capital || typed == capital - 'A' + 'a';
}

bool xb_memory_kind_from_letter(char letter, enum xb_memory_kind *kind)
{
    for (int k = 0; k < XB_MEMORY_KINDS; k++) {
        if (is_letter(letter, memories[k].letter)) {
            *kind = (enum xb_memory_kind)k;
            return true;
        }
    }
    return false;
}

bool xb_executor_kind_from_letter(char letter, enum xb_executor_kind *kind)
{
    for (int k = 0; k < XB_EXECUTOR_KINDS; k++) {
        if (is_letter(letter, executors[k].letter)) {
            *kind = (enum xb_executor_kind)k;
            return true;
        }
    }
    return false;
}

struct xb_name xb_memory_name(struct xb_memory memory)
{
    struct xb_name name;

    xb_format(name.text, sizeof name.text, "%c%d", memories[memory.kind].letter, memory.index);
    return name;
}

struct xb_name xb_executor_name(struct xb_executor executor)
{
    const char letter = executors[executor.kind].letter;
    struct xb_name name;

    if (executor.sub_index == XB_NO_SUB_INDEX)
        xb_format(name.text, sizeof name.text, "%c%d", letter, executor.index);
    else
        xb_format(name.text, sizeof name.text, "%c%d.%d", letter, executor.index,
                  executor.sub_index);
    return name;
}
