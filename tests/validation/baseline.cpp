#include "baseline.hpp"

#include <algorithm>
#include <cmath>

namespace collsim::validation {
namespace {

auto benchmark_of(const Measurement& row) {
  const Request& point = row.point;
  return std::tuple(point.collective, point.effective_library(), point.algorithm, point.settings, point.dtype, row.size,
                    to_string(point.given("platform")));
}

double doublings_of(const Measurement& row) { return std::log2(row.point.job.nodes.value_or(1)); }

}  // namespace

std::optional<Seconds> line_in_log_nodes(const std::vector<Measurement>& fitted, const Measurement& row) {
  std::vector<const Measurement*> alike;
  for (const Measurement& other : fitted)
    if (other.size == row.size && benchmark_of(other) == benchmark_of(row)) alike.push_back(&other);
  if (alike.empty()) return std::nullopt;
  double mean_doublings = 0;
  Seconds mean_time;
  for (const Measurement* one : alike) {
    mean_doublings += doublings_of(*one) / static_cast<double>(alike.size());
    mean_time += one->time / static_cast<double>(alike.size());
  }
  double squares = 0;
  Seconds products;
  for (const Measurement* one : alike) {
    squares += std::pow(doublings_of(*one) - mean_doublings, 2);
    products += one->time * (doublings_of(*one) - mean_doublings);
  }
  if (squares < 1e-9) return mean_time;
  return std::max(std::ranges::min(alike, {}, &Measurement::time)->time,
                  mean_time + products / squares * (doublings_of(row) - mean_doublings));
}

}  // namespace collsim::validation
