#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "tuning/table.hpp"

namespace collsim {

/// The time of a candidate that does not apply at a size.
constexpr Seconds never{std::numeric_limits<double>::infinity()};

/// Curves of time against size, which may have steps and may cross more than once.
struct Curves {
  size_t count = 0;
  Bytes grain;                                                ///< sizes are multiples of it
  std::function<Seconds(size_t candidate, Bytes size)> time;  ///< asked again for the same size, so it should remember
};

/// What a rule file does with a winner: it names it, or leaves the choice to the library because the gain is not sure,
/// or because there is none.
enum class WinnerUse { rule, unsure, by_default };

/// The sizes from `first` to `last`, and who wins them.
struct WinningInterval {
  Bytes first;
  Bytes last;
  std::optional<size_t> winner;  ///< none where no candidate applies
  WinnerUse use = WinnerUse::rule;
};

/// Ascending, with each crossover found to half a percent. An interval is merged into its neighbours if their winners
/// are less than `tolerance` slower throughout it.
std::vector<WinningInterval> find_intervals(const Curves& curves, Bytes smallest, Bytes largest, double tolerance);
/// The same for curves that are known only at these ascending sizes: only a winner at one of them gets an interval.
std::vector<WinningInterval> find_intervals(const Curves& curves, const std::vector<Bytes>& sizes, double tolerance);

/// The default's time over a candidate's.
using Speedup = std::function<double(size_t candidate, Bytes size)>;

/// Cuts out of each rule's interval the parts in which its winner's speed-up is below 1, judging by these ascending
/// sizes, and gives them that `use`.
std::vector<WinningInterval> cut_out(const std::vector<WinningInterval>& intervals, WinnerUse use,
                                     const Speedup& speedup, Bytes grain, const std::vector<Bytes>& sizes,
                                     double tolerance);

/// The first size at which `above` is faster than `below`, sought outward from `near`; or the end of the range.
Bytes crossover_near(const Curves& curves, size_t below, size_t above, Bytes near, Bytes smallest, Bytes largest);

}  // namespace collsim
