#pragma once

#include "run/observation.hpp"

namespace collsim {

/// How long the bytes of one call keep a link busy.
Seconds busy_time(const Observation& seen, ResourceId link);

/// Up to `most` of the links in use, those that are busy longest first.
std::vector<ResourceId> busiest_links(const Observation& seen, size_t most);

LinkUse link_use(const Observation& seen, ResourceId link);

}  // namespace collsim
