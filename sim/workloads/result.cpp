#include "workloads/result.hpp"

#include <algorithm>
#include "algorithms/plan.hpp"
#include "core/text.hpp"

namespace collsim {

const Result& Result::require_done() const {
  switch (status) {
    case Status::done: return *this;
    case Status::skipped: throw NotApplicable(cause);
    case Status::unusable: throw InputError(cause);
    case Status::wrong: throw CheckError(cause);
    default: throw std::runtime_error(cause);
  }
}

void Result::warn(const std::string& warning) {
  if (!warning.empty()) add_once(warnings, warning);
}

void Result::set_plan(const Plan& plan) {
  set_sizes(plan.problem.call);
  selected = plan.algorithm->name;
  settings = plan.problem.settings;
  rule = plan.rule;
}

void Result::set_sizes(const Call& call) {
  if (call.product || (call.collective == Collective::custom && call.count == 0)) return;
  size = nominal_size(call);
  count = call.count;
  send_buffer = call.element * call.input_count(call.root);
  recv_buffer = call.element * std::max(call.output_count(call.root), call.output_count(call.ranks - 1));
  if (!call.definition().takes_counts) return;
  for (Rank rank = 0; rank < call.ranks; ++rank) {
    send_buffer = std::max(*send_buffer, call.element * call.input_count(rank));
    recv_buffer = std::max(*recv_buffer, call.element * call.output_count(rank));
  }
}

}  // namespace collsim
