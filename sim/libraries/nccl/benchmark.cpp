#include "libraries/nccl/benchmark.hpp"

#include <utility>

namespace collsim {
namespace {

class NcclBenchmark : public BenchmarkSetup {
 public:
  explicit NcclBenchmark(std::string plugin) : plugin_(std::move(plugin)) {}

  Bytes usual_largest_size() const override { return 1_GiB; }

  std::optional<Variables> forcing(const Candidate& candidate) const override {
    static const Variables algorithms{{"nccl-ring", "Ring"},
                                      {"nccl-tree", "Tree"},
                                      {"nccl-collnet-direct", "CollnetDirect"},
                                      {"nccl-collnet-chain", "CollnetChain"},
                                      {"nccl-nvls", "NVLS"},
                                      {"nccl-nvls-tree", "NVLSTree"},
                                      {"nccl-pat", "PAT"}};
    static const Variables protocols{{"ll", "LL"}, {"ll128", "LL128"}, {"simple", "Simple"}};
    Variables variables;
    if (algorithms.contains(candidate.algorithm))
      variables["NCCL_ALGO"] = algorithms.at(candidate.algorithm);
    else if (candidate.algorithm != "nccl")
      return std::nullopt;
    if (candidate.algorithm.starts_with("nccl-collnet")) variables["NCCL_COLLNET_ENABLE"] = "1";
    for (const auto& [name, setting] : candidate.settings) {
      const std::string value = to_string(setting);
      if (name == "protocol" && protocols.contains(value)) variables["NCCL_PROTO"] = protocols.at(value);
      if (name == "channels" && value != "0") variables["NCCL_MIN_NCHANNELS"] = variables["NCCL_MAX_NCHANNELS"] = value;
    }
    return variables;
  }

  RuleLoading loading(const std::string& /*rules*/, JobShape /*job*/) const override {
    if (plugin_.empty())
      throw InputError("libnccl-tuner-collsim.so is not beside this program; `./dev build` builds it");
    return {{{"NCCL_TUNER_PLUGIN", plugin_}}, "NCCL_TUNER_CONFIG_FILE"};
  }

  std::vector<std::string> arguments(const Candidate& candidate, const std::string& dtype,
                                     SizeSteps sizes) const override {
    using enum Collective;
    static const std::map<Collective, std::string> programs{
        {allreduce, "all_reduce"}, {allgather, "all_gather"}, {reduce_scatter, "reduce_scatter"},
        {broadcast, "broadcast"},  {reduce, "reduce"},        {alltoall, "alltoall"},
        {gather, "gather"},        {scatter, "scatter"},      {sendrecv, "sendrecv"}};
    static const Variables types{
        {"float32", "float"}, {"float64", "double"}, {"float16", "half"}, {"float8", "f8e4m3"}};
    if (!programs.contains(candidate.collective))
      candidate.fail("collective", "nccl-tests does not time " + name_of(candidate.collective));
    return {programs.at(candidate.collective) + "_perf",
            "-b",
            std::to_string(sizes.from.value()),
            "-e",
            std::to_string(sizes.to.value()),
            "-f",
            std::to_string(sizes.factor),
            "-g",
            "1",
            "-d",
            types.contains(dtype) ? types.at(dtype) : dtype};
  }

 private:
  std::string plugin_;
};

}  // namespace

std::unique_ptr<BenchmarkSetup> nccl_benchmark(const ExportOptions& options) {
  return std::make_unique<NcclBenchmark>(options.nccl_plugin);
}

}  // namespace collsim
