#include "tuning/rules.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>
#include <sstream>

#include "tuning/time_cache.hpp"

namespace collsim {
namespace {

RuleSet rule_set(const TuningProblem& problem, const std::vector<TunedRange>& ranges) {
  RuleSet set{.collective = *problem.selector.collective,
              .nodes = problem.job.nodes,
              .ranks = problem.job.ranks,
              .selector = candidate_of(problem.selector, problem.job),
              .candidates = candidates_of(problem.candidates, problem.job),
              .asked = candidates_of(problem.asked, problem.job)};
  set.selector_time = [&problem](const Settings& settings, Bytes size) {
    Request selector = problem.selector;
    selector.settings = settings;
    return TimeCache({selector}).time(0, size);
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

}  // namespace

void require_distinct_calls(const RuleFormat& format, const std::vector<TuningProblem>& problems) {
  std::set<std::string> seen;
  for (const TuningProblem& problem : problems)
    if (const std::string calls = format.calls_of(rule_set(problem, {})); !seen.insert(calls).second)
      throw InputError(fmt::format(
          "{} would be tuned more than once, and {}'s rules could not tell the results apart; give each other key that "
          "varies one value",
          calls, name_of(format.library())));
}

RuleFile export_rules(const RuleFormat& format, const std::vector<TuningProblem>& problems, const Tuning& tuning,
                      const std::string& source, const std::string& command) {
  std::vector<RuleSet> sets;
  std::vector<std::string> gains;
  for (size_t i = 0; i < problems.size(); ++i) {
    const std::vector<TunedRange>& ranges = tuning.tables[i].ranges;
    const RuleSet& set = sets.emplace_back(rule_set(problems[i], ranges));
    gains.push_back(fmt::format("Expected gain for {}, from {} to {}: {}.", format.calls_of(set),
                                to_string(ranges.front().from), to_string(ranges.back().to), expected_gain(ranges)));
  }
  std::ranges::stable_sort(sets, {},
                           [](const RuleSet& set) { return std::tuple(set.collective, set.ranks, set.nodes); });
  RuleText text = format.write(sets);
  if (!text.has_settings && std::ranges::none_of(sets, [](const RuleSet& set) { return set.overrides(); }))
    text.warnings.emplace_back(
        "no rule departs from the library's own choice, so there is no reason to load this file");

  std::vector<std::string> heading{text.title + ", from collsim (format: 1)"};
  add_paragraph(heading, "Tuned on: " + source);
  if (!command.empty()) add_paragraph(heading, "Command: " + command);
  add_paragraph(heading, "For: " + text.releases);
  for (const std::string& gain : gains) add_paragraph(heading, gain);
  for (const auto& warnings : {tuning.warnings, text.warnings})
    for (const std::string& warning : warnings) add_paragraph(heading, "Warning: " + warning);
  heading.push_back("Load with: " + text.load_line);
  return {format.with_heading(heading, text.rules), text.releases, text.warnings, text.load_line};
}

}  // namespace collsim
