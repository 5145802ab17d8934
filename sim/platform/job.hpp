#pragma once

#include <optional>

#include "core/error.hpp"

namespace collsim {

/// How large a job is. One of `nodes` and `ranks` is enough.
struct JobSize {
  std::optional<int> nodes;
  std::optional<int> ranks;
  std::optional<int> ranks_per_node;
};

/// The job's size contradicts itself or the platform. Whoever knows where that size was written adds the place.
class JobDoesNotFit : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace collsim
