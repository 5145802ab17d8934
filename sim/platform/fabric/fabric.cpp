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

Fabric::LinkGroup Fabric::add_links(int64_t count, Rate capacity, Seconds latency) {
  checked_link_count(size() + count);
  return link_groups_.emplace_back(LinkGroup{size(), static_cast<ResourceId>(count), capacity, latency});
}

Fabric::LinkGroup Fabric::add_pools(int64_t count, Rate capacity, Seconds latency) {
  add_links(count, capacity, latency);
  link_groups_.back().is_pool = true;
  return link_groups_.back();
}

}  // namespace collsim
