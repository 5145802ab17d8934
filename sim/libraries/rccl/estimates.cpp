#include "libraries/rccl/estimates.hpp"

#include <map>

#include "core/powers.hpp"
#include "libraries/nccl/schedules/estimates.hpp"

namespace collsim::rccl {
namespace {

using namespace nccl;

// On a method's bandwidth, each from its size to the next.
using Corrections = std::map<Bytes, double>;

const Corrections no_corrections{{0_B, 1}};
const Corrections tree_ll{{0_B, 0.1},     {4_KiB, 1}, {128_KiB, 0.6}, {256_KiB, 1},
                          {512_KiB, 0.9}, {1_MiB, 1}, {4_MiB, 0.1}};
const Corrections tree_simple{{0_B, 0.1}, {2_MiB, 0.7}, {4_MiB, 1}, {4_GiB, 0.8}};
const Corrections ring_ll{{0_B, 0.1},   {128_KiB, 1}, {256_KiB, 0.2}, {512_KiB, 1},
                          {1_MiB, 0.4}, {4_MiB, 0.1}, {8_MiB, 0.2},   {32_MiB, 0.1}};
const Corrections ring_simple{{0_B, 0.1}, {512_MiB, 0.8}, {1_GiB, 1}};

// Latencies are in microseconds, as RCCL has them.
struct Tuning {
  double xgmi_hop;
  double network_hop;
  std::array<double, 2> ratio;  ///< of the paths' bandwidth, on up to two nodes and on more
  const Corrections* corrections = &no_corrections;
};

// Tree LL, tree Simple, ring LL and ring Simple.
using TuningTable = std::array<Tuning, 4>;

constexpr TuningTable mi300_table{{{0.9, 10.5, {0.06, 0.06}, &tree_ll},
                                   {2.3, 25, {0.11, 0.59}, &tree_simple},
                                   {0.8, 9.5, {0.08, 0.08}, &ring_ll},
                                   {2.1, 320, {1, 1}, &ring_simple}}};
constexpr TuningTable mi200_table{
    {{0.8, 12.5, {0.2, 0.2}}, {2.5, 22.4, {1.75, 0.96}}, {0.8, 9.5, {0.2, 0.2}}, {3.6, 19.8, {1, 1}}}};

class RcclModel {
 public:
  RcclModel(Method method, const Problem& problem, const Search& search)
      : call_(problem.call),
        search_(search),
        is_tree_(method.pattern == Pattern::tree),
        is_simple_(method.protocol == Protocol::simple),
        is_mi200_(problem.machine.node.gpu == Gpu::cdna2) {}

  double latency() const {
    const double base = is_simple_ ? 17 : 12;
    const double declared = search_.setup.declared_latency / microseconds(1);
    const double network = declared > 0 ? declared : tuning_.network_hop;
    const int levels = floor_log2(nodes_);
    if (is_tree_) return base + 2 * ((search_.gpus - 1) * tuning_.xgmi_hop + levels * network);
    const int steps = ring_steps(call_);
    if (is_rooted()) return base + (search_.gpus == 1 ? 1 : steps) * (nodes_ > 1 ? network : tuning_.xgmi_hop);
    const int crossings = nodes_ == 1 ? 0 : call_.collective == Collective::allreduce ? 2 * nodes_ : nodes_ - 1;
    return base + std::max(0, steps - crossings) * tuning_.xgmi_hop + crossings * network;
  }

  double bandwidth() const {
    const nccl::Packing& paths = is_tree_ ? search_.tree : search_.ring;
    const double all = paths.paths * (nodes_ <= 2 ? paths.intra : paths.inter) * tuning_.ratio[nodes_ <= 2 ? 0 : 1];
    const double factor = std::prev(tuning_.corrections->upper_bound(call_.size()))->second;
    if (is_tree_) return all / 2 * factor;
    const double ring = all * call_.ranks / ring_steps(call_);
    if (nodes_ > 1) return ring * factor;
    return ring * (is_rooted() && !is_simple_ && !is_mi200_ ? 1.65 : 1);
  }

 private:
  bool is_rooted() const { return call_.collective == Collective::broadcast || call_.collective == Collective::reduce; }

  const Call& call_;
  const Search& search_;
  bool is_tree_;
  bool is_simple_;
  bool is_mi200_;
  int nodes_ = search_.node_count();
  const Tuning& tuning_ = (is_mi200_ ? mi200_table : mi300_table)[(is_tree_ ? 0 : 2) + (is_simple_ ? 1 : 0)];
};

}  // namespace

Seconds estimate(Method method, const Problem& problem, const Search& search) {
  const RcclModel model(method, problem, search);
  return microseconds(model.latency()) + problem.call.size() / gigabytes_per_second(model.bandwidth());
}

}  // namespace collsim::rccl
