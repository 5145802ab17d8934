#include "algorithms/packed_trees/timetable.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

namespace collsim::packed_trees {
namespace {

// The slots at one end of all connections. A connection's port is its narrowest link that serves no other node at that
// end, since only the ranks of one node can cheaply take turns.
class PortSlots {
 public:
  PortSlots(const HopGraph& graph, const std::vector<Rate>& rates, const Machine& machine, Rank Connection::*end) {
    constexpr int several = -1;
    std::map<ResourceId, int> served;  // the node
    for (const Connection& connection : graph.connections)
      for (const ResourceId link : connection.links)
        if (const int node = machine.slots[connection.*end].node; served.try_emplace(link, node).first->second != node)
          served[link] = several;
    for (const Connection& connection : graph.connections) {
      std::vector<ResourceId> own = connection.links;
      std::erase_if(own, [&](ResourceId link) { return served[link] == several; });
      if (end == &Connection::to) std::ranges::reverse(own);
      const auto rate_of = [&](ResourceId link) { return rates[link]; };
      ports_.push_back(own.empty() ? rates.size() + connection.*end : std::ranges::min(own, {}, rate_of));
    }
    free_.resize(rates.size() + machine.slots.size());
  }

  int take(int connection) {
    std::list<int>& free = free_[ports_[connection]];
    if (free.empty()) return slots_++;
    const int slot = free.front();
    free.pop_front();
    return slot;
  }

  void give_back(int connection, int slot) { free_[ports_[connection]].push_back(slot); }

 private:
  std::vector<size_t> ports_;         ///< by connection: a link, or past the links its rank
  std::vector<std::list<int>> free_;  ///< by port, the longest free first
  int slots_ = 0;
};

class Planner {
 public:
  Planner(const HopGraph& graph, const std::vector<Rate>& link_rates, const Machine& machine, const Slicing& slicing)
      : graph_(graph),
        slicing_(slicing),
        senders_(graph.connections.size()),
        sending_(graph, link_rates, machine, &Connection::from),
        receiving_(graph, link_rates, machine, &Connection::to) {
    for (const Rate rate : link_rates) links_.push_back({rate, rate * (1 + 1e-9)});
    for (const TreeHop& hop : graph.hops) {
      missing_.insert(missing_.end(), slicing.slices, hop.feeds);
      for (const ResourceId link : graph.connections[hop.connection].links)
        links_[link].left += slicing.size * slicing.slices / links_[link].rate;
    }
    for (const LinkState& link : links_) longest_ = std::max(longest_, link.left);
    for (const Connection& connection : graph.connections) {
      step_ = std::min(step_, step_for(connection));
      table_.rates.push_back(rate_for(connection));
    }
  }

  Timetable run() {
    for (size_t transfer = 0; transfer < missing_.size(); ++transfer)
      if (missing_[transfer] == 0) make_ready(transfer);
    start_what_fits(Seconds());
    while (!events_.empty()) {
      const Seconds now = std::get<0>(events_.top());
      while (!events_.empty() && std::get<0>(events_.top()) <= now * (1 + 1e-9)) {
        const auto [time, place, has_landed] = events_.top();
        events_.pop();
        has_landed ? land(table_.transfers[place]) : free_links(table_.transfers[place]);
      }
      start_what_fits(now);
    }
    return std::move(table_);
  }

 private:
  struct LinkState {
    Rate rate;
    Rate spare;
    Seconds left;              ///< for the transfers that have not started
    std::vector<int> waiting;  ///< connections that it has no room for
  };
  struct Sender {
    std::priority_queue<std::pair<int, int64_t>> ready;  ///< the hops ahead, and the negative of the transfer's number
    bool is_listed = false;                              ///< among the woken, or as waiting for a link
  };

  // A quicker transfer would pay its overhead more often, and a slower one would hold up those that it feeds.
  Seconds step_for(const Connection& connection) const {
    const Seconds overhead = slicing_.overhead(connection);
    return Seconds(std::sqrt(std::max(longest_, overhead).value() * overhead.value()));
  }

  // A whole number of transfers fills the narrowest link, and each takes about a step. With two or more, one can use
  // the link while another pays its overhead.
  Rate rate_for(const Connection& connection) const {
    Rate narrowest = unlimited;
    for (const ResourceId link : connection.links) narrowest = std::min(narrowest, links_[link].rate);
    if (narrowest == unlimited) return std::min(slicing_.size / step_for(connection), slicing_.rate_limit(connection));
    const double by_step = std::clamp(std::round(step_for(connection) / (slicing_.size / narrowest)), 2.0, 16.0);
    return narrowest / std::max(by_step, std::ceil(narrowest / slicing_.rate_limit(connection)));
  }

  void make_ready(size_t transfer) {
    const TreeHop& hop = graph_.hops[transfer / slicing_.slices];
    Sender& sender = senders_[hop.connection];
    sender.ready.emplace(hop.ahead, -static_cast<int64_t>(transfer));
    if (!std::exchange(sender.is_listed, true)) woken_.push_back(hop.connection);
  }

  // In steps: the work left on its two busiest links, and the way that its next slice still has to go.
  double urgency_of(int connection) const {
    Seconds most;
    Seconds second;
    for (const ResourceId link : graph_.connections[connection].links) {
      second = std::max(second, std::min(most, links_[link].left));
      most = std::max(most, links_[link].left);
    }
    if (second == Seconds()) second = most;
    return (most + second) / step_ + senders_[connection].ready.top().first;
  }

  void start_what_fits(Seconds now) {
    std::priority_queue<std::pair<double, int>> candidates;
    for (const int connection : std::exchange(woken_, {})) candidates.emplace(urgency_of(connection), connection);
    while (!candidates.empty()) {
      const auto [urgency, connection] = candidates.top();
      candidates.pop();
      const std::vector<ResourceId>& route = graph_.connections[connection].links;
      const auto is_full = [&, rate = table_.rates[connection]](ResourceId link) { return links_[link].spare < rate; };
      if (const auto full = std::ranges::find_if(route, is_full); full != route.end()) {
        links_[*full].waiting.push_back(connection);
        continue;
      }
      if (urgency_of(connection) >= urgency) start(connection, now);
      senders_[connection].is_listed = !senders_[connection].ready.empty();
      if (senders_[connection].is_listed) candidates.emplace(urgency_of(connection), connection);
    }
  }

  void start(int connection, Seconds now) {
    const int64_t transfer = -senders_[connection].ready.top().second;
    senders_[connection].ready.pop();
    const Rate rate = table_.rates[connection];
    for (const ResourceId link : graph_.connections[connection].links) {
      links_[link].spare = links_[link].spare - rate;
      links_[link].left = links_[link].left - slicing_.size / links_[link].rate;
    }
    const Seconds end = now + slicing_.size / rate;
    events_.emplace(end, table_.transfers.size(), false);
    // Half a step of slack keeps a slice that is a little late from stalling the next port.
    events_.emplace(end + step_ / 2, table_.transfers.size(), true);
    table_.transfers.push_back({static_cast<int>(transfer / slicing_.slices),
                                static_cast<int>(transfer % slicing_.slices), sending_.take(connection),
                                receiving_.take(connection)});
  }

  void free_links(const SliceTransfer& transfer) {
    const int connection = graph_.hops[transfer.hop].connection;
    sending_.give_back(connection, transfer.source_slot);
    receiving_.give_back(connection, transfer.target_slot);
    for (const ResourceId link : graph_.connections[connection].links) {
      links_[link].spare += table_.rates[connection];
      std::ranges::copy(links_[link].waiting, std::back_inserter(woken_));
      links_[link].waiting.clear();
    }
  }

  void land(const SliceTransfer& transfer) {
    for (const size_t hop : graph_.hops[transfer.hop].fed)
      if (const size_t next = hop * slicing_.slices + transfer.slice; --missing_[next] == 0) make_ready(next);
  }

  const HopGraph& graph_;
  const Slicing& slicing_;
  Seconds longest_;                                        ///< that any link is busy
  Seconds step_{std::numeric_limits<double>::infinity()};  ///< the shortest of any connection
  Timetable table_;
  std::vector<LinkState> links_;
  std::vector<Sender> senders_;  ///< by connection
  PortSlots sending_;
  PortSlots receiving_;
  std::vector<int> missing_;  ///< the feeds that have not arrived, by transfer: hop x slices + slice
  std::vector<int> woken_;    ///< connections that may be able to start one
  using Moment = std::tuple<Seconds, size_t, bool>;  ///< when, its place in the table, and whether it lands or ends
  std::priority_queue<Moment, std::vector<Moment>, std::greater<>> events_;
};

}  // namespace

Timetable plan_transfers(const HopGraph& graph, const std::vector<Rate>& link_rates, const Machine& machine,
                         const Slicing& slicing) {
  return Planner(graph, link_rates, machine, slicing).run();
}

}  // namespace collsim::packed_trees
