#pragma once

#include <vector>

#include "schedule/prerequisites.hpp"

namespace collsim {

/// Which events of a schedule are certain to happen before which.
///
/// It assumes the worst of each two-sided message: for deadlock, that the sender waits for the receiver
/// (rendezvous); for order, that it does not (eager).
class Order {
 public:
  /// Throws a CheckError that names the cycle, if the schedule can deadlock.
  explicit Order(const Schedule& schedule);

  /// Every event, in one order in which they can happen.
  const std::vector<Event>& events() const { return events_; }

  /// Whether `earlier` always happens before `later`.
  bool precedes(Event earlier, Event later) const;

  /// Calls `visit(cause)` for each event that `event` directly waits for, those on its own rank first.
  template <class Visit>
  void for_each_cause(Event event, Visit visit) const {
    const OpId op = event.op();
    if (event.stage() == Progress::released) return visit(started(op));
    if (event.stage() == Progress::started) {
      for (const Event cause : prerequisites_[{op, Step::send}]) visit(cause);
      return;
    }
    for (const Event cause : prerequisites_[{op, Step::receive}]) visit(cause);
    for (const Event cause : prerequisites_[{op, Step::apply}]) visit(cause);
    visit(released(op));
  }

  /// The rank that sees the event happen.
  Rank rank_of(Event event) const {
    const Ends ends = ends_[event.op()];
    return event.stage() == Progress::delivered ? ends.to : ends.from;
  }

 private:
  // What the searches need of an operation.
  struct Ends {
    uint32_t from : 31;
    bool is_local : 1;
    uint32_t to : 31;
    bool is_message : 1;
  };
  struct Place {
    uint32_t position;  ///< in events_
    uint32_t chain;     ///< its events follow from one another, so that their positions decide between them at once
  };

  bool search_back(Event earlier, Event later) const;
  void sort();
  void link_chains();
  [[noreturn]] void fail_deadlock(const std::vector<Event>& cycle) const;

  const Schedule& schedule_;
  Prerequisites prerequisites_;
  std::vector<Ends> ends_;  ///< by operation
  std::vector<Event> events_;
  std::vector<Place> places_;  ///< by event

  // The state of a search, kept to spare allocations.
  mutable std::vector<uint32_t> seen_in_search_;
  mutable uint32_t search_ = 0;
  mutable std::vector<Event> near_;
  mutable std::vector<Event> far_;
};

}  // namespace collsim
