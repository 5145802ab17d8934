#include "platform/cabling.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>
#include <utility>

#include "platform/hostlist.hpp"

namespace collsim {
namespace {

class CablingReader {
 public:
  explicit CablingReader(const PlatformSpec& spec) : spec_(spec), fabric_(spec.fabric) {}

  Cabling read() {
    if (fabric_.hosts) numbered(*fabric_.hosts, cabling_.hosts);
    for (const CableSpec& cable : fabric_.cables) {
      const std::vector<int> switches = numbered(cable.switches, cabling_.switches);
      if (cable.hosts) plug_hosts(cable, switches[0]);
      if (cable.hosts && switches.size() > 1) cable.switches.fail("'hosts' plug into one switch, not several");
    }
    check_hosts();
    for (const CableSpec& cable : fabric_.cables)
      if (cable.peers) join_peers(cable);
    join_children();
    cabling_.components = components(cabling_.switches.size(), cabling_.trunk_arcs());
    find_domains();
    allocate();
    return std::move(cabling_);
  }

 private:
  struct Uplink {
    int parent = 0;
    const Value* written = nullptr;
  };

  void spend(const Value& written, double cables) {
    cables_ += cables;
    if (cables_ > max_listed_cables)
      written.fail(fmt::format("a listed fabric holds at most {} cables", max_listed_cables));
  }

  std::vector<int> numbered(const Value& list, Vertices& known) {
    std::vector<int> numbers;
    for (const std::string& name : expand_hostlist(list)) numbers.push_back(known[name]);
    if (known.names().size() > max_hostlist_names)
      list.fail(fmt::format("a listed fabric holds at most {} hosts, and as many switches", max_hostlist_names));
    mentions_ += std::ssize(numbers);
    if (mentions_ > 2 * max_listed_cables)
      list.fail(fmt::format("the host lists add up to more than {} names", 2 * max_listed_cables));
    return numbers;
  }

  int host_named(const std::string& name, const Location& where) const {
    if (const std::optional<int> host = cabling_.hosts.find(name)) return *host;
    throw InputError(where, fmt::format("the fabric has no host '{}'; its hosts are {}", name,
                                        brief_hostlist(cabling_.hosts.names())));
  }

  void plug_hosts(const CableSpec& cable, int leaf) {
    const int known = cabling_.hosts.size();
    const std::vector<int> hosts = numbered(*cable.hosts, cabling_.hosts);
    if (fabric_.hosts && cabling_.hosts.size() > known)
      cable.hosts->fail(fmt::format("host '{}' is not among 'fabric.hosts'", cabling_.hosts.names()[known]));
    cabling_.ports.resize(cabling_.hosts.size(), std::vector<Cabling::Port>(spec_.node.nics));
    std::vector<int> nics = cable.nics;
    for (int nic = 0; cable.nics.empty() && nic < spec_.node.nics; ++nic) nics.push_back(nic);
    spend(*cable.hosts, static_cast<double>(hosts.size() * nics.size()));
    for (const int nic : nics) {
      if (nic >= spec_.node.nics)
        cable.hosts->fail(fmt::format("there is no NIC {}, since 'node.nics' is {}", nic, spec_.node.nics));
      for (const int host : hosts) {
        Cabling::Port& port = cabling_.ports[host][nic];
        if (port.leaf != Cabling::unplugged)
          cable.hosts->fail(fmt::format("NIC {} of '{}' is already plugged into '{}'", nic,
                                        cabling_.hosts.names()[host], cabling_.switches.names()[port.leaf]));
        port = {leaf, cable.bandwidth.value_or(spec_.network.bandwidth)};
        inflows_[leaf] += port.bandwidth;
        leaves_.insert(leaf);
      }
    }
  }

  void check_hosts() const {
    if (leaves_.empty()) fabric_.cables[0].switches.fail("no switch has 'hosts'");
    for (int host = 0; host < cabling_.hosts.size(); ++host)
      if (std::ranges::count(cabling_.ports[host], Cabling::unplugged, &Cabling::Port::leaf) == spec_.node.nics)
        fabric_.hosts->fail(fmt::format("host '{}' has no cable", cabling_.hosts.names()[host]));
  }

  double oversubscription(bool at_leaf) const {
    return at_leaf ? fabric_.oversubscription : fabric_.core_oversubscription;
  }

  void join_peers(const CableSpec& cable) {
    const std::vector<int> switches = numbered(cable.switches, cabling_.switches);
    const std::vector<int> peers = numbered(*cable.peers, cabling_.switches);
    spend(*cable.peers, static_cast<double>(switches.size() * peers.size()) * cable.count.value_or(1));
    const Rate bandwidth = cable.bandwidth.value_or(spec_.network.bandwidth);
    for (const int a : switches)
      for (const int b : peers) {
        if (a == b) cable.peers->fail(fmt::format("switch '{}' is its own peer", cabling_.switches.names()[a]));
        cabling_.trunks.push_back(
            {a, b, cable.count.value_or(1), bandwidth / oversubscription(leaves_.contains(a) || leaves_.contains(b))});
      }
  }

  // By child.
  std::vector<std::vector<Uplink>> read_uplinks() {
    const int known = cabling_.switches.size();
    std::vector<std::vector<Uplink>> uplinks(known);
    for (const CableSpec& cable : fabric_.cables) {
      if (!cable.children) continue;
      const std::vector<int> parents = numbered(cable.switches, cabling_.switches);
      const std::vector<int> children = numbered(*cable.children, cabling_.switches);
      if (cabling_.switches.size() > known)
        cable.children->fail(fmt::format("the child switch '{}' is not defined", cabling_.switches.names()[known]));
      spend(*cable.children, static_cast<double>(parents.size() * children.size()));
      for (const int child : children)
        for (const int parent : parents) uplinks[child].push_back({parent, &*cable.children});
    }
    return uplinks;
  }

  // From the leaves upward, each switch passes on to its parents what enters it from below.
  void join_children() {
    const std::vector<std::vector<Uplink>> uplinks = read_uplinks();
    std::vector<int> waiting(uplinks.size());
    for (const std::vector<Uplink>& of_child : uplinks)
      for (const Uplink& uplink : of_child) ++waiting[uplink.parent];
    std::vector<int> ready;
    for (int child = 0; child < std::ssize(uplinks); ++child)
      if (waiting[child] == 0) ready.push_back(child);
    for (size_t next = 0; next < ready.size(); ++next) {
      const int child = ready[next];
      for (const Uplink& uplink : uplinks[child]) {
        add_uplink(child, uplink, inflows_[child] / static_cast<double>(uplinks[child].size()));
        if (--waiting[uplink.parent] == 0) ready.push_back(uplink.parent);
      }
    }
    if (ready.size() < uplinks.size()) refuse_loop(uplinks, waiting);
  }

  // As many cables of a NIC's rate as come nearest; their rate then makes the sum exact.
  void add_uplink(int child, const Uplink& uplink, Rate inflow) {
    if (inflow == Rate()) return;
    const Rate rate = std::max(Rate(1), inflow / oversubscription(leaves_.contains(child)));
    const double count = std::max(1.0, std::round(rate / spec_.network.bandwidth));
    spend(*uplink.written, count - 1);
    cabling_.trunks.push_back({child, uplink.parent, static_cast<int>(count), rate / count});
    inflows_[uplink.parent] += rate;
  }

  // Going down from child to waiting child ends up within the loop.
  [[noreturn]] void refuse_loop(const std::vector<std::vector<Uplink>>& uplinks,
                                const std::vector<int>& waiting) const {
    std::vector<std::pair<int, const Value*>> below(uplinks.size());
    int at = 0;
    for (int child = 0; child < std::ssize(uplinks); ++child)
      for (const Uplink& uplink : uplinks[child])
        if (waiting[child] > 0) below[at = uplink.parent] = {child, uplink.written};
    for (size_t step = 0; step < uplinks.size(); ++step) at = below[at].first;
    below[at].second->fail(fmt::format("the tree has a loop: '{}' is below itself", cabling_.switches.names()[at]));
  }

  // A host that no listed domain holds has one of its own.
  void find_domains() {
    const int hosts = cabling_.hosts.size();
    for (int host = 0; host < hosts; ++host)
      cabling_.domains.push_back(fabric_.domains.empty() ? host / spec_.node.domain : host);
    for (int domain = 0; domain < std::ssize(fabric_.domains); ++domain) {
      const Value& list = fabric_.domains[domain];
      for (const std::string& name : expand_hostlist(list))
        if (std::exchange(cabling_.domains[host_named(name, list.where)], hosts + domain) >= hosts)
          list.fail(fmt::format("host '{}' is in two domains", name));
    }
  }

  void allocate() {
    std::vector<bool> is_dead(cabling_.hosts.size());
    for (const Fault& fault : spec_.faults)
      for (const std::string& name : fault.hosts) {
        const int host = host_named(name, fault.where);
        if (fault.speed == 0) is_dead[host] = true;
      }
    if (!spec_.nodelist) {
      for (int host = 0; host < cabling_.hosts.size(); ++host)
        if (!is_dead[host]) cabling_.allocation.push_back(host);
      if (cabling_.allocation.empty()) throw InputError(spec_.faults[0].where, "every host is dead");
      return;
    }
    std::vector<bool> is_taken(cabling_.hosts.size());
    for (const std::string& name : expand_hostlist(*spec_.nodelist)) {
      const int host = cabling_.allocation.emplace_back(host_named(name, spec_.nodelist->where));
      if (is_dead[host]) spec_.nodelist->fail(fmt::format("host '{}' is dead, as 'faults' says", name));
      if (is_taken[host]) spec_.nodelist->fail(fmt::format("host '{}' is listed twice", name));
      is_taken[host] = true;
    }
  }

  const PlatformSpec& spec_;
  const FabricSpec& fabric_;
  Cabling cabling_;
  std::set<int> leaves_;
  std::unordered_map<int, Rate> inflows_;  ///< by switch
  double cables_ = 0;
  int64_t mentions_ = 0;
};

}  // namespace

Cabling read_cabling(const PlatformSpec& spec) { return CablingReader(spec).read(); }

std::vector<Arc> Cabling::trunk_arcs() const {
  std::vector<Arc> arcs;
  for (ResourceId i = 0; i < trunks.size(); ++i)
    arcs.insert(arcs.end(), {{trunks[i].a, trunks[i].b, i}, {trunks[i].b, trunks[i].a, i}});
  return arcs;
}

int Cabling::joined_hosts() const {
  std::set<int> shared(components.begin(), components.end());
  int joined = 0;
  for (const int host : allocation) {
    std::set<int> still_shared;
    for (const Port& port : ports[host])
      if (port.leaf != unplugged && shared.contains(components[port.leaf])) still_shared.insert(components[port.leaf]);
    if (still_shared.empty()) break;
    shared = std::move(still_shared);
    ++joined;
  }
  return joined;
}

std::vector<Fault> Cabling::faults_of_job(std::vector<Fault> faults, int nodes) const {
  std::vector<bool> is_in_job(hosts.size());
  for (int node = 0; node < nodes; ++node) is_in_job[allocation[node]] = true;
  const auto is_idle = [&](const std::string& name) {
    const std::optional<int> host = hosts.find(name);
    return host && !is_in_job[*host];
  };
  const auto is_at_idle_host = [&](const std::string& end) {
    return !switches.contains(end) && (is_idle(end) || is_idle(end.substr(0, end.rfind('.'))));
  };
  std::erase_if(faults, [&](const Fault& fault) {
    return fault.hosts.empty() ? std::ranges::any_of(fault.ends, is_at_idle_host)
                               : std::ranges::all_of(fault.hosts, is_idle);
  });
  return faults;
}

}  // namespace collsim
