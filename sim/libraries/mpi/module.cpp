#include "algorithms/carrier.hpp"
#include "libraries/library.hpp"
#include "libraries/mpi/algorithms.hpp"
#include "libraries/mpi/benchmark.hpp"
#include "libraries/mpi/costs.hpp"
#include "libraries/mpi/logs/settings.hpp"
#include "libraries/mpi/rules.hpp"

namespace collsim {
namespace {

// The MPI libraries differ in their algorithms and their rule files, and share one model of costs.
class MpiModule : public LibraryModule {
 public:
  const Software& software(const SoftwareStack& stack) const override { return stack.get<MpiSoftware>(); }
  std::unique_ptr<CostModel> costs(const Schedule& schedule, const Platform& platform) const override {
    return std::make_unique<MpiCosts>(schedule, platform);
  }
  Carrier carrier(const SoftwareStack& stack, Collective collective) const override {
    const MpiSoftware mpi = stack.get<MpiSoftware>().applied_to(collective);
    const auto lane = [mpi](Bytes /*message*/, bool within_domain) {
      return Lane{.rate = within_domain ? mpi.node_rate : mpi.network_rate};
    };
    return {.lane = lane, .stripes = mpi.rails > 1};
  }

  // MPI's own latencies take the place of the hardware's, and may be shorter.
  Seconds latency_saved(const PlatformSpec& spec, Collective collective) const override {
    const MpiSoftware mpi = spec.software->get<MpiSoftware>().applied_to(collective);
    return std::max({Seconds(), spec.network.latency - mpi.latency.value_or(spec.network.latency),
                     spec.node.link.latency - mpi.node_latency.value_or(spec.node.link.latency)});
  }
};

class MpichModule : public MpiModule {
 public:
  const char* name() const override { return "mpich"; }
  void add_algorithms(Registry& all) const override { mpi::add_mpich_algorithms(all); }
  std::shared_ptr<Software> new_software() const override { return std::make_shared<MpiSoftware>(); }
  const logs::Dialect* log_dialect() const override { return &logs::mpi_dialect; }
  // Its algorithms run with their built-in parameters.
  std::vector<Setting> trial_values(const Candidate& /*candidate*/, const Parameter& /*parameter*/,
                                    bool /*tries_all*/) const override {
    return {};
  }
  std::unique_ptr<RuleFormat> rule_format(const ExportOptions& options) const override { return mpich_format(options); }
  std::unique_ptr<BenchmarkSetup> benchmark_setup(const ExportOptions& options) const override {
    return mpich_benchmark(options);
  }
};

class OpenMpiModule : public MpiModule {
 public:
  const char* name() const override { return "openmpi"; }
  void add_algorithms(Registry& all) const override { mpi::add_openmpi_algorithms(all); }
  std::shared_ptr<Software> new_software() const override { return nullptr; }
  std::unique_ptr<RuleFormat> rule_format(const ExportOptions& options) const override {
    return openmpi_format(options);
  }
  std::unique_ptr<BenchmarkSetup> benchmark_setup(const ExportOptions& /*options*/) const override {
    return openmpi_benchmark();
  }
};

class VendorMpichModule : public MpiModule {
 public:
  VendorMpichModule(Library library, const char* name) : library_(library), name_(name) {}

  const char* name() const override { return name_; }
  void add_algorithms(Registry& all) const override { mpi::add_node_aware_algorithms(all, library_); }
  bool is_derivative() const override { return true; }
  std::shared_ptr<Software> new_software() const override { return nullptr; }
  std::vector<Setting> trial_values(const Candidate& candidate, const Parameter& parameter,
                                    bool tries_all) const override {
    return mpich_module().trial_values(candidate, parameter, tries_all);
  }
  std::unique_ptr<BenchmarkSetup> benchmark_setup(const ExportOptions& /*options*/) const override {
    return vendor_mpi_benchmark();
  }

 private:
  Library library_;
  const char* name_;
};

}  // namespace

const LibraryModule& mpich_module() {
  static const MpichModule mpich;
  return mpich;
}

const LibraryModule& openmpi_module() {
  static const OpenMpiModule openmpi;
  return openmpi;
}

const LibraryModule& intelmpi_module() {
  static const VendorMpichModule intelmpi(Library::intelmpi, "intelmpi");
  return intelmpi;
}

const LibraryModule& cray_mpich_module() {
  static const VendorMpichModule cray_mpich(Library::cray_mpich, "cray-mpich");
  return cray_mpich;
}

}  // namespace collsim
