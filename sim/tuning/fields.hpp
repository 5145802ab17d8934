#pragma once

#include "core/json.hpp"
#include "tuning/problem.hpp"
#include "tuning/thresholds.hpp"

// The parts of a table of thresholds that are the same whether its times are simulated or measured.
namespace collsim {

/// The winner's time and the library's, at one size.
struct TimePair {
  Bytes size;
  Seconds ours;
  Seconds theirs;
};

/// A table with its labels, and no ranges yet.
Json table_for(const Contest& contest);

/// Adds `mean_gain` and the fields that go with it to a range that has its `algorithm`.
void add_gain(Json& range, const WinningInterval& interval, const std::vector<TimePair>& time_pairs, double tolerance);

Json curve_of(const Request& point, int ranks, const std::map<Bytes, Seconds>& times);

}  // namespace collsim
