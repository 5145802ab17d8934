#include "tuning/score.hpp"

#include "calibration/comparison.hpp"
#include "tuning/thresholds.hpp"

namespace collsim {
namespace {

using RowsBySize = std::map<Bytes, std::vector<Measurement>>;

RowsBySize comparable_rows(const MeasuredProblem& problem) {
  RowsBySize by_size;
  for (const MeasuredCurve& curve : problem.curves)
    for (const auto& [size, row] : curve) by_size[size].push_back(row);
  std::erase_if(by_size, [](const auto& entry) { return entry.second.size() < 2; });
  return by_size;
}

std::string label_of(const Request& point) {
  return point.settings.empty() ? point.algorithm : point.algorithm + " " + to_string(point.settings);
}

std::optional<Seconds> time_of_selectors_choice(const std::vector<Measurement>& rows) {
  const Result choice = simulate(selector_for(rows[0].point), {.check = false, .replay = false});
  const auto is_chosen = [&](const auto& given) { return std::ranges::count(choice.settings, given) > 0; };
  for (const Measurement& row : rows)
    if (choice.selected == row.point.algorithm && std::ranges::all_of(row.point.settings, is_chosen)) return row.time;
  return std::nullopt;
}

// `prediction` moves past those of the problem's rows.
Score score_problem(const MeasuredProblem& problem, std::vector<Result>::const_iterator& prediction) {
  std::vector<ScoredSize> sizes;
  for (const auto& [size, rows] : comparable_rows(problem)) {
    const Measurement* chosen = nullptr;
    Seconds least = never;
    for (const Measurement& row : rows) {
      const Result& result = *prediction++;
      if (has_failed(result)) throw InputError(result.cause);
      if (const Seconds time = result.time.value_or(never); time < least)
        std::tie(chosen, least) = std::pair(&row, time);
    }
    if (!chosen) continue;
    const Measurement& best = *std::ranges::min_element(rows, {}, &Measurement::time);
    const MeasuredCurve& defaults = problem.default_curve;
    sizes.push_back({size, label_of(best.point), label_of(chosen->point), best.time, chosen->time,
                     defaults.contains(size) ? defaults.at(size).time : time_of_selectors_choice(rows)});
  }
  return score_of(sizes);
}

}  // namespace

std::vector<Score> score_choices(const std::vector<MeasuredProblem>& problems, const SweepOptions& options) {
  std::vector<Measurement> all_rows;
  for (const MeasuredProblem& problem : problems)
    for (const auto& [size, rows] : comparable_rows(problem)) all_rows.insert(all_rows.end(), rows.begin(), rows.end());
  const std::vector<Result> predictions = predict(all_rows, options);
  auto next = predictions.begin();
  std::vector<Score> scores;
  scores.reserve(problems.size());
  for (const MeasuredProblem& problem : problems) scores.push_back(score_problem(problem, next));
  return scores;
}

Score score_of(const std::vector<ScoredSize>& sizes) {
  Score score{.sizes = sizes};
  const auto count = static_cast<double>(sizes.size());
  const auto known = std::ranges::count_if(sizes, [](const ScoredSize& at) { return at.library_time.has_value(); });
  for (const ScoredSize& at : sizes) {
    score.ours += (at.chosen_time / at.best_time - 1) / count;
    score.ours_against_all += (at.chosen_time / std::min(at.best_time, at.library_time.value_or(never)) - 1) / count;
    if (at.library_time)
      score.library = score.library.value_or(0) + (*at.library_time / at.best_time - 1) / static_cast<double>(known);
  }
  return score;
}

}  // namespace collsim
