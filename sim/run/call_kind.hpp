#pragma once

#include "platform/calibration_record.hpp"
#include "workloads/result.hpp"

namespace collsim {

/// What decides whether the model errs alike on two calls.
struct CallKind {
  Library library{};
  std::optional<Collective> collective;  ///< none for anything but one call
  std::string algorithm;                 ///< as in a Curve
  int nodes = 1;
  int ranks = 1;
  Bytes size;  ///< for anything but one call, what a rank sends

  /// The size of one block, where a buffer has one for each rank.
  Bytes block() const;
  /// From 0 where latency rules the time to 1 where only bandwidth does.
  double largeness() const;
};

/// From the result's labels; it needs no time.
CallKind kind_of(const Result& result);

/// Of the model's errors on two calls: 1 for the same call, and 0 for different collectives.
double correlation(const CallKind& one, const CallKind& other);

/// What some curves say of a call.
struct Interpolated {
  double log_factor = 0;   ///< of the curves that are most like it
  double correlation = 0;  ///< with the nearest; 0 if none is of its library and collective
};
Interpolated interpolate(const std::vector<Curve>& curves, const CallKind& kind);

/// The factor by which a fit's residuals correct a call's time. It fades to 1 with the distance from the logs.
double residual_at(const std::vector<Curve>& residuals, const CallKind& kind);

}  // namespace collsim
