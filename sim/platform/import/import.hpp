#pragma once

#include <string>

namespace collsim {

/// The text of a platform file for the node in an NCCL topology XML file, or in the output of `nvidia-smi topo -m`.
/// Comments mark whatever had to be assumed. Throws InputError.
std::string import_platform(const std::string& path);

}  // namespace collsim
