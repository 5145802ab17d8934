#include "tuning/across.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "tuning/ranges.hpp"

namespace collsim {
namespace {

using Labels = std::map<std::string, std::string>;

// Logs have no sweep, so there the job is a label too.
Labels labels_to_group_by(const TuningProblem& problem, bool is_measured) {
  Labels labels(problem.swept.begin(), problem.swept.end());
  if (is_measured) labels["ranks"] = fmt::format("{} on {} nodes", problem.job.ranks, problem.job.nodes);
  labels["collective"] = name_of(*problem.selector.collective);
  labels["library"] = name_of(problem.selector.effective_library());
  return labels;
}

std::set<std::string> varying_keys(const std::vector<Labels>& all) {
  std::set<std::string> varying;
  for (const Labels& labels : all)
    for (const auto& [key, value] : labels)
      for (const Labels& other : all)
        if (!other.contains(key) || other.at(key) != value) varying.insert(key);
  return varying;
}

// A parameter may go without "algorithm.", and either of nodes and ranks stands for the other.
std::string swept_key_named(const std::string& name, const std::set<std::string>& varying) {
  const char* const twin = same_name(name, "nodes") ? "ranks" : same_name(name, "ranks") ? "nodes" : "";
  for (const std::string& wanted : {name, "algorithm." + name, name.substr(name.find('.') + 1), std::string(twin)})
    for (const std::string& key : varying)
      if (same_name(key, wanted)) return key;
  throw InputError(fmt::format("--across {}: that key has only one value; {}", name,
                               varying.empty()
                                   ? "sweep it, as in 'nodes=[2, 4, 8]'"
                                   : "those that are swept are " + join({varying.begin(), varying.end()}, ", ")));
}

std::string values_of(const Labels& labels, const std::set<std::string>& keys) {
  std::string text;
  for (const std::string& key : keys) text += (labels.contains(key) ? labels.at(key) : "") + '\0';
  return text;
}

// With the keys go those that follow from them, as the other keys of `cases` do.
std::set<std::string> keys_to_merge(const std::vector<Labels>& all, const std::vector<std::string>& names) {
  const std::set<std::string> varying = varying_keys(all);
  std::set<std::string> named;
  for (const std::string& name : names) named.insert(swept_key_named(name, varying));
  std::set<std::string> merged;
  for (const std::string& key : varying) {
    std::map<std::string, std::string> by_named;
    const bool follows = std::ranges::all_of(all, [&](const Labels& labels) {
      return by_named.try_emplace(values_of(labels, named), values_of(labels, {key})).first->second ==
             values_of(labels, {key});
    });
    if (key != "collective" && key != "library") {
      if (follows) merged.insert(key);
    } else if (named.contains(key)) {
      throw InputError("--across " + key + ": each has algorithms of its own, so they cannot share a table");
    }
  }
  return merged;
}

bool is_same_candidate(const Request& one, const Request& other) {
  return one.algorithm == other.algorithm && tuned_settings(one) == tuned_settings(other);
}

void find_shared_candidates(ProblemGroup& group, const std::vector<TuningProblem>& problems) {
  group.shared.resize(group.members.size());
  const TuningProblem& first = problems[group.members[0]];
  for (size_t place = 0; place < first.candidates.size(); ++place) {
    std::vector<size_t> places{place};
    for (size_t member = 1; member < group.members.size(); ++member) {
      const std::vector<Request>& own = problems[group.members[member]].candidates;
      const auto same = std::ranges::find_if(
          own, [&](const Request& one) { return is_same_candidate(one, first.candidates[place]); });
      if (const size_t found = first.has_fixed_roles ? place : same - own.begin(); found < own.size())
        places.push_back(found);
    }
    if (places.size() < group.members.size()) continue;
    for (size_t member = 0; member < places.size(); ++member) group.shared[member].push_back(places[member]);
  }
  if (group.shared[0].empty())
    throw InputError(
        fmt::format("--across: the jobs of {} have no candidate in common", name_of(*first.selector.collective)));
}

void label_across(TuningTable& table, const ProblemGroup& group, const std::vector<TuningTable>& tables) {
  std::vector<Labels> all;
  for (const size_t member : group.members) {
    const TuningTable& own = tables[member];
    Labels& labels = all.emplace_back(own.swept.begin(), own.swept.end());
    labels["platform"] = own.platform.value_or("");
    labels["nodes"] = std::to_string(own.nodes);
    labels["ranks"] = std::to_string(own.ranks);
  }
  for (const std::string& key : varying_keys(all)) {
    std::vector<std::string>& values = table.across[key];
    for (Labels& labels : all)
      if (std::ranges::count(values, labels[key]) == 0) values.push_back(labels[key]);
  }
  std::erase_if(table.swept, [&](const auto& label) { return table.across.contains(label.first); });
}

}  // namespace

std::vector<ProblemGroup> group_problems(const std::vector<TuningProblem>& problems,
                                         const std::vector<std::string>& keys, bool are_measured) {
  std::vector<Labels> all;
  all.reserve(problems.size());
  for (const TuningProblem& problem : problems) all.push_back(labels_to_group_by(problem, are_measured));
  const std::set<std::string> merged = keys.empty() ? std::set<std::string>() : keys_to_merge(all, keys);
  std::vector<ProblemGroup> groups;
  std::map<Labels, size_t> places;
  for (size_t i = 0; i < problems.size(); ++i) {
    std::erase_if(all[i], [&](const auto& label) { return merged.contains(label.first); });
    const size_t place = keys.empty() ? i : places.try_emplace(all[i], groups.size()).first->second;
    groups.resize(std::max(groups.size(), place + 1));
    groups[place].members.push_back(i);
  }
  for (ProblemGroup& group : groups) find_shared_candidates(group, problems);
  return groups;
}

TuningTable table_across(const ProblemGroup& group, const std::vector<TuningTable>& tables) {
  TuningTable table = tables[group.members[0]];
  label_across(table, group, tables);
  table.score.reset();
  table.worst_loss = 0;
  for (size_t i = 0; i < table.ranges.size(); ++i) {
    TunedRange& range = table.ranges[i];
    std::vector<std::optional<Gain>> gains;
    for (const size_t member : group.members) {
      const TunedRange& own = tables[member].ranges[i];
      gains.push_back(own.gain);
      range.worst_loss = std::max(range.worst_loss, own.worst_loss);
      range.loss_by_default = std::max(range.loss_by_default, own.loss_by_default);
      // What the job decides is no part of the common choice.
      std::erase_if(range.settings,
                    [&](const auto& setting) { return std::ranges::count(own.settings, setting) == 0; });
    }
    range.gain = combined(gains);
    table.worst_loss = std::max(table.worst_loss, range.worst_loss);
  }
  for (const size_t member : group.members)
    for (const std::string& command : tables[member].settled_by)
      if (std::ranges::count(table.settled_by, command) == 0) table.settled_by.push_back(command);
  return table;
}

}  // namespace collsim
