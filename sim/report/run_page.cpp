#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "report/cases.hpp"
#include "report/explanation.hpp"
#include "report/page.hpp"
#include "report/page_data.hpp"
#include "report/pictures.hpp"
#include "report/player.hpp"
#include "report/result_columns.hpp"
#include "report/seed_summary.hpp"
#include "report/short_paths.hpp"
#include "report/training.hpp"

namespace collsim {
namespace {

constexpr size_t most_phases = 40;

// A point's swept keys, and its figures as the terminal's table writes them.
Json shown_point(const Result& result, const std::vector<Column>& measures, size_t point) {
  Json shown{{"keys", Json::object()}, {"cells", Json::object()}};
  for (const auto& [key, value] : result.swept) shown["keys"][key] = value;
  for (const Column& column : measures) {
    const bool is_wanted = &column == measures.data() ||
                           std::ranges::count(std::array{"range", "busbw", "memory", "MFU"}, column.title) > 0;
    if (is_wanted && !column.cells[point].empty())
      shown["cells"][column.title] = column.cells[point] + (column.caption.empty() ? "" : " " + column.caption);
  }
  return shown;
}

// How many points get details. Each is replayed again, and takes room in the page.
size_t most_details(const std::vector<Result>& results) {
  const auto is_small = [](const Result& result) {
    return result.messages <= 500 && result.ranks <= 16 && result.steps.empty() && !result.summa && !result.workload;
  };
  return std::ranges::all_of(results, is_small) ? 96 : 32;
}

Json chart_place(const Result& result) {
  const std::string subject = (result.collective ? name_of(*result.collective) : "program") + " on " + result.platform;
  return {{"chart", chart_title(subject, result.swept, result.size || !result.time)},
          {"nodes", result.nodes ? Json(*result.nodes) : Json()},
          {"ranks", result.ranks ? Json(*result.ranks) : Json()}};
}

class RunPage {
 public:
  RunPage(const std::vector<Request>& points, const std::vector<Result>& results)
      : points_(points), results_(results) {}

  Json data() {
    Json all = Json::array();
    for (size_t number = 0; number < groups_.size(); ++number) all.push_back(summary(number));
    Json shown = thinned(all, row_budget, "cases", notes_);

    budget_left_ -= embedded_size(shown);

    size_t algorithms = 1;
    std::vector<Json*> finished;
    for (Json& job : shown) {
      algorithms = std::max(algorithms, group_of(job).points.size());
      if (sample_of(group_of(job)).time) finished.push_back(&job);
    }
    const std::vector<size_t> chosen = spread(finished.size(), most_details_ / algorithms);
    details_left_ = static_cast<int64_t>(std::min(most_details_, chosen.size() * algorithms));
    for (const size_t index : chosen) add_details(*finished[index]);
    add_players();
    if (chosen.size() < finished.size() || algorithms > most_details_)
      notes_.push_back(fmt::format(
          "{} of {} cases can be seen in detail, with up to {} algorithms each. To see another, run it alone.",
          chosen.size(), groups_.size(), most_details_));
    return {{"terms", all_names<Term>()}, {"notes", notes_}, {"jobs", shown}};
  }

 private:
  struct WaitingPlayer {
    Json* job;
    size_t member;
    Json data;
  };

  const JobGroup& group_of(const Json& summary) const { return groups_[summary["number"].get<size_t>()]; }

  // One that has a time, if any has.
  const Result& sample_of(const JobGroup& group) const {
    const auto finished = std::ranges::find_if(group.points, [&](size_t point) { return results_[point].is_done(); });
    return results_[finished == group.points.end() ? group.points[0] : *finished];
  }

  // The members that have a time, the fastest first.
  std::vector<std::pair<Seconds, size_t>> by_time(const JobGroup& group) const {
    std::vector<std::pair<Seconds, size_t>> members;
    for (size_t member = 0; member < group.points.size(); ++member)
      if (const std::optional<Seconds>& time = results_[group.points[member]].time) members.emplace_back(*time, member);
    std::ranges::sort(members);
    return members;
  }

  Json summary(size_t number) const {
    const JobGroup& group = groups_[number];
    Json summary = chart_place(sample_of(group));
    summary["number"] = number;
    summary["question"] = question_of(sample_of(group));
    for (size_t member = 0; member < group.points.size(); ++member)
      summary["rows"].push_back(row(group.names[member], group.points[member]));
    const auto timed = by_time(group);
    for (const auto& [time, member] : timed)
      if (ties_with(time, timed[0].first)) summary["rows"][member]["fastest"] = true;
    return summary;
  }

  Json row(const std::string& name, size_t point) const {
    const Result& result = results_[point];
    Json row = shown_point(result, measures_, point);
    row.update({{"name", name},
                {"size", result.size ? Json(result.size->value()) : Json()},
                {"time", result.time ? Json(result.time->value()) : Json()},
                {"busbw", result.busbw ? Json(*result.busbw / gigabytes_per_second(1)) : Json()}});
    if (result.time && result.time_low && result.time_high)
      row["range"] = {result.time_low->value(), result.time_high->value()};
    if (!result.rule.empty())
      row.update({{"dashed", true}, {"chose", result.selected.value_or("")}, {"label", with_choice(name, result)}});
    if (!result.time) row["problem"] = result.cause;
    return row;
  }

  void add_details(Json& summary) {
    const JobGroup& group = group_of(summary);
    auto timed = by_time(group);
    timed.resize(std::min(timed.size(), most_details_));
    std::vector<Explanation> explanations;
    for (const auto& [time, member] : timed) {
      const size_t point = group.points[member];
      if (has_long_loops(points_[point])) {
        summary["rows"][member]["problem"] = "Its loops are too long to draw in detail; use a smaller repeat.";
        continue;
      }
      const TracedRun traced(points_[point]);
      explanations.push_back(explain(traced, results_[point], group.names[member]));
      summary["rows"][member]["detail"] = detail(traced, explanations.back());
      Json player = player_data(traced.schedule);
      const int64_t size = embedded_size(player);
      if (size <= budget_left_) players_.emplace(size, WaitingPlayer{&summary, member, std::move(player)});
    }
    // A verdict on some of the algorithms might name the wrong winner, or the wrong loser.
    const std::optional<std::string> verdict = verdict_on(explanations);
    if (verdict && explanations.size() == by_time(group).size()) summary["verdict"] = *verdict;
  }

  Json detail(const TracedRun& traced, const Explanation& explanation) {
    Json out{{"explanation", to_json(explanation)}, {"pictures", picture_data(traced)}};
    const int64_t budget = budget_left_ / details_left_--;
    if (Json& phases = out["explanation"]["phases"]; phases.size() > most_phases || embedded_size(out) > budget) {
      phases.clear();
      out["pictures"]["notes"].push_back("The phases are too many to draw; `collsim explain` lists them.");
    }
    out["player"] = "This page has no room for this player; run the point alone.";
    budget_left_ -= embedded_size(out);
    return out;
  }

  // The smallest first, so that as many fit as can.
  void add_players() {
    for (auto& [size, player] : players_) {
      budget_left_ -= size;
      if (budget_left_ >= 0) (*player.job)["rows"][player.member]["detail"]["player"] = std::move(player.data);
    }
  }

  const std::vector<Request>& points_;
  const std::vector<Result>& results_;
  const std::vector<JobGroup> groups_ = group_by_job(points_, results_);
  const std::vector<Column> measures_ = result_columns(results_).measures;
  const size_t most_details_ = most_details(results_);
  Json notes_ = Json::array();
  int64_t budget_left_ = row_budget + detail_budget;
  int64_t details_left_ = 0;
  std::multimap<int64_t, WaitingPlayer> players_;  ///< by size
};

Json training_page(const std::vector<Request>& points, const std::vector<Result>& results) {
  Json notes = Json::array();
  Json training = training_pictures(points, results, notes);
  const std::vector<Column> measures = result_columns(results).measures;
  const Seconds best(training["layouts"][0]["time"].get<double>());
  for (Json& layout : training["layouts"]) {
    const size_t point = layout["point"];
    layout.update(shown_point(results[point], measures, point));
    layout["fastest"] = ties_with(*results[point].time, best);
  }
  return {{"notes", notes}, {"training", training}};
}

}  // namespace

std::string run_report(const std::vector<Request>& points, std::vector<Result> results, bool over_seeds) {
  // Paths are cut before the table is laid out, so that its columns stay aligned.
  const ShortPaths paths;
  for (Result& result : results) {
    result.platform = paths.in(result.platform);
    result.cause = paths.in(result.cause);
    for (std::optional<std::string>* name : {&result.algorithm, &result.selected})
      if (*name) *name = paths.in(**name);
    for (auto& entry : result.swept) entry.second = paths.in(entry.second);
  }
  return filled_page(are_training_steps(results) ? training_page(points, results) : RunPage(points, results).data(),
                     over_seeds ? render(summarize_seeds(results), Format::table) : render(results, Format::table),
                     warnings_of(results));
}

}  // namespace collsim
