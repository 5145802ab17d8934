#include "workloads/program/groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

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

int stride_of(const Mesh& mesh, size_t axis) {
  return Mesh{{mesh.axes.begin() + static_cast<ptrdiff_t>(axis) + 1, mesh.axes.end()}}.size();
}

std::vector<std::string> axis_names(const Mesh& mesh) {
  std::vector<std::string> names;
  names.reserve(mesh.axes.size());
  for (const auto& axis : mesh.axes) names.push_back(axis.first);
  return names;
}

size_t axis_named(const Value& name, const Mesh& mesh) {
  if (mesh.axes.empty()) name.fail(fmt::format("'{}' is no rank, and no axis either without a 'mesh'", name.text));
  return parse_choice(name, axis_names(mesh), "axis");
}

Groups along_axes(const Mesh& mesh, const std::vector<Value>& names) {
  std::map<size_t, int> strides;
  for (const Value& name : names)
    if (const size_t axis = axis_named(name, mesh); !strides.try_emplace(axis, stride_of(mesh, axis)).second)
      name.fail(fmt::format("the axis '{}' is listed twice", name.text));
  return grouped_by(mesh.size(), [&](Rank rank) {
    for (const auto& [axis, stride] : strides) rank -= rank / stride % mesh.axes[axis].second * stride;
    return rank;
  });
}

bool lists_axes(const Value& group) {
  return !group.items.empty() && group.items[0].is_scalar() &&
         group.items[0].text.find_first_not_of("0123456789+-.") != std::string::npos;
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
  if (group.is_list()) return lists_axes(group) ? along_axes(mesh, group.items) : listed(group, ranks);
  std::vector<std::string> names = axis_names(mesh);
  for (const Tier& tier : tiers) names.insert(names.end(), {tier.name, fmt::format("across-{}s", tier.name)});
  names.emplace_back("all");

  const size_t choice = parse_choice(group, names, "group");
  if (choice < mesh.axes.size()) return along_axes(mesh, {group});
  if (choice + 1 == names.size()) return grouped_by(ranks, [](Rank /*rank*/) { return 0; });
  const size_t among_tiers = choice - mesh.axes.size();
  const Groups within = machine.groups_by(tiers[among_tiers / 2].level);
  return among_tiers % 2 == 0 ? within : across(within);
}

Groups groups_at(Groups groups, const Value& at, const Mesh& mesh) {
  if (!at.is_map()) at.fail_expecting("axes and their indices, such as {pipeline: 0} or {pipeline: [2, 1]}");
  if (mesh.axes.empty()) at.fail("'at' needs a 'mesh'");
  for (const Value& entry : at.items) {
    const size_t axis = axis_named(Value::scalar(entry.key, entry.key_where), mesh);
    const int length = mesh.axes[axis].second;
    const int stride = stride_of(mesh, axis);
    std::vector<int> places(length, -1);
    int listed = 0;
    for (const Value& index : entry.is_list() ? entry.items : std::vector{entry})
      if (std::exchange(places[as::integer(0, length - 1).parse(index)], listed++) >= 0)
        index.fail(fmt::format("index {} is listed twice", index.text));
    const auto place_of = [&](Rank rank) { return places[rank / stride % length]; };
    for (std::vector<Rank>& group : groups) {
      std::erase_if(group, [&](Rank rank) { return place_of(rank) < 0; });
      std::ranges::stable_sort(group, {}, place_of);
    }
  }
  std::erase_if(groups, [](const std::vector<Rank>& group) { return group.empty(); });
  if (groups.empty()) at.fail("no rank of the step's groups lies there");
  return groups;
}

std::string group_label(const Value& group) {
  if (!lists_axes(group)) return group.text;
  std::vector<std::string> names(group.items.size());
  std::ranges::transform(group.items, names.begin(), &Value::text);
  return join(names, " x ");
}

}  // namespace collsim
