#include "report/textbook_finding.hpp"

#include <fmt/core.h>

namespace collsim {
namespace {

// Times that are within this factor agree.
constexpr double textbook_margin = 1.05;

std::string span_text(Seconds from, Seconds to) {
  return to <= from * textbook_margin ? to_string(to) : to_string(from) + " to " + to_string(to);
}

// Names the symbol for which the formula is furthest from the path.
std::string largest_gap(const TextbookCost& cost, const TextbookTerms& terms, const TextbookPath& path) {
  struct Part {
    const char* what;
    double CostTerms::*symbol;
    Seconds spent;
  };
  const auto allowed = [&](const CostTerms& all, const Part& part) {
    CostTerms one{all.p, all.n};
    one.*part.symbol = all.*part.symbol;
    return Seconds(cost.seconds(one));
  };
  const std::array parts{Part{"latency and overhead", &CostTerms::alpha, path.alpha},
                         Part{"transfer and contention", &CostTerms::beta, path.beta},
                         Part{"reduction", &CostTerms::gamma, path.gamma}};
  const Part part = std::ranges::max(parts, {}, [&](const Part& each) {
    return std::max(allowed(terms.fastest, each) - each.spent, each.spent - allowed(terms.slowest, each));
  });
  return fmt::format("its messages spend {} on {}, where the formula has {}", to_string(part.spent), part.what,
                     span_text(allowed(terms.fastest, part), allowed(terms.slowest, part)));
}

}  // namespace

TextbookFinding textbook_finding(const TextbookCost& cost, const Observation& seen) {
  const TextbookTerms terms = textbook_terms(seen);
  std::string text = cost.formula;
  if (const std::string filled = filled_in(text, terms.slowest); filled != text) text += "\n= " + filled;
  if (!cost.seconds || seen.schedule.call.ranks == 1) return {text};

  const TextbookPath path = textbook_path(seen);
  const TextbookTime time{Seconds(cost.seconds(terms.fastest)), Seconds(cost.seconds(terms.slowest)), path.left_out};
  text += fmt::format("\n= {}, if blocks are equal, settings are default and any log2(p) is whole", to_string(time.to));
  if (time.to > time.from * textbook_margin)
    text += fmt::format("\nNo one beta holds: that is the slowest message's, and the fastest's, 1/{}, gives {}",
                        to_string(Rate(1 / terms.fastest.beta)), to_string(time.from));

  const Seconds end = std::ranges::max(seen.timeline.finish);
  const Seconds from = time.from + time.left_out;
  const Seconds to = time.to + time.left_out;
  if (to > time.to * textbook_margin || from > time.from * textbook_margin)
    text += fmt::format("\nIt leaves out {} of arriving, entering, copying and fencing, which makes {}",
                        to_string(time.left_out), span_text(from, to));
  if (end > to * textbook_margin || from > end * textbook_margin)
    text += fmt::format("\nThe last rank takes {}: {}", to_string(end), largest_gap(cost, terms, path));
  return {text, time};
}

}  // namespace collsim
