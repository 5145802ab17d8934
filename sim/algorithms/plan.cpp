#include "algorithms/plan.hpp"

#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "schedule/limits.hpp"

namespace collsim {

void Plan::build(Builder& builder) const {
  with_remedy(how_to_shrink(), [&] {
    if (const double more = algorithm->expected_operations ? algorithm->expected_operations(*this) : 0; more > 0)
      require_operations_fit(more + static_cast<double>(builder.schedule().operations.size()));
    algorithm->build(builder, problem);
  });
}

Schedule Plan::schedule() const {
  Schedule built = build_schedule(problem.call, [this](Builder& builder) { build(builder); });
  built.library = problem.library;
  return built;
}

std::string Plan::how_to_shrink() const {
  return algorithm->how_to_shrink ? algorithm->how_to_shrink(*this) : "use fewer ranks";
}

Plan make_plan(const Algorithm& algorithm, Problem problem) {
  if (algorithm.complete) algorithm.complete(problem);
  for (const Parameter& parameter : algorithm.parameters)
    problem.settings.try_emplace(parameter.name, parameter.fallback);
  for (const Condition& condition : algorithm.conditions)
    if (!condition.holds(problem))
      throw NotApplicable(fmt::format("{} {} needs {}", algorithm.name, name_of(algorithm.collective), condition.text));
  if (!algorithm.select) return {&algorithm, std::move(problem)};

  Choice choice = algorithm.select(problem);
  const Algorithm* chosen = find_algorithm(algorithm.collective, choice.algorithm);
  if (!chosen)
    throw std::logic_error(fmt::format("{} chose '{}', which is not registered", algorithm.name, choice.algorithm));
  problem.settings = std::move(choice.settings);
  Plan plan = make_plan(*chosen, std::move(problem));
  plan.rule = std::move(choice.rule);
  return plan;
}

}  // namespace collsim
