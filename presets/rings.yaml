version: 1
description: |
  The GPUs form rings, and each copies to its successor, all at once.
  The GPUs are put in order by the stride, and that order is cut into rings. On 8 GPUs, a stride of
  2 and a ring size of 4 give the rings 0 2 4 6 and 1 3 5 7. With several ranks, the GPUs of all of
  them form the rings.

parameters:
  ring_size:
    type: integer
    default: all
    min: 1
    words: [all]
    variables: [RING_SIZE]
    help: GPUs in each ring; it must divide the number of GPUs
  stride:
    type: integer
    default: 1
    min: -1024
    max: 1024
    variables: [STRIDE]
    help: The step from one GPU's index to the next in the order
  sub_executors:
    type: integer
    default: all
    min: 0
    max: 1048576
    words: [all]
    variables: [NUM_SUB_EXEC]
    help: Blocks or DMA streams in each copy; all (0) is a block for each SM or CU, or one stream
  dma:
    type: switch
    default: off
    variables: [USE_GPU_DMA, USE_DMA_EXEC]
    help: Copy by DMA rather than by kernel
  remote_read:
    type: switch
    default: off
    variables: [USE_REMOTE_READ]
    help: The receiver executes each transfer, rather than the sender
  gpu_memory:
    type: choice
    default: G
    choices: {G: 0, F: 1, X: 2, M: 3}
    variables: [MEM_TYPE, GPU_MEM_TYPE]
    help: Ordinary (G), fine-grained (F), uncached (X) or managed (M) GPU memory
  fine_grain:
    type: switch
    default: off
    variables: [USE_FINE_GRAIN]
    help: Use fine-grained memory (F) in place of G
  queue_pairs:
    type: integer
    default: 0
    min: 0
    variables: [NUM_QUEUE_PAIRS]
    help: Queue pairs of a ring of NIC transfers beside the others; 0 for no such ring
  via:
    type: choice
    default: auto
    choices: {auto: 0, kernel: 1, dma: 2, mpi: 3}
    help: "Between ranks: direct access by kernel or DMA, or MPI; auto is direct within one pod"
  single_pod:
    type: switch
    default: off
    variables: [TB_FORCE_SINGLE_POD, FORCE_SINGLE_POD]
    help: Ranks on different hosts share a fabric, and so are one pod, as those on one host are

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
