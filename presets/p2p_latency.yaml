version: 1
description: A flag's round trip between each pair of GPUs, a pair at a time.
parameters:
  laps: {like: laps}
  gpu_memory: {like: flag_memory}
  remote_read: {like: flag_remote_read}
  local: {like: flag_local}
settings: {skip_unavailable: on}
views:
  - {name: laps, type: matrix, title: One round trip, rows: Ping, columns: Pong, value: latency,
     extras: [summary]}
tests:
  - {generator: pingpong, matrix: {pairs: [each]}}
