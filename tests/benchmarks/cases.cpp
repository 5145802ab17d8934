#include "cases.hpp"

namespace collsim::bench {

std::vector<Case> all_cases() {
  const std::string ring = "collective=allreduce algorithm=ring ";
  const std::string rabenseifner = "collective=allreduce algorithm=rabenseifner ";
  const std::string alltoall = "collective=alltoall algorithm=linear ";
  const std::string large_ring = ring + "ranks=1024 ";
  const std::string large_rabenseifner = rabenseifner + "ranks=65536 ";
  const std::string even = "size=64MiB --no-check ";
  const std::string uneven = "size=67MB --no-check ";
  const std::string jitter = "arrival.jitter=100us ";
  const std::string tree = "platform.fabric='{topology: fat-tree, nodes_per_leaf: 16, oversubscription: 4}' ";
  const std::string nccl = "platform=dgx-h100 library=nccl ";
  const auto huge = [&](const std::string& collective) {
    return Case{"nccl " + collective + " 100,000", nccl + "nodes=12500 size=1GiB collective=" + collective, 60, 1_GiB};
  };
  const std::string fast = "--no-check engine=fast ";
  const std::string found = "library=nccl collective=allgather algorithm=packed-trees size=1GiB buffers=in-place ";
  return {
      {"ring 1,024", large_ring + even, 2, 64_MiB},
      {"ring 1,024, jitter", large_ring + even + jitter, 4, 64_MiB},
      {"ring 1,024, uneven blocks", large_ring + uneven, 4, 64_MiB},
      {"ring 1,024, proved", large_ring + "size=64MiB", 4, 100_MiB},
      {"rabenseifner 65,536", large_rabenseifner + even, 4, 100_MiB},
      {"rabenseifner 65,536, jitter", large_rabenseifner + even + jitter, 6, 150_MiB},
      {"rabenseifner 65,536, uneven blocks", large_rabenseifner + uneven, 6, 150_MiB},
      {"rabenseifner 65,536, proved", large_rabenseifner + "size=64MiB", 8, 200_MiB},
      {"rabenseifner 65,536, fat tree", large_rabenseifner + even + tree},
      {"rabenseifner 65,536, hashed fat tree", large_rabenseifner + even + tree + "platform.routing=hash", 30},
      {"alltoall 1,024, proved", alltoall + "ranks=1024 count=1024"},
      {"alltoall 256, skewed, proved", alltoall + "ranks=256 size=16MiB alltoall.skew=1"},

      huge("allreduce"),
      huge("allgather"),
      huge("reduce-scatter"),
      huge("broadcast"),
      huge("reduce"),
      {"nccl alltoall 512", nccl + "collective=alltoall nodes=64 size=1GiB", 12},
      {"nccl alltoall 4,096", nccl + "collective=alltoall nodes=512 size=1GiB", 360, 4_GiB},
      {"nccl 2,048, 31 sizes, nccl-tests",
       nccl + "collective=allreduce nodes=256 'size={from: 8B, to: 8GiB, factor: 2}' benchmark=nccl-tests -j 1", 50},
      {"program 512, 50,000 repeats",
       nccl + "nodes=64 repeat=50000 'steps=[{compute: 1ms}, {collective: allreduce, group: node, size: 16MiB}]'", 120,
       1_GiB},
      {"training 16,384, Llama 405B",
       "platform=dgx-h100 nodes=2048 training='{model: llama3.1-405b, sequence_length: 8192, global_batch_sequences: "
       "2048, tensor_parallel: 8, pipeline_parallel: 16, zero_stage: 1}'",
       120, 2_GiB},
      {"training 512, 720 layouts",
       "training-layouts -j 1 training.tensor_parallel=[1,2,4,8,16] training.pipeline_parallel=[1,2,4,8,16,32] "
       "training.context_parallel=[1,2] training.zero_stage=[0,1,2,3] training.micro_batch_sequences=[1,2,4]",
       2200},
      // 37 F is about 2 s.
      {"trace of 100 MB", nccl + "workload='" + long_trace + "'", 37, 500_MiB},

      {"packed-trees 64, proved", found + "platform=dgx-h100 nodes=8"},
      {"packed-trees 512, proved", found + "platform=tpu-v5p nodes=128"},
      {"bucket 512, proved", "platform=tpu-v5p nodes=128 collective=allreduce algorithm=bucket size=1GiB"},
      {"circulant 50,000, proved", "collective=allreduce algorithm=circulant ranks=50000 size=64MiB"},

      {"ring 256", ring + fast + "ranks=256 size=256KiB"},
      {"ring 256, SimGrid", ring + "--no-check engine=simgrid ranks=256 size=256KiB", 0, {}, "ring 256"},
      {.name = "ring 256, SMPI", .arguments = "allreduce lr 256 262144", .against = "ring 256", .on_smpi = true},
      {"rabenseifner 1,024", rabenseifner + fast + "ranks=1024 size=256KiB"},
      {.name = "rabenseifner 1,024, SMPI",
       .arguments = "allreduce rab_rdb 1024 262144",
       .against = "rabenseifner 1,024",
       .on_smpi = true},
      {"alltoall 128", alltoall + fast + "ranks=128 count=1024"},
      {.name = "alltoall 128, SMPI",
       .arguments = "alltoall basic_linear 128 4096",
       .against = "alltoall 128",
       .on_smpi = true},
  };
}

}  // namespace collsim::bench
