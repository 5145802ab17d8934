#include "workloads/trace/chakra.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <queue>
#include <tuple>
#include <utility>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "core/names.hpp"
#include "workloads/trace/chakra_nodes.hpp"

namespace collsim::trace {
namespace {

bool is_on_host(const ChakraNode& node) { return node.is_cpu_op.value_or(0) != 0; }

// The host's call of a collective has the type too.
bool communicates(const ChakraNode& node) {
  return !is_on_host(node) && node.type >= ChakraNode::send && node.type <= ChakraNode::collective;
}

Seconds duration_of(const ChakraNode& node) { return microseconds(static_cast<double>(node.microseconds)); }

Flops flops_of(const ChakraNode& node) { return Flops(node.microseconds == 0 ? node.num_ops.value_or(0) : 0); }

class ChakraGraph {
 public:
  ChakraGraph(std::vector<ChakraNode> nodes, RankTrace& trace, const GroupFileFinder& find_group_file)
      : nodes_(std::move(nodes)), trace_(trace), find_group_file_(find_group_file) {}

  // A recording tells in which order a rank's work became ready. A generated trace leaves that to the replay.
  void build() {
    link();
    chain_communications();
    const bool has_timed_calls =
        std::ranges::any_of(nodes_, [](const auto& one) { return communicates(one) && one.microseconds > 0; });
    const bool is_recorded = (has_timed_calls || std::ranges::none_of(nodes_, communicates)) &&
                             std::ranges::none_of(nodes_, [](const auto& one) { return flops_of(one) > Flops(); });
    RecordedStep step{.entry = Instant::end_of(0)};
    std::vector<Instant> ends(nodes_.size());
    std::array<Instant, 2> units;  // when the GPU and the host are free
    for (const size_t index : sorted(true)) {
      const ChakraNode& node = nodes_[index];
      Instant ready = awaited_[index].empty() ? Instant::end_of(0) : Instant();
      // In the order of their lags, each is appended.
      std::ranges::sort(awaited_[index], {}, [&](size_t earlier) { return ends[earlier].lags.back().node; });
      for (const size_t earlier : awaited_[index]) ready.wait_for(ends[earlier]);
      Instant& end = ends[index];
      if (std::optional<Communication> communication = describe(node)) {
        end = trace_.add(std::move(ready), std::move(*communication));
      } else if (communicates(node) || (node.microseconds == 0 && flops_of(node) == Flops())) {
        step.undescribed += duration_of(node);
        end.wait_for(trace_.shortened(std::move(ready), 2), duration_of(node));
      } else if (is_recorded) {
        Instant& unit = units[is_on_host(node)];
        ready.wait_for(unit);
        end.wait_for(trace_.shortened(std::move(ready), is_on_host(node) ? 1 : 2), duration_of(node));
        unit = end;
        continue;
      } else {
        end = trace_.add(
            {std::move(ready), duration_of(node), flops_of(node), is_on_host(node) ? Unit::host : Unit::gpu});
      }
      if (waiters_[index].empty()) step.end.wait_for(end);
    }
    for (const Instant& unit : units) step.end.wait_for(unit);
    trace_.steps.push_back(std::move(step));
  }

 private:
  [[noreturn]] void fail(const ChakraNode& node, const std::string& cause) const {
    throw InputError({trace_.file}, fmt::format("node {} {}", node.id, cause));
  }

  void link() {
    constexpr double most_flops = 1e24;
    std::ranges::stable_sort(nodes_, {}, &ChakraNode::id);
    awaited_.resize(nodes_.size());
    waiters_.resize(nodes_.size());
    for (size_t index = 0; index < nodes_.size(); ++index) {
      const ChakraNode& node = nodes_[index];
      if (index > 0 && nodes_[index - 1].id == node.id) fail(node, "is there twice");
      if (duration_of(node) > longest_recording) fail(node, "lasts more than a day");
      if (!(flops_of(node) >= Flops() && flops_of(node) <= Flops(most_flops))) fail(node, "has an impossible num_ops");
      if (node.type == ChakraNode::metadata && node.name == "## process_group:init ##") read_groups_in(node);
      for (const uint64_t id : node.data_dependencies) {
        const auto earlier = std::ranges::lower_bound(nodes_, id, {}, &ChakraNode::id);
        if (earlier == nodes_.end() || earlier->id != id)
          fail(node, fmt::format("depends on node {}, which is not in the file; it may be cut off", id));
        add_dependency(earlier - nodes_.begin(), index);
      }
    }
  }

  // Each node comes after those that it depends on. Otherwise they go by their ids; or, with `by_time`, by when they
  // become ready if each lasts as recorded.
  std::vector<size_t> sorted(bool by_time) const {
    using Entry = std::pair<Seconds, size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
    std::vector<size_t> missing(nodes_.size());
    for (size_t index = 0; index < nodes_.size(); ++index) {
      missing[index] = awaited_[index].size();
      if (missing[index] == 0) ready.emplace(Seconds(), index);
    }
    std::vector<Seconds> starts(nodes_.size());
    std::array<Seconds, 2> units;
    std::vector<size_t> order;
    while (!ready.empty()) {
      const size_t index = order.emplace_back(ready.top().second);
      ready.pop();
      const ChakraNode& node = nodes_[index];
      Seconds end = starts[index] + duration_of(node);
      if (Seconds& unit = units[is_on_host(node)]; !communicates(node) && node.microseconds > 0)
        end = unit = std::max(unit + duration_of(node), end);
      for (const size_t waiter : waiters_[index]) {
        if (by_time) starts[waiter] = std::max(starts[waiter], end);
        if (--missing[waiter] == 0) ready.emplace(starts[waiter], waiter);
      }
    }
    if (order.size() < nodes_.size()) fail_on_cycle(missing);
    return order;
  }

  [[noreturn]] void fail_on_cycle(const std::vector<size_t>& missing) const {
    constexpr size_t most_named = 10;
    const auto is_stuck = [&](size_t index) { return missing[index] > 0; };
    const auto next = [&](size_t index) { return *std::ranges::find_if(awaited_[index], is_stuck); };
    size_t first = 0;
    while (!is_stuck(first)) ++first;
    for (std::vector<bool> seen(nodes_.size()); !seen[first]; first = next(first)) seen[first] = true;
    std::vector<std::string> ids;
    for (size_t index = next(first); index != first && ids.size() <= most_named; index = next(index))
      ids.push_back(ids.size() < most_named ? std::to_string(nodes_[index].id) : "...");
    ids.push_back(std::to_string(nodes_[first].id));
    fail(nodes_[first], fmt::format("is in a cycle: it depends on {}", join(ids, ", which depends on ")));
  }

  // A group runs its collectives in turn, and so does a pair of ranks its messages. Ranks agree on the order of their
  // ids, but not on their timing.
  void chain_communications() {
    std::map<std::tuple<Communication::Role, int, Rank, int64_t>, size_t> last;
    for (const size_t index : sorted(false)) {
      const std::optional<Communication> one = describe(nodes_[index]);
      if (!one) continue;
      const auto [before, is_first] = last.try_emplace({one->role, one->group, one->peer, one->tag}, index);
      if (!is_first) add_dependency(std::exchange(before->second, index), index);
    }
  }

  void add_dependency(size_t earlier, size_t later) {
    awaited_[later].push_back(earlier);
    waiters_[earlier].push_back(later);
  }

  int64_t checked(const ChakraNode& node, const char* attribute, double value, double least, double most) const {
    if (!(least <= value && value <= most))
      fail(node, fmt::format("has the {} {}, which must be {} to {}", attribute, value, least, most));
    return static_cast<int64_t>(value);
  }

  // Nothing if the node does not communicate, or does not tell its kind or its peer.
  std::optional<Communication> describe(const ChakraNode& node) {
    using enum Collective;
    constexpr std::array kinds{allreduce, reduce,   allgather,      gather,         scatter,
                               broadcast, alltoall, reduce_scatter, reduce_scatter, barrier};
    constexpr double largest_tag = 0x1p53;
    if (!communicates(node)) return std::nullopt;
    Communication one{.place = fmt::format("node {}", node.id)};
    if (node.microseconds > 0) one.duration = duration_of(node);
    if (node.comm_size)
      one.size = Bytes(checked(node, "comm_size", *node.comm_size, 0, static_cast<double>(largest_call.value())));
    if (node.type == ChakraNode::collective) {
      if (!node.comm_type) return std::nullopt;
      one.collective = kinds[checked(node, "comm_type", *node.comm_type, 0, kinds.size() - 1)];
      one.size_is_one_block = one.collective == allgather || one.collective == gather;
      one.sent = one.size;
      one.group = group_of(node);
      return one;
    }
    const bool sends = node.type == ChakraNode::send;
    const std::optional<double>& peer = sends ? node.comm_dst : node.comm_src;
    if (!peer) return std::nullopt;
    one.role = sends ? Communication::Role::sender : Communication::Role::receiver;
    one.peer = static_cast<Rank>(checked(node, sends ? "comm_dst" : "comm_src", *peer, 0, most_ranks - 1));
    one.tag = checked(node, "comm_tag", node.comm_tag.value_or(0), -largest_tag, largest_tag);
    return one;
  }

  int group_of(const ChakraNode& node) {
    if (node.pg_name.empty() || node.pg_name == "0") return 0;
    if (!groups_.contains(node.pg_name))
      if (const std::optional<std::string> path = find_group_file_()) {
        const Json groups = json_in(read_file(*path, {}, max_yaml_size));
        if (!groups.is_object())
          throw InputError({*path}, R"(a file of groups is JSON such as {"1": [0, 1], "2": [2, 3]})");
        if (groups.contains(node.pg_name)) add_group(node.pg_name, groups[node.pg_name], *path);
      }
    if (!groups_.contains(node.pg_name))
      fail(node, fmt::format("is on the group {0}, whose ranks are not given; list them in a file groups.json beside "
                             "the trace, as in {{{0}: [0, 1]}}",
                             json_text(node.pg_name)));
    return groups_[node.pg_name];
  }

  // The values are a Python list of one string: ['JSON']
  void read_groups_in(const ChakraNode& node) {
    const std::string_view values = node.input_values;
    const Json groups = json_in(values.size() < 4 ? "" : values.substr(2, values.size() - 4));
    if (!groups.is_array()) return;
    for (const Json& group : groups)
      if (group.contains("pg_name") && group["pg_name"].is_string() && group.contains("ranks"))
        add_group(group["pg_name"], group["ranks"], trace_.file);
  }

  void add_group(const std::string& name, const Json& ranks, const std::string& file) {
    const auto is_rank = [](const Json& rank) {
      return rank.is_number_unsigned() && rank.get<uint64_t>() < most_ranks;
    };
    if (!ranks.is_array() || !std::all_of(ranks.begin(), ranks.end(), is_rank))
      throw InputError({file}, fmt::format("the group {} needs a list of ranks, from 0 to at most {}", json_text(name),
                                           most_ranks - 1));
    groups_[name] = static_cast<int>(trace_.groups.size());
    trace_.groups.push_back({name, ranks.get<std::vector<Rank>>()});
  }

  std::vector<ChakraNode> nodes_;  ///< by id
  RankTrace& trace_;
  const GroupFileFinder& find_group_file_;
  std::vector<std::vector<size_t>> awaited_;
  std::vector<std::vector<size_t>> waiters_;
  std::map<std::string, int> groups_;
};

}  // namespace

RankTrace read_chakra(std::string_view bytes, const std::string& path, std::optional<Rank> rank,
                      const GroupFileFinder& find_group_file) {
  if (rank >= most_ranks)
    throw InputError({path},
                     fmt::format("its name says rank {}, but a trace may have {} ranks at most", *rank, most_ranks));
  RankTrace trace{.file = path, .rank = rank};
  ChakraGraph(read_chakra_nodes(bytes, path), trace, find_group_file).build();
  return trace;
}

}  // namespace collsim::trace
