#include "tuning/fields.hpp"
#include "run/result_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace collsim {

Json table_for(const Contest& contest) {
  const Request& point = contest.standard;
  Json swept = Json::object();
  for (const auto& [key, value] : contest.swept) swept[key] = value;
  return {{"platform", point.platform->name},
          {"library", name_of(point.effective_library())},
          {"collective", name_of(point.collective.value_or(Collective::allreduce))},
          {"nodes", contest.job.nodes},
          {"ranks", contest.job.ranks},
          {"swept", swept},
          {"ranges", Json::array()}};
}

void add_gain(Json& range, const WinningInterval& interval, const std::vector<TimePair>& time_pairs, double tolerance) {
  std::vector<double> logs;
  std::pair<double, Bytes> most{-never.value(), Bytes()};
  for (const auto& [size, ours, theirs] : time_pairs) {
    if (ours == never || theirs == never || ours == Seconds() || theirs == Seconds()) continue;
    logs.push_back(std::log(theirs / ours));
    if (theirs / ours - 1 > most.first) most = {theirs / ours - 1, size};
  }
  const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / static_cast<double>(logs.size());
  range["mean_gain"] = logs.empty() ? Json() : Json(std::expm1(mean));
  range["max_gain"] = logs.empty() ? Json() : Json(most.first);
  range["max_gain_size_bytes"] = logs.empty() ? Json() : Json(most.second.value());
  range["keeps_default"] =
      !interval.winner || interval.gives_way || (!logs.empty() && (most.first < tolerance || mean < 0));
}

Json curve_of(const Request& point, int ranks, const std::map<Bytes, Seconds>& times) {
  const double factor = bus_factor(point.collective.value_or(Collective::allreduce), ranks);
  Json curve{{"algorithm", point.algorithm}};
  curve["settings"] = to_json(point.settings);
  Json& points = curve["points"] = Json::array();
  for (const auto& [size, time] : times) {
    if (time == never) continue;
    const Json busbw = time > Seconds() ? Json(size / time * factor / gigabytes_per_second(1)) : Json();
    points.push_back({{"size_bytes", size.value()}, {"time_s", time.value()}, {"busbw_GBps", busbw}});
  }
  return curve;
}

}  // namespace collsim
