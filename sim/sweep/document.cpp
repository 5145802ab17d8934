#include "sweep/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/files.hpp"
#include "core/keys.hpp"
#include "core/yaml.hpp"
#include "sweep/ranges.hpp"

namespace collsim {
namespace {

std::optional<std::string> long_form(const Value& entry) {
  if (entry.is_map()) return std::nullopt;
  if (same_name(entry.key, "platform")) return "platform.base";
  if (same_name(entry.key, "algorithm")) return "algorithm.name";
  return std::nullopt;
}

// Of two ways to say one thing, the later layer's displaces the earlier one's.
void displace_alternatives(Value& keys, const std::vector<Value>& layer) {
  const auto sets = [&](const char* name) {
    return std::ranges::any_of(
        layer, [&](const Value& entry) { return same_name(entry.key.substr(0, entry.key.find('.')), name); });
  };
  for (const auto& [one, other] :
       {std::pair("size", "count"), std::pair("nodes", "ranks"), std::pair("algorithm", "schedule")}) {
    if (sets(one) && !sets(other)) keys.erase(other);
    if (sets(other) && !sets(one)) keys.erase(one);
  }
}

std::vector<Value> parse_assignments(const std::vector<std::string>& arguments) {
  std::vector<Value> entries;
  for (const std::string& argument : arguments) {
    Value entry = parse_assignment(argument);
    entry.key = long_form(entry).value_or(entry.key);
    for (const Value& earlier : entries)
      if (same_name(earlier.key, entry.key)) entry.fail(fmt::format("key '{}' is repeated", entry.key));
    entries.push_back(entry);
  }
  // Whole maps go first, so that they do not wipe out a dotted key within them.
  std::ranges::stable_sort(entries, {}, [](const Value& entry) { return std::ranges::count(entry.key, '.'); });
  return entries;
}

void assign(Value& keys, const std::vector<Value>& entries) {
  displace_alternatives(keys, entries);
  for (const Value& entry : entries) {
    // A dotted key changes the default platform as it would change any other.
    if (same_name(entry.key.substr(0, entry.key.find('.') + 1), "platform.") && !keys.find("platform"))
      keys.set("platform.base", Value::scalar("ideal", entry.where));
    keys.set(entry.key, nest_dotted_keys(entry));
  }
}

// People give a scenario's place to the other files that collsim reads.
Value read_scenario_file(const std::string& name) {
  const std::string for_logs = fmt::format("give it to `collsim compare {} platform=NAME`", name);
  Value file;
  try {
    file = in_long_form(load_named(Value::scalar(name, {.on_command_line = true}), "scenario"));
  } catch (const InputError& error) {
    if (std::error_code ignored; has_yaml_extension(name) || !std::filesystem::is_regular_file(name, ignored)) throw;
    const bool is_xml_or_goal = has_extension(name, ".xml") || has_extension(name, ".goal");
    throw InputError(fmt::format("{}\n{}", error.what(),
                                 is_xml_or_goal ? "If this is a schedule, give it as schedule=" + name
                                                : "If this holds measurements, " + for_logs));
  }
  if (file.find("rounds") || file.find("element"))
    file.fail("this is a schedule, not a scenario; give it as schedule=" + name);
  if (file.find("base")) file.fail("this is a platform, not a scenario; give it as platform=" + name);
  if (file.find("logs")) file.fail("this is a manifest of logs, not a scenario; " + for_logs);
  return file;
}

}  // namespace

Value in_long_form(Value map) {
  if (!map.is_map()) map.fail_expecting("a map of scenario keys, such as 'collective: allreduce'");
  for (Value& entry : map.items) entry.key = long_form(entry).value_or(entry.key);
  return nest_dotted_keys(map);
}

void SweepCase::note(const std::string& path, const Value& value) {
  if (value.is_map() && !is_range(value)) {
    for (const Value& item : value.items) note(path + "." + item.key, item);
    return;
  }
  const std::string name = same_name(path, "platform.base")    ? "platform"
                           : same_name(path, "algorithm.name") ? "algorithm"
                                                               : path;
  std::erase_if(swept, [&](const auto& entry) { return same_name(entry.first, name); });
  swept.emplace_back(name, to_string(value));
}

ScenarioSource ScenarioSource::from_arguments(const std::vector<std::string>& arguments) {
  ScenarioSource source;
  for (const std::string& argument : arguments) {
    if (is_assignment(argument))
      source.assignments.push_back(argument);
    else if (!source.name)
      source.name = argument;
    else
      throw InputError(fmt::format("'{}' is not KEY=VALUE, and '{}' is already the scenario", argument, *source.name));
  }
  return source;
}

bool is_assignment(const std::string& argument) {
  std::error_code error;
  return argument.find('=') != argument.npos && !std::filesystem::exists(argument, error);
}

std::vector<SweepCase> read_cases(const ScenarioSource& source) {
  const std::vector<Value> assignments = parse_assignments(source.assignments);
  Value file = source.name ? read_scenario_file(*source.name) : Value::map();
  Value assigned = file;
  assign(assigned, assignments);
  const Value* cases = assigned.find("cases");
  if (!cases) return {{assigned}};
  if (!cases->is_list() || cases->items.empty())
    cases->fail_expecting("a list of maps, such as [{ranks: 13, count: 13}]");
  if (cases->items.size() > max_sweep_points)
    cases->fail(fmt::format("there are more than {} cases", max_sweep_points));

  file.erase("cases");
  std::vector<SweepCase> all;
  for (const Value& written : cases->items) {
    const Value own = in_long_form(written);
    if (const Value* nested = own.find("cases")) nested->fail("a case cannot hold 'cases'");
    SweepCase& sweep_case = all.emplace_back(SweepCase{file});
    displace_alternatives(sweep_case.keys, own.items);
    sweep_case.keys.merge(own);
    assign(sweep_case.keys, assignments);
    sweep_case.keys.erase("cases");
    for (const Value& entry : own.items) sweep_case.note(entry.key, entry);
    // An assignment may have changed or displaced what the case says.
    for (const auto& noted : std::exchange(sweep_case.swept, {}))
      if (const Value* value = sweep_case.keys.find(noted.first)) {
        const Value* head = value->find(noted.first == "platform" ? "base" : "name");
        sweep_case.note(noted.first, head ? *head : *value);
      }
  }
  return all;
}

}  // namespace collsim
