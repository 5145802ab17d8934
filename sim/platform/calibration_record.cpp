#include "platform/calibration_record.hpp"

#include <algorithm>

#include "schedule/call.hpp"

namespace collsim {
namespace {

Curve parse_curve(const Value& value) {
  Curve curve = read_record<Curve>(value);
  for (const Field& field : fields_of<Curve>())
    if (field.path != "algorithm" && !value.find(field.path)) value.fail("the curve needs '" + field.path + "'");
  if (curve.sizes.empty() || curve.sizes.size() != curve.factors.size())
    value.fail("the curve needs one or more 'sizes', and as many 'factors'");
  if (std::ranges::adjacent_find(curve.sizes, std::greater_equal()) != curve.sizes.end())
    value.fail("the curve's 'sizes' must ascend");
  return curve;
}

}  // namespace

void Curve::declare(Keys& keys) {
  keys.add("library", library, as::choice<Library>("library"), "Whose calls these are");
  keys.add("collective", collective, as::collective(), "Their collective");
  keys.add("algorithm", algorithm, as::text(), "What ran, with those of its settings that are words");
  keys.add("nodes", nodes, as::integer(1, max_ranks), "The job's nodes");
  keys.add("ranks", ranks, as::integer(1, max_ranks), "Its ranks");
  keys.add("sizes", sizes, as::list_of(as::size()), "Of one block, where a buffer has one for each rank");
  keys.add("factors", factors, as::list_of(as::number(0.001, 1000)), "One for each size");
}

void CalibrationRecord::declare(Keys& keys) {
  const Type<std::vector<Curve>> curves = as::list_of(map_like<Curve>(parse_curve));
  keys.add("residuals", uses_residuals, as::flag(), "Whether calibration.residuals correct the times of single calls");
  keys.add("calibration.scope", scope, as::choice<CalibrationScope>("scope"),
           "What the platform stands for: the machine of its logs, any of its kind, or no real one");
  keys.add("calibration.logs", logs, as::list_of(as::text()), "The logs that the platform was fitted on");
  keys.add("calibration.libraries", libraries, as::list_of(as::choice<Library>("library")),
           "The libraries that those logs ran");
  keys.add("calibration.min_nodes", min_nodes, as::integer(1, max_ranks), "The fewest nodes in those logs");
  keys.add("calibration.max_nodes", max_nodes, as::integer(1, max_ranks), "The most nodes in those logs");
  keys.add("calibration.min_size", min_size, as::size(), "The smallest size in those logs");
  keys.add("calibration.max_size", max_size, as::size(), "The largest size in those logs");
  keys.add("calibration.undetermined", undetermined, as::list_of(as::text()),
           "The keys that those logs do not determine");
  keys.add("calibration.error", error, as::number(0, 1000), "The fit's cross-validated median error, as a share");
  keys.add("calibration.slowdown", slowdown, as::number(1, 1e6),
           "How many times slower than the base the logs were, if they looked unhealthy");
  keys.add("calibration.residuals", residuals, curves, "The logs' times over the fitted model's");
  keys.add("calibration.spreads", spreads, curves, "By what factor the fitted values' uncertainty moves a time");
}

}  // namespace collsim
