#include "libraries/nvshmem/parameters.hpp"

#include "algorithms/plan.hpp"
#include "algorithms/registry.hpp"

namespace collsim::nvshmem {

Parameter scope_parameter() {
  return Parameter::one_of("scope", {"thread", "warp", "block"}, "block", "who makes the call together");
}

Parameter barrier_radix_parameter() {
  return Parameter::integer("barrier_radix", 2, 1024, 2, "of the dissemination barrier");
}

Parameter nvls_parameter() {
  return Parameter::one_of("nvls", {"enabled", "disabled"}, "enabled", "disabled is NVSHMEM_DISABLE_NVLS=1");
}

bool is_direct(const Machine& machine) {
  return std::ranges::all_of(machine.slots, [&](const Slot& slot) { return slot.domain == machine.slots[0].domain; });
}

Condition multicast_condition() {
  return {"several PEs, all on one switch that multicasts", [](const Problem& problem) {
            return problem.call.ranks > 1 && problem.machine.node.multicast && is_direct(problem.machine);
          }};
}

bool may_multicast(const Problem& problem) {
  return problem.settings.word("nvls") == "enabled" && multicast_condition().holds(problem);
}

Algorithm selector(std::vector<Parameter> parameters, std::function<Choice(const Problem&)> select) {
  parameters.insert(parameters.end(), {scope_parameter(), barrier_radix_parameter()});
  return {.name = "nvshmem",
          .description = "Whatever NVSHMEM would choose",
          .parameters = std::move(parameters),
          .select = std::move(select)};
}

Choice choice_of(const std::string& algorithm, const Problem& problem, std::string rule) {
  Choice choice{algorithm, {}, std::move(rule)};
  for (const Parameter& parameter : find_algorithm(problem.call.collective, algorithm)->parameters)
    choice.settings[parameter.name] = problem.settings.at(parameter.name);
  return choice;
}

double one_for_each_pair(const Plan& plan) { return 1.0 * plan.problem.call.ranks * plan.problem.call.ranks; }

}  // namespace collsim::nvshmem
