#pragma once

#include "platform/platform.hpp"

namespace collsim {

/// Why NCCL's rings and trees may use less of this machine than the real library's would; empty if nothing says so.
std::string nccl_caveat(const Platform& platform);

}  // namespace collsim
