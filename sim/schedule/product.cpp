#include "schedule/product.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "core/lengths.hpp"
#include "core/random.hpp"

namespace collsim {
namespace {

// Together these keep the bytes of all transfers within 64 bits.
constexpr int max_products = 1 << 25;
constexpr int max_tile_size = 1 << 15;

Grid parse_grid(const Value& value) {
  const std::vector<int> sides = parse_lengths(value, 2, 2, max_ranks, "rows x columns, such as 4x4");
  return {sides[0], sides[1]};
}

Shape parse_shape(const Value& value) {
  const std::vector<int> sides = parse_lengths(value, 3, 3, max_products, "M x N x K, such as 16x16x16");
  return {sides[0], sides[1], sides[2]};
}

// Newton's method, stopped as early as TiledArray stops it.
int balanced_rows(double p, double m, double n) {
  double x = std::sqrt(p);
  for (int step = 0; step < 21; ++step) {
    const double change = (n * (2 * x - 1) * x * x * x + p * m * (x - 2 * p)) / (n * (8 * x - 3) * x * x + p * m);
    x -= change;
    if (std::abs(change) <= 0.1) break;
  }
  return static_cast<int>(std::lround(x));
}

// The first `tiles % ranks` ranks own one tile more.
Rank blocked_owner(Tile tile, int tiles, int ranks) {
  const int fewer = tiles / ranks;
  const int longer_runs = tiles % ranks;
  return tile < longer_runs * (fewer + 1) ? tile / (fewer + 1) : (tile - longer_runs) / fewer;
}

}  // namespace

std::string to_string(Grid grid) { return fmt::format("{}x{}", grid.rows, grid.columns); }
std::string to_string(Shape shape) { return fmt::format("{}x{}x{}", shape.m, shape.n, shape.k); }

Grid tiledarray_grid(int ranks, Shape tiles) {
  if (tiles.m * tiles.n <= ranks) return {tiles.m, tiles.n};
  const auto least = static_cast<int>(ceil_div(ranks, tiles.n));
  const int most = std::min(ranks, tiles.m);
  const int balanced = std::clamp(balanced_rows(ranks, tiles.m, tiles.n), least, most);
  int rows = balanced;
  if (least < balanced && balanced < most) {
    const int reach = std::max(1, static_cast<int>(std::bit_width(static_cast<unsigned>(ranks))) - 1);
    const auto waste = [&](int candidate) { return std::pair(ranks % candidate, std::abs(candidate - balanced)); };
    for (int other = std::max(least, balanced - reach); other <= std::min(most, balanced + reach); ++other)
      if (waste(other) <= waste(rows)) rows = other;
  }
  return {rows, ranks / rows};
}

Product::Position Product::position(Tile tile) const {
  const Tile in_b = tile - b_tile(0, 0);
  return in_b < 0 ? Position{true, tile / tiles.k, tile % tiles.k} : Position{false, in_b / tiles.n, in_b % tiles.n};
}

bool Product::is_zero(Tile tile) const { return uniform(mix(seed, 0), tile) >= (tile < b_tile(0, 0) ? a : b).density; }

Rank Product::owner(Tile tile) const {
  auto [in_a, row, column] = position(tile);
  const Operand& operand = in_a ? a : b;
  int rows = in_a ? tiles.m : tiles.k;
  int columns = in_a ? tiles.k : tiles.n;
  if (operand.transposed) {
    std::swap(row, column);
    std::swap(rows, columns);
  }
  switch (operand.owners) {
    case Owners::blocked: return blocked_owner(row * columns + column, rows * columns, ranks);
    case Owners::cyclic: return grid.at(row, column);
    case Owners::round_robin: return (row * columns + column) % ranks;
    default: return static_cast<Rank>(mix(mix(seed, 1), tile) % ranks);
  }
}

std::string Product::name(Tile tile) const {
  const Position at = position(tile);
  return fmt::format("{}({}, {})", at.in_a ? 'A' : 'B', at.row, at.column);
}

void ProductSpec::declare(Keys& keys) {
  const Type<Owners> owners = as::choice<Owners>("owner map");
  keys.add("summa.grid", grid, Type<Grid>{"rows x columns", parse_grid}, "By default TiledArray's choice");
  keys.add("summa.tiles", tiles, Type<Shape>{"M x N x K", parse_shape}, "A has M x K tiles, and B has K x N");
  keys.add("summa.tile_size", tile_size, as::integer(1, max_tile_size), "The elements along one side of a tile");
  keys.add("summa.owners", both.owners, owners, "Where the tiles lie before the product");
  keys.add("summa.density", both.density, as::fraction(), "The chance that a tile is not zero");
  for (const auto& [prefix, operand] : {std::pair<std::string, OperandSpec*>("summa.a.", &a), {"summa.b.", &b}}) {
    keys.add(prefix + "owners", operand->owners, owners, "For this operand alone");
    keys.add(prefix + "density", operand->density, as::fraction(), "For this operand alone");
    keys.add(prefix + "transposed", operand->transposed, as::flag(), "Whether it is stored as its transpose");
  }
}

Call ProductSpec::call(int ranks, Bytes element, uint64_t seed) const {
  const auto operand = [&](const OperandSpec& own) {
    return Operand{own.owners.value_or(both.owners), own.density.value_or(both.density), own.transposed};
  };
  const auto product = std::make_shared<Product>(
      Product{ranks, grid ? *grid : tiledarray_grid(ranks, tiles), tiles, tile_size, operand(a), operand(b), seed});
  return {.collective = Collective::summa,
          .ranks = ranks,
          .count = product->tile_count() * product->tile_elements(),
          .element = element,
          .product = product};
}

std::string to_string(const Product& product) {
  const auto operand = [](const Operand& own) {
    return fmt::format("{{owners: {}, density: {}, transposed: {}}}", name_of(own.owners), own.density, own.transposed);
  };
  return fmt::format("{{grid: {}, tiles: {}, tile_size: {}, a: {}, b: {}}}", to_string(product.grid),
                     to_string(product.tiles), product.tile_size, operand(product.a), operand(product.b));
}

}  // namespace collsim
