#pragma once

#include <string>

#include "check/order.hpp"

namespace collsim {

/// Says what is wrong with an output, by tracing its first element back, exactly, to the inputs that it is made of.
/// `origin` is where it should come from, as in Expectation.
std::string explain_wrong_output(const Schedule& schedule, const Order& order, const Span& output, Count origin);

}  // namespace collsim
