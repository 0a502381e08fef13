version: 1
description: |
  One GPU writes to each subset of the other GPUs.
  With remote_read, the peers read that GPU's memory instead.
  A size of 0 repeats it all at each size of a sweep.

parameters:
  sub_executors: {like: sub_executors, variables: [NUM_GPU_SE, NUM_SUB_EXEC],
                  help: Blocks in each transfer; 0 finds the best count}
  gpu: {like: gpu, variables: [EXE_INDEX], help: "The GPU that writes, or is read"}
  min_peers: {like: min_peers}
  max_peers: {like: max_peers}
  remote_read: {like: remote_read,
                help: "The peers read from the GPU, rather than it writing to them"}
  gpu_memory: {like: gpu_memory, variables: [GPU_MEM_TYPE, MEM_TYPE]}
  fine_grain: {like: fine_grain}

arguments: [sub_executors, gpu, min_peers, max_peers]

settings: {skip_unavailable: on}

views:
  - name: subsets
    type: matrix
    title: GPU ${gpu} and several peers at once
    rows: Peers
    columns: Peer
    extras: [summary]

tests:
  - generator: subsets
    matrix: {work: write}
