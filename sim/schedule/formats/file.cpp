#include "schedule/formats/file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/files.hpp"
#include "schedule/formats/goal.hpp"
#include "schedule/formats/msccl.hpp"
#include "schedule/formats/yaml_reader.hpp"

namespace collsim {
namespace {

// Scratch has no bound of its own, and must end before addresses do.
constexpr Count max_position = Count{1} << 58;

// Calls `visit(position)` for each offset and length, which it may change.
template <class Visit>
void for_each_position(Schedule& schedule, Visit visit) {
  visit(schedule.scratch_count);
  for (Operation op : std::exchange(schedule.operations, {})) {
    for (Count* position : {&op.source_offset, &op.target_offset, &op.addend_offset, &op.count}) visit(*position);
    schedule.operations.push_back(op);
  }
  for (Traits& traits : schedule.traits)
    for (Piece& piece : traits.pieces)
      for (Count* position : {&piece.source, &piece.target, &piece.count}) visit(*position);
  for (Stream& stream : schedule.streams) {
    visit(stream.width);
    std::ranges::for_each(stream.blocks, visit);
    for (RingSteps& alike : stream.steps) std::ranges::for_each(alike.slices, visit);
  }
}

}  // namespace

ScheduleFile read_schedule_file(const std::string& path, std::span<const Transport> transports,
                                const Location& named_at) {
  if (has_yaml_extension(path)) return read_schedule_yaml(read_file(path, named_at, max_yaml_size), path, transports);
  const std::string text = read_file(path, named_at);
  if (has_extension(path, ".xml")) return read_msccl(text, path);
  if (has_extension(path, ".goal")) return read_goal(text, path);
  throw InputError(named_at, fmt::format("'{}' must end in .xml (MSCCL), .goal or .yaml, to tell its format", path));
}

Count count_multiple(Schedule schedule) {
  if (schedule.call.count == 0 || schedule.call.product || schedule.call.uneven) return 0;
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

void name_operations(Schedule& schedule, std::vector<std::string> names) {
  schedule.namer = [shared = std::make_shared<std::vector<std::string>>(std::move(names))](OpId op) {
    return shared->at(op);
  };
}

}  // namespace collsim
