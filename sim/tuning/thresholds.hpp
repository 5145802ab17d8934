#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "core/units.hpp"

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

  /// Sizes from `smallest` to `largest` at factors of two, both ends included.
  std::vector<Bytes> grid(Bytes smallest, Bytes largest) const;
};

/// The sizes from `first` to `last`, and who wins them.
struct WinningInterval {
  Bytes first;
  Bytes last;
  std::optional<size_t> winner;  ///< none where no candidate applies
  bool gives_way = false;        ///< to the library's own choice, which is faster here
};

/// Ascending, with each crossover found to half a percent. An interval is given to its neighbours if that costs less
/// than `tolerance` of the best time at every size tried.
std::vector<WinningInterval> find_intervals(const Curves& curves, Bytes smallest, Bytes largest, double tolerance);
/// The same for curves that are known only at these ascending sizes: only a winner at one of them gets an interval.
std::vector<WinningInterval> find_intervals(const Curves& curves, const std::vector<Bytes>& sizes, double tolerance);

/// Cuts out of each interval the parts in which `standard` is faster than its winner, judging by these ascending sizes.
std::vector<WinningInterval> give_way(const std::vector<WinningInterval>& intervals, const Curves& curves,
                                      const std::function<Seconds(Bytes)>& standard, const std::vector<Bytes>& sizes,
                                      double tolerance);

/// The first size at which `above` is faster than `below`, sought outward from `near`; or the end of the range.
Bytes crossover_near(const Curves& curves, size_t below, size_t above, Bytes near, Bytes smallest, Bytes largest);

}  // namespace collsim
