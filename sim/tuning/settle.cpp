#include "tuning/settle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace collsim {

std::string measurement_to_settle(const TuningProblem& problem, const TuningTable& table) {
  std::vector<std::string> algorithms;
  SizeRange sizes;
  for (const TunedRange& range : table.ranges) {
    if (range.holds.value_or(Holds::yes) == Holds::yes || !problem.candidates[*range.winner].named_algorithm())
      continue;
    if (algorithms.empty())
      sizes.from = Bytes(static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(range.from.value()))));
    sizes.to = std::min(table.ranges.back().to,
                        Bytes(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(range.to.value())))));
    const Request& winner = problem.candidates[*range.winner];
    if (const std::string name = algorithm_as_yaml(winner.algorithm, tuned_settings(winner));
        std::ranges::count(algorithms, name) == 0)
      algorithms.push_back(name);
  }
  if (algorithms.empty()) return "";
  std::string command = "collsim measure";
  if (table.platform && problem.selector.written.find("platform.base"))
    command += " " + shell_word("platform=" + *table.platform);
  command += fmt::format(" library={} collective={} nodes={} ranks={}", name_of(table.library),
                         name_of(table.collective), table.nodes, table.ranks);
  if (problem.selector.dtype != Request().dtype) command += " dtype=" + name_of(problem.selector.dtype);
  command += fmt::format(" 'size=[{},{}]' {}", exact_text(sizes.from), exact_text(sizes.to),
                         shell_word("algorithm=[" + join(algorithms, ", ") + "]"));
  // With so many, the two fastest and the two slowest are set aside.
  return command + (table.is_measured ? " --repeats 11" : "") + " -o job.sh";
}

}  // namespace collsim
