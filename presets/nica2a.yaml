version: 1
description: |
  Every NIC sends to every other NIC of its group, all at once.
  The NICs of all ranks are put in order by a stride and cut into planes, and each plane likewise
  into groups. With 8 NICs a rank, 8 planes and a plane stride of 8 give a plane for each rail.
  Without NICs, MPI joins the GPUs of different ranks, or without GPUs their host memory.

parameters:
  via: {like: nic_via}
  queue_pairs: {like: queue_pairs}
  memory: {like: nic_memory}
  on_host: {like: on_host}
  remote_read: {like: remote_read, variables: [USE_RDMA_READ, USE_REMOTE_READ]}
  planes:
    type: integer
    default: 1
    min: 1
    max: 32767
    variables: [NUM_PLANES]
    help: Planes into which the NICs are cut; it must divide their number
  plane_stride:
    type: integer
    default: 1
    min: -1024
    max: 1024
    variables: [PLANE_STRIDE]
    help: The step from one device to the next in the order that is cut into planes
  groups: {like: groups,
           help: Groups into which each plane's NICs are cut; it must divide their number}
  group_stride: {like: group_stride}
  local: {like: local}

settings: {skip_unavailable: on}

views:
  - name: pairs
    type: matrix
    title: All pairs at once
    rows: From
    columns: To
    extras: [totals, summary]
  - {name: totals, type: list, title: The whole test, rows: Figure}

tests:
  - generator: cluster_a2a
    matrix:
      ports: nic
      source_memory: ${memory}
      destination_memory: ${memory}
      source_on_host: ${on_host}
      destination_on_host: ${on_host}
    cell:
      - {view: totals, row: Combined, figure: combined}
      - {view: totals, row: Wall clock, figure: wall}
