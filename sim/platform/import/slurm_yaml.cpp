#include <fmt/core.h>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/import/slurm.hpp"

namespace collsim {
namespace {

constexpr int longest_axis = 4096;

const Value& required(const Value& map, const char* key) {
  if (!map.find(key)) map.fail(fmt::format("the entry needs '{}'", key));
  return *map.find(key);
}

// `kind` is the key of its name.
Type<std::vector<SlurmTopology::Unit>> units(const char* kind) {
  return as::list_of(Type<SlurmTopology::Unit>{"a map", [kind](const Value& value) {
                                                 SlurmTopology::Unit unit;
                                                 Keys keys;
                                                 keys.add(kind, unit.name, as::unread(), "");
                                                 keys.add("nodes", unit.nodes, as::unread(), "");
                                                 if (same_name(kind, "switch"))
                                                   keys.add("children", unit.children, as::unread(), "");
                                                 keys.read(value);
                                                 required(value, kind);
                                                 return unit;
                                               }});
}

SlurmTopology::Point point_in(const Value& map, const char* key, int least) {
  const Value& point = required(map, key);
  const auto along = [&](const char* axis) { return as::integer(least, longest_axis).parse(required(point, axis)); };
  return {along("x"), along("y"), along("z")};
}

SlurmTopology::Torus parse_torus(const Value& value) {
  SlurmTopology::Torus torus{point_in(value, "dims", 1)};
  if (!value.find("regions")) return {torus.dims, {{{}, torus.dims, required(value, "nodes")}}};
  for (const Value& region : as::list_of(as::unread()).parse(*value.find("regions")))
    torus.regions.push_back({point_in(region, "anchor", 0), point_in(region, "dims", 1), required(region, "nodes")});
  return torus;
}

struct TopologyKeys : SlurmTopology {
  std::string name;
  bool is_default = false;
  bool is_flat = false;

  void declare(Keys& keys) {
    keys.add("topology", name, as::text(), "");
    keys.add("cluster_default", is_default, as::flag(), "");
    keys.add("tree.switches", switches, units("switch"), "");
    keys.add("block.blocks", blocks, units("block"), "");
    keys.add("block.block_sizes", block_sizes, as::list_of(as::unread()), "");
    keys.add("ring.rings", rings, units("ring"), "");
    keys.add("torus3d.toruses", toruses, as::list_of(Type<Torus>{"a map", parse_torus}), "");
    keys.add("flat", is_flat,
             Type<bool>{"", [](const Value& value) { return !value.is_scalar() || parse_flag(value); }}, "");
  }
};

TopologyKeys parse_topology(const Value& value) {
  TopologyKeys topology = read_record<TopologyKeys>(value);
  topology.where = required(value, "topology").where;
  if (std::ranges::any_of(topology.name, [](char c) { return c < ' ' || c > '~'; }))
    value.fail("a topology's name must be printable ASCII");
  const auto has = [&](const char* kind) { return value.find(kind) != nullptr; };
  if (std::ranges::count_if(std::array{"tree", "block", "ring", "torus3d"}, has) + topology.is_flat != 1)
    value.fail("a topology needs exactly one of 'tree', 'block', 'ring', 'torus3d' and 'flat'");
  return topology;
}

}  // namespace

SlurmTopology read_slurm_yaml(const std::string& text, const std::string& path, const std::optional<Value>& name) {
  if (Bytes(std::ssize(text)) > max_yaml_size)
    throw InputError({path}, "it is larger than " + to_string(max_yaml_size));
  const Value file = parse_yaml(text, {path});
  if (!file.is_list() || file.items.empty())
    file.fail("Slurm's topology.yaml is a list, whose items start with '- topology: NAME'");
  std::vector<TopologyKeys> all;
  std::vector<std::string> names;
  names.reserve(file.items.size());
  for (const Value& item : file.items) names.push_back(all.emplace_back(parse_topology(item)).name);

  // A flat topology names no hosts, so any other is better.
  const auto preference = [](const TopologyKeys& topology) {
    return std::pair(!topology.is_flat, topology.is_default);
  };
  TopologyKeys& chosen =
      name ? all[parse_choice(*name, names, "topology")] : *std::ranges::max_element(all, {}, preference);
  if (chosen.is_flat)
    throw InputError(chosen.where, "a flat topology names no hosts; 'fabric.topology: switch' is like it");
  std::erase(names, chosen.name);
  if (!name && !names.empty())
    chosen.omit(
        fmt::format("only the topology '{}' is read; topology=NAME picks another: {}", chosen.name, join(names, ", ")));
  return std::move(chosen);
}

}  // namespace collsim
