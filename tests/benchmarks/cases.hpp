#pragma once

#include <string>
#include <vector>

#include "core/units.hpp"

namespace collsim::bench {

/// One row of the table. Its target is a multiple of the floor's time, or of the row that `against` names.
struct Case {
  std::string name;
  std::string arguments;  ///< of `collsim run`, or for SMPI "COLLECTIVE ALGORITHM RANKS BYTES"
  double most_time = 0;   ///< 0 if it has no target
  Bytes most_memory;
  std::string against;
  bool on_smpi = false;
};

/// The file that a case replays; see long_trace.hpp.
constexpr const char* long_trace = COLLSIM_WORKSHOP "/long-trace.json";

std::vector<Case> all_cases();

}  // namespace collsim::bench
