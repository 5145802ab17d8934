#pragma once

#include "engine/engine.hpp"
#include "engine/fast/virtual_times.hpp"

namespace collsim::fast {

/// Flows that share resources, at their exact max-min fair rates.
///
/// Each flow belongs to the group of its bottleneck: a full resource on which no flow is faster, or its own cap.
/// A group has one level: its rate for each unit of weight.
///
/// After flows have come or gone, solve() thaws the groups whose bottlenecks they cross, then those whose bottlenecks
/// a thawed group crosses, and fills these progressively. All other groups keep their levels, unless one turns out
/// to be too fast for a resource that has filled; that one thaws on the spot.
class SharedFlows {
 public:
  /// `capacities` must outlive it.
  explicit SharedFlows(const std::vector<Rate>& capacities);

  /// As of the last solve().
  Seconds next_end() const { return times_.next_end(); }

  /// The flow starts at the next solve().
  FlowId add(const Flow& flow, uint32_t tag);
  /// Removes a flow that has started, and returns the bytes that it had left.
  double withdraw(FlowId flow, Seconds now);
  /// Removes the flows that end by that time, and appends their tags.
  void take_ended(Seconds time, std::vector<uint32_t>& ended);
  /// Brings the rates up to date. Call it before time moves on.
  void solve(Seconds now);

 private:
  enum class State : uint8_t { untouched, rising, frozen };

  // A limit and its group, as far as the inner loops need them.
  struct Limit {
    double capacity = 0;
    double load = 0;    ///< the rate of the flows that cross it and are not rising
    double rising = 0;  ///< the weight of the others
    double level = 0;
    uint32_t members = 0;
    uint32_t crossings = 0;  ///< by flows of any group
    State state = State::untouched;
    bool is_noted = false;    ///< in `noted_`
    bool has_faster = false;  ///< whether exact_level() found untouched groups that it would hold back
  };
  struct Member {
    uint32_t tag;
    LimitId cap;
  };
  struct Newcomer {
    FlowId flow;
    LimitId group;
    double bytes;
  };

  LimitId new_limit(Rate capacity);
  double retire(FlowId flow, LimitId group);
  void admit_newcomers();
  LimitId likely_bottleneck(FlowId flow) const;

  void join(FlowId flow, LimitId group, double left);
  double leave(FlowId flow, LimitId group);
  void add_weight(FlowId flow, LimitId group, double weight);

  // In progressive_filling.cpp.
  void fill();
  void note(LimitId limit);
  void thaw_noted();
  void freeze_lowest();
  bool can_fill(LimitId id) const;
  double least_level(LimitId id) const;
  double exact_level(LimitId id);
  void freeze(LimitId id, double level);
  void adopt_rising_flows(LimitId limit);

  const std::vector<Rate>& capacities_;
  std::vector<LimitId> limit_of_;  ///< by resource; made when first shared
  std::vector<Limit> limits_;
  std::vector<LimitId> spare_limits_;
  Usage usage_;
  std::vector<Member> members_;
  VirtualTimes times_;
  std::vector<Newcomer> newcomers_;
  std::vector<LimitId> route_;

  Seconds now_;
  std::vector<LimitId> noted_;    ///< limits whose load has changed
  std::vector<LimitId> touched_;  ///< groups that are rising or frozen
  std::vector<LimitId> filled_;   ///< limits that fill at the current level
  size_t rising_flows_ = 0;
  Heap filling_;  ///< of limits, by a lower bound of the level at which they fill
  Heap::Places filling_places_;
};

}  // namespace collsim::fast
