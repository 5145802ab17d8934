#include "check/streams.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/random.hpp"

namespace collsim {
namespace {

// Rings of one rank set that wait for the same events, and whose results the same gates wait for.
struct RingGroup {
  struct Member {
    Span source;
    Span target;
    Count block = 0;
    std::vector<Event> read;
    std::vector<Event> written;
  };

  const RingStream* first = nullptr;
  uint64_t surroundings = 0;
  Count width = 0;
  std::vector<Member> members;  ///< by ascending rank
};

RingGroup group_of(const RingStream& ring, uint64_t surroundings) {
  RingGroup group{&ring, surroundings, ring.stream->width};
  for (int i = 0; i < ring.size(); ++i)
    group.members.push_back({ring.source(i),
                             ring.target(i),
                             ring.stream->blocks.empty() ? 0 : ring.stream->blocks[i],
                             {released(ring.last_hops()[i].id)},
                             {delivered(ring.last_hops()[wrap(i - 1, ring.size())].id)}});
  std::ranges::sort(group.members, {}, [](const RingGroup::Member& member) { return member.source.rank; });
  return group;
}

bool try_to_merge(RingGroup& group, const RingGroup& next) {
  const auto continues = [&](const Span& a, const Span& b) {
    return a.rank == b.rank && a.buffer == b.buffer && a.offset + group.width == b.offset;
  };
  const auto is_beside = [&](const RingGroup::Member& a, const RingGroup::Member& b) {
    return a.block == b.block && continues(a.source, b.source) && continues(a.target, b.target);
  };
  if (group.surroundings != next.surroundings || group.first->summing.empty() != next.first->summing.empty() ||
      group.first->sharing.empty() != next.first->sharing.empty() ||
      !std::ranges::equal(group.members, next.members, is_beside))
    return false;
  for (size_t i = 0; i < group.members.size(); ++i) group.members[i].read.push_back(next.members[i].read[0]);
  group.width += next.width;
  return true;
}

// By ring, a hash of what its flow waits for and of what waits for its result on each rank.
std::vector<uint64_t> surroundings_of(const Schedule& schedule, const std::vector<RingStream>& rings) {
  struct Role {
    size_t ring = 0;
    const ScheduledOp* op = nullptr;
    bool is_last = false;
    bool follows_flow = false;
  };
  std::unordered_map<OpId, Role> roles;
  for (size_t i = 0; i < rings.size(); ++i) {
    roles[rings[i].flow.id] = {i, &rings[i].flow, false, true};
    for (const ScheduledOp& hop : rings[i].first_hops()) roles[hop.id] = {i, &hop};
    for (const ScheduledOp& hop : rings[i].last_hops()) roles[hop.id] = {i, &hop, true};
  }
  std::vector<uint64_t> hashes(rings.size());
  schedule.dependencies().for_each([&](const Dependency& one) {
    const auto cause = roles.find(one.event.op());
    if (cause != roles.end() && cause->second.is_last && one.event.stage() == Progress::delivered)
      hashes[cause->second.ring] += mix(mix(1, cause->second.op->to), one.gate.index());
    const auto waiter = roles.find(one.gate.op());
    if (waiter == roles.end() || one.gate.stage() != Step::send) return;
    const OpId flow = rings[waiter->second.ring].flow.id;
    if (one.gate.op() == flow) hashes[waiter->second.ring] += mix(0, one.event.index());
    waiter->second.follows_flow |= one.event == delivered(flow);
  });
  for (const RingStream& ring : rings)
    for (const auto* hops : {&ring.summing, &ring.sharing})
      for (const ScheduledOp& hop : *hops)
        if (!roles[hop.id].follows_flow)
          throw CheckError(schedule.name(hop.id) + " is a hop of a ring's stream, and must wait for its 'circulate'");
  return hashes;
}

// A hop adds the next rank's own data, and shares from where the sum arrives.
void check_operands(const Schedule& schedule, const RingStream& ring) {
  const auto same = [](const Span& a, const Span& b) { return a.buffer == b.buffer && a.offset == b.offset; };
  for (int i = 0; i < std::ssize(ring.summing); ++i) {
    const int next = wrap(i + 1, ring.size());
    if (!same(ring.summing[i].addend(), ring.source(next)) || !same(ring.summing[i].target(), ring.target(next)) ||
        (!ring.sharing.empty() && !same(ring.sharing[i].source(), ring.target(i))))
      throw CheckError(schedule.name(ring.summing[i].id) +
                       " is a hop of a ring's stream, and uses other ranges than the hops beside it");
  }
}

// The ranges of the vector that the group's blocks cover; one, if they leave no gaps.
std::vector<Range> covered_by(const Schedule& schedule, const RingGroup& group) {
  std::vector<Count> starts(group.members.size());
  std::ranges::transform(group.members, starts.begin(), &RingGroup::Member::block);
  std::ranges::sort(starts);
  std::vector<Range> parts;
  for (const Count start : starts) {
    if (!parts.empty() && parts.back().end > start)
      throw CheckError(schedule.name(group.first->flow.id) + " starts a ring's stream whose blocks overlap");
    if (parts.empty() || parts.back().end < start) parts.push_back({start, start});
    parts.back().end += group.width;
  }
  return parts;
}

RingEffect effect_of(const Schedule& schedule, const RingGroup& group) {
  const bool sums = !group.first->summing.empty();
  const bool shares = !group.first->sharing.empty();
  const Range width{0, group.width};
  const std::vector<Range> parts = sums && shares ? std::vector{width} : covered_by(schedule, group);
  RingEffect effect{group.first->flow.id};
  for (const RingGroup::Member& member : group.members) {
    const Range own = width.shifted(member.block);
    const auto write = [&](Range part) {
      if (!part.empty()) effect.writes.push_back({member.target[part], part.begin, member.written});
    };
    for (const Range part : parts) {
      if (sums) effect.reads.push_back({member.source[part], part.begin, member.read});
      if (sums) continue;
      write({part.begin, std::min(part.end, own.begin)});
      write({std::max(part.begin, own.end), part.end});
    }
    if (sums)
      effect.writes.push_back({member.target[width], own.begin, member.written});
    else
      effect.reads.push_back({member.source[width], own.begin, member.read});
  }
  return effect;
}

}  // namespace

std::vector<RingEffect> ring_effects(const Schedule& schedule) {
  const std::vector<RingStream> rings = rings_of(schedule);
  if (rings.empty()) return {};
  const std::vector<uint64_t> surroundings = surroundings_of(schedule, rings);
  std::vector<RingGroup> groups;
  for (size_t i = 0; i < rings.size(); ++i) {
    check_operands(schedule, rings[i]);
    RingGroup group = group_of(rings[i], surroundings[i]);
    if (groups.empty() || !try_to_merge(groups.back(), group)) groups.push_back(std::move(group));
  }
  std::vector<RingEffect> effects;
  for (const RingGroup& group : groups)
    if (group.width > 0) effects.push_back(effect_of(schedule, group));
  return effects;
}

void check_slices(const Schedule& schedule) {
  if (!has_pipelines(schedule)) return;
  struct Start {
    std::pair<int, Count> place;  // a stream, and an address
    OpId op = 0;
  };
  std::vector<std::optional<ScheduledOp>> firsts(schedule.streams.size());
  std::vector<std::vector<Start>> starts(schedule.call.ranks);  // of ranges; by rank, ascending
  const auto add_start = [&](const ScheduledOp& op, int stream, const Span& span) {
    const Count address = schedule.call.address(span.rank, span.buffer) + span.offset;
    auto& own = starts[span.rank];
    const auto next = std::ranges::lower_bound(own, std::pair(stream, address - op.count + 1), {}, &Start::place);
    if (next == own.end() || next->place >= std::pair(stream, address + op.count))
      own.insert(next, {{stream, address}, op.id});
    else if (next->place.second != address)
      throw CheckError(fmt::format("{} and {} are of one stream, and their ranges on rank {} overlap only in part",
                                   schedule.name(next->op), schedule.name(op.id), span.rank));
  };
  schedule.operations.for_each([&](const ScheduledOp& op) {
    const Traits& traits = schedule.traits_of(op);
    if (!has_many_slices(schedule, traits) || schedule.streams[traits.stream].is_ring()) return;
    const ScheduledOp& first = firsts[traits.stream] ? *firsts[traits.stream] : firsts[traits.stream].emplace(op);
    const Traits& common = schedule.traits_of(first);
    if (op.count != first.count || traits.messages != common.messages || traits.channels != common.channels ||
        !traits.pieces.empty())
      throw CheckError(fmt::format("{} and {} are of one stream, and must be cut into the same slices",
                                   schedule.name(first.id), schedule.name(op.id)));
    for_each_move(schedule, op, [&](const Span& source, const Span& addend, const Span& target) {
      for (const Span& span : {source, op.action == Action::reduce ? addend : target, target})
        if (op.count > 0) add_start(op, traits.stream, span);
    });
  });
}

}  // namespace collsim
