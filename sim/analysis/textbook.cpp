#include "analysis/textbook.hpp"

#include <fmt/core.h>

#include <set>

#include "engine/costs.hpp"

namespace collsim {

CostTerms cost_terms(const Observation& seen) {
  const Schedule& schedule = seen.schedule;
  Costs costs(schedule, seen.platform, seen.conditions.library);
  Wire wire(schedule, seen.platform);
  CostTerms terms{.p = static_cast<double>(schedule.call.ranks),
                  .n = static_cast<double>(schedule.call.size().value())};
  double messages = 0;
  std::set<int> rails;
  for (const Operation& op : schedule.operations) {
    const Traits& traits = schedule.traits_of(op);
    if (op.action == Action::reduce && !is_nccl_protocol(traits.transport))
      terms.gamma = 1 / costs.reduce_rate().value();
    if (op.is_local()) continue;
    const Crossing& crossing = wire.crossing(op);
    const bool is_nccl = is_nccl_protocol(traits.transport);
    const Costs::Passage passage = is_nccl ? Costs::Passage() : costs.passage(op);
    const Seconds latency = is_nccl ? crossing.route.latency : passage.latency + costs.landing(op);
    Rate rate = std::min(crossing.cap, passage.flow.cap);
    for (const ResourceId link : crossing.route.resources) rate = std::min(rate, seen.platform.capacities()[link]);
    // The formulas count a wire factor themselves.
    terms.beta = std::max(terms.beta, crossing.expansion / traits.wire_factor / rate.value());
    terms.alpha += (costs.issue(op) + latency + costs.reception(op)).value();
    ++messages;
    if (traits.rail != any_rail) rails.insert(traits.rail);
  }
  terms.alpha /= std::max(1.0, messages);
  terms.beta /= std::max(1.0, static_cast<double>(rails.size()));
  return terms;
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
