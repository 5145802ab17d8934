#include "run/textbook.hpp"

#include <fmt/core.h>

#include <set>

#include "engine/costs.hpp"
#include "run/critical_path.hpp"
#include "run/links.hpp"

namespace collsim {
namespace {

struct MessageCost {
  Seconds latency;
  double beta = 0;
};

// The formulas count a wire factor themselves. NCCL's have a slice for a message, so a stream's pace is left out.
MessageCost message_cost(const Observation& seen, const Operation& op, Costs& costs, Wire& wire) {
  const Traits& traits = seen.schedule.traits_of(op);
  const Crossing& crossing = wire.crossing(op);
  const double expansion = crossing.expansion / traits.wire_factor;
  if (is_nccl_protocol(traits.transport))
    return {crossing.route.latency,
            expansion / rate_alone(seen.platform, crossing.route.resources, crossing.cap).value()};
  const Costs::Passage passage = costs.passage(op);
  const Flow& flow = passage.flow;
  const double stripes = flow.bytes > 0 ? crossing.bytes / flow.bytes : 1;
  return {passage.latency + costs.landing(op),
          expansion / stripes / rate_alone(seen.platform, flow.resources, flow.cap).value()};
}

}  // namespace

TextbookTerms textbook_terms(const Observation& seen) {
  const Schedule& schedule = seen.schedule;
  Costs costs(schedule, seen.platform, seen.conditions.library);
  Wire wire(schedule, seen.platform);
  CostTerms terms{.p = static_cast<double>(schedule.call.ranks),
                  .n = static_cast<double>(schedule.call.size().value())};
  double messages = 0;
  std::set<int> rails;
  std::set<double> betas;  // of the messages that carry data
  for (const Operation& op : schedule.operations) {
    const Traits& traits = schedule.traits_of(op);
    if (op.action == Action::reduce && !is_nccl_protocol(traits.transport))
      terms.gamma = 1 / costs.reduce_rate().value();
    if (op.is_local()) continue;
    const MessageCost cost = message_cost(seen, op, costs, wire);
    if (op.count > 0) betas.insert(cost.beta);
    terms.alpha += (costs.issue(op) + cost.latency + costs.reception(op)).value();
    ++messages;
    if (traits.rail != any_rail) rails.insert(traits.rail);
  }
  terms.alpha /= std::max(1.0, messages);
  TextbookTerms both{terms, terms};
  if (betas.empty()) return both;
  const double side_by_side = std::max(1.0, static_cast<double>(rails.size()));
  both.slowest.beta = *betas.rbegin() / side_by_side;
  both.fastest.beta = *betas.begin() / side_by_side;
  return both;
}

TextbookPath textbook_path(Observation seen) {
  seen.timing = Timing::max;
  TextbookPath path;
  for (const PathSegment& segment : critical_path(seen)) {
    const Operation* op = segment.op ? &seen.schedule.operations[*segment.op] : nullptr;
    if (segment.term == Term::reduction)
      path.gamma += segment.length();
    else if (!op || segment.term == Term::copying || (op->is_local() && op->action != Action::circulate))
      path.left_out += segment.length();
    else
      (segment.term == Term::transfer || segment.term == Term::contention ? path.beta : path.alpha) += segment.length();
  }
  return path;
}

std::string filled_in(const std::string& formula, const CostTerms& terms) {
  const auto per_byte = [](double seconds) {
    return seconds == 0 ? "[0]" : "[1/" + to_string(Rate(1 / seconds)) + "]";
  };
  const std::map<std::string, std::string> values{{"p", fmt::format("[{}]", terms.p)},
                                                  {"n", "[" + to_string(Bytes(static_cast<int64_t>(terms.n))) + "]"},
                                                  {"alpha", "[" + to_string(Seconds(terms.alpha)) + "]"},
                                                  {"beta", per_byte(terms.beta)},
                                                  {"gamma", per_byte(terms.gamma)}};
  std::string text;
  for (size_t at = 0; at < formula.size();) {
    const size_t end = std::max(at + 1, formula.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at));
    const std::string word = formula.substr(at, end - at);
    text += values.contains(word) ? values.at(word) : word;
    at += word.size();
  }
  return text;
}

}  // namespace collsim
