#include "core/json.hpp"

#include <nlohmann/json.hpp>

namespace collsim {
namespace {

// The library copies and writes values by recursion, which a deep one would take off the stack.
bool is_shallow(std::string_view text) {
  constexpr int max_depth = 64;
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth <= max_depth; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (!in_string) depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return depth <= max_depth;
}

}  // namespace

Json json_in(std::string_view text) { return Json::parse(is_shallow(text) ? text : "", nullptr, false); }

std::string json_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string json_file(const Json& value) { return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace collsim
