#include "command.hpp"
#include "core/error.hpp"

namespace collsim::cli {

Command merge_command() {
  return {"merge", "Not available yet", "", {}, []() -> Exit { throw InputError("not available yet"); }};
}

}  // namespace collsim::cli
