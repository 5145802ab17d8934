#pragma once

#include <string>

namespace collsim {

/// One of `count` parts of a sweep, numbered from 1. Points are dealt out in turn, which spreads the costly ones.
struct Shard {
  int number = 1;
  int count = 1;

  bool holds(size_t point) const { return point % count == static_cast<size_t>(number - 1); }
  /// How many of that many points it holds.
  size_t share_of(size_t points) const { return (points + count - number) / count; }
  friend bool operator==(Shard, Shard) = default;
};

/// "3/8"
std::string to_string(Shard shard);

/// Reads "3/8". Throws InputError.
Shard parse_shard(const std::string& text);

/// This process's part in a Slurm job array, among the tasks of srun or mpirun, or both. Throws InputError if the
/// environment names none.
Shard shard_from_environment();

/// "out.json" gives "out.shard-3-of-8.json".
std::string shard_path(const std::string& path, Shard shard);

}  // namespace collsim
