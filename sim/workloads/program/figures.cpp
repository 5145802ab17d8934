#include "workloads/program/figures.hpp"

#include <nlohmann/json.hpp>

#include "schedule/traffic.hpp"
#include "workloads/program/dcn.hpp"

namespace collsim {
namespace {

void add_times(Json& entry, const StepIndex& step, const Timeline& timeline) {
  std::optional<Seconds> start;
  Seconds finish;
  Seconds longest;
  for (const auto& visit : step.visits) {
    if (!visit) continue;
    const Seconds entered = timeline.operations[visit->entry].ready;
    const Seconds left = timeline.operations[visit->exit].delivered;
    start = std::min(start.value_or(entered), entered);
    finish = std::max(finish, left);
    longest = std::max(longest, left - entered);
  }
  entry["start_s"] = start->value();
  entry["finish_s"] = finish.value();
  entry["time_s"] = longest.value();
}

void add_traffic(Json& entry, const StepIndex& step, const Schedule& schedule) {
  Hop total;
  for (Count op = step.operations.begin; op < step.operations.end; ++op)
    for_each_hop(schedule, schedule.operations[op], [&](const Hop& hop) {
      total.messages += hop.messages;
      total.bytes += hop.bytes;
    });
  entry["messages"] = total.messages;
  entry["bytes_sent"] = total.bytes.value();
}

Json dcn_fields(const DcnFigures& dcn) {
  const Rate gigabit = gigabytes_per_second(1.0 / 8);
  return {{"rank", dcn.rank},
          {"transmitted_bytes", dcn.transmitted.value()},
          {"slack_s", dcn.slack.value()},
          {"stall_s", dcn.stall.value()},
          {"observed_s", dcn.observed.value()},
          {"required_Gbps", dcn.slack > Seconds() ? Json(dcn.transmitted / dcn.slack / gigabit) : Json()}};
}

}  // namespace

void add_step_figures(Json& result, const std::vector<StepIndex>& steps, const Observation& seen) {
  const std::vector<std::optional<DcnFigures>> crossing = dcn_figures(steps, seen);
  std::optional<Seconds> stall;
  for (size_t step = 0; step < steps.size(); ++step) {
    Json& entry = result["steps"][step];
    add_times(entry, steps[step], seen.timeline);
    add_traffic(entry, steps[step], seen.schedule);
    entry["dcn"] = crossing[step] ? dcn_fields(*crossing[step]) : Json();
    if (crossing[step]) stall = stall.value_or(Seconds()) + crossing[step]->stall;
  }
  result["dcn_stall_s"] = stall ? Json(stall->value()) : Json();
}

}  // namespace collsim
