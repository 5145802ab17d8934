#pragma once

#include "run/measures.hpp"

namespace collsim {

/// The rate of a flow that has its links to itself.
Rate rate_alone(const Platform& platform, std::span<const ResourceId> links, Rate cap = unlimited);

/// How long the bytes of one call keep a link busy.
Seconds busy_time(const Observation& seen, ResourceId link);

/// Up to `most` of the links in use, those that are busy longest first.
std::vector<ResourceId> busiest_links(const Observation& seen, size_t most);

/// Its `link`, `bytes` and `utilisation`.
Json link_fields(const Observation& seen, ResourceId link);

}  // namespace collsim
