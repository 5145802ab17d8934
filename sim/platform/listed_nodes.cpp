#include "platform/listed_nodes.hpp"

#include <set>

namespace collsim {

ListedNodes::ListedNodes(std::vector<Range> nodes, int vertices, std::vector<Arc> arcs)
    : nodes_(std::move(nodes)), vertices_(vertices), arcs_(std::move(arcs)), nics_(nodes_.size()) {
  for (int node = 0; node < std::ssize(nodes_); ++node) node_of_.resize(nodes_[node].end, node);
  leaving_.resize(node_of_.size());
  for (const Arc& arc : arcs_)
    if (is_device(arc.from)) leaving_[arc.from].push_back(arc.link);
  find_ways_outside();
  find_nics();
}

void ListedNodes::find_ways_outside() {
  constexpr int none = -1;
  constexpr int several = -2;
  // Switches that are linked form a group, and each device is a group of its own.
  std::vector<Arc> between_switches = arcs_;
  std::erase_if(between_switches,
                [&](const Arc& arc) { return arc.capacity == Rate() || is_device(arc.from) || is_device(arc.to); });
  const std::vector<int> group = components(vertices_, between_switches);
  std::vector<int> served(vertices_, none);  // by group: the node whose devices it reaches
  for (DeviceId device = 0; is_device(device); ++device) served[group[device]] = node_of(device);
  for (const Arc& arc : arcs_) {
    if (arc.capacity == Rate() || !is_device(arc.from) || is_device(arc.to)) continue;
    int& node = served[group[arc.to]];
    node = node == none || node == node_of(arc.from) ? node_of(arc.from) : several;
  }
  for (const Arc& arc : arcs_)
    leads_outside_.push_back(arc.capacity > Rate() && is_device(arc.from) &&
                             served[group[arc.to]] != node_of(arc.from));
}

void ListedNodes::find_nics() {
  for (DeviceId device = 0; is_device(device); ++device) {
    Rate fastest;
    for (const ResourceId link : leaving_[device])
      if (leads_outside(link)) fastest = std::max(fastest, arcs_[link].capacity);
    for (const ResourceId link : leaving_[device])
      if (leads_outside(link) && arcs_[link].capacity == fastest) nics_[node_of(device)].push_back(link);
  }
}

DeviceId ListedNodes::device_on_rail(DeviceId device, int rail) const {
  const std::vector<ResourceId>& nics = nics_[node_of(device)];
  return nics.empty() ? device : arcs_[nics[rail % nics.size()]].from;
}

// Each NIC's share of all that can leave the node, since several devices' links may lead to one cable.
Rate ListedNodes::nic_rate(int node) const {
  std::vector<int> own;
  std::vector<int> others;
  for (DeviceId device = 0; is_device(device); ++device) (node_of(device) == node ? own : others).push_back(device);
  std::vector<Arc> wires;
  for (size_t link = 0; link < arcs_.size(); link += 2) wires.push_back(arcs_[link]);
  size_t far_nics = 0;
  for (const std::vector<ResourceId>& nics : nics_) far_nics += nics.size();
  far_nics -= nics_[node].size();
  return max_flow(vertices_, wires, own, others) / static_cast<double>(std::min(nics_[node].size(), far_nics));
}

NodeOutline ListedNodes::outline(int node, NodeOutline stated) const {
  const Range devices = nodes_[node];
  NodeOutline found = std::move(stated);
  found.keeps_to_own_nics = false;
  found.devices = static_cast<int>(devices.size());
  found.nics = std::max(1, static_cast<int>(nics_[node].size()));
  found.nearest_nics.assign(found.devices, nics_[node].empty() ? std::vector{0} : std::vector<int>());
  for (int rail = 0; rail < std::ssize(nics_[node]); ++rail) {
    const Arc& nic = arcs_[nics_[node][rail]];
    found.nearest_nics[nic.from - devices.begin].push_back(rail);
    found.nic_rate = std::min(found.nic_rate, nic.capacity);
  }

  std::vector<Rate> ports(found.devices);
  for (int device = 0; device < found.devices; ++device)
    for (const ResourceId link : leaving_[devices.begin + device]) {
      const Arc& arc = arcs_[link];
      if (!is_device(arc.to)) ports[device] = std::max(ports[device], arc.capacity);
      if (!devices.contains(arc.to)) continue;
      if (found.pair_rates.empty()) found.pair_rates.assign(found.devices, std::vector<Rate>(found.devices));
      found.pair_rates[device][arc.to - devices.begin] += arc.capacity;
    }
  const auto [narrowest, widest] = std::ranges::minmax(ports);
  const bool is_switched = found.devices > 1 && narrowest > Rate() && !joins_all(found.pair_rates);
  found.multicast = found.multicast && is_switched && narrowest == widest;
  if (is_switched) {
    found.port_rate = narrowest;
    found.pair_rates.clear();
  }
  return found;
}

void ListedNodes::describe(Machine& machine, const NodeOutline& stated) const {
  const auto largest = static_cast<int>(std::ranges::max_element(nodes_, {}, &Range::size) - nodes_.begin());
  NodeOutline common = stated;
  if (!nics_[largest].empty()) common.nic_rate = nic_rate(largest);
  machine.node = outline(largest, common);
  std::set<int> used;
  for (const Slot& slot : machine.slots) used.insert(slot.node);
  for (const int node : used)
    if (NodeOutline own = outline(node, common); own != machine.node)
      machine.unlike_nodes.emplace(node, std::move(own));
  // Whoever tries every rail goes by this.
  for (const auto& unlike : machine.unlike_nodes) machine.node.nics = std::max(machine.node.nics, unlike.second.nics);
}

}  // namespace collsim
