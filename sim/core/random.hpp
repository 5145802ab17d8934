#pragma once

#include <cstdint>

namespace collsim {

/// A well-mixed function of both arguments (SplitMix64). Unlike the standard distributions, it gives the same
/// numbers with every compiler, which keeps seeded results reproducible.
constexpr uint64_t mix(uint64_t seed, uint64_t index) {
  const auto scramble = [](uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  };
  return scramble(scramble(seed) + index);
}

/// Uniform in [0, 1).
constexpr double uniform(uint64_t seed, uint64_t index) {
  return static_cast<double>(mix(seed, index) >> 11) * 0x1p-53;
}

}  // namespace collsim
