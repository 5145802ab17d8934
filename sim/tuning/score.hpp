#pragma once

#include "sweep/runner.hpp"
#include "tuning/measured.hpp"

namespace collsim {

/// A size at which several algorithms were measured, and who would choose what there. The times are measured ones.
struct Pick {
  Bytes size;
  std::string best;    ///< of the named algorithms
  std::string chosen;  ///< the fastest of them in the simulation
  Seconds best_time;
  Seconds chosen_time;
  /// Of the row that leaves the choice to the library, or else of the algorithm that the model's selector takes.
  std::optional<Seconds> library_time;
};

/// Simulates every candidate at each size that has two or more. Throws InputError if a simulation fails.
std::vector<Pick> judge(const MeasuredContest& measured, const SweepOptions& options = {});

/// Means over the sizes of time / best time - 1.
struct Score {
  int sizes = 0;
  double ours = 0;
  std::optional<double> library;  ///< over the sizes that have its time; below 0 if it beats the named algorithms
  double ours_against_all = 0;    ///< with the library's time counted as a candidate for the best
};

Score score_of(const std::vector<Pick>& picks);

/// The score and each size's picks, or null if there are none; docs/tuning.md lists the fields.
Json score_json(const std::vector<Pick>& picks);

}  // namespace collsim
