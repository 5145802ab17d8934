#include "report/table.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "report/fields.hpp"
#include "report/lists.hpp"

namespace collsim {
namespace {

using Columns = std::vector<Column>;

// A figure that one kind of work has, which takes the place of the imbalances.
struct OwnFigure {
  const char* field;
  const char* title;
  const char* caption;
};
constexpr std::array own_figures{
    OwnFigure{"summa.computing_s", "computing", ""},       OwnFigure{"summa.exposed_communication_s", "exposed", ""},
    OwnFigure{"summa.tile_transfers", "all", "transfers"}, OwnFigure{"summa.surplus_transfers", "surplus", "transfers"},
    OwnFigure{"summa.extra_hop_share", "extra hop", ""},   OwnFigure{"dcn_stall_s", "stall", "DCN"}};

bool is_constant(const Column& column) {
  return std::ranges::all_of(column.cells, [&](const std::string& cell) { return cell == column.cells[0]; });
}

// Skipped rows have no value, and are no reason to keep a column.
std::optional<std::string> only_value(const Column& column) {
  std::string value;
  for (const std::string& cell : column.cells) {
    if (!cell.empty() && !value.empty() && cell != value) return std::nullopt;
    if (!cell.empty()) value = cell;
  }
  return value;
}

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

class Table {
 public:
  explicit Table(const Json& results) : results_(results) {
    Json summaries = Json::array();
    for (const Json& result : results) {
      Json& summary = summaries.emplace_back();
      for (const auto& field : result.items())
        if (!field.value().is_array()) summary[field.key()] = field.value();
    }
    all_ = readable_columns(summaries);
    choose_cases();
    choose_rivals();
    choose_measures();
  }

  std::string text() {
    std::string notes = mark_rows();
    notes += fit_page();
    std::vector<bool> starts_group(results_.size());
    for (size_t row = 1; row < results_.size() && has_rivals_; ++row)
      starts_group[row] = case_of(row) != case_of(row - 1);
    std::string text = heading(constants_) + "\n" + text_table(columns(), starts_group);
    if (!notes.empty()) text += "\n" + notes;
    for (size_t row = 0; row < results_.size(); ++row)
      if (const std::string lists = list_tables(results_[row]); !lists.empty()) text += row_heading(row) + lists;
    return text;
  }

 private:
  Columns take(std::string_view prefix) {
    const auto matches = [&](const Column& column) {
      return prefix.ends_with('.') ? column.title.starts_with(prefix) : column.title == prefix;
    };
    Columns taken;
    std::ranges::copy_if(all_, std::back_inserter(taken), matches);
    std::erase_if(all_, matches);
    return taken;
  }

  const Column* find(std::string_view title) const {
    const auto column = std::ranges::find(all_, title, &Column::title);
    return column == all_.end() ? nullptr : &*column;
  }

  bool same_cells(std::string_view a, std::string_view b) const {
    if (!find(a) || !find(b)) return false;
    return std::ranges::equal(find(a)->cells, find(b)->cells,
                              [](const std::string& x, const std::string& y) { return x.empty() || x == y; });
  }

  // A column with one value is stated once, above the table.
  void place(const Columns& columns, Columns& into, bool blank_is_a_value) {
    for (const Column& original : columns) {
      const Column column = retitled(original);
      const std::optional<std::string> value = only_value(column);
      if (!value || (blank_is_a_value && !is_constant(column)))
        into.push_back(column);
      else if (!value->empty())
        constants_.push_back(join({column.caption, column.title, *value}, " ").substr(column.caption.empty() ? 1 : 0));
    }
  }

  void choose_cases() {
    const bool by_count = find("swept.count") && !find("swept.size");
    if (same_cells("nodes", "ranks")) take("nodes");
    if (find("summa.grid") && find("swept.summa.grid") && !find("swept.ranks") && !find("swept.nodes")) {
      take("nodes");
      take("ranks");
    }
    // A program has no size of its own, but its steps may take the scenario's.
    const bool has_size = find("size_bytes") && only_value(*find("size_bytes")) != "";
    for (const char* key : {"swept.size", "swept.count"})
      if (!has_size) place(take(key), cases_, true);
    take(by_count ? "size_bytes" : "count");
    for (const char* field : {"platform", "collective", "nodes", "ranks", "size_bytes", "count", "summa.grid",
                              "summa.tiles", "summa.tile_size"})
      place(take(field), cases_, false);
    for (const Column& column : take("swept.")) {
      const std::string key = column.title.substr(6);
      const bool has_field =
          std::ranges::any_of(std::array{"platform", "collective", "nodes", "ranks", "size", "count", "library",
                                         "schedule", "summa.grid", "summa.tiles", "summa.tile_size"},
                              [&](const char* field) { return same_name(key, field); });
      if (!has_field && !key.starts_with("algorithm")) place({column}, cases_, true);
      if (key.starts_with("algorithm.") && !find("settings." + key.substr(10))) place({column}, rivals_, true);
      if (!has_field && key != "algorithm") take(key);
    }
    // Sizes that were rounded may look alike, so rivals are told by what was asked for.
    for (const Json& result : results_) {
      std::string& name = case_names_.emplace_back();
      for (const auto& item : result["swept"].items())
        if (!item.key().starts_with("algorithm") && item.key() != "library" && item.key() != "schedule")
          name += item.key() + item.value().dump();
    }
  }

  void choose_rivals() {
    if (same_cells("selected", "algorithm")) take("selected");
    Columns named;
    for (const char* field : {"library", "algorithm", "selected"}) place(take(field), named, false);
    const Columns settings = take("settings.");
    place(settings, named, true);
    for (const Column& column : settings) {
      const std::string key = "algorithm." + retitled(column).title;
      if (std::ranges::none_of(results_, [&](const Json& result) { return result["swept"].contains(key); }))
        spare_settings_.push_back(retitled(column));
    }
    std::ranges::stable_sort(spare_settings_, {},
                             [](const Column& column) { return std::ranges::count(column.cells, ""); });
    rivals_.insert(rivals_.begin(), named.begin(), named.end());
  }

  void choose_measures() {
    if (const Column* iterations = find("iterations"); iterations && only_value(*iterations) == "1") take("iterations");
    if (const Column* timing = find("timing"); timing && only_value(*timing) == "max") {
      take("timing");
      take("delivery_s");
    }
    for (const char* field : {"iterations", "timing", "engine", "verified"}) place(take(field), rivals_, false);
    if (!find("time_s")) all_.push_back({"time_s", std::vector<std::string>(results_.size())});
    for (const char* field : {"time_s", "delivery_s", "algbw_GBps", "busbw_GBps"}) add_measures(field);
    const size_t common = measures_.size();
    for (const OwnFigure& figure : own_figures)
      for (const Column& column : take(figure.field))
        if (only_value(column) != "") measures_.push_back({figure.title, column.cells, true, figure.caption});
    if (measures_.size() == common && !results_[0].contains("steps")) add_measures("imbalance.");
  }

  void add_measures(std::string_view field) {
    for (const Column& column : take(field))
      if (column.title == "time_s" || only_value(column) != "") measures_.push_back(retitled(column));
  }

  // Settings go only if the table is too wide with the fewest measures. Returns a note on those that went.
  std::string fit_page() {
    const auto too_wide = [&] { return table_width(columns()) > page_width; };
    const Columns all_measures = measures_;
    while (too_wide() && drop_a_measure()) continue;
    std::vector<std::string> dropped;
    for (; too_wide() && !spare_settings_.empty(); spare_settings_.pop_back()) {
      const std::string& title = spare_settings_.back().title;
      if (std::erase_if(rivals_, [&](const Column& column) { return column.title == title; }) > 0)
        dropped.push_back(title);
    }
    measures_ = all_measures;
    while (too_wide() && drop_a_measure()) continue;
    return dropped.empty() ? "" : wrapped("--format json or csv also has the settings " + join(dropped, ", ") + ".", 0);
  }

  bool drop_a_measure() {
    for (const char* title : {"reduced", "algbw", "sent", "received", "block", "time"})
      if (std::erase_if(measures_, [&](const Column& c) { return c.title == title && !c.caption.empty(); }) > 0)
        return true;
    return std::erase_if(measures_, [](const Column& c) { return c.title == "computing"; }) > 0;
  }

  const std::string& case_of(size_t row) const { return case_names_[row]; }

  // Marks the winners, refers the rows without a time to a note, and returns the notes.
  std::string mark_rows() {
    std::map<std::string, std::vector<double>> times;
    for (size_t row = 0; row < results_.size(); ++row)
      if (results_[row].contains("time_s")) times[case_of(row)].push_back(results_[row]["time_s"]);
    has_rivals_ = std::ranges::any_of(times, [](const auto& entry) { return entry.second.size() > 1; });

    std::vector<std::string> reasons;
    for (size_t row = 0; row < results_.size(); ++row) {
      const Json& result = results_[row];
      std::string& cell = measures_[0].cells[row];
      if (result.contains("time_s")) {
        if (has_rivals_) cell += result["time_s"] <= std::ranges::min(times[case_of(row)]) * (1 + 1e-9) ? " *" : "  ";
        continue;
      }
      const char* kind = result.contains("skipped") ? "skipped" : "error";
      const size_t index = std::ranges::find(reasons, result[kind].get<std::string>()) - reasons.begin();
      if (index == reasons.size()) reasons.push_back(result[kind]);
      cell = fmt::format("{} [{}]", kind, index + 1);
    }
    std::string notes = has_rivals_ ? legend() : "";
    for (size_t i = 0; i < reasons.size(); ++i) notes += wrapped(fmt::format("[{}] {}", i + 1, reasons[i]), 4);
    return notes;
  }

  std::string legend() const {
    const bool shows_imbalance = measures_.back().caption == "imbalance";
    return fmt::format("* the fastest of its group.{}\n",
                       shows_imbalance ? " Imbalance is the maximum over the mean." : "");
  }

  Columns columns() const {
    Columns shown = cases_;
    for (const Columns* more : {&rivals_, &measures_}) shown.insert(shown.end(), more->begin(), more->end());
    return shown;
  }

  std::string row_heading(size_t row) const {
    std::vector<std::string> labels;
    for (const Columns* columns : {&cases_, &rivals_})
      for (const Column& column : *columns)
        if (!column.cells[row].empty()) labels.push_back(column.title + " " + column.cells[row]);
    return labels.empty() ? "" : "\n" + wrapped("== " + join(labels, ", "), 3);
  }

  const Json& results_;
  Columns all_;             ///< not yet placed
  Columns cases_;           ///< what was asked
  Columns rivals_;          ///< who answers
  Columns measures_;        ///< how well; the time is first
  Columns spare_settings_;  ///< that were not swept, those that fewest rows have last
  std::vector<std::string> constants_;
  std::vector<std::string> case_names_;
  bool has_rivals_ = false;
};

}  // namespace

std::string results_table(const Json& results) { return results.empty() ? "" : Table(results).text(); }

}  // namespace collsim
