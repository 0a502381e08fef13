version: 1
description: |
  Judges the network, and names any slow host or NIC.
  Each NIC is held to its port's rate and to its equals, from host and from GPU memory. Then all hosts
  send at once across a bisection, and an all-reduce is held to the links. Without RDMA NICs, MPI
  carries the data. SIZE is the most that one transfer moves. Start one rank on each host.
help:
  question: cluster
  keywords: check health diagnose acceptance drain fabric infiniband roce cable straggler bisection
  flags: fail_on nic_filter show_details size timeout
  examples: |
    mpirun -np 4 xferbench netcheck --output network.json
    mpirun -np 4 xferbench netcheck port_gbps=400

parameters:
  via: {like: nic_via, help: "rdma or mpi; auto is RDMA if at least half the hosts can use it"}
  queue_pairs: {like: queue_pairs, default: 4}
  port_gbps:
    type: integer
    default: 0
    min: 0
    max: 100000
    help: The rate in Gb/s that each port should have; 0 takes that of its equals, and by MPI none
  all_reduce: {type: switch, default: on, help: "Also run an all-reduce, if there are GPUs and NCCL"}

settings: {judge: on, size: 256M, iterations: 5, warmups: 1}

tests:
  - generator: netcheck
