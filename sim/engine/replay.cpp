#include "engine/replay.hpp"

#include <utility>

#include "core/child.hpp"
#include "engine/fast/fast_engine.hpp"
#include "engine/rounds/round_replay.hpp"
#include "engine/simgrid/simgrid_engine.hpp"
#include "engine/simgrid_effort.hpp"

namespace collsim {
namespace {

template <class Visit>
void for_each_array(Timeline& timeline, Visit visit) {
  visit(timeline.finish);
  visit(timeline.tier_bytes);
  visit(timeline.link_bytes);
  visit(timeline.operations);
  visit(timeline.steps);
  visit(timeline.time_in_steps);
}

// Both ends of the pipe are this program, so memory can cross it as it is.
std::string packed(Timeline timeline) {
  std::string bytes;
  const auto put = [&](const auto* first, size_t count) {
    bytes.append(reinterpret_cast<const char*>(first), count * sizeof(*first));
  };
  put(&timeline.delivery, 1);
  for_each_array(timeline, [&](const auto& array) {
    const size_t size = array.size();
    put(&size, 1);
    put(array.data(), size);
  });
  return bytes;
}

Timeline unpacked(std::string_view bytes) {
  Timeline timeline;
  const auto take = [&](auto* first, size_t count) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(first), count * sizeof(*first)));
  };
  take(&timeline.delivery, 1);
  for_each_array(timeline, [&](auto& array) {
    size_t size = 0;
    take(&size, 1);
    array.resize(size);
    take(array.data(), size);
  });
  return timeline;
}

Timeline replay_fast(const Schedule& schedule, const Platform& platform, const Costs& costs,
                     const Conditions& conditions) {
  // A small schedule has little to gain, and so keeps the very digits that it has as a program's step or as a file.
  constexpr size_t fewest_for_rounds = 4096;
  if (schedule.operations.size() >= fewest_for_rounds)
    if (std::optional<Timeline> timeline = replay_by_rounds(schedule, platform, costs, conditions))
      return std::move(*timeline);
  return execute(schedule, platform, costs, conditions, *make_fast_engine(platform.capacities()));
}

}  // namespace

Replay replay(const Schedule& schedule, const Platform& platform, const Costs& costs, const Conditions& conditions,
              EngineKind engine, Seconds budget) {
  if (engine == EngineKind::fast ||
      (engine == EngineKind::automatic && !simgrid_fits(budget, schedule, platform, costs, conditions)))
    return {EngineKind::fast, replay_fast(schedule, platform, costs, conditions)};
  Child child([&] {
    return packed(execute(schedule, platform, costs, conditions, *make_simgrid_engine(platform.capacities())));
  });
  return {EngineKind::simgrid, unpacked(child.result())};
}

}  // namespace collsim
