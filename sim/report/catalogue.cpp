#include "report/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "algorithms/registry.hpp"
#include "core/files.hpp"
#include "libraries/library.hpp"
#include "report/text_table.hpp"

namespace collsim {
namespace {

constexpr size_t name_width = 30;

std::string catalogue_entry(const std::string& name, const std::string& text) {
  return wrapped(fmt::format("  {:<{}} {}", name, name_width - 3, text), name_width + 2);
}

std::string describe(const Algorithm& algorithm) {
  const std::string libraries = library_names(algorithm);
  std::string text =
      catalogue_entry(algorithm.name, algorithm.description + (libraries.empty() ? "" : " (" + libraries + ")"));
  if (!algorithm.cost.formula.empty()) text += catalogue_entry("", "cost: " + algorithm.cost.formula);
  for (const Condition& condition : algorithm.conditions) text += catalogue_entry("", "needs " + condition.text);
  for (const Parameter& parameter : algorithm.parameters)
    text += catalogue_entry("", fmt::format("{}: {} (default {}): {}", parameter.name, parameter.type.description,
                                            to_string(parameter.fallback), parameter.help));
  return text;
}

using AlgorithmFilter = std::function<bool(const Algorithm&)>;

AlgorithmFilter filter_named(const std::string& word) {
  std::vector<std::string> known = as::library().hints.words;
  const auto is_word = [&](std::string_view name) { return !name.empty() && same_name(name, word); };
  if (std::ranges::any_of(known, is_word))
    return [library = as::library().parse(Value::scalar(word))](const Algorithm& algorithm) {
      return algorithm.belongs_to(library) || algorithm.name == name_of(library);
    };
  for (const Collective collective : all_values<Collective>()) {
    if (is_word(name_of(collective)) || is_word(definition_of(collective).alias))
      return [collective](const Algorithm& algorithm) { return algorithm.collective == collective; };
    known.push_back(name_of(collective));
  }
  if (std::ranges::any_of(registry(), is_word, &Algorithm::name))
    return [word](const Algorithm& algorithm) { return same_name(algorithm.name, word); };
  for (const Algorithm& algorithm : registry())
    if (std::ranges::count(known, algorithm.name) == 0) known.push_back(algorithm.name);
  throw InputError(fmt::format("'{}' is no collective, library or algorithm; {}", word, suggestion(word, known)));
}

std::string overview_section(const std::string& title, const std::vector<std::string>& names) {
  return title + "\n" + wrapped("  " + join(names, ", "), 2) + "\n";
}

}  // namespace

std::string library_names(const Algorithm& algorithm) {
  std::vector<std::string> names;
  names.reserve(algorithm.libraries.size());
  for (const Library library : algorithm.libraries) names.push_back(name_of(library));
  return join(names, ", ");
}

std::string builtin_description(const std::string& name, const std::string& kind) {
  return load_named(Value::scalar(name), kind).find("description")->text;
}

std::string catalogue_overview() {
  std::vector<std::string> names;
  for (const Collective collective : all_values<Collective>())
    if (!algorithm_names(collective).empty()) names.push_back(name_of(collective));
  return overview_section(fmt::format("Collectives, with {} algorithms in all", registry().size()), names) +
         overview_section("Libraries", all_names<Library>()) +
         overview_section("Platforms", builtin_names("platform")) +
         overview_section("Scenarios", builtin_names("scenario")) +
         "To see more\n"
         "  collsim list algorithms reduce          the algorithms of a collective, or of a library\n"
         "  collsim list platforms                  a line on each; likewise scenarios\n"
         "  collsim list scenarios nccl-allreduce   the file itself, to copy and change; likewise a platform's\n";
}

std::string algorithm_catalogue(const std::vector<std::string>& filters) {
  std::vector<AlgorithmFilter> tests;
  std::ranges::transform(filters, std::back_inserter(tests), filter_named);
  std::string text;
  for (const Collective collective : all_values<Collective>()) {
    std::string entries;
    for (const Algorithm& algorithm : registry())
      if (algorithm.collective == collective &&
          std::ranges::all_of(tests, [&](const AlgorithmFilter& matches) { return matches(algorithm); }))
        entries += describe(algorithm);
    if (!entries.empty()) text += name_of(collective) + "\n" + entries + "\n";
  }
  if (text.empty()) throw InputError(fmt::format("no algorithm matches all of: {}", join(filters, ", ")));
  return text + wrapped(cost_legend, 0);
}

std::string file_catalogue(const std::string& kind) {
  std::string text = kind + "s\n";
  for (const std::string& name : builtin_names(kind)) text += catalogue_entry(name, builtin_description(name, kind));
  return text;
}

}  // namespace collsim
