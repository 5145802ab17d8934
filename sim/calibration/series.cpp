#include "calibration/series.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

namespace collsim {
namespace {

// The rows of one or more runs under the same conditions, which have no size in common.
struct Series {
  const Measurement* first = nullptr;
  std::set<Bytes> sizes;
  std::vector<size_t> points;
};

// A script that starts the benchmark once for each size still measures one curve.
std::vector<Series> joined_runs(std::vector<Series> runs) {
  std::vector<Series> all;
  for (Series& run : runs) {
    const auto is_measured = [&](Bytes size) { return all.back().sizes.contains(size); };
    if (all.empty() || all.back().first->conditions != run.first->conditions ||
        std::ranges::any_of(run.sizes, is_measured)) {
      all.push_back(std::move(run));
    } else {
      all.back().sizes.merge(run.sizes);
      all.back().points.insert(all.back().points.end(), run.points.begin(), run.points.end());
    }
  }
  return all;
}

void label_series(const std::vector<Series>& all, Json& points) {
  std::map<std::string, size_t> holders;
  std::map<std::set<std::string>, size_t> repeats;
  for (const Series& series : all) {
    ++repeats[series.first->conditions];
    for (const std::string& condition : series.first->conditions) ++holders[condition];
  }
  for (size_t i = 0; i < all.size(); ++i) {
    const Measurement& first = *all[i].first;
    std::vector<std::string> parts;
    for (const std::string& condition : first.conditions)
      if (holders[condition] < all.size()) parts.push_back(condition);
    if (parts.empty() || repeats[first.conditions] > 1)
      parts.insert(parts.begin(), fmt::format("run {} (line {})", i + 1, first.where.line));
    for (const size_t point : all[i].points)
      points[point]["variant"] = all.size() > 1 ? Json(join(parts, ", ")) : Json();
  }
}

}  // namespace

void label_variants(Json& points, const std::vector<const Measurement*>& rows) {
  std::map<std::string, std::vector<Series>> alike;
  std::map<std::tuple<std::string, int, std::set<std::string>>, size_t> places;
  for (size_t i = 0; i < rows.size(); ++i) {
    std::string label;
    for (const char* field : {"file", "collective", "algorithm", "forced", "dtype", "ranks", "nodes"})
      label += json_text(points[i][field]) + " ";
    std::vector<Series>& runs = alike[label];
    const auto [place, is_new] = places.try_emplace({label, rows[i]->run, rows[i]->conditions}, runs.size());
    if (is_new) runs.push_back({rows[i]});
    runs[place->second].sizes.insert(rows[i]->size);
    runs[place->second].points.push_back(i);
  }
  for (auto& entry : alike) label_series(joined_runs(std::move(entry.second)), points);
}

}  // namespace collsim
