#include "run/unmeasured.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "platform/calibration_record.hpp"
#include "platform/spec.hpp"
#include "run/call_kind.hpp"
#include "run/model_error.hpp"

namespace collsim {
namespace {

// At small sizes, where the range is widest, and without what varies by call, so that a sweep warns once.
std::string effect_of(ErrorSources sources) {
  sources.largeness = sources.spread = 0;
  sources.scale = 1;
  const Margins margins = sources.margins();
  return fmt::format("{} may take {:.2g} to {:.2g} times the prediction, unless its range is wider",
                     sources.is_on_gpus ? "a small call" : "a call", 1 / margins.below, margins.above);
}

bool is_undetermined(const PlatformSpec& spec, const std::string& key) {
  return std::ranges::count(spec.calibration->undetermined, key) > 0;
}

std::string unmeasured_links(const PlatformSpec& spec, int nodes) {
  const int measured = spec.calibration->max_nodes;
  const auto is_new = [&](int unit) { return nodes > unit && measured <= unit; };
  if (is_new(spec.pod_size().value_or(max_ranks)) && is_undetermined(spec, "dcn.efficiency"))
    return "the data-centre network";
  if (is_new(spec.fabric.nodes_per_group.value_or(max_ranks)) && is_undetermined(spec, "fabric.core_oversubscription"))
    return "the links between groups of switches";
  if (is_new(spec.fabric.nodes_per_leaf) && is_undetermined(spec, "fabric.oversubscription"))
    return "the links between switches";
  return "";
}

// Nothing if a log holds the same algorithm at a size nearby.
std::string unmeasured_call(const PlatformSpec& spec, const CallKind& kind) {
  const std::vector<Curve>& curves = spec.calibration->residuals;
  if (!kind.collective || curves.empty() || interpolate(curves, kind).correlation > 0.5) return "";
  const std::string call = fmt::format("{}'s {}", name_of(kind.library), name_of(*kind.collective));
  const auto is_same_call = [&](const Curve& curve) {
    return curve.library == kind.library && curve.collective == kind.collective;
  };
  return std::ranges::none_of(curves, is_same_call) ? call : call + " with some of these algorithms, sizes or jobs";
}

}  // namespace

std::vector<std::string> warnings_of_unmeasured(const PlatformSpec& spec, const Result& result) {
  const CalibrationRecord& record = *spec.calibration;
  if (!record.is_of_site()) return {};
  std::vector<std::string> warnings;
  if (record.slowdown)
    warnings.push_back(fmt::format(
        "{} was fitted to logs that looked unhealthy, with calls {:.1f} times as slow as on its base, and it predicts "
        "that state",
        spec.name, *record.slowdown));
  const auto warn = [&](const std::string& what, const std::string& effect) {
    warnings.push_back(fmt::format("the logs of {} did not measure {}, so {}", spec.name, what, effect));
  };
  const CallKind kind = kind_of(result);
  ErrorSources sources = error_sources(spec, result);
  if (!has_measured_library(spec, kind.library)) {
    warn(name_of(kind.library), effect_of(sources));
  } else if (!has_measured_network(spec, kind.nodes)) {
    warn("the network between nodes", effect_of(sources));
  } else {
    sources.evidence = Evidence::indirect;
    if (const std::string call = unmeasured_call(spec, kind); !call.empty()) warn(call, effect_of(sources));
    if (const std::string links = unmeasured_links(spec, kind.nodes); !links.empty())
      warn(links,
           "a large call may take up to twice the prediction if the bandwidth there is half of what the platform says");
  }
  return warnings;
}

}  // namespace collsim
