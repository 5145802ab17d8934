#include "calibration/probes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "platform/platform.hpp"
#include "run/simulate.hpp"

namespace collsim {
namespace {

constexpr std::array probed_collectives{Collective::allreduce, Collective::allgather, Collective::alltoall};
constexpr std::array probed_sizes{1_KiB, 1_MiB, 256_MiB};
// A larger job is probed with fewer ranks a node, and then with fewer nodes.
constexpr int most_probed_ranks = 64;
// A probe may move this much further than the rows have.
constexpr double allowed_excess = 1.5;
// Beyond that, the rows must favour the move by these odds, as a logarithm.
constexpr double gain_for_far_move = 6;
constexpr int most_held_back = 3;
// Nine measurements in ten lie within so many standard deviations.
constexpr double deviations_in_range = 1.645;

bool fits(const PlatformSpec& spec, const JobSize& job) {
  try {
    return Platform(spec, job).ranks() > 1;
  } catch (const InputError&) {
    return false;
  }
}

// An algorithm that works in segments of a fixed size is not, from some size on.
bool is_affordable(const Request& point) {
  constexpr int64_t most_work = 40'000;
  const Result result = simulate(point, {.check = false, .replay = false, .keep = true});
  return result.is_done() && replay_work(result.run->work->schedule, 1) <= most_work;
}

// Each library's row on the most nodes.
std::vector<const Trials::Row*> largest_jobs(const Trials& fitted) {
  std::map<Library, const Trials::Row*> largest;
  for (const Trials::Row& row : fitted.rows()) {
    if (!row.kind.collective) continue;
    const Trials::Row*& known = largest.try_emplace(row.kind.library, &row).first->second;
    if (std::pair(row.kind.nodes, row.kind.ranks) > std::pair(known->kind.nodes, known->kind.ranks)) known = &row;
  }
  std::vector<const Trials::Row*> rows;
  rows.reserve(largest.size());
  for (const auto& entry : largest) rows.push_back(entry.second);
  return rows;
}

std::vector<Measurement> probe_points(const Trials& fitted, std::vector<Suggestion>& jobs) {
  std::vector<Measurement> points;
  for (const Trials::Row* row : largest_jobs(fitted)) {
    const Request& like = row->measured->point;
    const int per_node = static_cast<int>(ceil_div(row->kind.ranks, row->kind.nodes));
    Request point{.platform = like.platform, .library = row->kind.library, .written = Value::map(row->measured->where)};
    point.written.set("platform", like.given("platform"));
    int probed_nodes = 0;
    for (const int nodes : {row->kind.nodes, 4 * row->kind.nodes}) {
      if (std::exchange(probed_nodes, std::min(nodes, most_probed_ranks)) == most_probed_ranks) continue;
      point.job = {.nodes = probed_nodes, .ranks_per_node = std::min(per_node, most_probed_ranks / probed_nodes)};
      if (!fits(*point.platform, point.job)) continue;
      for (const Collective collective : probed_collectives)
        for (const Bytes size : probed_sizes) {
          std::tie(point.collective, point.size) = std::tie(collective, size);
          if (!is_affordable(point)) break;
          points.push_back({row->measured->where, size, Seconds(1), point});
          jobs.push_back({row->kind.library, collective, nodes, per_node});
        }
    }
  }
  return points;
}

double sum_of_deviations(const Matrix& covariance) {
  double sum = 0;
  for (size_t i = 0; i < covariance.size(); ++i) sum += std::sqrt(covariance[i][i]);
  return sum;
}

// What is left of it once those probes have been measured, each with the noise of a repeated run.
Matrix conditioned(Matrix covariance, const std::vector<size_t>& measured) {
  constexpr double noise = 0.03;
  for (const size_t probe : measured) {
    const std::vector<double> with = covariance[probe];
    for (size_t i = 0; i < with.size(); ++i)
      for (size_t j = 0; j < with.size(); ++j) covariance[i][j] -= with[i] * with[j] / (with[probe] + noise * noise);
  }
  return covariance;
}

}  // namespace

Probes::Probes(const Trials& fitted, int jobs)
    : fitted_(fitted),
      points_(probe_points(fitted, jobs_)),
      trials_(points_, left_out_, jobs),
      base_times_(trials_.run({{{}, trials_.every_row()}})[0]) {}

// In the logarithm, and beside the rows of its library whose sizes are within three octaves of the nearest.
double Probes::excess_move(size_t probe, Seconds time, const ParameterSearch& search,
                           const std::vector<double>& ratios_before) const {
  const CallKind& kind = trials_.rows()[probe].kind;
  std::multimap<double, double> moves;
  for (size_t row = 0; row < ratios_before.size(); ++row)
    if (const CallKind& other = fitted_.rows()[row].kind; other.library == kind.library)
      moves.emplace(std::abs(std::log2((other.size + 1_B) / (kind.size + 1_B))),
                    std::log(search.state().ratios[row] / ratios_before[row]));
  double least = 0;
  double most = 0;
  for (auto move = moves.begin(); move != moves.upper_bound(moves.begin()->first + 3); ++move) {
    least = std::min(least, move->second);
    most = std::max(most, move->second);
  }
  const double move = std::log(time / base_times_[probe]);
  return std::max(move - most, least - move);
}

std::vector<std::string> Probes::hold_back(ParameterSearch& search, const std::vector<double>& ratios_before) const {
  std::vector<std::string> keys;
  std::set<size_t> tried;
  for (int attempt = 0; attempt < most_held_back && !base_times_.empty(); ++attempt) {
    const std::vector<Seconds> times = trials_.run({{search.values(), trials_.every_row()}})[0];
    const auto excess = [&](size_t probe) { return excess_move(probe, times[probe], search, ratios_before); };
    const size_t worst = std::ranges::max(trials_.every_row(), {}, excess);
    if (excess(worst) < std::log(allowed_excess)) break;

    std::vector<size_t> suspects;
    std::vector<Trial> without;
    for (size_t variable = 0; variable < search.variables().size(); ++variable) {
      if (!search.has_moved(variable) || tried.contains(variable)) continue;
      suspects.push_back(variable);
      std::erase_if(without.emplace_back(Trial{search.values(), {worst}}).values,
                    [&](const auto& value) { return value.first == search.variables()[variable].key; });
    }
    if (suspects.empty()) break;
    const std::vector<std::vector<Seconds>> reset = trials_.run(without);
    const auto left = [&](const std::vector<Seconds>& time) {
      return std::abs(std::log(time[0] / base_times_[worst]));
    };
    const size_t culprit = suspects[std::ranges::min_element(reset, {}, left) - reset.begin()];
    tried.insert(culprit);
    if (search.try_without(culprit, gain_for_far_move)) keys.push_back(search.variables()[culprit].key);
  }
  return keys;
}

// Of the logarithms of the probes' times, as far as the variables leave them open.
Matrix Probes::covariance(const ParameterSearch& search) const {
  constexpr double step = 0.1;
  std::vector<size_t> open;
  std::vector<Trial> slower{{search.values(), trials_.every_row()}};
  for (size_t i = 0; i < search.variables().size(); ++i) {
    const FreeParameter& variable = search.variables()[i];
    if (variable.effect == Effect::threshold || !(variable.has_value || search.has_moved(i))) continue;
    open.push_back(i);
    slower.emplace_back(slower[0]).values.emplace_back(variable.key,
                                                       variable.text_at(search.state().positions[i] + step));
  }
  const std::vector<std::vector<Seconds>> times = trials_.run(slower);
  const auto slope = [&](size_t probe, size_t i) { return std::log(times[i + 1][probe] / times[0][probe]) / step; };
  const Matrix posterior = search.inference().covariance(search.linearisation());
  Matrix covariance(base_times_.size(), std::vector<double>(base_times_.size()));
  for (size_t one = 0; one < covariance.size(); ++one)
    for (size_t j = 0; j < open.size(); ++j) {
      double with_variable = 0;
      for (size_t i = 0; i < open.size(); ++i) with_variable += slope(one, i) * posterior[open[i]][open[j]];
      for (size_t other = 0; other < covariance.size(); ++other)
        covariance[one][other] += with_variable * slope(other, j);
    }
  return covariance;
}

Probes::Outlook Probes::outlook(const ParameterSearch& search, const std::vector<Curve>& residuals) const {
  constexpr size_t most_suggestions = 2;
  Matrix open = covariance(search);
  std::vector<CallKind> kinds = trials_.kinds();
  std::vector<double> unexplained;
  std::map<Suggestion, std::vector<size_t>> candidates;
  for (size_t probe = 0; probe < kinds.size(); ++probe) {
    const double known = interpolate(residuals, kinds[probe]).correlation;
    unexplained.push_back(search.inference().model_error(kinds[probe]) * std::sqrt(1 - known * known));
    candidates[jobs_[trials_.rows()[probe].measured - points_.data()]].push_back(probe);
  }

  Outlook outlook;
  for (const auto& [job, probes] : candidates) {
    const CallKind& first = kinds[probes[0]];
    Curve& curve = outlook.spreads.emplace_back(Curve{job.library, job.collective, "", first.nodes, first.ranks});
    for (const size_t probe : probes) {
      curve.sizes.push_back(kinds[probe].block());
      curve.factors.push_back(std::min(1000.0, std::exp(deviations_in_range * std::sqrt(open[probe][probe]))));
    }
  }

  for (size_t i = 0; i < kinds.size(); ++i)
    for (size_t j = 0; j < kinds.size(); ++j)
      open[i][j] += unexplained[i] * unexplained[j] * correlation(kinds[i], kinds[j]);
  while (!candidates.empty() && outlook.suggestions.size() < most_suggestions) {
    const auto best = std::ranges::min_element(
        candidates, {}, [&](const auto& candidate) { return sum_of_deviations(conditioned(open, candidate.second)); });
    open = conditioned(open, best->second);
    outlook.suggestions.push_back(best->first);
    candidates.erase(best);
  }
  return outlook;
}

}  // namespace collsim
