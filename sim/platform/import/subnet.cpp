#include "platform/import/subnet.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "platform/hostlist.hpp"

namespace collsim {
namespace {

class SubnetCabler {
 public:
  SubnetCabler(const Subnet& subnet, const BasePlatform& base, const std::optional<Value>& adapters)
      : subnet_(subnet),
        base_(base),
        fabric_{subnet},
        hosts_(hosts_of(subnet, adapters, fabric_)),
        names_(switch_names(subnet, hosts_)) {}

  FabricInventory read() {
    choose_rails();
    order_hosts();
    for (const SubnetHost& host : hosts_) assign_nics(host);
    if (!short_hosts_.empty())
      fabric_.omit(fmt::format("hosts with fewer than {} cables keep their other NICs unplugged: {}", *fabric_.nics,
                               brief_hostlist(short_hosts_)));
    if (!long_hosts_.empty())
      fabric_.omit(fmt::format("the further adapters of hosts with more than {} are left out: {}", *fabric_.nics,
                               brief_hostlist(long_hosts_)));
    fabric_.nic_rate = std::ranges::max_element(cables_by_rate_, {}, [](const auto& entry) {
                         return std::pair(entry.second, entry.first);
                       })->first;
    std::vector<int> leaves;
    leaves.reserve(plugs_.size());
    for (const auto& entry : plugs_) leaves.push_back(entry.first);
    sort_by_name(leaves);
    for (const int leaf : leaves) plug_hosts(leaf);
    join_switches(leaves);
    return std::move(fabric_);
  }

 private:
  using Names = std::vector<std::string>;

  static Names port_names(const std::vector<HostPort>& ports) {
    Names names(ports.size());
    std::ranges::transform(ports, names.begin(), &HostPort::name);
    return names;
  }

  // Those of the kind of host that has the most cables, among the kinds with as many as the base has NICs. Each port
  // has the fastest rate that it has on any of them.
  std::vector<HostPort> usual_ports() const {
    struct Kind {
      size_t cables = 0;
      std::vector<HostPort> ports;
    };
    std::map<Names, Kind> kinds;
    for (const SubnetHost& host : hosts_) {
      Kind& kind = kinds[port_names(host.ports)];
      if (kind.cables == 0) kind.ports = host.ports;
      kind.cables += host.ports.size();
      for (size_t i = 0; i < host.ports.size(); ++i)
        kind.ports[i].port.rate = std::max(kind.ports[i].port.rate, host.ports[i].port.rate);
    }
    return std::ranges::max_element(kinds, {},
                                    [&](const auto& entry) {
                                      return std::tuple(std::ssize(entry.first) >= base_.node.nics, entry.second.cables,
                                                        entry.first.size());
                                    })
        ->second.ports;
  }

  // Adapters beyond those of a GPU node's base usually serve storage, and are often slower.
  void choose_rails() {
    std::vector<HostPort> ports = usual_ports();
    const int nics = base_.node.nics;
    const bool is_fixed = base_.stated.find("node.nics") || !base_.node.pcie.tree.empty();
    if (std::ssize(ports) > nics && (is_fixed || base_.node.gpu != Gpu::none)) {
      std::ranges::stable_sort(ports, std::greater(), [](const HostPort& port) { return port.port.rate; });
      const std::string advice = "adapters=LIST names those that carry collectives";
      if (is_fixed || ports[nics].port.rate < ports[nics - 1].port.rate) {
        fabric_.omit(fmt::format("the nodes have {} NICs, so {} is left out; {}", nics,
                                 brief_hostlist(port_names({ports.begin() + nics, ports.end()})), advice));
        unused_ = port_names({ports.begin() + nics, ports.end()});
        ports.resize(nics);
      } else {
        fabric_.omit(
            fmt::format("the base has {} NICs a node, but the hosts' {} are all used; {}", nics, ports.size(), advice));
      }
      std::ranges::sort(ports, natural_less, &HostPort::name);
    }
    rails_ = port_names(ports);
    fabric_.nics = is_fixed ? nics : static_cast<int>(rails_.size());
    if (rails_.size() > 1) fabric_.assume("the NICs are in the order of their names: " + fold_hostlist(rails_));
  }

  // A job takes the first hosts, which should not be those for storage or management.
  void order_hosts() {
    std::stable_partition(hosts_.begin(), hosts_.end(),
                          [&](const SubnetHost& host) { return 2 * host.ports.size() > rails_.size(); });
    for (const SubnetHost& host : hosts_) fabric_.hosts.push_back(host.name);
  }

  // By name if the host's names are the usual ones, so that a missing cable does not shift the others' rails.
  void assign_nics(const SubnetHost& host) {
    std::vector<HostPort> ports = host.ports;
    const auto is_unused = [&](const HostPort& port) { return std::ranges::count(unused_, port.name) > 0; };
    if (!std::ranges::all_of(ports, is_unused)) std::erase_if(ports, is_unused);
    const auto rail_of = [&](const HostPort& port) { return std::ranges::find(rails_, port.name) - rails_.begin(); };
    const auto named =
        std::ranges::count_if(ports, [&](const HostPort& port) { return rail_of(port) < std::ssize(rails_); });
    const bool by_name = named == std::min(std::ssize(ports), std::ssize(rails_));
    for (int i = 0; i < std::ssize(ports); ++i) {
      const auto nic = static_cast<int>(by_name ? rail_of(ports[i]) : i);
      if (nic >= std::ssize(rails_)) continue;
      const Subnet::Port& port = ports[i].port;
      // Two adapters that are cabled back to back meet at a switch that is called after one of them.
      const int leaf = subnet_.devices[port.peer].is_adapter ? std::min(port.peer, ports[i].adapter) : port.peer;
      std::vector<Plug>& plugs = plugs_[leaf][port.rate];
      if (plugs.empty() || plugs.back().host != &host) plugs.push_back({&host});
      plugs.back().nics.push_back(nic);
      ++cables_by_rate_[port.rate];
    }
    if (std::ssize(ports) < *fabric_.nics) short_hosts_.push_back(host.name);
    if (ports.size() > rails_.size()) long_hosts_.push_back(host.name);
  }

  Location where(int device) const { return {subnet_.path, subnet_.devices[device].line}; }

  void sort_by_name(std::vector<int>& devices) const {
    std::ranges::sort(devices, natural_less, [&](int device) -> const std::string& { return names_[device]; });
  }

  Names names_of(const std::vector<int>& devices) const {
    Names names(devices.size());
    std::ranges::transform(devices, names.begin(), [&](int device) { return names_[device]; });
    return names;
  }

  void set_rate(Value& entry, Rate rate) const {
    if (rate != fabric_.nic_rate) entry.set("bandwidth", Value::scalar(in_gigabits(rate), entry.where));
  }

  void plug_hosts(int leaf) {
    for (const auto& [rate, plugs] : plugs_[leaf]) {
      std::map<std::vector<int>, Names> hosts_by_nics;
      for (const Plug& plug : plugs) hosts_by_nics[plug.nics].push_back(plug.host->name);
      for (const auto& [nics, hosts] : hosts_by_nics)
        set_rate(fabric_.plug(names_[leaf], hosts, std::ssize(nics) == fabric_.nics ? std::vector<int>() : nics,
                              where(leaf)),
                 rate);
    }
  }

  // Level by level from the leaves, and by name within each.
  std::vector<int> switches_from(std::vector<int> level) const {
    std::vector<int> order;
    std::vector<bool> is_seen(subnet_.devices.size());
    for (const int leaf : level) is_seen[leaf] = true;
    while (!level.empty()) {
      order.insert(order.end(), level.begin(), level.end());
      for (const int device : std::exchange(level, {}))
        for (const Subnet::Port& port : subnet_.devices[device].ports)
          if (!subnet_.devices[port.peer].is_adapter && !is_seen[port.peer])
            is_seen[level.emplace_back(port.peer)] = true;
      sort_by_name(level);
    }
    std::erase_if(order, [&](int device) { return subnet_.devices[device].is_adapter; });
    return order;
  }

  // Switches that are cabled alike share an entry, which keeps a fat tree's file short.
  void join_switches(const std::vector<int>& leaves) {
    const std::vector<int> order = switches_from(leaves);
    std::vector<int> positions(subnet_.devices.size(), -1);
    for (int position = 0; position < std::ssize(order); ++position) positions[order[position]] = position;
    std::map<std::tuple<std::vector<int>, int, Rate>, std::vector<int>> alike;  // by peers' positions, count and rate
    for (const int device : order) {
      std::map<std::pair<int, Rate>, int> counts;
      for (const Subnet::Port& port : subnet_.devices[device].ports)
        if (positions[port.peer] > positions[device]) ++counts[{positions[port.peer], port.rate}];
      std::map<std::pair<int, Rate>, std::vector<int>> peers;
      for (const auto& [cable, count] : counts) peers[{count, cable.second}].push_back(cable.first);
      for (const auto& [cables, some] : peers) alike[{some, cables.first, cables.second}].push_back(device);
    }
    for (const auto& [cables, switches] : alike) {
      auto [peers, count, rate] = cables;
      for (int& peer : peers) peer = order[peer];
      Value& entry = fabric_.connect(names_of(switches), "peers", names_of(peers), where(switches[0]));
      if (count > 1) entry.set("count", Value::scalar(std::to_string(count), entry.where));
      set_rate(entry, rate);
    }
  }

  struct Plug {
    const SubnetHost* host;
    std::vector<int> nics;
  };

  const Subnet& subnet_;
  const BasePlatform& base_;
  FabricInventory fabric_;
  std::vector<SubnetHost> hosts_;
  Names names_;   ///< by device
  Names rails_;   ///< the usual name of each NIC
  Names unused_;  ///< usual names that are no rail's
  Names short_hosts_;
  Names long_hosts_;
  std::map<int, std::map<Rate, std::vector<Plug>>> plugs_;  ///< by leaf
  std::map<Rate, int> cables_by_rate_;
};

}  // namespace

FabricInventory fabric_of(const Subnet& subnet, const BasePlatform& base, const std::optional<Value>& adapters) {
  return SubnetCabler(subnet, base, adapters).read();
}

}  // namespace collsim
