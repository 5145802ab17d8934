#include "workloads/training/spec.hpp"

#include <fmt/core.h>

#include <numeric>
#include <sstream>

#include "schedule/call.hpp"

namespace collsim::training {
namespace {

constexpr int max_sequence_length = 1 << 24;
constexpr int max_batch = 1 << 24;

// A table's cell has spaces between the numbers.
Type<std::vector<int>> layer_counts() {
  Type<std::vector<int>> type = as::list_of(as::integer(0, 10'000));
  type.parse = [of_list = type.parse](Value value) {
    std::istringstream words(value.text);
    for (std::string word; words >> word; value.kind = Value::Kind::list)
      value.items.emplace_back(Value::scalar(word, value.where)).key = value.key;
    return of_list(value);
  };
  return type;
}

}  // namespace

void Spec::declare(Keys& keys) {
  const Type<int> degree = as::integer(1, max_ranks);
  const Type<int> batch = as::integer(1, max_batch);
  keys.add("training.model", std::ignore, as::text(), "A built-in model, or a Hugging Face config.json");
  model.declare(keys);
  keys.add("training.sequence_length", sequence_length, as::integer(1, max_sequence_length),
           "The tokens of one sequence");
  keys.add("training.global_batch_sequences", global_batch, batch, "The sequences of one step");
  keys.add("training.micro_batch_sequences", micro_batch, batch, "The sequences of one microbatch");
  keys.add("training.microbatches", microbatches, batch,
           "The microbatches of one replica in a step; by default this follows from the global batch");
  keys.add("training.precision", precision, as::choice<Precision>("precision"), "The precision of the matrix products");
  keys.add("training.gradient_precision", gradient_precision, as::choice<Precision>("precision"),
           "Of gradients as they are kept and reduced; by default fp32, but from ZeRO 2 that of the parameters");
  keys.add("training.tensor_parallel", tensor, degree, "The ranks that share each matrix");
  keys.add("training.sequence_parallel", sequence_parallel, table_flag(),
           "Whether the tensor-parallel ranks also split the tokens");
  keys.add("training.context_parallel", context, degree, "The ranks that share each sequence");
  keys.add("training.context_method", context_method, as::choice<ContextMethod>("method"),
           "How the context-parallel ranks compute attention");
  keys.add("training.data_parallel", data, degree, "The replicas; by default as many as the job has room for");
  keys.add("training.pipeline_parallel", pipeline, degree, "The stages of the pipeline");
  keys.add("training.virtual_stages", virtual_stages, as::integer(1, 10'000), "The chunks of an interleaved stage");
  keys.add("training.transformer_layers_per_stage", layers_per_stage, layer_counts(),
           "The layers of each stage; by default the stages are balanced");
  keys.add("training.expert_parallel", expert, degree, "The ranks that share a layer's experts");
  keys.add("training.routing_skew", routing_skew, as::number(0, 10),
           "How unevenly tokens go to the expert-parallel ranks, as a Zipf exponent; 0 is even");
  keys.add("training.zero_stage", zero_stage, as::integer(0, 3),
           "What the data-parallel ranks shard: 0 nothing (DDP), 1 the optimizer, 2 also gradients, 3 also parameters "
           "(FSDP)");
  keys.add("training.shard_ranks", shard_ranks, degree, "For hybrid sharding, the ranks that share one copy");
  keys.add("training.overlap_data", overlap_data, table_flag(),
           "Whether data-parallel collectives run beside the passes; by default all do but those of ZeRO 1");
  keys.add("training.bucket_size", bucket_size, as::size(), "The size of the buckets in which gradients are reduced");
  keys.add("training.full_recomputation", full_recomputation, table_flag(), "Whether layers keep only their input");
  keys.add("training.layer_times", std::ignore, as::text(), "A table of measured times, in place of FLOPs");
  keys.add("training.check_memory", check_memory, table_flag(), "Whether a layout that does not fit is skipped");
}

void Spec::complete(const Value& scenario) {
  const Value& section = *scenario.find("training");
  model = read_model(scenario);
  if (sequence_length == 0) section.fail("training needs 'sequence_length'");
  if (!global_batch && !microbatches) section.fail("training needs 'global_batch_sequences'");
  if (const int listed = std::reduce(layers_per_stage.begin(), layers_per_stage.end());
      !layers_per_stage.empty() && listed != model.layers)
    section.find("transformer_layers_per_stage")
        ->fail(fmt::format("these add up to {} layers, but the model has {}", listed, model.layers));
  if (const Value* file = section.find("layer_times")) layer_times = LayerTimes(*file);
}

Bytes Spec::gradient_element() const {
  if (!gradient_precision) return zero_stage >= 2 ? element() : 4_B;
  return gradient_precision == Precision::fp32 ? 4_B : gradient_precision == Precision::fp8 ? 1_B : 2_B;
}

}  // namespace collsim::training
