#include "measure/plan.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "algorithms/plan.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "measure/pairs.hpp"
#include "platform/hostlist.hpp"
#include "tuning/problem.hpp"
#include "tuning/promise.hpp"

namespace collsim {
namespace {

constexpr int usual_repeats = 5;
constexpr size_t most_runs = 100'000;

std::vector<std::string> hosts_to_pair(const std::string& list) {
  const Value written = Value::scalar(list, {"--pairs"});
  std::vector<std::string> hosts = expand_hostlist(written);
  std::set<std::string> seen;
  for (const std::string& host : hosts) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '.' || c == '-' || c == '_'; };
    if (!std::ranges::all_of(host, is_plain) || !std::isalnum(static_cast<unsigned char>(host[0])))
      written.fail(
          fmt::format("'{}' is no host name, which has letters and digits, and after the first also . - _", host));
    if (!seen.insert(host).second) written.fail(fmt::format("'{}' is listed twice", host));
  }
  if (hosts.size() < 2) written.fail("a check of pairs needs two hosts or more");
  return hosts;
}

// The manifest will lie in another folder than the scenario.
std::string platform_for_manifest(Value platform) {
  for (const char* key : {"base", "simgrid"})
    if (Value* name = platform.find(key); name && !is_builtin(name->text, "platform"))
      name->text = std::filesystem::absolute(path_named_by(*name));
  YAML::Emitter out;
  emit_value(out, platform);
  return out.c_str();
}

// Without a platform, the job is taken as written, and on one node unless it says otherwise.
void fit_platform_to_job(Request& point) {
  JobSize& job = point.job;
  if (!job.nodes && !job.ranks_per_node) job.nodes = 1;
  const int per_node = job.ranks_per_node.value_or(job.ranks ? ceil_div(*job.ranks, *job.nodes) : 1);
  point.platform = load_platform("ideal", {fmt::format("node.devices={}", per_node), "node.bandwidth=100GB/s"});
}

class Planner {
 public:
  explicit Planner(const MeasureOptions& options) : options_(options) {
    if (!options.rules.empty() && !options.pairs.empty()) throw InputError("give --rules or --pairs, not both");
    if (!options.pairs.empty()) job_.hosts = hosts_to_pair(options.pairs);
    if (!options.rules.empty()) {
      rules_ = read_file(options.rules);
      promises_ = promises_in(rules_, options.rules);
      job_.rules = std::filesystem::absolute(options.rules);
    }
    job_.repeats = options.repeats.value_or(job_.hosts.empty() ? usual_repeats : 1);
  }

  BenchmarkJob plan(std::vector<SweepCase> cases) {
    read_sizes(cases);
    cases = with_promised_jobs(std::move(cases));
    for (SweepCase& sweep_case : cases) add_defaults(sweep_case.keys);
    std::set<std::string> platforms;
    for (Request& point : requests_of(cases)) {
      admit(point);
      platforms.insert(point.written.find("platform") ? platform_for_manifest(point.given("platform")) : "");
      add_runs(point);
    }
    if (platforms.size() == 1) job_.platform = *platforms.begin();
    if (platforms.contains("") && job_.setup->uses_gpus() && times_candidates())
      job_.warnings.emplace_back(
          "without platform=NAME, the algorithms and protocols that need certain GPUs are left out");
    if (job_.runs() > most_runs)
      throw InputError(fmt::format("the job has {} runs, and the limit is {}; split it", job_.runs(), most_runs));
    return std::move(job_);
  }

 private:
  bool times_candidates() const { return job_.rules.empty() && job_.hosts.empty(); }

  // Unlike `tune`, this also takes one size, and a range's factor.
  void read_sizes(std::vector<SweepCase>& cases) {
    for (SweepCase& sweep_case : cases)
      if (Value* size = sweep_case.keys.find("size"); size && size->is_scalar()) {
        size->items = {Value(*size)};
        size->kind = Value::Kind::list;
      }
    const std::pair<Bytes, Bytes> range = size_range(cases);
    if (cases[0].keys.find("size")) sizes_ = range;
    if (const Value* factor = cases[0].keys.find("size.factor")) factor_ = as::integer(2, 1 << 20).parse(*factor);
    if (const Value* step = cases[0].keys.find("size.step")) step->fail("a benchmark's sizes grow by a 'factor'");
  }

  // What the scenario leaves open of the call and the job is as the rules were tuned.
  std::vector<SweepCase> with_promised_jobs(std::vector<SweepCase> cases) const {
    if (promises_.empty()) return cases;
    std::vector<SweepCase> all;
    for (const SweepCase& written : cases)
      for (const Promise& promise : promises_) {
        Value& keys = all.emplace_back(written).keys;
        set_default(keys, "library", name_of(promise.library));
        set_default(keys, "collective", name_of(promise.collective));
        if (keys.find("nodes") || keys.find("ranks")) continue;
        set_default(keys, "nodes", std::to_string(promise.job.nodes));
        set_default(keys, "ranks", std::to_string(promise.job.ranks));
      }
    return all;
  }

  static void set_default(Value& keys, const char* key, const std::string& text) {
    if (!keys.find(key)) keys.set(key, Value::scalar(text, keys.where));
  }

  void add_defaults(Value& keys) const {
    if (!job_.hosts.empty()) {
      for (const char* key : {"nodes", "ranks"})
        if (const Value* size = keys.find(key)) size->fail("a pair is two nodes; 'ranks_per_node' sets the rest");
      set_default(keys, "nodes", "2");
      set_default(keys, "collective", "allreduce");
    }
    if (!job_.rules.empty() && promises_.empty() && !keys.find("library"))
      throw InputError({options_.rules}, "this file lists no tuned range; give library=NAME and the job to time");
    if (!keys.find("algorithm.name")) {
      set_default(keys, "library", name_of(default_library));
      set_default(keys, "algorithm.name", times_candidates() ? "all" : "default");
    }
    keys.erase("size");
    set_default(keys, "size", "0");
  }

  void admit(Request& point) {
    if (!point.takes_algorithm() || !definition_of(*point.collective).has_size())
      point.fail("collective", "only a library's own algorithms for a collective that has a size can be measured");
    point.refuse({"root", "buffers", "arrival", "alltoall", "skew"}, "a benchmark, which makes the plain call");
    const Library library = point.effective_library();
    if (!promises_.empty() && library != promises_[0].library)
      point.fail("library", fmt::format("{} has rules for {}", options_.rules, name_of(promises_[0].library)));
    if (job_.setup && library != job_.library)
      point.fail("library", "a job measures one library; name it with library=NAME");
    if (!job_.setup) job_.setup = module_of(job_.library = library).benchmark_setup(options_.library);
    if (!point.written.find("platform")) fit_platform_to_job(point);
    if (job_shape(point).ranks < 2) point.fail("ranks", "one rank has nobody to talk to; give two or more");
  }

  void add_runs(const Request& point) {
    const Request selector = selector_for(point);
    const JobShape shape = job_shape(point);
    if (!job_.hosts.empty()) return add_pairs(selector, shape);
    const std::optional<BenchmarkRun> by_default = run_of(selector, shape);
    if (!by_default)
      point.fail("size", fmt::format("{} cannot make this call on {} ranks at any of these sizes", selector.algorithm,
                                     shape.ranks));
    add(*by_default);
    if (!job_.rules.empty()) return add(under_rules(*by_default));
    if (!point.named_algorithm()) return;
    for (const Request& variant : variants_of(point, shape, false))
      if (const std::optional<BenchmarkRun> run = run_of(variant, shape))
        add(*run);
      else if (!same_name(point.given("algorithm").find("name")->text, "all") && variant.settings == point.settings)
        warn(fmt::format(
            "{} is left out on {} ranks: {} cannot be made to run it there, with those parameters and sizes",
            name_of_run(variant), shape.ranks, name_of(job_.library)));
  }

  BenchmarkRun under_rules(BenchmarkRun run) const {
    const RuleLoading loading = job_.setup->loading(rules_, run.job);
    run.name += "-rules";
    run.keys += ", rules: rules";
    run.variables = loading.variables;
    run.rules_variable = loading.path_variable;
    return run;
  }

  // A health check looks at bandwidth, which only large sizes show.
  void add_pairs(const Request& selector, JobShape shape) {
    const Bytes largest = std::min(256_MiB, job_.setup->usual_largest_size());
    if (!sizes_) sizes_ = {largest / 8, largest};
    const std::optional<BenchmarkRun> run = run_of(selector, shape);
    if (!run) selector.fail("size", "the library cannot make this call at any of these sizes");
    if (!names_.insert(run->name).second) return;
    for (const std::vector<HostPair>& pairs : rounds_of_pairs(static_cast<int>(job_.hosts.size()), options_.rounds)) {
      std::vector<BenchmarkRun>& round = job_.rounds.emplace_back();
      for (const auto& [one, other] : pairs) {
        BenchmarkRun& pair = round.emplace_back(*run);
        pair.hosts = {job_.hosts[one], job_.hosts[other]};
        pair.name += "-" + join(pair.hosts, "+");
      }
    }
  }

  void add(const BenchmarkRun& run) {
    if (names_.insert(run.name).second) job_.rounds.push_back({run});
  }

  void warn(const std::string& warning) { add_once(job_.warnings, warning); }

  // A forced algorithm that does not apply gives way to another in silence, so only sizes that suit it are timed.
  std::optional<SizeSteps> sizes_for(Request point) const {
    auto [from, to] = sizes_.value_or(std::pair(8_B, job_.setup->usual_largest_size()));
    for (const Promise& promise : promises_)
      if (!sizes_) to = std::max(to, promise.sizes.to);
    const Platform platform(*point.platform, point.job, static_cast<uint64_t>(point.seed));
    const Bytes grain = grain_of(point, platform.ranks());
    std::optional<SizeSteps> steps;
    for (Bytes size = grain * std::max<int64_t>(1, from / grain); size <= to; size = size * factor_) {
      point.size = size;
      try {
        make_plan(*point.named_algorithm(), {point.call(platform.ranks()), job_.library, platform.machine(),
                                             platform.spec().software, point.settings});
        steps = SizeSteps{steps ? steps->from : size, size, factor_};
      } catch (const NotApplicable&) {
        if (steps) break;
      }
      if (size > to / factor_) break;
    }
    return steps;
  }

  static std::string name_of_run(const Request& point) {
    std::string name = point.named_algorithm()->select ? "default" : point.algorithm;
    for (const auto& [parameter, value] : tuned_settings(point))
      name += "-" + (std::holds_alternative<int64_t>(value) ? parameter : "") + to_string(value);
    return name;
  }

  // Nothing if the library cannot be made to run it.
  std::optional<BenchmarkRun> run_of(Request point, JobShape shape) const {
    if (!point.named_algorithm()) return std::nullopt;
    point.algorithm = point.named_algorithm()->name;
    const Candidate candidate = candidate_of(point, shape);
    const bool is_default = name_of_run(point) == "default";
    const std::optional<Variables> variables = is_default ? Variables() : job_.setup->forcing(candidate);
    const std::optional<SizeSteps> sizes = variables ? sizes_for(point) : std::nullopt;
    if (!sizes) return std::nullopt;
    const bool has_usual_type = point.dtype == Request().dtype;
    BenchmarkRun run{
        .name =
            fmt::format("{}{}-{}n{}r-{}", name_of(*point.collective), has_usual_type ? "" : "-" + name_of(point.dtype),
                        shape.nodes, shape.ranks, name_of_run(point)),
        .job = shape,
        .arguments = job_.setup->arguments(candidate, name_of(point.dtype), *sizes),
        .keys = fmt::format("collective: {}, algorithm: {}", name_of(*point.collective),
                            algorithm_as_yaml(is_default ? "default" : point.algorithm, tuned_settings(point))),
        .variables = *variables};
    if (const std::string filter = job_.setup->row_filter(candidate); !filter.empty()) run.keys += ", only: " + filter;
    return run;
  }

  const MeasureOptions& options_;
  BenchmarkJob job_;
  std::string rules_;
  std::vector<Promise> promises_;
  std::optional<std::pair<Bytes, Bytes>> sizes_;
  int factor_ = 2;
  std::set<std::string> names_;
};

}  // namespace

BenchmarkJob plan_job(const std::vector<std::string>& arguments, const MeasureOptions& options) {
  return Planner(options).plan(read_cases(ScenarioSource::from_arguments(arguments)));
}

}  // namespace collsim
