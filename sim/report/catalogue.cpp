#include "report/catalogue.hpp"

#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "core/files.hpp"
#include "report/text_table.hpp"

namespace collsim {
namespace {

constexpr size_t name_width = 30;

std::string catalogue_entry(const std::string& name, const std::string& text) {
  return wrapped(fmt::format("  {:<{}} {}", name, name_width - 3, text), name_width + 2);
}

std::string describe(const Algorithm& algorithm) {
  std::vector<std::string> libraries;
  libraries.reserve(algorithm.libraries.size());
  for (const Library library : algorithm.libraries) libraries.push_back(name_of(library));
  std::string text = catalogue_entry(
      algorithm.name, algorithm.description + (libraries.empty() ? "" : " (" + join(libraries, ", ") + ")"));
  if (!algorithm.cost.formula.empty()) text += catalogue_entry("", "cost: " + algorithm.cost.formula);
  for (const Condition& condition : algorithm.conditions) text += catalogue_entry("", "needs " + condition.text);
  for (const Parameter& parameter : algorithm.parameters)
    text += catalogue_entry("", fmt::format("{}: {} (default {}): {}", parameter.name, parameter.type.description,
                                            to_string(parameter.fallback), parameter.help));
  return text;
}

}  // namespace

std::string algorithm_catalogue() {
  std::string text = wrapped(
      "Costs are for p ranks (a power of two) and a size of n bytes, at alpha a message, beta a byte sent and gamma a "
      "byte reduced.",
      0);
  for (const Collective collective : all_values<Collective>()) {
    if (algorithm_names(collective).empty()) continue;
    text += "\n" + name_of(collective) + "\n";
    for (const Algorithm& algorithm : registry())
      if (algorithm.collective == collective) text += describe(algorithm);
  }
  return text + "\n";
}

std::string file_catalogue(const std::string& kind) {
  std::string text = kind + "s\n";
  for (const std::string& name : builtin_names(kind))
    text += catalogue_entry(name, load_named(Value::scalar(name), kind).find("description")->text);
  return text + "\n";
}

}  // namespace collsim
