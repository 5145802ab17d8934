#include "libraries/logs/shell.hpp"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <cctype>

namespace collsim::logs {
namespace {

bool is_variable_of(const Dialect& dialect, std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::all_of(name, is_plain) &&
         std::ranges::any_of(dialect.variable_prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool is_library_variable(std::string_view name) {
  return std::ranges::any_of(dialects(), [&](const Dialect* dialect) { return is_variable_of(*dialect, name); });
}

// Variables for logging, for finding files, for starting up and for giving up; and those left at their default.
bool is_harmless(const std::string& name, const std::string& value, const Facts& defaults) {
  constexpr std::array parts{
      "_debug_",    "_verbose_",        "_log_",          "_warn_",           "_info_",           "_display_",
      "_report_",   "_dump_",           "_version_",      "_home_",           "_root_",           "_dir_",
      "_path_",     "_timeout_",        "_retry_",        "_ifname_",         "_gid_index_",      "_comm_id_",
      "_ras_",      "_bootstrap_",      "_hydra_",        "_mca_orte_",       "_mca_plm_",        "_mca_ess_",
      "_mca_pmix_", "_error_handling_", "_tests_device_", "_symmetric_size_", "_readable_output_"};
  const std::string words = lower_case(name) + "_";
  return std::ranges::any_of(parts, [&](const char* part) { return words.find(part) != std::string::npos; }) ||
         (defaults.contains(name) && defaults.at(name) == value);
}

Arguments shell_words(const std::string& text) {
  using Separator = boost::escaped_list_separator<char>;
  Arguments words;
  for (const std::string& word : boost::tokenizer<Separator>(text, Separator("", " \t", "\"'")))
    if (!word.empty()) words.push_back(word);
  return words;
}

const Suite* suite_of(std::string_view word) {
  // Flags, assignments and redirections may hold a file that is named after the program.
  if (word.starts_with('-') || word.find_first_of("=>") != word.npos) return nullptr;
  for (const Suite* suite : suites())
    if (suite->has_program(word.substr(word.rfind('/') + 1))) return suite;
  return nullptr;
}

bool ends_command(const std::string& word) { return word.find_first_of("|>&;") == 0; }

struct Assignment {
  std::string name;
  std::string value;  // empty unsets it
  bool is_exported = false;
};

// NAME=value, alone or as in --env=NAME=value and --export=ALL,A=1,B=2.
void add_assignments(std::string_view word, bool is_exported, std::vector<Assignment>& found) {
  const bool is_flag = word.starts_with("--");
  if (is_flag) word.remove_prefix(word.find('=') + 1);
  for (const std::string_view part : is_flag ? parts_between(word, ',') : Words{word})
    if (const size_t equals = part.find('='); equals != part.npos)
      found.push_back({std::string(part.substr(0, equals)), std::string(part.substr(equals + 1)), is_exported});
}

std::vector<Assignment> assignments_in(const Arguments& words) {
  // As a file of settings and a library's report of them have it.
  if (words.size() == 3 && words[1] == "=")
    return {{(words[0].starts_with("coll_") ? "OMPI_MCA_" : "") + words[0], words[2], true}};
  // NVSHMEM_INFO's "NAME value (type: int, default: 0)".
  if (words.size() == 6 && words[2] == "(type:" && words[4] == "default:" && words[5] != words[1] + ")")
    return {{words[0], words[1]}};
  std::vector<Assignment> found;
  std::string verb;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool is_last = words[i].ends_with(';');
    const std::string word = words[i].substr(0, words[i].size() - (is_last ? 1 : 0));
    const std::string flag = word.substr(std::min(word.find_first_not_of('-'), word.size()));
    const bool has_pair = i + 2 < words.size() && words[i + 1].find('=') == std::string::npos;
    if (word == "export" || word == "declare" || word == "unset" || word == "unsetenv")
      verb = word;
    else if (verb.starts_with("unset"))
      found.push_back({word, "", true});
    else if (has_pair && word != flag && (flag == "mca" || flag == "gmca"))
      found.push_back({"OMPI_MCA_" + words[i + 1], words[i + 2]});
    else if (has_pair && (word == "setenv" || word == "-genv" || word == "-env"))
      found.push_back({words[i + 1], words[i + 2], word == "setenv"});
    else
      add_assignments(word, !verb.empty() || words.size() == 1, found);
    if (is_last || word == "&&") verb.clear();
  }
  return found;
}

// A comment that is no command is a heading, which may abbreviate a name.
void read_as_heading(std::vector<Assignment>& assignments) {
  for (Assignment& one : assignments) {
    one.is_exported = true;
    for (const Dialect* dialect : dialects())
      if (dialect->abbreviations.contains(one.name)) one.name = dialect->abbreviations.at(one.name);
  }
}

}  // namespace

std::optional<std::string> Invocation::option(std::string_view short_form, std::string_view long_form) const {
  std::optional<std::string> value;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word == short_form || word == long_form)
      value = i + 1 < arguments.size() ? arguments[i + 1] : "";
    else if (!long_form.empty() && word.starts_with(std::string(long_form) + "="))
      value = word.substr(long_form.size() + 1);
    else if (word.starts_with(short_form) && integer_in(word.substr(short_form.size())))
      value = word.substr(short_form.size());
  }
  return value;
}

Shell::Seen Shell::read(const Line& line) {
  const bool is_comment = line.text.starts_with('#');
  // A library's messages give advice on variables, and a script's comments hold those that were not set.
  if (line.has("NCCL INFO") || line.has(" WARN ") || (is_comment && (line.has("export ") || line.has("unset "))) ||
      line.text.find_first_of("_=I") == std::string::npos)
    return {};
  const Arguments words = shell_words(line.text);
  const auto program = std::ranges::find_if(words, [](const std::string& word) { return suite_of(word) != nullptr; });
  const Arguments before(words.begin(), program);
  const auto first_argument = program == words.end() ? program : program + 1;
  const Arguments after(first_argument, std::find_if(first_argument, words.end(), ends_command));
  const std::optional<Launch> launch = launch_in(before);
  const bool is_command = program != words.end() && (launch || (!after.empty() && after[0].starts_with('-')));
  Seen seen{.runs = is_command && suite_of(*program) == suite_};
  seen.launches = seen.runs && launch;

  std::vector<Assignment> assignments = assignments_in(words);
  if (is_comment && !is_command && !launch) read_as_heading(assignments);
  std::erase_if(assignments, [](const Assignment& one) { return !is_library_variable(one.name); });
  if (is_command || !assignments.empty()) end_run();
  if (is_command && launch) command_ = {*launch};
  if (is_command) command_.arguments = after;
  for (const Assignment& one : assignments) {
    seen.variables.push_back(one.name);
    if (one.is_exported) pending_.erase(one.name);
    (one.is_exported ? exported_ : is_command ? command_.variables : pending_)[one.name] = one.value;
  }
  if (is_command && !seen.runs) {
    command_ = {};
    pending_.clear();
  }
  return seen;
}

Invocation Shell::current() {
  has_run_ = true;
  Invocation invocation = command_;
  for (const Facts* layer : {&pending_, &exported_}) invocation.variables.insert(layer->begin(), layer->end());
  std::erase_if(invocation.variables, [](const auto& variable) { return variable.second.empty(); });
  return invocation;
}

void Shell::end_run() {
  if (!has_run_) return;
  has_run_ = false;
  command_ = {};
  pending_.clear();
}

std::string take(Facts& variables, const std::string& name) {
  const auto variable = variables.extract(name);
  return variable ? variable.mapped() : "";
}

// Only the names are noted, since an environment may hold secrets.
void ignore_variables(const Facts& variables, const Dialect& dialect, Row& row) {
  for (const auto& [name, value] : variables)
    if (is_variable_of(dialect, name) && !is_harmless(name, value, dialect.default_values)) row.ignored.insert(name);
}

}  // namespace collsim::logs
