#include "workloads/training/step_graph.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "engine/engine.hpp"
#include "platform/software.hpp"

namespace collsim::training {
namespace {

// Adds the task of a call that is no block's.
using CallAdder = std::function<TaskId(CallId)>;

// The sends between the chunks of a pipeline. Each is made when the first of its two stages asks for it.
class Sends {
 public:
  Sends(const ParallelLayout& layout, const std::vector<StagePlan>& plans, const CallAdder& add_call)
      : layout_(layout), plans_(plans), add_call_(add_call) {}

  TaskId after(int stage, const Pass& pass) { return from(piece_of(stage, pass), pass); }
  TaskId before(int stage, const Pass& pass) { return from(piece_of(stage, pass) + (pass.is_backward ? 1 : -1), pass); }

 private:
  // The chunks of all stages, in the model's order.
  int piece_of(int stage, const Pass& pass) const { return pass.chunk * stages_ + stage; }

  TaskId from(int piece, const Pass& pass) {
    const int lower = pass.is_backward ? piece - 1 : piece;
    if (lower < 0 || lower + 1 >= pieces_) return no_task;
    TaskId& task = tasks_[(lower * layout_.microbatches + pass.microbatch) * 2 + (pass.is_backward ? 1 : 0)];
    if (task != no_task) return task;
    const StagePlan& plan = plans_[piece % stages_];
    return task = add_call_((pass.is_backward ? plan.send_backward : plan.send_forward).value());
  }

  const ParallelLayout& layout_;
  const std::vector<StagePlan>& plans_;
  const CallAdder& add_call_;
  int stages_ = layout_.spec.pipeline;
  int pieces_ = stages_ * layout_.spec.virtual_stages;
  std::vector<TaskId> tasks_ = std::vector(size_t{2} * pieces_ * layout_.microbatches, no_task);
};

// Writes one stage's tasks. `last_` is always the task after which its GPUs are free to go on.
class StageWriter {
 public:
  StageWriter(int stage, const ParallelLayout& layout, const StagePlan& plan, const std::vector<StageCall>& calls,
              const StagePricing& pricing, const CallAdder& add_call, StepGraph& graph)
      : stage_(stage),
        layout_(layout),
        plan_(plan),
        calls_(calls),
        pricing_(pricing),
        add_call_(add_call),
        graph_(graph) {
    streams_.fill(no_task);
    for (const Part part : all_values<Part>())
      for (const bool is_backward : {false, true}) {
        const PricedPart& priced = priced_[{part, is_backward}] = pricing.of(part, is_backward, plan);
        for (const PricedBlock& block : priced.blocks)
          is_shared_ = is_shared_ || (block.call && calls[*block.call].figures.dcn);
      }
  }

  // In plain 1F1B a stage posts its send and its next receive together, and waits for both. In an interleaved pipeline
  // the sends run beside the passes.
  void add_passes(Sends& sends) {
    const bool blocks = layout_.spec.virtual_stages == 1;
    TaskId sent = no_task;
    for (size_t index = 0; index < passes_.size(); ++index) {
      const Pass& pass = passes_[index];
      const TaskId received = sends.before(stage_, pass);
      if (blocks) graph_.order(last_, received);
      const TaskId begin = last_ = graph_.add({.stage = stage_}, {last_, received, blocks ? sent : no_task});
      add_pass(index);
      own_.passes.push_back({pass, begin, last_});
      sent = sends.after(stage_, pass);
      if (sent != no_task) enqueue(sent);
    }
  }

  /// `tied` adds up the gradients of a matrix that another stage holds too.
  void add_update(TaskId tied) {
    for (const TaskId stream : streams_) wait_for(stream);
    for (const CallId call : plan_.before_update) wait_for(issue(call));
    graph_.order(last_, tied);
    wait_for(tied);
    compute(pricing_.update());
    own_.update = last_;
    for (const CallId call : plan_.after_update) wait_for(issue(call));
    own_.computations.push_back(graph_.add({.stage = stage_}, {last_}));
  }

 private:
  const Unit* unit_at(size_t index, size_t place) const {
    if (index == passes_.size()) return nullptr;
    const std::vector<Unit>& units = plan_.chunks[passes_[index].chunk];
    if (place == units.size()) return nullptr;
    return &units[passes_[index].is_backward ? units.size() - 1 - place : place];
  }

  static const std::vector<CallId>& gathers_of(const Unit& unit, const Pass& pass) {
    if (pass.is_backward) return unit.backward_gathers;
    return pass.microbatch == 0 && !unit.first_gathers.empty() ? unit.first_gathers : unit.forward_gathers;
  }

  bool ends_gradients(const Pass& pass) const {
    return pass.is_backward && pass.microbatch + 1 == layout_.microbatches;
  }

  void add_pass(size_t index) {
    const Pass& pass = passes_[index];
    const std::vector<Unit>& units = plan_.chunks[pass.chunk];
    for (const Unit& unit : units)
      is_shared_ = is_shared_ || !unit.scatters.empty() || (ends_gradients(pass) && !unit.last_reductions.empty());
    if (!is_shared_ && std::ranges::all_of(units, [&](const Unit& unit) { return gathers_of(unit, pass).empty(); })) {
      prefetch(index + 1, 0);
      return add_whole(pass);
    }
    for (size_t place = 0; const Unit* unit = unit_at(index, place); ++place) {
      wait_for(prefetched_ != no_task ? std::exchange(prefetched_, no_task) : issue_all(gathers_of(*unit, pass)));
      if (place + 1 < units.size())
        prefetch(index, place + 1);
      else
        prefetch(index + 1, 0);
      add_part(priced_[{unit->part, pass.is_backward}]);
      if (pass.is_backward) add_reductions(*unit, ends_gradients(pass));
    }
  }

  void prefetch(size_t index, size_t place) {
    if (const Unit* unit = unit_at(index, place); unit && overlaps_)
      prefetched_ = issue_all(gathers_of(*unit, passes_[index]));
  }

  // A pass that no other call can meet is one task.
  void add_whole(const Pass& pass) {
    TimeSplit*& split = wholes_[{pass.chunk, pass.is_backward}];
    const bool is_new = split == nullptr;
    if (is_new) split = &graph_.splits.emplace_back();
    for (const Unit& unit : plan_.chunks[pass.chunk]) {
      const PricedPart& priced = priced_[{unit.part, pass.is_backward}];
      if (is_new) split->add(priced.alone);
      for (const PricedBlock& block : priced.blocks)
        if (block.call) ++graph_.call_counts[*block.call];
    }
    compute(split->total(), split);
  }

  void add_part(const PricedPart& priced) {
    const bool may_bind = priced.floor * rounding > priced.alone.total();
    const TaskId host = may_bind ? graph_.add({Task::Kind::host, stage_, priced.floor}, {last_}) : no_task;
    for (const PricedBlock& block : priced.blocks) {
      const auto share_of_call = [&](Seconds time) {
        return graph_.add({Task::Kind::call, stage_, time, block.call.value()}, {last_});
      };
      if (block.call) ++graph_.call_counts[*block.call];
      if (block.exposed > Seconds()) last_ = share_of_call(block.exposed);
      const TaskId beside = block.beside > Seconds() ? share_of_call(block.beside) : no_task;
      if (block.compute > Seconds()) compute(block.compute);
      wait_for(beside);
    }
    wait_for(host);
  }

  void add_reductions(const Unit& unit, bool is_last) {
    TaskId latest = issue_all(unit.scatters);
    for (size_t i = 0; is_last && i < unit.last_reductions.size(); ++i) {
      const TaskId next = issue(unit.last_reductions[i]);
      graph_.order(std::exchange(latest, next), next);
    }
    if (!overlaps_) wait_for(latest);
  }

  void compute(Seconds time, const TimeSplit* inside = nullptr) {
    last_ = graph_.add({Task::Kind::compute, stage_, time, 0, inside}, {last_});
    own_.computations.push_back(last_);
  }

  void wait_for(TaskId task) {
    if (task != no_task) last_ = graph_.add({.stage = stage_}, {last_, task});
  }

  // The call starts when the stage has got this far, and its stream is free.
  TaskId enqueue(TaskId task) {
    graph_.order(last_, task);
    graph_.order(std::exchange(streams_[static_cast<size_t>(calls_[graph_.tasks[task].call].stream)], task), task);
    return task;
  }

  TaskId issue(CallId call) { return enqueue(add_call_(call)); }

  // They share a stream, so the last ends last.
  TaskId issue_all(const std::vector<CallId>& calls) {
    TaskId latest = no_task;
    for (const CallId call : calls) latest = issue(call);
    return latest;
  }

  int stage_;
  const ParallelLayout& layout_;
  const StagePlan& plan_;
  const std::vector<StageCall>& calls_;
  const StagePricing& pricing_;
  const CallAdder& add_call_;
  StepGraph& graph_;
  StepGraph::Stage& own_ = graph_.stages[stage_];
  const std::vector<Pass> passes_ = layout_.passes_of(stage_);
  const bool overlaps_ = layout_.spec.overlaps_data();
  std::map<std::pair<Part, bool>, PricedPart> priced_;  ///< by whether it is backward, as is the next
  std::map<std::pair<int, bool>, TimeSplit*> wholes_;   ///< by chunk
  std::array<TaskId, call_streams> streams_{};          ///< the latest call on each
  TaskId last_ = no_task;
  TaskId prefetched_ = no_task;
  bool is_shared_ = false;  ///< from here on each call needs a task: others may meet it, or it crosses the DCN
};

}  // namespace

StepGraph step_graph(const ParallelLayout& layout, const std::vector<StagePlan>& plans,
                     const std::vector<StageCall>& calls, const CallTimes& times, const Platform& platform) {
  StepGraph graph{{}, std::vector<StepGraph::Stage>(plans.size()), std::vector<int64_t>(calls.size())};
  const double slowdown = platform.spec().software->training.call_slowdown;
  const CallAdder add_call = [&](CallId call) {
    ++graph.call_counts[call];
    return graph.add({Task::Kind::call, calls[call].stage, times.calls[call].time * slowdown, call});
  };
  Sends sends(layout, plans, add_call);
  const std::optional<CallId> tied_call = plans[0].tied_gradients;
  const TaskId tied = tied_call ? add_call(*tied_call) : no_task;
  for (int stage = 0; stage < std::ssize(plans); ++stage) {
    const StagePricing pricing(stage, layout, platform, calls, times);
    StageWriter writer(stage, layout, plans[stage], calls, pricing, add_call, graph);
    writer.add_passes(sends);
    writer.add_update(stage == 0 || stage == layout.last_stage() ? tied : no_task);
  }
  return graph;
}

}  // namespace collsim::training
