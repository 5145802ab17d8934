#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace collsim {

/// Include <nlohmann/json.hpp> to look inside.
using Json = nlohmann::ordered_json;

/// For text from a file. It is `discarded` unless that is JSON of a sensible depth.
Json json_in(std::string_view text);

/// On one line. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& value);
/// The same, indented, as the whole of a file.
std::string json_file(const Json& value);

}  // namespace collsim
