#include "report/training.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "report/fields.hpp"
#include "report/step_tables.hpp"
#include "run/simulate.hpp"

namespace collsim {
namespace {

constexpr std::string_view training_section = "training.";

bool is_faster(const Result& one, const Result& other) { return one.time && (!other.time || one.time < other.time); }

Column numbers(Column column) {
  column.is_number = true;
  return column;
}

std::string share_text(Seconds part, Seconds whole) {
  return fmt::format("{:.1f}", whole > Seconds() ? 100 * (part / whole) : 0.0);
}

// `split_of` gives a row's TimeSplit, or null. A kind that never costs anything has no column.
template <class Rows, class SplitOf>
std::vector<Column> split_columns(const Rows& rows, SplitOf split_of) {
  const auto shares = [&](const std::string& title, const char* caption, auto part) {
    const auto text = [&](const TimeSplit& split) { return share_text(std::invoke(part, split), split.total()); };
    return numbers(column_of_part(rows, title, split_of, text, caption));
  };
  std::vector<Column> columns{shares("bubble", "%", &TimeSplit::bubble)};
  for (const Parallelism kind : all_values<Parallelism>())
    columns.push_back(
        shares(name_of(kind), "% exposed", [kind](const TimeSplit& split) { return split.exposed[kind]; }));
  return without_zeros(columns);
}

std::string stages_table(const std::vector<StageFigures>& stages) {
  std::vector<Column> columns{column_of(stages, "stage", [&](const auto& stage) { return &stage - stages.data(); }),
                              column_of(stages, "layers", &StageFigures::layers),
                              column_of(stages, "memory", &StageFigures::memory),
                              column_of(stages, "computing", &StageFigures::compute)};
  std::ranges::copy(split_columns(stages, [](const TimeSplit& stage) { return &stage; }), std::back_inserter(columns));
  return text_table(columns);
}

// The layout, and what else the sweep varies.
std::string layout_name(const Result& result) {
  std::string name = result.training->layout;
  for (const auto& [key, value] : result.swept)
    if (training_title(key) == key || key.ends_with(training_title(key)))
      name += fmt::format(", {} {}", training_title(key), value);
  return name;
}

Json split_json(const TimeSplit& split) {
  Json terms{{"computing", split.compute.value()}, {"bubble", split.bubble.value()}};
  for (const Parallelism kind : all_values<Parallelism>())
    terms["exposed " + name_of(kind)] = split.exposed[kind].value();
  return terms;
}

// Bars that are too thin to see join the one before them, if that is of their kind and ends in the same tick.
Json pipeline_json(const TrainingFigures& figures, Seconds end) {
  constexpr double fine_ticks = 4000;
  const auto tick = [&](Seconds time) { return end > Seconds() ? std::lround(time / end * fine_ticks) : 0; };
  Json bars = Json::array();
  std::map<std::pair<int, StageActivity::Kind>, size_t> latest;
  for (const StageActivity& activity : figures.activities) {
    const auto [known, is_new] = latest.try_emplace({activity.stage, activity.kind});
    const int64_t begin = tick(activity.begin);
    const int64_t finish = tick(activity.end);
    if (!is_new && finish - begin < 3 && bars[known->second][2] >= begin - 2) {
      bars[known->second][2] = finish;
      continue;
    }
    known->second = bars.size();
    bars.push_back({activity.stage, begin, finish, activity.kind, activity.microbatch.value_or(-1)});
  }
  return {{"stages", figures.stages.size()}, {"ticks", fine_ticks}, {"bars", bars}};
}

}  // namespace

bool are_training_steps(const std::vector<Result>& results) {
  return std::ranges::any_of(results, [](const Result& result) { return result.training.has_value(); });
}

std::vector<Result> ranked(std::vector<Result> results) {
  std::ranges::stable_sort(results, is_faster);
  return results;
}

std::string take_skipped(std::vector<Result>& results) {
  constexpr int most_listed = 12;
  const auto skipped = std::ranges::count(results, Status::skipped, &Result::status);
  if (skipped <= most_listed) return "";
  std::map<std::string, std::vector<std::string>> by_wording;
  for (const Result& result : results) {
    std::string wording = result.cause;
    std::erase_if(wording, [](char c) { return c >= '0' && c <= '9'; });
    if (result.status == Status::skipped) by_wording[wording].push_back(result.cause);
  }
  std::erase_if(results, [](const Result& result) { return result.status == Status::skipped; });
  std::string note = fmt::format("\n{} layouts are skipped; --format csv gives the reason for each.\n", skipped);
  for (const auto& [wording, causes] : by_wording)
    note += wrapped(fmt::format("{:>6} like: {}", causes.size(), causes[0]), 13);
  return note;
}

std::string training_title(const std::string& key) {
  static const std::map<std::string, std::string> short_titles{
      {"tensor_parallel", "TP"}, {"pipeline_parallel", "PP"},        {"context_parallel", "CP"},
      {"expert_parallel", "EP"}, {"virtual_stages", "VP"},           {"zero_stage", "ZeRO"},
      {"data_parallel", "DP"},   {"micro_batch_sequences", "micro"}, {"full_recomputation", "recomp"},
      {"sequence_length", "seq"}};
  if (!key.starts_with(training_section)) return key;
  const std::string own = key.substr(training_section.size());
  return short_titles.contains(own) ? short_titles.at(own) : own;
}

std::vector<Column> training_measures(const std::vector<Result>& results) {
  const auto mfu = [](const TrainingFigures& step) { return step.mfu ? fmt::format("{:.1f}", 100 * *step.mfu) : ""; };
  const auto memory = [](const TrainingFigures& step) {
    return fmt::format("{:.1f}", 1.0 * step.memory.value() / (1_GiB).value());
  };
  std::vector<Column> columns{numbers(column_of_part(results, "memory", &Result::training, memory, "GiB")),
                              numbers(column_of_part(results, "MFU", &Result::training, mfu, "%"))};
  const auto split_of = [](const Result& result) -> const TimeSplit* {
    return result.training ? &*result.training : nullptr;
  };
  std::ranges::copy(split_columns(results, split_of), std::back_inserter(columns));
  return columns;
}

std::string training_tables(const Result& result) {
  const TrainingFigures& figures = result.training.value();
  std::string text = "\n" + figures.layout;
  if (figures.tokens_per_second) text += fmt::format(": {:.0f} tokens/s", *figures.tokens_per_second);
  text += "\n";
  if (!result.steps.empty()) text += "\n" + calls_table(result.steps);
  if (!figures.stages.empty()) text += "\n" + stages_table(figures.stages);
  return text;
}

TrainingFigures traced_training(const Request& point) {
  return simulate(point, {.check = false, .trace = true}).require_done().training.value();
}

Json training_pictures(const std::vector<Request>& points, const std::vector<Result>& results, Json& notes) {
  constexpr size_t most_layouts = 40;
  constexpr size_t most_pipelines = 8;
  constexpr size_t most_bars = 150'000;
  std::vector<size_t> order;
  for (size_t point = 0; point < results.size(); ++point)
    if (results[point].training) order.push_back(point);
  std::ranges::stable_sort(order, is_faster, [&](size_t point) -> const Result& { return results[point]; });
  order.resize(std::min(order.size(), most_layouts));

  Json layouts = Json::array();
  size_t bars = 0;
  size_t drawn = 0;
  for (const size_t point : order) {
    const Result& result = results[point];
    const TrainingFigures& figures = result.training.value();
    const Seconds time = result.time.value();
    Json& layout = layouts.emplace_back(
        Json{{"point", point},
             {"name", layout_name(result)},
             {"title", fmt::format("{} on {} GPUs, platform {}", figures.model, result.ranks.value(), result.platform)},
             {"time", time.value()},
             {"terms_s", split_json(figures)}});
    if (layouts.size() > most_pipelines) continue;
    Json pipeline = pipeline_json(traced_training(points[point]), time);
    if (bars + pipeline["bars"].size() > most_bars) continue;
    bars += pipeline["bars"].size();
    ++drawn;
    layout["pipeline"] = std::move(pipeline);
  }
  if (drawn < results.size())
    notes.push_back(
        fmt::format("Of {} layouts, {} gave no time. This page shows the fastest {}, and {} of their pipelines.",
                    results.size(), std::ranges::count(results, false, &Result::is_done), order.size(), drawn));
  return {{"kinds", all_names<StageActivity::Kind>()}, {"layouts", layouts}};
}

}  // namespace collsim
