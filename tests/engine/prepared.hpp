#pragma once

#include "run/observation.hpp"
#include "run/simulate.hpp"

namespace collsim::test {

/// Empty for a point that a sweep would skip.
inline std::optional<Prepared> prepared_if_applicable(const Request& point) {
  try {
    return prepare(point);
  } catch (const NotApplicable&) {
    return std::nullopt;
  }
}

inline Conditions conditions_of(const Request& request, const Prepared& prepared) {
  return {request.effective_iterations(), request.arrivals(prepared.platform->ranks())};
}

}  // namespace collsim::test
