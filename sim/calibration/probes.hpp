#pragma once

#include "calibration/fit.hpp"
#include "calibration/search.hpp"

namespace collsim {

/// Runs that a fit has not seen: the common collectives at three sizes, on its logs' largest job and on four times the
/// nodes. They show where the fit has left the base without evidence, and how uncertain its predictions are.
class Probes {
 public:
  Probes(const Trials& fitted, int jobs);
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;

  /// Resets the variables that move a probe much further from the base than any fitted row of its size has moved,
  /// unless the rows insist on them. Gives their keys.
  std::vector<std::string> hold_back(ParameterSearch& search, const std::vector<double>& ratios_before) const;

  struct Outlook {
    std::vector<Curve> spreads;
    std::vector<Suggestion> suggestions;
  };
  /// Carries the variables' covariance to the probes, and picks those whose measurement would narrow all the most.
  Outlook outlook(const ParameterSearch& search, const std::vector<Curve>& residuals) const;

 private:
  double excess_move(size_t probe, Seconds time, const ParameterSearch& search,
                     const std::vector<double>& ratios_before) const;
  Matrix covariance(const ParameterSearch& search) const;

  const Trials& fitted_;
  std::vector<Suggestion> jobs_;  ///< by point, at their full size
  std::vector<Measurement> points_;
  std::map<std::string, int> left_out_;
  Trials trials_;
  std::vector<Seconds> base_times_;
};

}  // namespace collsim
