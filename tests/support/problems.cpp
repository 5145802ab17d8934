#include "support/problems.hpp"

#include "core/yaml.hpp"
#include "platform/platform.hpp"
#include "support/simulate.hpp"

namespace collsim::test {

Problem problem_for(const Algorithm& algorithm, const Call& call, const std::string& platform) {
  static std::map<std::pair<std::string, int>, Problem> grown;
  const auto [entry, is_new] = grown.try_emplace({platform, call.ranks});
  if (is_new) {
    const Platform machine(read_platform(parse_yaml(platform, {"platform"})), {.ranks = call.ranks});
    entry->second = {.machine = machine.machine(), .software = machine.spec().software};
  }
  Problem problem = entry->second;
  problem.call = call;
  if (!algorithm.libraries.empty()) problem.library = algorithm.libraries.front();
  return problem;
}

std::optional<Schedule> schedule_if_applicable(const Algorithm& algorithm, const Problem& problem) {
  try {
    return make_plan(algorithm, problem).schedule();
  } catch (const NotApplicable& refusal) {
    CHECK_CONTAINS(refusal.what(), " needs ");
    return std::nullopt;
  }
}

}  // namespace collsim::test
