#include "sweep/runner.hpp"

#include <nlohmann/json.hpp>

#include "run/result_json.hpp"
#include "sweep/journal.hpp"
#include "sweep/workers.hpp"

namespace collsim {

std::vector<Result> simulate_all(const std::vector<Request>& requests, const RunOptions& options,
                                 const SweepOptions& sweep) {
  if (requests.size() == 1 && sweep.shard.holds(0) && !sweep.journal) return {simulate(requests[0], options)};

  std::vector<Result> results(sweep.shard.share_of(requests.size()));
  const auto result_of = [&](size_t point) -> Result& { return results[point / sweep.shard.count]; };
  Tasks tasks;
  for (size_t point = 0; point < requests.size(); ++point) {
    if (!sweep.shard.holds(point)) continue;
    if (const std::string* earlier = sweep.journal ? sweep.journal->find(point) : nullptr)
      result_of(point) = result_from_json(Json::parse(*earlier));
    else
      tasks.numbers.push_back(point);
  }

  size_t done = 0;
  tasks.work = [&](size_t point) { return json_text(to_json(simulate(requests[point], options))); };
  tasks.finished = [&](size_t point, const std::string& answer) {
    ++done;
    result_of(point) = result_from_json(Json::parse(answer));
    // What failed through no fault of the input deserves another try.
    if (sweep.journal && result_of(point).status != Status::failed) sweep.journal->add(point, answer);
  };
  tasks.failed = [&](size_t point, const std::string& cause) {
    ++done;
    result_of(point) = failed_result(requests[point], cause);
  };
  if (sweep.progress) tasks.tick = [&] { sweep.progress(done, tasks.numbers.size()); };
  run_in_workers(tasks, sweep.jobs);
  return results;
}

}  // namespace collsim
