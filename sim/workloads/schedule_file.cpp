#include "workloads/schedule_file.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

namespace collsim {
namespace {

// The size is rounded down to one at which every range of the file is whole elements.
Call call_for(Scenario scenario, const ScheduleFile& file) {
  const Call& own = file.schedule.call;
  const Count multiple = count_multiple(file.schedule);
  if (own.product) return own;
  if (multiple == 0) {
    Call call = own;
    call.root = scenario.call(own.ranks, own.element).root;
    return call;
  }
  const Bytes element = scenario.written.find("dtype") ? scenario.element() : own.element;
  const Bytes smallest = element * multiple * blocks_in_size(own.collective, own.ranks);
  if (!scenario.size && !scenario.count)
    scenario.count = std::max(own.count, ceil_div(file.least.value(), smallest.value()) * multiple);
  Call call = scenario.call(own.ranks, element);
  call.count -= call.count % multiple;
  if (call.count == 0)
    throw NotApplicable(fmt::format("{} needs a size of {} or more, for an element in each of its chunks",
                                    scenario.schedule->text, to_string(smallest)));
  return call;
}

// Without a size, a file runs at its smallest, where it is least likely to hang.
std::string hang_at_largest_size(const ScheduleFile& file, Call call) {
  const Bytes largest = std::min(file.most.value_or(16_GiB), 16_GiB);
  call.count = largest / call.element / blocks_in_size(call.collective, call.ranks);
  try {
    file.check_runtime(call);
  } catch (const CheckError&) {
    return fmt::format("the file allows larger sizes, at which it deadlocks; see size={}", exact_text(largest));
  }
  return "";
}

Work file_work(const ScheduleFile& file, const Point& point, Json& result) {
  const Call call = call_for(point.scenario, file);
  add_sizes(result, call);
  result["selected"] = point.algorithm_name;
  std::vector<std::string> warnings = file.warnings;
  if (call.collective == Collective::custom)
    warnings.emplace_back("the data flow was not verified, since the file does not say what it computes");
  else if (call.size() < file.least || call.size() > file.most.value_or(call.size()))
    warnings.push_back(fmt::format("{} is meant for {} {}", point.algorithm_name, file.least.value(),
                                   file.most ? fmt::format("to {} bytes", file.most->value()) : "bytes or more"));
  if (file.check_runtime && !point.scenario.size && !point.scenario.count)
    if (const std::string hang = hang_at_largest_size(file, call); !hang.empty()) warnings.push_back(hang);
  if (!warnings.empty()) result["warning"] = join(warnings, "\n");
  Work work{resized(file.schedule, call)};
  try {
    if (file.check_runtime) file.check_runtime(call);
  } catch (const CheckError& error) {
    throw CheckError(point.scenario.schedule->text + ": " + error.what());
  }
  work.prove = [prove = work.prove, path = point.scenario.schedule->text](const Schedule& schedule) {
    try {
      return prove(schedule);
    } catch (const CheckError& error) {
      throw CheckError(path + ": " + error.what());
    }
  };
  return work;
}

}  // namespace

void adopt_file(Point& point, const std::shared_ptr<const ScheduleFile>& file) {
  Scenario& scenario = point.scenario;
  const Call& own = file->schedule.call;
  const std::string& path = scenario.schedule->text;
  if (scenario.collective.value_or(own.collective) != own.collective)
    scenario.fail("collective", fmt::format("the collective of {} is {}", path, name_of(own.collective)));
  if (scenario.job.ranks.value_or(own.ranks) != own.ranks)
    scenario.fail("ranks", fmt::format("{} is for {} ranks", path, own.ranks));
  if (count_multiple(file->schedule) == 0 && (scenario.size || scenario.count) && own.collective != Collective::barrier)
    scenario.fail(scenario.size ? "size" : "count", fmt::format("the sizes in {} are fixed", path));

  scenario.collective = own.collective;
  scenario.job.ranks = own.ranks;
  if (!scenario.written.find("buffers")) scenario.buffers = own.layout;
  if (!scenario.written.find("root")) scenario.root = own.root;
  if (file->library) point.library = as::choice<Library>("library").parse(*file->library);
  point.library = scenario.library.value_or(point.library);
  point.algorithm_name = std::filesystem::path(path).filename().string();
  point.workload = [file](const Point& at, const Platform& /*platform*/, Json& result) {
    return file_work(*file, at, result);
  };
}

}  // namespace collsim
