#include "tuning/time_cache.hpp"

#include "platform/software.hpp"
#include "schedule/formats/file.hpp"

namespace collsim {
namespace {

// More would take long to replay, and a larger segment is then as good.
constexpr int64_t most_segments = 1024;
// Four runs confirm each threshold, so each may take only a moment.
constexpr int64_t most_operations_on_simgrid = 5'000;

bool has_too_many_segments(const Request& point, Bytes size) {
  const auto segment = point.settings.find("segment");
  if (segment == point.settings.end() || segment->second == Setting(0)) return false;
  return size.value() / std::get<int64_t>(segment->second) > most_segments;
}

}  // namespace

Bytes size_step(const Schedule& schedule) {
  return schedule.call.size() / schedule.call.count * count_multiple(schedule);
}

TimeCache::TimeCache(std::vector<Request> points, double delay_scale) : points_(std::move(points)) {
  const auto platform = std::make_shared<PlatformSpec>(*points_.at(0).platform);
  SoftwareStack software = *platform->software;
  software.delay_scale *= delay_scale;
  platform->software = std::make_shared<SoftwareStack>(software);
  for (Request& point : points_) point.platform = platform;
}

Seconds TimeCache::time(size_t point, Bytes size) {
  const auto [entry, is_new] = times_.try_emplace({point, size}, never);
  if (!is_new || has_too_many_segments(points_[point], size)) return entry->second;
  const Result result = simulate(at(point, size), {.check = false, .time_only = true, .keep = true});
  if (result.status == Status::skipped) return never;
  const Seconds below = *result.require_done().time;
  const Schedule& schedule = result.run->work->schedule;
  (results_[entry->first] = result).run.reset();
  const Bytes rest = size - schedule.call.size();
  if (points_[point].takes_algorithm() || rest == Bytes()) return entry->second = below;
  // A file runs only at some sizes, and must not win by moving less data than the other candidates.
  const Bytes step = size_step(schedule);
  const double share = static_cast<double>(rest.value()) / static_cast<double>(step.value());
  return entry->second = below + (time(point, size - rest + step) - below) * share;
}

const Result* TimeCache::result(size_t point, Bytes size) {
  return time(point, size) == never ? nullptr : &results_.at({point, size});
}

std::optional<Seconds> TimeCache::time_on_simgrid(size_t point, Bytes size) const {
  const Request request = at(point, size, EngineKind::simgrid);
  try {
    const Prepared prepared = prepare(request);
    if (std::ssize(prepared.work->schedule.operations) * request.effective_iterations() > most_operations_on_simgrid)
      return std::nullopt;
    return simulate(request, {.check = false, .time_only = true, .reuse = &prepared}).require_done().time;
  } catch (const NotApplicable&) {
    return never;
  }
}

Request TimeCache::at(size_t point, Bytes size, EngineKind engine) const {
  Request request = points_[point];
  request.size = size;
  request.engine = engine;
  return request;
}

}  // namespace collsim
