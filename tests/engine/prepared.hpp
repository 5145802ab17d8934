#pragma once

#include "run/simulate.hpp"

namespace collsim::test {

/// Empty for a point that a sweep would skip.
inline std::optional<Prepared> prepared_if_applicable(const Point& point) {
  try {
    return prepare(point);
  } catch (const NotApplicable&) {
    return std::nullopt;
  }
}

}  // namespace collsim::test
