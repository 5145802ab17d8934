#include "libraries/nccl/schedules/pipeline.hpp"

#include <map>

namespace collsim::nccl {
namespace {

// What one operation of each hop moves.
struct Portion {
  Range range;
  int64_t slices = 1;
};

// A stream keeps the first slice, the last whole one and any remainder, which decide when each hop starts and ends.
// Those between become one flow a hop.
std::vector<Portion> portions_of(Range share, Count slice, bool folded) {
  const int64_t whole = share.size() / slice;
  std::vector<Portion> portions;
  for (Count begin = share.begin; begin < share.end || portions.empty(); begin = portions.back().range.end) {
    const int64_t slices = folded && portions.size() == 1 && whole > 3 ? whole - 2 : 1;
    portions.push_back({{begin, std::min(share.end, begin + slices * slice)}, slices});
  }
  return portions;
}

Operation part_of(Operation op, Range range) {
  op.source_offset += range.begin;
  op.target_offset += range.begin;
  op.addend_offset += range.begin;
  op.count = range.size();
  return op;
}

// Ties a hop's first and last operations to the ranks that it reads from and writes to.
void attach(const Kernel& kernel, const Pipeline::Hop& hop, OpId first, OpId last) {
  const Operation& op = hop.whole;
  using Ranks = std::span<const Rank>;
  for (const Rank rank : op.action == Action::switch_reduce ? Ranks(hop.group) : Ranks(&op.from, 1)) {
    kernel.after_entry(rank, {first, Step::send});
    kernel.before_exit(rank, released(last));
  }
  for (const Rank rank : op.action == Action::multicast ? Ranks(hop.group) : Ranks(&op.to, 1)) {
    kernel.after_entry(rank, {first, Step::apply});
    kernel.before_exit(rank, delivered(last));
  }
}

}  // namespace

Traits traits_of(const Launch& launch, const Bundle& bundle, const Kernel& kernel, Stream stream) {
  Traits traits = kernel.traits(transport_of(launch.method.protocol));
  traits.messages = traits.channels = bundle.channels;
  traits.threads = launch.threads_per_hop();
  if (launch.streamed) traits.stream = kernel.schedule().add(std::move(stream));
  return traits;
}

Pipeline::HopId Pipeline::add(Hop hop) {
  hops_.push_back(std::move(hop));
  return hops_.size() - 1;
}

void Pipeline::run(const Kernel& kernel, const Launch& launch, const Bundle& bundle, Range share) const {
  Schedule& schedule = kernel.schedule();
  const Chunking chunking = launch.chunking(bundle);
  const bool is_short = share.size() / chunking.slice * std::ssize(hops_) <= most_operations_unfolded;
  const std::vector<Portion> portions = portions_of(share, chunking.slice, launch.streamed && !is_short);
  const size_t window = chunking.window;
  Traits traits = traits_of(launch, bundle, kernel, {chunking.window});

  const auto base = static_cast<OpId>(schedule.operations.size());
  const auto op_at = [&](HopId hop, size_t portion) { return static_cast<OpId>(base + portion * hops_.size() + hop); };
  std::map<int64_t, std::vector<uint32_t>> traits_by_slices;  // and then by hop
  for (size_t p = 0; p < portions.size(); ++p) {
    traits.messages = portions[p].slices * bundle.channels;
    TraitsTable table(schedule, traits);
    std::vector<uint32_t>& own_traits = traits_by_slices[portions[p].slices];
    for (HopId h = 0; h < hops_.size(); ++h) {
      const Hop& hop = hops_[h];
      Operation operation = part_of(hop.whole, bundle.widened(portions[p].range));
      if (h == own_traits.size())
        own_traits.push_back(hop.group.empty() ? table.on_rail(hop.rail) : table.through_switch(hop.group, hop.rail));
      operation.traits = own_traits[h];
      const OpId op = schedule.add(operation);
      if (p > 0) {
        schedule.require(released(op_at(h, p - 1)), {op, Step::send});
        schedule.require(delivered(op_at(h, p - 1)), {op, Step::apply});
      }
      if (p >= window) schedule.require(delivered(op_at(h, p - window)), {op, Step::send});
      for (const HopId earlier : hop.after) schedule.require(delivered(op_at(earlier, p)), {op, Step::apply});
      for (const HopId feed : hop.feeds) {
        const bool by_slices = portions[p].slices > 1;
        if (by_slices) schedule.require(started(op_at(feed, p)), {op, Step::send});
        schedule.require(delivered(op_at(feed, p)), {op, by_slices ? Step::apply : Step::send});
        // A slot of the FIFO is free again once its slice is being passed on.
        if (p + window < portions.size()) schedule.require(started(op), {op_at(feed, p + window), Step::send});
      }
    }
  }
  for (HopId h = 0; h < hops_.size(); ++h) attach(kernel, hops_[h], op_at(h, 0), op_at(h, portions.size() - 1));
}

}  // namespace collsim::nccl
