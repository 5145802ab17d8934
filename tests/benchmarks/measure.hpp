#pragma once

#include <string>

#include "core/units.hpp"

namespace collsim::bench {

/// What a command cost, with the processes that it started.
struct Cost {
  Seconds cpu;  ///< user and system
  Bytes peak;   ///< resident, of the largest process
  std::string output;
};

/// Runs a shell command once. Throws std::runtime_error, with what it printed, if it fails.
Cost run_once(const std::string& command);

/// The least of each figure over that many runs, or fewer once they have taken `patience` of CPU time.
/// A command that takes over 1 GiB runs at least twice.
Cost best_of(int runs, Seconds patience, const std::string& command);

}  // namespace collsim::bench
