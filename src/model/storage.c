#include "model/storage.h"

#include <stddef.h>

const char *const xb_storage_kind_names[] = {"folder", "new_file", "file", "block_device", NULL};
const char *const xb_medium_names[] = {"block_device", "memory", "other", NULL};
const char *const xb_io_order_names[] = {"default", "sequential", "random", NULL};
const char *const xb_io_engine_names[] = {"io_uring", "threads", "library", NULL};
const char *const xb_data_path_names[] = {"host",    "direct", "fallback", "mixed",
                                          "unknown", "staged", NULL};
