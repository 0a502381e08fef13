version: 1
description: |
  A kernel copy from one GPU to every device, against the number of blocks.
  It shows how many blocks each path needs, and the best rate that it reaches.
parameters:
  most_blocks: {like: most_blocks}
  gpu: {like: gpu, help: The GPU that holds the source and runs the kernel}
  fewest_blocks: {like: fewest_blocks}
  cpu_memory: {like: cpu_memory, help: The kind of host memory}
  gpu_memory: {like: gpu_memory, help: The kind of GPU memory}
arguments: [most_blocks, gpu]
settings: {skip_unavailable: on}
views:
  - {name: scaling, type: curve, title: "Kernel copy from GPU ${gpu}", rows: Blocks, columns: To,
     extras: [best]}
tests:
  - matrix: {blocks: "${fewest_blocks}..${most_blocks}"}
    tests:
      - matrix: {node: nodes}
        line: "1 ${blocks} (${gpu_memory}${gpu}->G${gpu}->${cpu_memory}${node})"
        cell: {view: scaling, row: "${blocks}", column: "${cpu_memory}${node}"}
      - matrix: {to: gpus}
        line: "1 ${blocks} (${gpu_memory}${gpu}->G${gpu}->${gpu_memory}${to})"
        cell: {view: scaling, row: "${blocks}", column: "${gpu_memory}${to}"}
