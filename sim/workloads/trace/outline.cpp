#include "workloads/trace/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "core/error.hpp"
#include "core/names.hpp"
#include "schedule/program.hpp"

namespace collsim::trace {
namespace {

// A topological sort that takes all that is ready at once, and puts as much of that as it can into one step.
class Outliner {
 public:
  explicit Outliner(const Job& job) : job_(job), outline_{.step_of_call = std::vector(job.calls.size(), none)} {
    for (const RankTrace& trace : job.traces) {
      outline_.step_of_node.emplace_back(trace.nodes.size(), none);
      std::vector<NodeState>& states = states_.emplace_back(trace.nodes.size());
      for (int node = 0; node < std::ssize(states); ++node) {
        states[node].missing = trace.nodes[node].ready.lags.size();
        for (const Lag& lag : trace.nodes[node].ready.lags) states[lag.node].waiters.push_back(node);
      }
    }
    for (int call = 0; call < std::ssize(job.calls); ++call) {
      absent_.push_back(job.calls[call].is_eager ? 1 : job.calls[call].parts.size());
      for (const Part part : job.calls[call].parts) {
        NodeState& own = state(node_of(part));
        own.call = call;
        own.follows_call = job.calls[call].is_eager && job[part].role == Communication::Role::receiver;
        own.missing += own.follows_call ? 1 : 0;
      }
    }
  }

  Outline run() {
    for (int trace = 0; trace < std::ssize(states_); ++trace) ready_nodes_.push_back({trace, 0});
    while (!ready_nodes_.empty() || !ready_calls_.empty()) {
      const std::vector<int> calls = std::exchange(ready_calls_, {});
      add_nodes(std::exchange(ready_nodes_, {}));
      add_calls(calls);
    }
    if (const auto stuck = std::ranges::find(outline_.step_of_call, none); stuck != outline_.step_of_call.end())
      fail_on_cycle(static_cast<int>(stuck - outline_.step_of_call.begin()));
    return std::move(outline_);
  }

 private:
  static constexpr int none = -1;

  struct NodeId {
    int trace = 0;
    int node = 0;
  };

  struct NodeState {
    size_t missing = 0;
    std::vector<int> waiters;
    int call = none;
    bool follows_call = false;  ///< it receives an eager message, which is sent without it
  };

  NodeId node_of(Part part) const { return {part.trace, job_[part].node}; }
  NodeState& state(NodeId id) { return states_[id.trace][id.node]; }
  const Node& node(NodeId id) const { return job_.traces[id.trace].nodes[id.node]; }
  int& step_of(NodeId id) { return outline_.step_of_node[id.trace][id.node]; }

  void count_down(NodeId id) {
    NodeState& own = state(id);
    if (--own.missing > 0) return;
    if (own.call == none || own.follows_call)
      ready_nodes_.push_back(id);
    else if (--absent_[own.call] == 0)
      ready_calls_.push_back(own.call);
  }

  void settle(NodeId id, int step) {
    step_of(id) = step;
    for (const int waiter : state(id).waiters) count_down({id.trace, waiter});
  }

  int add(OutlineStep step) {
    if (std::ssize(outline_.steps) >= max_steps_times_ranks / job_.ranks)
      throw InputError({job_.traces[0].file},
                       fmt::format("the replay needs more than {} program steps, the limit for {} ranks; record fewer "
                                   "training steps",
                                   outline_.steps.size(), job_.ranks));
    outline_.steps.push_back(std::move(step));
    return static_cast<int>(outline_.steps.size() - 1);
  }

  // Returns the steps after which each of the nodes is ready.
  std::vector<int> add_lags(std::span<const NodeId> nodes) {
    std::map<int, std::vector<LocalWork>> by_source;
    for (const NodeId id : nodes) {
      const Rank rank = *job_.traces[id.trace].rank;
      for (const Lag& lag : node(id).ready.lags) by_source[step_of({id.trace, lag.node})].push_back({rank, lag.delay});
      if (state(id).follows_call) by_source[outline_.step_of_call[state(id).call]].push_back({rank});
    }
    std::vector<int> steps;
    steps.reserve(by_source.size());
    for (auto& [source, work] : by_source) steps.push_back(add({OutlineStep::Kind::lag, {source}, std::move(work)}));
    return steps;
  }

  void add_nodes(const std::vector<NodeId>& nodes) {
    std::vector<std::vector<NodeId>> batches;
    std::map<int, size_t> taken;  // by trace
    for (const NodeId id : nodes) {
      const size_t batch = taken[id.trace]++;
      (batch < batches.size() ? batches[batch] : batches.emplace_back()).push_back(id);
    }
    for (const std::vector<NodeId>& batch : batches) {
      OutlineStep step{OutlineStep::Kind::node, add_lags(batch)};
      for (const NodeId id : batch) {
        const Node& own = node(id);
        const Seconds duration = id.node == 0             ? job_.starts[id.trace]
                                 : state(id).follows_call ? Seconds()
                                                          : own.duration;
        step.work.push_back({*job_.traces[id.trace].rank, duration, own.flops, own.unit});
      }
      const int index = add(std::move(step));
      for (const NodeId id : batch) settle(id, index);
    }
  }

  // A missing rank is always ready, and a library lets a sender run ahead of its receiver, so both must be held back.
  bool needs_rendezvous(const MatchedCall& call) const {
    return job_.lacks_ranks(call) || (call.is_message() && !call.is_eager);
  }

  // The cost models take the calls of one step to run side by side, so only those that are alike share one.
  void add_calls(const std::vector<int>& calls) {
    using Kind = std::tuple<Collective, std::optional<Bytes>, bool>;
    std::map<std::pair<Kind, Rank>, size_t> taken;
    std::map<std::pair<Kind, size_t>, std::vector<int>> batches;
    for (const int index : calls) {
      const MatchedCall& call = job_.calls[index];
      const Kind kind{call.collective, call.size, needs_rendezvous(call)};
      size_t batch = 0;
      for (const Rank member : job_.groups[call.group]) batch = std::max(batch, taken[{kind, member}]);
      for (const Rank member : job_.groups[call.group]) taken[{kind, member}] = batch + 1;
      batches[{kind, batch}].push_back(index);
    }
    for (const auto& entry : batches) add_batch(entry.second);
  }

  void add_batch(const std::vector<int>& calls) {
    std::vector<NodeId> callers;
    std::vector<NodeId> followers;
    for (const int call : calls)
      for (const Part part : job_.calls[call].parts)
        (state(node_of(part)).follows_call ? followers : callers).push_back(node_of(part));
    std::vector<int> after = add_lags(callers);
    if (needs_rendezvous(job_.calls[calls[0]])) after = {add({OutlineStep::Kind::rendezvous, after, {}, calls})};
    const int step = add({OutlineStep::Kind::call, std::move(after), {}, calls});
    for (const int call : calls) outline_.step_of_call[call] = step;
    for (const NodeId id : callers) settle(id, step);
    for (const NodeId id : followers) count_down(id);
  }

  // The part in which a rank is held before it can come to that node.
  Part held_before(NodeId id) {
    while (true) {
      const std::vector<Lag>& lags = node(id).ready.lags;
      const auto open = std::ranges::find_if(lags, [&](const Lag& lag) {
        return step_of({id.trace, lag.node}) == none;
      });
      if (open == lags.end()) return *std::ranges::find(job_.calls[state(id).call].parts, id.trace, &Part::trace);
      id.node = open->node;
    }
  }

  Part awaited_in(int call) {
    return *std::ranges::find_if(job_.calls[call].parts, [&](Part part) {
      return state(node_of(part)).missing > 0 && !state(node_of(part)).follows_call;
    });
  }

  [[noreturn]] void fail_on_cycle(int first) {
    constexpr size_t most_named = 6;
    const auto next = [&](int call) { return state(node_of(held_before(node_of(awaited_in(call))))).call; };
    for (std::set<int> seen; seen.insert(first).second;) first = next(first);
    std::vector<std::string> lines;
    for (int call = first; lines.empty() || (call != first && lines.size() < most_named); call = next(call)) {
      const Part late = awaited_in(call);
      lines.push_back(fmt::format("rank {} comes to its {} only after its {}", job_.rank_of(late), job_.describe(late),
                                  job_.describe(held_before(node_of(late)))));
    }
    throw InputError({job_.traces[awaited_in(first).trace].file},
                     "the ranks wait for each other in a cycle:\n  " + join(lines, "\n  "));
  }

  const Job& job_;
  Outline outline_;
  std::vector<std::vector<NodeState>> states_;  ///< by trace and node
  std::vector<size_t> absent_;                  ///< by call: the parts that are not ready
  std::vector<NodeId> ready_nodes_;
  std::vector<int> ready_calls_;
};

}  // namespace

Outline outline_of(const Job& job) { return Outliner(job).run(); }

}  // namespace collsim::trace
