#include "workloads/training/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "schedule/limits.hpp"

namespace collsim::training {
namespace {

constexpr double max_passes = 1e6;
constexpr double max_layer_visits = 1e7;

// The reason is the same for all layouts of a sweep that fail alike.
void require_multiple(int64_t whole, const char* whole_name, int64_t part, const char* part_name) {
  if (whole % part != 0) throw NotApplicable(fmt::format("{} does not divide {}, {}", part_name, whole_name, whole));
}

void require_model_divides(const Spec& spec) {
  const Model& model = spec.model;
  require_multiple(model.heads, "the heads", spec.tensor, "tensor_parallel");
  if (spec.tensor % model.kv_heads != 0)
    require_multiple(model.kv_heads, "the key-value heads", spec.tensor, "tensor_parallel");
  require_multiple(spec.sequence_length, "the sequence", spec.context, "context_parallel");
  if (spec.context_method == ContextMethod::ulysses)
    require_multiple(model.heads, "the heads", int64_t{spec.tensor} * spec.context, "tensor x context_parallel");
  // The embedding and the output may each have a chunk to itself.
  if (int64_t{spec.pipeline} * spec.virtual_stages > model.layers + 2)
    throw NotApplicable(fmt::format("pipeline_parallel x virtual_stages is more than the {} layers", model.layers));
  if (!spec.layers_per_stage.empty() && std::ssize(spec.layers_per_stage) != spec.pipeline)
    throw NotApplicable(fmt::format("transformer_layers_per_stage lists {} stages, which pipeline_parallel must equal",
                                    spec.layers_per_stage.size()));
  if (spec.virtual_stages > 1 && spec.pipeline == 1) throw NotApplicable("virtual_stages needs a pipeline");
  if (spec.expert == 1) return;
  if (model.experts == 0) throw NotApplicable("expert_parallel needs a model with experts");
  require_multiple(model.experts, "the experts", spec.expert, "expert_parallel");
  if (spec.tensor > 1 && !spec.splits_sequence())
    throw NotApplicable("expert_parallel with tensor_parallel needs sequence_parallel");
}

// Each layer goes to the bin with the least work. Of equal ones the later takes it, which keeps fewer activations.
std::vector<int> balanced(int layers, int bins, double extra_in_last) {
  std::vector<int> counts(bins);
  const auto work = [&](int bin) { return counts[bin] + (bin == bins - 1 ? extra_in_last : 0); };
  for (int layer = 0; layer < layers; ++layer) {
    int least = 0;
    for (int bin = 1; bin < bins; ++bin)
      if (work(bin) <= work(least)) least = bin;
    ++counts[least];
  }
  return counts;
}

}  // namespace

ParallelLayout::ParallelLayout(const Spec& given, int ranks) : spec(given) {
  require_model_divides(spec);
  require_multiple(ranks, "the GPUs", int64_t{spec.tensor} * spec.context * spec.pipeline,
                   "tensor x context x pipeline_parallel");
  stage_ranks = ranks / spec.pipeline;
  data = stage_ranks / spec.tensor / spec.context;
  if (spec.data.value_or(data) != data)
    throw NotApplicable(fmt::format("the degrees of parallelism do not multiply to the GPUs, {}", ranks));
  if (spec.expert > 1) require_multiple(stage_ranks, "a stage's GPUs", spec.expert, "expert_parallel");
  shard_ranks = std::min(spec.shard_ranks.value_or(ranks), data * spec.context);
  require_multiple(int64_t{data} * spec.context, "data x context_parallel", shard_ranks, "shard_ranks");
  expert_shard_ranks = stage_ranks / spec.expert;

  const int64_t at_once = int64_t{data} * spec.micro_batch;
  if (spec.global_batch)
    require_multiple(*spec.global_batch, "the global batch", at_once, "data_parallel x micro_batch_sequences");
  microbatches = spec.global_batch ? static_cast<int>(*spec.global_batch / at_once) : spec.microbatches.value_or(1);
  if (spec.microbatches.value_or(microbatches) != microbatches)
    throw NotApplicable("microbatches x data_parallel x micro_batch_sequences is not the global batch");
  if (spec.virtual_stages > 1 && microbatches % spec.pipeline != 0)
    throw NotApplicable("virtual_stages needs microbatches to be a multiple of pipeline_parallel");
  if (2.0 * microbatches * spec.pipeline * spec.virtual_stages > max_passes)
    throw TooLarge(fmt::format("a step may have at most {:.0f} forward and backward passes", max_passes), false);
  if (1.0 * microbatches * spec.model.layers * spec.context > max_layer_visits)
    throw TooLarge(fmt::format("microbatches x layers x context_parallel may be at most {:.0f}", max_layer_visits),
                   false);

  const double output = spec.model.output_flops() / spec.model.layer_flops(spec.sequence_length);
  const std::vector<int> by_stage =
      spec.layers_per_stage.empty() ? balanced(spec.model.layers, spec.pipeline, output) : spec.layers_per_stage;
  for (int stage = 0; stage < spec.pipeline; ++stage)
    layers.push_back(balanced(by_stage[stage], spec.virtual_stages, stage == last_stage() ? output : 0));
}

int ParallelLayout::layers_of(int stage) const { return std::reduce(layers[stage].begin(), layers[stage].end()); }

std::vector<Part> ParallelLayout::parts_of(int stage, int chunk) const {
  std::vector<Part> parts(layers[stage][chunk], Part::layer);
  if (stage == 0 && chunk == 0) parts.insert(parts.begin(), Part::embedding);
  if (stage == last_stage() && chunk == spec.virtual_stages - 1) parts.push_back(Part::output);
  return parts;
}

std::vector<Weights> ParallelLayout::matrices_of(Part part) const {
  const Model& model = spec.model;
  const bool lacks_own = !model.has_output_projection || (model.tied_embeddings && spec.pipeline == 1);
  if (part == Part::output && lacks_own) return {};
  if (part != Part::layer) return {{model.embedding_parameters() / spec.tensor}};
  const double of_mlps = model.mlp_parameters() / model.mlp_matrices() * std::max(1, model.experts);
  std::vector<Weights> matrices(model.mlp_matrices(),
                                spec.expert > 1 ? Weights{0, of_mlps / spec.expert} : Weights{of_mlps / spec.tensor});
  const double queries = model.hidden * model.query_width() / spec.tensor;
  matrices.push_back({queries});
  matrices.push_back({queries + 2 * model.hidden * spec.own_kv_width()});
  return matrices;
}

Weights ParallelLayout::weights_of(Part part) const {
  Weights sum;
  for (const Weights& matrix : matrices_of(part)) sum = {sum.dense + matrix.dense, sum.experts + matrix.experts};
  return sum;
}

Weights ParallelLayout::weights_of(int stage) const {
  const Weights layer = weights_of(Part::layer);
  return {layer.dense * layers_of(stage) + (stage == 0 ? weights_of(Part::embedding).dense : 0) +
              (stage == last_stage() ? weights_of(Part::output).dense : 0),
          layer.experts * layers_of(stage)};
}

std::vector<Pass> ParallelLayout::passes_of(int stage) const {
  const int stages = spec.pipeline;
  const int chunks = spec.virtual_stages;
  const int each_way = microbatches * chunks;
  const int later = last_stage() - stage;
  const int warm_up = std::min(chunks == 1 ? later : 2 * later + (chunks - 1) * stages, each_way);
  std::vector<Pass> passes;
  const auto add = [&](bool is_backward, int n) {
    const int chunk = n % (stages * chunks) / stages;
    passes.push_back(
        {is_backward, is_backward ? chunks - 1 - chunk : chunk, n / (stages * chunks) * stages + n % stages});
  };
  for (int n = 0; n < each_way + warm_up; ++n) {
    if (n < each_way) add(false, n);
    if (n >= warm_up) add(true, n - warm_up);
  }
  return passes;
}

std::string ParallelLayout::description() const {
  std::string text;
  for (const auto& [name, degree] :
       {std::pair("TP", spec.tensor), std::pair("CP", spec.context), std::pair("PP", spec.pipeline),
        std::pair("VP", spec.virtual_stages), std::pair("EP", spec.expert), std::pair("DP", data)})
    if (degree > 1) text += fmt::format("{} {}, ", name, degree);
  if (spec.zero_stage > 0) text += fmt::format("ZeRO {}, ", spec.zero_stage);
  if (spec.full_recomputation) text += "recomputed, ";
  return text + fmt::format("{} x {} x {} tokens", microbatches, spec.micro_batch, spec.sequence_length);
}

}  // namespace collsim::training
