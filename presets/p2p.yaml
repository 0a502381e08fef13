version: 1
description: |
  Copies between each pair of NUMA nodes and GPUs, one way and both ways.
  Each ordered pair is a test of its own, executed by the source device. Where that cannot address the
  other end, as with the CPUs of an NVIDIA machine, the GPU's DMA copies, and the cell is marked +.
  In the two-way pass, both directions stay busy for the whole time.

parameters:
  mode: {like: p2p_mode}
  cpu_sub_executors:
    type: integer
    default: 4
    min: 1
    max: 2048
    words: [all]
    variables: [NUM_CPU_SE]
    help: Threads in each copy that a CPU executes
  gpu_sub_executors: {like: copy_sub_executors}
  dma: {like: dma}
  remote_read: {like: remote_read}
  cpu_memory: {like: cpu_memory}
  gpu_memory: {like: gpu_memory}
  fine_grain: {like: fine_grain, help: Use fine-grained memory (F and B) in place of G and C}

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
