version: 1
description: |
  Which choices make a program's copies faster here.
  It compares pinned with pageable memory, NUMA nodes, sizes of copies, streams, DMA with a kernel,
  ways to move scattered blocks, and counts of threads. With `--storage-paths` it also compares ways
  to read a disk. It ends in plain sentences, the greatest gain first. SIZE must be at least 64K.
help:
  question: advice
  keywords: advice slow why tips pinned pageable chunk numa streams kv disk
  flags: size storage_paths
  examples: xferbench advise --output advice.html
parameters:
  gpu: {like: gpu, device: gpu}
  block: {type: size, default: 16K, min: 4, max: 1G, multiple: 4,
          help: The bytes in each scattered block}
  storage: {type: integer, default: 0, min: 0, max: 63, device: storage,
            help: Which of the storage paths to read}
arguments: [gpu]
settings: {skip_unavailable: on, size: 64M, iterations: 11, warmups: 2, warmup_ms: 20}
# The advice on a topic comes from the tests of the view that is named after it.
views:
  - {name: advice_pinning, type: list, title: Uploads, rows: From}
  - {name: advice_download_pinning, type: list, title: Downloads, rows: To}
  - {name: advice_pin_cost, type: list, title: What pinning costs and saves, rows: Work}
  - {name: advice_chunk_size, type: curve, title: "One upload, with its call and its wait",
     rows: Size}
  - {name: advice_gpu_node, type: list, title: Uploads from each NUMA node, rows: Memory}
  - {name: advice_streams, type: list, title: An upload split over streams, rows: Streams}
  - {name: advice_copier, type: list, title: An upload by DMA and by kernel, rows: By}
  - {name: advice_both_ways, type: list, title: One way and both ways, rows: Direction}
  - {name: advice_upload_blocks, type: list, title: Uploads of scattered blocks, rows: By}
  - {name: advice_download_blocks, type: list, title: Downloads of scattered blocks, rows: By}
  - {name: advice_cpu_node, type: list, title: "One node's cores read each node", rows: Memory}
  - {name: advice_threads, type: curve, title: A copy within host memory, rows: Threads}
  - {name: advice_request_size, type: curve, title: "Direct reads of storage, one at a time",
     rows: Request}
  - {name: advice_queue_depth, type: curve, title: Direct reads of storage in requests of 64 KiB,
     rows: In flight}
  - {name: advice_gpu_io, type: list, title: Reads of storage into the GPU, rows: By}
tests:
  - name: upload from pinned memory
    transfers: [{route: &up "P${gpu}->D${gpu}->G${gpu}"}]
    cell:
      - {view: advice_pinning, row: Pinned memory}
      - {view: advice_pin_cost, row: Upload from pinned memory}
      - {view: advice_both_ways, row: Upload}
  # Pageable memory has small pages, which every program can count on, and which cost most to pin.
  - matrix:
      near: &near {each: gpus, item: "${gpu}"}
      first: &first {each: cpu_nodes, item: 0}
    settings: {pages: small}
    tests:
      - name: upload from pageable memory
        transfers: [{route: "H${near.node}->D${gpu}->G${gpu}"}]
        cell:
          - {view: advice_pinning, row: Pageable memory}
          - {view: advice_pin_cost, row: Upload from pageable memory}
      - name: pin and unpin
        transfers:
          - {op: pin, method: register, src: "H${near.node}", executor: "C${first}", gpu: "${gpu}"}
        cell: {view: advice_pin_cost, row: Pin and unpin, value: latency}
      - name: download to pageable memory
        transfers: [{route: "G${gpu}->D${gpu}->H${near.node}"}]
        cell: {view: advice_download_pinning, row: Pageable memory}
  - name: download to pinned memory
    transfers: [{route: &down "G${gpu}->D${gpu}->P${gpu}"}]
    cell:
      - {view: advice_download_pinning, row: Pinned memory}
      - {view: advice_both_ways, row: Download}
  - name: upload and download at once
    transfers: [{route: *up}, {route: *down}]
    cell: {view: advice_both_ways, row: Both at once}

  # Unlike a stream, a scatter is timed from before its call until the host sees the data arrive.
  - matrix: {chunk: {from: 64K, to: "${size}", times: 2}}
    name: one upload of ${chunk}
    transfers: [{op: scatter, route: *up, block_bytes: "${chunk}", blocks: 1}]
    cell: {view: advice_chunk_size, row: "${chunk}"}
  - matrix: {node: nodes}
    name: upload from node ${node}
    transfers: [{route: "C${node}->D${gpu}->G${gpu}"}]
    cell: {view: advice_gpu_node, row: "C${node}"}
  - matrix: {streams: [1, 2, 4]}
    name: upload with streams=${streams}
    transfers: [{route: *up, sub_executors: "${streams}"}]
    cell: {view: advice_streams, row: "${streams}"}
  - matrix:
      by: [{letter: D, name: DMA, few: 1}, {letter: G, name: Kernel, few: 16}]
    name: upload by ${by.name}
    transfers: [{route: "P${gpu}->${by.letter}${gpu}->G${gpu}", sub_executors: "${by.few}"}]
    cell: {view: advice_copier, row: "${by.name}"}
  - matrix:
      way:
        - {name: upload, op: scatter, src: "P${gpu}", dst: "G${gpu}"}
        - {name: download, op: gather, src: "G${gpu}", dst: "P${gpu}"}
      by:
        - {letter: D, name: One call each}
        - {letter: B, name: A batched call}
        - {letter: G, name: A kernel}
    name: ${way.name} of scattered blocks by ${by.letter}
    transfers:
      - {op: "${way.op}", route: "${way.src}->${by.letter}${gpu}->${way.dst}",
         block_bytes: "${block}", blocks: 2048, bytes: "${size}"}
    cell: {view: "advice_${way.name}_blocks", row: "${by.name}"}

  - matrix: {first: *first}
    tests:
      - matrix: {node: nodes}
        name: cores of node ${first} read node ${node}
        transfers: [{route: "C${node}->C${first}->N", sub_executors: all}]
        cell: {view: advice_cpu_node, row: "C${node}"}
      - matrix: {threads: {from: 1, to: "${first.cores}", times: 2}}
        name: host copy with threads=${threads}
        transfers: [{route: "C${first}->C${first}->C${first}", sub_executors: "${threads}"}]
        cell: {view: advice_threads, row: "${threads}"}

  # Disks differ a thousandfold, so a slow one gets three samples, and a fast one as many as fit.
  - matrix: {first: *first}
    settings: {iterations: 3, warmups: 0, warmup_ms: 0, precision: 2, precision_seconds: 0.25}
    tests:
      - matrix:
          read:
            - {request: 4K, bytes: 256K}
            - {request: 32K, bytes: 1M}
            - {request: 256K, bytes: 4M}
            - {request: 2M, bytes: 8M}
            - {request: 16M, bytes: 16M}
        name: reads of ${read.request}
        transfers:
          - &read {route: "S${storage}->F${first}->C${first}", sub_executors: 1, queue_depth: 1,
                   io_order: sequential, request_bytes: "${read.request}", bytes: "${read.bytes}"}
        cell: {view: advice_request_size, row: "${read.request}"}
      - matrix:
          read:
            - {depth: 1, bytes: 2M}
            - {depth: 4, bytes: 4M}
            - {depth: 16, bytes: 8M}
            - {depth: 64, bytes: 16M}
        name: reads with ${read.depth} in flight
        transfers: [{<<: *read, request_bytes: 64K, queue_depth: "${read.depth}"}]
        cell: {view: advice_queue_depth, row: "${read.depth}"}
      # With auto, the library is used if it is there and accepts the file.
      - matrix: {by: [staged, auto]}
        name: reads into the GPU, ${by}
        settings: {gpu_io: "${by}", warmups: 1}
        transfers:
          - {<<: *read, route: "S${storage}->F${gpu}->G${gpu}", request_bytes: 1M, queue_depth: 4,
             bytes: 16M}
        cell: {view: advice_gpu_io, row: "${by}"}
