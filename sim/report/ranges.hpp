#pragma once

#include "report/fields.hpp"
#include "workloads/result.hpp"

namespace collsim {

/// A figure of a result, rounded to as many digits as its range supports: two, or three if the range is within a
/// quarter. A result without a range keeps all.
double rounded_by_range(double figure, const Result& result);

/// The result's time, so rounded.
Cell time_cell(const Result& result);

/// "0.91 to 1.6 ms"; empty if the result has no range.
Cell range_cell(const Result& result);

}  // namespace collsim
