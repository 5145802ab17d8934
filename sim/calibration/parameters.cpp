#include "calibration/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "libraries/library.hpp"
#include "platform/software.hpp"

namespace collsim {
namespace {

// A link's `bandwidth` is not among them: it is the nominal figure, by which a library may choose.
std::vector<FitParameter> hardware_parameters(const PlatformSpec& spec) {
  using enum Effect;
  std::vector<FitParameter> parameters{
      {"latency", {delay, "100ns", "1ms", "1us"}},
      {"efficiency", {share, "0.02", "1", "1"}},
      {"copy_rate", {rate, "0.2GB/s", "10TB/s", "1TB/s"}},
      {"reduce_rate", {rate, "0.1GB/s", "10TB/s", "1TB/s"}},
  };
  const auto add_if = [&](bool exists, const std::vector<FitParameter>& more) {
    if (exists) parameters.insert(parameters.end(), more.begin(), more.end());
  };
  const Topology topology = spec.fabric.topology;
  add_if(spec.node.link.bandwidth > Rate(), {{"node.latency", {delay, "20ns", "20us", "0.2us"}},
                                             {"node.efficiency", {share, "0.05", "1", "1"}},
                                             {"node.bus_bandwidth", {rate, "5GB/s", "10TB/s"}}});
  add_if(spec.node.pcie.link.bandwidth > Rate(), {{"node.pcie.efficiency", {share, "0.1", "1", "1"}}});
  add_if(topology != Topology::one_switch && spec.node.wiring != NodeWiring::fabric,
         {{"fabric.hop_latency", {delay, "50ns", "20us", "0.2us"}},
          {"fabric.oversubscription", {factor, "1", "16", "1"}}});
  add_if((topology == Topology::fat_tree || topology == Topology::dragonfly) && spec.fabric.nodes_per_group,
         {{"fabric.core_oversubscription", {factor, "1", "16", "1"}}});
  add_if(spec.dcn.exists(),
         {{"dcn.latency", {delay, "1us", "100ms", "10us"}}, {"dcn.efficiency", {share, "0.02", "1", "1"}}});
  return parameters;
}

std::vector<FitParameter> software_parameters(const PlatformSpec& spec, Library library) {
  Keys keys;
  for (const std::shared_ptr<Software>& section : spec.software->sections)
    if (section.get() == &module_of(library).software(*spec.software)) section->declare(keys);
  std::vector<FitParameter> parameters;
  for (const Keys::Key& key : keys.all()) {
    if (!key.prior) continue;
    Prior prior = *key.prior;
    if (prior.starts_only_on_gpus && spec.node.gpu == Gpu::none) prior.start = "";
    parameters.push_back({key.path, prior});
  }
  std::ranges::stable_sort(parameters, {}, [](const FitParameter& parameter) { return parameter.prior.order; });
  return parameters;
}

// Not finite for no delay, and for an unlimited rate.
double position_of(const Value& value, Effect effect) {
  switch (effect) {
    case Effect::delay: return std::log(parse_time(value).value());
    case Effect::rate: return -std::log(parse_rate(value).value());
    case Effect::share: return -std::log(parse_number(value));
    case Effect::factor: return std::log(ratio_type().parse(value));
    case Effect::threshold: return std::log(static_cast<double>(parse_size(value).value()));
  }
  return 0;
}

// How far off the start may well be, in its logarithm. A link's efficiency is better known than a latency, and a base's
// value better than a prior's start.
double usual_spread(Effect effect, bool has_value) {
  if (effect == Effect::share) return 0.15;
  if (effect == Effect::factor) return 0.3;
  if (effect == Effect::threshold) return 1.2;
  return has_value ? 0.5 : 1;
}

// Beyond so many spreads the prior falls exponentially, and no longer as a normal one.
constexpr double prior_knee = 1.5;

}  // namespace

std::vector<FitParameter> fit_parameters(const PlatformSpec& spec, Library library) {
  std::vector<FitParameter> parameters = hardware_parameters(spec);
  std::ranges::move(software_parameters(spec, library), std::back_inserter(parameters));
  return parameters;
}

std::vector<FitParameter> training_parameters() {
  TrainingCosts costs;
  Keys keys;
  costs.declare(keys);
  std::vector<FitParameter> parameters;
  for (const Keys::Key& key : keys.all()) parameters.push_back({key.path, key.prior.value(), true});
  return parameters;
}

std::optional<double> FreeParameter::position_in(const PlatformSpec& spec) const {
  const Value* value = spec.written->find(key);
  const double position = value ? position_of(*value, effect) : INFINITY;
  return std::isfinite(position) ? std::optional(position) : std::nullopt;
}

std::string FreeParameter::text_at(double position) const {
  const double slowness = std::exp(position);
  if (effect == Effect::threshold) return exact_text(Bytes(std::llround(slowness)));
  if (effect == Effect::share) return fmt::format("{:.4g}", 1 / slowness);
  if (effect == Effect::factor) return fmt::format("{:.4g}", slowness);
  std::string text = effect == Effect::delay ? to_string(Seconds(slowness)) : to_string(Rate(1 / slowness));
  std::erase(text, ' ');
  return text;
}

// Half its square is the pseudo-Huber loss.
double FreeParameter::deviation(double position) const {
  const double distance = (position - start) / spread;
  return distance * std::sqrt(2 / (1 + std::hypot(1, distance / prior_knee)));
}

double FreeParameter::deviation_slope(double position) const {
  const double stretch = std::hypot(1, (position - start) / spread / prior_knee);
  return std::sqrt((1 + stretch) / 2) / stretch / spread;
}

std::optional<FreeParameter> make_free_parameter(const FitParameter& parameter, const PlatformSpec& spec) {
  const Prior& prior = parameter.prior;
  const auto position = [&](const std::string& text) {
    return position_of(Value::scalar(text, {"the bounds of " + parameter.key}), prior.effect);
  };
  const Value* written = spec.written->find(parameter.key);
  const bool has_value = written && std::isfinite(position_of(*written, prior.effect));
  if (!has_value && std::string_view(prior.start).empty()) return std::nullopt;
  const double start = position(has_value ? written->text : prior.start);
  const auto [fastest, slowest] = std::minmax({position(prior.least), position(prior.most), start});
  return FreeParameter{
      parameter.key, prior.effect,
      fastest,       slowest,
      start,         written ? written->text : "",
      has_value,     parameter.is_loose ? (slowest - fastest) / 5 : usual_spread(prior.effect, has_value)};
}

PlatformSpec with_keys(const PlatformSpec& spec, const Value& keys) {
  PlatformSpec changed = read_platform(keys);
  changed.name = spec.name;
  changed.foreign = spec.foreign;
  return changed;
}

PlatformSpec with_values(const PlatformSpec& spec, const KeyValues& values) {
  Value keys = *spec.written;
  keys.erase("calibration");
  for (const auto& [key, text] : values) keys.set(key, Value::scalar(text, {"the fitted " + key}));
  return with_keys(spec, keys);
}

}  // namespace collsim
