#pragma once

#include <string>

#include "core/value.hpp"

namespace YAML {  // NOLINT(readability-identifier-naming)
class Emitter;
}

namespace collsim {

/// Parses one YAML document that came from `source`.
/// Throws InputError on bad syntax, a repeated key, or a document that is too large or too deep.
Value parse_yaml(const std::string& text, const Location& source, int max_values = 300'000);

/// Writes the value on one line.
void emit_value(YAML::Emitter& out, const Value& value);

/// Splits KEY=VALUE; the result's `key` is the dotted path. Throws InputError.
Value parse_assignment(const std::string& argument);

/// Turns `a.b: x` into `a: {b: x}`, in `value` and the maps within it. Throws InputError if that repeats a key.
Value nest_dotted_keys(const Value& value);

}  // namespace collsim
