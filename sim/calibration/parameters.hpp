#pragma once

#include <optional>

#include "platform/spec.hpp"

namespace collsim {

/// A platform key that `calibrate` may fit.
struct FitParameter {
  std::string key;
  Prior prior;
};

/// Those of the hardware that this kind of machine has, and then those that the library declares with a prior.
std::vector<FitParameter> fit_parameters(const PlatformSpec& spec, Library library);

/// A variable of the fit: a parameter that it may move. Its position is the logarithm of its slowness: of a delay, or
/// of the inverse of a rate. The time of a call is close to linear in each slowness.
struct FreeParameter {
  std::string key;
  Effect effect;
  double fastest = 0;  ///< the bounds, widened to hold the start
  double slowest = 0;
  double start = 0;
  std::string written;     ///< the base's value; empty if it has none
  bool has_value = false;  ///< whether that is the start, and not zero or unlimited

  /// The value at a position, to four digits, as a platform file holds it.
  std::string text_at(double position) const;
  /// The prior's penalty for a position, in the units of the mean logarithmic error; and the derivative of that.
  double penalty(double position) const;
  double penalty_slope(double position) const;
};

/// Nothing if the platform does without the parameter, and it has no start.
std::optional<FreeParameter> make_free_parameter(const FitParameter& parameter, const PlatformSpec& spec);

/// Platform keys, dotted, and their values.
using KeyValues = std::vector<std::pair<std::string, std::string>>;

PlatformSpec with_values(const PlatformSpec& spec, const KeyValues& values);

}  // namespace collsim
