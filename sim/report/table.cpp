#include "report/table.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "report/cases.hpp"
#include "report/lists.hpp"
#include "report/result_columns.hpp"

namespace collsim {
namespace {

// Breaks only between the facts.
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

// A sweep keeps rivals together, unless they are its `cases`.
Json rivals_together(const Json& results, const std::vector<size_t>& jobs) {
  std::multimap<size_t, const Json*> rows;
  for (size_t row = 0; row < results.size(); ++row) rows.emplace(jobs[row], &results[row]);
  Json ordered = Json::array();
  for (const auto& row : rows) ordered.push_back(*row.second);
  return ordered;
}

class Table {
 public:
  explicit Table(const Json& results)
      : jobs_(job_numbers(results)), results_(rivals_together(results, jobs_)), columns_(result_columns(results_)) {
    std::ranges::sort(jobs_);
  }

  std::string text() {
    std::string notes = mark_rows();
    notes += fit_page();
    if (has_rivals_) notes.insert(0, legend());
    std::vector<bool> starts_group(results_.size());
    for (size_t row = 1; row < results_.size() && has_rivals_; ++row) starts_group[row] = jobs_[row] != jobs_[row - 1];
    std::string text = heading(columns_.constants) + "\n" + text_table(shown(), starts_group);
    if (!notes.empty()) text += "\n" + notes;
    for (size_t row = 0; row < results_.size(); ++row)
      if (const std::string lists = list_tables(results_[row]); !lists.empty()) text += row_heading(row) + lists;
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
      if (std::erase_if(columns_.rivals, [&](const Column& column) { return column.title == title; }) > 0)
        dropped.push_back(title);
    }
    columns_.measures = all_measures;
    while (too_wide() && drop_a_measure()) continue;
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
    std::map<size_t, std::vector<double>> times;
    for (size_t row = 0; row < results_.size(); ++row)
      if (results_[row].contains("time_s")) times[jobs_[row]].push_back(results_[row]["time_s"]);
    has_rivals_ = std::ranges::any_of(times, [](const auto& entry) { return entry.second.size() > 1; });

    std::vector<std::string> reasons;
    for (size_t row = 0; row < results_.size(); ++row) {
      const Json& result = results_[row];
      std::string& cell = columns_.measures[0].cells[row];
      if (result.contains("time_s")) {
        if (has_rivals_) cell += result["time_s"] <= std::ranges::min(times[jobs_[row]]) * (1 + 1e-9) ? " *" : "  ";
        continue;
      }
      const char* kind = result.contains("skipped") ? "skipped" : "error";
      const size_t index = std::ranges::find(reasons, result[kind].get<std::string>()) - reasons.begin();
      if (index == reasons.size()) reasons.push_back(result[kind]);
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
    std::vector<Column> all = columns_.cases;
    for (const std::vector<Column>* more : {&columns_.rivals, &columns_.measures})
      all.insert(all.end(), more->begin(), more->end());
    return all;
  }

  std::string row_heading(size_t row) const {
    std::vector<std::string> labels;
    for (const std::vector<Column>* columns : {&columns_.cases, &columns_.rivals})
      for (const Column& column : *columns)
        if (!column.cells[row].empty()) labels.push_back(column.title + " " + column.cells[row]);
    return labels.empty() ? "" : "\n" + wrapped("== " + join(labels, ", "), 3);
  }

  std::vector<size_t> jobs_;  ///< by row
  const Json results_;
  ResultColumns columns_;
  bool has_rivals_ = false;
};

}  // namespace

std::string results_table(const Json& results) { return results.empty() ? "" : Table(results).text(); }

}  // namespace collsim
