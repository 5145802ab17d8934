#include "support/integer_run.hpp"

#include <map>
#include <optional>

#include "core/random.hpp"

namespace collsim::test {
namespace {

using Number = std::optional<uint64_t>;
using Causes = std::vector<std::vector<uint32_t>>;

uint64_t input_value(Rank rank, Count index) { return mix(rank + 1, index); }

uint64_t right_value(const Call& call, Rank rank, Count index) {
  const auto block = static_cast<Rank>(index / call.count);
  const Count own = rank * call.count + index % call.count;
  switch (call.collective) {
    case Collective::send:
    case Collective::broadcast: return input_value(call.root, index);
    case Collective::scatter:
    case Collective::scatterv: return input_value(call.root, own);
    case Collective::sendrecv: return input_value((rank + call.ranks - 1) % call.ranks, index);
    case Collective::allgather:
    case Collective::allgatherv:
    case Collective::gatherv:
    case Collective::gather: return input_value(block, index % call.count);
    case Collective::alltoall:
    case Collective::alltoallv: return input_value(block, own);
    default: break;
  }
  uint64_t sum = 0;
  const int ranks = call.collective == Collective::scan     ? rank + 1
                    : call.collective == Collective::exscan ? rank
                                                            : call.ranks;
  for (Rank from = 0; from < ranks; ++from)
    sum += input_value(from, call.collective == Collective::reduce_scatter ? own : index);
  return sum;
}

class Run {
 public:
  Run(const Schedule& schedule, const Causes& causes)
      : schedule_(schedule), call_(schedule.call), causes_(causes), state_(causes.size()) {
    for (Rank rank = 0; rank < call_.ranks; ++rank)
      for (Count i = 0; i < call_.input_count(rank); ++i) at({rank, Buffer::input}, i) = input_value(rank, i);
  }

  // Does what `first` needs and then it, before anything else; or all that does not need it, before it.
  bool is_right(uint32_t chosen, bool early) {
    if (early) perform(chosen);
    std::vector<char> needs_chosen(causes_.size(), unknown);
    for (uint32_t event = 0; event < causes_.size() && !early; ++event)
      if (!needs(event, chosen, needs_chosen)) perform(event);
    for (uint32_t event = 0; event < causes_.size(); ++event) perform(event);
    for (Rank rank = 0; rank < call_.ranks; ++rank)
      for (Count i = 0; i < call_.output_count(rank); ++i)
        sound_ = sound_ && at({rank, Buffer::output}, i) == right_value(call_, rank, i);
    return sound_;
  }

 private:
  enum State : char { unknown, begun, done };

  bool needs(uint32_t event, uint32_t chosen, std::vector<char>& known) const {
    if (known[event] == unknown) {
      known[event] = begun;
      if (event == chosen || std::ranges::any_of(causes_[event], [&](uint32_t c) { return needs(c, chosen, known); }))
        known[event] = done;
    }
    return known[event] == done;
  }

  Number& at(const Span& span, Count i) {
    const Count length = span.buffer == Buffer::input    ? call_.input_count(span.rank)
                         : span.buffer == Buffer::output ? call_.output_count(span.rank)
                                                         : schedule_.scratch_count;
    sound_ = sound_ && span.offset + i >= 0 && span.offset + i < length;
    return memory_[{span.rank, call_.address(span.rank, span.buffer) + span.offset + i}];
  }

  uint64_t read(const Span& span, Count i) {
    sound_ = sound_ && at(span, i);
    return at(span, i).value_or(0);
  }

  void perform(uint32_t event) {
    if (state_[event] == begun) sound_ = false;  // it waits for itself
    if (state_[event] != unknown) return;
    state_[event] = begun;
    for (const uint32_t cause : causes_[event]) perform(cause);
    state_[event] = done;
    if (!sound_) return;
    const OpId id = event / 3;
    const Operation& op = schedule_.operations[id];
    size_t next = 0;
    for_each_move(schedule_, op, [&](const Span& source, const Span& addend, const Span& target) {
      const bool adds = op.action == Action::reduce || (op.action == Action::switch_reduce && next > 0);
      for (Count i = 0; i < source.count; ++i) {
        if (event == released(id).index()) in_flight_[id].push_back(read(source, i));
        if (event == delivered(id).index()) at(target, i) = in_flight_[id][next++] + (adds ? read(addend, i) : 0);
      }
    });
  }

  const Schedule& schedule_;
  const Call& call_;
  const Causes& causes_;
  std::vector<char> state_;
  std::map<std::pair<Rank, Count>, Number> memory_;
  std::map<OpId, std::vector<uint64_t>> in_flight_;
  bool sound_ = true;
};

Causes causes_in(const Schedule& schedule, bool rendezvous) {
  Causes causes(3 * schedule.operations.size());
  for (OpId op = 0; op < schedule.operations.size(); ++op) {
    causes[released(op).index()] = {started(op).index()};
    causes[delivered(op).index()] = {released(op).index()};
  }
  schedule.dependencies().for_each([&](const Dependency& dependency) {
    const OpId op = dependency.gate.op();
    const Step step = dependency.gate.stage();
    const bool holds_sender = rendezvous && step == Step::receive &&
                              schedule.traits_of(schedule.operations[op]).transport == Transport::message;
    const Event held = step == Step::send ? started(op) : holds_sender ? released(op) : delivered(op);
    causes[held.index()].push_back(dependency.event.index());
  });
  return causes;
}

}  // namespace

bool computes_its_collective(const Schedule& schedule) {
  const Causes eager = causes_in(schedule, false);
  for (uint32_t event = 0; event < eager.size(); ++event)
    if (event % 3 != 0 && !(Run(schedule, eager).is_right(event, true) && Run(schedule, eager).is_right(event, false)))
      return false;
  const Causes rendezvous = causes_in(schedule, true);
  return Run(schedule, rendezvous).is_right(0, false);
}

}  // namespace collsim::test
