#include "engine/replay.hpp"

#include "core/child.hpp"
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

}  // namespace

Replay replay(const Schedule& schedule, const Platform& platform, const Conditions& conditions, EngineKind /*engine*/) {
  Child child(
      [&] { return packed(execute(schedule, platform, conditions, *make_simgrid_engine(platform.capacities()))); });
  return {EngineKind::simgrid, unpacked(child.result())};
}

}  // namespace collsim
