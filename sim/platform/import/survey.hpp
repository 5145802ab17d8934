#pragma once

#include "platform/spec.hpp"

namespace collsim {

/// What a topology file tells of a node. What it does not tell is left unset.
struct Survey {
  int devices = 0;
  int nics = 0;
  std::optional<Gpu> gpu;
  std::optional<Cpu> cpu;
  std::optional<Rate> nic_rate;
  std::optional<Rate> pcie_rate;
  std::vector<PcieBranch> tree;
  bool lists_nvlinks = false;
  int switch_links = 0;                ///< NVLinks from each GPU to a switch
  std::vector<std::vector<int>> mesh;  ///< or NVLinks by pair
  int domain = 1;
  std::vector<std::string> assumptions;  ///< those that reading the file took
};

/// Each throws an InputError that points into the file at `path`.
Survey survey_nccl_xml(const std::string& text, const std::string& path);
Survey survey_nvidia_smi(const std::string& text, const std::string& path);

}  // namespace collsim
