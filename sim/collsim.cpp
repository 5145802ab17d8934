#include "collsim.hpp"

#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "run/simulate.hpp"

namespace collsim {

void add_algorithm(Algorithm algorithm) {
  if (algorithm.name.empty() || !(algorithm.build || algorithm.select))
    throw InputError("an algorithm needs a `name`, and `build` or `select`");
  if (find_algorithm(algorithm.collective, algorithm.name))
    throw InputError(fmt::format("{} already has an algorithm '{}'", name_of(algorithm.collective), algorithm.name));
  registry().push_back(std::move(algorithm));
}

Json simulate(const std::vector<std::string>& arguments) {
  Json results = Json::array();
  for (const Point& point : read_points(ScenarioSource::from_arguments(arguments))) {
    const Json& result = results.emplace_back(run_point(point, {.detail = true}));
    const std::string error = result.value("error", "");
    switch (verdict_of(result)) {
      case Status::wrong: throw CheckError(error);
      case Status::unusable: throw InputError(error);
      case Status::failed: throw std::runtime_error(error);
      default: break;
    }
  }
  if (std::ranges::all_of(results, [](const Json& result) { return result.contains("skipped"); }))
    throw NotApplicable(results[0].value("skipped", ""));
  return results;
}

}  // namespace collsim
