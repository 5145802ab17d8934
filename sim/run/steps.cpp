#include "run/steps.hpp"

#include <algorithm>

#include "run/dcn.hpp"
#include "schedule/traffic.hpp"
#include "schedule/uneven.hpp"

namespace collsim {
namespace {

void add_labels(StepFigures& entry, const ProgramStep& step, const Program& program) {
  entry.name = step.name;
  if (step.loop >= 0) entry.loop = program.steps[step.loop].name;
  if (step.repeat > 0) {
    entry.repeat = step.repeat;
    return;
  }
  const Call& first = program.calls[step.calls.begin].call;
  entry.groups = static_cast<int>(step.calls.size());
  entry.group_size = first.ranks;
  if (first.collective == Collective::custom) return;
  entry.collective = first.collective;
  entry.size = nominal_size(first);
}

void add_times(StepFigures& entry, int step, const Timeline& timeline) {
  int members = 0;
  for (Rank rank = 0; rank < std::ssize(timeline.finish); ++rank) {
    const StepTimes& times = timeline.in_step(step, rank);
    if (!times.takes_part()) continue;
    entry.start = members++ == 0 ? times.reached : std::min(entry.start, times.reached);
    entry.finish = std::max(entry.finish, times.left);
    entry.time = std::max(entry.time, times.left - times.reached);
  }
  if (entry.repeat) std::tie(entry.groups, entry.group_size) = std::pair(1, members);
}

void add_time_in_step(StepFigures& entry, int step, const Observation& seen) {
  const Program& program = seen.schedule.program;
  const Range calls = program.steps[step].calls;
  double visits = 0;
  for (Count call = calls.begin; call < calls.end; ++call)
    visits += 1.0 * program.calls[call].call.ranks * seen.conditions.iterations;
  entry.times = program.calls[calls.begin].times;
  entry.transfer = seen.timeline.time_in_steps[step].transfer / visits;
  entry.waiting = seen.timeline.time_in_steps[step].waiting / visits;
  if (entry.group.empty()) entry.group = "listed";
}

void add_traffic(StepFigures& entry, const ProgramStep& step, const Schedule& schedule) {
  for (const Operation& op : schedule.operations.slice(step.operations))
    for_each_hop(schedule, op, [&](const Hop& hop) {
      entry.messages += hop.messages;
      entry.bytes_sent += hop.bytes;
    });
}

}  // namespace

void add_step_figures(Result& result, const Observation& seen) {
  const Program& program = seen.schedule.program;
  const std::vector<std::optional<DcnFigures>> crossing = dcn_figures(seen);
  result.steps.resize(program.steps.size());
  for (int index = 0; index < std::ssize(program.steps); ++index) {
    const ProgramStep& step = program.steps[index];
    StepFigures& entry = result.steps[index];
    add_labels(entry, step, program);
    add_times(entry, index, seen.timeline);
    if (entry.collective) add_time_in_step(entry, index, seen);
    add_traffic(entry, step, seen.schedule);
    entry.dcn = crossing[index];
    if (entry.dcn)
      result.dcn_stall = result.dcn_stall.value_or(Seconds()) +
                         entry.dcn->stall * static_cast<double>(program.calls[step.calls.begin].times);
  }
}

}  // namespace collsim
