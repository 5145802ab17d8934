#include "sweep/runner.hpp"

#include <nlohmann/json.hpp>

#include "sweep/journal.hpp"
#include "sweep/workers.hpp"

namespace collsim {

Json run_points(const std::vector<Point>& points, const RunOptions& options, const SweepOptions& sweep) {
  if (points.size() == 1 && sweep.shard.holds(0) && !sweep.journal) return Json::array({run_point(points[0], options)});

  Json results(sweep.shard.share_of(points.size()), Json());
  const auto result_of = [&](size_t point) -> Json& { return results[point / sweep.shard.count]; };
  Tasks tasks;
  for (size_t point = 0; point < points.size(); ++point) {
    if (!sweep.shard.holds(point)) continue;
    if (const std::string* earlier = sweep.journal ? sweep.journal->find(point) : nullptr)
      result_of(point) = Json::parse(*earlier);
    else
      tasks.numbers.push_back(point);
  }

  size_t done = 0;
  tasks.work = [&](size_t point) { return json_text(run_point(points[point], options)); };
  tasks.finished = [&](size_t point, const std::string& answer) {
    ++done;
    result_of(point) = Json::parse(answer);
    // What failed through no fault of the input deserves another try.
    if (sweep.journal && verdict_of(result_of(point)) != Status::failed) sweep.journal->add(point, answer);
  };
  tasks.failed = [&](size_t point, const std::string& cause) {
    ++done;
    result_of(point) = failed_result(points[point], cause);
  };
  if (sweep.progress) tasks.tick = [&] { sweep.progress(done, tasks.numbers.size()); };
  run_in_workers(tasks, sweep.jobs);
  return results;
}

}  // namespace collsim
