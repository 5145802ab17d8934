#include "tuning/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "core/powers.hpp"
#include "core/text.hpp"
#include "run/uncertainty.hpp"
#include "tuning/promise.hpp"
#include "tuning/time_cache.hpp"

namespace collsim {
namespace {

RuleSet rule_set(const TuningProblem& problem, const std::vector<TunedRange>& ranges, bool is_bold = false) {
  RuleSet set{.collective = *problem.selector.collective,
              .nodes = problem.job.nodes,
              .ranks = problem.job.ranks,
              .selector = candidate_of(problem.selector, problem.job),
              .candidates = candidates_of(problem.candidates, problem.job),
              .asked = candidates_of(problem.asked, problem.job)};
  const auto selector_with = [&problem](const Settings& settings) {
    Request selector = problem.selector;
    selector.settings = settings;
    return selector;
  };
  set.selector_time = [=](const Settings& settings, Bytes size) {
    return TimeCache({selector_with(settings)}).time(0, size);
  };
  set.sure_ratio = [=](const Settings& one, const Settings& other, Bytes size) {
    if (is_bold) return 1.0;
    TimeCache times({selector_with(one), selector_with(other)});
    const Result* first = times.result(0, size);
    const Result* second = times.result(1, size);
    return first && second ? least_sure_ratio(*times.point(0).platform, *first, *second) : 1;
  };
  for (const TunedRange& range : ranges)
    set.rules.push_back({range.from, range.to, range.algorithm,
                         range.winner ? problem.candidates[*range.winner].settings : Settings(), range.keeps_default});
  return set;
}

// The mean is over all the sizes tuned, each doubling of the size counting alike.
std::string expected_gain(const std::vector<TunedRange>& ranges) {
  double octaves = 0;
  double log_gain = 0;
  std::optional<Gain> best;
  for (const TunedRange& range : ranges) {
    const double width =
        std::log2((static_cast<double>(range.to.value()) + 1) / static_cast<double>(std::max(1_B, range.from).value()));
    octaves += width;
    if (range.keeps_default) continue;
    if (!range.gain) return "unknown, since the library's own choice was not measured";
    log_gain += width * std::log1p(range.gain->mean);
    if (!best || range.gain->max > best->max) best = range.gain;
  }
  if (!best) return "none, so the library's own choice stays";
  return fmt::format("{:.0f} % on average, and at most {:.0f} %, at {}", 100 * std::expm1(log_gain / octaves),
                     100 * best->max, to_string(best->max_size));
}

// Some readers of rule files take 255 characters at a time, and a user's line break must not end a comment.
void add_paragraph(std::vector<std::string>& lines, const std::string& text) {
  constexpr size_t width = 116;
  std::istringstream words(text);
  lines.emplace_back();
  for (std::string word; words >> word;) {
    if (lines.back().size() + word.size() >= width) lines.emplace_back(" ");
    lines.back() += (lines.back().empty() ? "" : " ") + word;
  }
}

// In the order of the file. A set reaches up to the next larger job, if that is of its own group.
std::vector<RuleSet> rule_sets(const std::vector<TuningProblem>& problems, const std::vector<ProblemGroup>& groups,
                               const std::vector<TuningTable>& tables, bool is_bold) {
  std::vector<std::pair<RuleSet, const ProblemGroup*>> all;
  for (const ProblemGroup& group : groups)
    for (const size_t member : group.members)
      all.emplace_back(rule_set(problems[member], tables[member].ranges, is_bold), &group);
  std::ranges::stable_sort(
      all, {}, [](const auto& one) { return std::tuple(one.first.collective, one.first.ranks, one.first.nodes); });
  std::vector<RuleSet> sets;
  for (auto one = all.begin(); one != all.end(); ++one) {
    RuleSet& set = sets.emplace_back(one->first);
    const auto next = std::find_if(one, all.end(), [&](const auto& other) { return other.first.ranks != set.ranks; });
    if (next != all.end() && next->second == one->second) set.next_job = {next->first.nodes, next->first.ranks};
  }
  return sets;
}

// Where several platforms share a job's rules, it is promised the least of their gains.
std::vector<Promise> promises_of(const std::vector<TuningTable>& tables, const RuleText& text) {
  std::map<std::tuple<Collective, JobShape, Bytes>, Promise> all;
  const auto add = [&](const Promise& promise) {
    Promise& kept = all.try_emplace({promise.collective, promise.job, promise.sizes.from}, promise).first->second;
    kept.gain = std::min(kept.gain, promise.gain);
  };
  for (const TuningTable& table : tables) {
    const JobShape job{table.nodes, table.ranks};
    if (const auto gain = text.gains_of_load_line.find(job); gain != text.gains_of_load_line.end()) {
      if (gain->second > 0)
        add({table.library,
             table.collective,
             job,
             {table.ranges.front().from, table.ranges.back().to},
             "environment",
             gain->second});
      continue;
    }
    for (const TunedRange& range : table.ranges)
      if (!range.keeps_default)
        add({table.library, table.collective, job, range, range.algorithm,
             range.gain ? std::optional(range.gain->mean) : std::nullopt});
  }
  std::vector<Promise> promises;
  promises.reserve(all.size());
  for (const auto& entry : all) promises.push_back(entry.second);
  return promises;
}

std::vector<std::string> warnings_of_unsure(const std::vector<TuningTable>& tables, bool is_bold) {
  std::vector<std::string> warnings;
  for (const TuningTable& table : tables)
    for (const std::string& command : table.settled_by)
      add_once(
          warnings,
          fmt::format("some gains of {} on {} ranks are within {}, {}. To settle them: {}", name_of(table.collective),
                      table.ranks, table.is_measured ? "the spread of the measurements" : "the prediction's range",
                      is_bold ? "and have rules all the same" : "so the library keeps its choice there", command));
  return warnings;
}

}  // namespace

void require_distinct_calls(const RuleFormat& format, const std::vector<TuningProblem>& problems,
                            const std::vector<ProblemGroup>& groups) {
  std::map<std::string, const ProblemGroup*> seen;
  for (const ProblemGroup& group : groups)
    for (const size_t member : group.members)
      if (const std::string calls = format.calls_of(rule_set(problems[member], {}));
          seen.try_emplace(calls, &group).first->second != &group)
        throw InputError(
            fmt::format("{} would be tuned more than once, and {}'s rules could not tell the results apart; give each "
                        "other key that "
                        "varies one value, or name it with --across",
                        calls, name_of(format.library())));
}

std::vector<std::string> limit_to_jobs_between(const RuleFormat& format, const std::vector<TuningProblem>& problems,
                                               ProblemGroup& group) {
  std::set<int> counts;
  for (const size_t member : group.members) counts.insert(problems[member].job.ranks);
  const TuningProblem& first = problems[group.members[0]];
  if (*counts.rbegin() - *counts.begin() + 1 == std::ssize(counts) || first.has_fixed_roles) return {};
  const std::string calls =
      fmt::format("{} on {} to {} ranks", name_of(*first.selector.collective), *counts.begin(), *counts.rbegin());
  std::vector<std::string> warnings;
  if (std::ranges::all_of(counts, is_power_of_two))
    warnings.push_back(
        "the rules cover " + calls +
        ", but only powers of two were tuned; add other counts, on which some algorithms are much slower");
  // An odd count is the least likely to suit an algorithm.
  const JobShape odd{first.job.nodes, *counts.begin() | 1};
  for (size_t place = group.shared[0].size(); place-- > 0;) {
    const Request& candidate = first.candidates[group.shared[0][place]];
    const std::optional<Rejection> rejection =
        candidate.named_algorithm()->select ? std::nullopt : format.rejection(candidate_of(candidate, odd));
    if (!rejection) continue;
    warnings.push_back(fmt::format("the rules for {} leave out {}: {}", calls, candidate.algorithm, rejection->reason));
    for (std::vector<size_t>& shared : group.shared) shared.erase(shared.begin() + static_cast<ptrdiff_t>(place));
  }
  if (group.shared[0].empty()) throw InputError(warnings.back());
  return warnings;
}

RuleFile export_rules(const RuleFormat& format, const std::vector<TuningProblem>& problems,
                      const std::vector<ProblemGroup>& groups, const Tuning& tuning, const std::string& source,
                      const TuneOptions& options) {
  const std::vector<RuleSet> sets = rule_sets(problems, groups, tuning.tables, options.bold);
  RuleText text = format.write(sets);
  std::ranges::move(warnings_of_unsure(tuning.tables, options.bold), std::back_inserter(text.warnings));
  if (!text.has_settings && std::ranges::none_of(sets, [](const RuleSet& set) { return set.overrides(); }))
    text.warnings.emplace_back(
        "no rule departs from the library's own choice, so there is no reason to load this file");

  std::vector<std::string> heading{text.title + ", from collsim (format: 1)"};
  add_paragraph(heading, "Tuned on: " + source);
  if (!options.command.empty()) add_paragraph(heading, "Command: " + options.command);
  add_paragraph(heading, "For: " + text.releases);
  for (size_t i = 0; i < problems.size(); ++i) {
    const std::vector<TunedRange>& ranges = tuning.tables[i].ranges;
    add_paragraph(heading,
                  fmt::format("Expected gain for {}, from {} to {}: {}.", format.calls_of(rule_set(problems[i], {})),
                              to_string(ranges.front().from), to_string(ranges.back().to), expected_gain(ranges)));
  }
  for (const Promise& promise : promises_of(tuning.tables, text)) heading.push_back(to_string(promise));
  for (const auto& warnings : {tuning.warnings, text.warnings})
    for (const std::string& warning : warnings) add_paragraph(heading, "Warning: " + warning);
  heading.push_back("Load with: " + text.load_line);
  return {format.with_heading(heading, text.rules), text.releases, text.warnings, text.load_line};
}

}  // namespace collsim
