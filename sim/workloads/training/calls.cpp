#include "workloads/training/calls.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "algorithms/plan.hpp"
#include "check/check.hpp"
#include "schedule/limits.hpp"
#include "schedule/traffic.hpp"

namespace collsim::training {
namespace {

constexpr double max_call_bytes = 0x1p40;

// All that an algorithm can tell of where a group lies. Nodes that are alike are told apart only from each other.
void add_shape(const Machine& machine, const std::vector<Rank>& members, std::vector<int64_t>& key) {
  std::map<int, int64_t> nodes;
  std::map<int, int64_t> domains;
  std::map<int, int64_t> pods;
  const auto number = [](std::map<int, int64_t>& seen, int id) {
    return seen.try_emplace(id, std::ssize(seen)).first->second;
  };
  for (const Rank member : members) {
    const Slot& slot = machine.slots[member];
    key.insert(key.end(), {machine.unlike_nodes.contains(slot.node) ? -1 - slot.node : number(nodes, slot.node),
                           slot.device, number(domains, slot.domain), number(pods, slot.pod), slot.position});
  }
}

void add_traffic(StepFigures& whole, const StepFigures& group) {
  whole.messages += group.messages;
  whole.bytes_sent += group.bytes_sent;
}

}  // namespace

CallTable::CallTable(const Request& request, const Platform& platform, int stage_ranks, double routing_skew)
    : request_(request),
      job_{.library = request.effective_library(), .machine = platform.machine(), .software = platform.spec().software},
      stage_ranks_(stage_ranks),
      routing_skew_(routing_skew) {}

std::optional<CallId> CallTable::add(const CallSpec& spec) {
  if (spec.group_size == 1 || spec.elements == 0) return std::nullopt;
  const auto [entry, is_new] = ids_.try_emplace(spec, static_cast<CallId>(calls_.size()));
  if (!is_new) return entry->second;

  const Call call = call_of(spec);
  StageCall& made = calls_.emplace_back(StageCall{spec});
  for (std::vector<Rank>& members : groups_of(spec)) {
    const Built& built = built_for(spec, call, members);
    if (made.groups.empty())
      made.figures = built.figures;
    else
      add_traffic(made.figures, built.figures);
    for (size_t i = 0; i < members.size(); ++i)
      if (built.across_slices[i] > made.figures.dcn.value_or(DcnFigures()).transmitted)
        made.figures.dcn = DcnFigures{members[i], built.across_slices[i]};
    made.groups.push_back({std::move(members), built.schedule});
  }
  made.figures.name = spec.name;
  made.figures.group = name_of(spec.kind);
  made.figures.groups = static_cast<int>(made.groups.size());
  if (call.uneven) made.fullest_share = 1.0 * call.size().value() / nominal_size(call).value();
  return entry->second;
}

std::vector<std::vector<Rank>> CallTable::groups_of(const CallSpec& spec) const {
  std::vector<std::vector<Rank>> groups;
  for (int place = 0; place < stage_ranks_; ++place) {
    const Rank first = spec.stage * stage_ranks_ + place;
    if (spec.peer) {
      groups.push_back({first, *spec.peer * stage_ranks_ + place});
    } else if (place / spec.stride % spec.group_size == 0) {
      std::vector<Rank>& members = groups.emplace_back();
      for (int i = 0; i < spec.group_size; ++i) members.push_back(first + i * spec.stride);
    }
  }
  return groups;
}

// Frameworks pad a buffer that does not divide.
Call CallTable::call_of(const CallSpec& spec) const {
  if (spec.elements * static_cast<double>(spec.element.value()) > max_call_bytes)
    throw TooLarge(fmt::format("the call '{}' would move over 1 TiB", spec.name), false);
  const int blocks = blocks_in_size(spec.collective, spec.group_size);
  Call call{spec.collective, spec.group_size, ceil_div(std::llround(std::ceil(spec.elements)), blocks), spec.element};
  if (spec.skew == CallSpec::Skew::none || routing_skew_ == 0) return call;
  const Value skew = Value::scalar(fmt::format("{}", routing_skew_), request_.given("training").where);
  UnevenTraffic{.skew = skew}.apply(call, request_.seed);
  if (spec.skew == CallSpec::Skew::from_experts)
    call.uneven = std::make_shared<UnevenBlocks>(UnevenBlocks{call.uneven->received, call.uneven->sent});
  return call;
}

const CallTable::Built& CallTable::built_for(const CallSpec& spec, const Call& call, const std::vector<Rank>& members) {
  std::vector<int64_t> key{static_cast<int>(call.collective), call.count, call.element.value(),
                           call.uneven ? static_cast<int>(spec.skew) : 0};
  add_shape(job_.machine, members, key);
  if (const auto known = built_.find(key); known != built_.end()) return known->second;

  const Algorithm* algorithm = algorithm_named(request_.given("algorithm.name").text, call.collective, job_.library);
  if (!algorithm) algorithm = algorithm_named("default", call.collective, job_.library);
  if (!algorithm) throw NotApplicable(unknown_algorithm("default", call.collective, job_.library));
  const Plan plan = make_plan(*algorithm, job_.among(members, call));
  Built built{std::make_shared<const Schedule>(plan.schedule()),
              {.collective = call.collective,
               .group_size = call.ranks,
               .algorithm = algorithm->name,
               .selected = plan.algorithm->name,
               .settings = plan.problem.settings,
               .rule = plan.rule,
               .size = nominal_size(call)},
              std::vector<Bytes>(members.size())};
  const std::vector<Slot>& slots = plan.problem.machine.slots;
  for (const Operation& op : built.schedule->operations)
    for_each_hop(*built.schedule, op, [&](const Hop& hop) {
      add_traffic(built.figures, {.messages = hop.messages, .bytes_sent = hop.bytes});
      if (slots[hop.from].pod != slots[hop.to].pod) built.across_slices[hop.from] += hop.bytes;
    });
  return built_.emplace(std::move(key), std::move(built)).first->second;
}

void prove_calls(const std::vector<StageCall>& calls) {
  std::set<const Schedule*> proved;
  for (const StageCall& call : calls)
    for (const StageCall::Group& group : call.groups) try {
        if (proved.insert(group.schedule.get()).second) check(*group.schedule);
      } catch (const CheckError& error) {
        throw CheckError(fmt::format("'{}', in the group of rank {}: {}", call.name, group.members[0], error.what()));
      }
}

}  // namespace collsim::training
