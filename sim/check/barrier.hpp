#pragma once

#include "check/order.hpp"

namespace collsim {

/// Proves that no rank can finish before every rank has arrived. Throws CheckError.
void check_barrier(const Schedule& schedule, const Order& order);

}  // namespace collsim
