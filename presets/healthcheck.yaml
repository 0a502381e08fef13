version: 1
description: |
  Judges every path of this machine, and names any faulty part.
  Each path's rate is held to its hardware's peak, to like paths, and to any baseline or limit. Link
  widths, links that are down and error counters count too, whatever the rates. A busy GPU, a lack
  of free memory or too small a SIZE gives the verdict not_judged.
help:
  question: health
  keywords: check test diag diagnose doctor status verify acceptance prolog drain node server
  flags: fail_on min_gpus expect_* baseline limit_* show_details profile size gpu_devices
  examples: |
    xferbench healthcheck --output good.json
    xferbench healthcheck --baseline good.json --min-gpus 8 --limit-udir 45
    xferbench healthcheck --time-limit 30 --format line --quiet   # for a prolog
parameters:
  memory_checks:
    type: choice
    default: copy
    choices: [copy, all]
    help: What each GPU's memory is judged by; all is also a read, a write and a sum of two buffers
settings: {judge: on, skip_unavailable: on, continue_on_error: on, size: 256M, iterations: 7, warmups: 1}
views:
  - {name: host, type: list, title: Copies within each node's memory, rows: Node}
  - {name: gpus, type: matrix, title: Each GPU, rows: Path, columns: GPU}
  - {name: peers, type: matrix, title: Each pair of GPUs, rows: From, columns: To}
  - {name: both_ways, type: matrix, title: "Each pair of GPUs, both ways", rows: GPU, columns: Peer}
  - {name: pairs, type: matrix, title: All pairs at once, rows: From, columns: To}
# The most telling tests come first, since a time limit leaves out the last.
tests:
  - matrix: {gpu: gpus}
    transfers: [{route: "G${gpu}->G${gpu}->G${gpu}"}]
    cell: {view: gpus, row: Copy within it, column: "G${gpu}"}
  - matrix: {gpu: gpus}
    tests:
      - transfers: [{route: "P${gpu}->D${gpu}->G${gpu}"}]
        cell: {view: gpus, row: From the host, column: "G${gpu}"}
      - transfers: [{route: "G${gpu}->D${gpu}->P${gpu}"}]
        cell: {view: gpus, row: To the host, column: "G${gpu}"}
  - generator: crowds
  - generator: memory_checks
  - matrix: {node: cpu_nodes}
    transfers: [{route: "C${node}->C${node}->C${node}", sub_executors: all}]
    cell: {view: host, row: "C${node}"}
