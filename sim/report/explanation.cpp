#include "report/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "report/ranges.hpp"
#include "run/links.hpp"
#include "run/load.hpp"
#include "run/lower_bound.hpp"
#include "run/textbook.hpp"

namespace collsim {
namespace {

// Times that are within this factor agree.
constexpr double textbook_margin = 1.05;
// Blocks are uneven if the largest is this many times the mean.
constexpr double uneven_blocks = 1.05;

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

class Explainer {
 public:
  Explainer(const TracedRun& traced, const Result& result) : traced_(traced), result_(result) {}

  Explanation run(const std::string& name) {
    out_ = {.result = result_, .path = traced_.time(), .terms = {name}, .rate_cap = rate_cap(traced_, traced_.path)};
    split_path();
    if (!result_.rule.empty())
      say("selector",
          fmt::format("chose {}: {}", with_settings(result_.selected.value_or(""), result_.settings), result_.rule));
    convention();
    calibration();
    bottleneck(out_.rate_cap ? out_.rate_cap->time : Seconds());
    if (out_.rate_cap) describe(*out_.rate_cap);
    busiest_link();
    most_loaded_rank();
    formula();
    bound();
    return out_;
  }

 private:
  void say(const char* topic, const std::string& sentence) { out_.findings.emplace_back(topic, sentence); }

  void split_path() {
    std::map<std::optional<int>, TermTimes> by_phase;
    for (const PathSegment& segment : traced_.path) {
      out_.terms[segment.term] += segment.length();
      by_phase[segment.phase][segment.term] += segment.length();
    }
    for (const auto& [phase, split] : by_phase)
      out_.phases.push_back({phase ? schedule_.phases[*phase].name : "entry", split.times});
  }

  void convention() {
    if (result_.iterations == 1 && traced_.timing != Timing::mean) return;
    say("convention",
        fmt::format("the path is that of one call alone, {}; with timing {} and iterations {}, it is {}",
                    to_string(traced_.time()), name_of(traced_.timing), result_.iterations, to_string(*result_.time)));
  }

  void calibration() {
    if (std::abs(result_.residual - 1) >= 0.005)
      say("residual",
          fmt::format("the time is the replay's {} times {:.2f}, since the platform's logs lay that far from the "
                      "fitted model near this size; platform.residuals=false turns that off",
                      to_string(*result_.time / result_.residual), result_.residual));
    if (result_.time_low) say("range", range_cell(result_).text + ", where nine measurements in ten should fall");
  }

  // The time of bytes on the wire goes either to their links or to a cap.
  void bottleneck(Seconds capped) {
    if (traced_.time() == Seconds()) return;
    std::vector<Bottleneck> causes;
    for (const Term term : all_values<Term>())
      if (term != Term::transfer && term != Term::contention) causes.push_back({name_of(term), out_.terms[term]});
    causes.push_back({"links", out_.terms[Term::transfer] + out_.terms[Term::contention] - capped});
    causes.push_back({"rate_cap", capped});
    const auto& [cause, time] = out_.bottleneck.emplace(std::ranges::max(causes, {}, &Bottleneck::time));
    const std::string words = cause == "links" ? "the links' bandwidth" : cause == "rate_cap" ? "a rate cap" : cause;
    say("bottleneck", fmt::format("{}, for {}", words, share_of_path(time)));
  }

  std::string share_of_path(Seconds time) const {
    return fmt::format("{:.1f} % of the path", time / traced_.time() * 100);
  }

  void describe(const RateCap& cap) {
    if (cap.time < traced_.time() / 100) return;
    say("rate_cap", fmt::format("{} a transfer to {} where its links allow {}, for {}", cap.cause, to_string(cap.rate),
                                to_string(cap.link_rate), share_of_path(cap.time)));
  }

  void busiest_link() {
    const std::vector<ResourceId> busiest = busiest_links(traced_, 1);
    if (busiest.empty()) return;
    const LinkUse& link = out_.busiest_link.emplace(link_use(traced_, busiest[0]));
    const Rate rate = platform_.capacities()[busiest[0]];
    say("busiest_link", fmt::format("{} carries {}, which at its {} takes {:.1f} % of the call", link.link,
                                    to_string(link.bytes), to_string(rate), link.utilisation * 100));

    const double counted = bus_factor(call_.collective, call_.ranks);
    const double share = static_cast<double>(link.bytes.value()) / static_cast<double>(call_.size().value());
    if (!result_.busbw || *result_.busbw <= rate || share >= counted) return;
    say("bus_bandwidth",
        fmt::format("{} exceeds that link's rate, since busbw supposes that a link carries {:.2f} times "
                    "the size, and this one carries only {:.2f} times the size",
                    to_string(*result_.busbw), counted, share));
  }

  // An oversized block burdens the rank that sums it, though another, such as the root, may move more bytes.
  void most_loaded_rank() {
    const Load load = count_load(schedule_);
    std::vector<Bytes> moved = load.sent;
    for (Rank rank = 0; rank < call_.ranks; ++rank) moved[rank] += load.received[rank];
    const auto most = [](const std::vector<Bytes>& amounts) {
      return static_cast<Rank>(std::ranges::max_element(amounts) - amounts.begin());
    };
    const bool sums_unevenly = result_.imbalance.block > uneven_blocks && imbalance(load.reduced) > 1.01;
    const Rank rank = out_.most_loaded_rank = most(sums_unevenly ? load.reduced : moved);
    const std::string text =
        fmt::format("rank {} sends {}, receives {} and reduces {}; ", rank, to_string(load.sent[rank]),
                    to_string(load.received[rank]), to_string(load.reduced[rank]));
    if (!sums_unevenly)
      return say("most_loaded_rank", text + fmt::format("it moves {:.2f} times the mean", imbalance(moved)));
    say("most_loaded_rank",
        text + fmt::format(
                   "it reduces {:.2f} times the mean, and {} block is {:.2f} times the mean. Rank {} moves the most "
                   "bytes, {:.2f} times the mean",
                   imbalance(load.reduced), has_largest_block(rank) ? "its" : "the largest", result_.imbalance.block,
                   most(moved), imbalance(moved)));
  }

  // A rank's last reduction completes its own block.
  bool has_largest_block(Rank rank) const {
    std::vector<Count> last(call_.ranks);
    for (const Operation& op : schedule_.operations)
      if (op.action == Action::reduce && op.count > 0) last[op.to] = op.count;
    const auto blocks = static_cast<double>(call_.ranks - std::ranges::count(last, 0));
    const auto total = static_cast<double>(std::accumulate(last.begin(), last.end(), Count{0}));
    return std::abs(static_cast<double>(last[rank]) * blocks / total - result_.imbalance.block) < 0.005;
  }

  // The algorithm's formula, its value for this run, and why the run differs from it.
  void formula() {
    const std::optional<Plan>& plan = traced_.run->work->plan;
    if (!plan || plan->algorithm->cost.formula.empty()) return;
    const TextbookCost& cost = plan->algorithm->cost;
    const TextbookTerms terms = textbook_terms(traced_);
    std::string text = cost.formula;
    if (const std::string filled = filled_in(text, terms.slowest); filled != text) text += "\n= " + filled;
    if (!cost.seconds || call_.ranks == 1) return say("textbook", text);

    const TextbookPath path = textbook_path(traced_);
    const TextbookTime time{Seconds(cost.seconds(terms.fastest)), Seconds(cost.seconds(terms.slowest)), path.left_out};
    text +=
        fmt::format("\n= {}, if blocks are equal, settings are default and any log2(p) is whole", to_string(time.to));
    if (time.to > time.from * textbook_margin)
      text += fmt::format("\nNo one beta holds: that is the slowest message's, and the fastest's, 1/{}, gives {}",
                          to_string(Rate(1 / terms.fastest.beta)), to_string(time.from));

    const Seconds from = time.from + time.left_out;
    const Seconds to = time.to + time.left_out;
    if (to > time.to * textbook_margin || from > time.from * textbook_margin)
      text += fmt::format("\nIt leaves out {} of arriving, entering, copying and fencing, which makes {}",
                          to_string(time.left_out), span_text(from, to));
    if (end_ > to * textbook_margin || from > end_ * textbook_margin)
      text += fmt::format("\nThe last rank takes {}: {}", to_string(end_), largest_gap(cost, terms, path));
    out_.textbook = time;
    say("textbook", text);
  }

  void bound() {
    const std::optional<LowerBound> least = lower_bound(call_, platform_, traced_.schedule.library);
    if (!least || least->time() == Seconds()) return;
    out_.lower_bound = least->time();
    const std::string what = least->bytes == Bytes() ? "a signal must " + least->crossing
                                                     : fmt::format("{} must {} at {}", to_string(least->bytes),
                                                                   least->crossing, to_string(least->rate));
    say("lower_bound", fmt::format("{}: {}, after {}. The call takes {:.2f} times that", to_string(least->time()), what,
                                   to_string(least->latency), end_ / least->time()));
  }

  const TracedRun& traced_;
  const Result& result_;
  const Schedule& schedule_ = traced_.schedule;
  const Call& call_ = schedule_.call;
  const Platform& platform_ = traced_.platform;
  Seconds end_ = std::ranges::max(traced_.timeline.finish);
  Explanation out_;
};

std::string verdict_name(const Explanation& explanation) {
  return with_choice(explanation.terms.name, explanation.result);
}

// What the worst choice costs, and why.
std::string cost_of_slowest(const Explanation& slowest, const Explanation& winner) {
  const auto excess = [&](Term term) { return slowest.terms[term] - winner.terms[term]; };
  std::string text = fmt::format(" The slowest, {}, takes {:.1f} % longer than the winner", verdict_name(slowest),
                                 (*slowest.result.time / *winner.result.time - 1) * 100);
  if (slowest.path > winner.path) text += ", above all in " + name_of(std::ranges::max(all_values<Term>(), {}, excess));
  if (const double block = slowest.result.imbalance.block; block > winner.result.imbalance.block * uneven_blocks)
    text += fmt::format("; its largest block is {:.2f} times the mean", block);
  return text + ".";
}

}  // namespace

Explanation explain(const TracedRun& traced, const Result& result, const std::string& name) {
  return Explainer(traced, result).run(name);
}

JobExplanation explain(const JobGroup& group, const std::vector<Request>& points, const std::vector<Result>& results) {
  JobExplanation job{question_of(results[group.points[0]])};
  for (size_t member = 0; member < group.points.size(); ++member) {
    const size_t point = group.points[member];
    if (results[point].is_done())
      job.explanations.push_back(explain(TracedRun(points[point]), results[point], group.names[member]));
    else
      job.left_out.emplace_back(group.names[member], results[point].cause);
  }
  job.advice = advice_on(group, points, results);
  return job;
}

std::optional<std::string> verdict_on(const std::vector<Explanation>& explanations) {
  if (explanations.size() < 2) return std::nullopt;
  const auto time_of = [](const Explanation& explanation) { return *explanation.result.time; };
  std::vector<Explanation> ranked = explanations;
  std::ranges::stable_sort(ranked, {}, time_of);
  const Explanation& winner = ranked[0];
  // A selector ties with what it chose, so the runner-up is the first that is really slower.
  const auto loser = std::ranges::find_if_not(
      ranked, [&](const Explanation& each) { return ties_with(time_of(each), time_of(winner)); });
  if (loser == ranked.end()) return "They take the same time.";

  const auto saving = [&](Term term) { return loser->terms[term] - winner.terms[term]; };
  const auto against = [&](Term term) {
    return fmt::format("{}: {} against {}", name_of(term), to_string(winner.terms[term]),
                       to_string(loser->terms[term]));
  };
  const Seconds lead = time_of(*loser) - time_of(winner);
  const std::string text = fmt::format("{} beats {} by {} ({:.3g} % less time).", verdict_name(winner),
                                       verdict_name(*loser), to_string(lead), lead / time_of(*loser) * 100);
  const bool has_third = !ties_with(time_of(ranked.back()), time_of(*loser)) && time_of(winner) > Seconds();
  const std::string slowest = has_third ? cost_of_slowest(ranked.back(), winner) : "";
  if (winner.path >= loser->path)
    return text +
           (winner.result.residual == loser->result.residual
                ? " The timing convention decides: one call alone is no faster."
                : " The fitted platform's residuals decide: the critical path is no shorter.") +
           slowest;
  const auto [worst, best] = std::ranges::minmax(all_values<Term>(), {}, saving);
  const bool has_price = Seconds() - saving(worst) > lead / 100;
  return fmt::format("{} The term that decides is {}.{}{}", text, against(best),
                     has_price ? fmt::format(" The winner pays more in {}.", against(worst)) : "", slowest);
}

}  // namespace collsim
