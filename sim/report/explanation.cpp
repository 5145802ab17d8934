#include "report/explanation.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "analysis/load.hpp"
#include "analysis/lower_bound.hpp"
#include "analysis/textbook.hpp"
#include "report/text_table.hpp"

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
  Explainer(const Study& study, const Json& result) : study_(study), result_(result) {}

  Json run(const std::string& name) {
    out_ = {{"name", name}, {"time_s", result_["time_s"]}, {"path_s", study_.time().value()}};
    split_path();
    out_["findings"] = Json::object();
    if (result_.contains("rule"))
      say("selector", fmt::format("chose {}: {}", with_settings(result_["selected"], result_["settings"]),
                                  result_["rule"].get<std::string>()));
    convention();
    bottleneck();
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
    for (const Stretch& stretch : study_.path)
      for (Split* split : {&whole, &by_phase[stretch.phase]})
        (*split)[static_cast<size_t>(stretch.term)] += stretch.end - stretch.begin;
    out_["terms_s"] = terms_of(whole);
    Json& phases = out_["phases"] = Json::array();
    for (const auto& [phase, split] : by_phase)
      phases.push_back({{"name", phase ? schedule_.phases[*phase].name : "entry"}, {"terms_s", terms_of(split)}});
  }

  void convention() {
    const int iterations = result_["iterations"];
    if (iterations == 1 && study_.timing != Timing::mean) return;
    say("convention",
        fmt::format("the path is that of one call alone, {}; with timing {} and iterations {}, it is {}",
                    to_string(study_.time()), name_of(study_.timing), iterations, time_text(result_["time_s"])));
  }

  void bottleneck() {
    const std::vector<double>& carried = study_.timeline.link_bytes;
    const auto busy = [&](ResourceId link) { return Seconds(carried[link] / platform_.capacities()[link].value()); };
    ResourceId link = 0;
    for (ResourceId other = 0; other < carried.size(); ++other)
      if (busy(other) > busy(link)) link = other;
    if (carried.empty() || carried[link] == 0) return;
    const std::string name = platform_.network().link_name(link);
    const Rate rate = platform_.capacities()[link];
    const Bytes bytes(std::llround(carried[link]));
    out_["bottleneck"] = {{"link", name}, {"bytes", bytes.value()}, {"busy_s", busy(link).value()}};
    say("bottleneck link", fmt::format("{} carries {} at {}, which takes {:.1f} % of the call", name, to_string(bytes),
                                       to_string(rate), busy(link) / end_ * 100));

    const Json& busbw = result_["busbw_GBps"];
    const double counted = bus_factor(call_.collective, call_.ranks);
    const double share = carried[link] / static_cast<double>(call_.size().value());
    if (busbw.is_null() || gigabytes_per_second(busbw) <= rate || share >= counted) return;
    say("bus bandwidth",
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
    say("most loaded rank", fmt::format("rank {} sends {}, receives {} and reduces {}; it moves {:.2f} times the mean",
                                        rank, to_string(load.sent[rank]), to_string(load.received[rank]),
                                        to_string(load.reduced[rank]), imbalance(moved)));
  }

  void formula() {
    const std::optional<Plan>& plan = study_.run.work.plan;
    if (!plan || plan->algorithm->cost.formula.empty()) return;
    const TextbookCost& cost = plan->algorithm->cost;
    const CostTerms terms = cost_terms(study_.seen());
    std::string text = cost.formula;
    if (const std::string filled = filled_in(text, terms); filled != text) text += "\n= " + filled;
    if (cost.seconds && call_.ranks > 1) {
      out_["textbook_s"] = cost.seconds(terms);
      text += fmt::format("\n= {}, if p is a power of two, blocks are equal and settings are default",
                          time_text(out_["textbook_s"]));
    }
    say("textbook", text);
  }

  void bound() {
    const std::optional<LowerBound> least = lower_bound(call_, platform_, study_.run.conditions.library);
    if (!least || least->time() == Seconds()) return;
    out_["lower_bound_s"] = least->time().value();
    const std::string what = least->bytes == Bytes() ? "a signal must " + least->crossing
                                                     : fmt::format("{} must {} at {}", to_string(least->bytes),
                                                                   least->crossing, to_string(least->rate));
    say("lower bound", fmt::format("{}: {}, after {}. The call takes {:.2f} times that", to_string(least->time()), what,
                                   to_string(least->latency), end_ / least->time()));
  }

  const Study& study_;
  const Json& result_;
  const Schedule& schedule_ = study_.run.work.schedule;
  const Call& call_ = schedule_.call;
  const Platform& platform_ = study_.run.platform;
  Seconds end_ = std::ranges::max(study_.timeline.finish);
  Json out_;
};

// A row for each of some things that have a `name` and `terms_s`. The rarer terms have a column only if they occur.
std::string split_table(const std::string& title, const Json& rows) {
  std::vector<Column> columns{{title}};
  std::vector<Seconds> totals(rows.size());
  for (const Json& row : rows) columns[0].cells.push_back(row["name"]);
  for (const Term term : all_values<Term>()) {
    Column column{name_of(term), {}, true};
    bool is_shown = term <= Term::waiting;
    for (size_t row = 0; row < rows.size(); ++row) {
      const Seconds time(rows[row]["terms_s"][column.title].get<double>());
      column.cells.push_back(time == Seconds() ? "-" : to_string(time));
      totals[row] += time;
      is_shown = is_shown || time > Seconds();
    }
    if (is_shown) columns.push_back(column);
  }
  Column& total = columns.emplace_back(Column{"total", {}, true});
  for (const Seconds time : totals) total.cells.push_back(to_string(time));
  if (table_width(columns) > page_width)
    std::erase_if(columns,
                  [&](const Column& column) { return std::ranges::count(column.cells, "-") == std::ssize(rows); });
  return text_table(columns);
}

std::string single_text(const Json& explained) {
  constexpr size_t indent = 18;
  Json rows = explained["phases"];
  if (rows.size() != 1) rows.push_back({{"name", "whole path"}, {"terms_s", explained["terms_s"]}});
  std::string text = fmt::format("-- {}: {}\n\n{}\n", explained["name"].get<std::string>(),
                                 time_text(explained["time_s"]), split_table("critical path", rows));
  for (const auto& finding : explained["findings"].items())
    text += wrapped(fmt::format("{:<{}}{}", finding.key(), indent, finding.value().get<std::string>()), indent);
  return text;
}

}  // namespace

Json explanation(const Study& study, const Json& result, const std::string& name) {
  return Explainer(study, result).run(name);
}

std::string deciding_term(const Json& explanations) {
  if (explanations.size() < 2) return "";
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
  const std::string text = fmt::format("{} beats {} by {} ({:.3g} % of its time).", winner["name"].get<std::string>(),
                                       loser["name"].get<std::string>(), to_string(lead), lead / time_of(&loser) * 100);
  if (winner["path_s"] >= loser["path_s"]) return text + " The timing convention decides: one call alone is no faster.";
  const auto [worst, best] = std::ranges::minmax(terms, {}, saving);
  const bool has_price = -saving(worst) > lead.value() / 100;
  return fmt::format("{} The term that decides is {}: {}.{}", text, best, against(best),
                     has_price ? fmt::format(" It pays more in {}: {}.", worst, against(worst)) : "");
}

std::string question_of(const Json& result) {
  const auto known = [&](const char* field) { return result.contains(field) && !result[field].is_null(); };
  std::string text = known("collective") ? result["collective"] : "program";
  if (known("size_bytes")) text += " of " + to_string(Bytes(result["size_bytes"].get<int64_t>()));
  if (known("ranks")) text += " on " + result["ranks"].dump() + " ranks";
  text += ", platform " + result["platform"].get<std::string>();
  for (const auto& item : result["swept"].items())
    if (const std::string& key = item.key();
        !names_a_rival(key) && !known(key.c_str()) && (key != "size" || !known("size_bytes")))
      text += ", " + key + " " + item.value().get<std::string>();
  return text;
}

std::string explanation_text(const Json& cases) {
  std::vector<std::string> parts;
  for (const Json& answer : cases) {
    const Json& explanations = answer["explanations"];
    parts.push_back(wrapped("== " + answer["question"].get<std::string>(), 3));
    for (const Json& explained : explanations) parts.push_back(single_text(explained));
    for (const auto& item : answer["left_out"].items())
      parts.push_back(wrapped(fmt::format("-- {}: {}", item.key(), item.value().get<std::string>()), 3));
    if (explanations.size() > 1)
      parts.push_back("-- compared\n\n" + split_table("algorithm", explanations) + "\n" +
                      wrapped(answer["verdict"], 0));
  }
  return join(parts, "\n");
}

}  // namespace collsim
