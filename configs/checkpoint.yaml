# yaml-language-server: $schema=../docs/plan.schema.json
# Run it with a folder on the drive that takes your checkpoints:
#   xferbench configs/checkpoint.yaml --storage-paths /mnt/nvme
version: 1
description: A checkpoint during training, and what each costs the other.

parameters:
  gpu: {like: gpu}

settings: {size: 128M, iterations: 5, warmups: 1}

views:
  - {name: cost, title: A checkpoint during training, rows: Work, columns: Test}

tests:
  # Training is two loads: most SMs compute, and a third read memory.
  - name: training alone
    transfers:
      - &compute
        name: training, compute
        op: load
        executor: G${gpu}
        percent: 60
        cell: {view: cost, row: "training, compute", column: alone}
      - &memory
        name: training, memory
        op: load
        executor: G${gpu}
        work: memory
        percent: 35
        cell: {view: cost, row: "training, memory", column: alone}

  - name: GPU to storage alone
    transfers:
      - &to_storage
        name: checkpoint to storage
        route: G${gpu}->F${gpu}->S0
        cell: {view: cost, row: GPU to storage, column: alone}

  - name: GPU to host alone
    transfers:
      - &to_host
        name: snapshot to host
        route: G${gpu}->D${gpu}->P${gpu}
        cell: {view: cost, row: GPU to host, column: alone}

  # A load runs for as long as the transfers beside it, and reports its rate during them.
  - name: training and GPU to storage
    transfers:
      - {<<: *compute, cell: {view: cost, row: "training, compute", column: to storage}}
      - {<<: *memory, cell: {view: cost, row: "training, memory", column: to storage}}
      - {<<: *to_storage, cell: {view: cost, row: GPU to storage, column: to storage}}

  - name: training and GPU to host
    transfers:
      - {<<: *compute, cell: {view: cost, row: "training, compute", column: to host}}
      - {<<: *memory, cell: {view: cost, row: "training, memory", column: to host}}
      - {<<: *to_host, cell: {view: cost, row: GPU to host, column: to host}}

  # The snapshot is far quicker than the write, so saturate repeats it until both end together.
  # It is paced, since a staged write would wait for all the copies that are queued before it.
  - name: training and both
    settings: {saturate: on}
    transfers:
      - {<<: *compute, cell: {view: cost, row: "training, compute", column: both}}
      - {<<: *memory, cell: {view: cost, row: "training, memory", column: both}}
      - {<<: *to_storage, cell: {view: cost, row: GPU to storage, column: both}}
      - <<: *to_host
        pace_gb_per_s: 20
        cell: {view: cost, row: GPU to host, column: both, note: Paced at 20 GB/s}
