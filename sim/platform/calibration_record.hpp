#pragma once

#include "core/keys.hpp"
#include "schedule/call.hpp"

namespace collsim {

/// A factor for each of some sizes, for one kind of call on one job.
struct Curve {
  Library library{};
  Collective collective = Collective::allreduce;
  std::string algorithm;  ///< with those of its settings that are words, such as a protocol
  int nodes = 1;
  int ranks = 1;
  std::vector<Bytes> sizes;  ///< ascending; of one block, where a buffer has one for each rank
  std::vector<double> factors;

  void declare(Keys& keys);
};

/// What a platform stands for: the machine of its logs, any machine of a kind, or none.
enum class CalibrationScope { site, stock, textbook };
constexpr auto names_of(CalibrationScope /*tag*/) { return std::array{"site", "stock", "textbook"}; }

/// The `calibration` section of a platform: what its figures were fitted on, and how well.
struct CalibrationRecord {
  CalibrationScope scope = CalibrationScope::site;
  std::vector<std::string> logs;
  std::vector<Library> libraries;  ///< empty if the platform is not calibrated
  int min_nodes = 0;
  int max_nodes = 0;  ///< 0 if not recorded
  Bytes min_size;
  Bytes max_size;
  std::vector<std::string> undetermined;  ///< keys that the logs hardly depend on
  std::optional<double> error;            ///< the cross-validated median
  std::optional<double> slowdown;         ///< of the logs beside the base, if they looked unhealthy
  std::vector<Curve> residuals;           ///< measured over simulated
  std::vector<Curve> spreads;             ///< how far the fitted parameters' uncertainty moves a time
  bool uses_residuals = true;

  bool is_of_site() const { return scope == CalibrationScope::site && !libraries.empty(); }
  void declare(Keys& keys);
};

}  // namespace collsim
