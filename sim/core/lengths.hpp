#pragma once

#include <vector>

#include "core/value.hpp"

namespace collsim {

/// Reads "4x4x8": from `fewest` to `most` lengths, whose product is at most `largest`. `expected` describes them, for
/// the InputError.
std::vector<int> parse_lengths(const Value& value, size_t fewest, size_t most, int largest,
                               const std::string& expected);

}  // namespace collsim
