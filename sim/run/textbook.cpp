#include "run/textbook.hpp"

#include <fmt/core.h>

#include <set>

#include "run/critical_path.hpp"
#include "run/links.hpp"

namespace collsim {

TextbookTerms textbook_terms(const Observation& seen) {
  const Schedule& schedule = seen.schedule;
  CostTerms terms{.p = static_cast<double>(schedule.call.ranks),
                  .n = static_cast<double>(schedule.call.size().value())};
  double messages = 0;
  std::set<int> rails;
  std::set<double> betas;  // of the messages that carry data
  for (const ScheduledOp& op : schedule.operations) {
    CostModel& costs = seen.costs.of(op);
    const Traits& traits = schedule.traits_of(op);
    if (op.action == Action::reduce) terms.gamma = std::max(terms.gamma, 1 / costs.reduce_rate(op).value());
    if (op.is_local()) continue;
    const MessageCost cost = costs.message_cost(op);
    if (op.count > 0) betas.insert(cost.seconds_per_byte);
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
    const std::optional<Operation> op =
        segment.op ? std::optional<Operation>(seen.schedule.operations[*segment.op]) : std::nullopt;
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
