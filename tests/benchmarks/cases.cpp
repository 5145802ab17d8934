#include "cases.hpp"

namespace collsim::bench {

std::vector<Case> all_cases() {
  const std::string ring = "collective=allreduce algorithm=ring ";
  const std::string rabenseifner = "collective=allreduce algorithm=rabenseifner ";
  const std::string doubling = "collective=allreduce algorithm=recursive-doubling size=1MiB ";
  const std::string alltoall = "collective=alltoall algorithm=linear ";
  const std::string nccl =
      "platform=dgx-h100 collective=allreduce algorithm=nccl 'size={from: 8B, to: 8GiB, factor: 2}' -j 2 ";
  const std::string checked = "engine=fast ";
  const std::string bare = "engine=fast --no-check ";
  const std::string jitter = bare + "arrival.jitter=100us ";
  const std::string tree =
      "platform=ideal platform.fabric='{topology: fat-tree, nodes_per_leaf: 16, oversubscription: 4}' ";
  const std::string hashed = tree + "platform.routing=hash ";
  const std::string simgrid = "--no-check engine=simgrid ";
  return {
      {"ring 1,024", ring + bare + "ranks=1024 size=64MiB", 8, 300_MiB},
      {"rabenseifner 65,536", rabenseifner + bare + "ranks=65536 size=64MiB", 14, 400_MiB},
      {"alltoall 1,024", alltoall + bare + "ranks=1024 count=1024", 20, 400_MiB},
      {"alltoall 256, jitter", alltoall + jitter + "ranks=256 size=16MiB", 23},
      {"doubling 1,048,576", doubling + bare + "ranks=1048576", 300, 4_GiB},
      {.name = "nccl 512, 31 sizes, checked",
       .arguments = nccl + checked + "nodes=64",
       .most_time = 20,
       .is_parallel = true},
      {.name = "nccl 2,048, 31 sizes, nccl-tests",
       .arguments = nccl + bare + "nodes=256 benchmark=nccl-tests",
       .most_time = 50,
       .is_parallel = true},

      {"ring 1,024, checked", ring + checked + "ranks=1024 size=64MiB", 3, {}, "ring 1,024"},
      {"rabenseifner 65,536, checked", rabenseifner + checked + "ranks=65536 size=64MiB", 3, {}, "rabenseifner 65,536"},
      {"alltoall 1,024, checked", alltoall + checked + "ranks=1024 count=1024", 3, {}, "alltoall 1,024"},

      {"ring 3,238, uneven blocks", ring + bare + "ranks=3238 size=64MiB", 15, {}, "ring 1,024, uneven blocks"},
      {"rabenseifner 524,288", rabenseifner + bare + "ranks=524288 size=64MiB", 14.25, {}, "rabenseifner 65,536"},
      {"alltoall 3,238", alltoall + bare + "ranks=3238 count=1024", 15, {}, "alltoall 1,024"},

      {"ring 1,024, uneven blocks", ring + bare + "ranks=1024 size=67MB", 8, 300_MiB},
      {"ring 1,024, jitter", ring + jitter + "ranks=1024 size=64MiB", 8, 300_MiB},
      {"rabenseifner 65,536, jitter", rabenseifner + jitter + "ranks=65536 size=64MiB", 14, 400_MiB},
      {"ring 1,024, fat tree, jitter", ring + jitter + tree + "ranks=1024 size=64MiB", 8, 300_MiB},
      {"rabenseifner 65,536, fat tree", rabenseifner + bare + tree + "ranks=65536 size=64MiB", 14, 400_MiB},
      {"alltoall 1,024, fat tree", alltoall + bare + tree + "ranks=1024 count=1024", 20, 400_MiB},
      {"alltoall 256, fat tree, jitter", alltoall + jitter + tree + "ranks=256 size=16MiB", 23},
      {"alltoall 256, hashed fat tree", alltoall + bare + hashed + "ranks=256 size=16MiB", 23},
      {"rabenseifner 4,096, hashed fat tree", rabenseifner + bare + hashed + "ranks=4096 size=64MiB"},
      {"rabenseifner 65,536, hashed fat tree", rabenseifner + bare + hashed + "ranks=65536 size=64MiB", 14, 400_MiB},
      {"alltoall 256, cpu-infiniband, jitter", alltoall + jitter + "platform=cpu-infiniband ranks=256 size=16MiB", 23},

      {"ring 256", ring + bare + "ranks=256 size=256KiB"},
      {"ring 256, SimGrid", ring + simgrid + "ranks=256 size=256KiB", 0, {}, "ring 256"},
      {.name = "ring 256, SMPI", .arguments = "allreduce lr 256 262144", .against = "ring 256", .on_smpi = true},
      {"rabenseifner 1,024", rabenseifner + bare + "ranks=1024 size=256KiB"},
      {"rabenseifner 1,024, SimGrid", rabenseifner + simgrid + "ranks=1024 size=256KiB", 0, {}, "rabenseifner 1,024"},
      {.name = "rabenseifner 1,024, SMPI",
       .arguments = "allreduce rab_rdb 1024 262144",
       .against = "rabenseifner 1,024",
       .on_smpi = true},
      {"alltoall 128", alltoall + bare + "ranks=128 count=1024"},
      {"alltoall 128, SimGrid", alltoall + simgrid + "ranks=128 count=1024", 0, {}, "alltoall 128"},
      {.name = "alltoall 128, SMPI",
       .arguments = "alltoall basic_linear 128 4096",
       .against = "alltoall 128",
       .on_smpi = true},
  };
}

}  // namespace collsim::bench
