#pragma once

#include "calibration/trials.hpp"

namespace collsim {

/// Answers trials with few replays. In a job that is costly to replay, only every few sizes are sampled, with few
/// iterations. The other rows' changes from their baseline times are interpolated. Cheap jobs are replayed in full.
class Estimator {
 public:
  explicit Estimator(const Trials& trials);

  bool is_exact() const { return sampled_rows_.empty(); }
  /// Replays every row, and gives their times. Estimates are good near these values.
  std::vector<Seconds> set_baseline(const KeyValues& values);
  /// For each trial, the times of its rows.
  std::vector<std::vector<Seconds>> run(const std::vector<Trial>& trials) const;

 private:
  struct Neighbours {
    size_t below;
    size_t above;
    double share;  ///< of the way from one to the other
  };

  const Trials& trials_;
  std::vector<Neighbours> neighbours_;  ///< by row, as are the times
  std::vector<size_t> sampled_rows_;
  std::vector<Seconds> full_times_;
  std::vector<Seconds> sampled_times_;
};

}  // namespace collsim
