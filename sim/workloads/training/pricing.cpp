#include "workloads/training/pricing.hpp"

#include <algorithm>

#include "platform/software.hpp"

namespace collsim::training {

StagePricing::StagePricing(int stage, const ParallelLayout& layout, const Platform& platform,
                           const std::vector<StageCall>& calls, const CallTimes& times)
    : stage_(stage),
      layout_(layout),
      device_(platform.spec().device),
      costs_(platform.spec().software->training),
      calls_(calls),
      times_(times) {
  for (Rank rank = stage * layout.stage_ranks; rank < (stage + 1) * layout.stage_ranks; ++rank)
    slowness_ = std::max(slowness_, Platform::full_speed / platform.capacities()[platform.processor(rank)]);
}

// Attention does not use FP8.
Seconds StagePricing::compute_time(const Block& block) const {
  const double speed = layout_.spec.product_speed();
  const Flops work = block.products * ((1 + costs_.half_rate_width / block.width) / speed) +
                     block.attention * (costs_.attention_slowdown / std::min(1.0, speed));
  const double of_pass = block.is_backward ? 1.5 * (1 - costs_.forward_share) : 3 * costs_.forward_share;
  return (work * of_pass / (device_.compute_rate * costs_.efficiency) + block.measured) * slowness_;
}

PricedPart StagePricing::of(Part part, bool is_backward, const StagePlan& plan) const {
  PricedPart priced;
  for (const Block& block : plan.blocks_in(part, is_backward)) {
    // Computing without a call joins that before it, unless a call runs beside that.
    if (block.call || priced.blocks.empty() || priced.blocks.back().beside > Seconds())
      priced.blocks.push_back({block.call});
    PricedBlock& last = priced.blocks.back();
    last.compute += compute_time(block);
    if (!block.call) continue;
    const double exposure = block.overlap == Block::Overlap::partial ? costs_.tensor_exposure
                            : block.overlap == Block::Overlap::none  ? 1
                                                                     : 0;
    last.exposed = times_.calls[*block.call].time * exposure;
    last.beside = times_.calls[*block.call].time * std::max(0.0, 1 - exposure);
  }
  for (const PricedBlock& block : priced.blocks) {
    const double speed = 1 - costs_.overlap_loss;
    const Seconds computing = block.compute < block.beside * speed ? block.compute / speed
                                                                   : block.compute + block.beside * costs_.overlap_loss;
    priced.alone.compute += computing;
    if (block.call)
      priced.alone.exposed[calls_[*block.call].kind] += block.exposed + std::max(Seconds(), block.beside - computing);
  }
  // Measured times have the host's in them.
  const Spec& spec = layout_.spec;
  if (part == Part::layer && !spec.layer_times)
    priced.floor = costs_.layer_floor * (is_backward && spec.full_recomputation ? 1 : 0.5);
  priced.alone.compute += std::max(Seconds(), priced.floor - priced.alone.total());
  return priced;
}

// Adam reads and writes about 30 bytes for each parameter, as a copy of half that does.
Seconds StagePricing::update() const {
  constexpr double copied_bytes = 15;
  const Weights weights = layout_.weights_of(stage_);
  const double own = layout_.spec.zero_stage > 0 ? layout_.shard_of(weights) : weights.dense + weights.experts;
  return Seconds(own * copied_bytes / device_.copy_rate.value()) * slowness_ + costs_.step_overhead;
}

}  // namespace collsim::training
