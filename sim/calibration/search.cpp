#include "calibration/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace collsim {
namespace {

constexpr int most_rounds = 10;
constexpr int steps_per_round = 4;
// A relative change below this is rounding.
constexpr double imperceptible = 1e-7;

bool is_felt(double ratio, double before) { return std::abs(ratio / before - 1) > imperceptible; }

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

}  // namespace

DialSearch::DialSearch(const Trials& trials, std::vector<Dial> dials)
    : trials_(trials),
      estimator_(trials),
      dials_(std::move(dials)),
      is_released_(dials_.size()),
      dependents_(dials_.size()),
      slopes_(dials_.size(), std::vector<double>(trials.rows().size())) {
  for (const Dial& dial : dials_) state_.positions.push_back(dial.start);
  state_.ratios = ratios_of(estimator_.anchor(values()));
  survey();
}

// A row that does not feel a dial at its bounds never will. Except for thresholds, a family's rows are alike in that.
void DialSearch::survey() {
  const std::vector<Trials::Row>& rows = trials_.rows();
  std::vector<Trial> probes;
  for (size_t dial = 0; dial < dials_.size(); ++dial) {
    const bool is_threshold = dials_[dial].effect == Effect::threshold;
    const bool is_at_slowest = dials_[dial].start == dials_[dial].slowest;
    const std::vector<size_t> asked = is_threshold ? trials_.every_row() : representatives(rows);
    probes.push_back(trial_moving(dial, dials_[dial].slowest, asked));
    probes.push_back(
        trial_moving(dial, dials_[dial].fastest, is_threshold || is_at_slowest ? asked : std::vector<size_t>()));
  }
  const std::vector<std::vector<Seconds>> times = estimator_.run(probes);
  for (size_t dial = 0; dial < dials_.size(); ++dial) {
    const auto kin = [&](size_t row) { return dials_[dial].effect == Effect::threshold ? row : rows[row].family; };
    std::set<size_t> feeling;
    for (const size_t probe : {2 * dial, 2 * dial + 1})
      for (size_t i = 0; i < times[probe].size(); ++i)
        if (const size_t row = probes[probe].rows[i]; is_felt(ratio_of(row, times[probe][i]), state_.ratios[row]))
          feeling.insert(kin(row));
    for (size_t row = 0; row < rows.size(); ++row)
      if (feeling.contains(kin(row))) dependents_[dial].push_back(row);
  }
}

bool DialSearch::run_round() {
  const double before = loss();
  const auto has_gained = [&] { return before - loss() > 2e-4 + 0.01 * before; };
  measure_slopes();
  descend();
  if (round_ == 0 || !has_gained())
    for (size_t dial = 0; dial < dials_.size(); ++dial)
      if (std::ranges::all_of(slopes_[dial], [](double slope) { return slope == 0; })) scan(dial);
  if (!estimator_.is_exact()) state_.ratios = ratios_of(estimator_.anchor(values()));
  ++round_;
  return round_ < most_rounds && (has_gained() || round_ == 1);
}

// Long steps at first, which see a limit before it binds.
void DialSearch::measure_slopes() {
  constexpr double slight = 0.005;
  const double step = std::max(0.3 / (1 + round_), 0.05);
  std::vector<Trial> probes;
  probes.reserve(dials_.size());
  for (size_t dial = 0; dial < dials_.size(); ++dial) {
    std::vector<size_t> rows = dependents_[dial];
    // A slope that is slight, but not flat, is not worth measuring again.
    std::erase_if(rows, [&](size_t row) {
      return dials_[dial].effect == Effect::threshold || (slopes_[dial][row] > 0 && elasticity(dial, row) < slight);
    });
    probes.push_back(trial_moving(dial, state_.positions[dial] + step, std::move(rows)));
  }
  const std::vector<std::vector<Seconds>> times = estimator_.run(probes);
  for (size_t dial = 0; dial < dials_.size(); ++dial)
    for (size_t i = 0; i < times[dial].size(); ++i) {
      const size_t row = probes[dial].rows[i];
      const double ratio = ratio_of(row, times[dial][i]);
      const double change = std::exp(state_.positions[dial]) * std::expm1(step);
      slopes_[dial][row] = is_felt(ratio, state_.ratios[row]) ? (ratio - state_.ratios[row]) / change : 0;
    }
}

void DialSearch::descend() {
  radius_ = std::max(radius_, 0.2);
  for (int step = 0; step < steps_per_round; ++step) {
    FitState next = proposal();
    const double promised = loss() - fit_loss(dials_, next);
    if (promised < 5e-5) return;
    next.ratios = ratios_of(estimator_.run({{values_at(next.positions), trials_.every_row()}})[0]);
    const double kept = (loss() - fit_loss(dials_, next)) / promised;
    double length = 0;
    for (size_t dial = 0; dial < dials_.size(); ++dial)
      length = std::max(length, std::min(radius_, std::abs(next.positions[dial] - state_.positions[dial])));
    if (kept < 0.25) radius_ = length / 3;
    if (kept > 0.75) radius_ = std::max(radius_, std::min(2 * length, 2.0));
    if (kept > 0) state_ = std::move(next);
  }
}

// Slopes say nothing of a threshold, or of a limit that does not bind yet, so these are tried by doubling.
void DialSearch::scan(size_t dial) {
  if (dependents_[dial].empty()) return;
  const Dial& scanned = dials_[dial];
  const bool is_threshold = scanned.effect == Effect::threshold;
  const double stride = std::log(2);
  const double first = is_threshold ? scanned.fastest : state_.positions[dial] + stride;
  for (int step = 0; first + step * stride < scanned.slowest + imperceptible; ++step) {
    FitState next = state_moving(dial, std::min(first + step * stride, scanned.slowest));
    const double harm = fit_loss(dials_, next) - loss();
    if (harm < 0) state_ = std::move(next);
    if (harm > 0.003 && !is_threshold) return;
  }
}

void DialSearch::release_idle_dials() {
  // Thresholds go last, since one is idle when the cost that it switches is gone.
  for (const bool thresholds : {false, true})
    for (size_t dial = 0; dial < dials_.size(); ++dial) {
      const bool has_moved = std::abs(state_.positions[dial] - dials_[dial].start) > 0.03;
      const bool is_settled = dials_[dial].has_value && has_moved && is_determined(dial);
      if (!is_settled && thresholds == (dials_[dial].effect == Effect::threshold)) try_without(dial);
    }
  descend();
}

// A cost that the base does without must earn a tenth of a point, beyond what the other dials can make up for.
void DialSearch::try_without(size_t dial) {
  const bool is_new = !dials_[dial].has_value;
  const double allowed = loss() + (is_new ? 1e-3 : 2e-4);
  const FitState kept = state_;
  is_released_[dial] = true;
  if (!is_new && state_.positions[dial] == dials_[dial].start) return;
  state_ = state_moving(dial, dials_[dial].start);
  radius_ = 1;
  if (is_new && loss() > allowed && fit_loss(dials_, proposal()) < allowed + 0.005) descend();
  if (loss() <= allowed) return;
  is_released_[dial] = false;
  state_ = kept;
}

FitState DialSearch::proposal() const {
  Slopes slopes = slopes_;
  for (size_t dial = 0; dial < dials_.size(); ++dial)
    if (is_released_[dial]) std::ranges::fill(slopes[dial], 0);
  return best_if_linear(dials_, state_, slopes, radius_);
}

// With errors of a few percent in each row, this much fixes a value to within about a third.
bool DialSearch::is_determined(size_t dial) const {
  if (dials_[dial].effect == Effect::threshold) return !dependents_[dial].empty();
  double squares = 0;
  for (const size_t row : dependents_[dial]) squares += std::pow(elasticity(dial, row), 2);
  return std::sqrt(squares) > 0.1;
}

bool DialSearch::is_held_back(size_t dial) const {
  constexpr double near = 1e-3;
  const double position = state_.positions[dial];
  const int outward = position > dials_[dial].slowest - near ? 1 : position < dials_[dial].fastest + near ? -1 : 0;
  FitState beyond = state_;
  for (const size_t row : dependents_[dial]) beyond.ratios[row] *= 1 + 0.1 * outward * elasticity(dial, row);
  return fit_loss(dials_, beyond) < loss() - 0.005;
}

double DialSearch::elasticity(size_t dial, size_t row) const {
  return slopes_[dial][row] * std::exp(state_.positions[dial]) / state_.ratios[row];
}

KeyValues DialSearch::values_at(const std::vector<double>& positions) const {
  KeyValues values;
  for (size_t dial = 0; dial < dials_.size(); ++dial)
    if (!is_released_[dial]) values.emplace_back(dials_[dial].key, dials_[dial].text_at(positions[dial]));
  return values;
}

Trial DialSearch::trial_moving(size_t dial, double position, std::vector<size_t> rows) const {
  std::vector<double> positions = state_.positions;
  positions[dial] = position;
  return {values_at(positions), std::move(rows)};
}

FitState DialSearch::state_moving(size_t dial, double position) const {
  const std::vector<size_t>& rows = dependents_[dial];
  const std::vector<Seconds> times = estimator_.run({trial_moving(dial, position, rows)})[0];
  FitState state = state_;
  state.positions[dial] = position;
  for (size_t i = 0; i < rows.size(); ++i) state.ratios[rows[i]] = ratio_of(rows[i], times[i]);
  return state;
}

std::vector<double> DialSearch::ratios_with(const KeyValues& values) const {
  return ratios_of(trials_.run({{values, trials_.every_row()}})[0]);
}

std::vector<double> DialSearch::ratios_of(const std::vector<Seconds>& times) const {
  std::vector<double> ratios(times.size());
  for (size_t row = 0; row < times.size(); ++row) ratios[row] = ratio_of(row, times[row]);
  return ratios;
}

}  // namespace collsim
