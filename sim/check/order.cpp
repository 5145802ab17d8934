#include "check/order.hpp"

#include <fmt/core.h>

#include <optional>

#include "schedule/streams.hpp"

namespace collsim {
namespace {

constexpr uint32_t unvisited = ~0U;
constexpr uint32_t on_path = ~0U - 1;
constexpr size_t most_cycle_steps_shown = 12;

}  // namespace

Order::Order(const Schedule& schedule)
    : schedule_(schedule),
      prerequisites_(schedule, slice_dependencies(schedule)),
      places_(3 * schedule.operations.size(), {unvisited, 0}) {
  ends_.reserve(schedule.operations.size());
  schedule.operations.for_each([&](const Operation& op) {
    const bool is_message = schedule.traits_of(op).transport.kind == Transport::Kind::message;
    ends_.push_back({static_cast<uint32_t>(op.from), op.is_local(), static_cast<uint32_t>(op.to), is_message});
  });
  sort();
  link_chains();
}

// Depth first, so that the order stays close to the one in which the schedule was written.
void Order::sort() {
  events_.reserve(places_.size());
  std::vector<Event> pending;
  std::vector<Event> path;
  const auto need = [&](Event cause) {
    if (places_[cause.index()].position == unvisited) pending.push_back(cause);
    if (places_[cause.index()].position == on_path) fail_deadlock({std::ranges::find(path, cause), path.end()});
  };
  for (OpId last = 0; last < schedule_.operations.size(); ++last) {
    for (need(delivered(last)); !pending.empty();) {
      const Event event = pending.back();
      uint32_t& position = places_[event.index()].position;
      if (position == unvisited) {
        position = on_path;
        path.push_back(event);
        for_each_cause(event, need);
        if (event.stage() == Progress::released && ends_[event.op()].is_message)
          for (const Event cause : prerequisites_[{event.op(), Step::receive}]) need(cause);
        continue;
      }
      pending.pop_back();
      if (position != on_path) continue;
      position = static_cast<uint32_t>(events_.size());
      events_.push_back(event);
      path.pop_back();
    }
  }
}

// A rank's sends tend to form one chain and its receives another, so each event looks for a cause of its own kind.
void Order::link_chains() {
  std::vector<Event> tails;
  const auto is_receive = [&](Event event) {
    return event.stage() == Progress::delivered && !ends_[event.op()].is_local;
  };
  for (const Event event : events_) {
    std::optional<uint32_t> chain;
    for_each_cause(event, [&](Event cause) {
      const uint32_t candidate = places_[cause.index()].chain;
      if (!chain && tails[candidate] == cause && is_receive(cause) == is_receive(event) &&
          rank_of(cause) == rank_of(event))
        chain = candidate;
    });
    if (!chain) {
      chain = static_cast<uint32_t>(tails.size());
      tails.emplace_back();
    }
    places_[event.index()].chain = *chain;
    tails[*chain] = event;
  }
}

// Usually `later` waits directly for an event that follows `earlier` on its chain.
bool Order::precedes(Event earlier, Event later) const {
  const Place first = places_[earlier.index()];
  bool found = false;
  for_each_cause(later, [&](Event cause) {
    const Place place = places_[cause.index()];
    found |= place.chain == first.chain && place.position >= first.position;
  });
  return found || search_back(earlier, later);
}

// Searches back from `later`, no further than `earlier`'s position, and through its own rank's past first.
bool Order::search_back(Event earlier, Event later) const {
  seen_in_search_.resize(places_.size());
  const uint32_t limit = places_[earlier.index()].position;
  const Rank home = rank_of(earlier);
  bool found = false;
  const auto consider = [&](Event cause) {
    if (found || places_[cause.index()].position < limit || seen_in_search_[cause.index()] == search_) return;
    found = places_[cause.index()].chain == places_[earlier.index()].chain;
    seen_in_search_[cause.index()] = search_;
    (rank_of(cause) == home ? near_ : far_).push_back(cause);
  };
  ++search_;
  near_.clear();
  far_.clear();
  for_each_cause(later, consider);
  for (size_t n = 0, f = 0; !found && (n < near_.size() || f < far_.size());)
    for_each_cause(n < near_.size() ? near_[n++] : far_[f++], consider);
  return found;
}

void Order::fail_deadlock(const std::vector<Event>& cycle) const {
  std::vector<std::string> steps;
  for (size_t i = 0; i < cycle.size(); ++i) {
    if (i > 0 && (cycle[i].op() == cycle[i - 1].op() || cycle[i].op() == cycle[0].op())) continue;
    const Operation& op = schedule_.operations[cycle[i].op()];
    const std::string ranks =
        op.is_local() ? fmt::format("on rank {}", op.from) : fmt::format("{} to {}", op.from, op.to);
    steps.push_back(fmt::format("{} ({})", schedule_.name(cycle[i].op()), ranks));
  }
  if (const size_t length = steps.size(); length > most_cycle_steps_shown + 1) {
    steps.resize(most_cycle_steps_shown);
    steps.push_back(fmt::format("a chain of {} more", length - most_cycle_steps_shown));
  }
  steps.push_back(schedule_.name(cycle[0].op()));
  throw CheckError("deadlock, in a cycle of dependencies:\n  " + join(steps, " waits for\n  "));
}

}  // namespace collsim
