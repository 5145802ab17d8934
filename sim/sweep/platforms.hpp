#pragma once

#include "platform/platform.hpp"

namespace collsim {

/// The platform of that name or path, changed and sized by KEY=VALUE arguments. Without a size, one that grows gets
/// its pods, of two nodes unless it says. Throws InputError.
Platform platform_from_arguments(const std::string& name, const std::vector<std::string>& assignments);

}  // namespace collsim
