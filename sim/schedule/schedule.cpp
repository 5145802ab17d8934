#include "schedule/schedule.hpp"

#include <fmt/core.h>

#include <numeric>

#include "schedule/step_order.hpp"

namespace collsim {

std::string to_string(const Span& span) {
  return fmt::format("rank {}, {}{}", span.rank, name_of(span.buffer), to_string(span.range()));
}

void Operation::fail_to_fit(Span source, Span target) {
  throw CheckError(fmt::format("{} does not fit {}", to_string(source), to_string(target)));
}

size_t Dependencies::size() const {
  size_t count = 0;
  for (const Runs<Dependency>& kind : kinds_) count += kind.size();
  return count;
}

const Dependencies& Schedule::dependencies() const {
  if (!precedence.listed) precedence.listed = dependencies_of(*this, precedence.rounds);
  return *precedence.listed;
}

uint32_t Schedule::add(Traits shared) {
  traits.push_back(std::move(shared));
  return static_cast<uint32_t>(traits.size() - 1);
}

int Schedule::add(Stream stream) {
  streams.push_back(std::move(stream));
  return static_cast<int>(streams.size() - 1);
}

Program Schedule::as_program() const {
  if (is_program()) return program;
  const Range all{0, static_cast<Count>(operations.size())};
  GroupCall only{call, library, std::vector<Rank>(call.ranks), scratch_count, all};
  std::iota(only.members.begin(), only.members.end(), 0);
  return {{std::move(only)}, {{.calls = {0, 1}, .operations = all}}};
}

int Schedule::phase_named(std::string_view name) {
  const size_t index = std::ranges::find(phases, name, &Phase::name) - phases.begin();
  if (index == phases.size()) phases.push_back({std::string(name)});
  return static_cast<int>(index);
}

std::string Schedule::name(OpId op) const { return namer ? namer(op) : fmt::format("operation {}", op); }

}  // namespace collsim
