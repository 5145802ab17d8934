#include "algorithms/packed_trees/packing.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <utility>

#include "core/progress.hpp"

namespace collsim::packed_trees {
namespace {

// One for each pass. A low one spreads the load, and a high one looks only at the busiest links.
constexpr std::array exponents{2, 3, 4, 5, 7, 10, 13, 18, 25, 34, 47, 64};

// Unlike std::pow, it gives the same digits everywhere.
double power(double base, int exponent) {
  double result = 1;
  for (; exponent > 0; exponent /= 2, base *= base)
    if (exponent % 2 == 1) result *= base;
  return result;
}

class TreePacker {
 public:
  TreePacker(const ArcGraph& graph, int trees_per_root)
      : graph_(graph), trees_(static_cast<size_t>(graph.ranks()) * trees_per_root) {}

  TreePacking run() {
    TreePacking best;
    double least = std::numeric_limits<double>::infinity();
    ProgressCounter progress("packing trees", 1.0 * exponents.size() * trees_.size() * graph_.ranks());
    for (const int exponent : exponents) {
      set_prices(exponent);
      for (size_t tree = 0; tree < trees_.size(); ++tree) {
        for (const int arc : trees_[tree]) add_load(arc, -1);
        grow(static_cast<Rank>(tree % graph_.ranks()), trees_[tree]);
        progress.add(graph_.ranks());
      }
      if (longest_busy() >= least) continue;
      least = longest_busy();
      best = {trees_};
      for (ResourceId link = 0; link < loads_.size(); ++link) best.busy.push_back(busy(link, loads_[link]));
    }
    return best;
  }

 private:
  double busy(ResourceId link, int load) const { return load / graph_.rates[link].value(); }

  double longest_busy() const {
    double longest = 0;
    for (ResourceId link = 0; link < loads_.size(); ++link) longest = std::max(longest, busy(link, loads_[link]));
    return longest;
  }

  void set_prices(int exponent) {
    if (loads_.empty()) return;
    constexpr double negligible = 1e-4;  // of the busiest link's price
    exponent_ = exponent;
    reference_ = longest_busy();
    least_price_ = reference_ > 0 ? negligible * exponent / std::ranges::max(loads_) : 1;
    if (reference_ == 0) reference_ = 1 / std::ranges::max(graph_.rates).value();
    for (ResourceId link = 0; link < loads_.size(); ++link) set_price(link);
  }

  // What one more arc would add to the sum of (busy / reference) ^ exponent over all links.
  void set_price(ResourceId link) {
    constexpr double prohibitive = 1e200;  // so that sums of prices stay finite
    const auto cost = [&](int load) { return power(busy(link, load) / reference_, exponent_); };
    const double with_one_more = cost(loads_[link] + 1);
    prices_[link] = with_one_more < prohibitive ? with_one_more - cost(loads_[link]) : prohibitive;
  }

  void add_load(int arc, int change) {
    for (const ResourceId link : graph_.arcs[arc].links) {
      loads_[link] += change;
      set_price(link);
    }
  }

  double price_of(int index) const {
    const TreeArc& arc = graph_.arcs[index];
    double price = least_price_;
    for (const ResourceId link : arc.links) price += prices_[link];
    return price * depth_factors_[arc.parent];
  }

  // Prim's algorithm. A tree's own arcs raise the prices as it grows, so an offer is priced again before it is taken.
  void grow(Rank root, std::vector<int>& tree) {
    constexpr double dearer_by_level = 1.2;
    tree.clear();
    offers_.clear();
    std::ranges::fill(depth_factors_, 0);
    const auto offer = [&](int arc, double price) {
      offers_.emplace_back(price, arc);
      std::ranges::push_heap(offers_, std::greater());
    };
    const auto reach = [&](Rank rank, double depth_factor) {
      depth_factors_[rank] = depth_factor;
      for (const int arc : graph_.leaving[rank])
        if (depth_factors_[graph_.arcs[arc].child] == 0) offer(arc, price_of(arc));
    };
    reach(root, 1);
    while (std::ssize(tree) < graph_.ranks() - 1) {
      std::ranges::pop_heap(offers_, std::greater());
      const auto [offered, index] = offers_.back();
      offers_.pop_back();
      const TreeArc& arc = graph_.arcs[index];
      if (depth_factors_[arc.child] > 0) continue;
      if (const double price = price_of(index); price > offered) {
        offer(index, price);
        continue;
      }
      tree.push_back(index);
      add_load(index, 1);
      reach(arc.child, depth_factors_[arc.parent] * dearer_by_level);
    }
  }

  const ArcGraph& graph_;
  std::vector<std::vector<int>> trees_;
  std::vector<int> loads_ = std::vector<int>(graph_.rates.size());  ///< by link, the arcs that cross it
  std::vector<double> prices_ = std::vector<double>(graph_.rates.size());
  int exponent_ = 0;
  double reference_ = 0;    ///< the longest that a link was busy after the last pass
  double least_price_ = 1;  ///< of an arc, so that depth alone decides among links that have time to spare

  // Of the tree that is growing.
  std::vector<double> depth_factors_ = std::vector<double>(graph_.ranks());  ///< by rank; 0 until it is reached
  std::vector<std::pair<double, int>> offers_;                               ///< a heap of prices and arcs
};

}  // namespace

TreePacking pack_trees(const ArcGraph& graph, int trees_per_root) { return TreePacker(graph, trees_per_root).run(); }

}  // namespace collsim::packed_trees
