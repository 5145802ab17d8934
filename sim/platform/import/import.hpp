#pragma once

#include <string>
#include <vector>

namespace collsim {

struct ImportOptions {
  /// For a fabric, as KEY=VALUE: `platform` and its keys, which describe the nodes; `topology`; `adapters`.
  std::vector<std::string> assignments;
  std::string output;  ///< where the result will be kept, so that the path of its base holds there
};

/// The text of a platform file. It has the node in a topology XML file of NCCL or RCCL, or in the output of
/// `nvidia-smi topo -m`; or the fabric in Slurm's topology.conf or topology.yaml, or in the output of `ibnetdiscover`.
/// Comments mark whatever had to be assumed, and what the platform leaves out of the file; the latter is also added to
/// `warnings`. Throws InputError.
std::string import_platform(const std::string& path, std::vector<std::string>* warnings = nullptr,
                            const ImportOptions& options = {});

}  // namespace collsim
