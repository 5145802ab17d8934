#include "engine/program_control.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>

#include "core/resources.hpp"
#include "schedule/limits.hpp"
#include "schedule/streams.hpp"

namespace collsim {
namespace {

constexpr double exact = 1e-10;
// Streams of calls that overlap share links in an order that never quite repeats, and are themselves only this good.
constexpr double for_streams = 0.03;

}  // namespace

struct ProgramControl::Repeat {
  struct Progress {
    std::vector<uint32_t> passed;  ///< by rank, of the steps that it waits for; empty if those are fewer than two
    std::optional<uint32_t> number;
    int members_left = 0;
    std::unique_ptr<Loop> loop;
    std::vector<Seconds> reached;       ///< by rank, on the engine's clock; these three only in a program
    std::vector<Seconds> last_reached;  ///< by the step's calls
    TimeInStep spent;
  };

  Loop* loop = nullptr;
  int64_t index = 0;
  bool is_first_iteration = false;
  bool is_first_visit = false;
  int ranks_left = 0;
  std::vector<Progress> steps;   ///< by their place
  std::vector<uint32_t> passed;  ///< by rank, how many steps; empty if the loop has only one
  std::vector<Seconds> left;     ///< these three by rank, if the loop repeats
  std::vector<Seconds> data_times;
  std::vector<uint32_t> data_count;
  std::map<int, TimeInStep> time_in_inner_steps;  ///< by step, of the loops within it
};

struct ProgramControl::Loop {
  const Layout* layout = nullptr;
  Visit visit;  ///< without a repeat for the iterations
  int64_t repeats = 1;
  SteadyState steady_state;
  int64_t closed = 0;
  std::deque<Repeat> open;
  int open_visits = 0;  ///< in inner loops too

  int64_t opened() const { return closed + std::ssize(open); }
};

ProgramControl::ProgramControl(const Schedule& schedule, const Program& program, const Conditions& conditions,
                               const Engine& engine, Listener& listener, Timeline& timeline)
    : schedule_(schedule),
      program_(program),
      conditions_(conditions),
      engine_(engine),
      listener_(listener),
      timeline_(timeline),
      steps_(program.steps.size(), Layout{std::vector(schedule.call.ranks, StepTimes::no_call)}),
      whole_{std::vector(schedule.call.ranks, StepTimes::no_call)},
      has_called_(schedule.call.ranks) {
  const auto lay_out = [&](Layout& layout, Range calls, Count operations) {
    for (auto call = static_cast<int>(calls.begin); call < calls.end; ++call)
      for (const Rank rank : program.calls[call].members)
        layout.members += std::exchange(layout.calls[rank], call) == StepTimes::no_call;
    layout.bytes = 12 * operations + 44 * layout.calls.size();
  };
  lay_out(whole_, {0, std::ssize(program.calls)}, static_cast<Count>(schedule.operations.size()));
  for (int index = 0; index < std::ssize(steps_); ++index) {
    const ProgramStep& step = program.steps[index];
    lay_out(steps_[index], step.calls, step.operations.size());
    std::vector<int>& siblings = (step.loop < 0 ? whole_ : steps_[step.loop]).body;
    steps_[index].place = static_cast<int>(siblings.size());
    siblings.push_back(index);
    for (const int earlier : step.after) steps_[earlier].waiters.push_back(index);
  }
  absent_ = unfinished_ = whole_.members;
  iterations_ = std::make_unique<Loop>(
      Loop{&whole_, {}, conditions.iterations, SteadyState(has_streams(schedule) ? for_streams : exact)});
  timeline.time_in_steps.resize(schedule.program.steps.size());
  if (!schedule.is_program() && !conditions.time_operations) return;
  for (const Layout& step : steps_)
    for (const int call : step.calls) timeline.steps.push_back({.call = call});
}

ProgramControl::~ProgramControl() = default;

bool ProgramControl::is_first_iteration(Visit visit) const { return visit.repeat->is_first_iteration; }

void ProgramControl::arrive(Rank rank) {
  --absent_;
  begin_repeat(*iterations_, 0, rank);
  advance(rank);
}

void ProgramControl::note_entry(Visit visit, Rank rank, Seconds program, Seconds call) {
  note(*visit.repeat, visit.step, rank, &StepTimes::reached, program);
  note(*visit.repeat, visit.step, rank, &StepTimes::entered, call);
}

void ProgramControl::note_data(Visit visit, Rank rank) {
  for (Repeat* repeat = visit.repeat; repeat; repeat = repeat->loop->visit.repeat) {
    if (repeat->left.empty()) continue;
    repeat->data_times[rank] += now();
    ++repeat->data_count[rank];
  }
}

bool ProgramControl::leave(Visit visit, Rank rank) {
  const bool is_last = --visit.repeat->steps[steps_[visit.step].place].members_left == 0;
  for (Repeat* around = visit.repeat; is_last && around; around = around->loop->visit.repeat)
    --around->loop->open_visits;
  has_called_[rank] = true;
  if (schedule_.is_program()) note_time_in_step(visit, rank, is_last);
  pass(*visit.repeat, visit.step, rank);
  advance(rank);
  return is_last;
}

void ProgramControl::note_time_in_step(Visit visit, Rank rank, bool is_last) {
  Repeat::Progress& progress = visit.repeat->steps[steps_[visit.step].place];
  const Seconds last = progress.last_reached[steps_[visit.step].calls[rank] - program_.steps[visit.step].calls.begin];
  if (last > progress.reached[rank] * rounding) progress.spent.waiting += last - progress.reached[rank];
  progress.spent.transfer += engine_.now() - last;
  if (is_last) progress.reached = progress.last_reached = std::vector<Seconds>();
}

// Hands them to the repeat around it, which may be counted many times in its turn.
void ProgramControl::add_time_in_steps(const Repeat& repeat, double times) {
  Repeat* outer = repeat.loop->visit.repeat;
  const auto add = [&](int step, const TimeInStep& spent) {
    (outer ? outer->time_in_inner_steps[step] : timeline_.time_in_steps[step]).add(spent, times);
  };
  for (const int step : repeat.loop->layout->body) add(step, repeat.steps[steps_[step].place].spent);
  for (const auto& [step, spent] : repeat.time_in_inner_steps) add(step, spent);
}

void ProgramControl::advance(Rank rank) {
  // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
  for (size_t next = 0; next < reached_.size(); ++next) reach(*reached_[next].repeat, reached_[next].step, rank);
  reached_.clear();
}

bool ProgramControl::skips(int step, Rank rank) const {
  return program_.steps[step].members_only && steps_[step].calls[rank] == StepTimes::no_call;
}

void ProgramControl::begin_repeat(Loop& loop, int64_t index, Rank rank) {
  const Repeat* outer = loop.visit.repeat;
  const Layout& layout = *loop.layout;
  if (index == loop.opened()) {
    require_backlog_fits(loop);
    const size_t ranks = layout.calls.size();
    const size_t watched = loop.repeats > 1 ? ranks : 0;
    loop.open.push_back({&loop, index, outer ? outer->is_first_iteration : index == 0,
                         index == 0 && (!outer || outer->is_first_visit), layout.members,
                         std::vector<Repeat::Progress>(layout.body.size()),
                         std::vector<uint32_t>(layout.body.size() > 1 ? ranks : 0), std::vector<Seconds>(watched),
                         std::vector<Seconds>(watched), std::vector<uint32_t>(watched)});
  }
  if (!outer) has_called_[rank] = false;
  for (const int step : layout.body)
    if (program_.steps[step].after.empty() || skips(step, rank))
      reached_.push_back({&loop.open[index - loop.closed], step});
}

void ProgramControl::reach(Repeat& repeat, int step, Rank rank) {
  const Layout& layout = steps_[step];
  Repeat::Progress& progress = repeat.steps[layout.place];
  note(repeat, step, rank, &StepTimes::reached);
  if (layout.calls[rank] == StepTimes::no_call) return pass(repeat, step, rank);
  if (const int64_t repeats = program_.steps[step].repeat; repeats > 0) {
    if (!progress.loop)
      progress.loop = std::make_unique<Loop>(Loop{&layout, {&repeat, step}, repeats, SteadyState(exact)});
    return begin_repeat(*progress.loop, 0, rank);
  }
  if (!progress.number) {
    progress.number = listener_.open({&repeat, step});
    progress.members_left = layout.members;
    for (Repeat* around = &repeat; around; around = around->loop->visit.repeat) ++around->loop->open_visits;
  }
  if (schedule_.is_program()) {
    const Range calls = program_.steps[step].calls;
    progress.reached.resize(has_called_.size());
    progress.last_reached.resize(calls.size());
    progress.reached[rank] = progress.last_reached[layout.calls[rank] - calls.begin] = engine_.now();
  }
  listener_.reach(*progress.number, rank, layout.calls[rank], !has_called_[rank]);
}

void ProgramControl::pass(Repeat& repeat, int step, Rank rank) {
  note(repeat, step, rank, &StepTimes::left);
  for (const int waiter : steps_[step].waiters) {
    if (skips(waiter, rank)) continue;
    std::vector<uint32_t>& passed = repeat.steps[steps_[waiter].place].passed;
    const size_t awaited = program_.steps[waiter].after.size();
    if (awaited > 1) passed.resize(has_called_.size());
    if (awaited == 1 || ++passed[rank] == awaited) reached_.push_back({&repeat, waiter});
  }
  if (repeat.passed.empty() || ++repeat.passed[rank] == repeat.steps.size()) end_repeat(repeat, rank);
}

void ProgramControl::end_repeat(Repeat& repeat, Rank rank) {
  Loop& loop = *repeat.loop;
  if (!repeat.left.empty()) repeat.left[rank] = now();
  const bool is_last = repeat.index + 1 == loop.repeats;
  if (!is_last) begin_repeat(loop, repeat.index + 1, rank);
  if (--repeat.ranks_left == 0) close_oldest(loop);
  if (!is_last) return;
  if (loop.visit.repeat) return pass(*loop.visit.repeat, loop.visit.step, rank);
  timeline_.finish[rank] = now();
  --unfinished_;
}

void ProgramControl::close_oldest(Loop& loop) {
  const Repeat& repeat = loop.open.front();
  std::vector<Seconds> moments;
  for (size_t rank = 0; rank < repeat.left.size(); ++rank) {
    if (loop.layout->calls[rank] == StepTimes::no_call) continue;
    moments.push_back(repeat.left[rank]);
    moments.push_back(repeat.data_count[rank] > 0 ? repeat.data_times[rank] / repeat.data_count[rank]
                                                  : repeat.left[rank]);
  }
  loop.steady_state.observe(std::move(moments));
  const int64_t cut = cut_if_steady(loop, loop.open.size() - 1);
  if (schedule_.is_program()) add_time_in_steps(repeat, static_cast<double>(1 + cut));
  loop.open.pop_front();
  ++loop.closed;
}

// Steady repeats are cut from the middle of a loop, not from its end, where no later one is in the way. Cutting them
// moves the clock for everything, so nothing else may be under way.
int64_t ProgramControl::cut_if_steady(Loop& loop, size_t under_way) {
  if (loop.opened() == loop.repeats) return 0;
  const bool is_alone = absent_ == 0 && loop.open_visits == iterations_->open_visits;
  if (!conditions_.may_extrapolate || !is_alone || !loop.steady_state.is_steady(under_way)) return 0;
  const Seconds period = loop.steady_state.period();
  const Seconds cut = period * static_cast<double>(loop.repeats - loop.opened());
  if (timeline_.delivery > Seconds() && (timeline_.delivery + period) * rounding >= now()) timeline_.delivery += cut;
  skipped_ += cut;
  return std::exchange(loop.repeats, loop.opened()) - loop.opened();
}

// Ranks that never wait, such as an eager root, keep ever more repeats open. Once those take a fair part of the memory,
// the backlog is taken to grow on as it has.
void ProgramControl::require_backlog_fits(const Loop& loop) const {
  constexpr size_t fewest_to_judge = 16;
  static const double fair_part = static_cast<double>(total_memory().value()) / 16;
  const auto held = static_cast<double>(loop.open.size() * loop.layout->bytes);
  if (loop.open.size() < fewest_to_judge || held < fair_part) return;
  with_remedy(std::string(loop.visit.repeat ? "use a smaller repeat" : "use fewer iterations") +
                  ", since some ranks run ever more calls ahead of the others",
              [&] { require_memory(held * static_cast<double>(loop.repeats) / static_cast<double>(loop.opened())); });
}

void ProgramControl::note(const Repeat& repeat, int step, Rank rank, Seconds StepTimes::*moment, Seconds later) {
  if (repeat.is_first_visit && !timeline_.steps.empty())
    timeline_.steps[step * has_called_.size() + rank].*moment = now() + later;
}

}  // namespace collsim
