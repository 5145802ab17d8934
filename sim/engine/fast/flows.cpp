#include "engine/fast/flows.hpp"

#include <algorithm>
#include <utility>

namespace collsim::fast {

void Flows::add(const Flow& flow, Rate peak, Engine::Token token) {
  constexpr size_t longest_list = 64;  // which is searched whenever one of its flows ends
  link_of_.resize(capacities_.size(), none);
  const uint32_t id = flows_.acquire();
  Active& active = flows_[id];
  active.resources.assign(flow.resources.begin(), flow.resources.end());
  active.token = token;
  active.bytes = flow.bytes;
  active.peak = peak;
  active.weight = flow.weight;
  active.is_unplaced = true;
  unplaced_.push_back(id);
  for (const ResourceId resource : flow.resources) {
    if (link_of_[resource] == none)
      links_[link_of_[resource] = links_.acquire()].spare = capacities_[resource] * rounding;
    Link& link = links_[link_of_[resource]];
    ++link.crossings;
    if (link.is_congested) continue;
    link.spare = link.spare - peak;
    if (link.spare < Rate() || link.flows.size() == longest_list)
      congest(link);
    else
      link.flows.push_back(id);
  }
}

void Flows::take_ended(Seconds time, std::vector<Engine::Token>& ended) {
  while (free_ends_.next() <= time)
    free_ends_.take_next([&](uint32_t id) {
      if (flows_[id].end > time) return;  // it has gone to the solver since
      flows_[id].end = never;
      ended_.push_back(id);
    });
  shared_.take_ended(time, ended_);
  for (const uint32_t id : ended_) {
    ended.push_back(flows_[id].token);
    remove(id);
  }
  ended_.clear();
}

void Flows::solve(Seconds now) {
  for (const uint32_t id : unplaced_) place(id, now);
  unplaced_.clear();
  shared_.solve(now);
}

void Flows::congest(Link& link) {
  link.is_congested = true;
  for (const uint32_t id : link.flows)
    if (!std::exchange(flows_[id].is_unplaced, true)) unplaced_.push_back(id);
  link.flows.clear();
}

void Flows::place(uint32_t id, Seconds now) {
  Active& flow = flows_[id];
  flow.is_unplaced = false;
  if (flow.in_solver != none) flow.bytes = shared_.withdraw(flow.in_solver, now);
  if (flow.end != never) flow.bytes = (std::exchange(flow.end, never) - now).value() * flow.peak.value();
  congested_.clear();
  for (const ResourceId resource : flow.resources)
    if (links_[link_of_[resource]].is_congested) congested_.push_back(resource);
  if (congested_.empty())
    free_ends_.add(flow.end = now + Seconds(flow.bytes / flow.peak.value()), id);
  else
    flow.in_solver = shared_.add({congested_, flow.bytes, flow.peak, flow.weight}, id);
}

void Flows::remove(uint32_t id) {
  Active& flow = flows_[id];
  for (const ResourceId resource : flow.resources) {
    Link& link = links_[link_of_[resource]];
    if (!link.is_congested) {
      *std::ranges::find(link.flows, id) = link.flows.back();
      link.flows.pop_back();
      link.spare += flow.peak;
    }
    if (--link.crossings > 0) continue;
    link.is_congested = false;
    links_.release(std::exchange(link_of_[resource], none));
  }
  flow.in_solver = none;
  flows_.release(id);
}

}  // namespace collsim::fast
