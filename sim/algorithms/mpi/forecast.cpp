#include "algorithms/mpi/forecast.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace collsim::mpi {

double forecast_operations(const std::function<void(Builder&, const Problem&)>& build, const Problem& problem) {
  const auto per_rank_among = [&](int ranks) {
    std::vector<Rank> members(ranks);
    std::iota(members.begin(), members.end(), 0);
    Problem model = problem.among(members, {problem.call.collective, ranks, problem.call.count, problem.call.element});
    model.settings = problem.settings;
    const Schedule schedule = build_schedule(model.call, [&](Builder& b) { build(b, model); });
    return static_cast<double>(schedule.operations.size()) / ranks;
  };
  const double small = per_rank_among(32);
  const double middle = per_rank_among(64);
  const double large = per_rank_among(128);
  // A slight bend comes from the root's own few operations, and must not be scaled up.
  const double bend = (large - 2 * middle + small) / 32;
  const double for_each_rank = bend > 0.1 ? bend : 0;
  const double for_each_doubling = std::max(0.0, large - middle - 64 * for_each_rank);
  // Of the algorithms that double, some fold the ranks down to a power of two.
  const auto ranks = static_cast<unsigned>(problem.call.ranks);
  const double p = for_each_rank == 0 && for_each_doubling > 0.5 ? std::bit_floor(ranks) : ranks;
  return p * (large + for_each_doubling * std::log2(p / 128) + for_each_rank * (p - 128));
}

}  // namespace collsim::mpi
