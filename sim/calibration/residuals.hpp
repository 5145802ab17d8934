#pragma once

#include "calibration/search.hpp"

namespace collsim {

/// What is left of these rows' errors: a curve for each job and algorithm. `ratios` are simulated over measured.
std::vector<Curve> residual_curves(const std::vector<CallKind>& kinds, const std::vector<double>& ratios,
                                   const std::vector<size_t>& rows);

/// Each row's simulated time over its measured one, by a fit that did not see it. Whole jobs are left out in turn; of
/// one job, its algorithms; and of one algorithm, bands of sizes. Empty if there is only one row.
std::vector<double> cross_validate(const Trials& trials, const ParameterSearch& search);

}  // namespace collsim
