#include "workloads/workload.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/names.hpp"
#include "schedule/limits.hpp"
#include "workloads/collective.hpp"
#include "workloads/trace/measures.hpp"
#include "workloads/trace/program.hpp"

namespace collsim {
namespace {

using namespace trace;

// "0-2, 5"
std::string ranks_without_file(const Job& job) {
  constexpr size_t most_named = 8;
  std::vector<std::string> gaps;
  Rank next = 0;
  const auto close_gap = [&](Rank end) {
    if (end > next && gaps.size() <= most_named)
      gaps.push_back(gaps.size() == most_named ? "..."
                     : end == next + 1         ? std::to_string(next)
                                               : fmt::format("{}-{}", next, end - 1));
    next = end + 1;
  };
  for (const RankTrace& recorded : job.traces) close_gap(*recorded.rank);
  close_gap(job.ranks);
  return join(gaps, ", ");
}

std::string assumptions_about_missing_ranks(const Job& job, MissingRanks choice) {
  if (std::ssize(job.traces) == job.ranks) return "";
  const std::string start = fmt::format("{} of {} ranks are missing from the trace ({})",
                                        job.ranks - std::ssize(job.traces), job.ranks, ranks_without_file(job));
  const bool is_timed =
      std::ranges::any_of(job.calls, [](const MatchedCall& call) { return call.transfer.has_value(); });
  if (choice == MissingRanks::punctual || !is_timed)
    return start +
           ". They are assumed to join each call with the last recorded rank, so all waiting for them is dropped";
  return start +
         ". They are assumed to be as late as recorded: what a call took beyond the quickest of its kind and size is "
         "kept as a fixed wait. That quickest may hold waiting too, so recorded transfers are upper bounds, and the "
         "time may be too short";
}

std::string what_is_not_simulated(const Job& job) {
  const auto unsized = std::ranges::count(job.calls, std::optional<Bytes>(), &MatchedCall::size);
  if (unsized > 0)
    return fmt::format("{} of {} calls have no size, and keep their recorded transfer on any platform{}", unsized,
                       job.calls.size(), job.format == FileFormat::kineto ? "; profile with record_shapes=True" : "");
  return "";
}

std::string what_is_not_described(const Job& job) {
  Seconds longest;
  for (const RankTrace& recorded : job.traces)
    for (const RecordedStep& step : recorded.steps) longest = std::max(longest, step.undescribed);
  if (longest == Seconds()) return "";
  return fmt::format(
      "up to {} of a step is communication whose kind or group is not recorded; it keeps its duration, waiting "
      "included",
      to_string(longest));
}

class TraceWorkload : public Workload {
 public:
  const char* key() const override { return "workload"; }

  void declare(Keys& keys) override {
    keys.add("workload", name_, as::unread(),
             "A PyTorch profiler or Chakra trace to replay: a folder, or one rank's file");
    keys.add("transfers", options_.transfers, as::choice<Transfers>("transfers"),
             "Whether a trace's transfers are simulated, or last as recorded");
    keys.add("missing_ranks", options_.missing_ranks, as::choice<MissingRanks>("missing_ranks"),
             "When the ranks for which a trace has no file arrive at its calls");
  }

  void complete(Request& request, FileCache& files) override {
    request.refuse({"collective", "algorithm", "size", "count", "dtype", "root", "buffers", "arrival", "benchmark",
                    "iterations", "timing"},
                   "'workload', whose trace holds the calls and their timing");
    if (request.job.ranks > most_ranks)
      request.fail("ranks", fmt::format("a trace may have {} ranks at most", most_ranks));
    recording_ = files.recording(name_, request.job.ranks);
    const int ranks = recording_->job.ranks;
    if (request.job.ranks.value_or(ranks) != ranks)
      request.fail("ranks", fmt::format("{} is a trace of {} ranks", name_.text, ranks));
    if (options_.transfers == Transfers::recorded &&
        std::ranges::count(recording_->job.calls, std::optional<Seconds>(), &MatchedCall::transfer) > 0)
      request.fail("transfers", fmt::format("{} has calls without a recorded duration", name_.text));
    request.job.ranks = ranks;
    request.library = request.library.value_or(Library::nccl);
    request.algorithm.clear();
  }

  Work build(const Request& request, const Platform& platform, Result& result) const override {
    const Job& job = recording_->job;
    const Library library = request.effective_library();
    result.warn(assumptions_about_missing_ranks(job, options_.missing_ranks));
    for (const std::string& warning : job.warnings) result.warn(warning);
    result.warn(what_is_not_simulated(job));
    result.warn(what_is_not_described(job));
    for (const RankTrace& recorded : job.traces)
      if (std::ranges::any_of(recorded.nodes, [](const trace::Node& node) { return node.flops > Flops(); }))
        warn_if_computing_is_free(result, platform);
    result.warn(module_of(library).caveat(platform));
    Work work{.source = name_.text, .remedy = "record fewer steps"};
    work.schedule = with_remedy(work.remedy, [&] { return program_of(*recording_, options_, library, platform); });
    return work;
  }

  void measure(Result& result, const Timeline& timeline) const override {
    result.time = step_time(*recording_, timeline);
    result.workload = figures_of(*recording_, timeline);
    result.workload->keeps_transfers = options_.transfers == Transfers::recorded;
  }

  bool lists_steps() const override { return false; }

 private:
  Value name_;
  ReplayOptions options_;
  std::shared_ptr<const Recording> recording_;
};

}  // namespace

std::unique_ptr<Workload> new_trace_workload() { return std::make_unique<TraceWorkload>(); }

}  // namespace collsim
