#include "libraries/mpi/algorithms.hpp"

#include <algorithm>

namespace collsim::mpi {

void add_offers(Registry& all, Library library, const std::vector<Offer>& offers, const Algorithm& selector) {
  for (const Offer& offer : offers) {
    for (const char* name : offer.names) entry_of(all, offer.collective, name)->libraries.push_back(library);
    if (offer.collective == Collective::summa) continue;
    Algorithm& entry = all.emplace_back(selector);
    entry.name = name_of(library);
    entry.collective = offer.collective;
    entry.libraries = {library};
  }
}

bool has_two_levels(const Machine& machine) {
  const size_t nodes = machine.groups_by(&Slot::node).size();
  return nodes > 1 && nodes < machine.slots.size();
}

bool has_equal_nodes(const Machine& machine) {
  const std::vector<std::vector<Rank>> nodes = machine.groups_by(&Slot::node);
  return std::ranges::all_of(nodes, [&](const std::vector<Rank>& node) { return node.size() == nodes[0].size(); });
}

Registry::iterator entry_of(Registry& all, Collective collective, std::string_view name) {
  return std::ranges::find_if(all,
                              [&](const Algorithm& one) { return one.collective == collective && one.name == name; });
}

}  // namespace collsim::mpi
