#pragma once

#include <vector>

#include "core/keys.hpp"

namespace collsim {

constexpr size_t max_sweep_points = 100'000;

/// Whether it is written as {from, to, factor} or {from, to, step}.
bool is_range(const Value& value);

/// The values of a range of numbers, sizes, times or rates, bounds included. Throws InputError.
std::vector<Value> range_values(const Value& range);

std::vector<Field> range_fields();

}  // namespace collsim
