#pragma once

#include <optional>

#include "check/order.hpp"

namespace collsim {

constexpr int most_ranks_followed = 32;

/// What the checker knows a span to hold, from some moment on.
struct BufferState {
  std::optional<OpId> writer;  ///< none for what is there at the start
  Span span;
  uint32_t contributors = 0;  ///< a bit for each rank whose data is in it
};

/// Every state that the checker's memory goes through, in the order of `order.events()`. The schedule must be a
/// correct collective or product, on at most most_ranks_followed ranks; else it throws CheckError.
std::vector<BufferState> holdings(const Schedule& schedule, const Order& order);

}  // namespace collsim
