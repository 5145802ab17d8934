#include "schedule/formats/file.hpp"

#include <fmt/core.h>

#include <numeric>

#include "core/files.hpp"
#include "schedule/formats/goal.hpp"
#include "schedule/formats/msccl.hpp"
#include "schedule/formats/yaml_reader.hpp"

namespace collsim {
namespace {

// Scratch has no bound of its own, and must end before addresses do.
constexpr Count max_position = Count{1} << 58;

template <class AnySchedule, class Visit>
void for_each_position(AnySchedule& schedule, Visit visit) {
  visit(schedule.scratch_count);
  for (auto& op : schedule.operations)
    for (auto* position : {&op.source_offset, &op.target_offset, &op.addend_offset, &op.count}) visit(*position);
  for (auto& traits : schedule.traits)
    for (auto& piece : traits.pieces)
      for (auto* position : {&piece.source, &piece.target, &piece.count}) visit(*position);
}

}  // namespace

ScheduleFile read_schedule_file(const std::string& path, const Location& named_at) {
  if (has_yaml_extension(path)) return read_schedule_yaml(read_file(path, named_at, max_yaml_size), path);
  const std::string text = read_file(path, named_at);
  if (has_extension(path, ".xml")) return read_msccl(text, path);
  if (has_extension(path, ".goal")) return read_goal(text, path);
  throw InputError(named_at, fmt::format("'{}' must end in .xml (MSCCL), .goal or .yaml, to tell its format", path));
}

Count count_multiple(const Schedule& schedule) {
  if (schedule.call.count == 0 || schedule.call.product) return 0;
  Count grain = schedule.call.count;
  for_each_position(schedule, [&](Count position) { grain = std::gcd(grain, position); });
  return schedule.call.count / grain;
}

Schedule resized(Schedule schedule, const Call& call) {
  if (call.count != schedule.call.count) {
    const Count multiple = count_multiple(schedule);
    const Count old_grain = schedule.call.count / multiple;
    const Count new_grain = call.count / multiple;
    for_each_position(schedule, [&](Count& position) {
      if (position / old_grain > max_position / new_grain) throw InputError("the schedule's buffers grow too large");
      position = position / old_grain * new_grain;
    });
  }
  schedule.call = call;
  return schedule;
}

void sort_dependencies(Schedule& schedule) {
  std::ranges::stable_sort(schedule.dependencies, {}, [](const Dependency& one) { return one.gate.index(); });
}

void name_operations(Schedule& schedule, std::vector<std::string> names) {
  schedule.namer = [shared = std::make_shared<std::vector<std::string>>(std::move(names))](OpId op) {
    return shared->at(op);
  };
}

}  // namespace collsim
