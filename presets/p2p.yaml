version: 1
description: |
  Copies between each pair of NUMA nodes and GPUs, one way and both ways.
  Each ordered pair is a test of its own, executed by the source device. Where that cannot address the
  other end, as with the CPUs of an NVIDIA machine, the GPU's DMA copies, and the cell is marked +.
  In the two-way pass, both directions stay busy for the whole time.

parameters:
  mode:
    type: choice
    default: both
    choices: {both: 0, one_way: 1, two_way: 2}
    variables: [P2P_MODE]
    help: Which passes to run
  cpu_sub_executors:
    type: integer
    default: 4
    min: 1
    max: 2048
    words: [all]
    variables: [NUM_CPU_SE]
    help: Threads in each copy that a CPU executes
  gpu_sub_executors:
    type: integer
    default: all
    min: 1
    max: 1048576
    words: [all]
    variables: [NUM_GPU_SE]
    help: Blocks or DMA streams in each copy; all is a block for each SM or CU, or one stream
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
  cpu_memory:
    type: choice
    default: C
    choices: {C: 0, B: 1, D: 2, K: 3, H: 4}
    variables: [CPU_MEM_TYPE]
    help: Pinned (C), coherent (B), non-coherent (D), uncached (K) or unpinned (H) host memory
  gpu_memory:
    type: choice
    default: G
    choices: {G: 0, F: 1, X: 2, M: 3}
    variables: [GPU_MEM_TYPE]
    help: Ordinary (G), fine-grained (F), uncached (X) or managed (M) GPU memory
  fine_grain:
    type: switch
    default: off
    variables: [USE_FINE_GRAIN]
    help: Use fine-grained memory (F and B) in place of G and C

settings: {skip_unavailable: on}

views:
  - {name: one_way, type: matrix, title: One way, rows: From, columns: To, extras: [summary]}
  - name: two_way
    type: matrix
    title: "Both ways at once: out (->), back (<-) and the two together (<->)"
    rows: Device
    columns: Peer
    extras: [summary]

tests:
  - generator: p2p
