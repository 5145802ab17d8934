#include "figures.hpp"

#include <fmt/core.h>

#include "calibration/comparison.hpp"
#include "tuning/score.hpp"

namespace collsim::validation {
namespace {

using Samples = std::vector<Sample>;
using Prediction = Seconds Sample::*;

Samples picked(Samples samples, const FigureSpec& spec) {
  std::erase_if(samples, [&](const Sample& sample) {
    const auto is_in_path = [&](const std::string& part) { return sample.row.where.file.find(part) != part.npos; };
    return (!spec.files.empty() && std::ranges::none_of(spec.files, is_in_path)) ||
           (spec.only && !sample.row.matches(*spec.only));
  });
  if (samples.empty()) throw InputError("no row counts towards '" + spec.name + "'");
  return samples;
}

void measure_error(const Samples& samples, Figure& figure) {
  const auto error = [&](Prediction time, double share) {
    std::vector<double> ratios;
    ratios.reserve(samples.size());
    for (const Sample& sample : samples) ratios.push_back(sample.*time / sample.row.time);
    return 100 * error_within(ratios, share);
  };
  figure.rows = samples.size();
  figure.before = error(&Sample::before, 0.5);
  figure.value = error(&Sample::after, 0.5);
  figure.remark = fmt::format("90th percentile {:.0f} %", error(&Sample::after, 0.9));
}

// To leave the choice to the library is a candidate too, as it is for `tune`.
Score score_by(const Samples& samples, Prediction prediction) {
  std::map<std::tuple<std::string, std::optional<int>, std::string, Bytes>, Samples> groups;
  for (const Sample& sample : samples) {
    const Request& point = sample.row.point;
    groups[{sample.row.where.file, point.job.ranks, to_string(point.given("platform")), sample.row.size}].push_back(
        sample);
  }
  std::vector<ScoredSize> sizes;
  for (const auto& [label, rows] : groups) {
    if (rows.size() < 2) continue;
    const auto is_default = [](const Sample& sample) { return sample.row.point.named_algorithm()->select != nullptr; };
    ScoredSize& scored = sizes.emplace_back(ScoredSize{.size = std::get<Bytes>(label)});
    scored.best_time = std::ranges::min(rows, {}, [](const Sample& sample) { return sample.row.time; }).row.time;
    // Where the library is simulated to take the fastest algorithm, a rule would force that one.
    scored.chosen_time = std::ranges::min(rows, {}, [&](const Sample& sample) {
                           return sample.*prediction * (is_default(sample) ? 1.02 : 1);
                         }).row.time;
    if (const auto by_default = std::ranges::find_if(rows, is_default); by_default != rows.end())
      scored.library_time = by_default->row.time;
  }
  return score_of(sizes);
}

void measure_choice(const Samples& samples, Figure& figure) {
  const Score score = score_by(samples, &Sample::after);
  if (score.sizes.empty()) throw InputError("'" + figure.name + "' needs tables with rival algorithms");
  figure.rows = score.sizes.size();
  figure.before = 100 * score_by(samples, &Sample::before).ours;
  figure.value = 100 * score.ours;
  if (score.library) figure.remark = fmt::format("the library's own choice: {:.1f} %", 100 * *score.library);
}

// The last two sizes between which the faster of two logs changes; zeros if it never does.
std::pair<Bytes, Bytes> crossover_of(const Samples& samples, const std::function<Seconds(const Sample&)>& time) {
  std::map<Bytes, std::vector<Seconds>> times;
  for (const Sample& sample : samples) times[sample.row.size].push_back(time(sample));
  std::pair<Bytes, Bytes> crossover;
  std::optional<std::pair<Bytes, bool>> last;
  for (const auto& [size, pair] : times) {
    if (pair.size() > 2) throw InputError("a crossover needs two rows of each size; narrow its 'only'");
    if (pair.size() < 2 || pair[0] == pair[1]) continue;
    if (last && last->second != (pair[0] < pair[1])) crossover = {last->first, size};
    last = {size, pair[0] < pair[1]};
  }
  return crossover;
}

void measure_crossover(const Samples& samples, Figure& figure) {
  const auto measured = crossover_of(samples, [](const Sample& sample) { return sample.row.time; });
  const auto after = crossover_of(samples, &Sample::after);
  if (measured.second == Bytes()) throw InputError("the logs of '" + figure.name + "' do not cross");
  const auto text = [](std::pair<Bytes, Bytes> sizes) {
    return sizes.second == Bytes() ? "none" : to_string(sizes.first) + " to " + to_string(sizes.second);
  };
  figure.rows = samples.size();
  figure.before = crossover_of(samples, &Sample::before) == measured ? 0 : 100;
  figure.value = after == measured ? 0 : 100;
  figure.remark = fmt::format("measured {}, simulated {}", text(measured), text(after));
}

}  // namespace

std::vector<Figure> figures_of(const Case& which, const Outcome& outcome) {
  std::vector<Figure> figures;
  figures.reserve(which.figures.size());
  for (const FigureSpec& spec : which.figures) {
    Figure& figure = figures.emplace_back(Figure{which.title, spec.name});
    figure.target = spec.target;
    if (spec.measure == Measure::error) measure_error(picked(outcome.held_out, spec), figure);
    if (spec.measure == Measure::choice) measure_choice(picked(outcome.held_out, spec), figure);
    if (spec.measure == Measure::crossover) measure_crossover(picked(outcome.fitted, spec), figure);
  }
  return figures;
}

}  // namespace collsim::validation
