#include "scenario/platforms.hpp"

namespace collsim {

PlatformSpec load_platform(const Value& value) { return read_platform(value); }

}  // namespace collsim
