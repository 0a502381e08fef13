#include "model/executors.h"

#include "base/text.h"
#include "base/typed.h"
#include "model/rdma.h"
#include "model/storage.h"

static const struct xb_executor_class classes[] = {
    [XB_EXECUTOR_CPU] = {.letter = 'C',
                         .description = "CPU threads",
                         .subject = "a CPU executor",
                         .abbreviation = "CPU",
                         .sub_executor = "thread",
                         .device = XB_DEVICE_NODE,
                         .runner = XB_RUNNER_CPU,
                         .capabilities = XB_CAP_COMPUTE | XB_CAP_THREADS | XB_CAP_CPU_CACHES,
                         .sub_index = XB_SUB_INDEX_IGNORED,
                         .max_sub_executors = XB_MAX_TEST_THREADS},
    [XB_EXECUTOR_GPU] = {.letter = 'G',
                         .description = "GPU kernel",
                         .subject = "a GPU kernel",
                         .abbreviation = "GPU",
                         .sub_executor = "block",
                         .device = XB_DEVICE_GPU,
                         .runner = XB_RUNNER_GPU,
                         .capabilities = XB_CAP_COMPUTE | XB_CAP_BLOCKS,
                         .sub_index = XB_SUB_INDEX_XCC,
                         .max_sub_executors = XB_MAX_SUB_EXECUTORS},
    [XB_EXECUTOR_DMA] = {.letter = 'D',
                         .description = "DMA",
                         .subject = "DMA",
                         .abbreviation = "DMA",
                         .sub_executor = "stream",
                         .device = XB_DEVICE_GPU,
                         .runner = XB_RUNNER_GPU,
                         .capabilities = XB_CAP_DMA | XB_CAP_STREAMS,
                         .sub_index = XB_SUB_INDEX_DMA_ENGINE,
                         .max_sub_executors = 256},
    [XB_EXECUTOR_BATCH] = {.letter = 'B',
                           .description = "batched DMA",
                           .subject = "batched DMA",
                           .abbreviation = "BMA",
                           .sub_executor = "item",
                           .device = XB_DEVICE_GPU,
                           .runner = XB_RUNNER_GPU,
                           .capabilities = XB_CAP_DMA | XB_CAP_BATCHED,
                           .max_sub_executors = 256},
    [XB_EXECUTOR_BULK] = {.letter = 'T',
                          .description = "bulk copies",
                          .subject = "a bulk copy",
                          .abbreviation = "TDM",
                          .sub_executor = "block",
                          .device = XB_DEVICE_GPU,
                          .runner = XB_RUNNER_GPU,
                          .capabilities = XB_CAP_BLOCKS | XB_CAP_BULK,
                          .max_sub_executors = XB_MAX_SUB_EXECUTORS},
    [XB_EXECUTOR_MPI] = {.letter = 'M',
                         .description = "MPI",
                         .subject = "MPI",
                         .abbreviation = "MPI",
                         .sub_executor = "message",
                         .device = XB_DEVICE_RANK,
                         .runner = XB_RUNNER_MPI,
                         .capabilities = XB_CAP_NETWORK | XB_CAP_CPU_CACHES,
                         .max_sub_executors = 256},
    [XB_EXECUTOR_NIC] = {.letter = 'I',
                         .description = "RDMA",
                         .subject = "RDMA",
                         .abbreviation = "NIC",
                         .sub_executor = "queue pair",
                         .device = XB_DEVICE_NIC,
                         .runner = XB_RUNNER_RDMA,
                         .capabilities = XB_CAP_NETWORK,
                         .sub_index = XB_SUB_INDEX_REMOTE_NIC,
                         .max_sub_executors = XB_MOST_QUEUE_PAIRS},
    [XB_EXECUTOR_FILE] = {.letter = 'F',
                          .description = "storage I/O",
                          .subject = "storage I/O",
                          .abbreviation = "FIO",
                          .sub_executor = "thread",
                          .device = XB_DEVICE_STORAGE,
                          .runner = XB_RUNNER_STORAGE,
                          .capabilities = XB_CAP_FILE_IO,
                          .max_sub_executors = XB_MOST_IO_THREADS},
};

_Static_assert(XB_COUNT(classes) == XB_EXECUTOR_KINDS, "each kind of executor needs a row");

const struct xb_executor_class *xb_executor_class(enum xb_executor_kind kind)
{
    return &classes[kind];
}

bool xb_executor_kind_from_letter(char letter, enum xb_executor_kind *kind)
{
    for (int k = 0; k < XB_EXECUTOR_KINDS; k++) {
        if (xb_typed_fold(letter) == xb_typed_fold(classes[k].letter)) {
            *kind = (enum xb_executor_kind)k;
            return true;
        }
    }
    return false;
}

struct xb_name xb_executor_name(struct xb_executor executor)
{
    const char letter = classes[executor.kind].letter;
    struct xb_name name;

    if (executor.sub_index == XB_NO_SUB_INDEX)
        xb_format(name.text, sizeof name.text, "%c%d", letter, executor.index);
    else
        xb_format(name.text, sizeof name.text, "%c%d.%d", letter, executor.index,
                  executor.sub_index);
    return name;
}
