#include "schedule/streams.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace collsim {
namespace {

void require(bool holds, const Schedule& schedule, OpId op, const char* otherwise) {
  if (!holds) throw CheckError(fmt::format("{} is part of a ring's stream, {}", schedule.name(op), otherwise));
}

void check_cycle(const Schedule& schedule, const RingStream& ring) {
  const auto size = static_cast<size_t>(ring.size());
  const bool does_both = !ring.summing.empty() && !ring.sharing.empty();
  require(size > 1 && ring.last_hops().size() == size, schedule, ring.flow.id,
          "which needs a hop from each of its ranks to sum, to share, or one for each");
  require(ring.stream->blocks.size() == (does_both ? 0 : size), schedule, ring.flow.id,
          "which needs 'blocks' for each of its ranks, or none if it both sums and shares");
  const Traits& common = schedule.traits_of(ring.flow);
  std::vector<bool> has_hop(schedule.call.ranks);
  for (size_t i = 0; i < size; ++i) {
    const ScheduledOp& first = ring.first_hops()[i];
    require(!has_hop[first.from], schedule, first.id, "and its rank already has a hop there");
    has_hop[first.from] = true;
    for (const ScheduledOp& hop : {first, ring.last_hops()[i]}) {
      const Traits& traits = schedule.traits_of(hop);
      require(hop.from == first.from && hop.to == ring.first_hops()[(i + 1) % size].from, schedule, hop.id,
              "and does not lead to the rank that the next hop leaves");
      require(traits.transport == common.transport && traits.channels == common.channels && traits.pieces.empty(),
              schedule, hop.id, "whose hops have one transport, equally many channels, and no pieces");
    }
  }
}

// A hop carries every block but one: its own rank's if it sums, and the next rank's if it shares.
void check_loads(const Schedule& schedule, const RingStream& ring) {
  const Stream& stream = *ring.stream;
  const int size = ring.size();
  const int halves = stream.blocks.empty() ? 2 : 1;
  require(stream.width <= std::numeric_limits<Count>::max() / size / 2, schedule, ring.flow.id, "which is too wide");
  const Count whole = halves == 2 ? stream.width : stream.width * size;
  Count in_blocks = 0;
  for (int i = 0; i < size; ++i) {
    const ScheduledOp& hop = ring.first_hops()[i];
    const bool fits = halves == 2 ? hop.count <= whole && hop.count == ring.sharing[wrap(i - 1, size)].count
                                  : whole - hop.count == stream.width;
    require(fits, schedule, hop.id, "and does not carry every block but one");
    in_blocks += whole - hop.count;
  }
  require(in_blocks == whole, schedule, ring.flow.id, "whose hops leave out blocks that do not add up to its width");

  double in_slices = 0;
  for (const RingSteps& alike : stream.steps) {
    require(alike.steps % (int64_t{halves} * (size - 1)) == 0 && !alike.slices.empty(), schedule, ring.flow.id,
            "whose steps must have slices, and make whole trips round it");
    for (const Count slice : alike.slices) in_slices += static_cast<double>(slice) * static_cast<double>(alike.steps);
  }
  const double needed = halves * static_cast<double>(whole) * (size - 1) / size;
  require(std::ranges::any_of(stream.steps, &RingSteps::steps) &&
              in_slices * schedule.traits_of(ring.flow).channels >= needed * (1 - 1e-9),
          schedule, ring.flow.id, "whose slices carry less than its hops");
}

// At step s, position i passes on the block of position i - 1 - s: the first n - 1 steps sum, and the others share.
void write_out(const RingStream& ring, Schedule& plain) {
  const Stream& stream = *ring.stream;
  const int n = ring.size();
  const bool does_both = stream.blocks.empty();
  const Blocks parts = split_evenly(stream.width, n);
  const Count scratch = plain.scratch_count;
  if (ring.sharing.empty()) plain.scratch_count += n * stream.width;

  const auto transfer = [&](int i, int step) {
    const int owner = wrap(i - 1 - step, n);
    const int to = wrap(i + 1, n);
    const Range block = does_both ? parts[owner] : Range{0, stream.width}.shifted(stream.blocks[owner]);
    if (step >= n - 1)
      return Operation::copy(step == n - 1 && !does_both ? ring.source(i) : ring.target(i)[block],
                             ring.target(to)[block]);
    const auto sum_at = [&](int position) {
      const Span spare{ring.source(position).rank, Buffer::scratch, scratch + owner * stream.width, stream.width};
      return does_both ? ring.target(position)[block] : position == owner ? ring.target(position) : spare;
    };
    return Operation::reduce(step == 0 ? ring.source(i)[block] : sum_at(i), ring.source(to)[block], sum_at(to));
  };

  std::vector<OpId> last(n, ring.flow.id);
  for (int step = ring.summing.empty() ? n - 1 : 0; step < (ring.sharing.empty() ? 1 : 2) * (n - 1); ++step) {
    const std::vector<OpId> before = last;
    for (int i = 0; i < n; ++i) {
      Operation op = transfer(i, step);
      op.traits = ring.first_hops()[i].traits;
      last[i] = plain.add(op);
      for (const int position : {i, wrap(i - 1, n)}) plain.require(delivered(before[position]), {last[i], Step::send});
    }
  }
  for (int i = 0; i < n; ++i) plain.require(delivered(last[i]), {ring.last_hops()[i].id, Step::send});
}

}  // namespace

std::vector<RingStream> rings_of(const Schedule& schedule) {
  if (std::ranges::none_of(schedule.streams, &Stream::is_ring)) return {};
  std::vector<RingStream> rings;
  std::map<int, size_t> by_stream;
  for (const ScheduledOp& op : schedule.operations) {
    const int stream = schedule.traits_of(op).stream;
    if (stream == no_stream || !schedule.streams[stream].is_ring()) continue;
    const bool is_flow = op.action == Action::circulate;
    require(is_flow == by_stream.try_emplace(stream, rings.size()).second, schedule, op.id,
            "which begins with its one 'circulate'");
    require(is_flow || op.action == Action::reduce || op.action == Action::copy, schedule, op.id,
            "whose hops copy or reduce");
    if (is_flow)
      rings.push_back({&schedule.streams[stream], op});
    else
      (rings[by_stream[stream]].*(op.action == Action::reduce ? &RingStream::summing : &RingStream::sharing))
          .push_back(op);
  }
  for (const RingStream& ring : rings) {
    check_cycle(schedule, ring);
    check_loads(schedule, ring);
  }
  return rings;
}

std::vector<Dependency> slice_dependencies(const Schedule& schedule) {
  if (!has_pipelines(schedule)) return {};
  std::vector<int> streams;  // by operation, if it has many slices
  streams.reserve(schedule.operations.size());
  schedule.operations.for_each([&](const Operation& op) {
    const Traits& traits = schedule.traits_of(op);
    streams.push_back(has_many_slices(schedule, traits) ? traits.stream : no_stream);
  });
  const auto pairs_in = [&](Progress event, Step gate) {
    std::vector<std::pair<OpId, OpId>> pairs;
    schedule.dependencies().between(event, gate).for_each([&](const Dependency& one) {
      if (const int stream = streams[one.gate.op()]; stream != no_stream && stream == streams[one.event.op()])
        pairs.emplace_back(one.gate.op(), one.event.op());
    });
    if (!std::ranges::is_sorted(pairs)) std::ranges::sort(pairs);
    return pairs;
  };
  const std::vector<std::pair<OpId, OpId>> written_after = pairs_in(Progress::delivered, Step::apply);
  std::vector<Dependency> each_slice;
  for (const auto& pair : pairs_in(Progress::started, Step::send))
    if (std::ranges::binary_search(written_after, pair))
      each_slice.push_back({delivered(pair.second), {pair.first, Step::send}});
  return each_slice;
}

Schedule without_streams(const Schedule& schedule) {
  Schedule plain = schedule;
  plain.streams.clear();
  plain.namer = nullptr;
  for (Traits& traits : plain.traits) traits.stream = no_stream;
  for (const Dependency& one : slice_dependencies(schedule)) plain.require(one);

  // A ring's own operations stay, as the waits that tie it to the rest.
  plain.operations = {};
  for (const Operation& op : schedule.operations) {
    const bool is_ring = op.action == Action::circulate || is_ring_hop(schedule, op);
    plain.add(is_ring ? Operation{.from = op.from, .to = op.to, .traits = op.traits} : op);
  }
  for (const RingStream& ring : rings_of(schedule)) write_out(ring, plain);
  return plain;
}

}  // namespace collsim
