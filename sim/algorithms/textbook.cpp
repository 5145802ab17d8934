#include "algorithms/textbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "algorithms/plan.hpp"
#include "schedule/limits.hpp"

namespace collsim::textbook {
namespace {

Count segments_of(const Problem& problem) {
  if (problem.call.takes_counts()) return 1;  // the blocks decide
  const Bytes segment(problem.settings.contains("segment") ? problem.settings.number("segment") : 0);
  return segment > Bytes() ? problem.call.count / std::max<Count>(1, segment / problem.call.element) : 1;
}

Schedule sample_of(const Plan& plan, int ranks) {
  const Problem& problem = plan.problem;
  std::vector<Rank> members(ranks);
  std::iota(members.begin(), members.end(), 0);
  Problem model = problem.among(members, {problem.call.collective, ranks, problem.call.count, problem.call.element});
  model.settings = problem.settings;
  return build_schedule(model.call, [&](Builder& b) { plan.algorithm->build(b, model); });
}

double expected_operations(const Plan& plan) {
  constexpr int most_ranks_unasked = 2048;
  const int ranks = plan.problem.call.ranks;
  if (const Count segments = segments_of(plan.problem); segments > 1)
    return static_cast<double>(segments) * (ranks - 1);
  if (ranks <= most_ranks_unasked) return 0;
  const double operations = forecast_operations(plan);
  require_operations_allowed(operations);
  return sample_of(plan, 32).is_in_rounds() ? 0 : operations;  // rounds take hardly any memory
}

// One whose messages grow as p log p, if this one's grow faster.
std::string leaner_algorithm(const std::string& name, const Call& call) {
  if (name == "recursive-doubling" || name == "recursive-halving" || name == "bruck") return "";
  switch (call.collective) {
    case Collective::allreduce: return "recursive-doubling";
    case Collective::reduce_scatter: return "recursive-halving";
    case Collective::allgather:
    case Collective::allgatherv: return "bruck";
    case Collective::alltoall: return call.uneven || call.in_place() ? "" : "bruck";
    case Collective::broadcast: return name.starts_with("scatter") ? "binomial" : "";
    default: return "";
  }
}

std::string how_to_shrink(const Plan& plan) {
  if (const Count segments = segments_of(plan.problem); segments > 1)
    return fmt::format("give the algorithm a larger segment, since this one cuts the vector into {} parts", segments);
  const std::string leaner = leaner_algorithm(plan.algorithm->name, plan.problem.call);
  return leaner.empty() ? "use fewer ranks" : "use fewer ranks, or an algorithm with fewer messages, such as " + leaner;
}

}  // namespace

std::vector<Algorithm> all_algorithms() {
  std::vector<Algorithm> all;
  for (const auto family :
       {reduce_algorithms, allreduce_algorithms, rabenseifner_algorithms, broadcast_algorithms, allgather_algorithms,
        reduce_scatter_algorithms, alltoall_algorithms, gather_algorithms, scatter_algorithms, barrier_algorithms,
        sendrecv_algorithms, scan_algorithms, allgatherv_algorithms, gatherv_scatterv_algorithms, alltoallv_algorithms})
    for (Algorithm& algorithm : family()) all.push_back(with_size_forecast(std::move(algorithm)));
  return all;
}

double forecast_operations(const Plan& plan) {
  const Problem& problem = plan.problem;
  const auto per_rank_among = [&](int ranks) {
    return static_cast<double>(sample_of(plan, ranks).operations.size()) / ranks;
  };
  const double small = per_rank_among(32);
  const double middle = per_rank_among(64);
  const double large = per_rank_among(128);
  if (128 * large == 32 * small) return 32 * small;  // the other ranks take no part
  // A slight bend comes from the root's own few operations, and must not be scaled up.
  const double bend = (large - 2 * middle + small) / 32;
  const double for_each_rank = bend > 0.1 ? bend : 0;
  const double for_each_doubling = std::max(0.0, large - middle - 64 * for_each_rank);
  // Of the algorithms that double, some fold the ranks down to a power of two.
  const auto ranks = static_cast<unsigned>(problem.call.ranks);
  const double p = for_each_rank == 0 && for_each_doubling > 0.5 ? std::bit_floor(ranks) : ranks;
  return p * (large + for_each_doubling * std::log2(p / 128) + for_each_rank * (p - 128));
}

Algorithm with_size_forecast(Algorithm algorithm) {
  algorithm.expected_operations = expected_operations;
  algorithm.how_to_shrink = how_to_shrink;
  return algorithm;
}

std::vector<Algorithm> for_collective(Collective collective, std::vector<Algorithm> algorithms) {
  for (Algorithm& algorithm : algorithms) algorithm.collective = collective;
  return algorithms;
}

TextbookCost blocks_at_once() {
  return {"alpha + (p-1)/p n beta", [](const CostTerms& t) { return t.alpha + others(t) * t.beta; }};
}

TextbookCost blocks_by_doubling() {
  return {"log2(p) alpha + (p-1)/p n beta", [](const CostTerms& t) { return log_p(t) * t.alpha + others(t) * t.beta; }};
}

TextbookCost blocks_in_turn() {
  return {"(p-1) alpha + (p-1)/p n beta", [](const CostTerms& t) { return (t.p - 1) * t.alpha + others(t) * t.beta; }};
}

}  // namespace collsim::textbook
