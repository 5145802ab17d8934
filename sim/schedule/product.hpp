#pragma once

#include <optional>
#include <string>

#include "schedule/schedule.hpp"

namespace collsim {

/// The ranks that compute a product, row by row.
struct Grid {
  int rows = 1;
  int columns = 1;

  int size() const { return rows * columns; }
  /// The rank that a tile falls to when the grid is laid over a matrix again and again.
  Rank at(int row, int column) const { return row % rows * columns + column % columns; }
};

/// In tiles: A is m x k, B is k x n, and their product is m x n.
struct Shape {
  int m = 16;
  int n = 16;
  int k = 16;
};

/// "4x4" and "16x16x16".
std::string to_string(Grid grid);
std::string to_string(Shape shape);

/// The grid that TiledArray chooses, which may leave some ranks idle.
Grid tiledarray_grid(int ranks, Shape tiles);

enum class Owners { blocked, cyclic, round_robin, random };
constexpr auto names_of(Owners /*tag*/) { return std::array{"blocked", "cyclic", "round-robin", "random"}; }

struct Operand {
  Owners owners = Owners::blocked;
  double density = 1;       ///< the chance that a tile is not zero
  bool transposed = false;  ///< whether the owners are those of the transposed matrix
};

/// A tile's number: those of A row by row, then those of B.
using Tile = int32_t;

/// C = A B on square tiles. A tile has the same offset in every buffer: it starts in its owner's input, and its
/// copies lie in scratch. C(i, j) is summed on grid.at(i, j).
struct Product {
  int ranks = 1;  ///< that own tiles; at least the grid's
  Grid grid;
  Shape tiles;
  Count tile_size = 1;  ///< the elements along one side
  Operand a;
  Operand b;
  uint64_t seed = 0;

  Tile a_tile(int i, int k) const { return i * tiles.k + k; }
  Tile b_tile(int k, int j) const { return tiles.m * tiles.k + k * tiles.n + j; }
  Tile tile_count() const { return b_tile(tiles.k, 0); }
  Count tile_elements() const { return tile_size * tile_size; }
  Span span(Tile tile, Rank rank, Buffer buffer) const {
    return {rank, buffer, tile * tile_elements(), tile_elements()};
  }

  struct Position {
    bool in_a = true;
    int row = 0;
    int column = 0;
  };
  Position position(Tile tile) const;
  bool is_zero(Tile tile) const;
  Rank owner(Tile tile) const;
  /// "A(2, 5)"
  std::string name(Tile tile) const;
};

/// The `summa` keys of a file.
struct ProductSpec {
  struct OperandSpec {
    std::optional<Owners> owners;
    std::optional<double> density;
    bool transposed = false;
  };

  std::optional<Grid> grid;
  Shape tiles;
  Count tile_size = 512;
  Operand both;
  OperandSpec a;
  OperandSpec b;

  void declare(Keys& keys);
  /// `ranks` is at least the size of the grid.
  Call call(int ranks, Bytes element, uint64_t seed) const;
};

/// The value of the `summa` key that describes this product, in YAML.
std::string to_string(const Product& product);

}  // namespace collsim
