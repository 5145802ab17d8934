#include "schedule/program.hpp"

#include <set>

namespace collsim {
namespace {

// Every rank that a part names becomes the job's here, and nowhere else.
void renumber(Operation& op, const std::vector<Rank>& members) {
  op.from = members[op.from];
  op.to = members[op.to];
}

void renumber(Traits& traits, const std::vector<Rank>& members) {
  for (Rank& rank : traits.group) rank = members[rank];
}

class Joiner {
 public:
  explicit Joiner(const Program& program) : program_(program) {
    schedule_.call = {.collective = Collective::custom, .ranks = program.ranks, .element = program.element};
    for (const Program::Step& step : program.steps)
      for (const Program::Part& part : step.parts)
        for (const Traits& traits : part.schedule.traits)
          compute_lane_ = std::max({compute_lane_, traits.source_lane + 1, traits.target_lane + 1});
  }

  JoinedProgram run() {
    for (const Program::Step& step : program_.steps) {
      StepIndex& index = steps_.emplace_back();
      index.visits.resize(program_.ranks);
      index.operations.begin = std::ssize(schedule_.operations);
      const Traits own{.phase = schedule_.phase_named(step.name),
                       .round = ++last_round_,
                       .source_lane = step.computes ? compute_lane_ : 0,
                       .duration = step.duration};
      const uint32_t traits = schedule_.add(own);
      for (const Program::Part& part : step.parts) {
        for (const Rank rank : part.members) index.visits[rank] = enter(step, rank, traits);
        if (!step.computes) note_call(part.schedule, &part == step.parts.data());
        append(part, own, index);
      }
      index.operations.end = std::ssize(schedule_.operations);
    }
    return {std::move(schedule_), std::move(steps_)};
  }

 private:
  StepIndex::Visit enter(const Program::Step& step, Rank rank, uint32_t traits) {
    const auto add = [&](Action action) {
      Operation operation = Operation::on(rank, action);
      operation.traits = traits;
      return schedule_.add(operation);
    };
    StepIndex::Visit visit{add(step.duration > Seconds() ? Action::compute : Action::wait), add(Action::wait)};
    std::set<int> seen;
    find_awaited(step, rank, seen, visit.after);
    for (const int earlier : visit.after)
      schedule_.require(delivered(steps_[earlier].visits[rank]->exit), {visit.entry, Step::send});
    schedule_.require(delivered(visit.entry), {visit.exit, Step::send});
    return visit;
  }

  void find_awaited(const Program::Step& step, Rank rank, std::set<int>& seen, std::vector<int>& found) const {
    for (const int earlier : step.after) {
      if (!seen.insert(earlier).second) continue;
      if (steps_[earlier].visits[rank])
        found.push_back(earlier);
      else
        find_awaited(program_.steps[earlier], rank, seen, found);
    }
  }

  // The groups of a step mostly make the same call, which is then stored once.
  void note_call(const Schedule& part, bool is_first) {
    std::vector<CallShape>& calls = schedule_.inner_calls;
    if (is_first || calls.back().call.ranks != part.call.ranks || calls.back().scratch_count != part.scratch_count)
      calls.push_back({part.call, part.scratch_count});
  }

  // A rank's operations lie between its entry and its exit, as they do in a call of their own.
  void append(const Program::Part& part, const Traits& step, const StepIndex& index) {
    const auto first_op = static_cast<OpId>(schedule_.operations.size());
    const auto first_traits = static_cast<uint32_t>(schedule_.traits.size());
    for (Traits traits : part.schedule.traits) {
      renumber(traits, part.members);
      traits.phase = step.phase;
      traits.call = static_cast<int>(schedule_.inner_calls.size());
      traits.round += step.round;
      last_round_ = std::max(last_round_, traits.round);
      schedule_.add(std::move(traits));
    }
    for (const auto& [event, gate] : part.schedule.dependencies)
      schedule_.require({first_op + event.op(), event.stage()}, {first_op + gate.op(), gate.stage()});
    for (Operation operation : part.schedule.operations) {
      renumber(operation, part.members);
      operation.traits += first_traits;
      const OpId op = schedule_.add(operation);
      const StepIndex::Visit& sender = *index.visits[operation.from];
      const StepIndex::Visit& receiver = *index.visits[operation.to];
      schedule_.require(delivered(sender.entry), {op, Step::send});
      if (schedule_.is_two_sided(operation)) schedule_.require(delivered(receiver.entry), {op, Step::receive});
      if (operation.from != operation.to) schedule_.require(released(op), {sender.exit, Step::send});
      schedule_.require(delivered(op), {receiver.exit, Step::send});
    }
  }

  const Program& program_;
  Schedule schedule_;
  std::vector<StepIndex> steps_;
  int compute_lane_ = 1;
  int last_round_ = 0;
};

}  // namespace

JoinedProgram join_steps(const Program& program) { return Joiner(program).run(); }

}  // namespace collsim
