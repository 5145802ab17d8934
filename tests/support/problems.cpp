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

Machine torus_machine(const std::vector<int>& axes, int pods, int per_node) {
  int chips = 1;
  for (const int length : axes) chips *= length;
  Machine machine{.torus = axes};
  for (int chip = 0; chip < pods * chips; ++chip)
    machine.slots.push_back({chip / per_node, chip % per_node, chip / per_node, chip / chips, chip % chips});
  return machine;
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
