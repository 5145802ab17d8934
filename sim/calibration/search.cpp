#include "calibration/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace collsim {
namespace {

constexpr int most_rounds = 10;
constexpr int replays_per_descent = 4;
// These are costs, and so logarithms of odds.
constexpr double least_gain = 0.05;
// A cost that the base does without must earn this, beyond what the other variables can make up for.
constexpr double gain_for_new_cost = 2;
// A relative change below this is rounding.
constexpr double rounding_noise = 1e-7;

bool has_changed(double ratio, double before) { return std::abs(ratio / before - 1) > rounding_noise; }

// The smallest row and the largest of each family.
std::vector<size_t> representatives(const std::vector<Trials::Row>& rows) {
  std::map<size_t, std::pair<size_t, size_t>> ends;
  for (size_t row = 0; row < rows.size(); ++row) {
    auto& [smallest, largest] = ends.try_emplace(rows[row].family, row, row).first->second;
    if (rows[row].measured->size < rows[smallest].measured->size) smallest = row;
    if (rows[row].measured->size > rows[largest].measured->size) largest = row;
  }
  std::set<size_t> chosen;
  for (const auto& family : ends) chosen.insert({family.second.first, family.second.second});
  return {chosen.begin(), chosen.end()};
}

// A row that is far slower, beside the model, than the sizes before and after it was disturbed. Its error would spread
// to the rows that it is correlated with.
std::vector<size_t> without_spikes(const std::vector<Trials::Row>& rows, const std::vector<double>& ratios) {
  std::map<size_t, std::multimap<Bytes, size_t>> families;
  for (size_t row = 0; row < rows.size(); ++row) families[rows[row].family].emplace(rows[row].measured->size, row);
  std::set<size_t> steady;
  for (const auto& family : families) {
    const auto& members = family.second;
    for (auto one = members.begin(); one != members.end(); ++one) {
      std::vector<double> beside;
      if (one != members.begin()) beside.push_back(ratios[std::prev(one)->second]);
      if (std::next(one) != members.end()) beside.push_back(ratios[std::next(one)->second]);
      const double spike = beside.size() == 2 ? 2 : 4;
      if (beside.empty() || std::ranges::min(beside) <= spike * ratios[one->second]) steady.insert(one->second);
    }
  }
  return {steady.begin(), steady.end()};
}

}  // namespace

ParameterSearch::ParameterSearch(const Trials& trials, std::vector<FreeParameter> variables)
    : trials_(trials),
      estimator_(trials),
      inference_(trials.kinds(), {}),
      variables_(std::move(variables)),
      is_reset_(variables_.size()),
      dependents_(variables_.size()),
      slopes_(variables_.size(), std::vector<double>(trials.rows().size())) {
  for (const FreeParameter& variable : variables_) state_.positions.push_back(variable.start);
  state_.ratios = ratios_of(estimator_.set_baseline(values()));
  steady_rows_ = without_spikes(trials.rows(), state_.ratios);
  inference_ = Inference(trials.kinds(), steady_rows_);
  find_dependent_rows();
}

// A row that a variable does not change at its bounds is independent of it. Except for thresholds, a family's rows
// are alike in that.
void ParameterSearch::find_dependent_rows() {
  const std::vector<Trials::Row>& rows = trials_.rows();
  std::vector<Trial> probes;
  for (size_t variable = 0; variable < variables_.size(); ++variable) {
    const bool is_threshold = variables_[variable].effect == Effect::threshold;
    const bool is_at_slowest = variables_[variable].start == variables_[variable].slowest;
    const std::vector<size_t> asked = is_threshold ? trials_.every_row() : representatives(rows);
    probes.push_back(trial_moving(variable, variables_[variable].slowest, asked));
    probes.push_back(trial_moving(variable, variables_[variable].fastest,
                                  is_threshold || is_at_slowest ? asked : std::vector<size_t>()));
  }
  const std::vector<std::vector<Seconds>> times = estimator_.run(probes);
  for (size_t variable = 0; variable < variables_.size(); ++variable) {
    const auto group_of = [&](size_t row) {
      return variables_[variable].effect == Effect::threshold ? row : rows[row].family;
    };
    std::set<size_t> changed;
    for (const size_t probe : {2 * variable, 2 * variable + 1})
      for (size_t i = 0; i < times[probe].size(); ++i)
        if (const size_t row = probes[probe].rows[i]; has_changed(ratio_of(row, times[probe][i]), state_.ratios[row]))
          changed.insert(group_of(row));
    for (size_t row = 0; row < rows.size(); ++row)
      if (changed.contains(group_of(row))) dependents_[variable].push_back(row);
  }
}

bool ParameterSearch::run_round() {
  measure_slopes();
  if (round_ > 0) inference_.estimate_error(linearisation());
  const double before = cost(state_);
  const auto has_gained = [&] { return before - cost(state_) > 0.3 + 0.02 * before; };
  descend();
  if (round_ == 0 || !has_gained())
    for (size_t variable = 0; variable < variables_.size(); ++variable)
      if (std::ranges::all_of(slopes_[variable], [](double slope) { return slope == 0; })) scan(variable);
  if (!estimator_.is_exact()) state_.ratios = ratios_of(estimator_.set_baseline(values()));
  ++round_;
  return round_ < most_rounds && (has_gained() || round_ == 1);
}

// Long steps at first, which see a limit before it binds.
void ParameterSearch::measure_slopes() {
  constexpr double slight = 0.005;
  const double step = std::max(0.3 / (1 + round_), 0.05);
  std::vector<Trial> probes;
  probes.reserve(variables_.size());
  for (size_t variable = 0; variable < variables_.size(); ++variable) {
    std::vector<size_t> rows = dependents_[variable];
    // A slope that is slight, but not flat, is not worth measuring again.
    std::erase_if(rows, [&](size_t row) {
      return variables_[variable].effect == Effect::threshold ||
             (slopes_[variable][row] > 0 && elasticity(variable, row) < slight);
    });
    probes.push_back(trial_moving(variable, state_.positions[variable] + step, std::move(rows)));
  }
  const std::vector<std::vector<Seconds>> times = estimator_.run(probes);
  for (size_t variable = 0; variable < variables_.size(); ++variable)
    for (size_t i = 0; i < times[variable].size(); ++i) {
      const size_t row = probes[variable].rows[i];
      const double ratio = ratio_of(row, times[variable][i]);
      const double change = std::exp(state_.positions[variable]) * std::expm1(step);
      slopes_[variable][row] = has_changed(ratio, state_.ratios[row]) ? (ratio - state_.ratios[row]) / change : 0;
    }
}

// A step that a replay does not bear out is shortened.
void ParameterSearch::descend() {
  FitState next = proposal(inference_);
  for (int replay = 0; replay < replays_per_descent && cost(next) < cost(state_) - least_gain; ++replay) {
    next.ratios = ratios_of(estimator_.run({{values_at(next.positions), trials_.every_row()}})[0]);
    if (cost(next) < cost(state_)) {
      state_ = std::move(next);
      next = proposal(inference_);
    } else {
      for (size_t i = 0; i < variables_.size(); ++i)
        next.positions[i] = std::lerp(state_.positions[i], next.positions[i], 0.4);
      next = linearisation().at(next.positions);
    }
  }
}

// Slopes say nothing of a threshold, or of a limit that does not bind yet, so these are tried by doubling.
void ParameterSearch::scan(size_t variable) {
  if (dependents_[variable].empty()) return;
  const FreeParameter& scanned = variables_[variable];
  const bool is_threshold = scanned.effect == Effect::threshold;
  const double stride = std::log(2);
  const double first = is_threshold ? scanned.fastest : state_.positions[variable] + stride;
  for (int step = 0; first + step * stride < scanned.slowest + rounding_noise; ++step) {
    FitState next = state_moving(variable, std::min(first + step * stride, scanned.slowest));
    const double increase = cost(next) - cost(state_);
    if (increase < 0) state_ = std::move(next);
    if (increase > 10 && !is_threshold) return;
  }
}

void ParameterSearch::reset_idle_variables() {
  // Thresholds go last, since one is idle when the cost that it switches is gone.
  for (const bool thresholds : {false, true})
    for (size_t variable = 0; variable < variables_.size(); ++variable) {
      const bool has_moved = std::abs(state_.positions[variable] - variables_[variable].start) > 0.03;
      const bool is_settled = variables_[variable].has_value && has_moved && is_determined(variable);
      if (!is_settled && thresholds == (variables_[variable].effect == Effect::threshold))
        try_without(variable, variables_[variable].has_value ? least_gain : gain_for_new_cost);
    }
  descend();
}

bool ParameterSearch::try_without(size_t variable, double gain) {
  const FreeParameter& reset = variables_[variable];
  const double allowed = cost(state_) + gain;
  const FitState kept = state_;
  is_reset_[variable] = true;
  if (!reset.has_value || state_.positions[variable] != reset.start) state_ = state_moving(variable, reset.start);
  if (gain > least_gain && cost(state_) > allowed && cost(proposal(inference_)) < allowed + gain) descend();
  if (cost(state_) <= allowed) return true;
  is_reset_[variable] = false;
  state_ = kept;
  return false;
}

FitState ParameterSearch::proposal(const Inference& inference) const {
  Matrix slopes = slopes_;
  for (size_t variable = 0; variable < variables_.size(); ++variable)
    if (is_reset_[variable]) std::ranges::fill(slopes[variable], 0);
  return inference.mode({variables_, state_, slopes});
}

std::vector<double> ParameterSearch::ratios_if_fitted_on(const std::vector<size_t>& rows) const {
  Inference inference(trials_.kinds(), rows);
  inference.estimate_error(linearisation());
  return ratios_of(estimator_.run({{values_at(proposal(inference).positions), trials_.every_row()}})[0]);
}

// With errors of a few percent in each row, this much fixes a value to within about a third.
bool ParameterSearch::is_determined(size_t variable) const {
  if (variables_[variable].effect == Effect::threshold) return !dependents_[variable].empty();
  double squares = 0;
  for (const size_t row : dependents_[variable]) squares += std::pow(elasticity(variable, row), 2);
  return std::sqrt(squares) > 0.1;
}

bool ParameterSearch::is_bound_active(size_t variable) const {
  constexpr double near = 1e-3;
  const double position = state_.positions[variable];
  const int outward = position > variables_[variable].slowest - near   ? 1
                      : position < variables_[variable].fastest + near ? -1
                                                                       : 0;
  FitState beyond = state_;
  for (const size_t row : dependents_[variable]) beyond.ratios[row] *= 1 + 0.1 * outward * elasticity(variable, row);
  return cost(beyond) < cost(state_) - 1;
}

double ParameterSearch::elasticity(size_t variable, size_t row) const {
  return slopes_[variable][row] * std::exp(state_.positions[variable]) / state_.ratios[row];
}

KeyValues ParameterSearch::values_at(const std::vector<double>& positions) const {
  KeyValues values;
  for (size_t variable = 0; variable < variables_.size(); ++variable)
    if (!is_reset_[variable])
      values.emplace_back(variables_[variable].key, variables_[variable].text_at(positions[variable]));
  return values;
}

Trial ParameterSearch::trial_moving(size_t variable, double position, std::vector<size_t> rows) const {
  std::vector<double> positions = state_.positions;
  positions[variable] = position;
  return {values_at(positions), std::move(rows)};
}

FitState ParameterSearch::state_moving(size_t variable, double position) const {
  const std::vector<size_t>& rows = dependents_[variable];
  const std::vector<Seconds> times = estimator_.run({trial_moving(variable, position, rows)})[0];
  FitState state = state_;
  state.positions[variable] = position;
  for (size_t i = 0; i < rows.size(); ++i) state.ratios[rows[i]] = ratio_of(rows[i], times[i]);
  return state;
}

std::vector<double> ParameterSearch::ratios_with(const KeyValues& values) const {
  return ratios_of(trials_.run({{values, trials_.every_row()}})[0]);
}

std::vector<double> ParameterSearch::ratios_of(const std::vector<Seconds>& times) const {
  std::vector<double> ratios(times.size());
  for (size_t row = 0; row < times.size(); ++row) ratios[row] = ratio_of(row, times[row]);
  return ratios;
}

}  // namespace collsim
