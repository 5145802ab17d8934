#include "libraries/mpi/benchmark.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <limits>

#include "algorithms/registry.hpp"
#include "libraries/mpi/names.hpp"

namespace collsim {
namespace {

class MpiBenchmark : public BenchmarkSetup {
 public:
  // Each of a node's hundred ranks needs two such buffers.
  Bytes usual_largest_size() const override { return 16_MiB; }
  bool uses_gpus() const override { return false; }

  std::optional<Variables> forcing(const Candidate& /*candidate*/) const override { return std::nullopt; }
  RuleLoading loading(const std::string& /*rules*/, JobShape /*job*/) const override {
    throw InputError("collsim writes no rules for this library");
  }

  std::vector<std::string> arguments(const Candidate& candidate, const std::string& dtype,
                                     SizeSteps sizes) const override {
    using enum Collective;
    const Collective collective = candidate.collective;
    constexpr std::array timed{allreduce, reduce, reduce_scatter, broadcast, allgather, gather, scatter, alltoall};
    if (std::ranges::count(timed, collective) == 0)
      candidate.fail("collective", "the benchmark for MPI does not time " + name_of(collective));
    if (candidate.element < 4_B)
      candidate.fail("dtype", "the benchmark for MPI times float32, float64, int32 and int64");
    const int blocks = blocks_in_size(collective, candidate.shape.ranks);
    if (sizes.to / blocks / candidate.element > std::numeric_limits<int>::max())
      candidate.fail("size", "an MPI call takes fewer than 2^31 elements");
    // OSU counts one rank's block, except in a reduce-scatter.
    const auto text = [&](Bytes size) {
      return std::to_string(size.value() / (collective == reduce_scatter ? 1 : blocks));
    };
    return {name_of(collective), dtype, text(sizes.from), text(sizes.to), std::to_string(sizes.factor)};
  }

  std::string script() const override {
    return fmt::format("{}\nbenchmark_source() {{\n  cat <<'END'\n{}END\n}}\n",
                       embedded_source("sim/libraries/mpi/benchmark.sh"),
                       embedded_source("sim/libraries/mpi/benchmark.c"));
  }
};

class OpenMpiBenchmark : public MpiBenchmark {
 public:
  std::optional<Variables> forcing(const Candidate& candidate) const override {
    static const std::map<std::string, std::string> suffixes{{"segment", "_segmentsize"},
                                                             {"fanout", "_chain_fanout"},
                                                             {"radix", "_knomial_radix"},
                                                             {"window", "_max_requests"}};
    const auto place = mpi::place_in_rules(mpi::openmpi_names(), candidate.collective, candidate.algorithm);
    if (!place) return std::nullopt;
    const std::string name = "OMPI_MCA_coll_tuned_" + mpi::openmpi_names().at(candidate.collective).name + "_algorithm";
    Variables variables = by_tuned();
    variables[name] = std::to_string(*place + 1);
    // The library's defaults for a forced algorithm are not always the model's.
    for (const Parameter& parameter : find_algorithm(candidate.collective, candidate.algorithm)->parameters) {
      const auto given = candidate.settings.find(parameter.name);
      const Setting& value = given == candidate.settings.end() ? parameter.fallback : given->second;
      if (suffixes.contains(parameter.name))
        variables[name + suffixes.at(parameter.name)] = to_string(value);
      else if (given != candidate.settings.end())
        return std::nullopt;
    }
    return variables;
  }

  RuleLoading loading(const std::string& /*rules*/, JobShape /*job*/) const override {
    return {by_tuned(), "OMPI_MCA_coll_tuned_dynamic_rules_filename"};
  }

 private:
  static Variables by_tuned() { return {{"OMPI_MCA_coll", "^han"}, {"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"}}; }
};

class MpichBenchmark : public MpiBenchmark {
 public:
  explicit MpichBenchmark(std::optional<Release> release) : release_(release) {
    if (const auto found = release ? std::nullopt : find_installation("mpichversion")) release_ = found->release;
  }

  std::optional<Variables> forcing(const Candidate& candidate) const override {
    const Collective collective = candidate.collective;
    const std::string& algorithm = candidate.algorithm;
    const auto place = mpi::place_in_rules(mpi::mpich_names(), collective, algorithm);
    if (!place || (release_ && *release_ < mpi::first_mpich_with(collective, algorithm)) ||
        !mpi::mpich_has_on(candidate.shape.ranks, collective, algorithm) ||
        (algorithm != "pipeline" && !candidate.settings.empty()))
      return std::nullopt;
    const mpi::CollectiveNames& names = mpi::mpich_names().at(collective);
    Variables variables = without_device(collective == Collective::allreduce && algorithm == "ring");
    variables["MPIR_CVAR_" + boost::to_upper_copy(names.name) + "_INTRA_ALGORITHM"] = names.algorithms[*place].theirs;
    if (algorithm == "pipeline")
      variables.insert({{"MPIR_CVAR_BCAST_TREE_TYPE", "kary"},
                        {"MPIR_CVAR_BCAST_TREE_KVAL", "1"},
                        {"MPIR_CVAR_BCAST_IS_NON_BLOCKING", "0"},
                        {"MPIR_CVAR_BCAST_TREE_PIPELINE_CHUNK_SIZE",
                         candidate.settings.contains("segment") ? to_string(candidate.settings.at("segment")) : "0"}});
    return variables;
  }

  RuleLoading loading(const std::string& rules, JobShape /*job*/) const override {
    return {without_device(rules.find(whole_blocks) != rules.npos), "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE"};
  }

 private:
  static constexpr const char* whole_blocks = "MPIR_CVAR_ALLGATHERV_PIPELINE_MSG_SIZE";

  // As the load line of the rules has it.
  static Variables without_device(bool has_ring_allreduce) {
    Variables variables{{"MPIR_CVAR_DEVICE_COLLECTIVES", "none"}};
    if (has_ring_allreduce) variables[whole_blocks] = "0";
    return variables;
  }

  std::optional<Release> release_;
};

}  // namespace

std::unique_ptr<BenchmarkSetup> mpich_benchmark(const ExportOptions& options) {
  return std::make_unique<MpichBenchmark>(options.release);
}
std::unique_ptr<BenchmarkSetup> openmpi_benchmark() { return std::make_unique<OpenMpiBenchmark>(); }
std::unique_ptr<BenchmarkSetup> vendor_mpi_benchmark() { return std::make_unique<MpiBenchmark>(); }

}  // namespace collsim
