#include "diagnosis/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include "calibration/comparison.hpp"
#include "calibration/gpu_names.hpp"
#include "core/text.hpp"
#include "diagnosis/causes.hpp"
#include "diagnosis/peers.hpp"
#include "platform/hostlist.hpp"

namespace collsim {
namespace {

// From this size on, the links set the time. Healthy machines lie within the narrower limit of the model, and the wider
// leaves room for a platform that describes one less well.
constexpr Bytes bound_by_links = 16_MiB;
constexpr double narrowest_limit = 1.25;
constexpr double widest_limit = 1.5;
// Between the two, a run is slow if a fault explains it this closely.
constexpr double close_fit = 1.07;
// Smaller calls depend on software that the model may not know.
constexpr double narrowest_limit_of_small = 3;
// Each takes some dozens of simulations.
constexpr size_t most_runs_tried = 3;
constexpr size_t most_findings_of_a_kind = 5;

std::string name_of_parts(const std::vector<const ClusterPart*>& parts) {
  std::vector<std::string> names;
  for (const PartKind kind : all_values<PartKind>()) {
    std::vector<std::string> own;
    for (const ClusterPart* part : parts)
      if (part->kind == kind) own.push_back(part->name);
    std::ranges::sort(own, natural_less);
    if (own.empty()) continue;
    names.push_back(fmt::format("{}{} {}", own.size() > 1 ? "one of the " : "",
                                own.size() == 1          ? name_of(kind)
                                : kind == PartKind::leaf ? "switches"
                                                         : name_of(kind) + "s",
                                kind == PartKind::link ? join(own, ", ") : brief_hostlist(own)));
  }
  return join(names, ", or ");
}

class Diagnoser {
 public:
  explicit Diagnoser(const Measurements& logs) : logs_(logs), runs_(timed_runs(logs.rows)), states_(runs_.size()) {
    diagnosis_.warnings = logs.all_warnings();
    // Those concern the model, which needs a platform.
    if (!logs.names_platform)
      std::erase_if(diagnosis_.warnings,
                    [](const std::string& one) { return one.find("the model does not follow") != one.npos; });
  }

  Diagnosis diagnose(const SweepOptions& options) {
    if (logs_.names_platform) predict_runs(options);
    const std::vector<ClusterPart> parts = parts_used_by(runs_, diagnosis_.warnings);
    const PeerComparison peers = compare_with_peers(runs_, parts);
    report_what_logs_say();
    for (const SlowParts& slow : peers.slow_parts) report(slow);
    report_lone_runs(peers.unexplained);
    compare_with_model();
    diagnosis_.healthy = diagnosis_.findings.empty();
    report_admitted_faults();
    list_runs();
    give_verdict();
    return std::move(diagnosis_);
  }

 private:
  struct State {
    TimeBySize highest;  ///< the upper ends of the model's ranges
    bool is_slow_among_peers = false;
    bool is_slow_for_model = false;
  };

  void predict_runs(const SweepOptions& options) {
    const std::vector<Result> results = predict(logs_.rows, options);
    for (size_t run = 0; run < runs_.size(); ++run)
      for (const auto& [size, row] : runs_[run].rows) {
        const Result& result = results[row - logs_.rows.data()];
        if (has_failed(result)) throw InputError(result.cause);
        if (!result.time) continue;
        runs_[run].by_model[size] = *result.time;
        states_[run].highest[size] = result.time_high.value_or(*result.time * widest_limit);
      }
  }

  void find(const std::string& finding) { diagnosis_.findings.push_back(finding); }

  void report_what_logs_say() {
    const auto listed = [](const std::set<std::string>& files) {
      return *files.begin() + (files.size() > 1 ? " and " + counted(files.size() - 1, "other log") : "");
    };
    if (!logs_.single_rank.empty())
      find(listed(logs_.single_rank) +
           " ran on a single rank, and so timed a copy and no communication. Check that "
           "the benchmark was built for several processes, with the library of the launcher that starts it.");
    if (!logs_.wrong_results.empty()) find("The benchmark found wrong results in " + listed(logs_.wrong_results) + ".");
    std::set<std::string> seen;
    std::set<std::string> over_sockets;
    for (const TimedRun& run : runs_) {
      const Measurement& row = run.last();
      seen.insert(row.hosts.begin(), row.hosts.end());
      for (const std::string& condition : row.conditions)
        if (row.point.job.nodes > 1 && condition.find("TCP") != condition.npos) over_sockets.insert(row.where.file);
    }
    if (!over_sockets.empty())
      find("The library says in " + listed(over_sockets) + " that it used TCP in place of RDMA.");
    std::vector<std::string> absent = logs_.expected_hosts;
    std::erase_if(absent, [&](const std::string& host) { return !seen.insert(host).second; });
    for (const std::string& host : absent) diagnosis_.suspects.push_back({PartKind::host, host});
    if (!absent.empty())
      find("No run on " + brief_hostlist(absent) +
           " left a log. The job's .failed files say why, unless it was cut short.");
  }

  static double slowdown_of(const TimedRun& run, const TimeBySize& reference) {
    return slowdown_at(large_sizes(reference), run.times, reference).value_or(1);
  }

  void report(const SlowParts& slow) {
    for (const ClusterPart* part : slow.parts)
      diagnosis_.suspects.push_back({part->kind, part->name, slow.slowdown, static_cast<int>(slow.runs.size())});
    for (const size_t run : slow.runs) states_[run].is_slow_among_peers = true;
    const TimedRun& typical = runs_[std::ranges::min(slow.runs, {}, [&](size_t run) {
      return std::abs(slowdown_of(runs_[run], runs_[run].by_peers) - slow.slowdown);
    })];
    const ClusterPart& first = *slow.parts[0];
    const bool is_one = slow.runs.size() == 1;
    std::string finding = fmt::format("The suspect is {}: {} with it {} {:.2f} times as long as {} peers.",
                                      name_of_parts(slow.parts), counted(slow.runs.size(), "run"),
                                      is_one ? "takes" : "take", slow.slowdown, is_one ? "its" : "their");
    if (slow.parts.size() > 1)
      finding += " The same runs used them all; `collsim measure --pairs` gives each host other partners.";
    else if (const std::string cables = cables_of(first.name, *typical.last().point.platform);
             first.kind == PartKind::host && !cables.empty())
      finding += " " + cables;
    find(finding);
    if (first.kind == PartKind::host) report_causes(typical, typical.by_peers);
  }

  // Of each test, the run that is worst against that reference; of all those, the few worst.
  std::vector<size_t> worst_of_tests(const std::vector<size_t>& slow, TimeBySize TimedRun::*reference) const {
    const auto slowdown = [&](size_t run) { return slowdown_of(runs_[run], runs_[run].*reference); };
    std::vector<size_t> worst;
    for (std::vector<size_t> test : runs_by_test(runs_)) {
      std::erase_if(test, [&](size_t run) { return !std::ranges::binary_search(slow, run); });
      if (!test.empty()) worst.push_back(std::ranges::max(test, {}, slowdown));
    }
    std::ranges::stable_sort(worst, std::greater(), slowdown);
    worst.resize(std::min(worst.size(), most_findings_of_a_kind));
    return worst;
  }

  // A sentence on the settings that the run's log shows and no healthy peer's does, or the other way round.
  std::string unusual_settings(size_t slow) const {
    const std::set<std::string>& own = runs_[slow].last().conditions;
    std::vector<std::string> only_own(own.begin(), own.end());
    std::optional<std::vector<std::string>> only_theirs;
    for (size_t run = 0; run < runs_.size(); ++run) {
      if (states_[run].is_slow_among_peers || runs_[run].by_peers != runs_[slow].by_peers) continue;
      const std::set<std::string>& theirs = runs_[run].last().conditions;
      if (!only_theirs) only_theirs.emplace(theirs.begin(), theirs.end());
      std::erase_if(only_own, [&](const std::string& one) { return theirs.contains(one); });
      std::erase_if(*only_theirs, [&](const std::string& one) { return own.contains(one) || !theirs.contains(one); });
    }
    if (!only_own.empty()) return "Only its log shows: " + join(only_own, ", ") + ".";
    return only_theirs && !only_theirs->empty() ? "Only their logs show: " + join(*only_theirs, ", ") + "." : "";
  }

  void report_lone_runs(const std::vector<size_t>& slow) {
    for (const size_t run : slow) states_[run].is_slow_among_peers = true;
    for (const size_t number : worst_of_tests(slow, &TimedRun::by_peers)) {
      const TimedRun& run = runs_[number];
      const std::string settings = unusual_settings(number);
      find(fmt::format(
          "In {}, {} takes {:.2f} times as long as in the healthy runs. {}", run.last().where.file, run.title(),
          slowdown_of(run, run.by_peers),
          !settings.empty() ? settings
          : run.last().hosts.empty()
              ? "Its log names no hosts; a manifest can, with `hosts`."
              : "No host is slow in all of its runs, so look at the job's settings, and at what else ran."));
      report_causes(run, run.by_peers);
    }
  }

  // Beyond it, a slowdown over those sizes is more than the model's own error.
  double limit_for(size_t run, const std::vector<Bytes>& sizes) const {
    const double range = *slowdown_at(sizes, states_[run].highest, runs_[run].by_model);
    return std::ranges::max(sizes) >= bound_by_links ? std::clamp(range, narrowest_limit, widest_limit)
                                                     : std::max(range, narrowest_limit_of_small);
  }

  // Those that are only a little slower than the model count if a fault explains the worst of their test closely.
  std::vector<size_t> closely_explained(const std::vector<size_t>& doubtful) {
    std::vector<size_t> explained;
    for (const size_t number : worst_of_tests(doubtful, &TimedRun::by_model)) {
      const TimedRun& run = runs_[number];
      const auto is_close = [](const TriedCause& cause) {
        return cause.fits && !cause.has_free_rate &&
               std::abs(std::log(cause.slowdown / cause.measured_slowdown)) <= std::log(close_fit);
      };
      if (std::ranges::any_of(try_causes(run, run.by_model), is_close))
        explained.push_back(number);
      else
        diagnosis_.warnings.push_back(
            fmt::format("in {}, {} takes {:.2f} times as long as predicted, which may be the model's error",
                        run.last().where.file, run.title(), slowdown_of(run, run.by_model)));
    }
    return explained;
  }

  void compare_with_model() {
    std::vector<size_t> slow;
    std::vector<size_t> doubtful;
    std::optional<size_t> slow_when_small;
    std::optional<size_t> too_fast;
    for (size_t number = 0; number < runs_.size(); ++number) {
      const TimedRun& run = runs_[number];
      if (run.by_model.empty() || states_[number].is_slow_among_peers) continue;
      const double slowdown = slowdown_of(run, run.by_model);
      const double limit = limit_for(number, large_sizes(run.by_model));
      const std::vector<Bytes> small = small_sizes(run.by_model);
      if (slowdown > limit)
        slow.push_back(number);
      else if (!small.empty() && slowdown_at(small, run.times, run.by_model) > limit_for(number, small))
        states_[slow_when_small.emplace(number)].is_slow_for_model = true;
      else if (slowdown > narrowest_limit && limit <= widest_limit)
        doubtful.push_back(number);
      if (slowdown < 1 / std::max(limit, widest_limit)) too_fast = number;
    }
    std::ranges::copy(closely_explained(doubtful), std::back_inserter(slow));
    std::ranges::sort(slow);
    for (const size_t run : slow) states_[run].is_slow_for_model = true;
    for (const size_t number : worst_of_tests(slow, &TimedRun::by_model)) {
      const TimedRun& run = runs_[number];
      find(fmt::format("In {}, {} takes {:.2f} times as long as it should on {}.", run.last().where.file, run.title(),
                       slowdown_of(run, run.by_model), run.last().point.platform->name));
      report_causes(run, run.by_model);
    }
    if (slow_when_small) {
      const TimedRun& run = runs_[*slow_when_small];
      find(fmt::format(
          "In {}, the bandwidth of {} is normal, but its smallest calls take {:.1f} times as long as they should "
          "on {}. Check how the processes are bound to cores, and what else runs there.",
          run.last().where.file, run.title(), *slowdown_at(small_sizes(run.by_model), run.times, run.by_model),
          run.last().point.platform->name));
    }
    if (too_fast)
      diagnosis_.warnings.push_back(
          runs_[*too_fast].last().where.file +
          " is much faster than the platform allows, so that may not be this machine, and a slow run could pass");
  }

  void report_causes(const TimedRun& run, const TimeBySize& reference) {
    if (runs_tried_++ >= most_runs_tried) return;
    if (run.by_model.empty()) {
      if (!logs_.names_platform && runs_tried_ == 1)
        diagnosis_.warnings.push_back("to try the usual causes by simulation, give " +
                                      example_platform(logs_.suggested_platform));
      return;
    }
    const std::vector<TriedCause> tried = try_causes(run, reference);
    diagnosis_.causes.insert(diagnosis_.causes.end(), tried.begin(), tried.end());
    const auto names_that = [&](bool TriedCause::*fit) {
      std::vector<std::string> names;
      for (const TriedCause& cause : tried)
        if (cause.*fit) names.push_back(cause.name);
      return join(names, ", or ");
    };
    if (const std::string names = names_that(&TriedCause::fits); !names.empty())
      find(fmt::format("That curve fits {}. First {}.", names, tried[0].advice));
    else if (const std::string partly = names_that(&TriedCause::fits_large_sizes); !partly.empty())
      find("Its bandwidth fits " + partly + ", but its smallest calls do not, so that is not all.");
    else
      find("None of the usual causes fits that curve by itself.");
  }

  // A setting may be meant, so these leave the verdict as it is.
  void report_admitted_faults() {
    for (const std::vector<size_t>& test : runs_by_test(runs_))
      for (const size_t run : test) {
        const std::vector<std::string> sentences = admitted_faults(runs_[run]);
        for (const std::string& sentence : sentences) find(sentence);
        if (!sentences.empty()) break;
      }
  }

  void list_runs() {
    for (size_t number = 0; number < runs_.size(); ++number) {
      const TimedRun& run = runs_[number];
      const State& state = states_[number];
      const Request& point = run.last().point;
      RunHealth health{run.last().where, *point.collective, point.algorithm,
                       *point.job.nodes, *point.job.ranks,  run.last().hosts};
      health.is_slow = state.is_slow_among_peers || state.is_slow_for_model;
      health.is_against_peers = state.is_slow_among_peers || run.by_model.empty();
      const TimeBySize& reference = health.is_against_peers ? run.by_peers : run.by_model;
      for (const auto& [size, time] : run.times)
        health.points.push_back(
            {size, time, reference.contains(size) ? std::optional(reference.at(size)) : std::nullopt});
      // The large size whose slowdown is nearest the median, so that a spike is not what is shown.
      std::vector<Bytes> sizes = large_sizes(reference);
      std::erase_if(sizes, [&](Bytes size) { return !run.times.contains(size); });
      const auto miss = [&](Bytes size) {
        return std::floor(std::abs(run.times.at(size) / reference.at(size) / slowdown_of(run, reference) - 1) / 0.02);
      };
      health.size = sizes.empty() ? run.times.rbegin()->first : std::ranges::min(sizes, {}, miss);
      const double factor = bus_factor(health.collective, health.ranks);
      health.measured_busbw = health.size / run.times.at(health.size) * factor;
      if (!sizes.empty()) health.expected_busbw = health.size / reference.at(health.size) * factor;
      diagnosis_.runs.push_back(std::move(health));
    }
    std::ranges::stable_sort(diagnosis_.runs, std::greater(), [](const RunHealth& run) {
      return std::tuple(run.is_slow, run.expected_busbw.has_value(), run.slowdown());
    });
  }

  void give_verdict() {
    const std::vector<RunHealth>& runs = diagnosis_.runs;
    const auto judged = static_cast<size_t>(
        std::ranges::count_if(runs, [](const RunHealth& run) { return run.expected_busbw.has_value(); }));
    if (judged == 0 && diagnosis_.healthy)
      throw InputError(runs.empty() ? "no row can be judged: " + join(diagnosis_.warnings, "; ")
                       : logs_.names_platform
                           ? "the model cannot run any of these rows, and no two runs made the same test"
                           : "no two runs made the same test, so say which machine to compare with, as in " +
                                 example_platform(logs_.suggested_platform));
    std::string& verdict = diagnosis_.verdict = diagnosis_.healthy ? "Healthy." : "Not healthy.";
    if (judged == 0) return;
    const RunHealth& worst = runs[0];
    const auto slow = static_cast<size_t>(std::ranges::count_if(runs, &RunHealth::is_slow));
    if (judged > 1)
      verdict += fmt::format(" Of {} runs, {} slow. In the worst,", judged,
                             slow == 0 ? "none is" : fmt::format("{} {}", slow, slow == 1 ? "is" : "are"));
    verdict +=
        fmt::format(" {} {} on {} ranks has a bus bandwidth of {} at {}, where {} {}.", judged > 1 ? "the" : "The",
                    name_of(worst.collective), worst.ranks, to_string(worst.measured_busbw), to_string(worst.size),
                    worst.is_against_peers ? "its peers have" : "the model expects", to_string(*worst.expected_busbw));
    if (judged < runs.size())
      diagnosis_.warnings.push_back(counted(runs.size() - judged, "run") +
                                    " had neither a peer nor a prediction to be held against");
    if (!logs_.names_platform && diagnosis_.healthy)
      diagnosis_.warnings.push_back(
          "the runs were only compared with each other; to find a fault that slows them all, give " +
          example_platform(logs_.suggested_platform));
  }

  const Measurements& logs_;
  std::vector<TimedRun> runs_;
  std::vector<State> states_;  ///< by run
  size_t runs_tried_ = 0;
  Diagnosis diagnosis_;
};

}  // namespace

Diagnosis diagnose(const Measurements& logs, const SweepOptions& options) { return Diagnoser(logs).diagnose(options); }

}  // namespace collsim
