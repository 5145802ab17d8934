#pragma once

#include <string>
#include <vector>

#include "core/keys.hpp"

namespace collsim::training {

/// The shape of a transformer. Numbers of parameters are doubles, since they are divided among ranks.
struct Model {
  std::string name = "custom";
  int layers = 0;
  int hidden = 0;
  int ffn_hidden = 0;  ///< of one expert, if there are any
  int heads = 0;
  int kv_heads = 0;
  int head_dim = 0;
  int vocab = 0;
  bool gated_mlp = false;
  bool tied_embeddings = false;
  int experts = 0;
  int experts_per_token = 0;
  bool has_output_projection = true;
  std::vector<std::string> warnings;

  void declare(Keys& keys);

  double query_width() const { return 1.0 * heads * head_dim; }
  double kv_width() const { return 1.0 * kv_heads * head_dim; }
  int mlp_matrices() const { return gated_mlp ? 3 : 2; }
  int active_mlps() const { return experts > 0 ? experts_per_token : 1; }

  /// Of one layer.
  double attention_parameters() const { return 2.0 * hidden * (query_width() + kv_width()); }
  /// Of one MLP, or one expert.
  double mlp_parameters() const { return 1.0 * mlp_matrices() * hidden * ffn_hidden; }
  double embedding_parameters() const { return 1.0 * hidden * vocab; }
  double parameters() const;

  /// These three are for one token, forward. Attention is causal.
  double attention_flops(int sequence_length) const { return 2.0 * sequence_length * query_width(); }
  double layer_flops(int sequence_length) const;
  double output_flops() const { return has_output_projection ? 2 * embedding_parameters() : 0; }
};

/// A flag that a table may also write as 0 or 1.
Type<bool> table_flag();

std::vector<std::string> builtin_models();

/// The model that the keys of `scenario` describe: the one that `training.model` names, with the keys of its shape laid
/// over it. Throws InputError.
Model read_model(const Value& scenario);

}  // namespace collsim::training
