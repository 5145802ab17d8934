#include "algorithms/hierarchical/recipe.hpp"

#include <fmt/core.h>

#include <set>

#include "algorithms/registry.hpp"

namespace collsim::hierarchy {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator)
      parts.emplace_back();
    else if (c != ' ')
      parts.back() += c;
  }
  return parts;
}

// `words` are the algorithm's name and then its settings.
Settings read_settings(const Algorithm& algorithm, const std::vector<std::string>& words, const Location& where) {
  Settings settings;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::vector<std::string> sides = split(words[i], '=');
    if (sides.size() != 2) throw InputError(where, fmt::format("write '{}' as PARAMETER=VALUE", words[i]));
    const Parameter* parameter = algorithm.parameter(sides[0]);
    if (!parameter) throw InputError(where, unknown_parameter(sides[0], algorithm));
    Value value = Value::scalar(sides[1], where);
    value.key = parameter->name;
    settings[parameter->name] = parameter->type.parse(value);
  }
  return settings;
}

// The stages are not known yet, so it is enough that one collective has such an algorithm with such parameters.
void check_alternative(const std::string& alternative, const Location& where) {
  if (same_name(alternative, "default")) return;
  const std::vector<std::string> words = split(alternative, ':');
  std::set<std::string> names;
  std::optional<InputError> refusal;
  for (const Algorithm& algorithm : registry()) {
    names.insert(algorithm.name);
    if (!same_name(algorithm.name, words[0])) continue;
    try {
      read_settings(algorithm, words, where);
      return;
    } catch (const InputError& error) {
      if (!refusal) refusal = error;
    }
  }
  if (refusal) throw InputError(*refusal);
  throw InputError(
      where, fmt::format("unknown algorithm '{}'; {}", words[0], suggestion(words[0], {names.begin(), names.end()})));
}

}  // namespace

Parameter recipe_parameter(const std::string& name, const std::string& fallback, const std::string& help,
                           bool may_merge) {
  const auto parse = [may_merge](const Value& value) -> Setting {
    if (!value.is_scalar()) value.fail_expecting("algorithms in one word, such as ring+chain:segment=64KiB");
    if (may_merge && same_name(value.text, merged)) return merged;
    for (const std::string& alternative : split(value.text, '+')) check_alternative(alternative, value.where);
    return value.text;
  };
  return {name, {"NAME[:PARAMETER=VALUE]...[+NAME...]", parse}, fallback, help};
}

void follow_recipe(Builder& b, const Problem& problem, const textbook::Stage& stage, const std::string& level,
                   const std::string& recipe) {
  const std::string collective = name_of(stage.collective);
  const std::string phase = level + " " + collective;
  for (const std::string& alternative : split(recipe, '+')) {
    const std::vector<std::string> words = split(alternative, ':');
    const Algorithm* algorithm =
        find_algorithm(stage.collective, same_name(words[0], "default") ? name_of(problem.library) : words[0]);
    if (!algorithm) continue;
    b.fix_phase(phase);
    try {
      return textbook::run_stage(b, problem, stage, *algorithm, read_settings(*algorithm, words, {phase}));
    } catch (const NotApplicable& refusal) {
      throw NotApplicable(fmt::format("at the {} level, with {} ranks and a count of {}, {}", level,
                                      stage.members.size(), stage.count, refusal.what()));
    }
  }
  throw NotApplicable(
      fmt::format("the {} level needs an algorithm for {}, which '{}' is not; add one, as in {}+default", level,
                  collective, recipe, recipe));
}

}  // namespace collsim::hierarchy
