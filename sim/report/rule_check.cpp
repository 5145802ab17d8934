#include "report/rule_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "report/comparison.hpp"
#include "report/text_table.hpp"
#include "report/tuning.hpp"

namespace collsim {
namespace {

Json checked_json(const CheckedRange& range) {
  const Promise& promise = range.promise;
  const std::optional<MeasuredGain>& gain = range.measured;
  return {{"file", range.file},
          {"library", name_of(promise.library)},
          {"collective", name_of(promise.collective)},
          {"nodes", promise.job.nodes},
          {"ranks", promise.job.ranks},
          {"from_bytes", promise.sizes.from.value()},
          {"to_bytes", promise.sizes.to.value()},
          {"algorithm", promise.algorithm.empty() ? Json() : Json(promise.algorithm)},
          {"promised_gain", promise.gain ? Json(*promise.gain) : Json()},
          {"measured_gain", gain ? Json(gain->mean) : Json()},
          {"measured_gain_low", gain ? Json(gain->low) : Json()},
          {"measured_gain_high", gain ? Json(gain->high) : Json()},
          {"outcome", name_of(range.outcome)}};
}

std::string checked_job(const CheckedRange& range) {
  const Promise& promise = range.promise;
  return fmt::format("{} {}, ranks {}, nodes {}", name_of(promise.library), name_of(promise.collective),
                     promise.job.ranks, promise.job.nodes);
}

std::string rule_name(const Promise& promise) { return promise.algorithm.empty() ? "(no rule)" : promise.algorithm; }

std::string checked_tables(const std::vector<CheckedRange>& ranges) {
  std::string text;
  for (auto range = ranges.begin(); range != ranges.end();) {
    const auto heading = [](const CheckedRange& one) { return checked_job(one) + ", with and without " + one.file; };
    const std::string own = heading(*range);
    std::vector<Column> columns{{"from", {}, true},          {"rule"},
                                {"promised gain", {}, true}, {"measured gain", {}, true},
                                {"over the repeats"},        {"outcome"}};
    for (; range != ranges.end() && heading(*range) == own; ++range) {
      const Promise& promise = range->promise;
      const std::optional<MeasuredGain>& gain = range->measured;
      add_row(columns, {threshold_text(promise.sizes.from), rule_name(promise),
                        promise.gain ? gain_text(*promise.gain) : "", gain ? gain_text(gain->mean) : "",
                        gain ? gain_text(gain->low) + " to " + gain_text(gain->high) : "", name_of(range->outcome)});
    }
    text += wrapped(own, 2) + text_table(columns) + "\n";
  }
  const auto rules =
      std::ranges::count_if(ranges, [](const CheckedRange& one) { return !one.promise.algorithm.empty(); });
  const auto count = [&](RuleOutcome outcome) { return std::ranges::count(ranges, outcome, &CheckedRange::outcome); };
  text += fmt::format("The gain came in {} of {}.", count(RuleOutcome::came), counted(rules, "tuned range"));
  if (const auto slower = count(RuleOutcome::slower); slower > 0)
    text += fmt::format(" Loading the file slowed {}.", counted(slower, "range"));
  return text + "\n";
}

}  // namespace

std::string render_rule_check(const std::vector<CheckedRange>& ranges, const std::optional<Comparison>& comparison,
                              Format format) {
  if (format == Format::table)
    return (comparison ? render_comparison(*comparison, format) + "\n" : "") + checked_tables(ranges);
  Json rows = Json::array();
  for (const CheckedRange& range : ranges) rows.push_back(checked_json(range));
  if (format == Format::csv) return render(rows, format);
  Json json =
      comparison ? to_json(*comparison) : Json{{"format", 1}, {"median_error", nullptr}, {"points", Json::array()}};
  json["rules"] = rows;
  return json_file(json);
}

std::vector<std::string> sentences_of(const std::vector<CheckedRange>& ranges) {
  std::vector<std::string> sentences;
  sentences.reserve(ranges.size());
  for (const CheckedRange& range : ranges)
    sentences.push_back(
        fmt::format("{}, from {}, {}: {}{}.", checked_job(range), threshold_text(range.promise.sizes.from),
                    rule_name(range.promise), name_of(range.outcome),
                    range.measured ? ", with a measured gain of " + gain_text(range.measured->mean) : ""));
  return sentences;
}

}  // namespace collsim
