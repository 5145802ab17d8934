#include "calibration/free_parameter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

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
// value better than a table's stand-in.
double doubt_about(const FreeParameter& variable) {
  if (variable.effect == Effect::share) return 0.4;
  if (variable.effect == Effect::factor) return 0.5;
  return variable.effect == Effect::threshold || !variable.has_value ? 2 : 1;
}

// The pull grows as a square at first, by which a move of one doubt costs a tenth of a point; and then as a line.
constexpr double pull_strength = 0.004;
constexpr double pull_knee = 2;

}  // namespace

std::string FreeParameter::text_at(double position) const {
  const double slowness = std::exp(position);
  if (effect == Effect::threshold) return exact_text(Bytes(std::llround(slowness)));
  if (effect == Effect::share) return fmt::format("{:.4g}", 1 / slowness);
  if (effect == Effect::factor) return fmt::format("{:.4g}", slowness);
  std::string text = effect == Effect::delay ? to_string(Seconds(slowness)) : to_string(Rate(1 / slowness));
  std::erase(text, ' ');
  return text;
}

double FreeParameter::pull(double position) const {
  return pull_strength * (std::hypot((position - start) / doubt_about(*this), pull_knee) - pull_knee);
}

double FreeParameter::pull_slope(double position) const {
  const double doubts = (position - start) / doubt_about(*this);
  return pull_strength * doubts / std::hypot(doubts, pull_knee) / doubt_about(*this);
}

std::optional<FreeParameter> make_free_parameter(const FitParameter& parameter, const PlatformSpec& spec) {
  const auto position = [&](const std::string& text) {
    return position_of(Value::scalar(text, {"the bounds of " + parameter.key}), parameter.effect);
  };
  const Value* written = spec.written->find(parameter.key);
  const bool has_value = written && std::isfinite(position_of(*written, parameter.effect));
  if (!has_value && parameter.start.empty()) return std::nullopt;
  const double start = position(has_value ? written->text : parameter.start);
  const auto [fastest, slowest] = std::minmax({position(parameter.least), position(parameter.most), start});
  return FreeParameter{parameter.key, parameter.effect, fastest, slowest, start, written ? written->text : "",
                       has_value};
}

PlatformSpec with_values(const PlatformSpec& spec, const KeyValues& values) {
  Value keys = *spec.written;
  for (const auto& [key, text] : values) keys.set(key, Value::scalar(text, {"the fitted " + key}));
  PlatformSpec changed = read_platform(keys);
  changed.name = spec.name;
  changed.foreign = spec.foreign;
  return changed;
}

}  // namespace collsim
