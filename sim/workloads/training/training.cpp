#include <fmt/core.h>

#include <cmath>

#include "platform/software.hpp"
#include "schedule/limits.hpp"
#include "workloads/collective.hpp"
#include "workloads/training/analysis.hpp"
#include "workloads/training/memory.hpp"

namespace collsim::training {
namespace {

constexpr const char* remedy = "use fewer or smaller microbatches, or a smaller job";

// `auto` would start SimGrid anew for each of some hundred replays.
EngineKind engine_for(const Request& request) {
  return request.engine == EngineKind::simgrid ? EngineKind::simgrid : EngineKind::fast;
}

// All that the times of the calls depend on.
std::string network_label(const Platform& platform, EngineKind engine) {
  Value keys = *platform.spec().written;
  keys.erase("calibration");
  if (Value* software = keys.find("software")) software->erase("training");
  return to_string(keys) + name_of(engine);
}

void require_fits(const ParallelLayout& layout, const PlatformSpec& platform) {
  const std::optional<Bytes> capacity = platform.device.memory;
  if (!capacity || !layout.spec.check_memory) return;
  Bytes most;
  for (int stage = 0; stage <= layout.last_stage(); ++stage) most = std::max(most, memory_of(layout, stage));
  if (most > *capacity)
    throw NotApplicable(fmt::format("a GPU would need about {} GiB of memory, and has {}",
                                    ceil_div(most.value(), (1_GiB).value()), to_string(*capacity)));
}

// Each distinct call is built and replayed once. A second replay then orders them, with a task for a whole stage.
class TrainingStep : public CompositeWork {
 public:
  TrainingStep(Spec spec, const Request& request, const Platform& platform)
      : spec_(std::move(spec)), layout_(spec_, platform.ranks()) {
    require_fits(layout_, platform.spec());
    CallTable table(request, platform, layout_.stage_ranks, spec_.routing_skew);
    for (int stage = 0; stage < spec_.pipeline; ++stage) plans_.push_back(plan_stage(stage, layout_, table));
    calls_ = table.finish();
    // A fit replays this work many times, mostly with other constants of computing alone.
    times_ = time_calls(calls_, platform, engine_for(request));
    timed_on_ = network_label(platform, engine_for(request));
  }

  void prove() const override { prove_calls(calls_); }

  void replay(const Request& request, const Platform& platform, Figures wanted, Result& result) const override {
    result.engine = engine_for(request);
    std::optional<CallTimes> anew;
    if (network_label(platform, result.engine) != timed_on_) anew = time_calls(calls_, platform, result.engine);
    const CallTimes& times = anew ? *anew : times_;
    const StepGraph graph = step_graph(layout_, plans_, calls_, times, platform);
    const double loss = platform.spec().software->training.overlap_loss;
    const ReplayedStep step{calls_, times, graph, replay_tasks(graph, spec_.pipeline, times, loss, result.engine)};
    result.time = result.delivery = step.end();
    if (wanted == Figures::time) return;
    result.training = figures_of(step, platform.spec().device, wanted);
    step.add_calls(result, platform);
  }

 private:
  TrainingFigures figures_of(const ReplayedStep& step, const DeviceSpec& device, Figures wanted) const {
    const Model& model = spec_.model;
    TrainingFigures figures{{},           model.name,          std::llround(model.parameters()), layout_.description(),
                            layout_.data, layout_.microbatches};
    for (int stage = 0; stage < spec_.pipeline; ++stage) {
      const StageFigures own{step.split_of(stage), layout_.layers_of(stage), memory_of(layout_, stage)};
      figures.add(own, 1.0 / spec_.pipeline);
      figures.memory = std::max(figures.memory, own.memory);
      if (wanted >= Figures::detail) figures.stages.push_back(own);
    }
    if (wanted == Figures::timeline) figures.activities = step.activities();
    if (step.end() == Seconds()) return figures;

    const double tokens = 1.0 * layout_.microbatches * layout_.data * spec_.micro_batch * spec_.sequence_length;
    figures.tokens_per_second = tokens / step.end().value();
    const Flops work(3 * tokens * (model.layers * model.layer_flops(spec_.sequence_length) + model.output_flops()));
    const FlopRate peak = std::max(device.peak_compute_rate, device.compute_rate) * spec_.product_speed();
    if (std::isfinite(peak.value())) figures.mfu = work / (peak * layout_.stage_ranks * spec_.pipeline) / step.end();
    return figures;
  }

  const Spec spec_;
  const ParallelLayout layout_;
  std::vector<StagePlan> plans_;
  std::vector<StageCall> calls_;
  CallTimes times_;
  std::string timed_on_;
};

class TrainingWorkload : public Workload {
 public:
  const char* key() const override { return "training"; }
  void declare(Keys& keys) override { spec_.declare(keys); }

  void complete(Request& request, FileCache& files) override {
    request.refuse({"collective", "size", "count", "root", "buffers", "arrival", "benchmark", "iterations", "timing"},
                   "'training'");
    request.refuse({"dtype"}, "'training'; give training.precision");
    spec_.complete(request.written);
    if (spec_.data && !request.job.nodes && !request.job.ranks)
      request.job.ranks = static_cast<int>(
          std::min(1.0 * *spec_.data * spec_.tensor * spec_.context * spec_.pipeline, max_ranks + 1.0));
    const Value* platform = request.written.find("platform");
    const bool has_gpus = platform && files.platform(*platform)->node.gpu != Gpu::none;
    const Value* algorithm = request.written.find("algorithm.name");
    if (!request.library && algorithm) request.library = library_implied_by(parse_text(*algorithm));
    request.library = request.library.value_or(has_gpus ? Library::nccl : default_library);
    check_algorithm(request);
    request.algorithm.clear();
  }

  Work build(const Request& request, const Platform& platform, Result& result) const override {
    Work work{.remedy = remedy};
    work.composite = with_remedy(remedy, [&] { return std::make_shared<TrainingStep>(spec_, request, platform); });
    for (const std::string& warning : spec_.model.warnings) result.warn(warning);
    if (!spec_.layer_times) warn_if_computing_is_free(result, platform);
    if (spec_.model.experts > 0) result.warn("the times of models with experts are not validated");
    if (spec_.routing_skew > 0 && spec_.model.experts == 0) result.warn("routing_skew has no effect without experts");
    result.warn(module_of(request.effective_library()).caveat(platform));
    return work;
  }

 private:
  static void check_algorithm(const Request& request) {
    using enum Collective;
    for (const Value& item : request.given("algorithm").items) {
      if (!same_name(item.key, "name")) item.fail("with 'training', an algorithm takes no parameters");
      const auto has_it = [&](Collective one) {
        return algorithm_named(parse_text(item), one, request.effective_library()) != nullptr;
      };
      if (std::ranges::none_of(std::array{allreduce, allgather, reduce_scatter, alltoall}, has_it))
        item.fail(unknown_algorithm(item.text, allreduce, request.effective_library()));
    }
  }

  Spec spec_;
};

}  // namespace
}  // namespace collsim::training

namespace collsim {

std::unique_ptr<Workload> new_training_workload() { return std::make_unique<training::TrainingWorkload>(); }

}  // namespace collsim
