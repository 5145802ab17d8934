#include "schedule/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "schedule/limits.hpp"

namespace collsim {
namespace {

// After the lanes that algorithms use.
constexpr int compute_lane = 2;
// Totals must fit 64 bits.
constexpr double most_traffic = 0x1p61;

Dependency shifted(const Dependency& one, Count by) {
  const auto op = [by](OpId id) { return static_cast<OpId>(id + by); };
  return {{op(one.event.op()), one.event.stage()}, {op(one.gate.op()), one.gate.stage()}};
}

// Takes a program's calls out one after another, in one pass over its arrays.
class CallReader {
 public:
  explicit CallReader(const Schedule& program) : program_(program), position_(program.call.ranks) {}

  Schedule next(int index) {
    const GroupCall& call = program_.program.calls[index];
    for (Rank member = 0; member < call.call.ranks; ++member) position_[call.members[member]] = member;
    Schedule own{.call = call.call, .library = call.library, .scratch_count = call.scratch_count};
    own.phase_named(name_of(call.call.collective));
    if (program_.namer)
      own.namer = [whole = &program_, first = call.operations.begin](OpId op) { return whole->name(first + op); };

    const uint32_t first_traits = take_traits(index, own);
    for (Operation op : program_.operations.slice(call.operations)) {
      op.from = position_[op.from];
      op.to = position_[op.to];
      op.traits -= first_traits;
      own.operations.push_back(op);
    }
    for (size_t kind = 0; kind < dependencies_taken_.size(); ++kind) {
      const Runs<Dependency>& all = program_.dependencies().by_kind()[kind];
      for (size_t& at = dependencies_taken_[kind]; at < all.size() && all[at].gate.op() < call.operations.end; ++at)
        own.require(shifted(all[at], -call.operations.begin));
    }
    return own;
  }

 private:
  uint32_t take_traits(int index, Schedule& own) {
    const uint32_t first = traits_taken_;
    std::map<int, int> streams;
    for (; traits_taken_ < program_.traits.size() && program_.traits[traits_taken_].call == index; ++traits_taken_) {
      Traits traits = program_.traits[traits_taken_];
      for (Rank& rank : traits.group) rank = position_[rank];
      if (traits.stream != no_stream) {
        if (!streams.contains(traits.stream)) streams[traits.stream] = own.add(program_.streams[traits.stream]);
        traits.stream = streams[traits.stream];
      }
      traits.round -= program_.traits[first].round;
      traits.phase = traits.call = 0;
      own.add(std::move(traits));
    }
    return first;
  }

  const Schedule& program_;
  std::vector<Rank> position_;  ///< by the job's rank, in the latest call's group
  uint32_t traits_taken_ = 0;
  std::array<size_t, std::tuple_size_v<Dependencies::Kinds>> dependencies_taken_{};
};

class LoopExpander {
 public:
  explicit LoopExpander(const Schedule& program)
      : program_(program.program), builder_(program.call.ranks, program.call.element, program.library) {
    for_each_call(program, [&](const ProgramStep&, const GroupCall&, const Schedule& own) { calls_.push_back(own); });
  }

  Schedule run() {
    write(-1, {});
    return builder_.finish();
  }

 private:
  // Writes the steps of one repeat of a loop. Returns those that nothing in it waits for.
  std::vector<int> write(int loop, const std::vector<int>& before) {
    std::map<int, std::vector<int>> ends;
    std::vector<int> awaited;
    for (int index = loop + 1; index < std::ssize(program_.steps) && program_.steps[index].loop >= loop; ++index) {
      const ProgramStep& step = program_.steps[index];
      if (step.loop != loop) continue;
      std::vector<int> after = step.after.empty() ? before : std::vector<int>();
      for (const int earlier : step.after) after.insert(after.end(), ends[earlier].begin(), ends[earlier].end());
      awaited.insert(awaited.end(), step.after.begin(), step.after.end());
      for (int64_t repeat = 0; repeat < step.repeat; ++repeat) after = write(index, after);
      ends[index] = step.repeat > 0 ? after : std::vector{write_calls(step, after)};
    }
    for (const int earlier : awaited) ends.erase(earlier);
    std::vector<int> last;
    for (const auto& entry : ends) last.insert(last.end(), entry.second.begin(), entry.second.end());
    return last;
  }

  int write_calls(const ProgramStep& step, const std::vector<int>& after) {
    const int index = builder_.begin_step(step.name, after, step.members_only);
    for (Count call = step.calls.begin; call < step.calls.end; ++call)
      builder_.add_call(calls_[call], program_.calls[call].members);
    return index;
  }

  const Program& program_;
  ProgramBuilder builder_;
  std::vector<Schedule> calls_;
};

}  // namespace

ProgramBuilder::ProgramBuilder(int ranks, Bytes element, Library library)
    : schedule_{.call = {.collective = Collective::custom, .ranks = ranks, .element = element}, .library = library} {}

int ProgramBuilder::begin_step(const std::string& name, std::vector<int> after, bool members_only) {
  Program& program = schedule_.program;
  if (std::ssize(program.steps) >= max_steps_times_ranks / schedule_.call.ranks)
    throw TooLarge(fmt::format("steps times ranks may be at most {}", max_steps_times_ranks), false);
  const Count calls = std::ssize(program.calls);
  const auto operations = static_cast<Count>(schedule_.operations.size());
  const int phase = loop_ < 0 ? static_cast<int>(schedule_.phases.size()) : program.steps[loop_].phase;
  if (loop_ < 0) schedule_.phases.push_back({name});
  program.steps.push_back({name, std::move(after), loop_, 0, phase, {calls, calls}, {operations, operations}});
  program.steps.back().members_only = members_only;
  rounds_before_step_ = last_round_ + 1;
  return static_cast<int>(program.steps.size() - 1);
}

int ProgramBuilder::begin_loop(const std::string& name, std::vector<int> after, int64_t repeat) {
  loop_ = begin_step(name, std::move(after));
  schedule_.program.steps[loop_].repeat = repeat;
  return loop_;
}

void ProgramBuilder::end_loop() { loop_ = schedule_.program.steps[loop_].loop; }

void ProgramBuilder::add_call(const Schedule& call, const std::vector<Rank>& members) {
  Program& program = schedule_.program;
  const auto first_op = static_cast<Count>(schedule_.operations.size());
  const auto first_traits = static_cast<uint32_t>(schedule_.traits.size());
  for (Traits traits : call.traits) {
    for (Rank& rank : traits.group) rank = members[rank];
    if (traits.stream != no_stream) traits.stream += static_cast<int>(schedule_.streams.size());
    traits.phase = program.steps.back().phase;
    traits.call = static_cast<int>(program.calls.size());
    traits.round += rounds_before_step_;
    last_round_ = std::max(last_round_, traits.round);
    schedule_.add(std::move(traits));
  }
  schedule_.streams.insert(schedule_.streams.end(), call.streams.begin(), call.streams.end());
  call.dependencies().for_each([&](const Dependency& one) { schedule_.require(shifted(one, first_op)); });

  double traffic = 1;
  for (Operation op : call.operations) {
    const Traits& traits = call.traits_of(op);
    traffic += static_cast<double>(std::max(call.payload(op).value(), traits.messages)) *
               static_cast<double>(1 + traits.group.size());
    op.from = members[op.from];
    op.to = members[op.to];
    op.traits += first_traits;
    schedule_.add(op);
  }

  const Range operations{first_op, static_cast<Count>(schedule_.operations.size())};
  GroupCall& added = program.calls.emplace_back(GroupCall{call.call, call.library, members, call.scratch_count,
                                                          operations, static_cast<int>(program.steps.size() - 1)});
  for (auto index = static_cast<int>(program.steps.size() - 1); index >= 0; index = program.steps[index].loop) {
    ProgramStep& step = program.steps[index];
    step.calls.end = std::ssize(program.calls);
    step.operations.end = operations.end;
    traffic *= static_cast<double>(std::max<int64_t>(1, step.repeat));
    if (traffic_ + traffic > most_traffic)
      throw TooLarge("the program would move more bytes than can be counted", false);
    added.times *= std::max<int64_t>(1, step.repeat);
  }
  traffic_ += traffic;
}

Schedule computation(int ranks, Seconds duration) {
  Schedule schedule{.call = {.collective = Collective::custom, .ranks = ranks}};
  const uint32_t traits = schedule.add(Traits{.source_lane = compute_lane, .duration = duration});
  for (Rank rank = 0; rank < ranks; ++rank)
    schedule.add(Operation{.from = rank, .to = rank, .traits = traits, .action = Action::compute});
  return schedule;
}

void for_each_call(const Schedule& program,
                   const std::function<void(const ProgramStep&, const GroupCall&, const Schedule&)>& visit) {
  CallReader reader(program);
  for (const ProgramStep& step : program.program.steps)
    for (auto call = static_cast<int>(step.calls.begin); step.repeat == 0 && call < step.calls.end; ++call)
      visit(step, program.program.calls[call], reader.next(call));
}

double operations_run(const Program& program) {
  double operations = 0;
  for (const GroupCall& call : program.calls)
    operations += static_cast<double>(call.operations.size()) * static_cast<double>(call.times);
  return operations;
}

Schedule without_loops(const Schedule& program) {
  require_operations_fit(operations_run(program.program), Collective::custom);
  return LoopExpander(program).run();
}

}  // namespace collsim
