version: 1
description: |
  Round trip between two GPUs, one pair at a time.
  Two GPUs take turns to set a flag and wait for the other's. SIZE has no effect. Under a
  launcher, the GPUs of all ranks are paired where they can reach each other.
help:
  question: latency
  keywords: pingpong ping pong d2d nvlink
  flags: gpu_devices
  examples: xferbench p2p_latency laps=100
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
  - {generator: pingpong, matrix: {pairs: [each]}}
