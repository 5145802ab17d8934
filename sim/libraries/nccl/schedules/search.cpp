#include "libraries/nccl/schedules/search.hpp"

#include <cmath>
#include <set>

#include "libraries/nccl/implementation.hpp"
#include "libraries/nccl/software.hpp"
#include "platform/software.hpp"

namespace collsim::nccl {
namespace {

constexpr int most_paths = 32;

double in_gigabytes(Rate rate) { return rate / gigabytes_per_second(1); }

int times_in(double rate, double speed) { return static_cast<int>(std::min(1e6, rate / speed + 1e-9)); }

std::vector<double> speeds(Gpu generation, bool one_node) {
  if (one_node && generation == Gpu::blackwell) return {90, 80, 70, 60, 50, 45, 40, 30, 24, 20, 19, 18};
  if (one_node && generation == Gpu::hopper) return {60, 50, 40, 30, 24, 20, 15, 12, 11, 6, 3};
  if (one_node) return {40, 30, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3};
  std::vector<double> list{48, 30, 28, 24, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3};
  if (generation == Gpu::hopper) list = {48, 45, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3};
  if (generation == Gpu::blackwell) list = {96, 86, 80, 48, 45.1, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3};
  list.insert(list.end(), {2.4, 1.2, 0.24, 0.12});
  return list;
}

// Each NIC goes to the first GPU near it that has the fewest so far.
std::vector<Entry> entries_of(const std::vector<Rank>& ranks, const Machine& machine) {
  std::vector<Entry> entries;
  std::set<std::pair<int, int>> taken;
  for (size_t before = 1; before != entries.size();) {
    before = entries.size();
    for (int gpu = 0; gpu < std::ssize(ranks); ++gpu) {
      for (const int nic : machine.nics_near(ranks[gpu]))
        if (taken.emplace(machine.slots[ranks[gpu]].node, nic).second) {
          entries.push_back({gpu, nic});
          break;
        }
    }
  }
  if (entries.empty()) entries.emplace_back();  // the GPUs in use reach a NIC only through another
  return entries;
}

// A path keeps to one rail, so each node uses only the NICs of the node that has the fewest.
void align_entries(std::vector<Node>& nodes) {
  const std::vector<Entry> fewest =
      std::ranges::min_element(nodes, {}, [](const Node& node) { return node.entries.size(); })->entries;
  for (Node& node : nodes) {
    for (int path = 0; path < std::ssize(fewest); ++path) {
      const auto place = node.entries.begin() + path;
      const auto same = std::ranges::find(place, node.entries.end(), fewest[path].nic, &Entry::nic);
      if (same != node.entries.end()) std::rotate(place, same, same + 1);
    }
    node.entries.resize(fewest.size());
  }
}

bool gpus_share_nics(const Node& node, const Machine& machine) {
  std::set<std::pair<int, int>> first_nics;
  return std::ranges::any_of(node.ranks, [&](Rank rank) {
    const std::vector<int>& nics = machine.nics_near(rank);
    return !nics.empty() && !first_nics.emplace(machine.slots[rank].node, nics[0]).second;
  });
}

// Whether a path through some node has several GPUs, but not two near its NIC.
bool has_lone_entry(const Search& search, const Machine& machine) {
  return std::ranges::any_of(search.nodes, [&](const Node& node) {
    const auto is_lone = [&](const Entry& entry) {
      return 2 > std::ranges::count_if(node.ranks, [&](Rank rank) {
               return machine.slots[rank].node == machine.slots[node.ranks[entry.gpu]].node &&
                      std::ranges::count(machine.nics_near(rank), entry.nic) > 0;
             });
    };
    const auto used = std::min<int64_t>(search.ring.paths, std::ssize(node.entries));
    return node.ranks.size() > 1 && std::any_of(node.entries.begin(), node.entries.begin() + used, is_lone);
  });
}

// A ring leaves a node from another GPU than it entered at, and a balanced tree uses its NIC from two.
void find_nic_paths(Search& search, const Machine& machine) {
  const NcclSetup& setup = search.setup;
  const NicPath near = !machine.node.nics_on_cpu                             ? NicPath::pcie_switch
                       : machine.node.cpu == Cpu::arm && setup.release >= 27 ? NicPath::grace
                                                                             : NicPath::cpu;
  const NicPath far = setup.relays() && search.has_nvlink ? NicPath::relay : NicPath::cpu;
  const NicPath second = has_lone_entry(search, machine) ? std::max(near, far) : near;
  const bool crosses = setup.cross_nic && (setup.prefer_cross_nic || far == NicPath::cpu);
  search.ring.worst_nic_path = crosses ? near : second;
  search.tree.worst_nic_path = search.plain_tree ? near : second;
}

// Of an NVLink domain, that of its worst node.
const NodeOutline& outline_of(const Node& node, const Machine& machine) {
  return machine.node_of(std::ranges::min(node.ranks, {}, [&](Rank rank) { return machine.node_of(rank).port_rate; }));
}

// The rates that NCCL plans with, for the GPUs of one node.
class Budget {
 public:
  Budget(const Machine& machine, const Node& node, Gpu generation, bool cross_nic)
      : gpus_(static_cast<int>(node.ranks.size())), nics_(static_cast<int>(node.entries.size())) {
    const NodeOutline& outline = outline_of(node, machine);
    const double share = generation == Gpu::hopper ? 0.824 : generation == Gpu::blackwell ? 0.802 : 0.8;
    // Nominal 16, 31 and 63 GB/s are planned as 12, 24 and 48.
    double pcie = 12 * std::exp2(std::round(std::log2(in_gigabytes(outline.pcie_rate) / 16)));
    if (outline.nics_on_cpu && outline.cpu == Cpu::intel) pcie /= 1.2;
    gpu_uplink_ = outline.cpu == Cpu::arm ? 1e6 : pcie;
    nic_ = std::min(in_gigabytes(outline.nic_rate), pcie);
    // A ring that must leave by the NIC that it entered by then reaches it from another socket.
    if (!cross_nic && outline.nics_on_cpu && gpus_ > 1 && !gpus_share_nics(node, machine))
      between_sockets_ = outline.cpu == Cpu::amd ? 16 : outline.cpu == Cpu::intel ? 10 : 6;
    port_ = share * in_gigabytes(outline.port_rate);
    if (port_ > 0) links_.assign(gpus_, port_);
    if (port_ == 0) mesh_ = pair_rates_of(node, machine);
    if (!joins_all(mesh_)) mesh_.clear();
    for (std::vector<Rate>& row : mesh_)
      for (Rate& rate : row) {
        rate = rate * share;
        if (rate > Rate()) links_.push_back(in_gigabytes(rate));
      }
    has_nvlink_ = !links_.empty();
    if (!has_nvlink_) links_.assign(gpus_, pcie);
  }

  int gpus() const { return gpus_; }
  bool has_nvlink() const { return has_nvlink_; }
  double port() const { return port_; }
  double nic() const { return nic_; }

  // How many hops of that speed fit into the node's links.
  int slots(double speed) const {
    int count = 0;
    for (const double link : links_) count += times_in(link, speed);
    return count;
  }

  int paths(double speed, bool one_node) const {
    if (one_node) return std::min({most_paths, slots(speed) / gpus_, narrowest_cut(speed)});
    const int inside = gpus_ == 1 ? most_paths : std::min(most_paths, slots(speed) / (gpus_ - 1));
    const int across = between_sockets_ == 0 ? most_paths : gpus_ * (gpus_ - 1) * times_in(between_sockets_, speed);
    return std::min({inside, across, nics_ * times_in(nic_, speed), gpus_ * times_in(gpu_uplink_, speed)});
  }

 private:
  // Every ring leaves every part of a mesh. In a large one, only the single GPUs are tried.
  int narrowest_cut(double speed) const {
    if (mesh_.size() < 2) return most_paths;
    const bool tries_all = gpus_ <= largest_mesh_tried_in_full;
    int fewest = most_paths;
    for (int part = tries_all ? 1 : 0; part < (tries_all ? 1 << (gpus_ - 1) : gpus_); ++part) {
      const auto holds = [&](int gpu) { return tries_all ? (part >> gpu) % 2 == 1 : gpu == part; };
      int leaving = 0;
      for (int from = 0; from < gpus_; ++from)
        for (int to = 0; holds(from) && to < gpus_; ++to)
          if (!holds(to)) leaving += times_in(in_gigabytes(mesh_[from][to]), speed);
      fewest = std::min(fewest, leaving);
    }
    return fewest;
  }

  int gpus_;
  int nics_;
  double gpu_uplink_ = 0;
  double nic_ = 0;
  double between_sockets_ = 0;  ///< 0 if no ring crosses them
  double port_ = 0;
  bool has_nvlink_ = false;
  std::vector<double> links_;
  std::vector<std::vector<Rate>> mesh_;  ///< empty unless direct links join all the GPUs
};

Packing pack_rings(const Budget& budget, Gpu generation, bool one_node) {
  Packing best;
  for (const double speed : speeds(generation, one_node)) {
    if (best.paths > 0 && speed <= 0.49 * best.intra) break;
    const int paths = budget.paths(speed, one_node);
    if (paths * speed > best.paths * best.intra + 1e-9) best = {paths, speed, speed};
  }
  if (best.paths == 0) return {1, 0.1, 0.1};
  const bool enough = generation > Gpu::ampere && best.intra < 50 && best.paths > 4;
  if (best.intra < 25 || enough) return best;
  const int paths = std::min(most_paths, 2 * best.paths);
  const double speed = best.intra / static_cast<double>(ceil_div(paths, best.paths));
  return {paths, speed, speed};
}

// All nodes run the same channels, so the one with the least to offer decides. Among like nodes that is the emptiest.
Budget least_budget(const Search& search, const Node& emptiest, const Machine& machine) {
  const auto budget_of = [&](const Node& node) {
    return Budget(machine, node, search.generation, search.setup.cross_nic);
  };
  const auto offer = [&](const Budget& budget) {
    const Packing rings = pack_rings(budget, search.generation, search.node_count() == 1);
    return rings.paths * rings.inter;
  };
  Budget least = budget_of(emptiest);
  if (machine.unlike_nodes.empty()) return least;
  for (const Node& node : search.nodes)
    if (Budget own = budget_of(node); offer(own) < offer(least)) least = std::move(own);
  return least;
}

template <class Fits>
double fastest(const std::vector<double>& list, double otherwise, Fits fits) {
  const auto speed = std::ranges::find_if(list, fits);
  return speed == list.end() ? otherwise : *speed;
}

// A head is a GPU with a NIC of its own.
int count_heads(const Search& search) {
  size_t heads = most_paths;
  for (const Node& node : search.nodes)
    heads = std::min({heads, node.ranks.size(), search.node_count() == 1 ? heads : node.entries.size()});
  return static_cast<int>(heads);
}

int count_nvls_channels(const Search& search, const Machine& machine) {
  const int release = search.setup.release;
  if (search.generation < Gpu::blackwell) return 16;
  if (search.node_count() == 1) return release < 27 ? 32 : 24;
  const bool has_fast_nics = machine.node.nic_rate > gigabytes_per_second(50);
  return release < 30 || search.node_count() == 2 || (has_fast_nics && search.gpus > 8) ? 32 : 24;
}

void find_nvls(Search& search, const Budget& budget, const Machine& machine) {
  const bool one_node = search.node_count() == 1;
  const bool multicasts = std::ranges::all_of(
      search.nodes, [&](const Node& node) { return node.ranks.size() > 1 && outline_of(node, machine).multicast; });
  if (!search.setup.nvls || !multicasts || search.setup.release < (one_node ? 17 : 18)) return;
  const std::vector<double> list = speeds(search.generation, one_node);
  Packing& nvls = search.nvls;
  nvls.paths = count_heads(search);
  const auto fits_nic = [&](double x) { return one_node || x <= budget.nic(); };
  nvls.intra =
      fastest(list, list.back(), [&](double x) { return x * (nvls.paths + 1) <= budget.port() && fits_nic(x); });
  nvls.inter = fastest(list, list.back(), [&](double x) { return x <= 2 * nvls.intra && fits_nic(x); });
  search.nvls_channels = count_nvls_channels(search, machine);
}

// The fabric's switches sum the same buffer on every node, so either all nodes have summed locally or none has.
void find_collnet(Search& search, const Budget& budget, const Machine& machine) {
  const int pod = machine.slots[0].pod;
  search.has_collnet =
      machine.fabric_reduces && search.node_count() > 1 &&
      std::ranges::all_of(machine.slots, [&](const Slot& slot) { return slot.pod == pod; }) &&
      std::ranges::all_of(search.nodes, [&](const Node& node) { return (node.ranks.size() > 1) == (search.gpus > 1); });
  if (!search.has_collnet || budget.port() == 0) return;
  const std::vector<double> list = speeds(search.generation, false);
  Packing& direct = search.collnet;
  direct.paths = count_heads(search);
  direct.inter = fastest(list, list.back(), [&](double x) { return x <= budget.nic(); });
  direct.intra = fastest(list, list.back(), [&](double x) { return x <= 2 * direct.inter; });
}

}  // namespace

std::vector<std::vector<Rate>> pair_rates_of(const Node& node, const Machine& machine) {
  const NodeOutline& outline = machine.node_of(node.ranks[0]);
  std::vector<std::vector<Rate>> rates;
  if (outline.pair_rates.empty()) return rates;
  for (const Rank from : node.ranks) {
    std::vector<Rate>& row = rates.emplace_back();
    for (const Rank to : node.ranks)
      row.push_back(outline.pair_rates[machine.slots[from].device][machine.slots[to].device]);
  }
  return rates;
}

bool is_full_mesh(const std::vector<std::vector<Rate>>& pair_rates) {
  for (size_t from = 0; from < pair_rates.size(); ++from)
    for (size_t to = 0; to < from; ++to)
      if (pair_rates[from][to] == Rate()) return false;
  return !pair_rates.empty();
}

void Search::set_channels(int wanted) {
  if (setup.max_channels > 0) wanted = std::min(wanted, setup.max_channels);
  channels = std::min(channel_limit, std::max(wanted, setup.min_channels));
}

Search::Search(const Problem& problem) : Search(problem.machine, problem.software->get<NcclSoftware>().setup) {}

Search::Search(const Machine& machine, const NcclSetup& nccl)
    : setup(nccl),
      generation(machine.node.gpu == Gpu::none || is_amd(machine.node.gpu) ? Gpu::ampere : machine.node.gpu) {
  for (const std::vector<Rank>& ranks : machine.groups_by(&Slot::domain))
    nodes.push_back({ranks, entries_of(ranks, machine)});
  if (!machine.unlike_nodes.empty()) align_entries(nodes);
  const auto by_size = [](const Node& node) { return node.ranks.size(); };
  const Node& fullest = *std::ranges::max_element(nodes, {}, by_size);
  const Node& emptiest = *std::ranges::min_element(nodes, {}, by_size);
  gpus = static_cast<int>(fullest.ranks.size());
  const bool one_node = nodes.size() == 1;
  const std::vector<double> list = speeds(generation, one_node);

  const Budget budget = least_budget(*this, emptiest, machine);
  const int chained = budget.gpus() - 1;
  has_nvlink = budget.has_nvlink() || gpus == 1;
  tree = ring = pack_rings(budget, generation, one_node);
  if (one_node && gpus == 2) tree.intra = tree.inter = 2 * ring.intra;
  if (!one_node)
    tree.intra = fastest(list, ring.intra,
                         [&](double x) { return x <= 2 * ring.intra && budget.slots(x) >= ring.paths * chained; });
  plain_tree = gpus == 1 || (generation >= Gpu::hopper && !one_node && emptiest.ranks.size() <= 8 &&
                             !gpus_share_nics(fullest, machine));

  const bool doubles = generation >= Gpu::hopper && !one_node && ring.intra > 45 && ring.paths < 8;
  set_channels((doubles ? 4 : 2) * ring.paths);
  if (!one_node) find_nic_paths(*this, machine);
  find_nvls(*this, budget, machine);
  find_collnet(*this, budget, machine);
  has_pat = gpus == 1 && setup.release >= 23;
  has_symmetric_kernels =
      one_node && setup.release >= 27 && (budget.port() > 0 || is_full_mesh(pair_rates_of(fullest, machine)));
  implementation_on(machine).amend(*this, machine);
}

}  // namespace collsim::nccl
