#include "command.hpp"
#include "core/error.hpp"

namespace collsim::cli {

Command tune_command() {
  return {"tune", "Not available yet", "", {}, []() -> Exit { throw InputError("not available yet"); }};
}

}  // namespace collsim::cli
