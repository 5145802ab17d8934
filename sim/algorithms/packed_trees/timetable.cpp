#include "algorithms/packed_trees/timetable.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <tuple>
#include <utility>

#include "algorithms/packed_trees/pools.hpp"

namespace collsim::packed_trees {
namespace {

class Planner {
 public:
  // With a `stagger`, the first tree and slice go before the last as if they had that many more hops ahead.
  Planner(const HopGraph& graph, const std::vector<Rate>& link_rates, const Slicing& slicing, double stagger)
      : graph_(graph), slicing_(slicing), stagger_(stagger), senders_(graph.connections.size()) {
    for (const Rate rate : link_rates) links_.push_back({rate, rate * (1 + 1e-9)});
    for (const TreeHop& hop : graph.hops) {
      missing_.insert(missing_.end(), slicing.slices, hop.feeds);
      for (const ResourceId link : graph.connections[hop.connection].links)
        links_[link].left += slicing.size * slicing.slices / links_[link].rate;
    }
    for (const LinkState& link : links_) longest_ = std::max(longest_, link.left);
    for (const Connection& connection : graph.connections) {
      step_ = std::min(step_, step_for(connection));
      rates_.push_back(rate_for(connection));
      const std::vector<ResourceId>& route = connection.links;
      const auto half = (std::ssize(route) + 1) / 2;
      sending_.add(connection.from, route.empty() ? no_link : route.front(),
                   bottleneck_of({route.begin(), route.begin() + half}));
      receiving_.add(connection.to, route.empty() ? no_link : route.back(),
                     bottleneck_of({route.rbegin(), route.rbegin() + half}));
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
      table_.length = now;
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
    std::priority_queue<std::pair<double, int64_t>> ready;  ///< the priority, and the negative of the transfer's number
    bool is_listed = false;                                 ///< among the woken, or as waiting for a link
  };

  // A quicker transfer would pay its overhead more often, and a slower one would hold up those that it feeds.
  Seconds step_for(const Connection& connection) const {
    const Seconds overhead = slicing_.overhead(connection);
    return Seconds(std::sqrt(std::max(longest_, overhead).value() * overhead.value()));
  }

  // The first of the narrowest, among those that are about as busy as any.
  ResourceId bottleneck_of(std::vector<ResourceId> links) const {
    if (links.empty()) return no_link;
    Seconds most;
    for (const ResourceId link : links) most = std::max(most, links_[link].left);
    std::erase_if(links, [&](ResourceId link) { return links_[link].left < most * 0.8; });
    return std::ranges::min(links, {}, [&](ResourceId link) { return links_[link].rate; });
  }

  // A whole number of transfers fills the bottleneck, and each takes about a step. With two or more, one can use the
  // link while another pays its overhead.
  Rate rate_for(const Connection& connection) const {
    Rate limit = slicing_.rate_limit(connection);
    if (connection.links.empty()) return std::min(limit, slicing_.size / step_for(connection));
    for (const ResourceId link : connection.links) limit = std::min(limit, links_[link].rate);
    const Rate whole = links_[bottleneck_of(connection.links)].rate;
    const double by_step = std::clamp(std::round(step_for(connection) / (slicing_.size / whole)), 2.0, 16.0);
    return whole / std::max(by_step, std::ceil(whole / limit));
  }

  void make_ready(size_t transfer) {
    const TreeHop& hop = graph_.hops[transfer / slicing_.slices];
    Sender& sender = senders_[hop.connection];
    const double trees = graph_.hops.back().tree + 1;
    const double place = (static_cast<double>(transfer % slicing_.slices) + hop.tree / trees) / slicing_.slices;
    sender.ready.emplace(hop.ahead - stagger_ * place, -static_cast<int64_t>(transfer));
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
      const auto is_full = [&, rate = rates_[connection]](ResourceId link) { return links_[link].spare < rate; };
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
    const Rate rate = rates_[connection];
    for (const ResourceId link : graph_.connections[connection].links) {
      links_[link].spare = links_[link].spare - rate;
      links_[link].left = links_[link].left - slicing_.size / links_[link].rate;
    }
    const Seconds end = now + slicing_.size / rate;
    events_.emplace(end, table_.transfers.size(), false);
    // Half a step of slack keeps a slice that is a little late from stalling the next port.
    events_.emplace(end + step_ / 2, table_.transfers.size(), true);
    table_.transfers.push_back({static_cast<int>(transfer / slicing_.slices),
                                static_cast<int>(transfer % slicing_.slices), rate, sending_.take(connection),
                                receiving_.take(connection)});
  }

  void free_links(const SliceTransfer& transfer) {
    const int connection = graph_.hops[transfer.hop].connection;
    sending_.give_back(connection, transfer.source);
    receiving_.give_back(connection, transfer.target);
    for (const ResourceId link : graph_.connections[connection].links) {
      links_[link].spare += rates_[connection];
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
  const double stagger_;
  Seconds longest_;                                        ///< that any link is busy
  Seconds step_{std::numeric_limits<double>::infinity()};  ///< the shortest of any connection
  Timetable table_;
  std::vector<LinkState> links_;
  std::vector<Rate> rates_;      ///< by connection, of each of its transfers
  std::vector<Sender> senders_;  ///< by connection
  EndPools sending_;
  EndPools receiving_;
  std::vector<int> missing_;  ///< the feeds that have not arrived, by transfer: hop x slices + slice
  std::vector<int> woken_;    ///< connections that may be able to start one
  using Moment = std::tuple<Seconds, size_t, bool>;  ///< when, its place in the table, and whether it lands or ends
  std::priority_queue<Moment, std::vector<Moment>, std::greater<>> events_;
};

}  // namespace

Timetable plan_transfers(const HopGraph& graph, const std::vector<Rate>& link_rates, const Slicing& slicing) {
  const auto sums = std::ranges::count(graph.hops, true, &TreeHop::is_sum);
  if (sums == 0) return Planner(graph, link_rates, slicing, 0).run();
  // Sums alone would keep the links near the roots waiting at first, so they are planned as an allgather and reversed.
  if (sums == std::ssize(graph.hops)) {
    Timetable table = Planner(backwards(graph), link_rates, slicing, 0).run();
    std::ranges::reverse(table.transfers);
    return table;
  }
  // An allreduce may be the two in turn. Or the results of early trees come down while the sums of later ones go up.
  std::vector<Timetable> tables(1);
  for (const bool goes_up : {true, false}) {
    std::vector<int> numbers;
    const Timetable half = plan_transfers(half_of(graph, goes_up, numbers), link_rates, slicing);
    for (const SliceTransfer& transfer : half.transfers)
      tables[0].transfers.emplace_back(transfer).hop = numbers[transfer.hop];
    tables[0].length += half.length;
  }
  const double depth = std::ranges::max(graph.hops, {}, &TreeHop::ahead).ahead;
  for (const double stagger : {depth, 4 * depth}) tables.push_back(Planner(graph, link_rates, slicing, stagger).run());
  return std::move(*std::ranges::min_element(tables, {}, &Timetable::length));
}

}  // namespace collsim::packed_trees
