#pragma once

#include <string>

#include "core/value.hpp"

namespace collsim {

/// Parses one YAML document that came from `source`.
/// Throws InputError on bad syntax, a repeated key, or a document that is too large or too deep.
Value parse_yaml(const std::string& text, const Location& source);

/// Turns `a.b: x` into `a: {b: x}`, in `value` and the maps within it. Throws InputError if that repeats a key.
Value nest_dotted_keys(const Value& value);

}  // namespace collsim
