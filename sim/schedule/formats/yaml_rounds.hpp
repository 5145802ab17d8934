#pragma once

#include "schedule/formats/yaml_names.hpp"

namespace collsim {

constexpr Bytes max_payload = 16 * 1024_GiB;

/// An offset or a length in a schedule's file.
Count parse_position(const Value& value);

/// Adds the operations of a call's `rounds`, and returns the line of each; negated for the joins that rounds imply.
/// Throws InputError.
std::vector<int> read_rounds(const std::vector<Value>& rounds, Ordering ordering, std::span<const Transport> transports,
                             Schedule& schedule);

}  // namespace collsim
