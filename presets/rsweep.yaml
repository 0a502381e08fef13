version: 1
description: |
  Random combinations of simple transfers, until a limit.
  Each test draws how many transfers it has, from min_transfers to max_transfers, and then which of
  those with one source and one destination. The same seed (SWEEP_SEED) gives the same tests on any
  machine with the same devices and links.
parameters:
  gpu_sub_executors: {like: sweep_gpu_sub_executors}
  cpu_sub_executors: {like: sweep_cpu_sub_executors}
  sources: {like: sweep_sources}
  executors: {like: sweep_executors}
  destinations: {like: sweep_destinations}
  min_transfers: {like: min_transfers}
  max_transfers: {like: max_transfers}
  test_limit: {like: test_limit}
  time_limit: {like: time_limit}
  min_xgmi_hops: {like: min_xgmi_hops}
  max_xgmi_hops: {like: max_xgmi_hops}
  random_bytes: {like: random_bytes}
  file: {like: sweep_file}
arguments: [gpu_sub_executors, cpu_sub_executors]
settings:
  skip_unavailable: on
  dump_config: "${file}"
tests:
  - generator: rsweep
