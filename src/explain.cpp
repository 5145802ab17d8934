#include "command.hpp"
#include "core/error.hpp"

namespace collsim::cli {

Command explain_command() {
  return {"explain", "Not available yet", "", {}, []() -> Exit { throw InputError("not available yet"); }};
}

}  // namespace collsim::cli
