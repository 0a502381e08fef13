version: 1
description: A flag's round trip between each GPU and its successor in a ring, all at once.
parameters:
  laps: {like: laps}
  gpu_memory: {like: flag_memory}
  remote_read: {like: flag_remote_read}
  ring_size: {like: ring_size, max: 64}
  stride: {like: stride}
settings: {skip_unavailable: on}
views:
  - {name: laps, type: matrix, title: One round trip, rows: Ping, columns: Pong, value: latency,
     extras: [summary]}
tests:
  - {generator: pingpong, matrix: {pairs: [rings]}}
