#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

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

/// The elements along each tile of M, of N and of K. An empty list stands for tiles of one size.
using TileSizes = std::array<std::vector<Count>, 3>;
constexpr std::array dimension_names{"m", "n", "k"};

// Together these keep the bytes of all transfers within 64 bits.
constexpr int max_products = 1 << 25;
constexpr int max_tile_size = 1 << 15;

/// "4x4" and "16x16x16".
std::string to_string(Grid grid);
std::string to_string(Shape shape);

/// The grid that TiledArray chooses, which may leave some ranks idle.
Grid tiledarray_grid(int ranks, Shape tiles);

enum class Owners { blocked, cyclic, round_robin, random };
constexpr auto names_of(Owners /*tag*/) { return std::array{"blocked", "cyclic", "round-robin", "random"}; }

/// Where tiles that are not zero may lie: anywhere, near the diagonal, or in square blocks along it.
enum class TilePattern { random, banded, block };
constexpr auto names_of(TilePattern /*tag*/) { return std::array{"random", "banded", "block"}; }

/// A tile's number: those of A row by row, then those of B.
using Tile = int32_t;

struct Operand {
  Owners owners = Owners::blocked;
  double density = 1;       ///< the chance that a tile of the pattern is not zero
  bool transposed = false;  ///< whether the owners are those of the transposed matrix
  TilePattern pattern = TilePattern::random;
  int width = 1;  ///< in tiles: of a band on each side of the diagonal, or of a block
  /// If set, the only tiles that may not be zero: ascending, and numbered row by row within the operand.
  std::optional<std::vector<Tile>> listed;

  bool may_hold(int row, int column, int columns) const;
};

/// C = A B on tiles. A tile has the same offset in every buffer, and the room of the largest: it starts in its owner's
/// input, and its copies lie in scratch. C(i, j) is summed on grid.at(i, j).
struct Product {
  int ranks = 1;  ///< that own tiles; at least the grid's
  Grid grid;
  Shape tiles;
  Count tile_size = 1;  ///< the elements along one side; if the tiles differ, the most
  Operand a;
  Operand b;
  uint64_t seed = 0;
  TileSizes sizes;

  Tile a_tile(int i, int k) const { return i * tiles.k + k; }
  Tile b_tile(int k, int j) const { return tiles.m * tiles.k + k * tiles.n + j; }
  Tile tile_count() const { return b_tile(tiles.k, 0); }
  /// From one tile's offset to the next.
  Count tile_elements() const { return tile_size * tile_size; }
  Span span(Tile tile, Rank rank, Buffer buffer) const;
  /// Of A(i, k) times B(k, j).
  Flops flops(int i, int j, int k) const;

  struct Position {
    bool in_a = true;
    int row = 0;
    int column = 0;
  };
  Position position(Tile tile) const;
  bool is_zero(Tile tile) const;
  /// The shares of A's tiles and of B's that are not zero, as a mean over all seeds.
  std::array<double, 2> fill() const;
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
    std::optional<TilePattern> pattern;
    std::optional<int> width;
    std::optional<std::vector<Tile>> listed;
  };

  std::optional<Grid> grid;
  std::optional<Shape> tiles;
  Count tile_size = 512;
  TileSizes sizes;
  Operand both;
  OperandSpec a;
  OperandSpec b;

  void declare(Keys& keys);
  /// Sets `tiles`, if the lists of sizes alone give them. Throws InputError, at `written`, if the keys disagree.
  void settle_shape(const Value& written);
  /// `ranks` is at least the size of the grid.
  Call call(int ranks, Bytes element, uint64_t seed) const;
};

/// The value of the `summa` key that describes this product, in YAML.
std::string to_string(const Product& product);

}  // namespace collsim
