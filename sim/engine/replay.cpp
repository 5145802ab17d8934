#include "engine/replay.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/child.hpp"
#include "engine/costs.hpp"
#include "engine/fast/fast_engine.hpp"
#include "engine/simgrid/simgrid_engine.hpp"

namespace collsim {
namespace {

template <class Visit>
void for_each_array(Timeline& timeline, Visit visit) {
  visit(timeline.finish);
  visit(timeline.tier_bytes);
  visit(timeline.link_bytes);
  visit(timeline.operations);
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

// An estimate from the schedule alone, so that the choice is the same on every computer. The transfers of one round
// are taken to be in flight together, and each of them to make SimGrid visit the links of all the others. That
// is far dearer for transfers that share a sender and start one by one, since each then needs a solution of its own.
bool is_quick_on_simgrid(const Schedule& schedule, const Platform& platform, const Conditions& conditions) {
  constexpr Seconds patience{4};
  constexpr Seconds per_operation{1e-6};
  constexpr Seconds per_link{0.5e-6};
  constexpr Seconds per_link_in_flight{10e-9};
  constexpr Seconds per_link_solved{250e-9};
  const bool is_punctual =
      std::ranges::adjacent_find(conditions.arrivals, std::not_equal_to()) == conditions.arrivals.end();
  std::vector<int> last_round(schedule.call.ranks, -1);
  Costs costs(schedule, platform, conditions.library);
  std::map<int, double> links_by_round;
  Seconds per_call;
  for (const Operation& op : schedule.operations) {
    per_call += per_operation;
    if (const Flow flow = costs.passage(op).flow; flow.bytes > 0) {
      const auto links = static_cast<double>(flow.resources.size());
      const int round = schedule.traits_of(op).round;
      const double in_flight = links_by_round[round] += links;
      const bool shares_sender = std::exchange(last_round[op.from], round) == round;
      const bool is_solved_alone = shares_sender && (!is_punctual || costs.issue(op) > Seconds());
      per_call += per_link * links + (is_solved_alone ? per_link_solved : per_link_in_flight) * in_flight;
    }
    if (per_call * conditions.iterations > patience) return false;
  }
  return true;
}

}  // namespace

Replay replay(const Schedule& schedule, const Platform& platform, const Conditions& conditions, EngineKind engine) {
  if (engine == EngineKind::automatic)
    engine = is_quick_on_simgrid(schedule, platform, conditions) ? EngineKind::simgrid : EngineKind::fast;
  if (engine == EngineKind::fast)
    return {engine, execute(schedule, platform, conditions, *make_fast_engine(platform.capacities()))};
  Child child(
      [&] { return packed(execute(schedule, platform, conditions, *make_simgrid_engine(platform.capacities()))); });
  return {engine, unpacked(child.result())};
}

}  // namespace collsim
