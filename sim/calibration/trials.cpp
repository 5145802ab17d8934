#include "calibration/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "run/simulate.hpp"
#include "sweep/workers.hpp"

namespace collsim {
namespace {

// In the units of replay_work().
constexpr int64_t work_per_replay = 200'000;
constexpr int64_t work_per_short_replay = 10'000;
constexpr int64_t work_per_job = 150'000;
constexpr int64_t work_per_batch = 50'000;
constexpr int64_t longest_stride = 8;

std::string job_label(const Request& point, const Platform& platform) {
  return fmt::format("{} {} {} {} {}", to_string(point.given("platform")), platform.nodes(), platform.ranks(),
                     point.job.ranks_per_node.value_or(0), point.seed);
}

std::string family_label(const Request& point, const Work& work) {
  if (work.composite) return to_string(point.written);
  std::set<std::string> ways;
  for (const Traits& traits : work.schedule.traits)
    ways.insert(fmt::format("{}/{}", traits.transport.name, traits.threads));
  return fmt::format("{} {} {} {}", name_of(point.effective_library()), name_of(work.schedule.call.collective),
                     work.plan ? work.plan->algorithm->name : point.algorithm, join({ways.begin(), ways.end()}, " "));
}

size_t number_in(std::map<std::string, size_t>& numbers, const std::string& label) {
  return numbers.try_emplace(label, numbers.size()).first->second;
}

}  // namespace

// An alltoall's flows are all in flight together, and so each costs more.
int64_t replay_work(const Schedule& schedule, int iterations) {
  const int weight = schedule.call.definition().has_block_per_pair() ? 5 : 1;
  return (std::ssize(schedule.operations) * weight + 1) * iterations;
}

// Where each rank waits for all the others, calls barely overlap, so each of a few takes as long as each of many.
int fewer_iterations(const Schedule& schedule, int iterations, int64_t work) {
  using enum Collective;
  if (std::ranges::count(std::array{allreduce, allgather, reduce_scatter, alltoall}, schedule.call.collective) == 0)
    return iterations;
  return static_cast<int>(std::clamp<int64_t>(work / replay_work(schedule, 1), 1, iterations));
}

Seconds quick_time(Request request, const Prepared& prepared, int iterations) {
  request.engine = EngineKind::fast;
  request.iterations = iterations;
  const Result result = simulate(request, {.check = false, .time_only = true, .reuse = &prepared});
  return std::max(Seconds(1e-12), *result.require_done().time);
}

Trials::Trials(const std::vector<Measurement>& measurements, std::map<std::string, int>& left_out, int jobs)
    : jobs_(jobs) {
  std::map<std::string, size_t> job_numbers;
  std::map<std::string, size_t> family_numbers;
  for (const Measurement& measured : measurements) {
    if (measured.is_unreliable()) {
      ++left_out["the table marks them as not reliable"];
      continue;
    }
    const Result result = simulate(measured.as_run(), {.check = false, .replay = false, .keep = true});
    if (result.status == Status::skipped) {
      ++left_out[result.cause];
      continue;
    }
    const Prepared& prepared = *result.require_done().run;
    const std::string job = job_label(measured.point, *prepared.platform);
    rows_.push_back({&measured, kind_of(result), number_in(job_numbers, job),
                     number_in(family_numbers, job + family_label(measured.point, *prepared.work)),
                     measured.point.effective_iterations(), prepared.work});
  }
  std::vector<int64_t> work(job_numbers.size());
  for (Row& row : rows_) {
    row.iterations = fewer_iterations(row.work->schedule, row.iterations, work_per_replay);
    work[row.job] += replay_work(row.work->schedule, row.iterations);
  }
  for (Row& row : rows_) row.stride = std::min(longest_stride, 1 + work[row.job] / work_per_job);
}

std::vector<size_t> Trials::every_row() const {
  std::vector<size_t> rows(rows_.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<CallKind> Trials::kinds() const {
  std::vector<CallKind> kinds;
  std::ranges::transform(rows_, std::back_inserter(kinds), &Row::kind);
  return kinds;
}

Platform Trials::platform_for(const Row& row, KeyValues values) const {
  const Request& point = row.measured->point;
  std::erase_if(values, [&](const auto& entry) { return point.given("platform").find(entry.first) != nullptr; });
  return {with_values(*point.platform, values), point.job, static_cast<uint64_t>(point.seed)};
}

std::vector<std::vector<Seconds>> Trials::run(const std::vector<Trial>& trials) const {
  // Enough rows to be worth growing a platform for, and few enough to keep the workers evenly busy.
  struct Batch {
    size_t trial, first, count;
    int64_t work = 0;
  };
  std::vector<Batch> batches;
  std::vector<std::vector<Seconds>> times(trials.size());
  for (size_t trial = 0; trial < trials.size(); ++trial) {
    const std::vector<size_t>& rows = trials[trial].rows;
    times[trial].resize(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i == 0 || rows_[rows[i]].job != rows_[rows[i - 1]].job || batches.back().work > work_per_batch)
        batches.push_back({trial, i, 0});
      ++batches.back().count;
      batches.back().work += replay_work(rows_[rows[i]].work->schedule, rows_[rows[i]].iterations);
    }
  }

  // Both ends of a worker's pipe are this program, so memory can cross it as it is.
  const auto place_of = [&](const Batch& batch) { return reinterpret_cast<char*>(&times[batch.trial][batch.first]); };
  const auto first_row = [&](const Batch& batch) -> const Row& { return rows_[trials[batch.trial].rows[batch.first]]; };
  Tasks tasks{std::vector<size_t>(batches.size())};
  std::iota(tasks.numbers.begin(), tasks.numbers.end(), 0);
  tasks.work = [&](size_t task) {
    const Batch& batch = batches[task];
    const auto platform = std::make_shared<const Platform>(platform_for(first_row(batch), trials[batch.trial].values));
    for (size_t i = batch.first; i < batch.first + batch.count; ++i) {
      const Row& row = rows_[trials[batch.trial].rows[i]];
      const bool is_shortened = trials[batch.trial].is_shortened && row.stride > 1;
      times[batch.trial][i] = quick_time(
          row.measured->point, {platform, row.work},
          is_shortened ? fewer_iterations(row.work->schedule, row.iterations, work_per_short_replay) : row.iterations);
    }
    return std::string(place_of(batch), batch.count * sizeof(Seconds));
  };
  tasks.finished = [&](size_t task, const std::string& answer) { answer.copy(place_of(batches[task]), answer.size()); };
  tasks.failed = [&](size_t task, const std::string& cause) {
    throw InputError(first_row(batches[task]).measured->where, "cannot replay this row, or one of the next: " + cause);
  };
  run_in_workers(tasks, jobs_);
  return times;
}

}  // namespace collsim
