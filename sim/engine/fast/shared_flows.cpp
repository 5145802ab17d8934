#include "engine/fast/shared_flows.hpp"

#include <algorithm>

namespace collsim::fast {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

}  // namespace

SharedFlows::SharedFlows(const std::vector<Rate>& capacities) : capacities_(capacities) {}

void SharedFlows::add(const Flow& flow, Engine::Token token) {
  limit_of_.resize(capacities_.size(), none);
  route_.clear();
  Rate narrowest = unlimited;
  for (const ResourceId resource : flow.resources) {
    if (limit_of_[resource] == none) limit_of_[resource] = new_limit(capacities_[resource]);
    route_.push_back(limit_of_[resource]);
    narrowest = std::min(narrowest, capacities_[resource]);
  }
  const LimitId cap = flow.cap < narrowest ? route_.emplace_back(new_limit(flow.cap)) : none;
  for (const LimitId limit : route_) ++groups_[limit].crossings;

  const FlowId id = usage_.add(route_, flow.weight);
  if (id == members_.size()) {
    members_.emplace_back();
    mark_places_.push_back(none);
  }
  members_[id] = {token, cap};
  newcomers_.push_back({id, none, flow.bytes});
}

void SharedFlows::take_ended(Seconds time, std::vector<Engine::Token>& ended) {
  while (next_end() <= time) {
    const LimitId group = ends_.top().id;
    ends_.erase(group, end_places_);
    while (first_end(group) <= time) {
      const FlowId flow = groups_[group].marks.top().id;
      ended.push_back(members_[flow].token);
      retire(flow, group);
    }
  }
}

void SharedFlows::solve(Seconds now) {
  if (newcomers_.empty() && noted_.empty()) return;
  now_ = now;
  admit_newcomers();
  thaw_noted();
  while (rising_flows_ > 0 && !filling_.empty()) freeze_lowest();
  // Most limits never fill. Those that still can are overloaded by groups that have not been touched.
  filling_.keep_if([&](LimitId limit) { return can_fill(limit); }, filling_places_);
  while (!filling_.empty()) freeze_lowest();
  for (const LimitId group : touched_) {
    limits_[group].state = State::untouched;
    if (limits_[group].members > 0)
      ends_.set(group, first_end(group).value(), end_places_);
    else
      ends_.erase(group, end_places_);
  }
  touched_.clear();
}

LimitId SharedFlows::new_limit(Rate capacity) {
  if (spare_limits_.empty()) {
    spare_limits_.push_back(static_cast<LimitId>(limits_.size()));
    limits_.emplace_back();
    groups_.emplace_back();
    usage_.add_limit();
    end_places_.push_back(none);
    filling_places_.push_back(none);
  }
  const LimitId limit = spare_limits_.back();
  spare_limits_.pop_back();
  limits_[limit].capacity = capacity.value();
  return limit;
}

void SharedFlows::retire(FlowId flow, LimitId group) {
  leave(flow, group);
  for (const Usage::Crossing& crossing : usage_.route(flow)) {
    Limit& limit = limits_[crossing.limit];
    if (--groups_[crossing.limit].crossings == 0) limit.load = 0;
    if (limit.members > 0) note(crossing.limit);
  }
  if (members_[flow].cap != none) spare_limits_.push_back(members_[flow].cap);
  usage_.remove(flow);
}

void SharedFlows::admit_newcomers() {
  for (Newcomer& newcomer : newcomers_) newcomer.group = likely_bottleneck(newcomer.flow);
  const auto by_group = [](const Newcomer& newcomer) { return uint64_t{newcomer.group} << 32 | newcomer.flow; };
  if (!std::ranges::is_sorted(newcomers_, {}, &Newcomer::group)) std::ranges::sort(newcomers_, {}, by_group);
  for (const Newcomer& newcomer : newcomers_) {
    join(newcomer.flow, newcomer.group, newcomer.bytes / usage_.weight(newcomer.flow));
    note(newcomer.group);
  }
  newcomers_.clear();
}

// Any limit of the route would do; a good guess saves moving the flow.
LimitId SharedFlows::likely_bottleneck(FlowId flow) const {
  LimitId likely = none;
  double least = infinite;
  for (const Usage::Crossing& crossing : usage_.route(flow)) {
    const double share = limits_[crossing.limit].capacity / groups_[crossing.limit].crossings;
    if (share >= least) continue;
    least = share;
    likely = crossing.limit;
  }
  return likely;
}

// A distance is bytes per unit of weight: how far the odometer has to go.
void SharedFlows::join(FlowId flow, LimitId group, double distance) {
  groups_[group].marks.set(flow, odometer(group) + distance, mark_places_);
  ++limits_[group].members;
  usage_.enter(flow, group);
  add_weight(flow, group, usage_.weight(flow));
}

// Returns the flow's mark.
double SharedFlows::leave(FlowId flow, LimitId group) {
  const double mark = groups_[group].marks.key(flow, mark_places_);
  groups_[group].marks.erase(flow, mark_places_);
  --limits_[group].members;
  usage_.leave(flow);
  add_weight(flow, group, -usage_.weight(flow));
  return mark;
}

void SharedFlows::add_weight(FlowId flow, LimitId group, double weight) {
  const bool is_rising = limits_[group].state == State::rising;
  const double amount = is_rising ? weight : weight * limits_[group].level;
  for (const Usage::Crossing& crossing : usage_.route(flow))
    limits_[crossing.limit].*(is_rising ? &Limit::rising : &Limit::load) += amount;
}

// An empty group starts again from 0, which keeps the marks precise.
double SharedFlows::odometer(LimitId id) {
  Group& group = groups_[id];
  group.odometer = group.marks.empty() ? 0 : group.odometer + limits_[id].level * (now_ - group.read_at).value();
  group.read_at = now_;
  return group.odometer;
}

Seconds SharedFlows::first_end(LimitId id) const {
  const Group& group = groups_[id];
  if (group.marks.empty()) return never;
  return group.read_at + Seconds(std::max(0.0, group.marks.top().key - group.odometer) / limits_[id].level);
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
    odometer(id);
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
      join(flow, limit, leave(flow, group) - groups_[group].odometer);
      --rising_flows_;
    }
  }
}

}  // namespace collsim::fast
