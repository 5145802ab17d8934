#include "collsim.hpp"

#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "sweep/requests.hpp"

namespace collsim {

void add_algorithm(Algorithm algorithm) {
  if (algorithm.name.empty() || !(algorithm.build || algorithm.select))
    throw InputError("an algorithm needs a `name`, and `build` or `select`");
  if (find_algorithm(algorithm.collective, algorithm.name))
    throw InputError(fmt::format("{} already has an algorithm '{}'", name_of(algorithm.collective), algorithm.name));
  registry().push_back(std::move(algorithm));
}

std::vector<Request> read_requests(const std::vector<std::string>& arguments) {
  return requests_in(ScenarioSource::from_arguments(arguments));
}

Json simulate(const std::vector<std::string>& arguments) {
  std::vector<Result> results;
  for (const Request& request : read_requests(arguments))
    if (const Result& result = results.emplace_back(simulate(request, {.detail = true}));
        result.status != Status::skipped)
      result.require_done();
  if (std::ranges::none_of(results, &Result::is_done)) results[0].require_done();
  return to_json(results);
}

Json simulate(std::initializer_list<std::string> arguments) { return simulate(std::vector(arguments)); }

}  // namespace collsim
