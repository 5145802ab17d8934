#include "platform/import/inventory.hpp"

#include <fmt/core.h>

namespace collsim {

void NodeInventory::set_switch_links(const std::set<int>& counts) {
  const auto fewest = counts.upper_bound(0);
  if (fewest == counts.end()) return;
  switch_links = *fewest;
  if (counts.size() > 1)
    omit(fmt::format("the GPUs have from {} to {} links to their switch, but each gets {}", *counts.begin(),
                     *counts.rbegin(), switch_links));
}

}  // namespace collsim
