#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "tuning/table.hpp"

namespace collsim {

/// The time of a candidate that does not apply at a size.
constexpr Seconds never{std::numeric_limits<double>::infinity()};

/// A time that no candidate beats.
constexpr Seconds unbeatable{std::numeric_limits<double>::min()};

/// Curves of time against size, which may have steps and may cross more than once.
struct Curves {
  size_t count = 0;
  Bytes grain;                                                ///< sizes are multiples of it
  std::function<Seconds(size_t candidate, Bytes size)> time;  ///< asked again for the same size, so it should remember
};

/// The sizes from `first` to `last`, and who wins them.
struct WinningInterval {
  Bytes first;
  Bytes last;
  std::optional<size_t> winner;  ///< none where no candidate applies
  bool default_is_faster = false;
};

/// Ascending, with each crossover found to half a percent. An interval is merged into its neighbours if their winners
/// are less than `tolerance` slower throughout it.
std::vector<WinningInterval> find_intervals(const Curves& curves, Bytes smallest, Bytes largest, double tolerance);
/// The same for curves that are known only at these ascending sizes: only a winner at one of them gets an interval.
std::vector<WinningInterval> find_intervals(const Curves& curves, const std::vector<Bytes>& sizes, double tolerance);

/// Cuts out of each interval the parts in which the default is faster than its winner, judging by these ascending
/// sizes.
std::vector<WinningInterval> split_by_default(const std::vector<WinningInterval>& intervals, const Curves& curves,
                                              const std::function<Seconds(Bytes)>& default_time,
                                              const std::vector<Bytes>& sizes, double tolerance);

/// The first size at which `above` is faster than `below`, sought outward from `near`; or the end of the range.
Bytes crossover_near(const Curves& curves, size_t below, size_t above, Bytes near, Bytes smallest, Bytes largest);

/// The winner's time and the default's, at one size.
struct TimePair {
  Bytes size;
  Seconds winner;
  Seconds by_default;
};

/// The interval as a range of a table: its gain over those sizes, and whether that is worth a rule.
RangeFigures figures_of(const WinningInterval& interval, SizeRange sizes, const std::vector<TimePair>& time_pairs,
                        double tolerance);

}  // namespace collsim
