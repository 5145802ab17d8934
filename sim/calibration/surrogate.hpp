#pragma once

#include "calibration/parameters.hpp"

namespace collsim {

/// The variables' positions, and for each row the time that they give over the measured one.
struct FitState {
  std::vector<double> positions;
  std::vector<double> ratios;
};

/// What a fit minimises: the mean of |log ratio|, rounded off near zero and flattened far from it, so that a spike
/// sways it less than a sound row; and the variables' penalties.
double fit_loss(const std::vector<FreeParameter>& variables, const FitState& state);

/// By variable and by row: how much the ratio grows for each unit of slowness.
using Slopes = std::vector<std::vector<double>>;

/// The best state within `radius` of each position, if the ratios were linear. It costs no replay.
FitState best_if_linear(const std::vector<FreeParameter>& variables, const FitState& from, const Slopes& slopes,
                        double radius);

}  // namespace collsim
