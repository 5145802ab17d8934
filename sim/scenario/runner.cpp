#include "scenario/runner.hpp"

#include <nlohmann/json.hpp>

namespace collsim {

Json run_points(const std::vector<Point>& points, const RunOptions& options) {
  Json results = Json::array();
  for (const Point& point : points) results.push_back(run_point(point, options));
  return results;
}

}  // namespace collsim
