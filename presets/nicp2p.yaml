version: 1
description: |
  Copies between each pair of NICs, of all ranks.
  The ranks meet in rounds of disjoint pairs, and a NIC is in one transfer at a time.
  Without NICs, MPI joins the GPUs of different ranks, or without GPUs their host memory.

parameters:
  via: {like: nic_via}
  queue_pairs: {like: queue_pairs}
  source_memory:
    like: nic_memory
    variables: [SRC_MEM_TYPE]
    help: "Of sources: 0 to 3 are G, F, X and M on a GPU, and 0 to 4 C, B, D, K and H"
  destination_memory:
    like: nic_memory
    variables: [DST_MEM_TYPE]
    help: "Of destinations: 0 to 3 are G, F, X and M on a GPU, and 0 to 4 C, B, D, K and H"
  source_on_host:
    like: on_host
    variables: [USE_CPU_SRC_MEM]
    help: Sources lie in the host memory nearest the NIC, rather than on the nearest GPU
  destination_on_host:
    like: on_host
    variables: [USE_CPU_DST_MEM]
    help: Destinations lie in the host memory nearest the NIC, rather than on the nearest GPU
  remote_read: {like: remote_read, variables: [USE_REMOTE_READ, USE_RDMA_READ]}
  ranks_at_once: {like: ranks_at_once}
  devices_at_once: {like: devices_at_once, default: all, variables: [NIC_PARALLEL_LEVEL],
                    help: Pairs of NICs that run at the same time between two ranks}
  layout: {like: layout}

settings: {skip_unavailable: on}

views:
  - name: one_way
    type: matrix
    title: Each pair
    rows: From
    columns: To
    extras: [summary]
  - {name: list, type: list, title: Each pair, rows: Pair, extras: [summary]}

tests:
  - generator: cluster_pairs
    matrix: {ports: nic, mode: one_way}
