#include "schedule/schedule.hpp"

#include <fmt/core.h>

#include "schedule/limits.hpp"

namespace collsim {

std::string to_string(const Span& span) {
  return fmt::format("rank {}, {}{}", span.rank, name_of(span.buffer), to_string(span.range()));
}

Operation Operation::copy(const Span& source, const Span& target) {
  Operation operation = reduce(source, target, target);
  operation.action = Action::copy;
  return operation;
}

Operation Operation::reduce(const Span& source, const Span& addend, const Span& target) {
  if (source.count != target.count || source.count < 0)
    throw CheckError(fmt::format("{} does not fit {}", to_string(source), to_string(target)));
  return {.source_offset = source.offset,
          .target_offset = target.offset,
          .addend_offset = addend.offset,
          .count = source.count,
          .from = source.rank,
          .to = target.rank,
          .action = Action::reduce,
          .source_buffer = source.buffer,
          .target_buffer = target.buffer,
          .addend_buffer = addend.buffer};
}

OpId Schedule::add(const Operation& operation) {
  constexpr size_t between_checks = 1 << 14;
  operations.push_back(operation);
  if (operations.size() % between_checks == 0) require_schedule_fits(*this);
  return static_cast<OpId>(operations.size() - 1);
}

uint32_t Schedule::add(Traits shared) {
  traits.push_back(std::move(shared));
  return static_cast<uint32_t>(traits.size() - 1);
}

std::vector<CallShape> Schedule::calls() const {
  std::vector<CallShape> all{{call, scratch_count}};
  all.insert(all.end(), inner_calls.begin(), inner_calls.end());
  return all;
}

int Schedule::phase_named(std::string_view name) {
  const size_t index = std::ranges::find(phases, name, &Phase::name) - phases.begin();
  if (index == phases.size()) phases.push_back({std::string(name)});
  return static_cast<int>(index);
}

bool Schedule::is_two_sided(const Operation& operation) const {
  return operation.from != operation.to && traits_of(operation).transport < Transport::put &&
         (operation.action == Action::copy || operation.action == Action::reduce);
}

std::string Schedule::name(OpId op) const { return namer ? namer(op) : fmt::format("operation {}", op); }

}  // namespace collsim
