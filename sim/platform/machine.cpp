#include "platform/machine.hpp"

#include <unordered_map>

namespace collsim {

std::vector<std::vector<Rank>> Machine::groups_by(int Seat::*level) const {
  std::vector<std::vector<Rank>> groups;
  std::unordered_map<int, size_t> group_of;
  for (Rank rank = 0; rank < std::ssize(seats); ++rank) {
    const auto [entry, is_new] = group_of.try_emplace(seats[rank].*level, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(rank);
  }
  return groups;
}

}  // namespace collsim
