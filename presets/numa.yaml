version: 1
description: |
  How fast each NUMA node's cores reach each node's memory, and how that grows with threads.
  Nodes without cores are measured as memory only. No cache serves the data.
parameters:
  threads: {type: integer, default: all, min: 1, max: 4096, words: [all], variables: [NUM_CPU_SE],
            help: Threads in each node-to-node transfer; all is one a core}
arguments: [threads]
settings: {skip_unavailable: on, size: 256M}
views:
  - {name: read, type: matrix, title: Reads, rows: Cores of, columns: Memory of}
  - {name: write, type: matrix, title: Writes, rows: Cores of, columns: Memory of}
  - {name: copy, type: matrix, title: Copies within one memory, rows: Cores of, columns: Memory of}
  - {name: threads, type: curve, title: Each node on its own memory, rows: Threads, columns: Work,
     extras: [best]}
tests:
  - matrix:
      cores: nodes
      memory: nodes
      work:
        - {name: read, src: "C${memory}", dst: N}
        - {name: write, src: N, dst: "C${memory}"}
        - {name: copy, src: "C${memory}", dst: "C${memory}"}
    transfers:
      - {route: "${work.src}->C${cores}->${work.dst}", sub_executors: "${threads}"}
    cell: {view: "${work.name}", row: "C${cores}", column: "C${memory}"}
  - matrix:
      node: nodes
      work:
        - {name: read, dst: N}
        - {name: copy, dst: "C${node}"}
      count: {from: 1, to: "${node.cores}", times: 2}
    line: "1 ${count} (C${node}->C${node}->${work.dst})"
    cell: {view: threads, row: "${count}", column: "C${node} ${work.name}"}
