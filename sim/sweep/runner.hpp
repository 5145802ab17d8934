#pragma once

#include <functional>

#include "core/resources.hpp"
#include "run/simulate.hpp"
#include "sweep/shard.hpp"

namespace collsim {

class Journal;

/// How the points of a sweep are got through. None of it changes a result.
struct SweepOptions {
  int jobs = available_cores();
  Shard shard;
  Journal* journal = nullptr;  ///< gives the results that it has, and takes the new ones
  /// Called several times a second, with the points computed so far and those that there were to compute.
  std::function<void(size_t done, size_t total)> progress;
};

/// The results of the shard's requests, in their order. Those of a sweep run in worker processes, so that one which
/// crashes or is killed is only a failed result; a single one runs in this process.
std::vector<Result> simulate_all(const std::vector<Request>& requests, const RunOptions& options,
                                 const SweepOptions& sweep = {});

}  // namespace collsim
