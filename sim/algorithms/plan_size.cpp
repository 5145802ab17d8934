#include "algorithms/plan_size.hpp"

#include <fmt/core.h>

#include "algorithms/nccl/channels.hpp"

namespace collsim {
namespace {

template <class T>
const T* setting_named(const Plan& plan, const std::string& name) {
  const auto entry = plan.problem.settings.find(name);
  return entry == plan.problem.settings.end() ? nullptr : std::get_if<T>(&entry->second);
}

Count segments_of(const Plan& plan) {
  const Call& call = plan.problem.call;
  const auto* bytes = setting_named<int64_t>(plan, "segment");
  return bytes && *bytes > 0 ? call.count / std::max<Count>(1, Bytes(*bytes) / call.element) : 1;
}

// PAT has a few operations for each rank, however it is replayed.
std::optional<nccl::Pattern> pipelined_pattern(const Plan& plan) {
  for (const nccl::Pattern pattern : all_values<nccl::Pattern>())
    if (plan.algorithm->name == name_of(pattern) && pattern != nccl::Pattern::pat) return pattern;
  return std::nullopt;
}

bool replays_chunks(const Plan& plan) {
  const auto* replay = setting_named<std::string>(plan, "replay");
  return replay && *replay == "chunks" && pipelined_pattern(plan);
}

// Each rank receives the whole vector in slices, and in an allreduce twice; through a switch, it moves a share.
double slices_moved(const Plan& plan, nccl::Pattern pattern) {
  const Call& call = plan.problem.call;
  const nccl::Launch launch(plan.problem, pattern);
  const Count slice = launch.chunking({.share = {0, call.count / launch.channels}}).slice;
  const bool by_switch = pattern == nccl::Pattern::nvls || pattern == nccl::Pattern::nvls_tree;
  const int hops = by_switch ? launch.search.node_count() : call.ranks - 1;
  const double slices = static_cast<double>(call.size() / call.element) / static_cast<double>(slice);
  return slices * hops * (call.collective == Collective::allreduce ? 2 : 1);
}

// The steps of one ring, each with a transfer for each rank.
double ring_transfers(const Call& call) {
  if (call.collective == Collective::broadcast || call.collective == Collective::reduce) return 0;
  return (call.collective == Collective::allreduce ? 2.0 : 1.0) * call.ranks * (call.ranks - 1);
}

// An MPI algorithm whose messages grow as p log p, if this one's grow faster.
std::string leaner_algorithm(const Plan& plan) {
  const Problem& problem = plan.problem;
  if (problem.library != Library::mpich && problem.library != Library::openmpi) return "";
  for (const char* lean : {"recursive-doubling", "recursive-halving", "bruck"})
    if (plan.algorithm->name == lean) return "";
  switch (problem.call.collective) {
    case Collective::allreduce: return "recursive-doubling";
    case Collective::reduce_scatter: return "recursive-halving";
    case Collective::allgather: return "bruck";
    case Collective::alltoall: return problem.call.uneven || problem.call.in_place() ? "" : "bruck";
    case Collective::broadcast: return plan.algorithm->name.starts_with("scatter") ? "binomial" : "";
    default: return "";
  }
}

}  // namespace

double least_operations(const Plan& plan) {
  const Call& call = plan.problem.call;
  if (call.ranks == 1) return 0;
  if (const Count segments = segments_of(plan); segments > 1) return static_cast<double>(segments) * (call.ranks - 1);
  const std::optional<nccl::Pattern> pattern = pipelined_pattern(plan);
  const double one_ring = pattern == nccl::Pattern::ring ? ring_transfers(call) : 0;
  if (plan.problem.for_proof || !pattern) return one_ring;
  return replays_chunks(plan) ? std::max(one_ring, slices_moved(plan, *pattern)) : 0;
}

std::string how_to_shrink(const Plan& plan) {
  if (plan.problem.call.product)
    return "use fewer and larger tiles: lower summa.tiles, and raise summa.tile_size to keep the matrices' size";
  if (plan.problem.for_proof)
    return "only the check needs a schedule this large, so try `collsim run` with --no-check, or check a smaller job";
  if (replays_chunks(plan)) return "leave out the algorithm's replay=chunks, which makes an operation of every slice";
  if (const Count segments = segments_of(plan); segments > 1)
    return fmt::format("give the algorithm a larger segment, since this one cuts the vector into {} parts", segments);
  const std::string leaner = leaner_algorithm(plan);
  return leaner.empty() ? "use fewer ranks" : "use fewer ranks, or an algorithm with fewer messages, such as " + leaner;
}

}  // namespace collsim
