#include "tuning/time_cache.hpp"

#include "platform/software.hpp"
#include "schedule/formats/file.hpp"

namespace collsim {
namespace {

// More would take long to replay, and a larger segment is then as good.
constexpr int64_t most_segments = 1024;
// Four runs confirm each threshold, so each may take only a moment.
constexpr int64_t most_operations_on_simgrid = 5'000;

bool has_too_many_segments(const Point& point, Bytes size) {
  const auto segment = point.settings.find("segment");
  if (segment == point.settings.end() || segment->second == Setting(0)) return false;
  return size.value() / std::get<int64_t>(segment->second) > most_segments;
}

}  // namespace

Bytes size_step(const Schedule& schedule) {
  return schedule.call.size() / schedule.call.count * count_multiple(schedule);
}

TimeCache::TimeCache(std::vector<Point> points, double delay_scale) : points_(std::move(points)) {
  const auto platform = std::make_shared<PlatformSpec>(*points_.at(0).platform);
  SoftwareStack software = *platform->software;
  software.delay_scale *= delay_scale;
  platform->software = std::make_shared<SoftwareStack>(software);
  for (Point& point : points_) point.platform = platform;
}

Seconds TimeCache::time(size_t point, Bytes size) {
  const auto [entry, is_new] = times_.try_emplace({point, size}, never);
  if (!is_new || has_too_many_segments(points_[point], size)) return entry->second;
  try {
    const Prepared prepared = prepared_at(point, size);
    const Seconds below = time_on(EngineKind::fast, point, prepared);
    const Bytes rest = size - prepared.work.schedule.call.size();
    if (!points_[point].scenario.schedule || rest == Bytes()) return entry->second = below;
    // A file runs only at some sizes, and must not win by moving less data than its rivals.
    const Bytes step = size_step(prepared.work.schedule);
    const double share = static_cast<double>(rest.value()) / static_cast<double>(step.value());
    return entry->second = below + (time(point, size - rest + step) - below) * share;
  } catch (const NotApplicable&) {
    return never;
  }
}

std::optional<Seconds> TimeCache::time_of_record(size_t point, Bytes size) const {
  try {
    const Prepared prepared = prepared_at(point, size);
    if (std::ssize(prepared.work.schedule.operations) * prepared.conditions.iterations > most_operations_on_simgrid)
      return std::nullopt;
    return time_on(EngineKind::simgrid, point, prepared);
  } catch (const NotApplicable&) {
    return never;
  }
}

Settings TimeCache::prove(size_t point, Bytes size) const {
  const Work work = prepared_at(point, size).work;
  work.prove(work.schedule);
  return work.plan ? work.plan->problem.settings : Settings();
}

Prepared TimeCache::prepared_at(size_t point, Bytes size) const {
  Point sized = points_[point];
  sized.scenario.size = size;
  return prepare(sized);
}

Seconds TimeCache::time_on(EngineKind engine, size_t point, const Prepared& prepared) const {
  const Schedule& schedule = prepared.work.schedule;
  const Timeline timeline = replay(schedule, prepared.platform, prepared.conditions, engine).timeline;
  return time_per_call(timeline, points_[point].scenario.effective_timing(), schedule.call.root,
                       prepared.conditions.iterations);
}

}  // namespace collsim
