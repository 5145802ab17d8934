#include "check/provenance.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>

#include "schedule/postcondition.hpp"

namespace collsim {
namespace {

using Place = std::pair<Rank, Count>;  // a rank and an address

// How one place contributes to the traced element.
struct Share {
  double times = 1;
  std::optional<OpId> taken_by;
  std::optional<std::pair<OpId, OpId>> forked_by;  ///< two operations that both take it
};

using Shares = std::map<Place, Share>;

void add(Shares& shares, Place place, const Share& share) {
  const auto [entry, is_new] = shares.emplace(place, share);
  if (is_new) return;
  Share& known = entry->second;
  known.times += share.times;
  if (!known.forked_by) known.forked_by = share.forked_by;
  if (!known.forked_by && known.taken_by && share.taken_by) known.forked_by = {*share.taken_by, *known.taken_by};
}

// Runs the schedule backwards, replacing each written place by what was written there.
Shares trace(const Schedule& schedule, const Order& order, Place element) {
  const auto address = [&](const Span& span) { return schedule.call.address(span.rank, span.buffer) + span.offset; };
  Shares shares{{element, {}}};
  std::multimap<OpId, std::pair<Place, Share>> in_flight;
  for (auto event = order.events().rbegin(); event != order.events().rend(); ++event) {
    const OpId op = event->op();
    if (event->stage() == Progress::released) {
      for (auto [at, end] = in_flight.equal_range(op); at != end; ++at)
        add(shares, at->second.first, at->second.second);
      in_flight.erase(op);
    }
    if (event->stage() != Progress::delivered) continue;
    const Operation& operation = schedule.operations[op];
    std::vector<Place> written;
    std::vector<std::pair<Place, Share>> addends;
    for_each_move(schedule, operation, [&](const Span& source, const Span& addend, const Span& target) {
      const Place end{target.rank, address(target) + target.count};
      for (auto at = shares.lower_bound({target.rank, address(target)}); at != shares.end() && at->first < end; ++at) {
        const Count index = at->first.second - address(target);
        const Share taken{at->second.times, op, at->second.forked_by};
        written.push_back(at->first);
        in_flight.insert({op, {{source.rank, address(source) + index}, taken}});
        if (operation.action == Action::reduce) addends.push_back({{addend.rank, address(addend) + index}, taken});
      }
    });
    for (const Place& place : written) shares.erase(place);
    for (const auto& [place, share] : addends) add(shares, place, share);
  }
  return shares;
}

std::string describe_repeat(const Schedule& schedule, Rank rank, const Share& share) {
  std::string text = fmt::format("rank {}'s data is added {}", rank,
                                 share.times == 2 ? "twice" : fmt::format("{} times", share.times));
  if (share.forked_by)
    text +=
        fmt::format(" (by {} and {})", schedule.name(share.forked_by->first), schedule.name(share.forked_by->second));
  return text;
}

}  // namespace

std::string explain_wrong_output(const Schedule& schedule, const Order& order, const Span& output, Count origin) {
  const Call& call = schedule.call;
  const Count stride = input_stride(call);
  const bool sums = is_reduction(call.collective);
  const auto input_of = [&](Rank rank, Count index) {
    return fmt::format("rank {}'s input{}", rank, to_string(Range{0, output.count}.shifted(index)));
  };

  std::vector<bool> present(call.ranks);
  const Place element{output.rank, call.address(output.rank, output.buffer) + output.offset};
  for (const auto& [place, share] : trace(schedule, order, element)) {
    const Rank rank = place.first;
    const Count index = place.second - call.address(rank, Buffer::input);
    const auto right_rank = sums ? rank : static_cast<Rank>(origin / stride);
    if (rank != right_rank || index != origin % stride)
      return fmt::format("holds {}, where {} belongs", input_of(rank, index), input_of(right_rank, origin % stride));
    if (share.times > 1) return describe_repeat(schedule, rank, share);
    present[rank] = true;
  }
  const auto missing = std::count(present.begin(), present.end(), false);
  const auto first = std::find(present.begin(), present.end(), false) - present.begin();
  return fmt::format("rank {}'s data is missing{}", first,
                     missing > 1 ? fmt::format(", as is that of {} more", missing - 1) : "");
}

}  // namespace collsim
