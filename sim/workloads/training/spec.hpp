#pragma once

#include <optional>

#include "workloads/training/layer_times.hpp"
#include "workloads/training/model.hpp"

namespace collsim::training {

enum class Precision { bf16, fp16, fp8, fp32 };
constexpr auto names_of(Precision /*tag*/) { return std::array{"bf16", "fp16", "fp8", "fp32"}; }

enum class ContextMethod { ring, ulysses };
constexpr auto names_of(ContextMethod /*tag*/) { return std::array{"ring", "ulysses"}; }

/// A scenario's `training` section.
struct Spec {
  Model model;
  int sequence_length = 0;
  std::optional<int> global_batch;
  int micro_batch = 1;
  std::optional<int> microbatches;
  Precision precision = Precision::bf16;
  std::optional<Precision> gradient_precision;

  int tensor = 1;
  int context = 1;
  std::optional<int> data;
  int pipeline = 1;
  int expert = 1;
  int virtual_stages = 1;
  std::vector<int> layers_per_stage;
  std::optional<bool> sequence_parallel;
  ContextMethod context_method = ContextMethod::ring;
  double routing_skew = 0;
  int zero_stage = 0;
  std::optional<int> shard_ranks;
  std::optional<bool> overlap_data;
  std::optional<Bytes> bucket_size;
  bool full_recomputation = false;
  bool check_memory = true;
  std::optional<LayerTimes> layer_times;

  void declare(Keys& keys);
  /// Reads the model and the files that the scenario names. Throws InputError.
  void complete(const Value& scenario);

  /// Of an activation or a parameter. FP8 is only for the products.
  Bytes element() const { return precision == Precision::fp32 ? 4_B : 2_B; }
  Bytes gradient_element() const;
  /// The rate of products, over that in 16 bits.
  double product_speed() const { return precision == Precision::fp8 ? 2 : precision == Precision::fp32 ? 0.5 : 1; }
  bool overlaps_data() const { return overlap_data.value_or(zero_stage != 1); }
  /// Whether tensor-parallel ranks share out the tokens between the blocks of a layer. A measured layer is taken
  /// to end in an allreduce.
  bool splits_sequence() const { return sequence_parallel.value_or(!layer_times) && tensor > 1; }
  /// Of a microbatch, on one rank.
  double tokens() const { return 1.0 * micro_batch * sequence_length / context; }
  /// The elements of a layer's input that one rank holds.
  double activations() const { return tokens() * model.hidden / (splits_sequence() ? tensor : 1); }
  /// Of the keys, or of the values, on one rank. Ranks that outnumber those heads hold copies.
  double own_kv_width() const { return 1.0 * std::max(1, model.kv_heads / tensor) * model.head_dim; }
};

}  // namespace collsim::training
