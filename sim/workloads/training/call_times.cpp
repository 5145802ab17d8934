#include "workloads/training/call_times.hpp"

#include <algorithm>
#include <set>

#include "engine/replay.hpp"
#include "schedule/program.hpp"

namespace collsim::training {
namespace {

using Group = StageCall::Group;

// Groups that keep within their nodes meet no other node's. So of nodes that are alike and run alike, one is enough.
std::vector<const Group*> groups_to_replay(const StageCall& call, const Platform& platform) {
  const PlatformSpec& spec = platform.spec();
  const std::vector<Slot>& slots = platform.machine().slots;
  bool is_regular =
      spec.faults.empty() && spec.graph.nodes.empty() && !spec.foreign.file && spec.node.wiring != NodeWiring::fabric;
  std::map<int, std::vector<const Schedule*>> by_node;
  for (const Group& group : call.groups) {
    const int node = slots[group.members[0]].node;
    is_regular &= std::ranges::all_of(group.members, [&](Rank rank) { return slots[rank].node == node; });
    by_node[node].push_back(group.schedule.get());
  }
  std::map<std::vector<const Schedule*>, int> first_node;
  for (const auto& [node, schedules] : by_node) first_node.try_emplace(schedules, node);
  std::vector<const Group*> kept;
  for (const Group& group : call.groups)
    if (const int node = slots[group.members[0]].node; !is_regular || first_node[by_node[node]] == node)
      kept.push_back(&group);
  return kept;
}

Timeline replay_groups(const StageCall& call, const std::vector<const Group*>& groups, const Platform& platform,
                       EngineKind engine) {
  ProgramBuilder builder(platform.ranks(), call.element, groups[0]->schedule->library);
  builder.begin_step(call.name, {});
  for (const Group* group : groups) builder.add_call(*group->schedule, group->members);
  const Schedule program = builder.finish();
  return replay(program, platform, costs_of(program, platform), {}, engine).timeline;
}

class LinkClasses {
 public:
  explicit LinkClasses(const Platform& platform) : platform_(platform), uses_(platform.link_count()) {}

  void add(CallId call, const std::vector<double>& link_bytes, Seconds time) {
    for (ResourceId link = 0; link < platform_.link_count(); ++link)
      if (link_bytes[link] > 0 && time > Seconds())
        uses_[link].emplace_back(call,
                                 std::min(1.0, link_bytes[link] / platform_.capacities()[link].value() / time.value()));
  }

  void add_loads(const std::vector<StageCall>& calls, CallTimes& times) const {
    std::set<Uses> congestible;
    for (const auto& entry : busiest_by_class())
      if (most_at_once(entry.second, calls) > 1 + 1e-9) congestible.insert(entry.second);
    for (const Uses& uses : congestible) {
      for (const auto& [call, utilisation] : uses) times.calls[call].loads.push_back({times.link_classes, utilisation});
      ++times.link_classes;
    }
  }

 private:
  using Uses = std::vector<std::pair<CallId, double>>;

  std::map<std::vector<int>, Uses> busiest_by_class() const {
    std::map<std::vector<int>, Uses> busiest;
    for (ResourceId link = 0; link < platform_.link_count(); ++link) {
      if (uses_[link].size() < 2) continue;
      std::vector<int> key{platform_.network().link(link).tier};
      for (const auto& use : uses_[link]) key.push_back(use.first);
      Uses& known = busiest.try_emplace(key, uses_[link]).first->second;
      for (size_t i = 0; i < known.size(); ++i) known[i] = std::max(known[i], uses_[link][i]);
    }
    return busiest;
  }

  static double most_at_once(const Uses& uses, const std::vector<StageCall>& calls) {
    std::map<std::pair<int, CallStream>, double> by_stream;
    for (const auto& [call, utilisation] : uses) {
      double& most = by_stream[{calls[call].stage, calls[call].stream}];
      most = std::max(most, utilisation);
    }
    double sum = 0;
    for (const auto& entry : by_stream) sum += entry.second;
    return sum;
  }

  const Platform& platform_;
  std::vector<Uses> uses_;  ///< by link
};

}  // namespace

CallTimes time_calls(const std::vector<StageCall>& calls, const Platform& platform, EngineKind engine) {
  CallTimes times;
  LinkClasses classes(platform);
  for (const StageCall& call : calls) {
    const Timeline timeline = replay_groups(call, groups_to_replay(call, platform), platform, engine);
    const Seconds time = std::ranges::max(timeline.finish);
    classes.add(static_cast<CallId>(times.calls.size()), timeline.link_bytes, time);
    CallTimes::Entry& entry = times.calls.emplace_back(CallTimes::Entry{time});
    Bytes replayed;
    for (const Bytes bytes : timeline.tier_bytes) replayed += bytes;
    const double scale = 1.0 * call.figures.bytes_sent.value() / std::max(replayed, 1_B).value();
    for (const Bytes bytes : timeline.tier_bytes) entry.tier_bytes.push_back(scale * bytes.value());
  }
  classes.add_loads(calls, times);
  return times;
}

}  // namespace collsim::training
