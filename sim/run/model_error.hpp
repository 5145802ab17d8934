#pragma once

#include <array>

#include "workloads/result.hpp"

namespace collsim {

/// What a platform's logs say of a run.
enum class Evidence {
  direct,    ///< they hold its collective
  indirect,  ///< they hold other calls of its library
  none,      ///< a stock platform, another library, or a network that they never used
};
constexpr auto names_of(Evidence /*tag*/) { return std::array{"direct", "indirect", "none"}; }

/// Runs on which the model errs about equally.
enum class Regime { gpu_small, gpu_large, cpu };
constexpr auto names_of(Regime /*tag*/) { return std::array{"GPU, small sizes", "GPU, large sizes", "CPU"}; }

/// The factors by which a measurement may lie below and above a prediction, one time in twenty each.
struct Margins {
  double below = 1;
  double above = 1;
};

/// The model's own error, by regime and by evidence.
using ErrorTable = std::array<std::array<Margins, 3>, 3>;

/// As `./dev validate` learns it from all sites (docs/ranges.md).
const ErrorTable& learnt_errors();

/// What the range of a prediction depends on.
struct ErrorSources {
  Evidence evidence = Evidence::none;
  bool is_on_gpus = false;
  double largeness = 0;  ///< as in CallKind
  double scale = 1;      ///< of the model's own error on this site, beside the usual one
  double spread = 0;     ///< of the logarithm of the time, from the fitted values' uncertainty

  /// The nearest, where it lies between two.
  Regime regime() const;
  Margins margins(const ErrorTable& errors = learnt_errors()) const;
};

/// From the result's labels; it needs no time.
ErrorSources error_sources(const PlatformSpec& spec, const Result& result);

/// Whether the platform's logs ran a library with the same costs.
bool has_measured_library(const PlatformSpec& spec, Library library);
/// False if the job needs the network, and they never did.
bool has_measured_network(const PlatformSpec& spec, int nodes);

}  // namespace collsim
