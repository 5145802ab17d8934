#include "libraries/nccl/schedules/estimates.hpp"

#include "core/powers.hpp"
#include "libraries/nccl/implementation.hpp"

namespace collsim::nccl {
namespace {

using enum Collective;

// Latencies are in microseconds and rates in GB/s, as NCCL has them.
using ByProtocol = std::array<double, 3>;

struct Latencies {
  ByProtocol base, nvlink, pcie, network;
};

// Before 2.18, the model also has no cost for the proxy, and expects less of LL on a ring.
constexpr int first_modern_release = 18;

Latencies tree_latencies_of(int release) {
  if (release < first_modern_release) return {{4.4, 4.4, 0}, {0.52, 1.25, 28}, {1, 1.9, 28}, {5, 8.5, 28}};
  if (release == 18) return {{6.8, 14, 0}, {0.6, 1.25, 4}, {1, 1.9, 4}, {5, 8.5, 14}};
  if (release < 22) return {{6.8, 14, 0}, {0.6, 1.25, 28}, {1, 1.9, 28}, {5, 8.5, 28}};
  return {{6.8, 14, 8.4}, {0.6, 1.25, 4}, {1, 1.9, 4}, {5, 8.5, 14}};
}

Latencies ring_latencies_of(int release) {
  if (release < first_modern_release) return {{3.6, 10, 8.4}, {0.47, 1.9, 3.4}, {1, 2.5, 5.7}, {2.7, 4, 9.6}};
  return {{6.6, 14, 8.4}, {0.6, 1.9, 3.4}, {1, 2.5, 5.7}, {2.7, 4, 14}};
}

using ByNodes = std::array<double, 3>;  // one, two, more

struct Caps {
  double ll;
  ByNodes ring128, tree128, tree, nvls_tree;
  double nvls_efficiency;
};
constexpr std::array<Caps, 4> caps_by_generation{{
    {39, {20, 20, 20}, {20, 20, 20}, {26.5, 18.5, 10}, {0, 57.7, 45.5}, 0.85},
    {87.7, {20, 20, 20}, {20, 20, 20}, {24, 23.6, 17.8}, {0, 57.7, 45.5}, 0.85},
    {141, {36.7, 36.7, 36.7}, {36.7, 36.7, 29}, {38.7, 41.4, 36}, {0, 57.7, 45.5}, 0.85},
    {282, {40, 40, 40}, {55.6, 31.67, 20}, {70, 42.8, 24}, {0, 96, 80}, 0.74},
}};

Caps caps_of(Gpu generation, int release) {
  Caps caps = caps_by_generation[static_cast<size_t>(generation) - 1];
  if (generation != Gpu::blackwell || release >= 30) return caps;
  if (release < 28) return {caps.ll, {73.4, 73.4, 73.4}, {73.4, 73.4, 58}, {77.4, 82.8, 72}};
  if (release == 28) caps.ring128 = {73.4, 34.6, 73.4};
  caps.nvls_tree[2] = 43.8;
  return caps;
}

// The share of its bandwidth that a tree reaches at 64 B, 128 B, ... 256 MiB.
constexpr std::array<std::array<double, 23>, 3> tree_corrections{{
    {1, 1, 1, 1, .9, .8, .7, .7, .7, .7, .6, .5, .4, .4, .5, .6, .7, .8, .9, 1, 1, 1, 1},
    {1, 1, 1, 1, 1, .9, .8, .8, .8, .7, .6, .6, .6, .6, .6, .6, .8, .9, .9, .9, .9, 1, 1},
    {.9, .9, .9, .9, .9, .9, .9, .8, .7, .6, .6, .5, .5, .5, .5, .6, .7, .8, .7, .7, .8, .9, .9},
}};

class Model {
 public:
  Model(Method method, const Problem& problem, const Search& search)
      : method_(method), problem_(problem), search_(search), call_(problem.call) {}

  double latency() const {
    switch (method_.pattern) {
      case Pattern::ring: return ring_latency();
      case Pattern::tree:
        return tree_.base[protocol_] +
               2 * ((search_.gpus - 1) * inside(tree_) + floor_log2(nodes_) * across(tree_.network[protocol_]));
      case Pattern::collnet_direct:
        return 2 * (std::min(1, search_.gpus - 1) * 3.7 + 0.4 * (search_.gpus - 1)) + through_fabric(31);
      case Pattern::collnet_chain: return 2 * (search_.gpus - 1) * 2.8 + through_fabric(30);
      case Pattern::nvls: return 25 + (nodes_ > 1 ? through_fabric(18) : 0);
      case Pattern::nvls_tree:
        return 25 + 2 * floor_log2(nodes_) * across(release_ == 18 ? 19 : release_ < 28 ? 14 : 20.9);
      default: return 8 + floor_log2(nodes_) * across(14) / 3.5 + 2.8 * call_.ranks;
    }
  }

  double bandwidth() const {
    switch (method_.pattern) {
      case Pattern::ring: return ring_bandwidth() * call_.ranks / steps();
      case Pattern::tree: return tree_bandwidth() * (search_.plain_tree ? 0.85 : 1) / 2 * correction(23);
      case Pattern::collnet_direct: return collnet_direct_bandwidth();
      case Pattern::collnet_chain: return search_.tree.paths * search_.tree.intra / 2;
      case Pattern::pat: return 0.75 * total(search_.tree);
      default: return release_ < 28 ? early_nvls_bandwidth() : nvls_bandwidth();
    }
  }

 private:
  bool is_simple() const { return method_.protocol == Protocol::simple; }
  bool is_rooted() const { return call_.collective == broadcast || call_.collective == reduce; }
  int steps() const { return ring_steps(call_); }
  double inside(const Latencies& table) const { return (search_.has_nvlink ? table.nvlink : table.pcie)[protocol_]; }
  double across(double hop) const {
    return hop + (is_simple() ? 2 : 1) * (search_.setup.declared_latency / microseconds(1));
  }
  double through_fabric(double hop) const { return across(search_.gpus == 1 ? tree_.network[protocol_] : hop); }
  double total(const Packing& packing) const { return packing.paths * (nodes_ <= 2 ? packing.intra : packing.inter); }

  // In a domain of 32 GPUs or more, the search gives up before it has found equal rings.
  bool rings_have_one_order() const {
    if (search_.gpus == 1 || search_.ring.paths == 1) return true;
    return nodes_ == 1 && (problem_.machine.node_of(0).pair_rates.empty() ? search_.gpus < 32 : search_.gpus == 2);
  }

  double ring_latency() const {
    const double base = ring_.base[protocol_];
    if (is_rooted()) {
      const bool one_order = rings_have_one_order();
      const Latencies& table = is_simple() && !one_order ? tree_ : ring_;
      return base + (one_order ? 1 : steps()) * (nodes_ > 1 ? table.network[protocol_] : inside(table));
    }
    const int crossings = (call_.collective == allreduce ? 2 : 1) * (nodes_ - 1);
    const double proxy = nodes_ == 1 || release_ < first_modern_release
                             ? 0
                             : (problem_.machine.node.cpu == Cpu::amd ? 2 : 1) * (is_simple() ? 3 : 1);
    const double hop = across((search_.gpus == 1 ? tree_ : ring_).network[protocol_]);
    const double sum = base + (steps() - crossings) * std::max(inside(ring_), proxy) + crossings * hop;
    const bool plateau = call_.collective == allreduce && is_simple() && nodes_ > 1 &&
                         call_.size() >= 64_B * search_.channels * call_.ranks;
    return sum * (!plateau ? 1 : search_.generation < Gpu::ampere ? 1.9 : 1.4);
  }

  double ll_cap() const {
    if (nodes_ == 1) return release_ <= 18 ? std::min(caps_.ll, 87.7) : caps_.ll;
    return problem_.machine.node.cpu == Cpu::amd ? (nodes_ == 2 ? 22.5 : 19) : (nodes_ == 2 ? 39 : 20.4);
  }

  double ring_bandwidth() const {
    const double all = total(search_.ring);
    const bool only_copies = nodes_ == 1 && call_.collective != allreduce && call_.collective != reduce;
    const double ll = all / (release_ >= first_modern_release ? 2 : only_copies ? 3 : 4);
    return std::array{std::min(ll_cap(), ll), std::min(0.92 * all, search_.ring.paths * caps_.ring128[scale_]),
                      all}[protocol_];
  }

  double tree_bandwidth() const {
    const int paths = search_.tree.paths;
    const double all = std::min(0.92 * total(search_.tree), paths * caps_.tree[scale_]);
    const double ll128 = std::min(all * (nodes_ == 1 ? 7.0 / 9 : 120.0 / 128), paths * caps_.tree128[scale_]);
    return std::array{std::min(all / 3.8, ll_cap()), ll128, all}[protocol_];
  }

  double nvls_bandwidth() const {
    const Packing& nvls = search_.nvls;
    const double inner = nvls.intra * caps_.nvls_efficiency * (nvls.paths - 1) / nvls.paths *
                         (call_.collective == allreduce ? 2 : (search_.gpus - 1.0) / search_.gpus);
    const double heads = nvls.paths * (call_.collective == allreduce ? 1.0 * call_.ranks / steps() : 1);
    if (method_.pattern == Pattern::nvls) return heads * std::min(inner, nvls.inter);
    const bool corrected = search_.generation == Gpu::blackwell && problem_.machine.node.cpu != Cpu::arm;
    return heads * std::min({inner, nvls.inter * (nodes_ <= 2 ? 2 : 1), caps_.nvls_tree[scale_]}) *
           (corrected ? correction(24) : 1);
  }

  double early_nvls_bandwidth() const {
    const Packing& nvls = search_.nvls;
    if (call_.collective != allreduce)
      return nvls.paths * std::min(nvls.intra * (search_.gpus - 1) / search_.gpus, 0.9 * nvls.inter);
    const bool has_two_children = method_.pattern == Pattern::nvls_tree && nodes_ > 2;
    return nvls.paths * std::min(nvls.intra, nvls.inter / (has_two_children ? 2 : 1)) * 5 / 6;
  }

  double collnet_direct_bandwidth() const {
    const Packing& direct = search_.collnet;
    return direct.paths * direct.intra / (1 + 1.0 * search_.gpus / direct.paths) *
           (search_.generation >= Gpu::hopper ? 0.85 : 1);
  }

  double correction(int sizes) const {
    const int index = floor_log2(call_.size() / 64_B);
    return index < 0 || index >= sizes ? 1 : tree_corrections[protocol_][std::min(index, 22)];
  }

  Method method_;
  const Problem& problem_;
  const Search& search_;
  const Call& call_;
  size_t protocol_ = static_cast<size_t>(method_.protocol);
  int release_ = search_.setup.release;
  Latencies tree_ = tree_latencies_of(release_);
  Latencies ring_ = ring_latencies_of(release_);
  int nodes_ = search_.node_count();
  size_t scale_ = std::min(nodes_, 3) - 1;
  Caps caps_ = caps_of(search_.generation, release_);
};

}  // namespace

// An allgather or a reduce-scatter needs a head for each rank.
bool suits_nvls(const Call& call) {
  return (call.collective == allgather || call.element > 1_B) && (call.collective == allreduce || call.ranks <= 32);
}

bool is_possible(Method method, const Problem& problem, const Search& search) {
  const Collective collective = problem.call.collective;
  const bool by_blocks = collective == allgather || collective == reduce_scatter;
  if (method.pattern == Pattern::ring)
    return by_blocks || collective == allreduce || collective == broadcast || collective == reduce;
  if (method.pattern == Pattern::tree) return collective == allreduce;
  if (method.protocol != Protocol::simple) return false;
  if (method.pattern == Pattern::pat) return by_blocks && search.has_pat;
  const bool sums_in_fabric = search.has_collnet && collective == allreduce;
  if (method.pattern == Pattern::collnet_chain) return sums_in_fabric && search.gpus <= 8;
  if (method.pattern == Pattern::collnet_direct) return sums_in_fabric && search.gpus <= 8 && search.collnet.paths > 0;
  if (search.nvls.paths < 2 || !suits_nvls(problem.call)) return false;
  if (method.pattern == Pattern::nvls)
    return search.node_count() == 1 ? by_blocks || collective == allreduce : sums_in_fabric;
  return search.node_count() > 1 && collective == allreduce;
}

bool is_candidate(Method method, const Problem& problem, const Search& search) {
  const std::string& forced = problem.settings.word("protocol");
  return is_possible(method, problem, search) &&
         (forced == "auto" ? implementation_on(problem.machine).is_enabled(method, search)
                           : forced == name_of(method.protocol));
}

int ring_steps(const Call& call) {
  if (call.collective == broadcast || call.collective == reduce) return call.ranks;
  return std::max(1, (call.collective == allreduce ? 2 : 1) * (call.ranks - 1));
}

// A long ring loses too much precision in 8-bit floats, so NCCL makes it the last resort for them.
Seconds estimate(Method method, const Problem& problem, const Search& search) {
  const Call& call = problem.call;
  const Model model(method, problem, search);
  const bool is_lossy = method.pattern == Pattern::ring && call.ranks > 8 && call.definition().sums &&
                        call.element == 1_B && !call.has_integers;
  return (microseconds(model.latency()) + call.size() / gigabytes_per_second(model.bandwidth())) *
         (is_lossy ? 1024 : 1);
}

}  // namespace collsim::nccl
