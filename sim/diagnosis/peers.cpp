#include "diagnosis/peers.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace collsim {
namespace {

// Healthy repeats differ by 1 to 4 %. That belief weighs as much as a few runs do.
constexpr double usual_noise = 0.03;
constexpr double weight_of_usual_noise = 4;
// Healthy sites with the same hardware differ by about this much.
constexpr double least_slowdown_of_part = 1.1;
constexpr double least_slowdown_of_lone_run = 1.5;

// The logarithms of the healthy runs' times in one test.
struct HealthyLevel {
  double centre = 0;
  double noise = usual_noise;
  int runs = 0;

  bool holds(double level) const { return std::abs(level - centre) <= 3 * noise; }
};

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// Takes the runs near `start` for healthy, and estimates again from those, until it settles.
HealthyLevel healthy_level(const std::vector<double>& levels, double start) {
  HealthyLevel healthy{start};
  for (int pass = 0; pass < 20; ++pass) {
    std::vector<double> near = levels;
    std::erase_if(near, [&](double level) { return !healthy.holds(level); });
    healthy.runs = static_cast<int>(near.size());
    healthy.centre = median_of(near);
    double squares = weight_of_usual_noise * usual_noise * usual_noise;
    for (const double level : near) squares += std::pow(level - healthy.centre, 2);
    healthy.noise = std::sqrt(squares / (healthy.runs - 1 + weight_of_usual_noise));
  }
  return healthy;
}

// At each size that more than half of `quorum` runs have.
TimeBySize median_curve(const std::vector<TimedRun>& runs, const std::vector<size_t>& members, size_t quorum) {
  std::map<Bytes, std::vector<double>> logs;
  for (const size_t run : members)
    for (const auto& [size, time] : runs[run].times) logs[size].push_back(std::log(time.value()));
  TimeBySize curve;
  for (const auto& [size, own] : logs)
    if (2 * own.size() > quorum) curve[size] = Seconds(std::exp(median_of(own)));
  return curve;
}

class PeerSearch {
 public:
  PeerSearch(std::vector<TimedRun>& runs, const std::vector<ClusterPart>& parts)
      : runs_(runs), parts_(parts), standings_(runs.size()), widest_part_(runs.size()) {
    const std::vector<std::vector<size_t>> tests = runs_by_test(runs);
    for (size_t test = 0; test < tests.size(); ++test)
      for (const size_t run : tests[test]) standings_[run].test = test;
    for (const ClusterPart& part : parts) {
      std::map<size_t, size_t> counts;
      for (const size_t run : part.runs) ++counts[standings_[run].test];
      for (const auto& [test, count] : counts) widest_part_[test] = std::max(widest_part_[test], count);
    }
    for (size_t test = 0; test < tests.size(); ++test) levels_.push_back(rank_runs(tests[test], widest_part_[test]));
  }

  PeerComparison compare() {
    PeerComparison found;
    while (const std::optional<SlowParts> next = best_supported_parts()) record(*next, found);
    if (const std::optional<SlowParts> link = link_of_slow_runs()) record(*link, found);
    for (size_t run = 0; run < runs_.size(); ++run)
      if (is_slow_alone(run, least_slowdown_of_lone_run)) found.unexplained.push_back(run);
    return found;
  }

 private:
  struct Standing {
    size_t test = 0;
    std::optional<double> excess;  ///< the logarithm of its slowdown; none without peers, and once it is explained
    bool is_healthy = false;
    bool is_like_healthy = false;  ///< some healthy run had the same settings, so that its hosts may be to blame
  };

  HealthyLevel rank_runs(std::vector<size_t> members, size_t widest_part) {
    const TimeBySize middle = median_curve(runs_, members, members.size());
    const std::vector<Bytes> band = large_sizes(middle);
    std::erase_if(members, [&](size_t run) { return !slowdown_at(band, runs_[run].times, middle); });
    if (members.size() < 2) return {};
    std::vector<double> levels;
    levels.reserve(members.size());
    for (const size_t run : members) levels.push_back(std::log(*slowdown_at(band, runs_[run].times, middle)));
    std::vector<double> sorted = levels;
    std::ranges::sort(sorted);
    // Where one fault could slow a third of the runs or more, the middle run may be a slow one.
    const bool may_be_outnumbered = 3 * std::max<size_t>(widest_part, 2) >= members.size();
    const HealthyLevel healthy = healthy_level(levels, sorted[sorted.size() / (may_be_outnumbered ? 8 : 2)]);

    std::vector<size_t> sound;
    std::set<std::set<std::string>> settings;
    for (size_t i = 0; i < members.size(); ++i) {
      Standing& standing = standings_[members[i]];
      standing.excess = levels[i] - healthy.centre;
      standing.is_healthy = healthy.holds(levels[i]);
      if (!standing.is_healthy) continue;
      sound.push_back(members[i]);
      settings.insert(runs_[members[i]].last().conditions);
    }
    TimeBySize usual = median_curve(runs_, sound, 0);
    usual.erase(usual.upper_bound(band.front()), usual.end());
    for (const size_t run : members) {
      standings_[run].is_like_healthy = settings.contains(runs_[run].last().conditions);
      runs_[run].by_peers = usual;
    }
    return {healthy.centre, healthy.noise, static_cast<int>(sound.size())};
  }

  // So many standard errors are reached by chance in less than one of a hundred healthy clusters.
  static double least_significance(size_t tried) { return std::sqrt(2 * std::log(100.0 * static_cast<double>(tried))); }

  // Those of its runs that are not yet explained, in the tests where some healthy run did without it.
  std::vector<size_t> witnesses_of(const ClusterPart& part) const {
    std::map<size_t, int> healthy_users;
    for (const size_t run : part.runs) healthy_users[standings_[run].test] += standings_[run].is_healthy ? 1 : 0;
    std::vector<size_t> witnesses = part.runs;
    std::erase_if(witnesses, [&](size_t run) {
      const Standing& standing = standings_[run];
      return !standing.excess || !standing.is_like_healthy ||
             healthy_users[standing.test] == levels_[standing.test].runs;
    });
    return witnesses;
  }

  double excess_of(const std::vector<size_t>& runs) const {
    double sum = 0;
    for (const size_t run : runs) sum += *standings_[run].excess;
    return sum / static_cast<double>(runs.size());
  }

  // By how much blaming one part for these runs lowers their squared errors; 0 unless they are surely and nearly all
  // slow.
  double support_of(const std::vector<size_t>& runs) const {
    if (runs.empty()) return 0;
    const auto count = static_cast<double>(runs.size());
    const double excess = excess_of(runs);
    const auto slow = std::ranges::count_if(runs, [&](size_t run) { return *standings_[run].excess > excess / 2; });
    double variance = 0;
    for (const size_t run : runs) {
      const HealthyLevel& level = levels_[standings_[run].test];
      variance += level.noise * level.noise * (1 / count + 1.0 / level.runs) / count;
    }
    const bool is_sure = excess >= std::log(least_slowdown_of_part) && static_cast<double>(slow) >= 0.75 * count &&
                         excess >= least_significance(parts_.size()) * std::sqrt(variance);
    return is_sure ? count * excess * excess : 0;
  }

  std::optional<SlowParts> best_supported_parts() const {
    std::optional<SlowParts> best;
    double most = 0;
    for (const ClusterPart& part : parts_) {
      const std::vector<size_t> runs = witnesses_of(part);
      if (best && runs == best->runs) {
        best->parts.push_back(&part);
      } else if (const double support = support_of(runs); support > most) {
        most = support;
        best = {{&part}, runs, std::exp(excess_of(runs))};
      }
    }
    return best;
  }

  bool is_slow_alone(size_t run, double least_slowdown) const {
    const Standing& standing = standings_[run];
    return standing.excess && *standing.excess >= std::log(least_slowdown) &&
           *standing.excess >= least_significance(runs_.size()) * levels_[standing.test].noise;
  }

  // One of a link's parallel cables slows only the runs that are routed over it. The link is blamed if all slow runs
  // cross it, and chance would do that less than once in a hundred times.
  std::optional<SlowParts> link_of_slow_runs() const {
    SlowParts slow;
    for (size_t run = 0; run < runs_.size(); ++run)
      if (standings_[run].is_like_healthy && is_slow_alone(run, least_slowdown_of_part)) slow.runs.push_back(run);
    const auto links = static_cast<double>(std::ranges::count(parts_, PartKind::link, &ClusterPart::kind));
    for (const ClusterPart& part : parts_) {
      const double share = static_cast<double>(part.runs.size()) / static_cast<double>(runs_.size());
      if (part.kind == PartKind::link && std::ranges::includes(part.runs, slow.runs) &&
          links * std::pow(share, slow.runs.size()) < 0.01)
        slow.parts.push_back(&part);
    }
    if (slow.parts.empty()) return std::nullopt;
    slow.slowdown = std::exp(excess_of(slow.runs));
    return slow;
  }

  void record(const SlowParts& slow, PeerComparison& found) {
    found.slow_parts.push_back(slow);
    for (const size_t run : slow.runs) standings_[run].excess.reset();
  }

  std::vector<TimedRun>& runs_;
  const std::vector<ClusterPart>& parts_;
  std::vector<Standing> standings_;   ///< by run
  std::vector<size_t> widest_part_;   ///< by test: the most of its runs that share a part
  std::vector<HealthyLevel> levels_;  ///< by test
};

}  // namespace

PeerComparison compare_with_peers(std::vector<TimedRun>& runs, const std::vector<ClusterPart>& parts) {
  return PeerSearch(runs, parts).compare();
}

}  // namespace collsim
