#include "calibration/caveats.hpp"

#include <fmt/core.h>

#include <set>

#include "calibration/trials.hpp"
#include "libraries/library.hpp"
#include "platform/calibration_record.hpp"
#include "platform/placement.hpp"
#include "platform/software.hpp"
#include "run/simulate.hpp"

namespace collsim {
namespace {

constexpr int most_probed_ranks = 64;
constexpr int64_t most_probed_work = 50'000;

// How far a job spreads over its machine.
struct JobExtent {
  int nodes = 0;
  int ranks = 0;
  bool network = false;
  bool leaves = false;
  bool groups = false;
  bool pods = false;
};

JobExtent extent_of(const Request& point) {
  const PlatformSpec& spec = *point.platform;
  const std::vector<Slot> slots = place_ranks(spec, point.job, static_cast<uint64_t>(point.seed));
  const auto [first, last] = std::ranges::minmax(slots, {}, &Slot::node);
  const auto spans = [low = first.node, high = last.node](int nodes) { return low / nodes != high / nodes; };
  const bool network = spans(spec.node.domain);
  return {count_nodes(slots),
          static_cast<int>(slots.size()),
          network,
          network &&
              (spec.fabric.is_grid() || spec.fabric.topology == Topology::listed || spans(spec.fabric.nodes_per_leaf)),
          network && spans(spec.fabric.nodes_per_group.value_or(max_ranks)),
          spec.dcn.pods > 1 || spans(spec.pod_size().value_or(max_ranks))};
}

// The undetermined keys that the point's time follows, found by making them a little slower.
std::set<std::string> sensitive_keys(Request point, const JobExtent& extent) {
  constexpr double step = 0.05;
  if (extent.ranks > most_probed_ranks) {
    const int per_node = static_cast<int>(ceil_div(extent.ranks, extent.nodes));
    if (per_node > most_probed_ranks) return {};
    point.job = {.nodes = most_probed_ranks / per_node, .ranks_per_node = per_node};
  }
  KeyValues perturbed;
  for (const FitParameter& parameter : fit_parameters(*point.platform, point.effective_library()))
    if (const std::optional<FreeParameter> variable = make_free_parameter(parameter, *point.platform);
        variable && variable->has_value &&
        std::ranges::count(point.platform->calibration->undetermined, variable->key) > 0)
      perturbed.emplace_back(variable->key, variable->text_at(variable->start + step));
  if (perturbed.empty()) return {};

  const Prepared prepared = prepare(point);
  const Schedule& schedule = prepared.work->schedule;
  const int iterations = fewer_iterations(schedule, point.effective_iterations(), most_probed_work / 10);
  if (replay_work(schedule, iterations) > most_probed_work) return {};
  const Seconds time = quick_time(point, prepared, iterations);
  const auto share_of = [&](const KeyValues& values) {
    const auto slower = std::make_shared<const Platform>(with_values(*point.platform, values), point.job, point.seed);
    return (quick_time(point, {slower, prepared.work}, iterations) / time - 1) / step;
  };
  std::set<std::string> keys;
  if (share_of(perturbed) < 0.25) return keys;
  for (const auto& value : perturbed)
    if (share_of({value}) > 0.1) keys.insert(value.first);
  return keys;
}

// Gathers the causes for the points on one platform.
class CaveatFinder {
 public:
  void add(const Request& point) {
    const SoftwareStack& software = *point.platform->software;
    const auto shares_costs = [&](Library fitted) {
      return &module_of(fitted).software(software) == &module_of(point.effective_library()).software(software);
    };
    record_ = point.platform->calibration.get();
    const JobExtent extent = cached_extent(point);
    const bool is_fitted = std::ranges::any_of(record_->libraries, shares_costs);
    if (!is_fitted) other_libraries_.insert(name_of(point.effective_library()));
    if (!is_fitted || note_links(point, extent)) return;
    if (point.named_algorithm() && (point.size || point.count))
      kinds_[{point.named_algorithm(), point.settings, point.effective_library(), extent.network}].push_back(&point);
  }

  // The smallest point of each kind, the largest, and one between.
  void probe() {
    for (auto& kind : kinds_) {
      std::vector<const Request*>& points = kind.second;
      std::ranges::stable_sort(points, {}, [](const Request* one) { return std::pair(one->size, one->count); });
      for (const Request* point : std::set{points.front(), points[points.size() / 2], points.back()}) {
        try {
          sensitive_keys_.merge(sensitive_keys(*point, cached_extent(*point)));
        } catch (const std::exception&) {
          continue;  // the run itself reports what cannot run
        }
      }
    }
    for (const std::string& key : link_keys_) sensitive_keys_.erase(key);
  }

  void report(const std::string& name, std::vector<std::string>& caveats) const {
    const auto listed = [](const std::set<std::string>& names) { return join({names.begin(), names.end()}, ", "); };
    if (!other_libraries_.empty())
      caveats.push_back(fmt::format("{} was fitted to no log of {}, so that software's costs are estimates", name,
                                    listed(other_libraries_)));
    if (!link_keys_.empty())
      caveats.push_back(fmt::format("{} was fitted on {}, which left {} undetermined, and this job crosses those links",
                                    name, fitted_nodes(), listed(link_keys_)));
    if (!sensitive_keys_.empty())
      caveats.push_back(
          fmt::format("the logs that {} was fitted to left {} undetermined, and this result depends on {}; to be sure "
                      "of it, calibrate on runs like this one",
                      name, listed(sensitive_keys_), sensitive_keys_.size() > 1 ? "them" : "it"));
  }

 private:
  JobExtent cached_extent(const Request& point) {
    const JobSize& job = point.job;
    const auto label = std::tuple(point.platform.get(), job.nodes, job.ranks, job.ranks_per_node);
    const auto known = extents_.find(label);
    return known != extents_.end() ? known->second : extents_[label] = extent_of(point);
  }

  // True if the job needs a network that the fit never used; all that it pays there is then a guess, too.
  bool note_links(const Request& point, const JobExtent& extent) {
    const auto note = [&](bool is_crossed, const std::vector<std::string>& keys) {
      for (const std::string& key : keys)
        if (is_crossed && std::ranges::count(record_->undetermined, key) > 0) link_keys_.insert(key);
    };
    const int fitted = record_->max_nodes;
    const bool is_new_network = extent.network && fitted <= point.platform->node.domain;
    // Within the fitted range, only an alltoall can load the fabric more than the logs did.
    const bool asks_more = extent.nodes > fitted || definition_of(*point.collective).has_block_per_pair();
    note(is_new_network, {"latency", "efficiency", "bandwidth"});
    note(extent.leaves && asks_more, {"fabric.hop_latency", "fabric.oversubscription"});
    note(extent.groups && asks_more, {"fabric.core_oversubscription"});
    note(extent.pods, {"dcn.latency", "dcn.efficiency"});
    return is_new_network && !link_keys_.empty();
  }

  std::string fitted_nodes() const {
    const int most = record_->max_nodes;
    return most == 0 ? "other runs" : most == 1 ? "one node" : fmt::format("up to {} nodes", most);
  }

  using Given = std::optional<int>;
  const CalibrationRecord* record_ = nullptr;
  std::map<std::tuple<const PlatformSpec*, Given, Given, Given>, JobExtent> extents_;
  std::map<std::tuple<const Algorithm*, Settings, Library, bool>, std::vector<const Request*>> kinds_;
  std::set<std::string> other_libraries_;
  std::set<std::string> link_keys_;
  std::set<std::string> sensitive_keys_;
};

}  // namespace

std::vector<std::string> calibration_caveats(const std::vector<Request>& points) {
  std::map<std::string, CaveatFinder> finders;
  for (const Request& point : points) {
    try {
      if (!point.platform->calibration->libraries.empty()) finders[point.platform->name].add(point);
    } catch (const InputError&) {
      continue;  // the run itself reports a job that does not fit
    }
  }
  std::vector<std::string> caveats;
  for (auto& entry : finders) {
    entry.second.probe();
    entry.second.report(entry.first, caveats);
  }
  return caveats;
}

}  // namespace collsim
