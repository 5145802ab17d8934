#include "engine/executor.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "core/resources.hpp"
#include "engine/costs.hpp"
#include "engine/lanes.hpp"
#include "engine/steady_state.hpp"
#include "schedule/adjacency.hpp"
#include "schedule/limits.hpp"

namespace collsim {
namespace {

// What happens next to an operation, in order; `enter` happens to a rank.
enum class Stage : uint8_t { enter, issue, start, request, match, flow, join, arrive, receive, apply, deliver };

struct Task {
  uint32_t subject;  ///< an operation, or a rank
  uint32_t call : 24;
  Stage stage : 8;
};

// The progress of one of the calls that run back to back.
struct CallState {
  std::vector<uint32_t> missing;          ///< by gate: the events that it still waits for
  std::vector<uint32_t> unfinished;       ///< by rank: the ends of operations that it still waits for
  std::vector<std::vector<Task>> parked;  ///< by rank: what is ready, but waits for the rank to enter the call
  std::vector<Seconds> landmarks;         ///< of repeated calls, by rank: its finish, and its mean time of arrival
  int ranks_left = 0;
};

class Executor : Engine::Listener {
 public:
  Executor(const Schedule& schedule, const Platform& platform, const Conditions& conditions, Engine& engine)
      : schedule_(schedule),
        conditions_(conditions),
        engine_(engine),
        costs_(schedule, platform, conditions.library),
        waiters_(waiters_of(schedule)),
        entered_(schedule.call.ranks),
        calls_to_run_(conditions.iterations) {
    timeline_.finish.resize(entered_.size());
    timeline_.tier_bytes.resize(platform.network().tiers().size());
    timeline_.link_bytes.resize(platform.link_count());
    if (conditions.time_operations) timeline_.operations.resize(schedule.operations.size());
    prepare();
  }

  Timeline run() {
    open_call();
    for (uint32_t rank = 0; rank < entered_.size(); ++rank) {
      const Seconds arrival = conditions_.arrivals.empty() ? Seconds() : conditions_.arrivals[rank];
      engine_.after(arrival + costs_.call_overhead(), std::bit_cast<Engine::Token>(Task{rank, 0, Stage::enter}));
    }
    engine_.run(*this);
    if (const int stuck = calls_.back().ranks_left; stuck > 0)
      throw CheckError(fmt::format("deadlock: {} ranks never finish; the check would name the cycle", stuck));
    for (Seconds& finish : timeline_.finish) finish += skipped_;
    if (timeline_.delivery > Seconds()) timeline_.delivery += skipped_;
    return std::move(timeline_);
  }

 private:
  struct Manner {
    Handshake handshake;
    bool is_two_sided;

    bool waits_for_receiver() const {
      return handshake == Handshake::synchronous || handshake == Handshake::rendezvous;
    }
  };

  // Each gate but `send` also waits for the operation's own earlier stage, and each rank for its own entry.
  void prepare() {
    const size_t ranks = entered_.size();
    fresh_call_ = {.missing = std::vector<uint32_t>(3 * schedule_.operations.size()),
                   .unfinished = std::vector<uint32_t>(ranks, 1),
                   .parked = std::vector<std::vector<Task>>(ranks),
                   .landmarks = std::vector<Seconds>(conditions_.iterations > 1 ? 2 * ranks : 0),
                   .ranks_left = static_cast<int>(ranks)};
    incoming_.resize(ranks);
    manners_.reserve(schedule_.operations.size());
    for (const Dependency& dependency : schedule_.dependencies) ++fresh_call_.missing[dependency.gate.index()];
    for (OpId id = 0; id < schedule_.operations.size(); ++id) {
      const Operation& op = schedule_.operations[id];
      manners_.push_back({costs_.handshake(op), schedule_.is_two_sided(op)});
      ++fresh_call_.missing[Gate(id, Step::receive).index()];
      ++fresh_call_.missing[Gate(id, Step::apply).index()];
      ++fresh_call_.unfinished[op.from];
      ++fresh_call_.unfinished[op.to];
      ++incoming_[op.to];
      if (fresh_call_.missing[Gate(id, Step::send).index()] == 0)
        fresh_call_.parked[op.from].push_back({id, 0, Stage::issue});
    }
  }

  // Ranks that never wait, such as an eager root, keep ever more calls open. Once those take a fair part of the memory,
  // the backlog is taken to grow on as it has.
  void require_room_for_backlog() const {
    constexpr size_t fewest_to_judge = 16;
    static const double fair_part = static_cast<double>(total_memory().value()) / 16;
    const size_t open = calls_.size() - closed_calls_;
    const auto held = static_cast<double>(open * (12 * schedule_.operations.size() + 44 * entered_.size()));
    if (open < fewest_to_judge || held < fair_part) return;
    with_remedy("use fewer iterations, since some ranks run ever more calls ahead of the others", [&] {
      require_memory(held * static_cast<double>(calls_to_run_) / static_cast<double>(calls_.size()));
    });
  }

  void open_call() {
    require_room_for_backlog();
    calls_.push_back(calls_.size() + 1 == calls_to_run_ ? std::exchange(fresh_call_, {}) : CallState(fresh_call_));
  }

  // One operation goes from stage to stage by calls. What it sets off in others goes through a queue, since such
  // chains can be millions long.
  void ended(Engine::Token token) override {
    perform(std::bit_cast<Task>(token));
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
    for (size_t next = 0; next < immediate_.size(); ++next) perform(immediate_[next]);
    immediate_.clear();
  }

  void perform(Task task) {
    if (task.stage == Stage::enter) return enter(static_cast<Rank>(task.subject), task.call);
    const Operation& op = schedule_.operations[task.subject];
    switch (task.stage) {
      case Stage::issue: return issue(task, op);
      case Stage::start: return start(task, op);
      case Stage::request: return request(task, op);
      case Stage::match: return match(task, op);
      case Stage::flow: return flow(task, op);
      case Stage::join: return join(task, op);
      case Stage::arrive: return arrive(task, op);
      case Stage::receive: return land(task, op);
      case Stage::apply: return apply(task, op);
      default: return deliver(task, op);
    }
  }

  void enter(Rank rank, uint32_t call) {
    entered_[rank] = call + 1;
    for (const Task task : std::exchange(calls_[call].parked[rank], {}))
      immediate_.push_back({task.subject, call, task.stage});
    finish_part(call, rank);
  }

  bool must_park(Task task, Stage stage, Rank rank) {
    if (entered_[rank] > task.call) return false;
    calls_[task.call].parked[rank].push_back({task.subject, task.call, stage});
    return true;
  }

  void issue(Task task, const Operation& op) {
    if (must_park(task, Stage::issue, op.from)) return;
    note(task, &OperationTimes::ready);
    const Seconds wait = lanes_.occupy_source(op, costs_.issue(op));
    if (manners_[task.subject].handshake == Handshake::eager) lanes_.occupy_source(op, costs_.tail(op));
    if (!waits(task, Stage::start, wait)) start(task, op);
  }

  void start(Task task, const Operation& op) {
    note(task, &OperationTimes::started);
    announce(task.call, started(task.subject));
    const Handshake handshake = manners_[task.subject].handshake;
    if (handshake == Handshake::synchronous) return request(task, op);
    if (handshake == Handshake::eager) release(task, op);
    const Costs::Passage passage = costs_.passage(op);
    if (handshake != Handshake::rendezvous) return set_off(task, op, passage, passage.latency);
    if (!waits(task, Stage::request, passage.latency)) request(task, op);
  }

  // The data or its sender is at the receiver.
  void request(Task task, const Operation& op) {
    if (opens(task.call, {task.subject, Step::receive})) match(task, op);
  }

  // The receive is posted too.
  void match(Task task, const Operation& op) {
    const Manner manner = manners_[task.subject];
    if (manner.is_two_sided && must_park(task, Stage::match, op.to)) return;
    if (!manner.waits_for_receiver()) return receive(task, op);
    const Costs::Passage passage = costs_.passage(op);
    if (manner.handshake != Handshake::rendezvous) return set_off(task, op, passage, passage.latency);
    // The receiver answers only when it has done what is queued on its lane.
    set_off(task, op, passage, lanes_.target_backlog(op) + 2 * passage.latency);
  }

  void set_off(Task task, const Operation& op, const Costs::Passage& passage, Seconds delay) {
    if (!waits(task, Stage::flow, delay)) flow(task, op, passage);
  }

  void flow(Task task, const Operation& op) { flow(task, op, costs_.passage(op)); }

  void flow(Task task, const Operation& op, const Costs::Passage& passage) {
    note(task, &OperationTimes::flowing);
    if (task.call == 0) costs_.tally(op, passage, timeline_);
    if (passage.beside.bytes > 0) {
      // The gate has opened, so its counter is free to count the two flows.
      calls_[task.call].missing[Gate(task.subject, Step::send).index()] = 2;
      waits(task, Stage::join, passage.flow);
      waits(task, Stage::join, passage.beside);
    } else if (!waits(task, Stage::arrive, passage.flow)) {
      arrive(task, op);
    }
  }

  void join(Task task, const Operation& op) {
    if (opens(task.call, {task.subject, Step::send})) arrive(task, op);
  }

  void arrive(Task task, const Operation& op) {
    note(task, &OperationTimes::arrived);
    if (conditions_.iterations > 1) calls_[task.call].landmarks[2 * op.to + 1] += engine_.now();
    const Manner manner = manners_[task.subject];
    if (manner.handshake != Handshake::eager) release(task, op);
    return manner.waits_for_receiver() ? receive(task, op) : request(task, op);
  }

  void receive(Task task, const Operation& op) {
    const Seconds overhead = lanes_.occupy_target(op, costs_.reception(op));
    if (!waits(task, Stage::receive, overhead + costs_.landing(op))) land(task, op);
  }

  void land(Task task, const Operation& op) {
    if (opens(task.call, {task.subject, Step::apply})) apply(task, op);
  }

  void apply(Task task, const Operation& op) {
    if (!waits(task, Stage::deliver, costs_.work(op))) deliver(task, op);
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
    if (--calls_[call].unfinished[rank] == 0) leave(call, rank);
  }

  // Arrivals are landmarks too, since a backlog on a link can grow for long before it delays any rank's finish.
  void leave(uint32_t call, Rank rank) {
    const Seconds now = timeline_.finish[rank] = engine_.now();
    if (conditions_.iterations > 1) {
      std::vector<Seconds>& landmarks = calls_[call].landmarks;
      landmarks[2 * rank] = now;
      landmarks[2 * rank + 1] = incoming_[rank] > 0 ? landmarks[2 * rank + 1] / incoming_[rank] : now;
    }
    if (call + 1 < calls_to_run_) {
      if (call + 1 == calls_.size()) open_call();
      const Task next{static_cast<uint32_t>(rank), call + 1, Stage::enter};
      if (!waits(next, Stage::enter, costs_.call_overhead())) immediate_.push_back(next);
    }
    if (--calls_[call].ranks_left == 0) close(call);
  }

  // Steady calls are cut from the middle of the run, not from its end, where no later call is in the way.
  void close(uint32_t call) {
    ++closed_calls_;
    steady_state_.observe(std::exchange(calls_[call], {}).landmarks);
    if (!conditions_.may_extrapolate || !steady_state_.is_steady(calls_.size() - call - 1)) return;
    skipped_ += steady_state_.period() * static_cast<double>(calls_to_run_ - calls_.size());
    calls_to_run_ = calls_.size();
  }

  void announce(uint32_t call, Event event) {
    static constexpr std::array opened{Stage::issue, Stage::match, Stage::apply};
    const std::span missing = calls_[call].missing;
    for (const Gate gate : waiters_[event])
      if (--missing[gate.index()] == 0)
        immediate_.push_back({gate.op(), call, opened[static_cast<size_t>(gate.stage())]});
  }

  // Counts one of the things that the gate waits for.
  bool opens(uint32_t call, Gate gate) { return --calls_[call].missing[gate.index()] == 0; }

  // These hand the task to the engine, to go on at that stage, unless it would take no time.
  bool waits(Task task, Stage stage, Seconds delay) {
    if (delay == Seconds()) return false;
    engine_.after(delay, std::bit_cast<Engine::Token>(Task{task.subject, task.call, stage}));
    return true;
  }

  bool waits(Task task, Stage stage, const Flow& flow) {
    if (flow.bytes == 0) return false;
    if (flow.resources.empty()) return waits(task, stage, Seconds(flow.bytes / flow.cap.value()));
    engine_.start(flow, std::bit_cast<Engine::Token>(Task{task.subject, task.call, stage}));
    return true;
  }

  void note(Task task, Seconds OperationTimes::*moment) {
    if (conditions_.time_operations && task.call == 0) timeline_.operations[task.subject].*moment = engine_.now();
  }

  const Schedule& schedule_;
  const Conditions& conditions_;
  Engine& engine_;
  Costs costs_;
  Waiters waiters_;
  std::vector<Manner> manners_;     ///< by operation
  std::vector<uint32_t> incoming_;  ///< by rank: the operations that end on it
  std::vector<uint32_t> entered_;   ///< by rank: how many calls
  CallState fresh_call_;
  std::vector<CallState> calls_;  ///< up to the latest that a rank is about to enter
  size_t calls_to_run_;
  size_t closed_calls_ = 0;
  SteadyState steady_state_{schedule_};
  Seconds skipped_;  ///< the time of the calls that were not run
  Lanes lanes_{schedule_, engine_};
  std::vector<Task> immediate_;
  Timeline timeline_;
};

}  // namespace

Timeline execute(const Schedule& schedule, const Platform& platform, const Conditions& conditions, Engine& engine) {
  return Executor(schedule, platform, conditions, engine).run();
}

}  // namespace collsim
