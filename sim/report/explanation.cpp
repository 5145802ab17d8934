#include "report/explanation.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/cases.hpp"
#include "report/textbook_finding.hpp"
#include "run/links.hpp"
#include "run/load.hpp"
#include "run/lower_bound.hpp"
#include "run/rate_cap.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

using Split = std::array<Seconds, names_of(Term{}).size()>;

Json terms_of(const Split& split) {
  Json terms;
  for (const Term term : all_values<Term>()) terms[name_of(term)] = split[static_cast<size_t>(term)].value();
  return terms;
}

std::string time_text(const Json& seconds) { return to_string(Seconds(seconds.get<double>())); }

class Explainer {
 public:
  Explainer(const TracedRun& traced, const Json& result) : traced_(traced), result_(result) {}

  Json run(const std::string& name) {
    out_["name"] = name;
    for (const char* field : {"platform", "nodes", "ranks", "library", "collective", "algorithm", "selected",
                              "settings", "swept", "size_bytes", "time_s"})
      out_[field] = result_.value(field, Json());
    out_["path_s"] = traced_.time().value();
    split_path();
    for (const char* field :
         {"bottleneck", "rate_cap", "busiest_link", "most_loaded_rank", "textbook", "lower_bound_s"})
      out_[field] = nullptr;
    out_["findings"] = Json::object();
    if (result_.contains("rule"))
      say("selector", fmt::format("chose {}: {}", with_settings(result_["selected"], result_["settings"]),
                                  result_["rule"].get<std::string>()));
    convention();
    const std::optional<RateCap> cap = rate_cap(traced_, traced_.path);
    bottleneck(cap ? cap->time : Seconds());
    if (cap) describe(*cap);
    busiest_link();
    most_loaded_rank();
    formula();
    bound();
    return out_;
  }

 private:
  void say(const char* topic, const std::string& sentence) { out_["findings"][topic] = sentence; }

  void split_path() {
    Split whole{};
    std::map<std::optional<int>, Split> by_phase;
    for (const PathSegment& segment : traced_.path) {
      for (Split* split : {&whole, &by_phase[segment.phase]})
        (*split)[static_cast<size_t>(segment.term)] += segment.length();
    }
    out_["terms_s"] = terms_of(whole);
    Json& phases = out_["phases"] = Json::array();
    for (const auto& [phase, split] : by_phase)
      phases.push_back({{"name", phase ? schedule_.phases[*phase].name : "entry"}, {"terms_s", terms_of(split)}});
  }

  void convention() {
    const int iterations = result_["iterations"];
    if (iterations == 1 && traced_.timing != Timing::mean) return;
    say("convention",
        fmt::format("the path is that of one call alone, {}; with timing {} and iterations {}, it is {}",
                    to_string(traced_.time()), name_of(traced_.timing), iterations, time_text(result_["time_s"])));
  }

  // The time of bytes on the wire goes either to their links or to a cap.
  void bottleneck(Seconds capped) {
    if (traced_.time() == Seconds()) return;
    Json causes = out_["terms_s"];
    causes["links"] = causes["transfer"].get<double>() + causes["contention"].get<double>() - capped.value();
    causes["rate_cap"] = capped.value();
    for (const char* term : {"transfer", "contention"}) causes.erase(term);
    const auto largest = std::max_element(causes.begin(), causes.end());
    const std::string& cause = largest.key();
    out_["bottleneck"] = {{"cause", cause}, {"time_s", *largest}};
    const std::string words = cause == "links" ? "the links' bandwidth" : cause == "rate_cap" ? "a rate cap" : cause;
    say("bottleneck", fmt::format("{}, for {}", words, share_of_path(Seconds(largest->get<double>()))));
  }

  std::string share_of_path(Seconds time) const {
    return fmt::format("{:.1f} % of the path", time / traced_.time() * 100);
  }

  void describe(const RateCap& cap) {
    out_["rate_cap"] = {{"time_s", cap.time.value()},
                        {"rate_GBps", cap.rate / gigabytes_per_second(1)},
                        {"link_rate_GBps", cap.link_rate / gigabytes_per_second(1)}};
    if (cap.time < traced_.time() / 100) return;
    say("rate_cap", fmt::format("{} a transfer to {} where its links allow {}, for {}", cap.cause, to_string(cap.rate),
                                to_string(cap.link_rate), share_of_path(cap.time)));
  }

  void busiest_link() {
    const std::vector<ResourceId> busiest = busiest_links(traced_, 1);
    if (busiest.empty()) return;
    const Json& link = out_["busiest_link"] = to_json(link_use(traced_, busiest[0]));
    const Rate rate = platform_.capacities()[busiest[0]];
    const Bytes bytes(link["bytes"].get<int64_t>());
    say("busiest_link",
        fmt::format("{} carries {}, which at its {} takes {:.1f} % of the call", link["link"].get<std::string>(),
                    to_string(bytes), to_string(rate), link["utilisation"].get<double>() * 100));

    const Json& busbw = result_["busbw_GBps"];
    const double counted = bus_factor(call_.collective, call_.ranks);
    const double share = static_cast<double>(bytes.value()) / static_cast<double>(call_.size().value());
    if (busbw.is_null() || gigabytes_per_second(busbw) <= rate || share >= counted) return;
    say("bus_bandwidth",
        fmt::format("{} exceeds that link's rate, since busbw supposes that a link carries {:.2f} times "
                    "the size, and this one carries only {:.2f} times the size",
                    to_string(gigabytes_per_second(busbw)), counted, share));
  }

  void most_loaded_rank() {
    const Load load = count_load(schedule_);
    std::vector<Bytes> moved = load.sent;
    for (Rank rank = 0; rank < call_.ranks; ++rank) moved[rank] += load.received[rank];
    const auto rank = std::ranges::max_element(moved) - moved.begin();
    out_["most_loaded_rank"] = rank;
    say("most_loaded_rank", fmt::format("rank {} sends {}, receives {} and reduces {}; it moves {:.2f} times the mean",
                                        rank, to_string(load.sent[rank]), to_string(load.received[rank]),
                                        to_string(load.reduced[rank]), imbalance(moved)));
  }

  void formula() {
    const std::optional<Plan>& plan = traced_.run->work->plan;
    if (!plan || plan->algorithm->cost.formula.empty()) return;
    const TextbookFinding finding = textbook_finding(plan->algorithm->cost, traced_);
    if (const std::optional<TextbookTime>& time = finding.time)
      out_["textbook"] = {
          {"from_s", time->from.value()}, {"to_s", time->to.value()}, {"left_out_s", time->left_out.value()}};
    say("textbook", finding.text);
  }

  void bound() {
    const std::optional<LowerBound> least = lower_bound(call_, platform_, traced_.schedule.library);
    if (!least || least->time() == Seconds()) return;
    out_["lower_bound_s"] = least->time().value();
    const std::string what = least->bytes == Bytes() ? "a signal must " + least->crossing
                                                     : fmt::format("{} must {} at {}", to_string(least->bytes),
                                                                   least->crossing, to_string(least->rate));
    say("lower_bound", fmt::format("{}: {}, after {}. The call takes {:.2f} times that", to_string(least->time()), what,
                                   to_string(least->latency), end_ / least->time()));
  }

  const TracedRun& traced_;
  const Json& result_;
  const Schedule& schedule_ = traced_.schedule;
  const Call& call_ = schedule_.call;
  const Platform& platform_ = traced_.platform;
  Seconds end_ = std::ranges::max(traced_.timeline.finish);
  Json out_;
};

}  // namespace

Json explanation(const TracedRun& traced, const Json& result, const std::string& name) {
  return Explainer(traced, result).run(name);
}

Json deciding_term(const Json& explanations) {
  if (explanations.size() < 2) return nullptr;
  std::vector<const Json*> ranked;
  for (const Json& explained : explanations) ranked.push_back(&explained);
  const auto time_of = [](const Json* explained) { return Seconds((*explained)["time_s"].get<double>()); };
  std::ranges::stable_sort(ranked, {}, time_of);
  // A selector ties with what it chose, so the rival is the first that is really slower.
  const auto slower = std::ranges::find_if(
      ranked, [&](const Json* explained) { return time_of(explained) > time_of(ranked[0]) * (1 + 1e-9); });
  if (slower == ranked.end()) return "They take the same time.";
  const Json& winner = *ranked[0];
  const Json& loser = **slower;

  const auto spent = [](const Json& explained, const std::string& term) {
    return explained["terms_s"][term].get<double>();
  };
  const std::vector<std::string> terms = all_names<Term>();
  const auto saving = [&](const std::string& term) { return spent(loser, term) - spent(winner, term); };
  const auto against = [&](const std::string& term) {
    return fmt::format("{} against {}", time_text(spent(winner, term)), time_text(spent(loser, term)));
  };
  const Seconds lead = time_of(&loser) - time_of(&winner);
  const std::string text = fmt::format("{} beats {} by {} ({:.3g} % less time).", winner["name"].get<std::string>(),
                                       loser["name"].get<std::string>(), to_string(lead), lead / time_of(&loser) * 100);
  if (winner["path_s"] >= loser["path_s"]) return text + " The timing convention decides: one call alone is no faster.";
  const auto [worst, best] = std::ranges::minmax(terms, {}, saving);
  const bool has_price = -saving(worst) > lead.value() / 100;
  return fmt::format("{} The term that decides is {}: {}.{}", text, best, against(best),
                     has_price ? fmt::format(" The winner pays more in {}: {}.", worst, against(worst)) : "");
}

}  // namespace collsim
