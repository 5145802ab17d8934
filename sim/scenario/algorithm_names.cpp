#include "scenario/algorithm_names.hpp"

#include <fmt/core.h>

#include "algorithms/registry.hpp"

namespace collsim {

std::optional<Library> library_implied_by(const std::string& name) {
  for (const Library library : all_values<Library>())
    if (same_name(name.substr(0, name_of(library).size()), name_of(library))) return library;
  return std::nullopt;
}

const Algorithm* algorithm_named(const std::string& name, Collective collective, Library library) {
  if (!same_name(name, "default")) return find_algorithm(collective, name);
  return find_algorithm(collective, collective == Collective::summa ? "pull" : name_of(library));
}

const Algorithm* librarys_own(const std::string& name, Collective collective, Library library) {
  return find_algorithm(collective, name_of(library) + "-" + name);
}

std::string unknown_algorithm(const std::string& name, Collective collective, Library library) {
  const std::string cause = same_name(name, "default") ? fmt::format("{} has no default algorithm", name_of(library))
                                                       : fmt::format("unknown algorithm '{}'", name);
  return fmt::format("{} for {}; {}", cause, name_of(collective), suggestion(name, algorithm_names(collective)));
}

}  // namespace collsim
