#include "calibration/estimator.hpp"

#include <cmath>
#include <set>

namespace collsim {

Estimator::Estimator(const Trials& trials) : trials_(trials), leaders_(trials.rows().size()) {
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
        leaders_[members[i]] = {members[below], members[above],
                                static_cast<double>(i - below) / static_cast<double>(above - below)};
      for (const size_t end : {below, above}) leaders_[members[end]] = {members[end], members[end], 0};
    }
  }
  for (size_t row = 0; row < rows.size(); ++row)
    if (rows[row].stride > 1 && leaders_[row].below == row) brief_leaders_.push_back(row);
}

std::vector<Seconds> Estimator::anchor(const KeyValues& values) {
  const std::vector<std::vector<Seconds>> times =
      trials_.run({{values, trials_.every_row()}, {values, brief_leaders_, true}});
  brief_times_ = full_times_ = times[0];
  for (size_t i = 0; i < brief_leaders_.size(); ++i) brief_times_[brief_leaders_[i]] = times[1][i];
  return full_times_;
}

std::vector<std::vector<Seconds>> Estimator::run(const std::vector<Trial>& trials) const {
  std::vector<Trial> brief;
  brief.reserve(trials.size());
  for (const Trial& trial : trials) {
    std::set<size_t> needed;
    for (const size_t row : trial.rows) needed.insert({leaders_[row].below, leaders_[row].above});
    brief.push_back({trial.values, {needed.begin(), needed.end()}, true});
  }
  std::vector<std::vector<Seconds>> times = trials_.run(brief);
  std::vector<double> growth(leaders_.size());
  for (size_t trial = 0; trial < trials.size(); ++trial) {
    const std::vector<size_t>& replayed = brief[trial].rows;
    for (size_t i = 0; i < replayed.size(); ++i) growth[replayed[i]] = times[trial][i] / brief_times_[replayed[i]];
    times[trial].clear();
    for (const size_t row : trials[trial].rows) {
      const Leaders& leaders = leaders_[row];
      times[trial].push_back(full_times_[row] * std::lerp(growth[leaders.below], growth[leaders.above], leaders.share));
    }
  }
  return times;
}

}  // namespace collsim
