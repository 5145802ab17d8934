#include "libraries/nccl/schedules/all_pairs.hpp"

#include <utility>

#include "algorithms/patterns.hpp"
#include "libraries/nccl/schedules/kernel.hpp"
#include "schedule/limits.hpp"

namespace collsim::nccl {
namespace {

using OpIds = std::vector<OpId>;
/// Where each rank has an operand.
using Operand = std::function<Span(Rank)>;

class AllPairsWriter {
 public:
  AllPairsWriter(Builder& b, const AllPairs& form) : b_(b), form_(form), kernel_(b, "all-pairs", form.channels) {
    Traits traits = kernel_.traits(form.transport);
    traits.messages = traits.channels = form.channels;
    traits.threads = form.threads;
    traits.wire_factor = form.wire_factor;
    direct_ = b.schedule().add(traits);
    for (const Rank rank : b.ranks()) traits.group.push_back(b.job_rank(rank));
    switched_ = form.by_switch ? b.schedule().add(std::move(traits)) : direct_;
  }

  void allgather() {
    for (const Rank from : b_.ranks())
      spread(from, b_.input(from), [&](Rank to) { return textbook::target_of(b_, from, to); });
  }

  void reduce_scatter() {
    for (const Rank to : b_.ranks())
      sum(
          to, [&](Rank from) { return textbook::source_of(b_, from, to); }, b_.output(to));
  }

  void alltoall() {
    for (const Rank from : b_.ranks())
      for (const Rank to : b_.ranks())
        if (from == to)
          textbook::send_block(b_, from, to);
        else
          add(Operation::copy(textbook::source_of(b_, from, to), textbook::target_of(b_, from, to)));
  }

  // The switch's sums load a port one way and its multicasts the other, so there slices let the two overlap.
  void two_shot_allreduce() {
    constexpr Count most_slices = 32;
    const Blocks parts = split_evenly(b_.count(), b_.size());
    const Count wanted = form_.by_switch ? b_.call().element * parts[0].size() / 256_KiB : 1;
    for (const Rank owner : b_.ranks()) {
      const Blocks slices =
          split_evenly(parts[owner].size(), static_cast<int>(std::clamp<Count>(wanted, 1, most_slices)));
      OpIds before;
      for (int slice = 0; slice < slices.size(); ++slice) {
        const Range range = slices[slice].shifted(parts[owner].begin);
        const Span total = b_.output(owner)[range];
        const OpId summed = sum(
            owner, [&](Rank from) { return b_.input(from)[range]; }, total);
        for (const OpId earlier : std::exchange(before, {summed}))
          b_.schedule().require(released(earlier), {summed, Step::send});
        for (const OpId op : spread(
                 owner, total, [&](Rank to) { return b_.output(to)[range]; }, false))
          b_.schedule().require(delivered(summed), {op, Step::send});
      }
    }
  }

  // Every rank has a slot of `slots` for each.
  void one_shot_allreduce(const Vector& slots) {
    const auto slot = [&](Rank at, Rank of) { return slots(at)[Range{0, b_.count()}.shifted(of * b_.count())]; };
    std::vector<OpIds> sent;
    for (const Rank from : b_.ranks())
      sent.push_back(spread(
          from, b_.input(from), [&](Rank to) { return slot(to, from); }, false));
    for (const Rank to : b_.ranks()) {
      OpIds before = sent[to];  // in place, the sum overwrites what they read
      for (int distance = 1; distance < b_.size(); ++distance) {
        const Rank from = b_.next(to, -distance);
        const OpId op =
            add(Operation::reduce(slot(to, from), distance == 1 ? b_.input(to) : b_.output(to), b_.output(to)));
        before.push_back(sent[from][form_.by_switch ? 0 : distance - 1]);
        for (const OpId earlier : std::exchange(before, {op}))
          b_.schedule().require(delivered(earlier), {op, Step::send});
      }
    }
  }

 private:
  OpId add(Operation operation) {
    const bool is_switched = operation.action == Action::multicast || operation.action == Action::switch_reduce;
    operation.traits = is_switched ? switched_ : direct_;
    const OpId op = b_.schedule().add(operation);
    std::vector<Rank> ranks{operation.from};
    if (operation.to != operation.from) ranks.push_back(operation.to);
    for (const Rank rank : is_switched ? b_.schedule().traits[switched_].group : ranks) {
      kernel_.after_entry(rank, {op, Step::send});
      kernel_.before_exit(rank, delivered(op));
    }
    return op;
  }

  // Gives the operations that reach the other ranks, in the order of their distance.
  OpIds spread(Rank from, const Span& source, const Operand& target, bool copies_own = true) {
    if (form_.by_switch) {
      Operation multicast = Operation::copy(source, target(from));
      multicast.action = Action::multicast;
      return {add(multicast)};
    }
    if (copies_own) b_.copy(source, target(from));
    OpIds ops;
    for (int distance = 1; distance < b_.size(); ++distance)
      ops.push_back(add(Operation::copy(source, target(b_.next(from, distance)))));
    return ops;
  }

  // Gives the operation that completes the sum.
  OpId sum(Rank to, const Operand& source, const Span& target) {
    if (form_.by_switch) {
      Operation reduction = Operation::copy(source(to), target);
      reduction.action = Action::switch_reduce;
      return add(reduction);
    }
    OpId last = add(Operation::reduce(source(b_.next(to)), source(to), target));
    for (int distance = 2; distance < b_.size(); ++distance) {
      const OpId op = add(Operation::reduce(source(b_.next(to, distance)), target, target));
      b_.schedule().require(delivered(std::exchange(last, op)), {op, Step::apply});
    }
    return last;
  }

  Builder& b_;
  const AllPairs& form_;
  Kernel kernel_;
  uint32_t direct_ = 0;  ///< traits, like the next
  uint32_t switched_ = 0;
};

}  // namespace

void AllPairs::build(Builder& b) const {
  if (b.size() == 1) {
    b.round("copy");
    b.copy(b.input(0), b.output(0));
    return;
  }
  require_operations_fit(2.0 * b.size() * b.size());
  const Vector slots = b.scratch(one_shot ? b.count() * b.size() : 0);
  AllPairsWriter writer(b, *this);
  switch (b.call().collective) {
    case Collective::allgather: return writer.allgather();
    case Collective::reduce_scatter: return writer.reduce_scatter();
    case Collective::alltoall: return writer.alltoall();
    default: return one_shot ? writer.one_shot_allreduce(slots) : writer.two_shot_allreduce();
  }
}

}  // namespace collsim::nccl
