#include "workloads/program/groups.hpp"

#include <fmt/core.h>

#include <map>

namespace collsim {
namespace {

using Groups = std::vector<std::vector<Rank>>;

struct Tier {
  const char* name;
  int Slot::*level;
};
constexpr std::array tiers{Tier{"node", &Slot::node}, Tier{"domain", &Slot::domain}, Tier{"slice", &Slot::pod}};

Mesh parse_mesh(const Value& value) {
  if (!value.is_map() || value.items.empty())
    value.fail_expecting("axes and their lengths, such as {data: 8, tensor: 4}");
  Mesh mesh;
  for (const Value& axis : value.items)
    mesh.axes.emplace_back(axis.key, as::integer(1, max_ranks / mesh.size()).parse(axis));
  return mesh;
}

template <class Key>
Groups grouped_by(int ranks, Key key) {
  std::map<int, std::vector<Rank>> by_key;
  for (Rank rank = 0; rank < ranks; ++rank) by_key[key(rank)].push_back(rank);
  Groups groups;
  for (auto& entry : by_key) groups.push_back(std::move(entry.second));
  return groups;
}

Groups along_axis(const Mesh& mesh, size_t axis) {
  const int stride = Mesh{{mesh.axes.begin() + static_cast<ptrdiff_t>(axis) + 1, mesh.axes.end()}}.size();
  return grouped_by(mesh.size(), [&](Rank rank) { return rank - rank / stride % mesh.axes[axis].second * stride; });
}

// The first rank of each group, the second of each, and so on.
Groups across(const Groups& groups) {
  Groups crossed;
  for (const std::vector<Rank>& group : groups) {
    crossed.resize(std::max(crossed.size(), group.size()));
    for (size_t position = 0; position < group.size(); ++position) crossed[position].push_back(group[position]);
  }
  return crossed;
}

Groups listed(const Value& list, int ranks) {
  const bool is_nested = !list.items.empty() && list.items[0].is_list();
  std::vector<bool> taken(ranks);
  Groups groups;
  for (const Value& group : is_nested ? list.items : std::vector{list}) {
    groups.push_back(as::list_of(as::integer(0, ranks - 1)).parse(group));
    if (groups.back().empty()) group.fail("a group needs at least one rank");
    for (const Rank rank : groups.back()) {
      if (taken[rank]) group.fail(fmt::format("rank {} is listed twice", rank));
      taken[rank] = true;
    }
  }
  return groups;
}

}  // namespace

int Mesh::size() const {
  int ranks = 1;
  for (const auto& axis : axes) ranks *= axis.second;
  return ranks;
}

Type<Mesh> as::mesh() { return {"axes and their lengths", parse_mesh}; }

Groups groups_named(const Value& group, const Mesh& mesh, const Machine& machine) {
  const auto ranks = static_cast<int>(machine.slots.size());
  if (group.is_list()) return listed(group, ranks);
  std::vector<std::string> names;
  names.reserve(mesh.axes.size());
  for (const auto& axis : mesh.axes) names.push_back(axis.first);
  for (const Tier& tier : tiers) names.insert(names.end(), {tier.name, fmt::format("across-{}s", tier.name)});
  names.emplace_back("all");

  const size_t choice = parse_choice(group, names, "group");
  if (choice < mesh.axes.size()) return along_axis(mesh, choice);
  if (choice + 1 == names.size()) return grouped_by(ranks, [](Rank /*rank*/) { return 0; });
  const size_t among_tiers = choice - mesh.axes.size();
  const Groups within = machine.groups_by(tiers[among_tiers / 2].level);
  return among_tiers % 2 == 0 ? within : across(within);
}

}  // namespace collsim
