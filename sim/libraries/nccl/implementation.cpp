#include "libraries/nccl/implementation.hpp"

#include "libraries/nccl/aws_tuner.hpp"
#include "libraries/nccl/schedules/estimates.hpp"
#include "libraries/nccl/symmetric.hpp"

namespace collsim::nccl {
namespace {

class NvidiaImplementation : public Implementation {
 public:
  const char* name() const override { return "NCCL"; }

  std::optional<Choice> preferred(const Problem& problem, const Search& search) const override {
    if (std::optional<Choice> kernel = symmetric_choice(problem, search)) return kernel;
    if (search.setup.tuner != NcclTuner::aws) return std::nullopt;
    const std::optional<Method> tuned = aws_tuner_choice(problem.call, search);
    if (!tuned || !is_candidate(*tuned, problem, search)) return std::nullopt;
    Choice choice{name_of(tuned->pattern), problem.settings, "AWS's tuner plugin chooses it"};
    choice.settings["protocol"] = name_of(tuned->protocol);
    return choice;
  }

  // LL128 needs 128-byte stores to arrive whole, which a CPU on the way to the NIC does not promise. From Hopper on,
  // NCCL trusts a relay with them.
  bool is_enabled(Method method, const Search& search) const override {
    const NicPath worst = (method.pattern == Pattern::tree ? search.tree : search.ring).worst_nic_path;
    const NicPath trusted = search.generation >= Gpu::hopper ? NicPath::relay : NicPath::pcie_switch;
    return method.protocol != Protocol::ll128 || (search.has_nvlink && worst <= trusted);
  }

  Seconds estimate(Method method, const Problem& problem, const Search& search) const override {
    return nccl::estimate(method, problem, search);
  }
};

}  // namespace

const Implementation& nvidia_implementation() {
  static const NvidiaImplementation nvidia;
  return nvidia;
}

}  // namespace collsim::nccl
