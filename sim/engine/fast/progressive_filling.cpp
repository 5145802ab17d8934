#include <algorithm>

#include "engine/fast/shared_flows.hpp"

namespace collsim::fast {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

}  // namespace

void SharedFlows::fill() {
  thaw_noted();
  while (rising_flows_ > 0 && !filling_.empty()) freeze_lowest();
  // Most limits never fill. Those that still can are overloaded by groups that have not been touched.
  filling_.keep_if([&](LimitId limit) { return can_fill(limit); }, filling_places_);
  while (!filling_.empty()) freeze_lowest();
}

void SharedFlows::note(LimitId limit) {
  if (limits_[limit].is_noted) return;
  limits_[limit].is_noted = true;
  noted_.push_back(limit);
}

void SharedFlows::thaw_noted() {
  for (size_t next = 0; next < noted_.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows
    const LimitId id = noted_[next];
    Limit& group = limits_[id];
    if (group.members == 0 || group.state != State::untouched) continue;
    times_.advance(id, group.level, now_);
    group.state = State::rising;
    rising_flows_ += group.members;
    touched_.push_back(id);
    const double level = group.level;
    for (const Usage::Entry& entry : usage_.limits_of(id)) {
      limits_[entry.other].load -= entry.weight * level;
      limits_[entry.other].rising += entry.weight;
      note(entry.other);
    }
  }
  for (const LimitId id : noted_) {
    limits_[id].is_noted = false;
    if (limits_[id].state != State::frozen) filling_.set(id, least_level(id), filling_places_);
  }
  noted_.clear();
}

// Limits that fill at one level all freeze before any adopts, or flows would change groups to no purpose.
void SharedFlows::freeze_lowest() {
  double level = infinite;
  while (!filling_.empty() && filling_.top().key <= level * rounding) {
    const Heap::Entry lowest = filling_.top();
    const double highest = (filled_.empty() ? lowest.key : level) * rounding;
    double fills_at = least_level(lowest.id);
    if (fills_at <= highest && fills_at < infinite) fills_at = exact_level(lowest.id);
    if (fills_at == infinite) {
      filling_.erase(lowest.id, filling_places_);
    } else if (fills_at > highest) {
      filling_.set(lowest.id, fills_at, filling_places_);
    } else {
      if (filled_.empty()) level = fills_at;
      filling_.erase(lowest.id, filling_places_);
      freeze(lowest.id, level);
    }
  }
  for (const LimitId limit : filled_)
    if (limits_[limit].rising != 0) adopt_rising_flows(limit);
  filled_.clear();
}

bool SharedFlows::can_fill(LimitId id) const {
  const Limit& limit = limits_[id];
  return limit.rising > 0 || limit.load > limit.capacity * rounding;
}

// From the running sums. It is too low if a group that is not rising would have to slow down.
double SharedFlows::least_level(LimitId id) const {
  const Limit& limit = limits_[id];
  if (limit.rising > 0) return std::max(0.0, limit.capacity - limit.load) / limit.rising;
  return can_fill(id) ? 0 : infinite;
}

// The level at which the limit fills if it also holds back the groups that are faster than that. Summing afresh
// clears the rounding errors of the running sums.
double SharedFlows::exact_level(LimitId id) {
  for (double level = least_level(id);;) {
    double load = 0;
    double rising = 0;
    double faster_load = 0;
    double faster = 0;
    for (const Usage::Entry& entry : usage_.groups_on(id)) {
      const Limit& group = limits_[entry.other];
      if (group.state == State::rising) {
        rising += entry.weight;
      } else if (group.level > level * rounding && group.state == State::untouched) {
        faster += entry.weight;
        faster_load += entry.weight * group.level;
      } else {
        load += entry.weight * group.level;
      }
    }
    limits_[id].load = load + faster_load;
    limits_[id].rising = rising;
    limits_[id].has_faster = faster > 0;
    if (rising == 0 && (faster == 0 || !can_fill(id))) return infinite;
    const double better = (limits_[id].capacity - load) / (rising + faster);
    if (faster == 0 || better <= level) return better;
    level = better;
  }
}

void SharedFlows::freeze(LimitId id, double level) {
  Limit& limit = limits_[id];
  if (limit.state == State::untouched) touched_.push_back(id);
  rising_flows_ -= limit.members;
  limit.state = State::frozen;
  limit.level = level;
  filled_.push_back(id);
  for (const Usage::Entry& entry : usage_.limits_of(id)) {
    limits_[entry.other].load += entry.weight * level;
    limits_[entry.other].rising -= entry.weight;
  }
  if (!limit.has_faster) return;
  for (const Usage::Entry& entry : usage_.groups_on(id))
    if (const Limit& group = limits_[entry.other]; group.state == State::untouched && group.level > level * rounding)
      note(entry.other);
  thaw_noted();
}

// Backwards, since an entry that loses its last flow is replaced by the column's last.
void SharedFlows::adopt_rising_flows(LimitId limit) {
  const std::vector<Usage::Entry>& column = usage_.groups_on(limit);
  for (size_t place = column.size(); place-- > 0;) {
    const LimitId group = column[place].other;
    if (limits_[group].state != State::rising) continue;
    while (place < column.size() && column[place].other == group) {
      const FlowId flow = usage_.flow_in(column[place]);
      join(flow, limit, leave(flow, group));
      --rising_flows_;
    }
  }
}

}  // namespace collsim::fast
