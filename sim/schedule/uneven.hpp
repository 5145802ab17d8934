#pragma once

#include <optional>

#include "schedule/call.hpp"

namespace collsim {

/// What a bare number in a traffic matrix counts.
enum class MatrixUnit { elements, bytes };
constexpr auto names_of(MatrixUnit /*tag*/) { return std::array{"elements", "bytes"}; }

/// The `alltoall` section of a scenario: blocks whose sizes differ by pair.
struct UnevenTraffic {
  std::optional<Value> matrix;  ///< names a file, which makes `size` and `count` needless
  MatrixUnit unit = MatrixUnit::elements;
  std::optional<Value> skew;

  void declare(Keys& keys);

  /// Gives the call its blocks, and for a matrix their mean as its count; leaves it alone if neither key is set.
  /// Throws InputError.
  void apply(Call& call, uint64_t seed) const;
};

/// The keys that give each rank's block a length of its own. In an alltoall, that is what every rank sends it.
struct RankCounts {
  std::vector<Count> listed;  ///< makes `size` and `count` needless
  std::optional<double> skew;

  void declare(Keys& keys);
  bool is_given() const { return !listed.empty() || skew; }

  /// Gives the call its blocks, and their mean as its count. Throws InputError, which points at `given`.
  void apply(Call& call, uint64_t seed, const Value& given) const;
};

/// From the elements that each rank has for each; the matrix is square.
UnevenBlocks uneven_blocks(const std::vector<std::vector<Count>>& matrix);

/// The size that a result shows, and of which its bandwidths are: Call::size(), but in an uneven alltoall what a rank
/// sends on average, since a popular receiver's larger buffer does not mean that more data moves.
Bytes nominal_size(const Call& call);

}  // namespace collsim
