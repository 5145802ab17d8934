#pragma once

#include "platform/spec.hpp"

namespace collsim {

/// A warning if the GPU that a log names, such as "NVIDIA H100 80GB HBM3", is not the platform's; else empty.
std::string gpu_mismatch(const std::string& logged, const PlatformSpec& platform);

}  // namespace collsim
