#include "platform/fabric/fabric.hpp"

#include <fmt/core.h>

#include "platform/job.hpp"

namespace collsim {

ResourceId checked_link_count(int64_t links) {
  constexpr int64_t max_links = 1 << 26;
  if (links > max_links)
    throw JobDoesNotFit(fmt::format("a machine of this size has more links than the limit of {}", max_links));
  return static_cast<ResourceId>(links);
}

Fabric::Bank Fabric::add_links(int64_t count, Rate capacity, Seconds latency) {
  checked_link_count(size() + count);
  return banks_.emplace_back(Bank{size(), static_cast<ResourceId>(count), capacity, latency});
}

Fabric::Bank Fabric::add_pools(int64_t count, Rate capacity, Seconds latency) {
  add_links(count, capacity, latency);
  banks_.back().is_pool = true;
  return banks_.back();
}

}  // namespace collsim
