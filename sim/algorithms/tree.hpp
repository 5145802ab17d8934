#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim::textbook {

struct Edge {
  Rank parent = 0;
  Rank child = 0;
};

/// A tree over a builder's ranks: its edges by the round in which data crosses them.
using Tree = std::vector<std::vector<Edge>>;

/// How a rank serves its children.
enum class Serving { together, in_turn };

// Each of these leads from the builder's root down.

/// Every other rank is a child of the root, in ascending order.
Tree star(const Builder& b, Serving serving);
/// `fanout` lines of consecutive ranks hang from the root.
Tree chains(const Builder& b, int fanout);
/// Not in heap order: 0 > 1, 2; 1 > 3, 5; 2 > 4, 6.
Tree binary_tree(const Builder& b, Serving serving);
/// A child clears its lowest digit that is not 0, and the farthest comes first. In radix 2: 0 > 4, 2, 1; 4 > 6, 5.
Tree knomial_tree(const Builder& b, int radix, Serving serving);
/// A child clears its highest bit: 0 > 1, 2, 4; 1 > 3, 5.
Tree top_bit_binomial_tree(const Builder& b);
/// Every subtree is a run of ranks under its highest. It leads from the last rank down, whichever the root is.
Tree in_order_tree(const Builder& b);

/// From the leaves up, with the children of one round in the same order, or in the opposite one.
Tree upward(Tree tree);
Tree mirrored(Tree tree);

/// Calls `cross(edge)` for every edge, round by round.
void walk(Builder& b, std::string_view phase, const Tree& tree, const std::function<void(Edge)>& cross);
/// The same for each segment of the vector, one round behind the segment before it.
void walk_in_segments(Builder& b, std::string_view phase, const Tree& tree, const Settings& settings,
                      const std::function<void(Edge, Range)>& cross);

/// The positions, counted from the root, of a rank and all below it in the k-nomial tree of radix 2.
Range binomial_subtree(const Builder& b, Rank rank);

/// The elements that the `segment` setting stands for; all of them if it is 0 or missing.
Count segment_length(const Call& call, const Settings& settings);

/// Gives an algorithm the `segment` parameter.
Algorithm segmented(Algorithm algorithm, Bytes segment = Bytes());

Parameter fanout_parameter();
Parameter radix_parameter();

}  // namespace collsim::textbook
