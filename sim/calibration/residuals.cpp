#include "calibration/residuals.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace collsim {
namespace {

double geometric_median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return std::sqrt(values[(values.size() - 1) / 2] * values[values.size() / 2]);
}

// Where sizes lie close together, a smaller spike than the search leaves out can be told as well.
void remove_spikes(Curve& curve) {
  constexpr double spike = 1.3;
  const std::vector<double> measured = curve.factors;
  for (size_t i = 1; i + 1 < measured.size(); ++i)
    if (const double beside = std::max(measured[i - 1], measured[i + 1]);
        curve.sizes[i + 1] <= curve.sizes[i - 1] * 5 && measured[i] > spike * beside)
      curve.factors[i] = beside;
}

constexpr size_t most_folds = 4;

// The rows of each fold.
std::vector<std::vector<size_t>> folds_of(const std::vector<Trials::Row>& rows) {
  using Label = std::tuple<int, int, std::optional<Collective>, std::string>;
  const std::array<Label (*)(const Trials::Row&), 2> groupings{
      [](const Trials::Row& row) { return Label(row.kind.nodes, row.kind.ranks, {}, {}); },
      [](const Trials::Row& row) {
        return Label(0, 0, row.kind.collective,
                     row.kind.collective ? row.kind.algorithm.substr(0, row.kind.algorithm.find(' ')) : "");
      }};
  std::vector<std::vector<size_t>> folds(most_folds);
  for (const auto label_of : groupings) {
    std::map<Label, std::vector<size_t>> groups;
    for (size_t row = 0; row < rows.size(); ++row) groups[label_of(rows[row])].push_back(row);
    if (groups.size() < 2) continue;
    size_t turn = 0;
    for (const auto& group : groups) std::ranges::copy(group.second, std::back_inserter(folds[turn++ % most_folds]));
    return folds;
  }
  std::multimap<Bytes, size_t> by_size;
  for (size_t row = 0; row < rows.size(); ++row) by_size.emplace(rows[row].kind.size, row);
  size_t place = 0;
  for (const auto& entry : by_size) folds[place++ * most_folds / rows.size()].push_back(entry.second);
  return folds;
}

}  // namespace

std::vector<Curve> residual_curves(const std::vector<CallKind>& kinds, const std::vector<double>& ratios,
                                   const std::vector<size_t>& rows) {
  std::map<std::tuple<Library, Collective, int, int, std::string>, std::map<Bytes, std::vector<double>>> repeats;
  for (const size_t row : rows)
    if (const CallKind& kind = kinds[row]; kind.collective)
      repeats[{kind.library, *kind.collective, kind.nodes, kind.ranks, kind.algorithm}][kind.block()].push_back(
          std::clamp(1 / ratios[row], 0.001, 1000.0));
  std::vector<Curve> curves;
  for (const auto& [label, sizes] : repeats) {
    Curve& curve = curves.emplace_back();
    std::tie(curve.library, curve.collective, curve.nodes, curve.ranks, curve.algorithm) = label;
    for (const auto& [size, factors] : sizes) {
      curve.sizes.push_back(size);
      curve.factors.push_back(geometric_median_of(factors));
    }
    remove_spikes(curve);
  }
  return curves;
}

std::vector<double> cross_validate(const Trials& trials, const ParameterSearch& search) {
  const std::vector<CallKind> kinds = trials.kinds();
  std::vector<double> ratios;
  for (std::vector<size_t>& unseen : folds_of(trials.rows())) {
    std::ranges::sort(unseen);
    std::vector<size_t> seen;
    std::ranges::set_difference(search.steady_rows(), unseen, std::back_inserter(seen));
    if (seen.empty() || unseen.empty()) continue;
    const std::vector<double> refitted = search.ratios_if_fitted_on(seen);
    const std::vector<Curve> residuals = residual_curves(kinds, refitted, seen);
    for (const size_t row : unseen) ratios.push_back(refitted[row] * residual_at(residuals, kinds[row]));
  }
  return ratios;
}

}  // namespace collsim
