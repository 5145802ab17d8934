#pragma once

#include <bit>
#include <cstdint>

namespace collsim {

constexpr bool is_power_of_two(int64_t number) { return std::has_single_bit(static_cast<uint64_t>(number)); }

constexpr int floor_log2(int64_t number) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(number))) - 1; }
constexpr int ceil_log2(int64_t number) { return floor_log2(number - 1) + 1; }

}  // namespace collsim
