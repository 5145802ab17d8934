#include "algorithms/carrier.hpp"
#include "libraries/library.hpp"
#include "libraries/nccl/algorithms.hpp"
#include "libraries/nccl/benchmark.hpp"
#include "libraries/nccl/caveat.hpp"
#include "libraries/nccl/costs.hpp"
#include "libraries/nccl/implementation.hpp"
#include "libraries/nccl/logs/settings.hpp"
#include "libraries/nccl/rules.hpp"
#include "libraries/rccl/rccl.hpp"

namespace collsim {
namespace {

class NcclModule : public LibraryModule {
 public:
  const char* name() const override { return "nccl"; }
  bool runs_on_gpus() const override { return true; }
  std::string alias() const override { return "rccl"; }
  void add_algorithms(Registry& all) const override {
    std::ranges::move(nccl_algorithms(), std::back_inserter(all));
    std::ranges::move(rccl::algorithms(), std::back_inserter(all));
  }
  std::string caveat(const Platform& platform) const override { return nccl_caveat(platform); }
  std::shared_ptr<Software> new_software() const override { return std::make_shared<NcclSoftware>(); }
  const Software& software(const SoftwareStack& stack) const override { return stack.get<NcclSoftware>(); }
  std::span<const Transport> transports() const override { return nccl::transports; }
  std::unique_ptr<CostModel> costs(const Schedule& schedule, const Platform& platform) const override {
    return std::make_unique<NcclCosts>(schedule, platform);
  }
  Carrier carrier(const SoftwareStack& stack, Collective /*collective*/) const override {
    const auto lane = [costs = stack.get<NcclSoftware>()](Bytes message, bool within_domain) {
      const bool is_short = message <= 64_KiB;
      const ProtocolCosts& protocol = is_short ? costs.ll : costs.simple;
      const Rate rate = std::min(protocol.channel_rate, within_domain ? unlimited : protocol.network_rate);
      return is_short ? Lane{nccl::ll_transport, rate} : Lane{nccl::simple_transport, rate, nccl_block_threads};
    };
    const Traits launch{.transport = nccl::simple_transport, .source_lane = 1, .threads = nccl_block_threads};
    return {.lane = lane, .has_thread_blocks = true, .most_channels = 32, .launch = launch};
  }

  const logs::Dialect* log_dialect() const override { return &logs::nccl_dialect; }
  bool chooses_by_bandwidth() const override { return true; }

  TuningHints tuning_hints() const override {
    return {.caller_parameters = {"replay"}, .automatic_parameters = {"channels"}};
  }
  std::vector<Setting> trial_values(const Candidate& candidate, const Parameter& parameter,
                                    bool tries_all) const override {
    return parameter.name == "protocol" ? nccl_trial_protocols(candidate)
                                        : LibraryModule::trial_values(candidate, parameter, tries_all);
  }
  std::unique_ptr<RuleFormat> rule_format(const ExportOptions& options) const override { return nccl_format(options); }
  std::string why_it_gives_way(const Choice& below, const Choice& above) const override {
    const auto runs = [](const Choice& choice, const char* protocol) {
      return choice.settings.contains("protocol") && choice.settings.word("protocol") == protocol;
    };
    if (runs(below, "ll") && (runs(above, "ll128") || runs(above, "simple")))
      return "the protocol LL has the least latency, but half of its bytes are flags";
    if (runs(below, "ll128") && runs(above, "simple"))
      return "the protocol LL128 has less latency than Simple, but less bandwidth, since it sends flags with the data";
    return "";
  }

  std::unique_ptr<BenchmarkSetup> benchmark_setup(const ExportOptions& options) const override {
    return nccl_benchmark(options);
  }
  std::vector<SoftwareFault> usual_faults() const override {
    return {{"NVLS off", "check NCCL_NVLS_ENABLE, and that the fabric manager runs", "software.nccl.nvls.enabled",
             "false"}};
  }
};

}  // namespace

const nccl::Implementation& nccl::implementation_on(const Machine& machine) {
  return is_amd(machine.node.gpu) ? rccl::implementation() : nvidia_implementation();
}

const LibraryModule& nccl_module() {
  static const NcclModule nccl;
  return nccl;
}

}  // namespace collsim
