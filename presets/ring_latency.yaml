version: 1
description: |
  Round trip from each GPU to the next in a ring, all at once.
  See `p2p_latency` and `rings`.
help:
  question: latency
  keywords: pingpong ping pong nvlink
  flags: gpu_devices
  examples: xferbench ring_latency ring_size=2
parameters:
  laps: {like: laps}
  gpu_memory: {like: flag_memory}
  remote_read: {like: flag_remote_read}
  ring_size: {like: ring_size}
  stride: {like: stride}
  across_ranks: {like: flag_ranks}
  single_pod: {like: single_pod}
settings: {skip_unavailable: on}
views:
  - {name: laps, type: matrix, title: One round trip, rows: Ping, columns: Pong, value: latency,
     extras: [summary]}
tests:
  - {generator: pingpong, matrix: {pairs: [rings]}}
