#include "schedule/builder.hpp"

#include <numeric>

namespace collsim {
namespace {

std::vector<Rank> first_ranks(int count) {
  std::vector<Rank> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

}  // namespace

void Spans::fill() const {
  spans_.resize(ranks_);
  for (Rank rank = 0; rank < ranks_; ++rank) spans_[rank] = vector_(rank);
}

Builder::Builder(Schedule& schedule, Sequencer& sequencer, Call call)
    : schedule_(&schedule), sequencer_(&sequencer), call_(std::move(call)), ranks_(first_ranks(size())) {}

Builder::Builder(Schedule& schedule, Sequencer& sequencer) : Builder(schedule, sequencer, schedule.call) {
  const Call& job = schedule.call;
  members_ = ranks_;
  input_ = {[&job](Rank rank) { return Span{rank, Buffer::input, 0, job.input_count(rank)}; }, size()};
  work_ = output_ = {[&job](Rank rank) { return Span{rank, Buffer::output, 0, job.output_count(rank)}; }, size()};
  use({});
}

Vector Builder::scratch(Count count) {
  const Count offset = schedule_->scratch_count;
  schedule_->scratch_count += count;
  return [members = members_, offset, count](Rank rank) { return Span{members[rank], Buffer::scratch, offset, count}; };
}

void Builder::work_on_copy_of_input() {
  const Count length = call_.input_count(root());
  const Vector spare = scratch(length);
  const auto fits = [output = output_.vector(), length](Rank rank) { return output(rank).count >= length; };
  work_in([output = output_.vector(), spare, fits](Rank rank) { return fits(rank) ? output(rank) : spare(rank); });
  round("copy");
  for (const Rank rank : ranks_) copy(input(rank), work(rank));
}

void Builder::round(std::string_view phase) {
  Traits traits = traits_;
  traits.phase = phase_for(phase);
  traits.round = sequencer_->next_round();
  use(traits);
}

void Builder::cut_into(const Blocks& blocks) {
  double& imbalance = schedule_->phases.at(traits_.phase).block_imbalance;
  imbalance = std::max(imbalance, blocks.imbalance());
}

void Builder::use(const Traits& traits) {
  traits_ = traits;
  traits_index_ = schedule_->add(traits);
}

void Builder::copy(const Span& source, const Span& target) {
  const Operation operation = Operation::copy(source, target);
  if (!same_memory(source, target)) add(operation);
}

// These two are the inner loop of most algorithms.
[[gnu::flatten]] void Builder::copy(Rank from, Rank to, Range range) { copy(work(from)[range], work(to)[range]); }

[[gnu::flatten]] void Builder::reduce(Rank from, Rank to, Range range) { reduce(work(from)[range], work(to)[range]); }

void Builder::copy(const Span& source, const Span& target, const std::vector<Piece>& pieces) {
  copy(source, target, pack(pieces));
}

void Builder::copy(const Span& source, const Span& target, Packing packing) {
  Operation operation = Operation::copy(source[{0, packing.count}], target[{0, packing.count}]);
  operation.traits = packing.traits;
  add_with_traits(operation, true);
}

void Builder::reduce(const Span& source, const Span& target, Packing packing) {
  const Range all{0, packing.count};
  Operation operation = Operation::reduce(source[all], target[all], target[all]);
  operation.traits = packing.traits;
  add_with_traits(operation, true);
}

Packing Builder::pack(const std::vector<Piece>& pieces) {
  Count total = 0;
  for (const Piece& piece : pieces) total += piece.count;
  // Every rank of a round usually sends the same pieces, which are then stored once.
  if (schedule_->traits.back().pieces != pieces || schedule_->traits.back().round != traits_.round) {
    Traits scattered = traits_;
    scattered.pieces = pieces;
    schedule_->add(std::move(scattered));
  }
  return {static_cast<uint32_t>(schedule_->traits.size() - 1), total};
}

void Builder::replace(const Span& source, const Span& target) { add(Operation::copy(source, target), true); }

void Builder::reduce(const Span& source, const Span& addend, const Span& target) {
  add(Operation::reduce(source, addend, target), true);
}

OpId Builder::add(Operation operation, bool staged) {
  operation.traits = traits_index_;
  return add_with_traits(operation, staged);
}

OpId Builder::add_with_traits(const Operation& operation, bool staged) {
  return amend_ && operation.from != operation.to ? add_amended(operation, staged) : sequencer_->add(operation, staged);
}

OpId Builder::add_amended(Operation message, bool staged) {
  Traits traits = schedule_->traits_of(message);
  amend_(message, traits);
  if (traits != schedule_->traits.back()) schedule_->add(std::move(traits));
  message.traits = static_cast<uint32_t>(schedule_->traits.size() - 1);
  const OpId op = sequencer_->add(message, staged);
  if (!schedule_->is_two_sided(message)) sequencer_->begin_with_step(message.to, {op, Step::apply});
  return op;
}

OpId Builder::add_unawaited(Operation put) {
  put.traits = traits_index_;
  const OpId op = schedule_->add(put);
  sequencer_->begin_with_step(put.from, {op, Step::send});
  sequencer_->end_step_after(put.from, released(op));
  return op;
}

Builder Builder::subgroup(const std::vector<Rank>& members, const Call& call, Vector input, Vector output) const {
  Builder part(*schedule_, *sequencer_, call);
  for (const Rank member : members) part.members_.push_back(job_rank(member));
  part.input_ = {std::move(input), part.size()};
  part.work_ = part.output_ = {std::move(output), part.size()};
  part.fixed_phase_ = fixed_phase_;
  part.use(traits_);
  return part;
}

bool Builder::same_memory(const Span& a, const Span& b) const {
  const Call& job = schedule_->call;
  return a.rank == b.rank &&
         (a.count == 0 || job.address(a.rank, a.buffer) + a.offset == job.address(b.rank, b.buffer) + b.offset);
}

Schedule build_schedule(const Call& call, const std::function<void(Builder&)>& algorithm) {
  Schedule schedule{.call = call};
  Sequencer sequencer(schedule);
  Builder builder(schedule, sequencer);
  algorithm(builder);
  sequencer.finish();
  if (schedule.phases.empty()) schedule.phase_named(name_of(call.collective));
  return schedule;
}

}  // namespace collsim
