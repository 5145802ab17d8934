#include "libraries/nvshmem/rules.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "algorithms/registry.hpp"
#include "core/text.hpp"
#include "libraries/nvshmem/algorithms.hpp"
#include "platform/platform.hpp"

// NVSHMEM has no rule file. One constant in its source switches from an LL tree to the flat put, and the environment
// can force an algorithm and a radix on a whole job.
namespace collsim {
namespace {

using nvshmem::built_in_threshold;

constexpr int64_t built_in_radix = 2;
constexpr int64_t flat_put = 4;

// NVSHMEM_BCAST_ALGO for an algorithm, or for a log of a forced one; 0 for any other.
int64_t number_of(const std::string& algorithm, const Settings& settings) {
  if (settings.contains("force")) return settings.number("force");
  const auto* const found = std::ranges::find(nvshmem::broadcasts_by_number, algorithm);
  return found == nvshmem::broadcasts_by_number.end() ? 0 : found - nvshmem::broadcasts_by_number.begin() + 1;
}

// The LL tree that the library takes below its constant.
int64_t tree_number(const Candidate& candidate) {
  const JobShape job = candidate.shape;
  if (!candidate.written.find("platform")) return nvshmem::automatic_tree(job.ranks, job.ranks % job.nodes == 0);
  return nvshmem::automatic_tree(job.ranks, nvshmem::is_block_placed(candidate.grow_platform().machine()));
}

std::set<int64_t> values_asked(const std::vector<Candidate>& asked, const std::string& parameter) {
  std::set<int64_t> values;
  for (const Candidate& candidate : asked)
    if (candidate.settings.contains(parameter)) values.insert(candidate.settings.number(parameter));
  return values;
}

std::string scope_of(const RuleSet& set) {
  const Settings& settings = set.selector.settings;
  return settings.contains("scope") ? settings.word("scope") : "block";
}

// The constant moves from where it is only across sizes that were tuned, and at which that gains.
Bytes last_size_by_tree(const RuleSet& set) {
  const auto whole_pairs = [](Bytes size) { return 8_B * (size / 8_B); };
  for (const Rule& rule : set.rules) {
    if (rule.keeps_default) continue;
    const bool is_flat = number_of(rule.algorithm, rule.settings) == flat_put;
    if (is_flat && rule.from <= built_in_threshold && rule.to >= built_in_threshold)
      return whole_pairs(rule.from - 1_B);
    if (!is_flat && rule.from <= built_in_threshold + 8_B && rule.to > built_in_threshold)
      return std::min(whole_pairs(rule.to), nvshmem::largest_ll_payload);
  }
  return built_in_threshold;
}

// A range ends just below a round size, but the constant includes its own. It takes that size too if the simulation
// finds it no slower than under the library's constant.
Bytes threshold_of(const RuleSet& set, double tolerance) {
  const Bytes last = last_size_by_tree(set);
  const Bytes round = last + 8_B;
  if (set.asked.empty() || round.value() % 64 != 0) return last;
  const auto time_under = [&](Bytes threshold) {
    Settings settings = set.selector.settings;
    settings["threshold"] = threshold.value();
    return set.selector_time(settings, round);
  };
  return time_under(round) <= time_under(built_in_threshold) * (1 + tolerance) ? round : last;
}

// Times with some settings over those without, at each size tried.
struct Slowdowns {
  std::vector<double> ratios;
  double sure_gain = 0;  ///< the sum of the logarithms of the least speed-ups, over the sizes that change

  double worst() const { return ratios.empty() ? 1 : std::ranges::max(ratios); }
  double mean() const {
    double logs = 0;
    for (const double ratio : ratios) logs += std::log(ratio) / static_cast<double>(ratios.size());
    return std::exp(logs);
  }
};

Slowdowns slowdowns_by(const Settings& change, const RuleSet& set, Bytes threshold) {
  Settings before = set.selector.settings;
  before["threshold"] = threshold.value();
  Settings after = before;
  for (const auto& [name, value] : change) after[name] = value;
  const Bytes pair = set.selector.element * 2;
  const Bytes smallest = set.rules.front().from;
  const Bytes largest = set.rules.back().to;
  std::vector<Bytes> sizes = size_grid(pair, smallest, largest);
  for (const Bytes step : {threshold, nvshmem::largest_ll_payload})
    for (const Bytes size : {pair * (step / pair), pair * (step / pair + 1)})
      if (size >= smallest && size <= largest) sizes.push_back(size);
  Slowdowns slowdowns;
  for (const Bytes size : sizes)
    if (const Seconds time = set.selector_time(before, size); time > Seconds())
      if (const double ratio = slowdowns.ratios.emplace_back(set.selector_time(after, size) / time); ratio != 1)
        slowdowns.sure_gain -= std::log(ratio * set.sure_ratio(before, after, size));
  return slowdowns;
}

// That of the trees which the thresholds were tuned with.
int64_t radix_of(const std::vector<RuleSet>& scopes) {
  std::set<int64_t> radices;
  for (const RuleSet& set : scopes)
    for (const Candidate& candidate : set.candidates)
      if (number_of(candidate.algorithm, candidate.settings) != flat_put)
        radices.insert(candidate.settings.contains("radix") ? candidate.settings.number("radix") : built_in_radix);
  if (radices.size() > 1) throw InputError("a job's LL trees all have one radix, and these have several; keep one");
  return radices.empty() ? built_in_radix : *radices.begin();
}

struct Environment {
  Settings settings;
  double gain = 0;
};

// The best whose gain is sure and that slows no scope at any size, with the library's constant or with ours. Logs
// cannot tell, so from them it is the default.
Environment environment_for(const std::vector<RuleSet>& scopes, double tolerance) {
  const std::vector<Candidate>& asked = scopes[0].asked;
  const Settings& fixed = scopes[0].selector.settings;
  Environment best{{{"force", 0}, {"radix", radix_of(scopes)}}};
  if (fixed.contains("barrier_radix")) best.settings["barrier_radix"] = fixed.at("barrier_radix");
  std::set<int64_t> numbers;
  for (const Candidate& candidate : asked) numbers.insert({0, number_of(candidate.algorithm, candidate.settings)});
  std::set<int64_t> radices = values_asked(asked, "radix");
  if (radices.empty()) radices = {built_in_radix};
  Settings trial = best.settings;
  for (const int64_t number : numbers)
    for (const int64_t radix : radices) {
      trial["force"] = number;
      trial["radix"] = radix;
      double worst = 1;
      double gain = 1;
      double sure_gain = 0;
      for (const RuleSet& set : scopes) {
        const Slowdowns alone = slowdowns_by(trial, set, built_in_threshold);
        worst = std::max({worst, alone.worst(), slowdowns_by(trial, set, threshold_of(set, tolerance)).worst()});
        sure_gain += alone.sure_gain;
        gain /= std::pow(alone.mean(), 1.0 / static_cast<double>(scopes.size()));
      }
      if (worst <= 1 + tolerance && sure_gain > 0 && gain - 1 > std::max(tolerance, best.gain))
        best = {trial, gain - 1};
    }
  return best;
}

std::string line_for(const Settings& settings) {
  std::string line = fmt::format("export NVSHMEM_BCAST_ALGO={} NVSHMEM_BCAST_TREE_KVAL={}", settings.number("force"),
                                 settings.number("radix"));
  if (settings.contains("barrier_radix"))
    line += fmt::format(" NVSHMEM_BARRIER_TG_DISSEM_KVAL={}", settings.number("barrier_radix"));
  return line;
}

std::string constants_for(const std::vector<RuleSet>& scopes, double tolerance) {
  std::map<std::string, Bytes> constants;
  for (const RuleSet& set : scopes) constants[scope_of(set)] = threshold_of(set, tolerance);
  std::string text;
  for (const auto& [scope, constant] : constants)
    text += fmt::format("# {} scope, threshold: {} bytes\n", scope, constant.value());
  const auto of = [&](const char* scope) {
    return constants.try_emplace(scope, built_in_threshold).first->second.value();
  };
  return text +
         fmt::format("#   (SCOPE == NVSHMEMI_THREADGROUP_THREAD ? {} : SCOPE == NVSHMEMI_THREADGROUP_WARP ? {} : {})\n",
                     of("thread"), of("warp"), of("block"));
}

class NvshmemFormat : public RuleFormat {
 public:
  explicit NvshmemFormat(ExportOptions options) : options_(std::move(options)) {}

  Library library() const override { return Library::nvshmem; }

  // NVSHMEM's source can have a constant for each scope, so all three are wanted.
  std::string default_sweep() const override { return "scope=[block, warp, thread]"; }

  Amendment amend(const Candidate& selector, const std::vector<Candidate>& asked, bool /*tries_all*/) const override {
    if (selector.collective != Collective::broadcast)
      selector.fail("collective", "collsim writes NVSHMEM's settings only for broadcast; tune without --export");
    if (selector.element < 4_B) selector.fail("dtype", "NVSHMEM's threshold concerns only elements of 4 bytes or more");
    for (const Candidate& candidate : asked) {
      if (const std::string bug = nvshmem_barrier_bug(candidate); !bug.empty())
        candidate.fail("algorithm.barrier_radix", bug);
      if (number_of(candidate.algorithm, candidate.settings) == 0)
        candidate.fail(
            "algorithm.name",
            candidate.algorithm + " cannot be exported to nvshmem: its settings can name only its four broadcasts");
    }
    Amendment amendment{.replaces = true};
    // One value that the user gives holds for the whole job.
    for (const char* parameter : {"radix", "barrier_radix"})
      if (const std::set<int64_t> values = values_asked(asked, parameter); values.size() == 1)
        amendment.selector_settings[parameter] = *values.begin();
    for (const int64_t number : {tree_number(selector), flat_put})
      amendment.added.push_back({nvshmem::broadcasts_by_number[number - 1]});
    return amendment;
  }

  std::optional<Rejection> rejection(const Candidate& candidate) const override {
    const int64_t number = number_of(candidate.algorithm, candidate.settings);
    if (number == flat_put || number == tree_number(candidate)) return std::nullopt;
    return Rejection{.reason = "its threshold switches only between the flat put and the library's own LL tree"};
  }

  std::string calls_of(const RuleSet& set) const override {
    return fmt::format("the threshold at {} scope on {} PEs of {}", scope_of(set), set.ranks,
                       counted(set.nodes, "node"));
  }

  RuleText write(const std::vector<RuleSet>& sets) const override {
    RuleText text{
        "Settings for NVSHMEM's broadcast",
        "NVSHMEM 3.3 to 3.5, whose built-in threshold is 16384 bytes.",
        {"a threshold holds for teams of every size in a program that is built with it, and the environment "
         "for every broadcast of a job, tuned or not. All PEs must call at one scope. No GPU has run either"}};
    text.has_settings = true;
    text.rules =
        "\n# NVSHMEM has no variable for the threshold, the largest size that goes by an LL tree. To change it, paste "
        "the\n"
        "# expression in brackets over 16384 in include/non_abi/device/coll/broadcast.cuh, and rebuild your program.\n"
        "# The environment line needs no rebuilding. It slows no size that was tuned, with either threshold.\n";
    std::map<JobShape, std::vector<RuleSet>> jobs;
    for (const RuleSet& set : sets) jobs[set.selector.shape].push_back(set);
    for (const auto& [job, scopes] : jobs) {
      const Environment environment = environment_for(scopes, options_.tolerance);
      const std::string line = line_for(environment.settings);
      text.rules += fmt::format("\n{}\n{}# Expected gain from the environment: {:.0f} % on average\n{}{}\n",
                                nvshmem_job_heading(job), constants_for(scopes, options_.tolerance),
                                100 * environment.gain, jobs.size() > 1 ? "#   " : "", line);
      text.gains_of_load_line[job] = environment.gain;
      text.load_line =
          jobs.size() > 1 ? "paste the environment line of your job's size from " + options_.path_for_shell() : line;
      if (environment.settings.number("force") > 0)
        text.warnings.push_back(fmt::format(
            "on {} PEs the environment forces an algorithm. The threshold is then unused, and an odd count, elements "
            "of under 4 bytes or more than {} bytes go by algorithm 1",
            job.ranks, nvshmem::largest_ll_payload.value()));
      if (environment.settings.contains("barrier_radix") && environment.settings.number("barrier_radix") > 2)
        text.warnings.push_back(fmt::format("the barrier's radix is known to be safe only on up to {} PEs", job.ranks));
    }
    if (sets[0].selector.timing == Timing::root)
      text.warnings.emplace_back(
          "this was tuned for the root's time, which flatters the trees; timing=max tunes for delivery");
    return text;
  }

 private:
  ExportOptions options_;
};

}  // namespace

// For the radices that it has unrolled, the library signals at j 2^round in place of j k^round.
std::string nvshmem_barrier_bug(const Candidate& candidate) {
  static const std::map<int64_t, int> first_unsafe_team{{4, 11}, {8, 23}, {16, 47}, {32, 95}};
  const auto team = first_unsafe_team.find(
      candidate.settings.contains("barrier_radix") ? candidate.settings.number("barrier_radix") : 0);
  if (team == first_unsafe_team.end() || candidate.shape.ranks < team->second) return "";
  return fmt::format(
      "with radix {}, NVSHMEM lets a PE leave the barrier early in a team of {} PEs, and in many larger ones; use 2, "
      "or a radix that is no power of two",
      team->first, team->second);
}

std::string nvshmem_job_heading(JobShape job) {
  return fmt::format("# {} PEs on {}", job.ranks, counted(job.nodes, "node"));
}

std::unique_ptr<RuleFormat> nvshmem_format(const ExportOptions& options) {
  return std::make_unique<NvshmemFormat>(options);
}

}  // namespace collsim
