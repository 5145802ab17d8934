#include "engine/replay.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/child.hpp"
#include "engine/fast/fast_engine.hpp"
#include "engine/simgrid/simgrid_engine.hpp"
#include "schedule/prerequisites.hpp"

namespace collsim {
namespace {

template <class Visit>
void for_each_array(Timeline& timeline, Visit visit) {
  visit(timeline.finish);
  visit(timeline.tier_bytes);
  visit(timeline.link_bytes);
  visit(timeline.operations);
  visit(timeline.steps);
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

// By operation, how many messages must follow one another before it starts. Puts flow in pipelines, and do not count.
std::vector<uint32_t> depths_of(const Schedule& schedule) {
  const Prerequisites prerequisites(schedule);
  std::vector<uint32_t> depths(schedule.operations.size());
  for (OpId op = 0; op < depths.size(); ++op)
    for (const Event event : prerequisites[{op, Step::send}])
      depths[op] =
          std::max(depths[op], depths[event.op()] + (schedule.is_two_sided(schedule.operations[event.op()]) ? 1 : 0));
  return depths;
}

// An estimate from the schedule alone, so that the choice is the same on every computer. The transfers of one depth
// are taken to be in flight together, and each of them to make SimGrid visit the links of all the others. That
// is far dearer for transfers that share a sender and start one by one, since each then needs a solution of its own.
bool is_quick_on_simgrid(const Schedule& schedule, const Platform& platform, const Costs& costs,
                         const Conditions& conditions) {
  constexpr Seconds per_operation{1e-6};
  constexpr Seconds per_link{0.5e-6};
  constexpr Seconds per_link_in_flight{10e-9};
  constexpr Seconds per_link_solved{250e-9};
  const Seconds patience = Seconds(4) / conditions.iterations;
  if ((per_operation + per_link) * static_cast<double>(schedule.operations.size()) > patience) return false;

  const bool is_punctual =
      std::ranges::adjacent_find(conditions.arrivals, std::not_equal_to()) == conditions.arrivals.end();
  const std::vector<uint32_t> depths = depths_of(schedule);
  using Level = std::pair<int, uint32_t>;  // a step, and a depth in it
  std::vector<Level> last_level(platform.ranks(), {-1, 0});
  std::map<Level, double> links_by_level;
  Seconds total;
  for (const ScheduledOp& op : schedule.operations) {
    Seconds own = per_operation;
    if (const Flow flow = costs.of(op).transfer(op).flow; flow.bytes > 0) {
      const auto links = static_cast<double>(flow.resources.size());
      const Level level{schedule.is_program() ? schedule.program.calls[schedule.traits_of(op).call].step : 0,
                        depths[op.id]};
      const double in_flight = links_by_level[level] += links;
      const bool shares_sender = std::exchange(last_level[op.from], level) == level;
      const bool is_solved_alone = shares_sender && (!is_punctual || costs.of(op).issue(op) > Seconds());
      own += per_link * links + (is_solved_alone ? per_link_solved : per_link_in_flight) * in_flight;
    }
    total += own * static_cast<double>(schedule.times(op));
    if (total > patience) return false;
  }
  return true;
}

}  // namespace

Replay replay(const Schedule& schedule, const Platform& platform, const Costs& costs, const Conditions& conditions,
              EngineKind engine) {
  if (engine == EngineKind::automatic)
    engine = is_quick_on_simgrid(schedule, platform, costs, conditions) ? EngineKind::simgrid : EngineKind::fast;
  if (engine == EngineKind::fast)
    return {engine, execute(schedule, platform, costs, conditions, *make_fast_engine(platform.capacities()))};
  Child child([&] {
    return packed(execute(schedule, platform, costs, conditions, *make_simgrid_engine(platform.capacities())));
  });
  return {engine, unpacked(child.result())};
}

}  // namespace collsim
