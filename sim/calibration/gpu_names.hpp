#pragma once

#include <string>

#include "platform/spec.hpp"

// `logged` is a GPU as a log names it, such as "NVIDIA H100 80GB HBM3".
namespace collsim {

/// The built-in platform with that GPU, or with its nearest relative; empty if the GPU is unknown.
std::string platform_with_gpu(const std::string& logged);

/// A warning if that GPU is not the platform's; else empty.
std::string gpu_mismatch(const std::string& logged, const PlatformSpec& platform);

/// "platform=NAME", for an error that asks for one. `suggested` may be empty.
std::string example_platform(const std::string& suggested);

}  // namespace collsim
