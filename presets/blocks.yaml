version: 1
description: |
  Scattered blocks by DMA calls, a batched call and a kernel.
  Blocks at random places on a GPU are gathered into pinned host memory, as KV-cache offload does,
  and scattered back. Each test moves SIZE, or fewer bytes if that would be more than `blocks`
  blocks. Their times include submitting them. The last table has one plain copy of SIZE each way.
help:
  question: tuning
  keywords: kv cache offload gather scatter paged swap batch
  flags: size
  examples: xferbench blocks 4M smallest=16K largest=1M
parameters:
  gpu: {like: gpu}
  smallest: {like: smallest, default: 512, max: 1G, help: The first size of a block}
  largest: {type: size, default: 4M, min: 4, max: 1G, multiple: 4, help: The last size of a block}
  blocks: {type: integer, default: 8192, min: 1, max: 4194304, help: The most blocks in a test}
  streams: {type: integer, default: 1, min: 1, max: 256, help: Streams that take the DMA calls in turn}
arguments: [gpu]
settings: {skip_unavailable: on, size: 32M, iterations: 5, warmups: 1}
views:
  - &view {name: gather, type: curve, title: "Gathered from GPU ${gpu} to the host",
           rows: Block size, columns: Moved by}
  - {<<: *view, name: scatter, title: "Scattered from the host to GPU ${gpu}"}
  - {name: contiguous, type: list, title: One contiguous DMA copy, rows: Direction}
tests:
  - matrix:
      way: &ways
        - {op: gather, src: "G${gpu}", dst: "P${gpu}", name: GPU to host}
        - {op: scatter, src: "P${gpu}", dst: "G${gpu}", name: Host to GPU}
      by:
        - {name: DMA calls, executor: D, count: "${streams}"}
        - {name: Batched DMA, executor: B, count: 1}
        - {name: Kernel, executor: G, count: all}
      block: {from: "${smallest}", to: "${largest}", times: 2}
    name: ${way.op} in blocks of ${block}, ${by.name}
    transfers:
      - {op: "${way.op}", route: "${way.src}->${by.executor}${gpu}->${way.dst}",
         sub_executors: "${by.count}", block_bytes: "${block}", blocks: "${blocks}", bytes: "${size}"}
    cell: {view: "${way.op}", row: "${block}", column: "${by.name}"}
  - matrix: {way: *ways}
    name: contiguous copy, ${way.name}
    transfers:
      - {route: "${way.src}->D${gpu}->${way.dst}"}
    cell: {view: contiguous, row: "${way.name}"}
