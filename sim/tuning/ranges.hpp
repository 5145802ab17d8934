#pragma once

#include "tuning/job_times.hpp"
#include "tuning/tune.hpp"

namespace collsim {

/// Turns the intervals that the candidates win into a table's ranges, from one size to another. It gives them for each
/// job: with the same bounds and choices, and with that job's gains and numbers of candidates. For a rule file, the
/// library keeps the sizes at which the winner is not surely faster.
std::vector<std::vector<RangeFigures>> ranges_from(const std::vector<WinningInterval>& intervals,
                                                   const CommonTimes& times, SizeRange sizes,
                                                   const TuneOptions& options);

/// Over several jobs' gains; none unless all have one.
std::optional<Gain> combined(const std::vector<std::optional<Gain>>& gains);

}  // namespace collsim
