# Parameters that several presets have. This file is not a preset.
#
# A plan uses an entry with `NAME: {like: ENTRY}`, and any further key there replaces the entry's.
# The build embeds each entry by itself, so that a plan parses only those that it uses. For that,
# an entry must start in the first column, indent its further lines, and not alias another entry.

# Devices and memory
gpu: {type: integer, default: 0, min: 0, max: 63, variables: [LOCAL_IDX], help: The GPU to use}
node: {type: integer, default: 0, min: 0, max: 1023}
gpu_memory: {type: choice, default: G, choices: {G: 0, F: 1, X: 2, M: 3}, variables: [GPU_MEM_TYPE],
             help: "Ordinary (G), fine-grained (F), uncached (X) or managed (M) GPU memory"}
cpu_memory:
  type: choice
  default: C
  choices: {C: 0, B: 1, D: 2, K: 3, H: 4}
  variables: [CPU_MEM_TYPE]
  help: Pinned (C), coherent (B), non-coherent (D), uncached (K) or unpinned (H) host memory
fine_grain: {type: switch, default: off, variables: [USE_FINE_GRAIN],
             help: Use fine-grained memory (F) in place of G}
smallest: {type: size, default: 4K, min: 4, multiple: 4, help: The first size in bytes}

# Executors
sub_executors: {type: integer, default: 4, min: 0, max: 1048576, words: [all],
                variables: [NUM_SUB_EXEC],
                help: Kernel blocks in each transfer; 0 finds the best count. DMA uses one stream}
copy_sub_executors:
  type: integer
  default: all
  min: 1
  max: 1048576
  words: [all]
  variables: [NUM_GPU_SE]
  help: Blocks or DMA streams in each copy; all is one block per SM or CU, or one stream
dma: {type: switch, default: off, variables: [USE_GPU_DMA, USE_DMA_EXEC],
      help: Copy by DMA rather than by kernel}
bulk: {type: switch, default: off, variables: [USE_GPU_TDM, USE_TDM_EXEC],
       help: Copy by a kernel of bulk asynchronous copies (executor T)}
remote_read: {type: switch, default: off, variables: [USE_REMOTE_READ],
              help: "The receiver reads the data, rather than the sender writing it"}

# Kernel settings to try
block_counts: {type: list, default: all, min: 1, max: 1048576, words: [all],
               variables: [NUM_SUB_EXECS], help: Block counts to try}
block_sizes: {type: list, default: 256, min: 64, max: 1024, variables: [BLOCKSIZES],
              help: Threads per block to try}
grid_sizes: {type: list, default: all, min: 1, max: 1048576, words: [all],
             help: Block counts to try; all is one per SM or CU}
unrolls: {type: list, default: "1,2,3,4,6,8", min: 1, max: 32, variables: [UNROLLS],
          help: Loads that a thread issues before it stores}
fewest_blocks: {type: integer, default: 1, min: 1, max: 4096, variables: [SWEEP_MIN],
                help: The first block count}
most_blocks: {type: integer, default: 32, min: 1, max: 4096, variables: [SWEEP_MAX],
              help: The last block count}
copies: {type: integer, default: 1, min: 1, max: 4096, variables: [NUM_TRANSFERS],
         help: How many copies of the transfer run at once}
timing: {type: choice, default: combined, variables: [TIMING_MODE],
         choices: {combined: -1, wall: 0, slowest_executor: 1, slowest_transfer: 2},
         help: Which of a test's rates to show}

# Pairs, subsets and rings
direct: {type: switch, default: on, variables: [A2A_DIRECT],
         help: Leave out GPUs that are more than one hop apart}
a2a_local: {type: choice, default: auto, choices: {auto: -1, off: 0, on: 1}, variables: [A2A_LOCAL],
            help: "Each GPU also sends to itself; with auto, only when direct is off"}
local: {type: switch, default: off, variables: [A2A_LOCAL], help: Each device also sends to itself}
a2a_mode:
  type: text
  default: copy
  variables: [A2A_MODE]
  help: copy (0), read (1), write (2), or S:D for S sources and D destinations, one on the peer
p2p_mode: {type: choice, default: both, choices: {both: 0, one_way: 1, two_way: 2},
           variables: [P2P_MODE], help: "Which to measure: one_way, two_way or both"}
min_peers: {type: integer, default: 1, min: 1, max: 63, variables: [SWEEP_MIN],
            help: The fewest peers in a test}
max_peers: {type: integer, default: all, min: 1, max: 1024, words: [all], variables: [SWEEP_MAX],
            help: The most peers in a test}
ring_size: {type: integer, default: all, min: 1, words: [all], variables: [RING_SIZE],
            help: GPUs in each ring; it must divide the number of GPUs}
stride: {type: integer, default: 1, min: -1024, max: 1024, variables: [STRIDE],
         help: The step in GPU index from one member of a ring to the next}

# Ping-pongs
laps: {type: integer, default: 1000, min: 1, max: 100000000, variables: [NUM_LAPS],
       help: Round trips in each iteration}
flag_memory: {type: choice, default: G, choices: {G: 0, F: 1, X: 2, M: 3},
              variables: [GPU_MEM_TYPE], help: The kind of GPU memory that holds the flags}
flag_remote_read:
  type: switch
  default: off
  variables: [USE_REMOTE_READ]
  help: Each GPU polls the other's memory, not its own
flag_local: {type: switch, default: off, variables: [A2A_LOCAL], help: Also pair each GPU with itself}
flag_ranks: {type: switch, default: off, help: Pair the GPUs of different ranks too}

# Several ranks
pod_via:
  type: choice
  default: auto
  choices: {auto: 0, kernel: 1, dma: 2, mpi: 3}
  help: "How data crosses ranks: kernel, dma or mpi; auto avoids MPI within a pod"
single_pod:
  type: switch
  default: off
  variables: [TB_FORCE_SINGLE_POD, FORCE_SINGLE_POD]
  help: Treat ranks on different hosts as one pod, whose GPUs reach each other directly
nic_via: {type: choice, default: auto, choices: {auto: 0, rdma: 1, mpi: 2},
          help: "rdma or mpi; auto is RDMA if that can join all ranks"}
nic_memory:
  type: integer
  default: 0
  min: 0
  max: 4
  variables: [MEM_TYPE]
  help: "The kind of memory: 0 to 3 are G, F, X, M on a GPU; 0 to 4 are C, B, D, K, H on the host"
on_host: {type: switch, default: off, variables: [USE_CPU_MEM],
          help: "Use the host memory nearest the NIC, rather than the nearest GPU"}
queue_pairs: {type: integer, default: 1, min: 1, variables: [NUM_QUEUE_PAIRS],
              help: "RDMA queue pairs, or MPI messages, in each transfer"}
ring_queue_pairs:
  type: integer
  default: 0
  min: 0
  variables: [NUM_QUEUE_PAIRS]
  help: Also run a ring of NIC transfers with this many queue pairs
groups: {type: integer, default: 1, min: 1, max: 32767, variables: [NUM_GROUPS],
         help: How many equal groups to cut the GPUs into}
group_stride: {type: integer, default: 1, min: -1024, max: 1024, variables: [GROUP_STRIDE],
               help: The step in device index from one member of a group to the next}
ranks_at_once: {type: switch, default: on, variables: [PARALLEL_NODE],
                help: "Run a round's pairs of ranks together, rather than in turn"}
devices_at_once: {type: integer, default: 1, min: 1, max: 64, words: [all],
                  help: Pairs of GPUs that run at the same time between two ranks}
layout: {type: choice, default: matrix, choices: {list: 0, matrix: 1}, variables: [OUTPUT_FORMAT],
         help: Show the pairs as a matrix or as a list}

# Sweeps of combinations
sweep_gpu_sub_executors: {type: integer, default: 4, min: 1, max: 1048576, variables: [NUM_GPU_SE],
                          help: Blocks in each kernel transfer}
sweep_cpu_sub_executors: {type: integer, default: 4, min: 1, max: 4096, variables: [NUM_CPU_SE],
                          help: Threads in each CPU transfer}
sweep_sources: {type: text, default: CG, variables: [SWEEP_SRC],
                help: Memory letters of the sources; N is none}
sweep_executors: {type: text, default: CDG, variables: [SWEEP_EXE], help: Executor letters to try}
sweep_destinations: {type: text, default: CG, variables: [SWEEP_DST],
                     help: Memory letters of the destinations; N is none}
min_transfers: {type: integer, default: 1, min: 1, max: 4096, variables: [SWEEP_MIN],
                help: The fewest transfers in a test}
max_transfers: {type: integer, default: 24, min: 0, max: 4096, variables: [SWEEP_MAX],
                help: The most transfers in a test; 0 is as many as can be}
test_limit: {type: integer, default: 0, min: 0, variables: [SWEEP_TEST_LIMIT],
             help: Stop after this many tests; 0 is no limit}
time_limit: {type: integer, default: 0, min: 0, max: 2147483647, variables: [SWEEP_TIME_LIMIT],
             help: Start no test after this many seconds; 0 is no limit}
min_xgmi_hops: {type: integer, default: 0, min: 0, max: 2147483647, variables: [SWEEP_XGMI_MIN],
                help: "The fewest xGMI hops in a transfer; above 0, only GPUs take part"}
max_xgmi_hops: {type: integer, default: -1, min: -1, max: 2147483647, variables: [SWEEP_XGMI_MAX],
                help: "The most xGMI hops, or -1 for any; above 0, only GPUs take part"}
random_bytes: {type: switch, default: off, variables: [SWEEP_RAND_BYTES],
               help: Give each transfer a random size from 4 bytes to SIZE}
sweep_file: {type: text, variables: [SWEEP_FILE],
             help: Write each test to this file as a config line}
