#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "schedule/schedule.hpp"
#include "schedule/sequencer.hpp"

namespace collsim {

/// A span on each rank.
using Vector = std::function<Span(Rank)>;

/// The pieces of a message that is not contiguous, stored once for all the operations that share them.
struct Packing {
  uint32_t traits = 0;
  Count count = 0;
};

/// A vector's spans, each worked out once.
class Spans {
 public:
  Spans() = default;
  Spans(Vector vector, int ranks) : vector_(std::move(vector)), ranks_(ranks) {}

  const Span& operator()(Rank rank) const {
    if (spans_.empty()) fill();
    return spans_[rank];
  }
  const Vector& vector() const { return vector_; }

 private:
  [[gnu::noinline]] void fill() const;

  Vector vector_;
  int ranks_ = 0;
  mutable std::vector<Span> spans_;
};

/// What an algorithm writes its schedule with. Operations come in rounds (see Sequencer for what a round means).
/// Ranks are numbered within the builder's group, and the spans that it hands out carry the job's ranks.
class Builder {
 public:
  /// For the whole job. Most callers want build_schedule().
  Builder(Schedule& schedule, Sequencer& sequencer);

  const Call& call() const { return call_; }
  int size() const { return call_.ranks; }
  Count count() const { return call_.count; }
  Rank root() const { return call_.root; }
  /// 0 .. size() - 1.
  const std::vector<Rank>& ranks() const { return ranks_; }
  Rank next(Rank rank, int distance = 1) const { return wrap(int64_t{rank} + distance, size()); }
  /// The rank that stands `position` places after the root, and back.
  Rank from_root(int position) const { return next(root(), position); }
  int position_of(Rank rank) const { return next(rank, -root()); }
  Rank job_rank(Rank rank) const { return members_[rank]; }
  const std::vector<Rank>& job_ranks() const { return members_; }

  Span input(Rank rank) const { return input_(rank); }
  Span output(Rank rank) const { return output_(rank); }
  bool same_memory(const Span& a, const Span& b) const;
  /// New scratch space on every rank.
  Vector scratch(Count count);

  /// The vector that the forms of copy() and reduce() with ranks and a range act on: at first the output.
  Span work(Rank rank) const { return work_(rank); }
  void work_in(Vector vector) { work_ = {std::move(vector), size()}; }
  /// Starts a reduction: each rank copies its input to its output, or to scratch if that is too short, and works there.
  void work_on_copy_of_input();

  /// Starts a round, which belongs to the phase of that name.
  void round(std::string_view phase);
  /// Puts all later rounds, those of subgroups too, into one phase, whatever they call theirs.
  void fix_phase(std::string phase) { fixed_phase_ = std::move(phase); }
  /// The index of the phase that a round of that name would belong to.
  int phase_for(std::string_view name) { return schedule_->phase_named(fixed_phase_.empty() ? name : fixed_phase_); }
  /// Reports how the current phase cuts the vector, for `imbalance.block`.
  void cut_into(const Blocks& blocks);
  /// What the next operations share. A change lasts beyond the round.
  const Traits& traits() const { return traits_; }
  void use(const Traits& traits);
  /// Has `amend` adjust the traits of each later message. One that it makes a put lands only within its target's step.
  void amend_messages(std::function<void(const Operation&, Traits&)> amend) { amend_ = std::move(amend); }

  /// A message, or a local copy if both spans are on one rank; nothing if they are the same memory.
  void copy(const Span& source, const Span& target);
  void copy(Rank from, Rank to, Range range);
  /// One message made of several pieces, whose positions count from the start of the two spans.
  /// Like replace(), it lands after the receiver's own sends of the round.
  void copy(const Span& source, const Span& target, const std::vector<Piece>& pieces);
  /// The same, at a cost that does not grow with the pieces. A packing serves the round in which it was made.
  void copy(const Span& source, const Span& target, Packing packing);
  Packing pack(const std::vector<Piece>& pieces);
  /// A copy onto data that the receiver is sending in the same round.
  void replace(const Span& source, const Span& target);
  /// target += source, once the receiver's sends of this round have left.
  void reduce(const Span& source, const Span& target) { reduce(source, target, target); }
  void reduce(Rank from, Rank to, Range range);
  void reduce(const Span& source, const Span& target, Packing packing);
  /// target = source + addend.
  void reduce(const Span& source, const Span& addend, const Span& target);
  /// A message without data.
  void signal(Rank from, Rank to) { copy(input(from)[{}], output(to)[{}]); }
  /// Any operation, with the current traits.
  OpId add(Operation operation, bool staged = false);
  /// A put that is in its sender's step alone, so that its target does not wait for it.
  OpId add_unawaited(Operation put);

  /// A builder for a collective within this one. Its rank i is `members[i]` here; `input` and `output` take its ranks.
  /// Groups that share no rank run side by side, though they are written one after the other.
  Builder subgroup(const std::vector<Rank>& members, const Call& call, Vector input, Vector output) const;

  /// The same builder with rounds of its own, which nothing orders against this one's.
  Builder ordered_by(Sequencer& other) const {
    Builder same = *this;
    same.sequencer_ = &other;
    return same;
  }

  /// For dependencies that rounds cannot express.
  Schedule& schedule() { return *schedule_; }
  Sequencer& sequencer() { return *sequencer_; }

 private:
  Builder(Schedule& schedule, Sequencer& sequencer, Call call);
  OpId add_with_traits(const Operation& operation, bool staged);
  [[gnu::noinline]] OpId add_amended(Operation message, bool staged);

  Schedule* schedule_;
  Sequencer* sequencer_;
  Call call_;
  std::vector<Rank> ranks_;
  std::vector<Rank> members_;
  Spans input_;
  Spans output_;
  Spans work_;
  Traits traits_;
  uint32_t traits_index_ = 0;
  std::string fixed_phase_;
  std::function<void(const Operation&, Traits&)> amend_;
};

Schedule build_schedule(const Call& call, const std::function<void(Builder&)>& algorithm);

}  // namespace collsim
