# yaml-language-server: $schema=../docs/plan.schema.json
# Run it with a folder on the drive that holds your data set:
#   xferbench configs/data-loader.yaml --storage-paths /mnt/nvme
version: 1
description: A data loader's random reads beside uploads and training, each alone and then together.

parameters:
  gpu: {like: gpu}
  p99_us: {type: number, default: 100000, min: 0,
           help: The microseconds within which 99% of the reads must end}
  upload_share: {type: number, default: 0.4, min: 0, max: 1,
                 help: The least share of the link's peak that uploads must reach}

settings: {size: 256M, iterations: 5, warmups: 1}

views:
  - {name: cost, title: A data loader beside uploads, rows: Work, columns: Test}

tests:
  - name: loader alone
    transfers:
      - &loader
        name: loader
        route: S0->F${gpu}->P${gpu}
        io_order: random
        request_bytes: 128K
        sub_executors: 4
        queue_depth: 4
        expect: {max_p99_latency_us: "${p99_us}"}
        cell: {view: cost, row: loader, column: alone}

  - name: uploads alone
    transfers:
      - &uploads
        name: uploads
        route: P${gpu}->D${gpu}->G${gpu}
        expect: {min_share_of_peak: "${upload_share}"}
        cell: {view: cost, row: uploads, column: alone}

  - name: training alone
    transfers:
      - &training
        name: training
        op: load
        executor: G${gpu}
        work: memory
        cell: {view: cost, row: training, column: alone}

  # The uploads are far quicker than the reads, so saturate repeats them until both end together.
  # The load needs no help: it runs for as long as the transfers beside it.
  - name: all together
    settings: {saturate: on}
    transfers:
      - {<<: *loader, cell: {view: cost, row: loader, column: together}}
      - {<<: *uploads, cell: {view: cost, row: uploads, column: together}}
      - {<<: *training, cell: {view: cost, row: training, column: together}}
