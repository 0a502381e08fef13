version: 1
description: |
  How far a GPU's clock differs between its dies or SMs.
  Blocks on each die (XCC), or else on each SM or CU, read the clock together. A delta is a round's
  latest reading minus its earliest. The cost of one reading is timed too. SIZE has no effect.
help:
  question: latency
  keywords: skew timer xcc
  flags: gpu_devices
  examples: xferbench wallclock readings=1000
parameters:
  timed_readings: {type: integer, default: 10000, min: 0, max: 100000000,
                   variables: [NUM_TIMESTAMPS], help: Readings in the loop that times one}
  readings: {type: integer, default: 10000, min: 1, max: 100000, variables: [NUM_TIMESTAMPS],
             help: Rounds of readings in each iteration}
  barrier: {type: switch, default: on, variables: [USE_BARRIER],
            help: The blocks wait for each other before each reading}
  blocks: {type: integer, default: 0, min: 0, max: 1048576, variables: [USE_BLOCKCOUNT],
           help: "Blocks that read the clock; 0 is one for each XCC, or else for each SM or CU"}
  xcc_mask: {type: integer, default: 0, min: 0, max: 65535, variables: [XCC_MASK],
             help: A bit for each XCC whose readings are left out}
  raw: {type: switch, default: off, ignored: the JSON always has each XCC's reading,
        help: "Show each XCC's reading itself, and not its distance from the earliest"}
settings: {skip_unavailable: on, iterations: 1, warmups: 1}
views:
  - {name: deltas, type: matrix, title: Deltas between readings of the clock and the cost of one, rows: GPU,
     columns: Delta, value: steps}
tests:
  - matrix: {gpu: gpus}
    name: clocks of G${gpu}
    transfers:
      - {op: clocks, executor: "G${gpu}", dst: "G${gpu}", bytes: 4, blocks: "${blocks}",
         readings: "${readings}", barrier: "${barrier}", timed_readings: "${timed_readings}",
         xcc_mask: "${xcc_mask}"}
    cell: {view: deltas, row: "G${gpu}"}
