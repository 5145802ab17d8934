#include "workloads/training/stages.hpp"

#include <ranges>
#include <utility>

namespace collsim::training {
namespace {

using CallIds = std::vector<CallId>;

class StagePlanner {
 public:
  StagePlanner(int stage, const ParallelLayout& layout, CallTable& calls)
      : stage_(stage), layout_(layout), calls_(calls) {}

  StagePlan plan() {
    for (int chunk = 0; chunk < spec_.virtual_stages; ++chunk) {
      std::vector<Unit>& units = plan_.chunks.emplace_back();
      for (const Part part : layout_.parts_of(stage_, chunk))
        if (units.push_back({part}); !std::exchange(has_part_[static_cast<size_t>(part)], true))
          plan_.blocks[static_cast<size_t>(part)] = blocks_of(part, stage_, layout_, calls_);
    }
    add_sends();
    for (std::vector<Unit>& units : plan_.chunks)
      if (spec_.zero_stage >= 2)
        shard_units(units);
      else if (spec_.overlaps_data())
        fill_buckets(units);
    if (spec_.zero_stage < 2 && !spec_.overlaps_data()) {
      reduce_once(layout_.weights_of(stage_), plan_.before_update);
      if (spec_.zero_stage == 1) gather(layout_.weights_of(stage_), plan_.after_update);
    }
    return std::move(plan_);
  }

 private:
  void add_sends() {
    const auto with_stage = [&](int peer, const char* name, CallStream stream, Collective collective, double elements,
                                Bytes element) {
      return calls_.add({name, Parallelism::pipeline, stream, collective, stage_, 1, 2, wrap(peer, spec_.pipeline),
                         elements, element});
    };
    const bool wraps = spec_.virtual_stages > 1;
    if (stage_ < layout_.last_stage() || wraps)
      plan_.send_forward = with_stage(stage_ + 1, "activations forward", CallStream::send_forward, Collective::send,
                                      spec_.activations(), spec_.element());
    if (stage_ > 0 || wraps)
      plan_.send_backward = with_stage(stage_ - 1, "gradients back", CallStream::send_backward, Collective::send,
                                       spec_.activations(), spec_.element());
    if (stage_ == 0 && spec_.pipeline > 1 && spec_.model.tied_embeddings)
      plan_.tied_gradients = with_stage(-1, "tied embeddings", CallStream::gradients, Collective::allreduce,
                                        layout_.weights_of(Part::output).dense, spec_.gradient_element());
  }

  void add_data_call(CallSpec made, CallIds& into) {
    made.kind = Parallelism::data;
    made.stage = stage_;
    if (const std::optional<CallId> id = calls_.add(made)) into.push_back(*id);
  }

  // Among `dense_ranks` of the data-parallel ranks, and among all that hold the same experts.
  void add_for(const Weights& weights, CallSpec made, int dense_ranks, CallIds& into) {
    std::tie(made.stride, made.group_size, made.elements) = std::tie(spec_.tensor, dense_ranks, weights.dense);
    add_data_call(made, into);
    made.name = "experts' " + made.name;
    std::tie(made.stride, made.group_size, made.elements) =
        std::tie(spec_.expert, layout_.expert_shard_ranks, weights.experts);
    add_data_call(made, into);
  }

  void gather(const Weights& weights, CallIds& into) {
    add_for(weights,
            {.name = "parameters",
             .stream = CallStream::shards,
             .collective = Collective::allgather,
             .element = spec_.element()},
            layout_.shard_ranks, into);
  }

  CallSpec of_gradients(CallStream stream, Collective collective) const {
    return {.name = "gradients", .stream = stream, .collective = collective, .element = spec_.gradient_element()};
  }

  // Under hybrid sharding, the copies of a shard add up their gradients.
  void reduce_across_copies(const Weights& weights, CallIds& into) {
    CallSpec made = of_gradients(CallStream::gradients, Collective::allreduce);
    made.stride = spec_.tensor * layout_.shard_ranks;
    made.group_size = replicas() / layout_.shard_ranks;
    made.elements = weights.dense / layout_.shard_ranks;
    add_data_call(made, into);
  }

  void reduce_once(const Weights& weights, CallIds& into) {
    if (spec_.zero_stage == 0)
      return add_for(weights, of_gradients(CallStream::gradients, Collective::allreduce), replicas(), into);
    add_for(weights, of_gradients(CallStream::gradients, Collective::reduce_scatter), layout_.shard_ranks, into);
    reduce_across_copies(weights, into);
  }

  void shard_units(std::vector<Unit>& units) {
    for (Unit& unit : units) {
      const Weights weights = layout_.weights_of(unit.part);
      gather(weights, unit.forward_gathers);
      if (spec_.zero_stage == 3) unit.backward_gathers = unit.forward_gathers;
      add_for(weights, of_gradients(CallStream::shards, Collective::reduce_scatter), layout_.shard_ranks,
              unit.scatters);
      reduce_across_copies(weights, unit.last_reductions);
    }
  }

  // A bucket is closed once it is full, and no matrix is split. The defaults are PyTorch's, and for ZeRO 1 Megatron's.
  void fill_buckets(std::vector<Unit>& units) {
    constexpr int64_t megatron_parameters = 40'000'000;
    const Bytes element = spec_.gradient_element();
    const Bytes size = spec_.bucket_size.value_or(spec_.zero_stage == 0 ? 25_MiB : element * megatron_parameters);
    const auto usual = static_cast<double>(size / element);
    double full = spec_.zero_stage == 0 ? std::min(usual, static_cast<double>(1_MiB / element)) : usual;
    Weights open;
    const auto close = [&](Unit& unit, const Weights& bucket) {
      reduce_once(bucket, unit.last_reductions);
      if (spec_.zero_stage == 1) gather(bucket, unit.first_gathers);
      full = usual;
    };
    for (Unit& unit : std::views::reverse(units))
      for (const Weights& matrix : layout_.matrices_of(unit.part)) {
        open.dense += matrix.dense;
        open.experts += matrix.experts;
        if (open.dense >= full) close(unit, {std::exchange(open.dense, 0), 0});
        if (open.experts >= full) close(unit, {0, std::exchange(open.experts, 0)});
      }
    if (!units.empty()) close(units.front(), open);
  }

  int replicas() const { return layout_.data * spec_.context; }

  int stage_;
  const ParallelLayout& layout_;
  const Spec& spec_ = layout_.spec;
  CallTable& calls_;
  StagePlan plan_;
  std::array<bool, 3> has_part_{};
};

}  // namespace

StagePlan plan_stage(int stage, const ParallelLayout& layout, CallTable& calls) {
  return StagePlanner(stage, layout, calls).plan();
}

}  // namespace collsim::training
