#include "engine/fast/shared_flows.hpp"

#include <algorithm>

namespace collsim::fast {

SharedFlows::SharedFlows(const std::vector<Rate>& capacities) : capacities_(capacities) {}

FlowId SharedFlows::add(const Flow& flow, uint32_t tag) {
  limit_of_.resize(capacities_.size(), none);
  route_.clear();
  Rate narrowest = unlimited;
  for (const ResourceId resource : flow.resources) {
    if (limit_of_[resource] == none) limit_of_[resource] = new_limit(capacities_[resource]);
    route_.push_back(limit_of_[resource]);
    narrowest = std::min(narrowest, capacities_[resource]);
  }
  const LimitId cap = flow.cap < narrowest ? route_.emplace_back(new_limit(flow.cap)) : none;
  for (const LimitId limit : route_) ++limits_[limit].crossings;

  const FlowId id = usage_.add(route_, flow.weight);
  if (id == members_.size()) members_.emplace_back();
  members_[id] = {tag, cap};
  newcomers_.push_back({id, none, flow.bytes});
  return id;
}

double SharedFlows::withdraw(FlowId flow, Seconds now) {
  const LimitId group = usage_.group_of(flow);
  times_.advance(group, limits_[group].level, now);
  times_.unschedule(group);
  return retire(flow, group) * usage_.weight(flow);
}

void SharedFlows::take_ended(Seconds time, std::vector<uint32_t>& ended) {
  while (next_end() <= time) {
    const LimitId group = times_.next_group();
    times_.unschedule(group);
    while (times_.first_end(group, limits_[group].level) <= time) {
      const FlowId flow = times_.first_flow(group);
      ended.push_back(members_[flow].tag);
      retire(flow, group);
    }
  }
}

void SharedFlows::solve(Seconds now) {
  if (newcomers_.empty() && noted_.empty()) return;
  now_ = now;
  admit_newcomers();
  fill();
  for (const LimitId group : touched_) {
    limits_[group].state = State::untouched;
    times_.schedule(group, limits_[group].level);
  }
  touched_.clear();
}

LimitId SharedFlows::new_limit(Rate capacity) {
  if (spare_limits_.empty()) {
    spare_limits_.push_back(static_cast<LimitId>(limits_.size()));
    limits_.emplace_back();
    times_.add_group();
    usage_.add_limit();
    filling_places_.push_back(none);
  }
  const LimitId limit = spare_limits_.back();
  spare_limits_.pop_back();
  limits_[limit].capacity = capacity.value();
  return limit;
}

double SharedFlows::retire(FlowId flow, LimitId group) {
  const double left = leave(flow, group);
  for (const Usage::Crossing& crossing : usage_.route(flow)) {
    Limit& limit = limits_[crossing.limit];
    if (--limit.crossings == 0) limit.load = 0;
    if (limit.members > 0) note(crossing.limit);
  }
  if (members_[flow].cap != none) spare_limits_.push_back(members_[flow].cap);
  usage_.remove(flow);
  return left;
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
  double least = unlimited.value();
  for (const Usage::Crossing& crossing : usage_.route(flow)) {
    const double share = limits_[crossing.limit].capacity / limits_[crossing.limit].crossings;
    if (share >= least) continue;
    least = share;
    likely = crossing.limit;
  }
  return likely;
}

void SharedFlows::join(FlowId flow, LimitId group, double left) {
  times_.advance(group, limits_[group].level, now_);
  times_.join(flow, group, left);
  ++limits_[group].members;
  usage_.enter(flow, group);
  add_weight(flow, group, usage_.weight(flow));
}

double SharedFlows::leave(FlowId flow, LimitId group) {
  --limits_[group].members;
  usage_.leave(flow);
  add_weight(flow, group, -usage_.weight(flow));
  return times_.leave(flow, group);
}

void SharedFlows::add_weight(FlowId flow, LimitId group, double weight) {
  const bool is_rising = limits_[group].state == State::rising;
  const double amount = is_rising ? weight : weight * limits_[group].level;
  for (const Usage::Crossing& crossing : usage_.route(flow))
    limits_[crossing.limit].*(is_rising ? &Limit::rising : &Limit::load) += amount;
}

}  // namespace collsim::fast
