#pragma once

#include "engine/engine.hpp"

namespace collsim::fast {

/// Two times or two rates that differ by less than this factor differ by rounding alone, and count as equal.
constexpr double rounding = 1 + 1e-12;

/// What is reported of a flow when it ends.
struct Ticket {
  uint64_t order;  ///< in which the flows began
  Engine::Token token;
};

}  // namespace collsim::fast
