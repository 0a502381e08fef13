version: 1
description: |
  A drive's rates and latency, to host memory and to each GPU.
  Each path of `--storage-paths` is written and then read. A folder is the usual path, and nothing
  is left in it. A file that holds data, or a block device, is only read. It needs no GPU.
help:
  question: links
  keywords: storage disk ssd drive iops fio gds gdsio gpudirect cufile hipfile checkpoint bandwidth
  flags: size storage_paths storage_allow_* request_bytes queue_depth io_engine gpu_io gpu_devices
  examples: xferbench nvme --storage-paths /mnt/data
parameters:
  threads: {type: integer, default: 4, min: 1, max: 256, variables: [NUM_FILE_SE],
            help: "Sub-executors of each sequential transfer, each with --queue-depth requests in flight"}
  mode: {type: choice, default: both, choices: {both: 0, write: 1, read: 2}, variables: [NVME_MODE],
         help: Whether to measure writes or reads or both}
  paired: {type: switch, default: off, variables: [NVME_PAIRED],
           help: GPU g uses only path g modulo the number of paths}
  host: {type: switch, default: on, help: Also measure between storage and host memory}
  node: {like: node, help: The NUMA node of host memory and of its threads}
  random_size: {type: size, default: 64M,
                help: "Bytes that random 4 KiB reads cover, at most SIZE; 0 leaves those tests out"}
# A test lasts a set time, so that a fast drive gives many samples and a slow one ends soon.
settings: {continue_on_error: on, size: 1G, iterations: -2, warmups: 1}
views:
  - {name: rates, type: matrix, title: Between storage and memory, rows: "Path, memory"}
tests:
  - generator: storage
