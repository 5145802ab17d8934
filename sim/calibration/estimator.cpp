#include "calibration/estimator.hpp"

#include <cmath>
#include <set>

namespace collsim {

Estimator::Estimator(const Trials& trials) : trials_(trials), neighbours_(trials.rows().size()) {
  const std::vector<Trials::Row>& rows = trials.rows();
  std::map<size_t, std::vector<size_t>> families;
  for (size_t row = 0; row < rows.size(); ++row) families[rows[row].family].push_back(row);
  for (auto& family : families) {
    std::vector<size_t>& members = family.second;
    std::ranges::stable_sort(members, {}, [&](size_t row) { return rows[row].measured->size; });
    const size_t stride = rows[members[0]].stride;
    const size_t last = members.size() - 1;
    const size_t gaps = std::max<size_t>(1, (last + stride - 1) / stride);
    for (size_t gap = 0; gap < gaps; ++gap) {
      const size_t below = last * gap / gaps;
      const size_t above = last * (gap + 1) / gaps;
      for (size_t i = below + 1; i < above; ++i)
        neighbours_[members[i]] = {members[below], members[above],
                                   static_cast<double>(i - below) / static_cast<double>(above - below)};
      for (const size_t end : {below, above}) neighbours_[members[end]] = {members[end], members[end], 0};
    }
  }
  for (size_t row = 0; row < rows.size(); ++row)
    if (rows[row].stride > 1 && neighbours_[row].below == row) sampled_rows_.push_back(row);
}

std::vector<Seconds> Estimator::set_baseline(const KeyValues& values) {
  const std::vector<std::vector<Seconds>> times =
      trials_.run({{values, trials_.every_row()}, {values, sampled_rows_, true}});
  sampled_times_ = full_times_ = times[0];
  for (size_t i = 0; i < sampled_rows_.size(); ++i) sampled_times_[sampled_rows_[i]] = times[1][i];
  return full_times_;
}

std::vector<std::vector<Seconds>> Estimator::run(const std::vector<Trial>& trials) const {
  std::vector<Trial> sampled;
  sampled.reserve(trials.size());
  for (const Trial& trial : trials) {
    std::set<size_t> needed;
    for (const size_t row : trial.rows) needed.insert({neighbours_[row].below, neighbours_[row].above});
    sampled.push_back({trial.values, {needed.begin(), needed.end()}, true});
  }
  std::vector<std::vector<Seconds>> times = trials_.run(sampled);
  std::vector<double> growth(neighbours_.size());
  for (size_t trial = 0; trial < trials.size(); ++trial) {
    const std::vector<size_t>& replayed = sampled[trial].rows;
    for (size_t i = 0; i < replayed.size(); ++i) growth[replayed[i]] = times[trial][i] / sampled_times_[replayed[i]];
    times[trial].clear();
    for (const size_t row : trials[trial].rows) {
      const Neighbours& neighbours = neighbours_[row];
      times[trial].push_back(full_times_[row] *
                             std::lerp(growth[neighbours.below], growth[neighbours.above], neighbours.share));
    }
  }
  return times;
}

}  // namespace collsim
