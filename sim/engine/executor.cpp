#include "engine/executor.hpp"

#include <fmt/core.h>

#include <bit>
#include <deque>
#include <utility>

#include "engine/costs.hpp"
#include "schedule/adjacency.hpp"

namespace collsim {
namespace {

// What happens next to an operation, in order; `enter` happens to a rank.
enum class Stage : uint8_t { enter, issue, start, request, match, flow, arrive, receive, apply, deliver };

struct Task {
  uint32_t subject;  ///< an operation, or a rank
  uint32_t call : 24;
  Stage stage : 8;
};

// The progress of one of the calls that run back to back.
struct CallState {
  std::vector<uint32_t> missing;     ///< by gate: the events that it still waits for
  std::vector<uint32_t> unfinished;  ///< by rank: the ends of operations that it still waits for
  int ranks_left = 0;
};

struct RankState {
  int call = -1;             ///< the one that it has entered last
  std::vector<Task> parked;  ///< ready, but in a call that the rank has not entered
};

class Executor : Engine::Listener {
 public:
  Executor(const Schedule& schedule, const Platform& platform, const Conditions& conditions, Engine& engine)
      : schedule_(schedule),
        conditions_(conditions),
        engine_(engine),
        costs_(schedule, platform, conditions.library),
        waiters_(waiters_of(schedule)),
        ranks_(schedule.call.ranks) {
    for (const Traits& traits : schedule.traits)
      lanes_per_rank_ = std::max({lanes_per_rank_, traits.source_lane + 1, traits.target_lane + 1});
    lane_free_at_.resize(ranks_.size() * lanes_per_rank_);
    timeline_.finish.resize(ranks_.size());
    timeline_.tier_bytes.resize(platform.network().tiers().size());
    timeline_.link_bytes.resize(platform.link_count());
    if (conditions.time_operations) timeline_.operations.resize(schedule.operations.size());
  }

  Timeline run() {
    for (uint32_t rank = 0; rank < ranks_.size(); ++rank) {
      const Seconds arrival = conditions_.arrivals.empty() ? Seconds() : conditions_.arrivals[rank];
      engine_.after(arrival + costs_.call_overhead(), std::bit_cast<Engine::Token>(Task{rank, 0, Stage::enter}));
    }
    engine_.run(*this);
    if (const int stuck = calls_.back().ranks_left; stuck > 0)
      throw CheckError(fmt::format("deadlock: {} ranks never finish; the check would name the cycle", stuck));
    return std::move(timeline_);
  }

 private:
  // What takes no time goes through a queue, not recursion, since such chains can be millions long.
  void ended(Engine::Token token) override {
    perform(std::bit_cast<Task>(token));
    for (size_t next = 0; next < immediate_.size(); ++next) perform(immediate_[next]);
    immediate_.clear();
  }

  void perform(Task task) {
    if (task.stage == Stage::enter) return enter(static_cast<Rank>(task.subject), task.call);
    const Operation& op = schedule_.operations[task.subject];
    switch (task.stage) {
      case Stage::issue: return issue(task, op);
      case Stage::start: return start(task, op);
      case Stage::request: return satisfy(task.call, {task.subject, Step::receive});
      case Stage::match: return match(task, op);
      case Stage::flow: return flow(task, op);
      case Stage::arrive: return arrive(task, op);
      case Stage::receive: return satisfy(task.call, {task.subject, Step::apply});
      case Stage::apply: return then(task, Stage::deliver, costs_.work(op));
      default: return deliver(task, op);
    }
  }

  void enter(Rank rank, uint32_t call) {
    if (call == calls_.size()) open_call();
    ranks_[rank].call = static_cast<int>(call);
    for (const Task task : std::exchange(ranks_[rank].parked, {}))
      if (!must_park(task, rank)) immediate_.push_back(task);
    finish_part(call, rank);
  }

  // Each gate but `send` also waits for the operation's own earlier stage, and each rank for its own entry.
  void open_call() {
    const auto call = static_cast<uint32_t>(calls_.size());
    CallState& state = calls_.emplace_back();
    state.missing.resize(3 * schedule_.operations.size());
    state.unfinished.assign(ranks_.size(), 1);
    state.ranks_left = static_cast<int>(ranks_.size());
    for (const Dependency& dependency : schedule_.dependencies) ++state.missing[dependency.gate.index()];
    for (OpId op = 0; op < schedule_.operations.size(); ++op) {
      const Operation& operation = schedule_.operations[op];
      ++state.missing[Gate(op, Step::receive).index()];
      ++state.missing[Gate(op, Step::apply).index()];
      ++state.unfinished[operation.from];
      ++state.unfinished[operation.to];
      if (state.missing[Gate(op, Step::send).index()] == 0)
        ranks_[operation.from].parked.push_back({op, call, Stage::issue});
    }
  }

  bool must_park(Task task, Rank rank) {
    if (ranks_[rank].call >= static_cast<int>(task.call)) return false;
    ranks_[rank].parked.push_back(task);
    return true;
  }

  void issue(Task task, const Operation& op) {
    if (must_park(task, op.from)) return;
    note(task, &OperationTimes::ready);
    then(task, Stage::start, occupy(op.from, schedule_.traits_of(op).source_lane, costs_.issue(op)));
  }

  void start(Task task, const Operation& op) {
    note(task, &OperationTimes::started);
    announce(task.call, started(task.subject));
    switch (costs_.handshake(op)) {
      case Handshake::eager: release(task, op); return then(task, Stage::flow, costs_.passage(op).latency);
      case Handshake::one_sided: return then(task, Stage::flow, costs_.passage(op).latency);
      case Handshake::rendezvous: return then(task, Stage::request, costs_.passage(op).latency);
      case Handshake::synchronous: return satisfy(task.call, {task.subject, Step::receive});
    }
  }

  // The receive is posted, and the data or its sender is there.
  void match(Task task, const Operation& op) {
    const Handshake handshake = costs_.handshake(op);
    if (schedule_.is_two_sided(op) && must_park(task, op.to)) return;
    if (!waits_for_receiver(handshake)) return receive(task, op);
    then(task, Stage::flow, costs_.passage(op).latency * (handshake == Handshake::rendezvous ? 2 : 1));
  }

  void flow(Task task, const Operation& op) {
    note(task, &OperationTimes::flowing);
    const Costs::Passage passage = costs_.passage(op);
    if (task.call == 0) costs_.tally(op, passage, timeline_);
    then(task, Stage::arrive, passage.flow);
  }

  void arrive(Task task, const Operation& op) {
    note(task, &OperationTimes::arrived);
    const Handshake handshake = costs_.handshake(op);
    if (handshake != Handshake::eager) release(task, op);
    if (waits_for_receiver(handshake)) return receive(task, op);
    satisfy(task.call, {task.subject, Step::receive});
  }

  void receive(Task task, const Operation& op) {
    const Seconds overhead = occupy(op.to, schedule_.traits_of(op).target_lane, costs_.reception(op));
    then(task, Stage::receive, overhead + costs_.landing(op));
  }

  void release(Task task, const Operation& op) {
    note(task, &OperationTimes::released);
    announce(task.call, released(task.subject));
    finish_part(task.call, op.from);
  }

  void deliver(Task task, const Operation& op) {
    note(task, &OperationTimes::delivered);
    if (op.count > 0) timeline_.delivery = engine_.now();
    announce(task.call, delivered(task.subject));
    finish_part(task.call, op.to);
  }

  void finish_part(uint32_t call, Rank rank) {
    CallState& state = calls_[call];
    if (--state.unfinished[rank] > 0) return;
    timeline_.finish[rank] = engine_.now();
    if (static_cast<int>(call) + 1 < conditions_.iterations)
      then({static_cast<uint32_t>(rank), call + 1}, Stage::enter, costs_.call_overhead());
    if (--state.ranks_left == 0) state = {};
  }

  void announce(uint32_t call, Event event) {
    for (const Gate gate : waiters_[event]) satisfy(call, gate);
  }

  void satisfy(uint32_t call, Gate gate) {
    static constexpr std::array opened{Stage::issue, Stage::match, Stage::apply};
    if (--calls_[call].missing[gate.index()] == 0)
      immediate_.push_back({gate.op(), call, opened[static_cast<size_t>(gate.stage())]});
  }

  // How long from now until the lane has done this work, after what is queued on it.
  Seconds occupy(Rank rank, int lane, Seconds work) {
    if (work == Seconds()) return work;
    Seconds& free_at = lane_free_at_[static_cast<size_t>(rank) * lanes_per_rank_ + lane];
    free_at = std::max(free_at, engine_.now()) + work;
    return free_at - engine_.now();
  }

  void then(Task task, Stage stage, Seconds delay) {
    task.stage = stage;
    if (delay == Seconds()) return immediate_.push_back(task);
    engine_.after(delay, std::bit_cast<Engine::Token>(task));
  }

  void then(Task task, Stage stage, const Flow& flow) {
    if (flow.bytes == 0) return then(task, stage, Seconds());
    if (flow.resources.empty()) return then(task, stage, Seconds(flow.bytes / flow.cap.value()));
    task.stage = stage;
    engine_.start(flow, std::bit_cast<Engine::Token>(task));
  }

  void note(Task task, Seconds OperationTimes::*moment) {
    if (conditions_.time_operations && task.call == 0) timeline_.operations[task.subject].*moment = engine_.now();
  }

  static bool waits_for_receiver(Handshake handshake) {
    return handshake == Handshake::synchronous || handshake == Handshake::rendezvous;
  }

  const Schedule& schedule_;
  const Conditions& conditions_;
  Engine& engine_;
  Costs costs_;
  Waiters waiters_;
  std::deque<CallState> calls_;
  std::vector<RankState> ranks_;
  int lanes_per_rank_ = 1;
  std::vector<Seconds> lane_free_at_;
  std::vector<Task> immediate_;
  Timeline timeline_;
};

}  // namespace

Timeline execute(const Schedule& schedule, const Platform& platform, const Conditions& conditions, Engine& engine) {
  return Executor(schedule, platform, conditions, engine).run();
}

}  // namespace collsim
