#include "report/trace_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/names.hpp"
#include "core/text.hpp"
#include "report/fields.hpp"

namespace collsim {
namespace {

std::string recording_text(const TraceFigures& figures) {
  std::string text =
      fmt::format("The trace has {} of {}", counted(figures.steps, "step"), counted(figures.recorded_ranks, "rank"));
  if (figures.recorded) text += fmt::format("; a step took {}", to_string(*figures.recorded));
  text += fmt::format(". The lowest rank makes {} a step", counted(figures.collectives, "collective"));
  if (figures.collectives > 0 && figures.collective_bytes)
    text += fmt::format(", {} in all", to_string(*figures.collective_bytes));
  if (figures.recorded_transfer && !figures.calls.empty())
    text += fmt::format(", and spent {} on transfer and {} waiting", to_string(*figures.recorded_transfer),
                        to_string(*figures.recorded_waiting));
  if (figures.straggler)
    text += fmt::format(". The others wait longest for rank {}: {} a step", *figures.straggler,
                        to_string(*figures.wait_for_straggler));
  return "\n" + wrapped(text + ".", 0);
}

std::string trace_calls_table(const std::vector<TraceCallFigures>& all) {
  constexpr size_t most_shown = 12;
  if (all.empty()) return "";
  const std::span calls = std::span(all).first(std::min(all.size(), most_shown));
  std::string text =
      "\n" + text_table({column_of(calls, "call", &TraceCallFigures::collective),
                         column_of(calls, "ranks", &TraceCallFigures::group_size),
                         column_of(calls, "size", &TraceCallFigures::size),
                         column_of(calls, "times", &TraceCallFigures::calls),
                         column_of(calls, "recorded", &TraceCallFigures::recorded_transfer, "transfer"),
                         column_of(calls, "simulated", &TraceCallFigures::simulated_transfer, "transfer")});
  if (all.size() > calls.size()) text += fmt::format("... {} more with --format json\n", all.size() - calls.size());
  return text;
}

}  // namespace

std::string trace_summaries(const std::vector<Result>& results) {
  std::vector<std::string> texts;
  for (const Result& result : results)
    if (result.workload && std::ranges::count(texts, recording_text(*result.workload)) == 0)
      texts.push_back(recording_text(*result.workload));
  if (results.size() == 1 && results[0].workload) texts.push_back(trace_calls_table(results[0].workload->calls));
  return join(texts, "");
}

}  // namespace collsim
