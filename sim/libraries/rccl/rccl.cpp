#include "libraries/rccl/rccl.hpp"

#include "libraries/library.hpp"
#include "libraries/nccl/schedules/all_pairs.hpp"
#include "libraries/rccl/estimates.hpp"
#include "libraries/rccl/rings.hpp"

namespace collsim::rccl {
namespace {

using namespace nccl;

constexpr const char* all_pairs_name = "rccl-allpairs";

void choose_protocol_and_channels(Problem& problem) {
  Settings& settings = problem.settings;
  settings.insert({{"protocol", "auto"}, {"channels", 0}});
  if (settings.word("protocol") == "auto") settings["protocol"] = problem.call.size() < 512_KiB ? "ll" : "simple";
  if (settings.number("channels") == 0) settings["channels"] = settings.word("protocol") == "ll" ? 4 : 8;
}

// Each channel has a thread block for each peer.
void build_all_pairs(Builder& b, const Problem& problem) {
  AllPairs{.transport = problem.settings.word("protocol") == "ll" ? ll_transport : simple_transport,
           .channels = static_cast<int>(problem.settings.number("channels")),
           .threads = nccl_block_threads}
      .build(b);
}

Algorithm all_pairs_entry(Collective collective) {
  const bool sums = collective == Collective::allreduce;
  Algorithm algorithm{
      .name = all_pairs_name,
      .collective = collective,
      .libraries = {Library::nccl},
      .description = sums ? "Each GPU sums one part, and returns it to all" : "Each GPU sends to all at once",
      .parameters = {Parameter::one_of("protocol", {"auto", "ll", "simple"}, "auto", "auto is RCCL's choice"),
                     Parameter::integer("channels", 0, 16, 0, "for each peer; 0 is RCCL's choice")},
      .conditions = {{"one node of AMD GPUs",
                      [](const Problem& p) {
                        return is_amd(p.machine.node.gpu) && p.machine.groups_by(&Slot::domain).size() == 1;
                      }}},
      .cost = {sums ? "2 (alpha + n/p beta), on a full mesh" : "alpha + n/p beta, on a full mesh"},
      .build = build_all_pairs,
      .complete = choose_protocol_and_channels};
  if (!sums) algorithm.conditions.push_back(separate_buffers());
  return algorithm;
}

// The sizes that RCCL's built-in MSCCL schedules cover. The allreduce's cuts the vector into 256 equal chunks.
bool has_msccl_schedule(const Call& call) {
  const Bytes size = call.size();
  if (call.collective == Collective::alltoall) return size <= 43_MiB && !call.uneven;
  return call.collective == Collective::allreduce && size <= 16_MiB && call.count % 256 == 0 &&
         !(call.in_place() && size > 11_MiB && size < 14_MiB);
}

class RcclImplementation : public Implementation {
 public:
  const char* name() const override { return "RCCL"; }

  void amend(Search& search, const Machine& machine) const override {
    search.block_threads = 256;
    search.ll_slot = 16_KiB;
    search.shrinks_tree_chunks = true;  // a guess, which two-node logs bear out
    search.nvls = search.collnet = {};
    search.has_collnet = search.has_pat = search.has_symmetric_kernels = false;
    plan_rings(search, machine);
  }

  std::optional<Choice> preferred(const Problem& problem, const Search& search) const override {
    const bool is_full_node = search.node_count() == 1 && search.gpus == 8 && !search.nodes[0].orders.empty();
    const bool is_forced = problem.settings.word("protocol") != "auto" || problem.settings.number("channels") > 0;
    if (!search.setup.msccl || problem.machine.node.gpu == Gpu::cdna2 || !is_full_node || is_forced ||
        !has_msccl_schedule(problem.call))
      return std::nullopt;
    return Choice{all_pairs_name, {}, "RCCL has a built-in MSCCL schedule for this size on one node of 8 GPUs"};
  }

  // Within a node, a Simple tree never beats the rings.
  bool is_enabled(Method method, const Search& search) const override {
    return method.protocol == Protocol::ll ||
           (method.protocol == Protocol::simple && (method.pattern == Pattern::ring || search.node_count() > 1));
  }

  Seconds estimate(Method method, const Problem& problem, const Search& search) const override {
    return rccl::estimate(method, problem, search);
  }
};

}  // namespace

const Implementation& implementation() {
  static const RcclImplementation rccl;
  return rccl;
}

std::vector<Algorithm> algorithms() {
  return {all_pairs_entry(Collective::allreduce), all_pairs_entry(Collective::alltoall)};
}

}  // namespace collsim::rccl
