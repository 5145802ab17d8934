#include "command.hpp"
#include "core/error.hpp"

namespace collsim::cli {

Command schedule_command() {
  return {"schedule", "Not available yet", "", {}, []() -> Exit { throw InputError("not available yet"); }};
}

}  // namespace collsim::cli
