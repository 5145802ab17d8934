#include "algorithms/packed_trees/timetable.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <unordered_map>
#include <utility>

namespace collsim::packed_trees {
namespace {

class TransferOrderer {
 public:
  TransferOrderer(const ArcGraph& graph, const TreePacking& packing, int slices, Collective collective)
      : graph_(graph), packing_(packing), slices_(slices) {
    for (int tree = 0; tree < std::ssize(packing.trees); ++tree) add_hops(tree, collective);
    missing_.reserve(hops_.size() * slices);
    for (const Hop& hop : hops_) missing_.insert(missing_.end(), slices, hop.feeds);
  }

  Timetable run() {
    for (size_t transfer = 0; transfer < missing_.size(); ++transfer)
      if (missing_[transfer] == 0) make_ready(transfer);
    for (double now = 0;;) {
      for (const int connection : std::exchange(woken_, {})) start_next(connection, now);
      if (running_.empty()) return std::move(table_);
      for (now = running_.top().first; !running_.empty() && running_.top().first == now; running_.pop())
        finish(running_.top().second);
    }
  }

 private:
  // One direction of one arc of one tree. Transfer number `hop * slices + slice` takes a slice over it.
  struct Hop {
    int tree = 0;
    int connection = 0;
    bool is_sum = false;
    int feeds = 0;  ///< the hops that must have brought a slice before this one sends it
    int ahead = 0;  ///< the most hops that follow it in a row
    std::vector<int> next;
  };
  struct Server {
    double busy = 0;  ///< for all of its transfers
    bool is_sending = false;
    std::priority_queue<std::pair<int, int64_t>> ready;  ///< how urgent, and the negative of its number
  };

  int add_hop(int tree, const TreeArc& arc, bool is_sum) {
    const Connection ends{is_sum ? arc.child : arc.parent, is_sum ? arc.parent : arc.child};
    const auto [entry, is_new] = numbers_.try_emplace(ends.from * graph_.ranks() + ends.to, servers_.size());
    if (is_new) {
      table_.connections.push_back(ends);
      Server& server = servers_.emplace_back();
      for (const ResourceId link : arc.links) server.busy = std::max(server.busy, packing_.busy[link]);
    }
    table_.connections[entry->second].transfers += slices_;
    hops_.push_back({tree, entry->second, is_sum});
    return static_cast<int>(hops_.size()) - 1;
  }

  // Sums go up from the leaves, and then blocks go down, so each hop is added after those that feed it.
  void add_hops(int tree, Collective collective) {
    const std::vector<int>& arcs = packing_.trees[tree];
    const size_t first = hops_.size();
    std::vector<std::vector<int>> arriving(graph_.ranks());
    const auto add = [&](const TreeArc& arc, bool is_sum) {
      const int hop = add_hop(tree, arc, is_sum);
      for (const int feed : arriving[is_sum ? arc.child : arc.parent]) {
        hops_[feed].next.push_back(hop);
        ++hops_[hop].feeds;
      }
      if (!is_sum) arriving[arc.child].clear();
      arriving[is_sum ? arc.parent : arc.child].push_back(hop);
    };
    if (collective != Collective::allgather)
      std::for_each(arcs.rbegin(), arcs.rend(), [&](int arc) { add(graph_.arcs[arc], true); });
    if (collective != Collective::reduce_scatter)
      for (const int arc : arcs) add(graph_.arcs[arc], false);
    for (size_t hop = hops_.size(); hop-- > first;)
      for (const int next : hops_[hop].next) hops_[hop].ahead = std::max(hops_[hop].ahead, hops_[next].ahead + 1);
  }

  void make_ready(size_t transfer) {
    const Hop& hop = hops_[transfer / slices_];
    const int urgency = hop.ahead - static_cast<int>(KNOB("SL", 1) * (transfer % slices_));
    servers_[hop.connection].ready.emplace(urgency, -static_cast<int64_t>(transfer));
    woken_.push_back(hop.connection);
  }

  void start_next(int connection, double now) {
    Server& server = servers_[connection];
    if (server.is_sending || server.ready.empty()) return;
    const auto transfer = static_cast<size_t>(-server.ready.top().second);
    server.ready.pop();
    server.is_sending = true;
    running_.emplace(now + server.busy / table_.connections[connection].transfers, transfer);
    const Hop& hop = hops_[transfer / slices_];
    table_.transfers.push_back({hop.tree, static_cast<int>(transfer % slices_), connection, hop.is_sum});
  }

  void finish(size_t transfer) {
    const Hop& hop = hops_[transfer / slices_];
    servers_[hop.connection].is_sending = false;
    woken_.push_back(hop.connection);
    for (const size_t next : hop.next)
      if (const size_t follower = next * slices_ + transfer % slices_; --missing_[follower] == 0) make_ready(follower);
  }

  const ArcGraph& graph_;
  const TreePacking& packing_;
  const int slices_;
  Timetable table_;
  std::vector<Hop> hops_;
  std::vector<Server> servers_;           ///< by connection
  std::unordered_map<int, int> numbers_;  ///< of the connections, by their two ranks
  std::vector<int> missing_;              ///< by transfer, the feeds that have not arrived
  std::vector<int> woken_;                ///< connections that may have something to start
  using End = std::pair<double, size_t>;
  std::priority_queue<End, std::vector<End>, std::greater<>> running_;
};

}  // namespace

Timetable order_transfers(const ArcGraph& graph, const TreePacking& packing, int slices, Collective collective) {
  return TransferOrderer(graph, packing, slices, collective).run();
}

}  // namespace collsim::packed_trees
