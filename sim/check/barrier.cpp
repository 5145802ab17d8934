#include "check/barrier.hpp"

#include <fmt/core.h>

namespace collsim {
namespace {

// Ascending runs that do not touch. What a rank has heard of is nearly always one or two of them.
using RankSet = std::vector<Range>;

void add(RankSet& set, const RankSet& more) {
  RankSet all(set.size() + more.size());
  std::ranges::merge(set, more, all.begin(), {}, &Range::begin, &Range::begin);
  set.clear();
  for (const Range run : all) {
    if (set.empty() || set.back().end < run.begin) set.push_back(run);
    set.back().end = std::max(set.back().end, run.end);
  }
}

RankSet only(Rank rank) { return {{rank, rank + 1}}; }

}  // namespace

void check_barrier(const Schedule& schedule, const Order& order) {
  const int ranks = schedule.call.ranks;
  std::vector<RankSet> arrived_before(3 * schedule.operations.size());
  std::vector<RankSet> heard_of(ranks);
  for (Rank rank = 0; rank < ranks; ++rank) heard_of[rank] = only(rank);

  for (const Event event : order.events()) {
    RankSet& arrived = arrived_before[event.index()];
    // A put lands whether or not its target has arrived.
    if (event.stage() == Progress::started || schedule.is_two_sided(schedule.operations[event.op()]))
      arrived = only(order.rank_of(event));
    order.for_each_cause(event, [&](Event cause) { add(arrived, arrived_before[cause.index()]); });
    add(heard_of[order.rank_of(event)], arrived);
  }

  for (Rank rank = 0; rank < ranks; ++rank)
    if (const Range first = heard_of[rank].front(); first != Range{0, ranks})
      throw CheckError(fmt::format("rank {} can leave the barrier before rank {} has entered it", rank,
                                   first.begin > 0 ? 0 : first.end));
}

}  // namespace collsim
