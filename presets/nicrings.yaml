version: 1
description: |
  Each rank sends to the next on all its NICs at once.
  Each NIC sends to the NIC of the same rail. Without NICs, MPI carries the data.
help:
  question: cluster
  keywords: bandwidth roce mpi ring rail multi node
  flags: size nic_filter
  examples: mpirun -np 2 xferbench nicrings on_host=on

parameters:
  via: {like: nic_via}
  ring_for:
    type: choice
    default: nic
    choices: [nic, gpu]
    help: A ring for each NIC, or for each GPU through its nearest NIC; host memory takes each NIC
  queue_pairs: {like: queue_pairs}
  memory: {like: nic_memory}
  on_host: {like: on_host}
  remote_read: {like: remote_read, variables: [USE_RDMA_READ, USE_REMOTE_READ]}

settings: {skip_unavailable: on}

views:
  - name: steps
    type: matrix
    title: Each rank to the next
    rows: Rank
    columns: Device
    extras: [totals, summary]
  - {name: totals, type: list, title: The whole test, rows: Figure}

tests:
  - generator: nic_rings
    matrix:
      source_memory: ${memory}
      destination_memory: ${memory}
      source_on_host: ${on_host}
      destination_on_host: ${on_host}
    cell:
      - {view: totals, row: Combined, figure: combined}
      - {view: totals, row: Wall clock, figure: wall}
