#include "schedule/product.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/lengths.hpp"
#include "core/powers.hpp"
#include "core/random.hpp"

namespace collsim {
namespace {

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

Count side_of(const Product& product, size_t dimension, int index) {
  return product.sizes[dimension].empty() ? product.tile_size : product.sizes[dimension][index];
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
    const int reach = std::max(1, floor_log2(ranks));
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

bool Operand::may_hold(int row, int column, int columns) const {
  if (listed && !std::ranges::binary_search(*listed, row * columns + column)) return false;
  if (pattern == TilePattern::banded) return std::abs(row - column) <= width;
  return pattern != TilePattern::block || row / width == column / width;
}

bool Product::is_zero(Tile tile) const {
  const auto [in_a, row, column] = position(tile);
  const Operand& operand = in_a ? a : b;
  return !operand.may_hold(row, column, in_a ? tiles.k : tiles.n) || uniform(mix(seed, 0), tile) >= operand.density;
}

std::array<double, 2> Product::fill() const {
  const auto fill_of = [](const Operand& operand, int rows, int columns) {
    if (operand.pattern == TilePattern::random && !operand.listed) return operand.density;
    double held = 0;
    for (int row = 0; row < rows; ++row)
      for (int column = 0; column < columns; ++column) held += operand.may_hold(row, column, columns) ? 1 : 0;
    return operand.density * held / rows / columns;
  };
  return {fill_of(a, tiles.m, tiles.k), fill_of(b, tiles.k, tiles.n)};
}

Span Product::span(Tile tile, Rank rank, Buffer buffer) const {
  const auto [in_a, row, column] = position(tile);
  return {rank, buffer, tile * tile_elements(),
          side_of(*this, in_a ? 0 : 2, row) * side_of(*this, in_a ? 2 : 1, column)};
}

Flops Product::flops(int i, int j, int k) const {
  return Flops(2 * static_cast<double>(side_of(*this, 0, i) * side_of(*this, 1, j) * side_of(*this, 2, k)));
}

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
  const Type<TilePattern> pattern = as::choice<TilePattern>("pattern");
  const Type<int> width = as::integer(0, max_products);
  const Type<Count> side{"a number of elements", as::integer(1, max_tile_size).parse};
  keys.add("summa.grid", grid, Type<Grid>{"rows x columns", parse_grid},
           "The grid of ranks; by default the one that TiledArray would choose");
  keys.add("summa.tiles", tiles, Type<Shape>{"M x N x K", parse_shape}, "A has M x K tiles, and B has K x N");
  keys.add("summa.tile_size", tile_size, as::integer(1, max_tile_size), "The elements along one side of a tile");
  for (size_t dimension = 0; dimension < sizes.size(); ++dimension)
    keys.add(std::string("summa.tile_sizes.") + dimension_names[dimension], sizes[dimension], as::list_of(side),
             "The elements along each tile of that dimension");
  keys.add("summa.owners", both.owners, owners, "Where the tiles lie before the product");
  keys.add("summa.density", both.density, as::fraction(), "The chance that a tile of the pattern is not zero");
  keys.add("summa.pattern", both.pattern, pattern, "Where tiles that are not zero may lie");
  keys.add("summa.width", both.width, width, "In tiles: of a band on each side of the diagonal, or of a block");
  for (const auto& [prefix, operand] : {std::pair<std::string, OperandSpec*>("summa.a.", &a), {"summa.b.", &b}}) {
    keys.add(prefix + "owners", operand->owners, owners, "Overrides that key of summa for this operand");
    keys.add(prefix + "density", operand->density, as::fraction(), "Overrides that key of summa for this operand");
    keys.add(prefix + "pattern", operand->pattern, pattern, "Overrides that key of summa for this operand");
    keys.add(prefix + "width", operand->width, width, "Overrides that key of summa for this operand");
    keys.add(prefix + "nonzero", operand->listed, as::list_of(as::integer(0, max_products - 1)),
             "The only tiles that may not be zero, numbered row by row from 0");
    keys.add(prefix + "transposed", operand->transposed, as::flag(), "Whether it is stored as its transpose");
  }
}

void ProductSpec::settle_shape(const Value& written) {
  const auto fail = [&](const std::string& key, const std::string& cause) {
    (written.find(key) ? *written.find(key) : written).fail(cause);
  };
  Shape shape = tiles.value_or(Shape());
  const std::array counts{&shape.m, &shape.n, &shape.k};
  for (size_t dimension = 0; dimension < sizes.size(); ++dimension) {
    const auto listed = static_cast<int>(sizes[dimension].size());
    if (tiles && listed > 0 && listed != *counts[dimension])
      fail("summa.tiles", fmt::format("the tiles are {}, but {} has {} sizes; leave out 'summa.tiles'",
                                      to_string(shape), dimension_names[dimension], listed));
    if (listed > 0) *counts[dimension] = listed;
  }
  if (1.0 * shape.m * shape.n * shape.k > max_products)
    fail("summa", fmt::format("{} tiles multiply to more than {}; use larger ones", to_string(shape), max_products));
  tiles = shape;

  for (const auto& [key, own, count] :
       {std::tuple("summa.a", &a, shape.m * shape.k), std::tuple("summa.b", &b, shape.k * shape.n)}) {
    if (own->pattern.value_or(both.pattern) == TilePattern::block && own->width.value_or(both.width) == 0)
      fail(own->width ? key + std::string(".width") : "summa.width", "a block is at least 1 tile wide");
    if (own->width && own->pattern.value_or(both.pattern) == TilePattern::random && !written.find("summa.pattern"))
      fail(key + std::string(".width"), "'width' needs 'pattern: banded' or 'pattern: block'");
    if (!own->listed || own->listed->empty()) continue;
    std::ranges::sort(*own->listed);
    if (own->listed->back() >= count)
      fail(key + std::string(".nonzero"),
           fmt::format("there is no tile {}; the operand has 0 to {}", own->listed->back(), count - 1));
  }
  if (written.find("summa.width") && !written.find("summa.pattern") && !a.pattern && !b.pattern)
    fail("summa.width", "'width' needs 'pattern: banded' or 'pattern: block'");
}

Call ProductSpec::call(int ranks, Bytes element, uint64_t seed) const {
  const auto operand = [&](const OperandSpec& own) {
    return Operand{own.owners.value_or(both.owners),   own.density.value_or(both.density), own.transposed,
                   own.pattern.value_or(both.pattern), own.width.value_or(both.width),     own.listed};
  };
  const Shape shape = tiles.value_or(Shape());
  const auto product = std::make_shared<Product>(Product{ranks, grid ? *grid : tiledarray_grid(ranks, shape), shape,
                                                         tile_size, operand(a), operand(b), seed, sizes});
  if (std::ranges::any_of(sizes, [](const std::vector<Count>& listed) { return !listed.empty(); })) {
    const std::array counts{shape.m, shape.n, shape.k};
    product->tile_size = 0;
    for (size_t dimension = 0; dimension < sizes.size(); ++dimension) {
      product->sizes[dimension].resize(counts[dimension], tile_size);
      product->tile_size = std::max(product->tile_size, std::ranges::max(product->sizes[dimension]));
    }
  }
  return {.collective = Collective::summa,
          .ranks = ranks,
          .count = product->tile_count() * product->tile_elements(),
          .element = element,
          .product = product};
}

std::string to_string(const Product& product) {
  const auto operand = [](const Operand& own) {
    std::string more;
    if (own.pattern != TilePattern::random)
      more = fmt::format(", pattern: {}, width: {}", name_of(own.pattern), own.width);
    if (own.listed) more += fmt::format(", nonzero: [{}]", fmt::join(*own.listed, ", "));
    return fmt::format("{{owners: {}, density: {}, transposed: {}{}}}", name_of(own.owners), own.density,
                       own.transposed, more);
  };
  std::string sizes;
  for (size_t dimension = 0; dimension < product.sizes.size(); ++dimension)
    if (!product.sizes[dimension].empty())
      sizes +=
          fmt::format(", tile_sizes.{}: [{}]", dimension_names[dimension], fmt::join(product.sizes[dimension], ", "));
  return fmt::format("{{grid: {}, tiles: {}, tile_size: {}{}, a: {}, b: {}}}", to_string(product.grid),
                     to_string(product.tiles), product.tile_size, sizes, operand(product.a), operand(product.b));
}

}  // namespace collsim
