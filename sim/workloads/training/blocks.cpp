#include "workloads/training/blocks.hpp"

namespace collsim::training {
namespace {

using enum Collective;
using Overlap = Block::Overlap;

// Writes one pass through one part.
class BlockWriter {
 public:
  BlockWriter(int stage, const ParallelLayout& layout, CallTable& calls, bool is_backward)
      : stage_(stage), spec_(layout.spec), calls_(calls), is_backward_(is_backward) {}

  std::vector<Block> write(Part part) {
    if (part == Part::embedding) add_embedding();
    if (part == Part::output && model_.has_output_projection) add_output();
    if (part != Part::layer) return std::move(blocks_);
    add_split_products(2 * model_.attention_parameters(), model_.hidden);
    add_attention();
    if (spec_.expert > 1)
      add_experts();
    else
      add_split_products(mlp_flops(), mlp_width());
    return std::move(blocks_);
  }

 private:
  // From the FLOPs of one token in the whole model, forward.
  Flops own(double flops) const { return Flops(flops * spec_.tokens() / spec_.tensor * (is_backward_ ? 2 : 1)); }
  double mlp_flops() const { return 2 * model_.active_mlps() * model_.mlp_parameters(); }
  int mlp_width() const { return std::min(model_.hidden, model_.ffn_hidden); }

  std::optional<CallId> call(CallSpec made) {
    made.stage = stage_;
    if (made.element == Bytes()) made.element = spec_.element();
    return calls_.add(made);
  }

  Block tensor_call(Collective collective, Overlap overlap = Overlap::partial) {
    return {call({.name = "activations",
                  .collective = collective,
                  .group_size = spec_.tensor,
                  .elements = spec_.tokens() * model_.hidden}),
            overlap};
  }

  void add_with_products(std::vector<Block> blocks, double flops, int width) {
    for (Block& block : blocks) {
      block.products = own(flops) / static_cast<double>(blocks.size());
      block.width = width;
      blocks_.push_back(block);
    }
  }

  // A block whose matrices the tensor-parallel ranks share. Its backward pass gathers its input again.
  void add_split_products(double flops, int width) {
    if (!spec_.splits_sequence()) return add_with_products({tensor_call(allreduce)}, flops, width);
    std::vector blocks{tensor_call(allgather), tensor_call(reduce_scatter)};
    if (is_backward_) blocks.push_back(tensor_call(allgather, Overlap::full));
    add_with_products(blocks, flops, width);
  }

  void add_embedding() {
    if (spec_.splits_sequence())
      blocks_.push_back(tensor_call(is_backward_ ? allgather : reduce_scatter, Overlap::none));
    else if (!is_backward_)
      blocks_.push_back(tensor_call(allreduce, Overlap::none));
  }

  void add_output() {
    Block block;
    if (spec_.splits_sequence())
      block = tensor_call(is_backward_ ? reduce_scatter : allgather);
    else if (is_backward_)
      block = tensor_call(allreduce);
    add_with_products({block}, model_.output_flops(), model_.hidden);
    // The largest logit, the target's, and the sum of the exponentials.
    for (int sum = 0; sum < 3 && !is_backward_; ++sum)
      blocks_.push_back(
          {call({.name = "loss", .group_size = spec_.tensor, .elements = spec_.tokens(), .element = 4_B})});
  }

  void add_attention() {
    const auto among_context = [&](const char* name, Collective collective, double width) {
      return call({.name = name,
                   .kind = Parallelism::context,
                   .collective = collective,
                   .stride = spec_.tensor,
                   .group_size = spec_.context,
                   .elements = spec_.tokens() * width});
    };
    const Flops whole = own(model_.attention_flops(spec_.sequence_length));
    if (spec_.context_method == ContextMethod::ulysses) {
      // Ranks that outnumber the key-value heads each get a copy of one.
      const double kv_width = std::max(spec_.own_kv_width(), 1.0 * spec_.context * model_.head_dim);
      const Block queries{among_context("queries, output", alltoall, model_.query_width() / spec_.tensor)};
      const Block keys{among_context("keys, values", alltoall, kv_width)};
      blocks_.insert(blocks_.end(), {queries, keys, keys, {.attention = whole}, queries});
      return;
    }
    // Backward, their gradients go round with them.
    const std::optional<CallId> pass_on =
        among_context("keys, values", sendrecv, (is_backward_ ? 4 : 2) * spec_.own_kv_width());
    for (int step = 1; step <= spec_.context; ++step)
      blocks_.push_back({.call = step < spec_.context ? pass_on : std::nullopt,
                         .overlap = Overlap::full,
                         .attention = whole / spec_.context});
  }

  // All wait for the rank whose experts draw the most tokens.
  void add_experts() {
    const auto exchange = [&](const char* name, CallSpec::Skew skew) {
      return call({.name = name,
                   .kind = Parallelism::expert,
                   .collective = alltoall,
                   .group_size = spec_.expert,
                   .elements = model_.experts_per_token * spec_.activations(),
                   .skew = skew});
    };
    const std::optional<CallId> dispatch = exchange("dispatch", CallSpec::Skew::to_experts);
    add_with_products({{dispatch}}, mlp_flops() * calls_.all()[dispatch.value()].fullest_share, mlp_width());
    blocks_.push_back({exchange("combine", CallSpec::Skew::from_experts)});
  }

  int stage_;
  const Spec& spec_;
  const Model& model_ = spec_.model;
  CallTable& calls_;
  bool is_backward_;
  std::vector<Block> blocks_;
};

}  // namespace

PartBlocks blocks_of(Part part, int stage, const ParallelLayout& layout, CallTable& calls) {
  const Spec& spec = layout.spec;
  PartBlocks blocks;
  if (spec.layer_times) {
    const LayerTimes::Times times = spec.layer_times->of(part, spec.model.name, spec.micro_batch, spec.tensor);
    blocks = {{{.measured = times.forward}}, {{.measured = times.backward}}};
  } else {
    blocks = {BlockWriter(stage, layout, calls, false).write(part),
              BlockWriter(stage, layout, calls, true).write(part)};
  }
  for (Block& block : blocks.backward) block.is_backward = true;
  if (spec.full_recomputation && part == Part::layer)
    blocks.backward.insert(blocks.backward.begin(), blocks.forward.begin(), blocks.forward.end());
  return blocks;
}

}  // namespace collsim::training
