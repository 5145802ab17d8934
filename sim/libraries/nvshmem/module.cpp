#include "libraries/library.hpp"
#include "libraries/nvshmem/algorithms.hpp"
#include "libraries/nvshmem/costs.hpp"

namespace collsim {
namespace {

class NvshmemModule : public LibraryModule {
 public:
  const char* name() const override { return "nvshmem"; }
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
};

}  // namespace

const LibraryModule& nvshmem_module() {
  static const NvshmemModule nvshmem;
  return nvshmem;
}

}  // namespace collsim
