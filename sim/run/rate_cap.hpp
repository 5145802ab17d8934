#pragma once

#include "run/critical_path.hpp"

namespace collsim {

/// The transfers on a critical path that software holds below what their links allow.
struct RateCap {
  std::string cause;  ///< of the longest of them, as CostModel::what_caps() words it
  Seconds time;
  Rate rate;       ///< on the wire, on average
  Rate link_rate;  ///< that their links would give each of them alone, on average
};

std::optional<RateCap> rate_cap(const Observation& seen, const std::vector<PathSegment>& path);

}  // namespace collsim
