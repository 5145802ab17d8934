#include <memory>

#include "results.hpp"
#include "sweep/sweep_part.hpp"

namespace collsim::cli {

Command merge_command() {
  const auto shards = std::make_shared<std::vector<std::string>>();
  const auto destination = std::make_shared<Destination>();
  return {"merge",
          "Join the shards of a sweep into the output of the whole",
          "  collsim run nccl-allreduce --shard 1/2 -o times.shard-1.json\n"
          "  collsim run nccl-allreduce --shard 2/2 -o times.shard-2.json\n"
          "  collsim merge times.shard-*.json -o times.csv",
          {{"shards", shards.get(), "The output of every shard, in any order"},
           destination->format_argument(),
           destination->path_argument(),
           destination->seeds_argument()},
          [shards, destination] {
            destination->vet_format();
            vet_outputs({destination->path});
            return deliver(merge_shards(*shards), *destination);
          }};
}

}  // namespace collsim::cli
