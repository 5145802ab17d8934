#pragma once

#include "check/order.hpp"

namespace collsim {

/// Proves of a matrix product that every two tiles that are not zero and belong together are multiplied exactly once,
/// on the rank that sums their tile of C, after both have arrived, and never two at once into one sum.
/// Throws CheckError.
void check_products(const Schedule& schedule, const Order& order);

}  // namespace collsim
