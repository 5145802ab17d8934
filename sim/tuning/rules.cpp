#include "tuning/rules.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace collsim {
namespace {

// Of two candidates that the range describes, one leaves open what the other gives.
const Request* winner_of(const Json& range, const Contest& contest) {
  const auto describes = [&](const Request& candidate) {
    return range["algorithm"] == candidate.algorithm && std::ranges::all_of(candidate.settings, [&](const auto& entry) {
             const Json setting = range["settings"].value(entry.first, Json());
             return std::visit([&](const auto& value) { return setting == value; }, entry.second);
           });
  };
  const Request* winner = nullptr;
  for (const Request& candidate : contest.candidates)
    if (describes(candidate) && (!winner || candidate.settings.size() > winner->settings.size())) winner = &candidate;
  return winner;
}

RuleSet rule_set(const Contest& contest, const Json& ranges) {
  RuleSet set{*contest.standard.collective, contest.job.nodes, contest.job.ranks, {}, &contest};
  for (const Json& range : ranges) {
    const Request* winner = winner_of(range, contest);
    set.rules.push_back({Bytes(range["from_bytes"].get<int64_t>()), Bytes(range["to_bytes"].get<int64_t>()),
                         winner ? winner->algorithm : "", winner ? winner->settings : Settings(),
                         range["keeps_default"]});
  }
  return set;
}

// The mean is over all the sizes tuned, each doubling of the size counting alike.
std::string expected_gain(const Json& ranges) {
  double octaves = 0;
  double log_gain = 0;
  const Json* best = nullptr;
  for (const Json& range : ranges) {
    const double width =
        std::log2((range["to_bytes"].get<double>() + 1) / std::max(1.0, range["from_bytes"].get<double>()));
    octaves += width;
    if (range["keeps_default"]) continue;
    if (range["mean_gain"].is_null()) return "unknown, since the library's own choice was not measured";
    log_gain += width * std::log1p(range["mean_gain"].get<double>());
    if (!best || range["max_gain"] > (*best)["max_gain"]) best = &range;
  }
  if (!best) return "none, so the library's own choice stays";
  return fmt::format("{:.0f} % on average, and at most {:.0f} %, at {}", 100 * std::expm1(log_gain / octaves),
                     100 * (*best)["max_gain"].get<double>(),
                     to_string(Bytes((*best)["max_gain_size_bytes"].get<int64_t>())));
}

// NCCL's example plugin reads 255 characters at a time, and a user's line break must not end a comment.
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

std::vector<Request> winning_points(const std::vector<Contest>& contests, const Json& tables) {
  std::vector<Request> points;
  for (size_t i = 0; i < contests.size(); ++i)
    for (const Json& range : tables[i]["ranges"])
      if (const Request* winner = winner_of(range, contests[i]))
        for (const char* end : {"from_bytes", "to_bytes"}) points.emplace_back(*winner).size = Bytes(range[end]);
  return points;
}

void require_distinct_calls(const RuleFormat& format, const std::vector<Contest>& contests) {
  std::set<std::string> seen;
  for (const Contest& contest : contests)
    if (const std::string calls = format.calls_of(rule_set(contest, Json::array())); !seen.insert(calls).second)
      throw InputError(fmt::format(
          "{} would be tuned more than once, and {}'s rules could not tell the results apart; give each other key that "
          "varies one value",
          calls, name_of(format.library())));
}

RuleFile export_rules(const RuleFormat& format, const std::vector<Contest>& contests, const Json& tables,
                      const Provenance& provenance) {
  std::vector<RuleSet> sets;
  std::vector<std::string> gains;
  for (size_t i = 0; i < contests.size(); ++i) {
    const RuleSet& set = sets.emplace_back(rule_set(contests[i], tables[i]["ranges"]));
    gains.push_back(fmt::format("Expected gain for {}, from {} to {}: {}.", format.calls_of(set),
                                to_string(set.rules.front().from), to_string(set.rules.back().to),
                                expected_gain(tables[i]["ranges"])));
  }
  std::ranges::stable_sort(sets, {},
                           [](const RuleSet& set) { return std::tuple(set.collective, set.ranks, set.nodes); });
  RuleText text = format.write(sets);
  if (format.library() != Library::nvshmem &&
      std::ranges::none_of(sets, [](const RuleSet& set) { return set.overrides(); }))
    text.warnings.emplace_back(
        "no rule departs from the library's own choice, so there is no reason to load this file");

  std::vector<std::string> heading{text.title + ", from collsim (format: 1)"};
  add_paragraph(heading, "Tuned on: " + provenance.source);
  add_paragraph(heading, "Command: " + provenance.command);
  add_paragraph(heading, "For: " + text.releases);
  for (const std::string& gain : gains) add_paragraph(heading, gain);
  for (const auto& warnings : {provenance.warnings, text.warnings})
    for (const std::string& warning : warnings) add_paragraph(heading, "Warning: " + warning);
  heading.push_back("Load with: " + text.load_line);
  return {format.with_heading(heading, text.rules), text.releases, text.warnings, text.load_line};
}

}  // namespace collsim
