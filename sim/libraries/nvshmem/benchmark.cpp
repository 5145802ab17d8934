#include "libraries/nvshmem/benchmark.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "libraries/nvshmem/algorithms.hpp"
#include "libraries/nvshmem/perftest.hpp"
#include "libraries/nvshmem/rules.hpp"

namespace collsim {
namespace {

struct PerftestProgram {
  const char* name;
  std::vector<std::string> by_number;  ///< the algorithms that a variable forces, from 1
};

const PerftestProgram& perftest_program(const Candidate& candidate) {
  using enum Collective;
  static const std::map<Collective, PerftestProgram> programs{
      {broadcast, {"bcast_latency", {nvshmem::broadcasts_by_number.begin(), nvshmem::broadcasts_by_number.end()}}},
      {allgather, {"fcollect_latency", {"nvshmem-ll", "nvshmem-one-shot", "nvshmem-nvls", "nvshmem-nvls-ll"}}},
      // It reduces integers, and the two algorithms that a variable can force take only floats.
      {allreduce, {"reduction_latency"}},
      {reduce_scatter, {"reducescatter_latency", {"", "nvshmem-one-shot", "nvshmem-nvls"}}},
      {alltoall, {"alltoall_latency"}}};
  if (!programs.contains(candidate.collective))
    candidate.fail("collective", "NVSHMEM's perftest does not time " + name_of(candidate.collective));
  return programs.at(candidate.collective);
}

class NvshmemBenchmark : public BenchmarkSetup {
 public:
  Bytes usual_largest_size() const override { return 4_MiB; }

  std::optional<Variables> forcing(const Candidate& candidate) const override {
    if (!nvshmem_barrier_bug(candidate).empty())
      candidate.fail("algorithm.barrier_radix", nvshmem_barrier_bug(candidate));
    Settings settings = candidate.settings;
    settings.erase("scope");
    const std::vector<std::string>& numbered = perftest_program(candidate).by_number;
    if (const auto found = std::ranges::find(numbered, candidate.algorithm); found != numbered.end())
      settings["force"] = found - numbered.begin() + 1;
    else if (candidate.algorithm != "nvshmem")
      return std::nullopt;
    Variables variables;
    for (const auto& [name, parameter] : logs::nvshmem_parameters(name_of(candidate.collective)))
      if (const auto setting = settings.extract(parameter)) variables["NVSHMEM_" + name] = to_string(setting.mapped());
    if (const auto nvls = settings.extract("nvls"); nvls && nvls.mapped() == Setting("disabled"))
      variables["NVSHMEM_DISABLE_NVLS"] = "1";
    return settings.empty() ? std::optional(variables) : std::nullopt;
  }

  // The environment line of that job; the thresholds need a rebuilt program.
  RuleLoading loading(const std::string& rules, JobShape job) const override {
    const std::string lead = "export ";
    const size_t line = rules.find(lead, rules.find("\n" + nvshmem_job_heading(job) + "\n"));
    if (line == rules.npos)
      throw InputError(fmt::format("the rules have no settings for {} PEs on {} nodes", job.ranks, job.nodes));
    RuleLoading loading;
    std::istringstream words(rules.substr(line, rules.find('\n', line) - line).substr(lead.size()));
    for (std::string word; words >> word;) {
      const std::string name = word.substr(0, word.find('='));
      if (name == word || name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != name.npos ||
          !name.starts_with("NVSHMEM_"))
        throw InputError(fmt::format("the rules have '{}' in place of a setting of NVSHMEM", word));
      loading.variables[name] = word.substr(name.size() + 1);
    }
    return loading;
  }

  std::vector<std::string> arguments(const Candidate& candidate, const std::string& /*dtype*/,
                                     SizeSteps sizes) const override {
    if (candidate.element < 4_B) candidate.fail("dtype", "NVSHMEM's perftest times elements of 4 and 8 bytes");
    return {perftest_program(candidate).name, "-b", std::to_string(sizes.from.value()), "-e",
            std::to_string(sizes.to.value()), "-f", std::to_string(sizes.factor)};
  }

  // Each run times both widths, and all scopes.
  std::string row_filter(const Candidate& candidate) const override {
    return candidate.element == 4_B ? "{dtype: int32}" : "{dtype: int64}";
  }
};

}  // namespace

std::unique_ptr<BenchmarkSetup> nvshmem_benchmark() { return std::make_unique<NvshmemBenchmark>(); }

}  // namespace collsim
