#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "core/names.hpp"
#include "report/cases.hpp"
#include "report/fields.hpp"
#include "report/result_columns.hpp"
#include "report/step_tables.hpp"
#include "report/trace_summary.hpp"
#include "report/training.hpp"

namespace collsim {

std::string heading(const std::vector<std::string>& facts) {
  std::vector<std::string> lines;
  for (const std::string& fact : facts) {
    if (lines.empty() || lines.back().size() + fact.size() + 3 > page_width)
      lines.push_back(fact);
    else
      lines.back() += ", " + fact;
  }
  return join(lines, ",\n") + "\n";
}

namespace {

// A sweep keeps the rows of a job together, unless they are its `cases`.
std::vector<Result> ordered_by_job(const std::vector<Result>& results, const std::vector<size_t>& jobs) {
  std::multimap<size_t, const Result*> rows;
  for (size_t row = 0; row < results.size(); ++row) rows.emplace(jobs[row], &results[row]);
  std::vector<Result> ordered;
  ordered.reserve(rows.size());
  for (const auto& row : rows) ordered.push_back(*row.second);
  return ordered;
}

// The lists of --detail have the names of their fields in JSON, which has the rows that do not fit here.
std::vector<Column> detail_columns(std::span<const LinkUse> links) {
  return {column_of(links, "link", &LinkUse::link), column_of(links, "bytes", &LinkUse::bytes),
          column_of(links, "utilisation", &LinkUse::utilisation)};
}

std::vector<Column> detail_columns(std::span<const PhaseFigures> phases) {
  std::vector<Column> columns{column_of(phases, "name", &PhaseFigures::name),
                              column_of(phases, "time", &PhaseFigures::time),
                              column_of(phases, "messages", &PhaseFigures::messages),
                              column_of(phases, "bytes_sent", &PhaseFigures::bytes_sent)};
  std::vector<const Imbalance*> imbalances;
  for (const PhaseFigures& phase : phases) imbalances.push_back(&phase.imbalance);
  std::ranges::copy(imbalance_columns(imbalances), std::back_inserter(columns));
  return columns;
}

std::vector<Column> detail_columns(std::span<const RankFigures> ranks) {
  std::vector<Column> columns = without_zeros({column_of(ranks, "finish", &RankFigures::finish),
                                               column_of(ranks, "bytes_sent", &RankFigures::sent),
                                               column_of(ranks, "bytes_received", &RankFigures::received),
                                               column_of(ranks, "bytes_reduced", &RankFigures::reduced)});
  columns.insert(columns.begin(), column_of(ranks, "rank", &RankFigures::rank));
  return columns;
}

std::vector<Column> detail_columns(std::span<const PairFigures> pairs) {
  return {column_of(pairs, "src", &PairFigures::from), column_of(pairs, "dst", &PairFigures::to),
          column_of(pairs, "messages", &PairFigures::messages), column_of(pairs, "bytes", &PairFigures::bytes)};
}

template <class Row>
std::string detail_table(const char* title, const std::vector<Row>& rows) {
  constexpr size_t most_shown = 64;
  if (rows.empty()) return "";
  const size_t shown = std::min(rows.size(), most_shown);
  std::string text = fmt::format("\n{}:\n{}", title, text_table(detail_columns(std::span(rows).first(shown))));
  if (rows.size() > shown) text += fmt::format("... {} more with --format json\n", rows.size() - shown);
  return text;
}

// A program's steps, and all that --detail adds.
std::string list_tables(const Result& result, bool is_alone) {
  if (result.training) return is_alone || !result.training->stages.empty() ? training_tables(result) : "";
  std::string steps = result.steps.empty() ? "" : "\n" + program_tables(result.steps);
  if (result.per_rank.empty()) return steps;
  return steps + detail_table("busiest_links", result.busiest_links) + detail_table("phases", result.phases) +
         detail_table("per_rank", result.per_rank) + detail_table("traffic", result.traffic);
}

class Table {
 public:
  explicit Table(const std::vector<Result>& results)
      : jobs_(are_training_steps(results) ? std::vector<size_t>(results.size()) : job_numbers(results)),
        results_(ordered_by_job(results, jobs_)),
        columns_(result_columns(results_)) {
    std::ranges::sort(jobs_);
  }

  std::string text() {
    std::string notes = mark_rows();
    notes += fit_page();
    if (has_winners_) notes.insert(0, legend());
    std::vector<bool> starts_group(results_.size());
    for (size_t row = 1; row < results_.size() && has_winners_; ++row) starts_group[row] = jobs_[row] != jobs_[row - 1];
    std::string text = heading(columns_.constants) + "\n" + text_table(shown(), starts_group);
    if (!notes.empty()) text += "\n" + notes;
    for (size_t row = 0; row < results_.size(); ++row)
      if (const std::string lists = list_tables(results_[row], results_.size() == 1); !lists.empty())
        text += row_heading(row) + lists;
    text += trace_summaries(results_);
    return text;
  }

 private:
  // Settings go only if the table is too wide with the fewest measures. Returns a note on those that went.
  std::string fit_page() {
    const auto too_wide = [&] { return table_width(shown()) > page_width; };
    const std::vector<Column> all_measures = columns_.measures;
    while (too_wide() && drop_a_measure()) continue;
    std::vector<std::string> dropped;
    for (; too_wide() && !columns_.spare_settings.empty(); columns_.spare_settings.pop_back()) {
      const std::string& title = columns_.spare_settings.back().title;
      if (std::erase_if(columns_.method, [&](const Column& column) { return column.title == title; }) > 0)
        dropped.push_back(title);
    }
    columns_.measures = all_measures;
    while (too_wide() && drop_a_measure()) continue;
    for (const char* title : {"delivery", "exposed", "vs best", "busbw"})
      if (too_wide()) std::erase_if(columns_.measures, [&](const Column& column) { return column.title == title; });
    return dropped.empty() ? "" : wrapped("--format json or csv also has the settings " + join(dropped, ", ") + ".", 0);
  }

  bool drop_a_measure() {
    for (const char* title : {"reduced", "algbw", "sent", "received", "block", "time"})
      if (std::erase_if(columns_.measures, [&](const Column& c) { return c.title == title && !c.caption.empty(); }) > 0)
        return true;
    return std::erase_if(columns_.measures, [](const Column& c) { return c.title == "computing"; }) > 0;
  }

  // Marks the winners, refers the rows without a time to a note, and returns the notes.
  std::string mark_rows() {
    std::map<size_t, std::vector<Seconds>> times;
    for (size_t row = 0; row < results_.size(); ++row)
      if (const std::optional<Seconds>& time = results_[row].time) times[jobs_[row]].push_back(*time);
    has_winners_ = std::ranges::any_of(times, [](const auto& entry) { return entry.second.size() > 1; });

    if (has_winners_) {
      Column relative{"vs best", std::vector<std::string>(results_.size()), true};
      for (size_t row = 0; row < results_.size(); ++row)
        if (const std::optional<Seconds>& time = results_[row].time;
            time && std::ranges::min(times[jobs_[row]]) > Seconds())
          relative.cells[row] = cell_of(*time / std::ranges::min(times[jobs_[row]])).text;
      columns_.measures.insert(columns_.measures.begin() + 1, relative);
    }

    std::vector<std::string> reasons;
    for (size_t row = 0; row < results_.size(); ++row) {
      const Result& result = results_[row];
      std::string& cell = columns_.measures[0].cells[row];
      if (result.time) {
        if (has_winners_) cell += ties_with(*result.time, std::ranges::min(times[jobs_[row]])) ? " *" : "  ";
        continue;
      }
      const char* kind = result.status == Status::skipped ? "skipped" : "error";
      const size_t index = std::ranges::find(reasons, result.cause) - reasons.begin();
      if (index == reasons.size()) reasons.push_back(result.cause);
      cell = fmt::format("{} [{}]", kind, index + 1);
    }
    std::string notes;
    for (size_t i = 0; i < reasons.size(); ++i) notes += wrapped(fmt::format("[{}] {}", i + 1, reasons[i]), 4);
    return notes;
  }

  std::string legend() const {
    const bool shows_imbalance = columns_.measures.back().caption == "imbalance";
    return fmt::format("* the fastest of its group.{}\n",
                       shows_imbalance ? " Imbalance is the maximum over the mean." : "");
  }

  std::vector<Column> shown() const {
    std::vector<Column> all = columns_.job;
    for (const std::vector<Column>* more : {&columns_.method, &columns_.measures})
      all.insert(all.end(), more->begin(), more->end());
    return all;
  }

  std::string row_heading(size_t row) const {
    std::vector<std::string> labels;
    for (const std::vector<Column>* columns : {&columns_.job, &columns_.method})
      for (const Column& column : *columns)
        if (!column.cells[row].empty()) labels.push_back(column.title + " " + column.cells[row]);
    return labels.empty() ? "" : "\n" + wrapped("== " + join(labels, ", "), 3);
  }

  std::vector<size_t> jobs_;  ///< by row
  const std::vector<Result> results_;
  ResultColumns columns_;
  bool has_winners_ = false;
};

}  // namespace

std::string results_table(const std::vector<Result>& results) {
  if (!are_training_steps(results)) return results.empty() ? "" : Table(results).text();
  std::vector<Result> layouts = ranked(results);
  const std::string note = take_skipped(layouts);
  return Table(layouts).text() + note;
}

}  // namespace collsim
