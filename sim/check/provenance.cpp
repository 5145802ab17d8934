#include "check/provenance.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <set>

#include "schedule/postcondition.hpp"

namespace collsim {
namespace {

using Place = std::pair<Rank, Count>;  // a rank and an address

constexpr size_t most_carriers_shown = 3;

// How one place contributes to the traced element.
struct Share {
  double times = 1;
  std::vector<OpId> carriers;                      ///< the first few that carry it on, in order
  std::optional<std::pair<OpId, OpId>> forked_by;  ///< two operations that both take it
};

using Shares = std::map<Place, Share>;

Place place_of(const Call& call, const Span& span) {
  return {span.rank, call.address(span.rank, span.buffer) + span.offset};
}

void add(Shares& shares, Place place, const Share& share) {
  const auto [entry, is_new] = shares.emplace(place, share);
  if (is_new) return;
  Share& known = entry->second;
  known.times += share.times;
  if (!known.forked_by) known.forked_by = share.forked_by;
  if (!known.forked_by && !known.carriers.empty() && !share.carriers.empty())
    known.forked_by = {share.carriers[0], known.carriers[0]};
}

// Runs the schedule backwards, replacing each written place by what was written there.
Shares trace(const Schedule& schedule, const Order& order, Place element) {
  const auto address = [&](const Span& span) { return place_of(schedule.call, span).second; };
  Shares shares{{element, {}}};
  std::multimap<OpId, std::pair<Place, Share>> in_flight;
  for (size_t left = order.events().size(); left > 0; --left) {
    const Event event = order.events()[left - 1];
    const OpId op = event.op();
    if (event.stage() == Progress::released) {
      for (auto [at, end] = in_flight.equal_range(op); at != end; ++at)
        add(shares, at->second.first, at->second.second);
      in_flight.erase(op);
    }
    if (event.stage() != Progress::delivered) continue;
    const Operation& operation = schedule.operations[op];
    std::vector<Place> written;
    std::vector<std::pair<Place, Share>> addends;
    for_each_move(schedule, operation, [&](const Span& source, const Span& addend, const Span& target) {
      const Place end{target.rank, address(target) + target.count};
      for (auto at = shares.lower_bound({target.rank, address(target)}); at != shares.end() && at->first < end; ++at) {
        const Count index = at->first.second - address(target);
        Share taken = at->second;
        taken.carriers.insert(taken.carriers.begin(), op);
        if (taken.carriers.size() > most_carriers_shown) taken.carriers.pop_back();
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

// Runs the schedule forwards, to say how far an input element gets.
std::string describe_loss(const Schedule& schedule, const Order& order, Place element) {
  std::set<Place> holders{element};
  std::map<OpId, std::vector<Place>> in_flight;
  std::set<OpId> senders;  // as against those that only add something else to it
  Place furthest = element;
  std::optional<OpId> carrier;
  std::optional<OpId> eraser;
  const auto held_in = [&](const Span& span) {
    const Place first = place_of(schedule.call, span);
    return std::vector(holders.lower_bound(first), holders.lower_bound({span.rank, first.second + span.count}));
  };
  for (const Event event : order.events()) {
    const OpId op = event.op();
    if (event.stage() == Progress::started) continue;
    const Operation& operation = schedule.operations[op];
    for_each_move(schedule, operation, [&](const Span& source, const Span& addend, const Span& target) {
      const auto carry = [&](const Span& from) {
        const Count shift = place_of(schedule.call, target).second - place_of(schedule.call, from).second;
        for (const Place& place : held_in(from)) in_flight[op].emplace_back(target.rank, place.second + shift);
      };
      if (event.stage() == Progress::released) {
        if (!held_in(source).empty()) senders.insert(op);
        return carry(source);
      }
      if (operation.action == Action::reduce) carry(addend);
      for (const Place& place : held_in(target)) {
        holders.erase(place);
        if (place == furthest) eraser = op;
      }
    });
    if (event.stage() != Progress::delivered || !in_flight.contains(op)) continue;
    holders.insert(in_flight[op].begin(), in_flight[op].end());
    furthest = in_flight[op].back();
    if (senders.contains(op)) carrier = op;
    eraser.reset();
  }
  return (carrier ? "\n  it is last carried by " + schedule.name(*carrier) : "\n  nothing reads it") +
         (eraser ? "\n  and it is overwritten by " + schedule.name(*eraser) : "");
}

std::string describe_carriers(const Schedule& schedule, const Share& share) {
  std::string text;
  for (const OpId op : share.carriers)
    text += (text.empty() ? "\n  it is read by " : "\n  and then by ") + schedule.name(op);
  return text;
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
  const bool sums = call.definition().sums;
  const Range sources = call.definition().sources(call.member(output.rank));
  const auto input_of = [&](Rank rank, Count index) {
    return fmt::format("rank {}'s input{}", rank, to_string(Range{0, output.count}.shifted(index)));
  };

  std::vector<bool> present(call.ranks, sums);
  std::fill(present.begin() + sources.begin, present.begin() + sources.end, false);
  for (const auto& [place, share] : trace(schedule, order, place_of(call, output))) {
    const Rank rank = place.first;
    const Count index = place.second - call.address(rank, Buffer::input);
    const auto right_rank = sums ? rank : static_cast<Rank>(origin / stride);
    if (rank != right_rank || index != origin % stride)
      return fmt::format("holds {}, where {} belongs{}", input_of(rank, index), input_of(right_rank, origin % stride),
                         describe_carriers(schedule, share));
    if (rank < sources.begin || rank >= sources.end)
      return fmt::format("rank {}'s data is added, and does not belong{}", rank, describe_carriers(schedule, share));
    if (share.times > 1) return describe_repeat(schedule, rank, share);
    present[rank] = true;
  }
  const auto missing = std::count(present.begin(), present.end(), false);
  const auto first = static_cast<Rank>(std::find(present.begin(), present.end(), false) - present.begin());
  return fmt::format("rank {}'s data is missing{}{}", first,
                     missing > 1 ? fmt::format(", as is that of {} more", missing - 1) : "",
                     describe_loss(schedule, order, place_of(call, {first, Buffer::input, origin % stride})));
}

}  // namespace collsim
