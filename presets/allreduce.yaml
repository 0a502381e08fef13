version: 1
description: |
  All-reduce bus bandwidth, through NCCL or RCCL.
  The size doubles up to SIZE. Under a launcher, the GPUs of all ranks take part.
  `--format nccl-tests` prints the table of nccl-tests.
help:
  question: many
  keywords: nccl rccl collective all_reduce all_gather reduce_scatter busbw algbw cluster training
  flags: size gpu_devices
  examples: xferbench allreduce 8G smallest=1M
parameters:
  smallest: {like: smallest, default: 8}
  operation: {type: choice, default: all_reduce, help: The collective,
              choices: {all_reduce: 0, all_gather: 1, reduce_scatter: 2, broadcast: 3, all_to_all: 4}}
  groups: {type: choice, default: one, choices: {one: 0, rank: 1, rail: 2},
           help: "One collective of all GPUs, or one for each rank, or one for each GPU index"}
  min_gb_per_s: {type: integer, default: 0, min: 0, max: 1000000,
                 help: The bus bandwidth that SIZE must reach; 0 for no limit}
arguments: [smallest]
settings: {skip_unavailable: on, size: 1G, iterations: 5, warmups: 1}
views:
  - {name: bandwidth, type: curve, title: "Bandwidth of ${operation} against size", rows: Size}
  - {name: latency, type: list, title: One call at the first size, rows: Size, value: latency}
  - {name: figure, type: list, title: "Bus bandwidth of ${operation}", rows: Size}
tests:
  - generator: collective
