#include "algorithms/tree.hpp"

#include <bit>

namespace collsim::textbook {
namespace {

// Beyond this a schedule takes gigabytes, which a slip in the unit should not cost.
constexpr Count most_segments = 20'000'000;

// Takes edges in the order in which they are served, a rank's own before its children's.
class TreeBuilder {
 public:
  TreeBuilder(const Builder& b, Serving serving) : b_(b), serving_(serving), next_round_(b.size()) {}

  void link_ranks(Rank parent, Rank child) {
    const size_t round = next_round_[parent];
    if (round == tree_.size()) tree_.emplace_back();
    tree_[round].push_back({parent, child});
    next_round_[child] = round + 1;
    if (serving_ == Serving::in_turn) ++next_round_[parent];
  }

  /// By positions, counted from the root. A child past the last rank does not exist.
  void link(int64_t parent, int64_t child) {
    if (child < b_.size()) link_ranks(b_.from_root(static_cast<int>(parent)), b_.from_root(static_cast<int>(child)));
  }

  Tree take() { return std::move(tree_); }

 private:
  const Builder& b_;
  Serving serving_;
  std::vector<size_t> next_round_;
  Tree tree_;
};

int top_bit(int number) { return static_cast<int>(std::bit_floor(static_cast<unsigned>(number))); }

void link_in_order(TreeBuilder& tree, Rank first, int count) {
  const Rank head = first + count - 1;
  const int lower = count / 2;
  if (count > 2) {
    tree.link_ranks(head, head - 1);
    link_in_order(tree, first + lower, count - lower - 1);
  }
  if (count > 1) {
    tree.link_ranks(head, first + lower - 1);
    link_in_order(tree, first, lower);
  }
}

}  // namespace

Tree star(const Builder& b, Serving serving) {
  TreeBuilder tree(b, serving);
  for (const Rank r : b.ranks())
    if (r != b.root()) tree.link_ranks(b.root(), r);
  return tree.take();
}

Tree chains(const Builder& b, int fanout) {
  TreeBuilder tree(b, Serving::together);
  const Blocks lines = split_evenly(b.size() - 1, fanout);
  for (int line = 0; line < fanout; ++line)
    for (Count v = lines[line].begin; v < lines[line].end; ++v) tree.link(v == lines[line].begin ? 0 : v, v + 1);
  return tree.take();
}

Tree binary_tree(const Builder& b, Serving serving) {
  TreeBuilder tree(b, serving);
  for (int v = 0; v < b.size(); ++v)
    for (const int nth : {1, 2}) tree.link(v, v + nth * top_bit(v + 1));
  return tree.take();
}

Tree knomial_tree(const Builder& b, int radix, Serving serving) {
  TreeBuilder tree(b, serving);
  int64_t stride = 1;
  while (stride * radix < b.size()) stride *= radix;
  for (; stride > 0; stride /= radix)
    for (int64_t v = 0; v < b.size(); v += stride * radix)
      for (int digit = 1; digit < radix; ++digit) tree.link(v, v + digit * stride);
  return tree.take();
}

Tree top_bit_binomial_tree(const Builder& b) {
  TreeBuilder tree(b, Serving::together);
  for (int v = 1; v < b.size(); ++v) tree.link(v - top_bit(v), v);
  return tree.take();
}

Tree in_order_tree(const Builder& b) {
  TreeBuilder tree(b, Serving::together);
  link_in_order(tree, 0, b.size());
  return tree.take();
}

Tree upward(Tree tree) {
  std::ranges::reverse(tree);
  return tree;
}

Tree mirrored(Tree tree) {
  for (std::vector<Edge>& round : tree) std::ranges::reverse(round);
  return upward(std::move(tree));
}

void walk(Builder& b, std::string_view phase, const Tree& tree, const std::function<void(Edge)>& cross) {
  walk_in_segments(b, phase, tree, {}, [&](Edge edge, Range /*whole*/) { cross(edge); });
}

void walk_in_segments(Builder& b, std::string_view phase, const Tree& tree, const Settings& settings,
                      const std::function<void(Edge, Range)>& cross) {
  if (tree.empty()) return;
  const Count length = segment_length(b.call(), settings);
  const Count segments = std::max<Count>(1, ceil_div(b.count(), length));
  const Count depth = std::ssize(tree);
  for (Count round = 0; round < depth + segments - 1; ++round) {
    b.round(phase);
    for (Count segment = std::max<Count>(0, round - depth + 1); segment <= std::min(round, segments - 1); ++segment)
      for (const Edge edge : tree[round - segment])
        cross(edge, {segment * length, std::min(b.count(), (segment + 1) * length)});
  }
}

Range binomial_subtree(const Builder& b, Rank rank) {
  const int v = b.position_of(rank);
  return {v, v == 0 ? b.size() : std::min(b.size(), v + (v & -v))};
}

// Rounded to the nearest whole element; a size below one is ignored.
Count segment_length(const Call& call, const Settings& settings) {
  const Bytes size(settings.contains("segment") ? settings.number("segment") : 0);
  if (size < call.element || size >= call.element * call.count) return std::max<Count>(1, call.count);
  return (size + (call.element - 1_B) / 2) / call.element;
}

Algorithm segmented(Algorithm algorithm, Bytes segment) {
  algorithm.parameters.push_back(Parameter::size("segment", segment, "the bytes of one message; 0 for all at once"));
  Condition& limit = algorithm.conditions.emplace_back();
  limit.text = "at most 20 million segments over all ranks; use a larger segment";
  limit.holds = [](const Problem& problem) {
    const Call& call = problem.call;
    return call.count / segment_length(call, problem.settings) <= most_segments / call.ranks;
  };
  return algorithm;
}

Parameter fanout_parameter() { return Parameter::integer("fanout", 1, 1024, 4, "the number of chains"); }

Parameter radix_parameter() { return Parameter::integer("radix", 2, 1024, 4, "the base of the tree's digits"); }

}  // namespace collsim::textbook
