#include "algorithms/carrier.hpp"
#include "libraries/library.hpp"
#include "libraries/nvshmem/algorithms.hpp"
#include "libraries/nvshmem/benchmark.hpp"
#include "libraries/nvshmem/costs.hpp"
#include "libraries/nvshmem/perftest.hpp"
#include "libraries/nvshmem/puts.hpp"
#include "libraries/nvshmem/rules.hpp"

namespace collsim {
namespace {

class NvshmemModule : public LibraryModule {
 public:
  const char* name() const override { return "nvshmem"; }
  bool runs_on_gpus() const override { return true; }
  void add_algorithms(Registry& all) const override {
    std::ranges::move(nvshmem_algorithms(), std::back_inserter(all));
  }
  std::shared_ptr<Software> new_software() const override { return std::make_shared<NvshmemSoftware>(); }
  const Software& software(const SoftwareStack& stack) const override { return stack.get<NvshmemSoftware>(); }
  std::span<const Transport> transports() const override { return {&proxy_transport, 1}; }
  bool carries(const Traits& traits) const override { return is_nvshmems(traits); }
  std::unique_ptr<CostModel> costs(const Schedule& schedule, const Platform& platform) const override {
    return std::make_unique<NvshmemCosts>(schedule, platform);
  }
  Carrier carrier(const SoftwareStack& stack, Collective /*collective*/) const override {
    constexpr int threads = nvshmem::Puts::collective_block;
    const auto lane = [rate = stack.get<NvshmemSoftware>().rate_of(threads)](Bytes /*message*/, bool within_domain) {
      return within_domain ? Lane{Transport::put, rate, threads, 8_B} : Lane{proxy_transport, unlimited, threads, 8_B};
    };
    return {.lane = lane, .has_thread_blocks = true};
  }

  const logs::Dialect* log_dialect() const override { return &logs::nvshmem_dialect; }

  // LL takes only even counts.
  TuningHints tuning_hints() const override { return {.caller_parameters = {"scope"}, .count_multiple = 2}; }
  std::string known_bug(const Candidate& candidate) const override { return nvshmem_barrier_bug(candidate); }
  std::unique_ptr<RuleFormat> rule_format(const ExportOptions& options) const override {
    return nvshmem_format(options);
  }
  std::string why_it_gives_way(const Choice& below, const Choice& above) const override {
    const auto uses_ll = [](const std::string& name) {
      return name == "nvshmem-tree" || name == "nvshmem-hierarchical" || name.ends_with("-ll");
    };
    return uses_ll(below.algorithm) && !uses_ll(above.algorithm)
               ? "the protocol LL needs no fence, but half of its bytes are flags"
               : "";
  }

  std::unique_ptr<BenchmarkSetup> benchmark_setup(const ExportOptions& /*options*/) const override {
    return nvshmem_benchmark();
  }
};

}  // namespace

const LibraryModule& nvshmem_module() {
  static const NvshmemModule nvshmem;
  return nvshmem;
}

}  // namespace collsim
