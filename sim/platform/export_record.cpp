#include "platform/export_record.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

constexpr int max_recorded_parts = 4096;

// In base units and with all digits, so that it reads back the same. 0 is allowed, unlike in a platform file.
template <class Quantity>
Type<Quantity> exact() {
  return {"a number", [](const Value& value) { return Quantity(as::number(0, 1e30).parse(value)); }};
}

template <class Record>
Record read_line_of(const Value& text) {
  try {
    return read_record<Record>(parse_yaml(text.text, {"a property of collsim's", 0, 0, true}));
  } catch (const InputError& error) {
    text.fail(error.what());
  }
}

struct OutlineKeys : NodeOutline {
  void declare(Keys& keys) {
    const Type<int> several = as::integer(1, max_recorded_parts);
    keys.add("devices", devices, several, "");
    keys.add("gpu", gpu, as::choice<Gpu>("GPU generation"), "");
    keys.add("cpu", cpu, as::choice<Cpu>("CPU maker"), "");
    keys.add("port_rate", port_rate, exact<Rate>(), "");
    keys.add("multicast", multicast, as::flag(), "");
    keys.add("pair_rates", pair_rates, as::list_of(as::list_of(exact<Rate>())), "");
    keys.add("pcie_rate", pcie_rate, exact<Rate>(), "");
    keys.add("nics_on_cpu", nics_on_cpu, as::flag(), "");
    keys.add("nics", nics, several, "");
    keys.add("nic_rate", nic_rate, exact<Rate>(), "");
    keys.add("nearest_nics", nearest_nics, as::list_of(as::list_of(as::integer(0, max_recorded_parts))), "");
  }
};

NodeOutline parse_outline(const Value& value) {
  NodeOutline node = read_record<OutlineKeys>(value);
  const auto by_device = [&](const auto& list) { return std::ssize(list) == node.devices; };
  const auto names_nics = [&](const std::vector<int>& nics) {
    return nics.empty() || std::ranges::max(nics) < node.nics;
  };
  const bool mesh_fits =
      node.pair_rates.empty() || (by_device(node.pair_rates) && std::ranges::all_of(node.pair_rates, by_device));
  if (!mesh_fits || !by_device(node.nearest_nics) || !std::ranges::all_of(node.nearest_nics, names_nics))
    value.fail("a node's lists do not fit its numbers of devices and NICs");
  return node;
}

std::map<int, NodeOutline> parse_unlike_nodes(const Value& value) {
  std::map<int, NodeOutline> nodes;
  for (const Value& item : value.items)
    nodes[as::integer(0, max_ranks).parse(Value::scalar(item.key, item.where))] = parse_outline(item);
  return nodes;
}

nlohmann::ordered_json outline_json(const NodeOutline& node) {
  std::vector<std::vector<double>> pair_rates;
  for (const std::vector<Rate>& row : node.pair_rates)
    std::ranges::transform(row, std::back_inserter(pair_rates.emplace_back()), &Rate::value);
  nlohmann::ordered_json json{{"devices", node.devices},
                              {"gpu", name_of(node.gpu)},
                              {"cpu", name_of(node.cpu)},
                              {"port_rate", node.port_rate.value()},
                              {"multicast", node.multicast},
                              {"pair_rates", pair_rates},
                              {"nics_on_cpu", node.nics_on_cpu},
                              {"nics", node.nics},
                              {"nic_rate", std::min(node.nic_rate.value(), 1e30)},
                              {"nearest_nics", node.nearest_nics}};
  if (node.pcie_rate < unlimited) json["pcie_rate"] = node.pcie_rate.value();
  return json;
}

}  // namespace

void ExportRecord::declare(Keys& keys) {
  add_format_key(keys);
  keys.add("origin", origin, as::text(), "");
  keys.add("software", software, as::text(), "");
  keys.add("tiers", tiers, as::list_of(as::text()), "");
  keys.add("rails", rails, as::integer(0, max_recorded_parts), "");
  keys.add("bandwidth", network.bandwidth, exact<Rate>(), "");
  keys.add("efficiency", network.efficiency, as::fraction(), "");
  keys.add("latency", network.latency, exact<Seconds>(), "");
  keys.add("node_latency", node_latency, exact<Seconds>(), "");
  keys.add("domain", domain, as::integer(1, max_ranks), "");
  keys.add("compute_rate", compute_rate, exact<FlopRate>(), "");
  keys.add("torus", machine.torus, as::list_of(as::integer(1, max_ranks)), "");
  keys.add("wraps", machine.wraps, as::flag(), "");
  keys.add("node", machine.node, Type<NodeOutline>{"a node", parse_outline}, "");
  keys.add("unlike_nodes", machine.unlike_nodes, Type<std::map<int, NodeOutline>>{"nodes", parse_unlike_nodes}, "");
}

void SlotRecord::declare(Keys& keys) {
  for (const auto& [name, field] :
       {std::pair("node", &node), std::pair("device", &device), std::pair("domain", &domain), std::pair("pod", &pod),
        std::pair("position", &position)})
    keys.add(name, *field, as::integer(0, max_ranks), "");
  keys.add("speed", speed, as::fraction(), "");
}

std::string software_digest(const PlatformSpec& spec) {
  std::string costs;
  for (const char* key : {"software", "copy_rate", "reduce_rate"})
    if (const Value* value = spec.written->find(key)) costs += key + to_string(*value);
  return fmt::format("{:x}", digest(costs));
}

std::string export_record_text(const Platform& platform, int rails) {
  const PlatformSpec& spec = platform.spec();
  nlohmann::ordered_json json{{"format", 1},
                              {"origin", spec.name},
                              {"software", software_digest(spec)},
                              {"tiers", platform.network().tiers()},
                              {"rails", rails},
                              {"bandwidth", spec.network.bandwidth.value()},
                              {"efficiency", spec.network.efficiency},
                              {"latency", spec.network.latency.value()},
                              {"node_latency", spec.node.link.latency.value()},
                              {"domain", spec.node.domain},
                              {"compute_rate", std::min(spec.device.compute_rate, speed_of_free_arithmetic).value()},
                              {"torus", platform.machine().torus},
                              {"wraps", platform.machine().wraps},
                              {"node", outline_json(platform.machine().node)}};
  for (const auto& [number, node] : platform.machine().unlike_nodes)
    json["unlike_nodes"][std::to_string(number)] = outline_json(node);
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string slot_record_text(const Platform& platform, Rank rank) {
  const Slot& slot = platform.machine().slots[rank];
  return fmt::format("{{node: {}, device: {}, domain: {}, pod: {}, position: {}, speed: {}}}", slot.node, slot.device,
                     slot.domain, slot.pod, slot.position,
                     platform.capacities()[platform.memory(rank)] / Platform::full_speed);
}

ExportRecord read_export_record(const Value& text) {
  auto record = read_line_of<ExportRecord>(text);
  if (record.tiers.empty() || record.compute_rate == FlopRate() || record.machine.node.nearest_nics.empty())
    text.fail("this property lacks some of its parts; export the platform again");
  return record;
}

SlotRecord read_seat_record(const Value& text, const Machine& machine) {
  const auto slot = read_line_of<SlotRecord>(text);
  const auto unlike = machine.unlike_nodes.find(slot.node);
  if (slot.device >= (unlike == machine.unlike_nodes.end() ? machine.node : unlike->second).devices ||
      slot.position >= std::reduce(machine.torus.begin(), machine.torus.end(), 1.0, std::multiplies()))
    text.fail("the machine has no such slot");
  return slot;
}

}  // namespace collsim
