#include "report/result_columns.hpp"

#include <nlohmann/json.hpp>
#include <optional>

#include "core/names.hpp"
#include "report/fields.hpp"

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

class Chooser {
 public:
  explicit Chooser(const Json& results) : results_(results) {
    Json summaries = Json::array();
    for (const Json& result : results) {
      Json& summary = summaries.emplace_back();
      for (const auto& field : result.items())
        if (!field.value().is_array()) summary[field.key()] = field.value();
    }
    all_ = readable_columns(summaries);
  }

  ResultColumns choose() {
    choose_cases();
    choose_rivals();
    choose_measures();
    return chosen_;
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
        chosen_.constants.push_back(
            join({column.caption, column.title, *value}, " ").substr(column.caption.empty() ? 1 : 0));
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
      if (!has_size) place(take(key), chosen_.cases, true);
    take(by_count ? "size_bytes" : "count");
    for (const char* field : {"platform", "collective", "nodes", "ranks", "size_bytes", "count", "summa.grid",
                              "summa.tiles", "summa.tile_size"})
      place(take(field), chosen_.cases, false);
    for (const Column& column : take("swept.")) {
      const std::string key = column.title.substr(6);
      const bool has_field =
          std::ranges::any_of(std::array{"platform", "collective", "nodes", "ranks", "size", "count", "library",
                                         "schedule", "summa.grid", "summa.tiles", "summa.tile_size"},
                              [&](const char* field) { return same_name(key, field); });
      if (!has_field && !key.starts_with("algorithm")) place({column}, chosen_.cases, true);
      if (key.starts_with("algorithm.") && !find("settings." + key.substr(10))) place({column}, chosen_.rivals, true);
      if (!has_field && key != "algorithm") take(key);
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
        chosen_.spare_settings.push_back(retitled(column));
    }
    std::ranges::stable_sort(chosen_.spare_settings, {},
                             [](const Column& column) { return std::ranges::count(column.cells, ""); });
    chosen_.rivals.insert(chosen_.rivals.begin(), named.begin(), named.end());
  }

  void choose_measures() {
    if (const Column* iterations = find("iterations"); iterations && only_value(*iterations) == "1") take("iterations");
    if (const Column* timing = find("timing"); timing && only_value(*timing) == "max") {
      take("timing");
      take("delivery_s");
    }
    for (const char* field : {"iterations", "timing", "engine", "verified"}) place(take(field), chosen_.rivals, false);
    if (!find("time_s")) all_.push_back({"time_s", std::vector<std::string>(results_.size())});
    for (const char* field : {"time_s", "delivery_s", "algbw_GBps", "busbw_GBps"}) add_measures(field);
    const size_t common = chosen_.measures.size();
    for (const OwnFigure& figure : own_figures)
      for (const Column& column : take(figure.field))
        if (only_value(column) != "") chosen_.measures.push_back({figure.title, column.cells, true, figure.caption});
    if (chosen_.measures.size() == common && !results_[0].contains("steps")) add_measures("imbalance.");
  }

  void add_measures(std::string_view field) {
    for (const Column& column : take(field))
      if (column.title == "time_s" || only_value(column) != "") chosen_.measures.push_back(retitled(column));
  }

  const Json& results_;
  Columns all_;  ///< not yet placed
  ResultColumns chosen_;
};

}  // namespace

ResultColumns result_columns(const Json& results) { return Chooser(results).choose(); }

}  // namespace collsim
