version: 1
description: |
  Round trip between GPUs, all pairs at once.
  See `p2p_latency`.
help:
  question: latency
  keywords: pingpong ping pong nvlink
  flags: gpu_devices
  examples: xferbench a2a_latency laps=100
parameters:
  laps: {like: laps}
  gpu_memory: {like: flag_memory}
  remote_read: {like: flag_remote_read}
  local: {like: flag_local}
  across_ranks: {like: flag_ranks}
  single_pod: {like: single_pod}
settings: {skip_unavailable: on}
views:
  - {name: laps, type: matrix, title: One round trip, rows: Ping, columns: Pong, value: latency,
     extras: [summary]}
tests:
  - {generator: pingpong, matrix: {pairs: [all_to_all]}}
