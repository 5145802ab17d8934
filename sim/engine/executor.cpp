#include "engine/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/progress.hpp"
#include "engine/operation_pages.hpp"
#include "engine/program_control.hpp"
#include "schedule/program.hpp"

namespace collsim {
namespace {

// What happens next to an operation, in order; the first two happen to a rank.
enum class Stage : uint8_t {
  arrive_at_program,
  enter,
  issue,
  start,
  request,
  match,
  flow,
  join,
  arrive,
  receive,
  land,
  apply,
  deliver
};

struct Task {
  uint32_t subject;     ///< an operation, or a rank
  uint32_t visit : 24;  ///< its number
  Stage stage : 8;

  Task at(Stage next) const { return {subject, visit, next}; }
};

// An operation, for as long as its page is open.
struct Op {
  const OperationPages::Page& page;
  const OperationPages::Entry& entry;
  const OperationPages::Price& price = page.prices[entry.price];
  const Rank from = entry.from;
  const Rank to = entry.to;

  Flow flow() const { return flow_of(price.flow, entry.links); }
  Flow beside() const { return flow_of(price.beside, entry.links + price.flow.links); }
  Flow flow_of(const OperationPages::Price::Part& part, uint32_t first_link) const {
    return {{page.links.data() + first_link, part.links}, part.bytes, part.cap, price.weight};
  }
};

// What each visit to a step starts from.
struct StepStart {
  std::vector<uint32_t> ends;     ///< by rank: the ends of operations that it waits for, and its own entry
  std::vector<uint32_t> offsets;  ///< by rank, in `first_ops`
  std::vector<OpId> first_ops;    ///< those that wait for nothing
};

// The progress of a step's operations that lie on one page.
struct PageState {
  const OperationPages::Page* page = nullptr;
  OpId first = 0;
  uint32_t undelivered = 0;
  std::vector<uint32_t> missing;  ///< by gate: the events that it still waits for

  uint32_t& operator[](Gate gate) { return missing[gate.index() - 3 * first]; }
};

// The progress of one visit to a step.
struct VisitState {
  ProgramControl::Visit visit;
  Range operations;
  bool is_timed = false;
  std::vector<PageState> pages;
  std::vector<uint32_t> ends;  ///< by rank, as in StepStart
  std::vector<bool> has_entered;
  std::vector<std::vector<Task>> parked;  ///< by rank: what is ready, but waits for the rank to enter; made when needed
};

// Work that waits for its turn on a CPU or a thread block.
struct LaneWork {
  Task task;
  size_t lane = 0;
  Seconds time;
  Seconds more;  ///< after an issue, the lane's further work; else the task's further wait
};

class Executor : Engine::Listener, ProgramControl::Listener {
 public:
  Executor(const Schedule& schedule, const Platform& platform, const Costs& costs, const Conditions& conditions,
           Engine& engine)
      : schedule_(schedule), platform_(platform), costs_(costs), conditions_(conditions), engine_(engine) {
    timeline_.finish.resize(schedule.call.ranks);
    timeline_.tier_bytes.resize(platform.network().tiers().size());
    timeline_.link_bytes.resize(platform.link_count());
    if (conditions.time_operations) timeline_.operations.resize(schedule.operations.size());
    for (const ProgramStep& step : program_.steps) starts_.push_back(step.repeat > 0 ? StepStart() : start_of(step));
  }

  Timeline run() {
    for (Rank rank = 0; rank < schedule_.call.ranks; ++rank) {
      const Seconds arrival = timeline_.finish[rank] =
          conditions_.arrivals.empty() ? Seconds() : conditions_.arrivals[rank];
      const Task task{static_cast<uint32_t>(rank), 0, Stage::arrive_at_program};
      if (control_.takes_part(rank)) engine_.after(arrival, std::bit_cast<Engine::Token>(task));
    }
    engine_.run(*this);
    if (control_.unfinished() > 0)
      throw CheckError(
          fmt::format("deadlock: {} ranks never finish; the check would name the cycle", control_.unfinished()));
    return std::move(timeline_);
  }

 private:
  StepStart start_of(const ProgramStep& step) const {
    const size_t ranks = schedule_.call.ranks;
    StepStart start{std::vector<uint32_t>(ranks, 1), std::vector<uint32_t>(ranks + 2)};
    std::vector<std::pair<Rank, OpId>> first_ops;
    schedule_.operations.for_each(step.operations, [&](const ScheduledOp& op) {
      ++start.ends[op.from];
      ++start.ends[op.to];
      if (!pages_.starts_at_once(op.id)) return;
      ++start.offsets[op.from + 2];
      first_ops.emplace_back(op.from, op.id);
    });
    std::partial_sum(start.offsets.begin(), start.offsets.end(), start.offsets.begin());
    start.first_ops.resize(first_ops.size());
    for (const auto& [rank, op] : first_ops) start.first_ops[start.offsets[rank + 1]++] = op;
    return start;
  }

  uint32_t open(ProgramControl::Visit visit) override {
    if (free_visits_.empty()) {
      free_visits_.push_back(static_cast<uint32_t>(visits_.size()));
      visits_.push_back(std::make_unique<VisitState>());
    }
    const uint32_t number = free_visits_.back();
    free_visits_.pop_back();
    const Range operations = program_.steps[visit.step].operations;
    std::vector<uint32_t>& ends = starts_[visit.step].ends;
    *visits_[number] = {visit,
                        operations,
                        conditions_.time_operations && control_.is_first_iteration(visit),
                        std::vector<PageState>(page_of(operations.end) - page_of(operations.begin) + 1),
                        repeats_ ? ends : std::move(ends),
                        std::vector<bool>(schedule_.call.ranks)};
    return number;
  }

  void reach(uint32_t number, Rank rank, int call, bool is_first) override {
    // A computation is no call of the library, but entering the program is.
    const bool is_free = !is_first && program_.calls[call].call.collective == Collective::custom;
    const Seconds entry = is_free ? Seconds() : costs_.entries[call];
    control_.note_entry(visits_[number]->visit, rank, is_first ? std::min(entry, costs_.program_entry) : Seconds(),
                        entry);
    const Task task{static_cast<uint32_t>(rank), number, Stage::enter};
    if (!waits(task, entry)) immediate_.push_back(task);
  }

  static size_t page_of(Count op) { return op / OperationPages::page_size; }

  PageState& state_of(uint32_t number, OpId op) {
    VisitState& visit = *visits_[number];
    PageState& state = visit.pages[page_of(op) - page_of(visit.operations.begin)];
    if (!state.page) open_page(state, visit.operations, pages_.open(op));
    return state;
  }

  // Each gate but `send` also waits for the operation's own earlier stage.
  static void open_page(PageState& state, Range of_step, const OperationPages::Page& page) {
    const Range own = intersection(of_step, Range{0, std::ssize(page.operations)}.shifted(page.first));
    const auto waits = page.waits.begin() + 3 * (own.begin - page.first);
    state = {&page, static_cast<OpId>(own.begin), static_cast<uint32_t>(own.size()), {waits, waits + 3 * own.size()}};
    for (auto op = static_cast<OpId>(own.begin); op < own.end; ++op) {
      ++state[{op, Step::receive}];
      ++state[{op, Step::apply}];
    }
  }

  // One operation goes from stage to stage by calls. What it sets off in others goes through a queue, since such
  // chains can be millions long.
  void ended(Engine::Token token) override {
    perform(std::bit_cast<Task>(token));
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
    for (size_t next = 0; next < immediate_.size(); ++next) perform(immediate_[next]);
    immediate_.clear();
  }

  Op op_of(Task task) {
    const OperationPages::Page& page = *state_of(task.visit, task.subject).page;
    return {page, page[task.subject]};
  }

  void perform(Task task) {
    if (task.stage == Stage::arrive_at_program) return control_.arrive(static_cast<Rank>(task.subject));
    if (task.stage == Stage::enter) return enter(task.visit, static_cast<Rank>(task.subject));
    const Op op = op_of(task);
    switch (task.stage) {
      case Stage::issue: return issue(task, op);
      case Stage::start: return start(task, op);
      case Stage::request: return request(task, op);
      case Stage::match: return match(task, op);
      case Stage::flow: return flow(task, op);
      case Stage::join: return join(task, op);
      case Stage::arrive: return arrive(task, op);
      case Stage::land: return land(task, op);
      case Stage::apply: return apply(task, op);
      default: return deliver(task, op);
    }
  }

  // Work on a lane takes time, so it sets off nothing at this moment, and can wait until all its rivals are known.
  void settle() override {
    const auto order = [](const LaneWork& work) { return std::pair(work.task.subject, Stage{work.task.stage}); };
    if (!std::ranges::is_sorted(for_lanes_, {}, order)) std::ranges::sort(for_lanes_, {}, order);
    const Seconds now = engine_.now();
    for (const auto& [task, lane, time, more] : for_lanes_) {
      Seconds& free = lanes_free_[lane];
      free = std::max(free, now) + time;
      if (task.stage != Stage::issue) {
        resume(task.at(task.stage == Stage::match ? Stage::flow : Stage::land), free - now + more);
        continue;
      }
      if (time > Seconds()) resume(task.at(Stage::start), free - now);
      free += more;
    }
    for_lanes_.clear();
  }

  void queue(Task task, Rank rank, int lane, Seconds time, Seconds more) {
    for_lanes_.push_back({task, static_cast<size_t>(rank) * lanes_per_rank_ + lane, time, more});
  }

  void enter(uint32_t number, Rank rank) {
    VisitState& visit = *visits_[number];
    const StepStart& start = starts_[visit.visit.step];
    visit.has_entered[rank] = true;
    for (uint32_t i = start.offsets[rank]; i < start.offsets[rank + 1]; ++i)
      immediate_.push_back({start.first_ops[i], number, Stage::issue});
    if (!visit.parked.empty())
      for (const Task task : std::exchange(visit.parked[rank], {})) immediate_.push_back(task);
    end_on(number, rank);
  }

  bool must_park(Task task, Rank rank) {
    VisitState& visit = *visits_[task.visit];
    if (visit.has_entered[rank]) return false;
    visit.parked.resize(visit.has_entered.size());
    visit.parked[rank].push_back(task);
    return true;
  }

  void issue(Task task, const Op& op) {
    if (must_park(task, op.from)) return;
    note(task, &OperationTimes::ready);
    if (op.price.issue > Seconds() || op.price.tail > Seconds())
      queue(task, op.from, op.price.source_lane, op.price.issue, op.price.tail);
    if (op.price.issue == Seconds()) start(task, op);
  }

  void start(Task task, const Op& op) {
    note(task, &OperationTimes::started);
    announce(task, op, Progress::started);
    const Handshake handshake = op.price.handshake;
    if (handshake == Handshake::synchronous) return request(task, op);
    if (handshake == Handshake::eager) release(task, op);
    if (handshake != Handshake::rendezvous) return set_off(task, op);
    if (!waits(task.at(Stage::request), op.price.latency)) request(task, op);
  }

  // The data or its sender is at the receiver.
  void request(Task task, const Op& op) {
    if (opens(task, Step::receive)) match(task.at(Stage::match), op);
  }

  // The receive is posted too.
  void match(Task task, const Op& op) {
    if (op.price.is_two_sided && must_park(task, op.to)) return;
    if (!op.price.waits_for_receiver()) return receive(task, op);
    // The receiver answers a rendezvous only when it has done what is queued on its lane.
    if (op.price.handshake == Handshake::rendezvous)
      queue(task, op.to, op.price.target_lane, Seconds(), 2 * op.price.latency);
    else
      set_off(task, op);
  }

  void set_off(Task task, const Op& op) {
    if (!waits(task.at(Stage::flow), op.price.latency)) flow(task, op);
  }

  void flow(Task task, const Op& op) {
    note(task, &OperationTimes::flowing);
    if (op.price.beside.bytes > 0) {
      // The gate has opened, so its counter is free to count the two flows.
      state_of(task.visit, task.subject)[{task.subject, Step::send}] = 2;
      waits(task.at(Stage::join), op.flow());
      waits(task.at(Stage::join), op.beside());
    } else if (!waits(task.at(Stage::arrive), op.flow())) {
      arrive(task, op);
    }
  }

  void join(Task task, const Op& op) {
    if (opens(task, Step::send)) arrive(task, op);
  }

  void arrive(Task task, const Op& op) {
    note(task, &OperationTimes::arrived);
    if (repeats_) control_.note_data(visits_[task.visit]->visit, op.to);
    if (op.price.handshake != Handshake::eager) release(task, op);
    return op.price.waits_for_receiver() ? receive(task, op) : request(task, op);
  }

  void receive(Task task, const Op& op) {
    if (op.price.reception > Seconds())
      queue(task.at(Stage::receive), op.to, op.price.target_lane, op.price.reception, op.price.landing);
    else if (!waits(task.at(Stage::land), op.price.landing))
      land(task, op);
  }

  void land(Task task, const Op& op) {
    if (opens(task, Step::apply)) apply(task, op);
  }

  void apply(Task task, const Op& op) {
    const ResourceId device = op.price.computes ? platform_.processor(op.to) : platform_.memory(op.to);
    const Flow work{{&device, 1}, op.price.work};
    if (!waits(task.at(Stage::deliver), work)) deliver(task, op);
  }

  void release(Task task, const Op& op) {
    note(task, &OperationTimes::released);
    announce(task, op, Progress::released);
    end_on(task.visit, op.from);
  }

  // It is the last that happens to an operation.
  void deliver(Task task, const Op& op) {
    note(task, &OperationTimes::delivered);
    progress_.add();
    if (op.price.has_data) timeline_.delivery = control_.now();
    announce(task, op, Progress::delivered);
    if (PageState& state = state_of(task.visit, task.subject); --state.undelivered == 0) {
      if (!repeats_) pages_.retire(*state.page, state.missing.size() / 3);
      state = {};
    }
    end_on(task.visit, op.to);
  }

  void end_on(uint32_t number, Rank rank) {
    VisitState& visit = *visits_[number];
    if (--visit.ends[rank] == 0 && control_.leave(visit.visit, rank)) free_visits_.push_back(number);
  }

  void announce(Task task, const Op& op, Progress progress) {
    static constexpr std::array opened{Stage::issue, Stage::match, Stage::apply};
    for (const Gate gate : op.page.waiters_of({task.subject, progress}))
      if (--state_of(task.visit, gate.op())[gate] == 0)
        immediate_.push_back({gate.op(), task.visit, opened[static_cast<size_t>(gate.stage())]});
  }

  // Counts one of the things that the operation's gate waits for.
  bool opens(Task task, Step step) { return --state_of(task.visit, task.subject)[{task.subject, step}] == 0; }

  void resume(Task task, Seconds delay) { engine_.after(delay, std::bit_cast<Engine::Token>(task)); }

  // These hand the task to the engine, unless it would take no time.
  bool waits(Task task, Seconds delay) {
    if (delay != Seconds()) resume(task, delay);
    return delay != Seconds();
  }

  bool waits(Task task, const Flow& flow) {
    if (flow.bytes == 0) return false;
    if (flow.resources.empty()) return waits(task, Seconds(flow.bytes / flow.cap.value()));
    engine_.start(flow, std::bit_cast<Engine::Token>(task));
    return true;
  }

  void note(Task task, Seconds OperationTimes::*moment) {
    if (conditions_.time_operations && visits_[task.visit]->is_timed)
      timeline_.operations[task.subject].*moment = control_.now();
  }

  const Schedule& schedule_;
  const Platform& platform_;
  const Costs& costs_;
  const Conditions& conditions_;
  Engine& engine_;
  const Program program_ = schedule_.as_program();
  const bool repeats_ = conditions_.iterations > 1 || std::ranges::any_of(program_.steps, &ProgramStep::repeat);
  Timeline timeline_;
  ProgramControl control_{schedule_, program_, conditions_, engine_, *this, timeline_};
  OperationPages pages_{schedule_, costs_, timeline_};
  const int lanes_per_rank_ = lanes_per_rank(schedule_);
  std::vector<Seconds> lanes_free_ = std::vector<Seconds>(static_cast<size_t>(schedule_.call.ranks) * lanes_per_rank_);
  ProgressCounter progress_{"replaying", operations_run(program_) * conditions_.iterations};
  std::vector<StepStart> starts_;
  std::vector<std::unique_ptr<VisitState>> visits_;  ///< by number
  std::vector<uint32_t> free_visits_;
  std::vector<Task> immediate_;
  std::vector<LaneWork> for_lanes_;
};

}  // namespace

Timeline execute(const Schedule& schedule, const Platform& platform, const Costs& costs, const Conditions& conditions,
                 Engine& engine) {
  return Executor(schedule, platform, costs, conditions, engine).run();
}

}  // namespace collsim
