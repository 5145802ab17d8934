#include "tuning/repeats.hpp"

#include <algorithm>

#include "tuning/problem.hpp"

namespace collsim {

RepeatSpread spread_of(std::vector<Seconds> times) {
  constexpr double usual_error = 1.02;
  const size_t count = times.size();
  if (count == 1) return {times[0], times[0] / usual_error, times[0] * usual_error};
  std::ranges::sort(times);
  const size_t set_aside = (count - 1) / 5;
  return {(times[(count - 1) / 2] + times[count / 2]) / 2, times[set_aside], times[count - 1 - set_aside]};
}

bool is_librarys_choice(const Request& point) {
  const Algorithm* algorithm = point.named_algorithm();
  return algorithm && algorithm->select && std::ranges::all_of(point.settings, [&](const auto& entry) {
           return is_caller_parameter(entry.first) || entry.second == algorithm->parameter(entry.first)->fallback;
         });
}

Bytes size_of_call(const Measurement& row) {
  const Request& point = row.point;
  return point.size ? *point.size : point.call(point.job.ranks.value_or(1)).size();
}

}  // namespace collsim
