version: 1
description: |
  The GPUs form rings, and each copies to its successor, all at once.
  The GPUs are put in order by the stride, and that order is cut into rings. On 8 GPUs, a stride of
  2 and a ring size of 4 give the rings 0 2 4 6 and 1 3 5 7. With several ranks, the GPUs of all of
  them form the rings.

parameters:
  ring_size: {like: ring_size}
  stride: {like: stride}
  sub_executors:
    like: copy_sub_executors
    min: 0
    variables: [NUM_SUB_EXEC]
    help: Blocks or DMA streams in each copy; all (0) is a block for each SM or CU, or one stream
  dma: {like: dma}
  remote_read: {like: remote_read}
  gpu_memory: {like: gpu_memory, variables: [MEM_TYPE, GPU_MEM_TYPE]}
  fine_grain: {like: fine_grain}
  queue_pairs: {like: ring_queue_pairs}
  via: {like: pod_via}
  single_pod: {like: single_pod}

settings: {skip_unavailable: on}

views:
  - {name: steps, type: list, title: Each GPU to its successor, rows: Step, extras: [summary]}
  - {name: nic_ring, type: list, title: The ring of NICs, rows: Step, extras: [summary]}
  - {name: totals, type: list, title: The whole test, rows: Figure}

tests:
  - generator: rings
    cell:
      - {view: totals, row: Combined, figure: combined}
      - {view: totals, row: Wall clock, figure: wall}
