#include "workloads/trace/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "algorithms/plan.hpp"
#include "schedule/limits.hpp"
#include "schedule/program.hpp"
#include "schedule/uneven.hpp"

namespace collsim::trace {
namespace {

// A trace mixes types, and a program has one.
constexpr Bytes element = 1_B;
// The lanes before it are the libraries'. The units come next, and then a lane for each step, so that no lag queues.
constexpr int first_lane = 2;
constexpr int unit_lanes = 3;

using Matrix = std::vector<std::vector<Count>>;

// What each member sends to each. Where only the totals are known, a rank deals its input in proportion to what the
// others receive. A missing rank is like the mean of the recorded ones.
std::optional<Matrix> uneven_traffic(const Job& job, const MatchedCall& call) {
  const std::vector<Rank>& members = job.groups[call.group];
  std::map<Rank, const Communication*> recorded;
  const auto sent_by = [&](const Communication& one) { return one.sent.value_or(one.size.value_or(*call.size)); };
  Bytes total;
  bool is_even = true;
  for (const Part part : call.parts) {
    const Communication& one = *(recorded[job.rank_of(part)] = &job[part]);
    total += sent_by(one);
    is_even = is_even && sent_by(one) == call.size && one.received.value_or(*call.size) == call.size &&
              std::ranges::adjacent_find(one.shares, std::not_equal_to()) == one.shares.end();
  }
  if (is_even) return std::nullopt;
  require_operations_fit(std::pow(members.size(), 2));

  const Bytes mean = total / std::ssize(call.parts);
  std::vector<int64_t> received;
  received.reserve(members.size());
  for (const Rank member : members)
    received.push_back((recorded.contains(member) ? recorded[member]->received.value_or(mean) : mean).value());
  Matrix matrix;
  for (const Rank member : members) {
    const Communication* own = recorded.contains(member) ? recorded[member] : nullptr;
    const std::vector<int64_t>& shares = own && own->shares.size() == members.size() ? own->shares : received;
    const double per_share = static_cast<double>((own ? sent_by(*own) : mean).value()) /
                             std::max(1.0, std::accumulate(shares.begin(), shares.end(), 0.0));
    std::vector<Count>& row = matrix.emplace_back();
    for (const int64_t share : shares) row.push_back(std::llround(per_share * static_cast<double>(share)));
  }
  return matrix;
}

class TraceProgramWriter {
 public:
  TraceProgramWriter(const Recording& recording, const ReplayOptions& options, Library library,
                     const Platform& platform)
      : job_(recording.job), outline_(recording.outline), options_(options), library_(library), platform_(platform) {}

  Schedule write() {
    std::vector<std::string> phases;
    for (const OutlineStep& step : outline_.steps) {
      const std::string& phase = phases.emplace_back(phase_of(step));
      lane_ = first_lane + unit_lanes +
              builder_.begin_step(fmt::format("{} {}", phase, phases.size()), step.after,
                                  step.kind == OutlineStep::Kind::lag);
      if (step.calls.empty()) add_local_work(step.work);
      for (const int index : step.calls) {
        const MatchedCall& call = job_.calls[index];
        if (step.kind == OutlineStep::Kind::rendezvous)
          add_rendezvous(call, options_.missing_ranks == MissingRanks::late ? call.wait_for_missing : Seconds());
        else if (options_.transfers == Transfers::recorded || !call.size)
          add_rendezvous(call, call.transfer.value_or(Seconds()));
        else
          add_simulated(call);
      }
    }
    return with_phases(builder_.finish(), phases);
  }

 private:
  std::string phase_of(const OutlineStep& step) const {
    if (step.calls.empty()) return "recorded work";
    return step.kind == OutlineStep::Kind::rendezvous ? "rendezvous" : job_.calls[step.calls[0]].name();
  }

  // In place of one for each of thousands of steps.
  static Schedule with_phases(Schedule schedule, const std::vector<std::string>& names) {
    schedule.phases.clear();
    for (ProgramStep& step : schedule.program.steps) step.phase = schedule.phase_named(names[step.phase]);
    for (Traits& traits : schedule.traits) traits.phase = schedule.program.steps[traits.phase].phase;
    return schedule;
  }

  Schedule call_without_data(size_t ranks) const {
    return {.call = {.collective = Collective::custom, .ranks = static_cast<int>(ranks)}, .library = library_};
  }

  static OpId add_computation(Schedule& call, Rank position, Seconds duration, int lane) {
    if (const Traits traits{.source_lane = lane, .duration = duration};
        call.traits.empty() || call.traits.back() != traits)
      call.add(traits);
    return call.add(Operation{.from = position,
                              .to = position,
                              .traits = static_cast<uint32_t>(call.traits.size() - 1),
                              .action = Action::compute});
  }

  void add_local_work(const std::vector<LocalWork>& all) {
    Schedule call = call_without_data(all.size());
    std::vector<Rank> members;
    for (const LocalWork& work : all) {
      add_computation(call, static_cast<Rank>(members.size()),
                      work.duration + work.flops / platform_.spec().device.compute_rate,
                      work.unit == Unit::none ? lane_ : first_lane + static_cast<int>(work.unit));
      members.push_back(work.rank);
    }
    builder_.add_call(call, members);
  }

  // All leave `duration` after the last has come.
  void add_rendezvous(const MatchedCall& matched, Seconds duration) {
    const std::vector<Rank>& members = job_.groups[matched.group];
    const auto ranks = static_cast<Rank>(members.size());
    Schedule call = call_without_data(ranks);
    for (Rank position = 0; position < ranks; ++position) add_computation(call, position, Seconds(), lane_);
    const OpId pause = add_computation(call, 0, duration, lane_);
    for (Rank position = 0; position < ranks; ++position) call.require(delivered(position), {pause, Step::send});
    for (Rank position = 1; position < ranks; ++position)
      call.require(delivered(pause), {add_computation(call, position, Seconds(), lane_), Step::send});
    builder_.add_call(call, members);
  }

  // As PyTorch makes it. A trace does not record the root.
  Call call_for(const MatchedCall& matched) const {
    using enum Collective;
    const int ranks = static_cast<int>(job_.groups[matched.group].size());
    Call call{matched.collective, ranks, *matched.size / element / blocks_in_size(matched.collective, ranks), element};
    if (matched.is_message()) {
      call.collective = scatterv;
      call.uneven = std::make_shared<UnevenBlocks>(UnevenBlocks{.by_rank = Blocks(std::vector<Count>{0, call.count})});
      call.count /= ranks;
    } else if (const std::optional<Matrix> matrix =
                   call.collective == alltoall ? uneven_traffic(job_, matched) : std::nullopt) {
      call.collective = alltoallv;
      call.uneven = std::make_shared<UnevenBlocks>(uneven_blocks(*matrix));
      call.count = nominal_size(call) / element / ranks;
    } else if (call.collective == barrier && !algorithm_named("default", barrier, library_)) {
      call = {allreduce, ranks, 4_B / element, element};
    }
    if (call.collective == allreduce || call.collective == broadcast || call.collective == reduce)
      call.layout.mode = Layout::Mode::in_place;
    return call;
  }

  Schedule schedule_for(const Call& call, const std::vector<Rank>& members) const {
    const Algorithm* selector = algorithm_named("default", call.collective, library_);
    if (!selector)
      throw NotApplicable(
          fmt::format("the trace needs {}, which {} lacks", name_of(call.collective), name_of(library_)));
    return make_plan(*selector, whole_job_.among(members, call)).schedule();
  }

  void add_simulated(const MatchedCall& matched) {
    const std::vector<Rank>& members = job_.groups[matched.group];
    const Call call = call_for(matched);
    if (call.collective == Collective::alltoallv) return builder_.add_call(schedule_for(call, members), members);
    const auto [known, is_new] = schedules_.try_emplace({matched.collective, matched.group, *matched.size});
    if (is_new) known->second = schedule_for(call, members);
    builder_.add_call(known->second, members);
  }

  const Job& job_;
  const Outline& outline_;
  const ReplayOptions& options_;
  const Library library_;
  const Platform& platform_;
  const Problem whole_job_{.library = library_, .machine = platform_.machine(), .software = platform_.spec().software};
  ProgramBuilder builder_{platform_.ranks(), element, library_};
  int lane_ = 0;  ///< of the latest step
  std::map<std::tuple<Collective, int, Bytes>, Schedule> schedules_;
};

}  // namespace

Schedule program_of(const Recording& recording, const ReplayOptions& options, Library library,
                    const Platform& platform) {
  return TraceProgramWriter(recording, options, library, platform).write();
}

}  // namespace collsim::trace
