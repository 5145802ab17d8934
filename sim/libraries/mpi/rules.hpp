#pragma once

#include "libraries/rules.hpp"

namespace collsim {

/// These throw InputError if the release cannot be found, or is one that we cannot write for.
std::unique_ptr<RuleFormat> mpich_format(const ExportOptions& options);
std::unique_ptr<RuleFormat> openmpi_format(const ExportOptions& options);

}  // namespace collsim
