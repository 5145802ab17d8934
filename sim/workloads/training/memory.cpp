#include "workloads/training/memory.hpp"

#include <algorithm>

namespace collsim::training {
namespace {

double width_of(Bytes element) { return static_cast<double>(element.value()); }

double state_bytes(const ParallelLayout& layout, int stage) {
  const Spec& spec = layout.spec;
  const Weights weights = layout.weights_of(stage);
  const auto held = [&](int sharded_from) {
    return spec.zero_stage >= sharded_from ? layout.shard_of(weights) : weights.dense + weights.experts;
  };
  // Adam's two moments, and a master copy of parameters that are narrower.
  const double optimizer = spec.precision == Precision::fp32 ? 8 : 12;
  // The layer that runs and the next one are whole.
  const Weights layer = layout.weights_of(Part::layer);
  const double gathered = spec.zero_stage == 3 && layout.shard_ranks > 1 ? 2 * (layer.dense + layer.experts) : 0;
  return (held(3) + gathered) * width_of(spec.element()) + held(2) * width_of(spec.gradient_element()) +
         held(1) * optimizer;
}

int most_layers_in_flight(const ParallelLayout& layout, int stage) {
  int now = 0;
  int most = 0;
  for (const Pass& pass : layout.passes_of(stage)) {
    now += layout.layers[stage][pass.chunk] * (pass.is_backward ? -1 : 1);
    most = std::max(most, now);
  }
  return most;
}

// A layer keeps the inputs of its two norms and its two blocks; queries, keys, values and attention's output; and what
// lies between the matrices of its MLP.
double activation_bytes(const ParallelLayout& layout, int stage) {
  const Spec& spec = layout.spec;
  const Model& model = spec.model;
  const double in_mlp = 1.0 * model.active_mlps() * model.mlp_matrices() * model.ffn_hidden;
  const double layer = 4 * spec.activations() +
                       spec.tokens() * ((2 * model.query_width() + in_mlp) / spec.tensor + 2 * spec.own_kv_width());
  const int in_flight = most_layers_in_flight(layout, stage);
  const double kept = spec.full_recomputation ? in_flight * spec.activations() + layer : in_flight * layer;
  const bool has_logits = stage == layout.last_stage() && model.has_output_projection;
  return kept * width_of(spec.element()) + (has_logits ? 4 * spec.tokens() * model.vocab / spec.tensor : 0);
}

}  // namespace

Bytes memory_of(const ParallelLayout& layout, int stage) {
  constexpr double most = 0x1p62;
  return Bytes(static_cast<int64_t>(std::min(most, state_bytes(layout, stage) + activation_bytes(layout, stage))));
}

}  // namespace collsim::training
