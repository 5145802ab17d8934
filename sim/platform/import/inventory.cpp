#include "platform/import/inventory.hpp"

#include <fmt/core.h>

namespace collsim {
namespace {

void add_once(std::vector<std::string>& remarks, const std::string& remark) {
  if (std::ranges::count(remarks, remark) == 0) remarks.push_back(remark);
}

}  // namespace

void NodeInventory::assume(const std::string& what) { add_once(assumptions, what); }

void NodeInventory::omit(const std::string& what) { add_once(omissions, what); }

void NodeInventory::set_switch_links(const std::set<int>& counts) {
  const auto fewest = counts.upper_bound(0);
  if (fewest == counts.end()) return;
  switch_links = *fewest;
  if (counts.size() > 1)
    omit(fmt::format("the GPUs have from {} to {} links to their switch, but each gets {}", *counts.begin(),
                     *counts.rbegin(), switch_links));
}

}  // namespace collsim
