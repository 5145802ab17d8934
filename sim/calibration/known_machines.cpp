#include "calibration/known_machines.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/files.hpp"
#include "platform/calibration_record.hpp"

namespace collsim {
namespace {

// The usual spread of a key's kind counts as much as so many machines.
constexpr double usual_spread_machines = 4;

bool shares_site(const std::vector<std::string>& logs, const std::vector<std::string>& others) {
  const auto folder = [](const std::string& log) { return std::filesystem::path(log).parent_path(); };
  return std::ranges::find_first_of(logs, others, {}, folder, folder) != logs.end();
}

}  // namespace

void learn_spreads(std::vector<FreeParameter>& variables, const std::vector<std::string>& logs) {
  std::vector<std::vector<double>> moves(variables.size());
  for (const std::string& name : builtin_names("platform")) {
    const Value layer = load_named(Value::scalar(name), "platform");
    if (!layer.find("calibration.logs")) continue;
    const PlatformSpec fitted = read_platform(Value::scalar(name));
    if (shares_site(fitted.calibration->logs, logs)) continue;
    const PlatformSpec guessed = read_platform(*layer.find("base"));
    for (size_t i = 0; i < variables.size(); ++i) {
      const std::optional<double> to = variables[i].position_in(fitted);
      const std::optional<double> from = variables[i].position_in(guessed);
      if (to && from && to != from) moves[i].push_back(*to - *from);
    }
  }
  for (size_t i = 0; i < variables.size(); ++i) {
    if (!variables[i].has_value) continue;
    double squares = usual_spread_machines * std::pow(variables[i].spread, 2);
    for (const double move : moves[i]) squares += move * move;
    variables[i].spread = std::sqrt(squares / (usual_spread_machines + static_cast<double>(moves[i].size())));
  }
}

}  // namespace collsim
