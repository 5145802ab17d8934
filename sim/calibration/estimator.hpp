#pragma once

#include "calibration/trials.hpp"

namespace collsim {

/// Answers trials with few replays. In a job that is dear to replay, only every few sizes lead, with few iterations.
/// Each row then changes, from its time at the anchor, as the leading rows beside it do. Cheap jobs are replayed in
/// full.
class Estimator {
 public:
  explicit Estimator(const Trials& trials);

  bool is_exact() const { return brief_leaders_.empty(); }
  /// Replays every row, and gives their times. Estimates are good near these values.
  std::vector<Seconds> anchor(const KeyValues& values);
  /// For each trial, the times of its rows.
  std::vector<std::vector<Seconds>> run(const std::vector<Trial>& trials) const;

 private:
  struct Leaders {
    size_t below;
    size_t above;
    double share;  ///< of the way from one to the other
  };

  const Trials& trials_;
  std::vector<Leaders> leaders_;  ///< by row, as are the times
  std::vector<size_t> brief_leaders_;
  std::vector<Seconds> full_times_;
  std::vector<Seconds> brief_times_;
};

}  // namespace collsim
