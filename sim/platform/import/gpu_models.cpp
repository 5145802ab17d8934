#include "platform/import/inventory.hpp"

namespace collsim {
namespace {

constexpr Rate gen3 = gigabytes_per_second(16);
constexpr Rate gen4 = gigabytes_per_second(32);
constexpr Rate gen5 = gigabytes_per_second(64);

constexpr GpuModel v100{"V100", "parts/v100", 6, gigabytes_per_second(25), gen3};
constexpr GpuModel a100{"A100", "parts/a100", 12, gigabytes_per_second(25), gen4};
constexpr GpuModel h100{"H100", "parts/h100", 18, gigabytes_per_second(25), gen5, false, true};
constexpr GpuModel b200{"B200", "parts/b200", 18, gigabytes_per_second(50), gen5, false, true};
constexpr GpuModel pascal{"Pascal or older", v100.base, 4, gigabytes_per_second(20), gen3};
constexpr GpuModel turing{"Turing", v100.base, 2, gigabytes_per_second(25), gen3};
constexpr GpuModel small_ampere{"GA10x or Ada", a100.base, 4, gigabytes_per_second(14), gen4};
constexpr GpuModel other_blackwell{"a Blackwell other than B200", b200.base, 18, gigabytes_per_second(50), gen5};

// RCCL plans with three quarters of a link: 24, 36 and 48 GB/s for the first three.
constexpr GpuModel other_amd{"an AMD GPU", "mi300x", 7, gigabytes_per_second(32), gen4, true};
constexpr GpuModel mi200{"MI200", "parts/mi200", 7, gigabytes_per_second(48), gen4, true};
constexpr GpuModel mi300{"MI300", "mi300x", 7, gigabytes_per_second(64), gen5, true};
constexpr GpuModel mi350{"MI350", "mi355x", 7, gigabytes_per_second(76.8), gen5, true};

}  // namespace

const GpuModel& gpu_of_capability(int sm) {
  static constexpr std::array from{std::pair(110, &other_blackwell),
                                   std::pair(100, &b200),
                                   std::pair(90, &h100),
                                   std::pair(81, &small_ampere),
                                   std::pair(80, &a100),
                                   std::pair(75, &turing),
                                   std::pair(70, &v100)};
  for (const auto& [least, model] : from)
    if (sm >= least) return *model;
  return pascal;
}

const GpuModel& gpu_of_gcn(const std::string& gcn) {
  const std::string number = gcn.substr(gcn.starts_with("gfx") ? 3 : 0);
  if (number.starts_with("90a") || number == "910") return mi200;
  return number.starts_with("94") ? mi300 : number.starts_with("95") ? mi350 : other_amd;
}

// The first digits of the device's number tell the chips apart.
const GpuModel* gpu_of_pci_id(const std::string& vendor, const std::string& device) {
  if (vendor == "0x1002")
    return device.starts_with("0x740")  ? &mi200
           : device.starts_with("0x74") ? &mi300
           : device.starts_with("0x75") ? &mi350
                                        : &other_amd;
  for (const auto& [prefix, model] :
       {std::pair("0x1d", &v100), std::pair("0x20", &a100), std::pair("0x23", &h100), std::pair("0x29", &b200)})
    if (device.starts_with(prefix)) return model;
  return nullptr;
}

const GpuModel& gpu_of_links(int nvlinks, std::optional<Rate> pcie_rate) {
  for (const GpuModel* model : {&v100, &a100, &h100})
    if (nvlinks > 0 ? model->links >= nvlinks : model->pcie_rate >= pcie_rate.value_or(gen4)) return *model;
  return b200;
}

}  // namespace collsim
