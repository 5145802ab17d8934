#pragma once

#include <vector>

#include "schedule/call.hpp"

namespace collsim {

/// What a run of a rank's output must hold when the call ends.
struct Expectation {
  Range output;
  /// Where its first element comes from, counting through all ranks' inputs laid end to end, `input_stride` apart.
  /// For a reduction: the position in each of the inputs that are summed.
  Count origin = 0;
  Range summed;  ///< the ranks whose inputs those are; empty unless it is a reduction
};

/// The length of the longest input; at least 1.
Count input_stride(const Call& call);

/// Covers the whole of the rank's output, in order.
std::vector<Expectation> expectations(const Call& call, Rank rank, Count stride);

}  // namespace collsim
