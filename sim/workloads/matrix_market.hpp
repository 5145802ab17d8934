#pragma once

#include <utility>
#include <vector>

#include "core/range.hpp"
#include "core/value.hpp"

// Readers of Matrix Market files. Each takes the value that names the file, and throws InputError.
namespace collsim {

/// Where a matrix is not zero.
struct SparseMatrix {
  int rows = 0;
  int columns = 0;
  /// The row and the column of each, from 0. Those that a symmetric file implies are among them, and some may repeat.
  std::vector<std::pair<int, int>> entries;
};

SparseMatrix read_sparse_matrix(const Value& name);

/// One row or one column of whole numbers, each from 1 to `most`.
std::vector<Count> read_size_vector(const Value& name, Count most);

}  // namespace collsim
