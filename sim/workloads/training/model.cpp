#include "workloads/training/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/files.hpp"

namespace collsim::training {
namespace {

constexpr int max_layers = 10'000;
constexpr int max_width = 1 << 20;
constexpr int max_heads = 4096;
constexpr int max_vocab = 1 << 24;
constexpr int max_experts = 1 << 16;

// As their makers published them.
const std::vector<Model>& known_models() {
  static const std::vector<Model> models{{"llama2-7b", 32, 4096, 11008, 32, 32, 128, 32000, true},
                                         {"llama3.2-1b", 16, 2048, 8192, 32, 8, 64, 128256, true, true},
                                         {"llama3-8b", 32, 4096, 14336, 32, 8, 128, 128256, true},
                                         {"llama3-70b", 80, 8192, 28672, 64, 8, 128, 128256, true},
                                         {"llama3.1-405b", 126, 16384, 53248, 128, 8, 128, 128256, true},
                                         {"gpt3-175b", 96, 12288, 49152, 96, 96, 128, 50257, false, true},
                                         {"mixtral-8x7b", 32, 4096, 14336, 32, 8, 128, 32000, true, false, 8, 2},
                                         {"qwen3-30b-a3b", 48, 2048, 768, 32, 4, 128, 151936, true, false, 128, 8}};
  return models;
}

const Value* first_of(const Value& config, std::initializer_list<const char*> names) {
  for (const char* name : names)
    if (const Value* value = config.find(name); value && value->is_scalar()) return value;
  return nullptr;
}

// JSON is YAML, and that reader knows each value's line.
Model read_config(const std::string& path, const Location& named_at) {
  const Value file = read_yaml(path, named_at);
  const Value& config = file.find("text_config") ? *file.find("text_config") : file;
  if (!first_of(config, {"hidden_size", "n_embd", "d_model"}))
    throw InputError({path}, "this is not the config.json of a transformer, since it has no hidden_size");
  Model model{.name = path};
  Keys keys;
  model.declare(keys);
  const auto take = [&](const std::string& key, std::initializer_list<const char*> names) {
    if (const Value* value = first_of(config, names)) keys.find("training." + key)->read(*value);
  };
  const auto word = [&](std::initializer_list<const char*> names) {
    const Value* value = first_of(config, names);
    return value ? lower_case(value->text) : "";
  };
  // No key says whether the MLP is gated, or by default whether embeddings are tied; the model's class does.
  const std::string activation = word({"hidden_act", "hidden_activation", "activation_function"});
  const bool is_gemma = word({"model_type"}).starts_with("gemma");
  model.gated_mlp = is_gemma || activation == "silu" || activation.ends_with("glu");
  model.tied_embeddings = is_gemma || !model.gated_mlp;
  if (!model.gated_mlp && !activation.starts_with("gelu") && !activation.starts_with("relu"))
    model.warnings.push_back(path +
                             ": its hidden_act does not tell whether the MLP is gated; check training.gated_mlp");
  take("layers", {"num_hidden_layers", "n_layer", "n_layers", "num_layers"});
  take("hidden", {"hidden_size", "n_embd", "d_model"});
  take("ffn_hidden", {"moe_intermediate_size", "intermediate_size", "ffn_dim", "ffn_hidden_size", "n_inner"});
  take("heads", {"num_attention_heads", "n_head", "n_heads", "num_heads"});
  take("kv_heads", {"num_key_value_heads", "num_kv_heads"});
  take("head_dim", {"head_dim"});
  take("vocab", {"vocab_size"});
  take("tied_embeddings", {"tie_word_embeddings"});
  take("experts", {"num_local_experts", "num_experts", "n_routed_experts"});
  take("experts_per_token", {"num_experts_per_tok"});
  for (const char* key : {"kv_lora_rank", "n_shared_experts", "shared_expert_intermediate_size",
                          "first_k_dense_replace", "sliding_window"})
    if (const Value* value = first_of(config, {key}); value && value->text != "0")
      model.warnings.push_back(fmt::format("{}: {} is not modelled; all layers are taken as plain ones", path, key));
  return model;
}

Model named_model(const Value& name, bool has_shape) {
  const std::string text = parse_text(name);
  for (const Model& known : known_models())
    if (same_name(known.name, text)) return known;
  std::filesystem::path path = path_named_by(name);
  if (std::error_code error; std::filesystem::is_regular_file(path / "config.json", error)) path /= "config.json";
  if (has_extension(path, ".json")) return read_config(path, name.where);
  if (!has_shape)
    name.fail(fmt::format("the model '{}' is no config.json, has no 'layers' and 'hidden', and is not built in; {}",
                          text, suggestion(text, builtin_models())));
  return {.name = text};
}

}  // namespace

Type<bool> table_flag() {
  Type<bool> type = as::flag();
  type.parse = [](const Value& value) { return value.text == "1" || (value.text != "0" && parse_flag(value)); };
  return type;
}

void Model::declare(Keys& keys) {
  const Type<int> width = as::integer(1, max_width);
  keys.add("training.layers", layers, as::integer(1, max_layers), "Transformer layers");
  keys.add("training.hidden", hidden, width, "The hidden size");
  keys.add("training.ffn_hidden", ffn_hidden, width, "The width of the MLP, or of one expert; by default 4 x hidden");
  keys.add("training.gated_mlp", gated_mlp, table_flag(), "Whether the MLP has three matrices, and not two");
  keys.add("training.heads", heads, as::integer(1, max_heads), "Attention heads");
  keys.add("training.kv_heads", kv_heads, as::integer(1, max_heads), "Key-value heads; by default as many");
  keys.add("training.head_dim", head_dim, as::integer(1, max_heads), "The width of a head; by default hidden / heads");
  keys.add("training.vocab", vocab, as::integer(1, max_vocab), "The size of the vocabulary");
  keys.add("training.tied_embeddings", tied_embeddings, table_flag(), "Whether the output uses the embedding's matrix");
  keys.add("training.has_output_projection", has_output_projection, table_flag(), "Whether the step computes logits");
  keys.add("training.experts", experts, as::integer(0, max_experts), "The experts of each layer; 0 for a dense model");
  keys.add("training.experts_per_token", experts_per_token, as::integer(0, max_experts),
           "How many experts each token is routed to");
}

double Model::parameters() const {
  return layers * (attention_parameters() + std::max(1, experts) * mlp_parameters()) +
         embedding_parameters() * (tied_embeddings || !has_output_projection ? 1 : 2);
}

double Model::layer_flops(int sequence_length) const {
  return 2 * (attention_parameters() + active_mlps() * mlp_parameters()) + attention_flops(sequence_length);
}

std::vector<std::string> builtin_models() {
  std::vector<std::string> names(known_models().size());
  std::ranges::transform(known_models(), names.begin(), &Model::name);
  return names;
}

Model read_model(const Value& scenario) {
  const Value& section = *scenario.find("training");
  const Value* name = section.find("model");
  Model model = name ? named_model(*name, section.find("layers") && section.find("hidden")) : Model();
  Keys keys;
  model.declare(keys);
  for (const Keys::Key& key : keys.all())
    if (const Value* value = scenario.find(key.path)) key.read(*value);

  for (const auto& [key, number] : {std::pair("layers", model.layers), std::pair("hidden", model.hidden),
                                    std::pair("heads", model.heads), std::pair("vocab", model.vocab)})
    if (number == 0)
      section.fail(fmt::format("the model needs '{}'{}", key, name ? "" : "; or name one, as in model: llama3-8b"));
  if (model.ffn_hidden == 0) model.ffn_hidden = 4 * model.hidden;
  if (model.kv_heads == 0) model.kv_heads = model.heads;
  if (model.head_dim == 0) model.head_dim = std::max(1, model.hidden / model.heads);
  if (model.heads % model.kv_heads != 0)
    section.fail(fmt::format("kv_heads, {}, must divide heads, {}", model.kv_heads, model.heads));
  if (model.experts > 0 && (model.experts_per_token == 0 || model.experts_per_token > model.experts))
    section.fail(fmt::format("a model with {0} experts needs experts_per_token, from 1 to {0}", model.experts));
  if (model.parameters() > 1e15) section.fail("a model may have at most 10^15 parameters");
  return model;
}

}  // namespace collsim::training
