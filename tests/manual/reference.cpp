// Writes docs/reference/ from the declarations of the commands, the keys and the algorithms.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <regex>

#include "algorithms/registry.hpp"
#include "command.hpp"
#include "core/files.hpp"
#include "report/catalogue.hpp"
#include "report/schema.hpp"
#include "report/text_table.hpp"

using namespace collsim;

namespace {

using Row = std::vector<std::string>;

std::string code(const std::string& text) { return text.empty() ? "" : "`" + text + "`"; }

std::string codes(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), code);
  return join(words, ", ");
}

std::string table_row(const Row& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char c : cell) line += c == '|' ? "\\|" : std::string(1, c);
    line += " |";
  }
  return line + "\n";
}

std::string table(const Row& titles, const std::vector<Row>& rows) {
  std::string text = "\n" + table_row(titles) + table_row(Row(titles.size(), "---"));
  for (const Row& row : rows) text += table_row(row);
  return text;
}

std::string page_head(const std::string& title, const std::string& introduction) {
  return fmt::format("<!-- `./dev manual` writes this page from the declarations in the code. -->\n# {}\n\n{}", title,
                     wrapped(introduction, 0));
}

std::string values_text(const std::string& type, const std::vector<std::string>& words) {
  if (type == join(words, " | ")) return codes(words);
  return type.starts_with("one of the suggestions") ? "a name" : type;
}

// A variable may start at a value that no file can give it, to say that its key is unset.
std::string default_text(const Field& field) {
  const bool must_be_positive = std::regex_search(field.type, std::regex("rate|from 1 "));
  const bool is_unset = std::regex_search(field.fallback, std::regex(must_be_positive ? "^(0( |$)|inf)" : "^inf"));
  return is_unset || field.type == "a version" ? "" : field.fallback;
}

std::string commands_page() {
  std::string text =
      page_head(
          "Commands",
          "`collsim COMMAND --help` prints the same. To try the examples, first copy their inputs to where you are:") +
      "\n    $ cp -r examples/logs/* examples/topologies/* .\n";
  for (const cli::Command& command : cli::all_commands()) {
    std::vector<Row> rows;
    for (const cli::Argument& argument : command.arguments) {
      const bool takes_value = argument.names.starts_with('-') && !std::holds_alternative<bool*>(argument.target);
      const std::string value = std::holds_alternative<int*>(argument.target) ? " N" : " VALUE";
      rows.push_back({code(argument.names + (takes_value ? value : "")),
                      argument.help + (argument.choices.empty() ? "" : " (" + codes(argument.choices) + ")")});
    }
    text += fmt::format("\n## {}\n\n{}.\n{}", command.name, command.summary, table({"Argument", "Meaning"}, rows));
    text += "\n" + std::regex_replace(command.examples, std::regex("  collsim"), "    collsim") + "\n";
  }
  return text;
}

// A platform's keys and an algorithm's parameters have pages of their own.
void add_keys(std::vector<Row>& rows, const std::vector<Field>& fields, const std::string& prefix) {
  for (const Field& field : fields) {
    const std::string path = prefix + field.path;
    rows.push_back({code(path), values_text(field.type, field.hints.words), default_text(field), field.help});
    if (field.path != "platform" && field.path != "algorithm")
      add_keys(rows, field.hints.fields, path + (field.is_list ? "[]." : "."));
  }
}

// A section for each map with many keys.
std::string keys_page(const std::string& title, const std::string& introduction, const std::vector<Field>& fields) {
  constexpr int fewest_in_section = 6;
  std::vector<Row> rows;
  add_keys(rows, fields, "");
  const auto map_of = [](const Row& row) {
    const std::string& key = row[0];
    return key.substr(1, key.find_first_of(".[`", key.starts_with("`software.") ? 10 : 1) - 1);
  };
  std::map<std::string, std::vector<Row>> sections;
  for (const Row& row : rows)
    sections[std::ranges::count(rows, map_of(row), map_of) < fewest_in_section ? "" : map_of(row)].push_back(row);
  std::string text = page_head(
      title, introduction + " A dot stands for nesting: `a.b` is the key `b` of the map `a`, and `a[].b` is that of " +
                 "an item of the list `a`.");
  for (const auto& [name, keys] : sections)
    text += (name.empty() ? "" : "\n## " + name + "\n") + table({"Key", "Value", "Default", "Meaning"}, keys);
  return text;
}

Row algorithm_row(const Algorithm& algorithm) {
  std::vector<std::string> lines{algorithm.description};
  if (!algorithm.cost.formula.empty()) lines.push_back("Cost: " + code(algorithm.cost.formula));
  for (const Condition& condition : algorithm.conditions) lines.push_back("Needs " + condition.text);
  std::vector<std::string> parameters;
  parameters.reserve(algorithm.parameters.size());
  for (const Parameter& parameter : algorithm.parameters) parameters.push_back(parameter.name);
  return {code(algorithm.name), library_names(algorithm), join(lines, "<br>"), codes(parameters)};
}

// Algorithms that declare a parameter alike share its row.
std::vector<Row> parameter_rows(Collective collective) {
  std::map<Row, std::vector<std::string>> owners;
  for (const Algorithm& algorithm : registry())
    for (const Parameter& parameter : algorithm.parameters)
      if (algorithm.collective == collective)
        owners[{code(parameter.name), values_text(parameter.type.description, parameter.type.hints.words),
                to_string(parameter.fallback), parameter.help}]
            .push_back(algorithm.name);
  std::vector<Row> rows;
  rows.reserve(owners.size());
  for (const auto& [row, names] : owners) rows.emplace_back(row).push_back(join(names, ", "));
  return rows;
}

std::string algorithms_page() {
  std::string text =
      page_head("Algorithms", std::string("`collsim list algorithms COLLECTIVE` prints the same. Set a parameter as in "
                                          "`algorithm: {name: rabenseifner, split: last}`. ") +
                                  cost_legend);
  for (const Collective collective : all_values<Collective>()) {
    std::vector<Row> rows;
    for (const Algorithm& algorithm : registry())
      if (algorithm.collective == collective) rows.push_back(algorithm_row(algorithm));
    if (rows.empty()) continue;
    text += "\n## " + name_of(collective) + "\n" + table({"Name", "Libraries", "What it does", "Parameters"}, rows);
    if (const std::vector<Row> parameters = parameter_rows(collective); !parameters.empty())
      text += table({"Parameter", "Value", "Default", "Meaning", "Of"}, parameters);
  }
  return text;
}

std::string builtins_page() {
  std::string text = page_head("Built-in platforms and scenarios",
                               "`collsim list platforms NAME` and `collsim list scenarios NAME` print their files.");
  for (const auto& [title, kind] : {std::pair{"Platforms", "platform"}, {"Scenarios", "scenario"}}) {
    std::vector<Row> rows;
    for (const std::string& name : builtin_names(kind)) rows.push_back({code(name), builtin_description(name, kind)});
    text += fmt::format("\n## {}\n{}", title, table({"Name", "Description"}, rows));
  }
  return text;
}

std::map<std::string, std::string> pages() {
  return {
      {"commands", commands_page()},
      {"scenario-keys", keys_page("Scenario keys", "[Scenarios](../scenarios.md) explains the format and the units.",
                                  scenario_fields())},
      {"platform-keys",
       keys_page("Platform keys",
                 "[Platforms](../platforms.md) explains the format. A default holds where no `base` sets the key. "
                 "In a scenario, these keys follow `platform.`.",
                 platform_fields())},
      {"algorithms", algorithms_page()},
      {"built-ins", builtins_page()}};
}

}  // namespace

// With --check, it changes nothing, and fails if a page is out of date.
int main(int argc, char** argv) try {
  const bool only_checks = argc > 1 && std::string_view(argv[1]) == "--check";
  int status = 0;
  for (const auto& [name, text] : pages()) {
    const std::string path = fmt::format("{}/docs/reference/{}.md", COLLSIM_SOURCE_DIR, name);
    if (!only_checks) write_file(path, text);
    if (read_file(path) == text) continue;
    fmt::print("{} is out of date; `./dev manual` rewrites it\n", path);
    status = 1;
  }
  return status;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
