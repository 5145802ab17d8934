#include "tuning/score.hpp"

#include <nlohmann/json.hpp>

#include "calibration/comparison.hpp"
#include "run/result_json.hpp"
#include "tuning/thresholds.hpp"

namespace collsim {
namespace {

std::string label_of(const Request& point) {
  std::string text = point.algorithm;
  for (const auto& [name, setting] : point.settings) text += " " + name + "=" + to_string(setting);
  return text;
}

std::optional<Seconds> time_of_selectors_choice(const std::vector<Measurement>& rivals) {
  const Result choice = simulate(selector_for(rivals[0].point), {.check = false, .replay = false});
  const auto is_chosen = [&](const auto& given) { return std::ranges::count(choice.settings, given) > 0; };
  for (const Measurement& rival : rivals) {
    if (choice.selected == rival.point.algorithm && std::ranges::all_of(rival.point.settings, is_chosen))
      return rival.time;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Pick> judge(const MeasuredContest& measured, const SweepOptions& options) {
  std::map<Bytes, std::vector<Measurement>> by_size;
  for (const MeasuredCurve& curve : measured.candidates)
    for (const auto& [size, row] : curve) by_size[size].push_back(row);
  std::erase_if(by_size, [](const auto& entry) { return entry.second.size() < 2; });
  std::vector<Measurement> rows;
  for (const auto& [size, rivals] : by_size) rows.insert(rows.end(), rivals.begin(), rivals.end());
  if (rows.empty()) return {};
  const Json results = predict(rows, options);

  std::vector<Pick> picks;
  auto result = results.begin();
  for (const auto& [size, rivals] : by_size) {
    const Measurement* chosen = nullptr;
    Seconds least = never;
    for (const Measurement& rival : rivals) {
      const Json& own = *result++;
      if (own.contains("error")) throw InputError(own["error"].get<std::string>());
      if (const Seconds time(own.value("time_s", never.value())); time < least)
        std::tie(chosen, least) = std::pair(&rival, time);
    }
    if (!chosen) continue;
    const Measurement& best = *std::ranges::min_element(rivals, {}, &Measurement::time);
    picks.push_back(
        {size, label_of(best.point), label_of(chosen->point), best.time, chosen->time,
         measured.standard.contains(size) ? measured.standard.at(size).time : time_of_selectors_choice(rivals)});
  }
  return picks;
}

Score score_of(const std::vector<Pick>& picks) {
  Score score{static_cast<int>(picks.size())};
  const auto known = std::ranges::count_if(picks, [](const Pick& pick) { return pick.library_time.has_value(); });
  for (const Pick& pick : picks) {
    score.ours += (pick.chosen_time / pick.best_time - 1) / score.sizes;
    score.ours_against_all +=
        (pick.chosen_time / std::min(pick.best_time, pick.library_time.value_or(never)) - 1) / score.sizes;
    if (pick.library_time)
      score.library =
          score.library.value_or(0) + (*pick.library_time / pick.best_time - 1) / static_cast<double>(known);
  }
  return score;
}

Json score_json(const std::vector<Pick>& picks) {
  if (picks.empty()) return nullptr;
  const Score score = score_of(picks);
  Json json{{"ours", score.ours},
            {"library", score.library ? Json(*score.library) : Json()},
            {"ours_against_all", score.ours_against_all}};
  for (const Pick& pick : picks)
    json["sizes"].push_back({{"size_bytes", pick.size.value()},
                             {"best", pick.best},
                             {"chosen", pick.chosen},
                             {"best_s", pick.best_time.value()},
                             {"chosen_s", pick.chosen_time.value()},
                             {"library_s", pick.library_time ? Json(pick.library_time->value()) : Json()}});
  return json;
}

}  // namespace collsim
