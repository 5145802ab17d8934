#include "report/result_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/fields.hpp"
#include "report/ranges.hpp"
#include "report/training.hpp"

namespace collsim {
namespace {

// Skipped rows have no value, and are no reason to keep a column.
std::optional<std::string> only_value(const Column& column) {
  std::string value;
  for (const std::string& cell : column.cells) {
    if (!cell.empty() && !value.empty() && cell != value) return std::nullopt;
    if (!cell.empty()) value = cell;
  }
  return value;
}

bool is_blank(const Column& column) { return only_value(column) == ""; }

bool repeats(const Column& column, const Column& other) {
  return std::ranges::equal(column.cells, other.cells,
                            [](const std::string& own, const std::string& cell) { return own.empty() || own == cell; });
}

// A column for each name in the results' `swept` or `settings`, in the order of first appearance.
template <class Entries>
std::vector<Column> named_columns(const std::vector<Result>& results, Entries Result::*entries) {
  std::vector<Column> columns;
  for (size_t row = 0; row < results.size(); ++row)
    for (const auto& [name, value] : results[row].*entries) {
      auto column = std::ranges::find(columns, name, &Column::title);
      if (column == columns.end()) column = columns.insert(column, {name, std::vector<std::string>(results.size())});
      const Cell cell = cell_of(value);
      column->cells[row] = cell.text;
      column->is_number = column->is_number || cell.is_number;
    }
  return columns;
}

bool has_column(const std::vector<Column>& columns, const std::string& title) {
  return std::ranges::count(columns, title, &Column::title) > 0;
}

// Whether a field of the result shows what a swept key of that name came to.
bool has_own_field(const std::string& key) {
  return std::ranges::any_of(std::array{"platform", "collective", "nodes", "ranks", "size", "count", "library",
                                        "schedule", "summa.grid", "summa.tiles", "summa.tile_size"},
                             [&](const char* field) { return same_name(key, field); });
}

bool has_own_figures(const Result& result) {
  return result.summa || result.workload || result.training || result.dcn_stall || !result.steps.empty();
}

class ColumnChooser {
 public:
  explicit ColumnChooser(const std::vector<Result>& results) : results_(results) {}

  ResultColumns choose() {
    choose_job();
    choose_swept();
    choose_training();
    choose_algorithm();
    choose_timing();
    choose_measures();
    return chosen_;
  }

 private:
  bool is_swept(const std::string& key) const { return has_column(swept_, key); }

  Column column(const std::string& title, auto field, const std::string& caption = "") const {
    return column_of(results_, title, field, caption);
  }
  // Of a field that only a replay sets.
  Column replayed(const std::string& title, auto field, const std::string& caption = "") const {
    const auto if_timed = [](const Result& result) { return result.time ? &result : nullptr; };
    return column_of_part(results_, title, if_timed, field, caption);
  }
  Column bandwidth(const std::string& title, std::optional<Rate> Result::*field) const {
    const auto cell = [&](const Result& result) {
      const std::optional<Rate>& rate = result.*field;
      if (!rate || !result.time_low) return cell_of(rate);
      return Cell{fmt::format("{:g}", rounded_by_range(*rate / gigabytes_per_second(1), result)), true};
    };
    return column(title, cell, "GB/s");
  }
  Column summa(const std::string& title, auto field, const std::string& caption = "") const {
    return column_of_part(results_, title, &Result::summa, field, caption);
  }

  // A column with one value is stated once, above the table.
  void place(const Column& column, std::vector<Column>& into) {
    const std::optional<std::string> value = only_value(column);
    if (!value)
      into.push_back(column);
    else if (!value->empty())
      chosen_.constants.push_back(column.title + " " + *value);
  }
  // For a key, to be left out is a value too.
  void place_key(const Column& column, std::vector<Column>& into) {
    if (std::ranges::count(column.cells, "") > 0 && !is_blank(column))
      into.push_back(column);
    else
      place(column, into);
  }

  void choose_job() {
    const Column nodes = column("nodes", &Result::nodes);
    const Column ranks = column("ranks", &Result::ranks);
    const Column size = column("size", &Result::size);
    const Column grid = summa("grid", &SummaFigures::grid);
    // A program has no size of its own, but its steps may take the scenario's.
    for (const char* key : {"size", "count"})
      if (is_blank(size) && is_swept(key)) place_key(*std::ranges::find(swept_, key, &Column::title), chosen_.job);
    place(column("platform", &Result::platform), chosen_.job);
    place(column("collective", &Result::collective), chosen_.job);
    if (is_blank(grid) || !is_swept("summa.grid") || is_swept("ranks") || is_swept("nodes")) {
      if (!repeats(nodes, ranks)) place(nodes, chosen_.job);
      place(ranks, chosen_.job);
    }
    place(is_swept("count") && !is_swept("size") ? column("count", &Result::count) : size, chosen_.job);
    for (const Column& part :
         {grid, summa("tiles", &SummaFigures::tiles), summa("tile_size", &SummaFigures::tile_size)})
      place(part, chosen_.job);
  }

  void choose_swept() {
    constexpr std::string_view of_algorithm = "algorithm.";
    constexpr std::string_view of_product = "summa.";
    for (const Column& swept : swept_) {
      const std::string& key = swept.title;
      if (key.starts_with(of_algorithm) && !has_column(settings_, key.substr(of_algorithm.size())))
        place_key(swept, chosen_.method);
      if (key.starts_with("algorithm") || has_own_field(key)) continue;
      // A product's keys are told apart well enough without the name of their section.
      place_key({training_title(key.substr(key.starts_with(of_product) ? of_product.size() : 0)), swept.cells},
                chosen_.job);
    }
  }

  void choose_training() {
    if (!is_swept("training.model"))
      place(column_of_part(results_, "model", &Result::training, &TrainingFigures::model), chosen_.job);
    if (!is_swept("training.data_parallel") && results_.size() > 1)
      place(column_of_part(results_, "DP", &Result::training, &TrainingFigures::data_parallel), chosen_.job);
  }

  void choose_algorithm() {
    const Column algorithm = column("algorithm", &Result::algorithm);
    const Column selected = column("selected", &Result::selected);
    std::vector<Column> named;
    place(column("library", &Result::library), named);
    place(algorithm, named);
    if (!repeats(selected, algorithm)) place(selected, named);
    for (const Column& setting : settings_) {
      place_key(setting, named);
      if (!is_swept("algorithm." + setting.title)) chosen_.spare_settings.push_back(setting);
    }
    std::ranges::stable_sort(chosen_.spare_settings, {},
                             [](const Column& setting) { return std::ranges::count(setting.cells, ""); });
    chosen_.method.insert(chosen_.method.begin(), named.begin(), named.end());
  }

  void choose_timing() {
    const Column iterations = replayed("iterations", &Result::iterations);
    if (!is_swept("iterations") && only_value(iterations) != "1") place(iterations, chosen_.method);
    if (!is_swept("timing") && !times_the_last_rank()) place(replayed("timing", &Result::timing), chosen_.method);
    if (!is_swept("engine")) place(replayed("engine", &Result::engine), chosen_.method);
    place_key(column("thread blocks", &Result::thread_blocks), chosen_.method);
    place(column("verified", &Result::verified), chosen_.method);
  }

  bool times_the_last_rank() const {
    return std::ranges::all_of(results_, [](const Result& result) { return result.timing == Timing::max; });
  }

  void choose_measures() {
    chosen_.measures.push_back(column("time", time_cell));
    add_measure(column("range", range_cell));
    if (is_swept("timing") || !times_the_last_rank())
      add_measure(replayed(
          "delivery", [](const Result& result) { return Seconds(rounded_by_range(result.delivery.value(), result)); }));
    add_measure(bandwidth("algbw", &Result::algbw));
    add_measure(bandwidth("busbw", &Result::busbw));

    // The figures that one kind of work has take the place of the imbalances.
    add_measure(summa("computing", &SummaFigures::computing));
    add_measure(summa("exposed", &SummaFigures::exposed_communication));
    add_measure(summa("all", &SummaFigures::tile_transfers, "transfers"));
    add_measure(summa("surplus", &SummaFigures::surplus_transfers, "transfers"));
    add_measure(summa("extra hop", &SummaFigures::extra_hop_share));
    add_trace_measures();
    if (are_training_steps(results_))
      std::ranges::for_each(training_measures(results_), [&](const Column& one) { add_measure(one); });
    add_measure(column("stall", &Result::dcn_stall, "DCN"));
    if (std::ranges::none_of(results_, has_own_figures)) add_imbalances();
  }

  void add_imbalances() {
    std::vector<const Imbalance*> rows;
    rows.reserve(results_.size());
    for (const Result& result : results_) rows.push_back(result.time ? &result.imbalance : nullptr);
    std::ranges::copy(imbalance_columns(rows), std::back_inserter(chosen_.measures));
  }

  void add_trace_measures() {
    const auto add = [&](const char* title, auto field, const char* caption) {
      add_measure(column_of_part(results_, title, &Result::workload, field, caption));
    };
    add("transfer", &TraceFigures::simulated_transfer, "simulated");
    add("waiting", &TraceFigures::simulated_waiting, "simulated");
  }

  void add_measure(const Column& measure) {
    if (results_.size() > 1 && measure.is_zero())
      place(measure, chosen_.measures);
    else if (!is_blank(measure))
      chosen_.measures.push_back(measure);
  }

  const std::vector<Result>& results_;
  const std::vector<Column> swept_ = named_columns(results_, &Result::swept);
  const std::vector<Column> settings_ = named_columns(results_, &Result::settings);
  ResultColumns chosen_;
};

}  // namespace

std::vector<Column> imbalance_columns(const std::vector<const Imbalance*>& rows) {
  std::vector<Column> columns;
  for (const auto& [title, field] : {std::pair{"time", &Imbalance::time},
                                     {"sent", &Imbalance::sent},
                                     {"received", &Imbalance::received},
                                     {"reduced", &Imbalance::reduced},
                                     {"block", &Imbalance::block}}) {
    const Column column = column_of_part(rows, title, std::identity(), field, "imbalance");
    if (!column.holds_only(cell_of(1.0).text)) columns.push_back(column);
  }
  return columns;
}

ResultColumns result_columns(const std::vector<Result>& results) { return ColumnChooser(results).choose(); }

}  // namespace collsim
