#include "workloads/product_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "workloads/matrix_market.hpp"

namespace collsim {
namespace {

// How the rows or the columns of a file fall into the tiles of one dimension.
class Tiling {
 public:
  // Where the dimension has no sizes yet, the file's length gives them.
  Tiling(ProductSpec& product, size_t dimension, int length, MatrixEntries entries, const Value& file) {
    std::vector<Count>& sizes = product.sizes[dimension];
    const bool has_tiles = entries == MatrixEntries::tiles;
    if (sizes.empty()) {
      const Count tiles = has_tiles ? length : ceil_div(length, product.tile_size);
      if (tiles > max_products) file.fail(fmt::format("'{}' makes too many tiles; {}", file.text, remedy(entries)));
      sizes.assign(tiles, product.tile_size);
      if (!has_tiles) sizes.back() = length - (tiles - 1) * product.tile_size;
    }
    if (!has_tiles) std::inclusive_scan(sizes.begin(), sizes.end(), std::back_inserter(ends_));
    if (const Count expected = has_tiles ? std::ssize(sizes) : ends_.back(); expected != length)
      file.fail(fmt::format("'{}' has {} {} along {}, where the tiles' sizes or the other operand have {}", file.text,
                            length, name_of(entries), dimension_names[dimension], expected));
    tiles_ = static_cast<int>(sizes.size());
  }

  static const char* remedy(MatrixEntries entries) {
    return entries == MatrixEntries::tiles ? "if its entries are elements, add summa.entries=elements"
                                           : "raise summa.tile_size";
  }

  int tiles() const { return tiles_; }
  int tile_of(int index) const {
    return ends_.empty() ? index : static_cast<int>(std::ranges::upper_bound(ends_, index) - ends_.begin());
  }

 private:
  int tiles_ = 0;
  std::vector<Count> ends_;  ///< of each tile's elements; empty if an entry is a tile
};

// The file of a transposed operand holds it as it is stored.
void apply_matrix(ProductSpec& product, bool is_a, const Value& file, const SparseMatrix& matrix,
                  MatrixEntries entries) {
  ProductSpec::OperandSpec& operand = is_a ? product.a : product.b;
  if (operand.listed) file.fail("a file and 'nonzero' both say which tiles are zero; give one of them");
  const bool flips = operand.transposed;
  const Tiling rows(product, is_a ? 0 : 2, flips ? matrix.columns : matrix.rows, entries, file);
  const Tiling columns(product, is_a ? 2 : 1, flips ? matrix.rows : matrix.columns, entries, file);
  double products = 1;
  for (const std::vector<Count>& sizes : product.sizes)
    products *= static_cast<double>(std::max<size_t>(1, sizes.size()));
  if (products > max_products)
    file.fail(fmt::format("'{}' makes {} x {} tiles, and M x N x K may be at most {}; {}", file.text, rows.tiles(),
                          columns.tiles(), max_products, Tiling::remedy(entries)));

  std::vector<bool> holds(static_cast<size_t>(rows.tiles()) * columns.tiles());
  for (auto [row, column] : matrix.entries) {
    if (flips) std::swap(row, column);
    holds[rows.tile_of(row) * columns.tiles() + columns.tile_of(column)] = true;
  }
  operand.listed.emplace();
  for (Tile tile = 0; tile < std::ssize(holds); ++tile)
    if (holds[tile]) operand.listed->push_back(tile);
}

}  // namespace

void ProductFiles::declare(Keys& keys) {
  const auto name_of_file = [](const Value& name) { return Value::scalar(parse_text(name), name.where); };
  const Type<Value> file{"a Matrix Market file", name_of_file};
  keys.add("summa.file", matrix_, file, "Which tiles of A and of B are not zero");
  keys.add("summa.a.file", own_matrices_[0], file, "Overrides that key of summa for this operand");
  keys.add("summa.b.file", own_matrices_[1], file, "Overrides that key of summa for this operand");
  keys.add("summa.entries", entries_, as::choice<MatrixEntries>("kind of entry"),
           "Whether an entry of a Matrix Market file is a tile or an element");
  keys.add("summa.tile_sizes.file", sizes_, file, "The elements along each tile, for every dimension");
  for (size_t dimension = 0; dimension < own_sizes_.size(); ++dimension)
    keys.add(fmt::format("summa.tile_sizes.{}_file", dimension_names[dimension]), own_sizes_[dimension], file,
             "Overrides tile_sizes.file for this dimension");
}

void ProductFiles::apply_to(ProductSpec& product, FileCache& files) const {
  for (size_t dimension = 0; dimension < own_sizes_.size(); ++dimension) {
    std::vector<Count>& sizes = product.sizes[dimension];
    const std::optional<Value>& own = own_sizes_[dimension];
    if (own && !sizes.empty()) own->fail("a file and a list both give this dimension's sizes; give one of them");
    if (sizes.empty() && (own || sizes_)) sizes = read_size_vector(own ? *own : *sizes_, max_tile_size);
  }
  for (const bool is_a : {true, false})
    if (const std::optional<Value>& file = own_matrices_[is_a ? 0 : 1] ? own_matrices_[is_a ? 0 : 1] : matrix_)
      apply_matrix(product, is_a, *file, *files.matrix(*file), entries_);
}

}  // namespace collsim
