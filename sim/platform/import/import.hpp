#pragma once

#include <string>
#include <vector>

namespace collsim {

/// The text of a platform file for the node in a topology XML file of NCCL or RCCL, or in the output of
/// `nvidia-smi topo -m`. Comments mark whatever had to be assumed, and what the platform leaves out of the file; the
/// latter is also added to `warnings`. Throws InputError.
std::string import_platform(const std::string& path, std::vector<std::string>* warnings = nullptr);

}  // namespace collsim
