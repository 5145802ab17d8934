#include "libraries/nvshmem/broadcasts.hpp"

#include <span>
#include <utility>

#include "libraries/nvshmem/puts.hpp"

namespace collsim::nvshmem {
namespace {

using Format = Puts::Format;
using Team = std::vector<Rank>;

// Equal teams, each rooted at its first PE, run a k-ary heap. A PE waits for the whole message and unpacks it, then
// passes it on still packed: to its network children, then to the mapped ones in turn.
void ll_tree(Builder& b, Puts& puts, const std::vector<Team>& teams, const Vector& data, int64_t radix,
             const std::string& phase) {
  const int64_t size = std::ssize(teams[0]);
  if (size == 1) return;
  const Vector packed = b.scratch(b.count());
  for (int64_t first = 0, end = 1; first < size; first = end, end = std::min(size, end * radix + 1)) {
    const auto put_to_child = [&](int nth, bool mapped) {
      for (const Team& team : teams)
        for (int64_t v = first; v < end && radix * v + nth + 1 < size; ++v) {
          const Rank child = team[radix * v + nth + 1];
          if (puts.is_mapped(team[v], child) == mapped)
            puts.put(team[v], child, packed(team[v]), packed(child), Format::ll);
        }
    };
    b.round(phase);
    for (const Team& team : teams)
      for (int64_t v = first; v < end; ++v)
        puts.copy(v == 0 ? data(team[v]) : packed(team[v]), v == 0 ? packed(team[v]) : b.output(team[v]), Format::ll);
    const int children = static_cast<int>(std::min(radix, size - 1));
    b.round(phase);
    for (int nth = 0; nth < children; ++nth) put_to_child(nth, false);
    for (int nth = 0; nth < children; ++nth) {
      b.round(phase);
      put_to_child(nth, true);
    }
  }
}

void copy_at_root(Builder& b, Puts& puts, const std::string& phase) {
  b.round(phase);
  puts.copy(b.input(b.root()), b.output(b.root()));
}

// The root's threads take one target each. Unless the network keeps order, they wait for the data before they signal.
// Returns what is still under way.
std::vector<OpId> put_over_network(Builder& b, Puts& puts, const Team& targets, bool ordered) {
  const Rank root = b.root();
  const auto batch = ordered ? targets.size() : static_cast<size_t>(puts.threads());
  std::vector<OpId> sent;
  for (size_t first = 0; first < targets.size(); first += batch) {
    const std::span<const Rank> pes = std::span(targets).subspan(first, std::min(batch, targets.size() - first));
    b.round("put");
    for (const Rank pe : pes)
      sent.push_back(puts.put(root, pe, b.input(root), b.output(pe), ordered ? Format::with_signal : Format::plain));
    if (ordered) break;
    puts.quiet(root, std::exchange(sent, {}));
    b.round("signal");
    for (const Rank pe : pes)
      sent.push_back(puts.put(root, pe, b.input(root)[{}], b.output(pe)[{}], Format::with_signal));
  }
  return sent;
}

Team rotated(Team team, int first) {
  std::rotate(team.begin(), team.begin() + first, team.end());
  return team;
}

}  // namespace

void put_and_barrier(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  const Rank root = b.root();
  std::vector<OpId> sent;
  for (const Rank pe : b.ranks()) {
    if (pe == root) {
      copy_at_root(b, puts, "put");
      continue;
    }
    b.round("put");
    sent.push_back(puts.put(root, pe, b.input(root), b.output(pe), Format::plain));
  }
  puts.quiet(root, sent);
  puts.sync();
}

void hierarchical(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  std::vector<Team> nodes = problem.machine.groups_by(&Slot::node);
  const int per_node = static_cast<int>(nodes[0].size());
  Team leaders;
  for (Team& node : nodes) {
    node = rotated(node, b.root() % per_node);
    leaders.push_back(node[0]);
  }
  const Vector data = [&](Rank pe) { return pe == b.root() ? b.input(pe) : b.output(pe); };
  const int64_t radix = problem.settings.number("radix");
  ll_tree(b, puts, {rotated(leaders, b.root() / per_node)}, data, radix, "between nodes");
  ll_tree(b, puts, nodes, data, radix, "within nodes");
  copy_at_root(b, puts, "copy");
}

void tree(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  const Vector input = [&](Rank pe) { return b.input(pe); };
  ll_tree(b, puts, {rotated(b.ranks(), b.root())}, input, problem.settings.number("radix"), "tree");
  copy_at_root(b, puts, "copy");
}

void flat(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  const Rank root = b.root();
  Team near;
  Team far;
  for (int position = 1; position < b.size(); ++position)
    (puts.is_mapped(root, b.from_root(position)) ? near : far).push_back(b.from_root(position));
  std::vector<OpId> sent = put_over_network(b, puts, far, puts.is_ordered());
  for (const Rank pe : near) {
    b.round("put");
    sent.push_back(puts.put(root, pe, b.input(root), b.output(pe), Format::with_signal));
    // A fence makes the data land before its signal, and holds the root meanwhile.
    b.sequencer().end_step_after(b.job_rank(root), delivered(sent.back()));
  }
  copy_at_root(b, puts, "put");
  puts.quiet(root, sent);
}

}  // namespace collsim::nvshmem
