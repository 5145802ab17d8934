#pragma once

#include "platform/spec.hpp"

namespace collsim {

/// The platform that the value of a `platform` key describes. Throws InputError.
PlatformSpec load_platform(const Value& value);

}  // namespace collsim
