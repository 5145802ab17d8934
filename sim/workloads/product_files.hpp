#pragma once

#include <array>
#include <optional>

#include "schedule/product.hpp"
#include "workloads/file_cache.hpp"

namespace collsim {

/// What an entry of a matrix's file stands for.
enum class MatrixEntries { tiles, elements };
constexpr auto names_of(MatrixEntries /*tag*/) { return std::array{"tiles", "elements"}; }

/// The `summa` keys that name Matrix Market files.
class ProductFiles {
 public:
  void declare(Keys& keys);
  /// Gives the product the tiles' sizes, and the tiles that are not zero. Throws InputError.
  void apply_to(ProductSpec& product, FileCache& files) const;

 private:
  std::optional<Value> matrix_;
  std::array<std::optional<Value>, 2> own_matrices_;  ///< of A and of B
  MatrixEntries entries_ = MatrixEntries::tiles;
  std::optional<Value> sizes_;
  std::array<std::optional<Value>, 3> own_sizes_;  ///< by dimension
};

}  // namespace collsim
