#include "algorithms/summa/summa.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "algorithms/summa/window.hpp"
#include "schedule/limits.hpp"
#include "schedule/product.hpp"

namespace collsim {
namespace {

using summa::Window;

/// How a tile gets from its owner into its broadcast.
enum class Routing { pull, join, rotated_join, push };

// Whom position v of a broadcast among `size` sends to, in order. Children stand after their parent.
std::vector<int> children(const std::string& tree, int v, int size) {
  std::vector<int> below;
  if (tree == "binary") below = {2 * v + 2, 2 * v + 1};
  if (tree == "chain") below = {v + 1};
  if (tree == "linear" && v == 0)
    for (int child = 1; child < size; ++child) below.push_back(child);
  if (tree == "binomial")
    for (int reach = v > 0 ? v & -v : static_cast<int>(std::bit_ceil(static_cast<unsigned>(size))); reach > 1;)
      below.push_back(v + (reach /= 2));
  std::erase_if(below, [&](int child) { return child >= size; });
  return below;
}

class Summa {
 public:
  Summa(Schedule& schedule, const Settings& settings, Routing routing)
      : schedule_(schedule),
        product_(*schedule.call.product),
        routing_(routing),
        tree_(settings.word("tree")),
        is_sparse_(std::ranges::min(product_.fill()) < 1),
        last_product_(product_.tiles.m * product_.tiles.n) {
    schedule.scratch_count = schedule.call.count;
    for (Rank rank = 0; rank < product_.ranks; ++rank)
      windows_.emplace_back(rank, static_cast<int>(settings.number("depth")));
  }

  // Column k of A goes along the grid's rows, and row k of B along its columns, to the ranks that have a tile of the
  // other operand to multiply it with.
  void step(int k) {
    begin_round(k + 1);
    std::vector<int> rows;
    std::vector<int> columns;
    for (int i = 0; i < product_.tiles.m; ++i)
      if (!product_.is_zero(product_.a_tile(i, k))) rows.push_back(i);
    for (int j = 0; j < product_.tiles.n; ++j)
      if (!product_.is_zero(product_.b_tile(k, j))) columns.push_back(j);
    if (rows.empty() || columns.empty()) return;

    const Grid grid = product_.grid;
    arrivals_.clear();
    for (const int i : rows) {
      std::set<Rank> row;
      for (const int j : columns) row.insert(grid.at(i, j));
      distribute(product_.a_tile(i, k), grid.at(i, k), row);
    }
    for (const int j : columns) {
      std::set<Rank> column;
      for (const int i : rows) column.insert(grid.at(i, j));
      distribute(product_.b_tile(k, j), grid.at(k, j), column);
    }
    for (const int i : rows)
      for (const int j : columns) multiply(i, j, k);
    for (Window& window : windows_) window.end_step();
  }

 private:
  void begin_round(int round) {
    round_ = round;
    requesting_ = traits("request");
    hopping_ = traits(extra_hop_phase);
    broadcasting_ = traits("broadcast");
    schedule_.phase_named("multiply");
    multiplying_.clear();
  }

  uint32_t traits(std::string_view phase, Flops flops = {}) {
    return schedule_.add(Traits{.phase = schedule_.phase_named(phase), .round = round_, .flops = flops});
  }

  void distribute(Tile tile, Rank phase_owner, std::set<Rank> group) {
    const Rank owner = product_.owner(tile);
    group.insert(phase_owner);
    if (routing_ == Routing::join || routing_ == Routing::rotated_join) group.insert(owner);
    const Rank root = routing_ != Routing::pull && group.contains(owner) ? owner : phase_owner;
    if (root != owner) hop(tile, owner, root);

    std::vector<Rank> order(group.begin(), group.end());
    std::rotate(order.begin(), std::ranges::find(order, routing_ == Routing::rotated_join ? phase_owner : root),
                order.end());
    // The phase owner moves on with each step, and with it the ranks that forward behind a root that does not.
    const auto first = std::ranges::find(order, root);
    std::rotate(order.begin(), first, first + 1);
    for (int v = 0; v < std::ssize(order); ++v)
      for (const int child : children(tree_, v, static_cast<int>(order.size()))) {
        const OpId op = send(tile, order[v], order[child], broadcasting_);
        // In a sparse product a rank learns a step's group only when it gets there.
        if (v == 0 || is_sparse_) windows_[order[v]].hold_until_start(schedule_, op);
      }
  }

  void hop(Tile tile, Rank owner, Rank phase_owner) {
    if (routing_ == Routing::push)
      return windows_[owner].hold_until_fetch(schedule_, send(tile, owner, phase_owner, hopping_));
    const OpId request = add(Operation::copy({phase_owner, Buffer::scratch}, {owner, Buffer::scratch}), requesting_);
    windows_[phase_owner].hold_until_fetch(schedule_, request);
    schedule_.require(delivered(request), {send(tile, owner, phase_owner, hopping_), Step::send});
  }

  OpId send(Tile tile, Rank from, Rank to, uint32_t traits) {
    const OpId op = add(Operation::copy(copy_on(from, tile), product_.span(tile, to, Buffer::scratch)), traits);
    await(tile, from, op);
    arrivals_[{tile, to}] = op;
    return op;
  }

  void multiply(int i, int j, int k) {
    const Rank rank = product_.grid.at(i, j);
    const Tile a = product_.a_tile(i, k);
    const Tile b = product_.b_tile(k, j);
    Operation operation = Operation::reduce(copy_on(rank, a), copy_on(rank, b), copy_on(rank, a));
    operation.action = Action::compute;
    operation.target_buffer = Buffer::scratch;
    const auto [shared, is_new] = multiplying_.try_emplace(product_.flops(i, j, k));
    if (is_new) shared->second = traits("multiply", shared->first);
    const OpId op = add(operation, shared->second);
    await(a, rank, op);
    await(b, rank, op);
    std::optional<OpId>& last = last_product_[i * product_.tiles.n + j];
    if (last) schedule_.require(delivered(*last), {op, Step::send});
    last = op;
    windows_[rank].add_product(op);
  }

  Span copy_on(Rank rank, Tile tile) const {
    return product_.span(tile, rank, arrivals_.contains({tile, rank}) ? Buffer::scratch : Buffer::input);
  }

  void await(Tile tile, Rank rank, OpId op) {
    if (const auto arrival = arrivals_.find({tile, rank}); arrival != arrivals_.end())
      schedule_.require(delivered(arrival->second), {op, Step::send});
  }

  OpId add(Operation operation, uint32_t traits) {
    operation.traits = traits;
    return schedule_.add(operation);
  }

  Schedule& schedule_;
  const Product& product_;
  Routing routing_;
  std::string tree_;
  bool is_sparse_;
  std::vector<Window> windows_;                     ///< by rank
  std::vector<std::optional<OpId>> last_product_;   ///< by tile of C, whose sum grows one product at a time
  std::map<std::pair<Tile, Rank>, OpId> arrivals_;  ///< of this step's tiles
  uint32_t requesting_ = 0;
  uint32_t hopping_ = 0;
  uint32_t broadcasting_ = 0;
  std::map<Flops, uint32_t> multiplying_;
  int round_ = 0;
};

// Sparse steps hold less work each, so TiledArray keeps more of them in flight.
int64_t tiledarray_depth(const Product& product) {
  const auto [in_a, in_b] = product.fill();
  const double filled = std::max(0.1, in_a) * std::max(0.1, in_b);
  const int dense = std::max(2, std::min(product.grid.rows, product.grid.columns));
  return std::min<int64_t>(product.tiles.k, std::llround(dense * (1 - 1.35638 * std::log2(filled))));
}

// The products and the broadcasts that the densities lead one to expect. A step's four traits count as operations.
double expected_operations(const Product& product) {
  const auto receivers = [](int ranks, int tiles, double density) {
    const double used = std::min(ranks, tiles);
    return std::max(0.0, used * (1 - std::pow(1 - density, tiles / used)) - 1);
  };
  const auto [m, n, k] = product.tiles;
  const auto [in_a, in_b] = product.fill();
  const double of_a = m * in_a;
  const double of_b = n * in_b;
  return k * (4 + of_a * of_b + of_a * receivers(product.grid.columns, n, in_b) +
              of_b * receivers(product.grid.rows, m, in_a));
}

// Arrays that grow by doubling would take up to twice the addresses, which count under `ulimit -v`.
void complete(Problem& problem) {
  // A call that describes no product gets a small one, so that every entry of the registry takes a plain call.
  if (!problem.call.product)
    problem.call =
        ProductSpec{.tiles = Shape{3, 3, 3}, .tile_size = 1}.call(problem.call.ranks, problem.call.element, 0);
  problem.settings.try_emplace("depth", tiledarray_depth(*problem.call.product));
}

Algorithm entry(const std::string& name, Routing routing, const std::string& description, const std::string& cost) {
  return {.name = name,
          .collective = Collective::summa,
          .description = description,
          .parameters = {Parameter::one_of("tree", {"binary", "binomial", "linear", "chain"}, "binary",
                                           "The shape of each tile's broadcast; MADNESS's is binary"),
                         Parameter::integer("depth", 1, 1 << 25, 2,
                                            "The steps that a rank has in flight; TiledArray's rule raises the "
                                            "default for large grids and sparse operands")},
          .cost = {cost},
          .build =
              [routing](Builder& b, const Problem& problem) {
                require_operations_fit(expected_operations(*problem.call.product), Collective::summa);
                Summa summa(b.schedule(), problem.settings, routing);
                for (int k = 0; k < problem.call.product->tiles.k; ++k) summa.step(k);
              },
          .complete = complete,
          .how_to_shrink =
              [](const Plan& /*plan*/) {
                return "use fewer and larger tiles: lower summa.tiles, and raise summa.tile_size to keep the matrices' "
                       "size";
              }};
}

}  // namespace

std::vector<Algorithm> summa_algorithms() {
  const std::string least = "g-1 transfers a tile in a group of g, and one more if its owner is outside";
  return {
      entry("pull", Routing::pull, "The phase owner asks for each tile and broadcasts it, as in TiledArray",
            "g-1 transfers a tile in a group of g, and one more unless the phase owner has it"),
      entry("join", Routing::join, "A tile's owner joins its group and is the root", least),
      entry("rotated-join", Routing::rotated_join,
            "The same, and the others follow it from the phase owner on, so that they take turns to forward", least),
      entry("push", Routing::push, "An owner in the group is the root; one outside sends to the phase owner unasked",
            least)};
}

}  // namespace collsim
