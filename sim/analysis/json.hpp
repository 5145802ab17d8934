#pragma once

#include <nlohmann/json_fwd.hpp>

namespace collsim {

/// A result is a JSON object, whose fields docs/results.md lists. Reports need nothing else, so a result can cross
/// between processes and files as it is. Include <nlohmann/json.hpp> to look inside.
using Json = nlohmann::ordered_json;

}  // namespace collsim
