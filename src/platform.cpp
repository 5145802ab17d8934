#include "command.hpp"
#include "core/error.hpp"

namespace collsim::cli {

Command platform_command() {
  return {"platform", "Not available yet", "", {}, []() -> Exit { throw InputError("not available yet"); }};
}

}  // namespace collsim::cli
