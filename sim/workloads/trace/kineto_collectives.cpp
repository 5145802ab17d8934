#include "workloads/trace/kineto_collectives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/error.hpp"
#include "core/names.hpp"

namespace collsim::trace {
namespace {

constexpr size_t most_groups = 1024;

// From `_reduce_scatter_base`, `allgather_into_tensor_coalesced` or `send 0->1`.
std::optional<Communication> communication_named(std::string_view label) {
  using enum Collective;
  std::string name = lower_case(label.substr(0, label.find(' ')));
  std::erase(name, '_');
  for (const std::string_view ending : {"coalesced", "base", "oop", "intotensor", "tensor"})
    if (name.ends_with(ending)) name.erase(name.size() - ending.size());
  if (name == "send") return Communication{Communication::Role::sender};
  if (name == "recv") return Communication{Communication::Role::receiver};
  if (name == "alltoallv") return Communication{.collective = alltoall};
  if (name == "allreducebarrier") return Communication{.collective = barrier};
  for (const Collective collective :
       {allreduce, allgather, reduce_scatter, alltoall, broadcast, reduce, gather, scatter, barrier})
    if (same_name(name, name_of(collective))) return Communication{.collective = collective};
  return std::nullopt;
}

std::optional<int> width_of(std::string_view type) {
  static const std::map<std::string, int> widths{
      {"complexdouble", 16}, {"complexfloat", 8}, {"double", 8},        {"long", 8},
      {"long int", 8},       {"float", 4},        {"int", 4},           {"half", 2},
      {"bfloat16", 2},       {"short", 2},        {"short int", 2},     {"byte", 1},
      {"char", 1},           {"signed char", 1},  {"unsigned char", 1}, {"bool", 1}};
  if (type.starts_with("c10::")) type.remove_prefix(5);
  const std::string name = lower_case(type);
  if (name.starts_with("float8")) return 1;
  const auto known = widths.find(name);
  return known == widths.end() ? std::nullopt : std::optional(known->second);
}

// Of "[0, 1]" or "send 0->1". None if the list is shortened.
std::vector<int64_t> numbers_in(std::string_view text) {
  std::vector<int64_t> numbers;
  if (text.find("...") != text.npos) return numbers;
  for (const char *at = text.data(), *end = at + text.size(); at < end;)
    at = std::isdigit(static_cast<unsigned char>(*at)) ? std::from_chars(at, end, numbers.emplace_back()).ptr : at + 1;
  return numbers;
}

std::optional<double> as_number(std::optional<int64_t> count) {
  return count ? std::optional(static_cast<double>(*count)) : std::nullopt;
}

std::pair<uint64_t, Nanoseconds> start_of(const HostRange* range) { return {range->thread, range->begin}; }

}  // namespace

CollectiveLabels::CollectiveLabels(const KinetoEvents& events, RankTrace& trace) : events_(events), trace_(trace) {
  for (const HostRange& range : events.ranges) ranges_.push_back(&range);
  std::ranges::stable_sort(ranges_, {}, [](const HostRange* range) { return std::pair(start_of(range), -range->end); });
}

std::vector<const HostRange*> CollectiveLabels::around(const HostCall& call) const {
  constexpr int deepest_nesting = 8;
  std::vector<const HostRange*> found;
  auto next = std::ranges::upper_bound(ranges_, std::pair(call.thread, call.begin), {}, start_of);
  for (int tried = 0; tried < deepest_nesting && next != ranges_.begin(); ++tried)
    if (const HostRange* range = *--next; range->thread == call.thread && call.begin <= range->end)
      found.push_back(range);
  return found;
}

std::optional<Communication> CollectiveLabels::describe(const Arguments& of_kernel, const HostCall* launch) {
  const Arguments* named = communication_named(of_kernel.collective) ? &of_kernel : nullptr;
  const HostRange* label = nullptr;
  const Arguments* both_buffers = nullptr;
  for (const HostRange* range : launch ? around(*launch) : std::vector<const HostRange*>()) {
    if (!named && communication_named(range->arguments.collective)) named = &range->arguments;
    if (!label && range->name.starts_with("nccl:")) label = range;
    if (!both_buffers && range->name == "c10d::alltoall_base_") both_buffers = &range->arguments;
  }
  std::optional<Communication> one = communication_named(named   ? named->collective
                                                         : label ? label->name.substr(5)
                                                                 : "");
  if (!one) return std::nullopt;

  if (named) {
    one->sent = bytes_of(as_number(named->in_elements), named->dtype);
    one->received = bytes_of(as_number(named->out_elements), named->dtype);
    one->size = std::max(one->sent, one->received);
    one->shares = numbers_in(named->in_split);
  } else if (both_buffers) {
    one->received = bytes_of(both_buffers->input_elements[0], both_buffers->input_type);
    one->sent = bytes_of(both_buffers->input_elements[1], both_buffers->input_type);
  }
  if (!one->size && label) {
    one->size = bytes_of(label->arguments.input_elements[0], label->arguments.input_type);
    one->size_is_one_block = !definition_of(one->collective).input.has_block_per_rank &&
                             definition_of(one->collective).output.has_block_per_rank;
  }

  if (one->role == Communication::Role::member) {
    const std::optional<int> group = named ? group_of(*named) : 0;
    if (!group) return std::nullopt;
    one->group = *group;
    return one;
  }
  std::optional<int64_t> peer;
  if (named) peer = one->role == Communication::Role::sender ? named->destination : named->source;
  if (const std::vector<int64_t> ends = numbers_in(label ? label->name : ""); !peer && ends.size() == 2) peer = ends[1];
  if (!peer) return std::nullopt;
  one->peer = checked_rank(*peer);
  return one;
}

std::optional<int> CollectiveLabels::group_of(const Arguments& arguments) {
  const auto [known, is_new] = known_groups_.try_emplace(
      fmt::format("{} {} {} {} {}", arguments.group_name, arguments.group_ranks, arguments.group_size.value_or(0),
                  arguments.first_rank.value_or(0), arguments.rank_stride.value_or(0)));
  if (!is_new) return known->second;
  if (known_groups_.size() > most_groups)
    throw InputError({trace_.file}, fmt::format("its calls are on more than {} process groups", most_groups));
  const std::optional<std::vector<int64_t>> members = members_of(arguments);
  if (!members) return std::nullopt;
  // The default group, which calls without these arguments are taken to be on, is the first and has no name.
  ProcessGroup& group =
      trace_.groups.emplace_back(ProcessGroup{arguments.group_name == "0" ? "" : arguments.group_name});
  for (const int64_t member : *members) group.members.push_back(checked_rank(member));
  return known->second = static_cast<int>(trace_.groups.size() - 1);
}

std::optional<std::vector<int64_t>> CollectiveLabels::members_of(const Arguments& arguments) const {
  std::vector<int64_t> members = numbers_in(arguments.group_ranks);
  if (!members.empty()) return members;
  if (const auto listed = events_.groups.find(arguments.group_name); listed != events_.groups.end())
    return listed->second;
  if (!arguments.group_size || arguments.group_size == events_.world_size) return members;
  if (arguments.group_size == 1 && trace_.rank) return std::vector<int64_t>{*trace_.rank};
  if (arguments.first_rank < 0 || arguments.rank_stride < 1 || arguments.group_size < 1) return std::nullopt;
  for (int64_t member = *arguments.first_rank; std::ssize(members) < arguments.group_size;
       member += *arguments.rank_stride)
    members.push_back(checked_rank(member));
  return members;
}

std::optional<Bytes> CollectiveLabels::bytes_of(std::optional<double> elements, const std::string& type) const {
  const std::optional<int> width = width_of(type);
  if (!elements || !width) return std::nullopt;
  const double bytes = *elements * *width;
  if (!(0 <= bytes && bytes <= static_cast<double>(largest_call.value())))
    throw InputError({trace_.file}, fmt::format("a collective has {} elements, and may hold 0 B to {}", *elements,
                                                to_string(largest_call)));
  return Bytes(static_cast<int64_t>(bytes));
}

Rank CollectiveLabels::checked_rank(int64_t number) const {
  if (number < 0 || number >= most_ranks)
    throw InputError({trace_.file},
                     fmt::format("a call names rank {}; a trace's ranks are 0 to at most {}", number, most_ranks - 1));
  return static_cast<Rank>(number);
}

}  // namespace collsim::trace
