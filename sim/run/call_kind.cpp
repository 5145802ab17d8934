#include "run/call_kind.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {
namespace {

// So many doublings lower the correlation by a factor of e.
constexpr double size_doublings = 4;
constexpr double node_doublings = 12;
constexpr double ranks_per_node_doublings = 4;
constexpr double with_other_algorithm = 0.5;
constexpr double with_and_without_network = 0.4;

double octave_of(Bytes size) { return std::log2(static_cast<double>(std::max(size, 1_B).value())); }

// Of a call or a curve, and another.
double correlation_but_for_size(const auto& one, const CallKind& other) {
  if (!other.collective || one.collective != other.collective || one.library != other.library) return 0;
  const double nodes = std::log2(1.0 * one.nodes / other.nodes);
  const double ranks_per_node = std::log2(1.0 * one.ranks / other.ranks) - nodes;
  return std::exp(-std::abs(nodes) / node_doublings - std::abs(ranks_per_node) / ranks_per_node_doublings) *
         (one.algorithm == other.algorithm ? 1 : with_other_algorithm) *
         ((one.nodes > 1) == (other.nodes > 1) ? 1 : with_and_without_network);
}

Interpolated along(const Curve& curve, Bytes block) {
  const size_t above = std::ranges::lower_bound(curve.sizes, block) - curve.sizes.begin();
  const auto distance = [&](size_t i) { return std::abs(octave_of(curve.sizes[i]) - octave_of(block)); };
  if (above == 0 || above == curve.sizes.size()) {
    const size_t end = above == 0 ? 0 : above - 1;
    return {std::log(curve.factors[end]), std::exp(-distance(end) / size_doublings)};
  }
  const double gap = distance(above - 1) + distance(above);
  return {std::lerp(std::log(curve.factors[above - 1]), std::log(curve.factors[above]),
                    gap > 0 ? distance(above - 1) / gap : 1),
          1};
}

}  // namespace

Bytes CallKind::block() const { return collective ? Bytes(size.value() / blocks_in_size(*collective, ranks)) : size; }

double CallKind::largeness() const {
  return std::clamp((octave_of(size) - octave_of(8_MiB)) / (octave_of(256_MiB) - octave_of(8_MiB)), 0.0, 1.0);
}

CallKind kind_of(const Result& result) {
  CallKind kind{result.library,
                std::nullopt,
                result.selected.value_or(""),
                result.nodes.value_or(1),
                result.ranks.value_or(1),
                result.size.value_or(Bytes(result.bytes_sent.value() / result.ranks.value_or(1)))};
  if (result.selected && result.collective != Collective::summa) kind.collective = result.collective;
  for (const auto& setting : result.settings)
    if (const auto* word = std::get_if<std::string>(&setting.second)) kind.algorithm += " " + *word;
  return kind;
}

double correlation(const CallKind& one, const CallKind& other) {
  return correlation_but_for_size(one, other) *
         std::exp(-std::abs(octave_of(one.block()) - octave_of(other.block())) / size_doublings);
}

// Inverse distance weighting, which passes through each curve and has no jumps between them.
Interpolated interpolate(const std::vector<Curve>& curves, const CallKind& kind) {
  Interpolated mean;
  double weights = 0;
  for (const Curve& curve : curves) {
    const double likeness = correlation_but_for_size(curve, kind);
    if (likeness == 0) continue;
    const Interpolated point = along(curve, kind.block());
    const double both = likeness * point.correlation;
    const double weight = std::pow(both / (1.001 - both), 2);
    mean.log_factor += weight * point.log_factor;
    weights += weight;
    mean.correlation = std::max(mean.correlation, both);
  }
  if (weights > 0) mean.log_factor /= weights;
  return mean;
}

double residual_at(const std::vector<Curve>& residuals, const CallKind& kind) {
  const Interpolated nearest = interpolate(residuals, kind);
  return std::exp(nearest.log_factor * nearest.correlation);
}

}  // namespace collsim
