#include "libraries/library.hpp"
#include "libraries/nccl/algorithms.hpp"
#include "libraries/nccl/caveat.hpp"
#include "libraries/nccl/costs.hpp"

namespace collsim {
namespace {

class NcclModule : public LibraryModule {
 public:
  const char* name() const override { return "nccl"; }
  void add_algorithms(Registry& all) const override { std::ranges::move(nccl_algorithms(), std::back_inserter(all)); }
  std::string caveat(const Platform& platform) const override { return nccl_caveat(platform); }
  std::shared_ptr<Software> new_software() const override { return std::make_shared<NcclSoftware>(); }
  const Software& software(const SoftwareStack& stack) const override { return stack.get<NcclSoftware>(); }
  std::span<const Transport> transports() const override { return nccl::transports; }
  std::unique_ptr<CostModel> costs(const Schedule& schedule, const Platform& platform) const override {
    return std::make_unique<NcclCosts>(schedule, platform);
  }
};

}  // namespace

const LibraryModule& nccl_module() {
  static const NcclModule nccl;
  return nccl;
}

}  // namespace collsim
