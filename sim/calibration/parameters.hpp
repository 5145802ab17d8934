#pragma once

#include <optional>

#include "platform/spec.hpp"

namespace collsim {

/// A platform key that `calibrate` may fit.
struct FitParameter {
  std::string key;
  Prior prior;
  bool is_loose = false;  ///< the base's value tells little, and the prior spans most of the way between its bounds
};

/// Those of the hardware that this kind of machine has, and then those that the library declares with a prior.
std::vector<FitParameter> fit_parameters(const PlatformSpec& spec, Library library);

/// The constants of computing. Whole steps say too little of a network to fit that too.
std::vector<FitParameter> training_parameters();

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
  double spread = 1;       ///< the prior's standard deviation

  /// Nothing if the platform leaves the key unset, zero or unlimited.
  std::optional<double> position_in(const PlatformSpec& spec) const;
  /// The value at a position, to four digits, as a platform file holds it.
  std::string text_at(double position) const;
  /// How surprising a position is to the prior, in the standard deviations of a normal one; and the derivative of that.
  /// The prior has heavy tails, since a base may be far off in a key or two.
  double deviation(double position) const;
  double deviation_slope(double position) const;
};

/// Nothing if the platform does without the parameter, and it has no start.
std::optional<FreeParameter> make_free_parameter(const FitParameter& parameter, const PlatformSpec& spec);

/// Platform keys, dotted, and their values.
using KeyValues = std::vector<std::pair<std::string, std::string>>;

/// A variant of the platform, with these in place of its written keys.
PlatformSpec with_keys(const PlatformSpec& spec, const Value& keys);

/// Without the calibration record, so that no residual corrects its times.
PlatformSpec with_values(const PlatformSpec& spec, const KeyValues& values);

}  // namespace collsim
