#include "tuning/job_times.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace collsim {

Seconds JobTimes::best(Bytes size) const {
  Seconds least = never;
  for (size_t candidate = 0; candidate < curves.count; ++candidate)
    least = std::min(least, curves.time(candidate, size));
  return least;
}

CommonTimes::CommonTimes(std::vector<JobTimes> jobs) : jobs_(std::move(jobs)), grain_(jobs_[0].curves.grain) {
  for (const JobTimes& job : jobs_) grain_ = std::min(grain_, job.curves.grain);
}

Seconds CommonTimes::cost_of(const std::function<Seconds(const JobTimes&)>& time, Bytes size) const {
  if (jobs_.size() == 1) return time(jobs_[0]);
  std::optional<double> worst;
  for (const JobTimes& job : jobs_)
    if (const Seconds best = job.best(size); best != never)
      worst = std::max(worst.value_or(0), time(job) == best ? 1 : time(job) / best);
  return worst ? Seconds(*worst) : never;
}

Curves CommonTimes::costs() const {
  return {jobs_[0].shared.size(), grain_, [this](size_t candidate, Bytes size) {
            return cost_of([&](const JobTimes& job) { return job.curves.time(job.shared[candidate], size); }, size);
          }};
}

Seconds CommonTimes::cost_by_default(Bytes size) const {
  return cost_of([&](const JobTimes& job) { return job.by_default(size); }, size);
}

double CommonTimes::speedup(size_t candidate, Bytes size) const {
  double least = std::numeric_limits<double>::max();
  for (const JobTimes& job : jobs_) {
    const Seconds time = job.curves.time(job.shared[candidate], size);
    if (size < job.overridable.from || size > job.overridable.to || time == never) return 0;
    least = std::min(least, job.by_default(size) == time ? 1 : job.by_default(size) / time);
  }
  return least;
}

std::optional<double> CommonTimes::least_speedup(size_t candidate, Bytes size) const {
  std::optional<double> least;
  for (const JobTimes& job : jobs_)
    if (const std::optional<double> own = job.least_speedup(job.shared[candidate], size))
      least = std::min(least.value_or(*own), *own);
  return least;
}

std::vector<Bytes> CommonTimes::sizes_within(Bytes first, Bytes last) const {
  std::set<Bytes> sizes;
  for (const JobTimes& job : jobs_)
    for (const Bytes size : job.sizes_within(first, last)) sizes.insert(size);
  return {sizes.begin(), sizes.end()};
}

}  // namespace collsim
