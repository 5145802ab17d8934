// Seeded clusters with a known fault, whose runs are those that `measure --pairs` would make.
#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "core/random.hpp"
#include "diagnosis/diagnosis.hpp"
#include "measure/pairs.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

using Slowdown = std::function<double(int one, int other)>;

double normal_deviate(uint64_t seed, uint64_t index) {
  return std::sqrt(-2 * std::log(1 - uniform(seed, 2 * index))) *
         std::cos(2 * std::numbers::pi * uniform(seed, 2 * index + 1));
}

// The logs of hosts n0, n1 and so on. Without rounds, each host is timed alone.
class SyntheticCluster {
 public:
  SyntheticCluster(int hosts, int rounds, const std::string& platform = "") {
    for (int host = 0; host < hosts && rounds == 0; ++host) runs_.emplace_back(host, host);
    for (const std::vector<HostPair>& round : rounds_of_pairs(hosts, rounds))
      runs_.insert(runs_.end(), round.begin(), round.end());
    std::string table = "hosts,size,time_us\n";
    for (const auto& [one, other] : runs_)
      table += fmt::format("n{}{},64MiB,1\n", one, one == other ? "" : fmt::format(" n{}", other));
    const Folder folder;
    std::vector<std::string> arguments{folder.write("t.csv", table), "collective=allreduce", "library=mpich", "ranks=2",
                                       rounds == 0 ? "nodes=1" : "nodes=2"};
    if (!platform.empty()) arguments.push_back("platform=" + folder.write("site.yaml", platform));
    logs_ = read_measurements(arguments);
  }

  // The noise is drawn once for each run, so that more sizes would not average it away.
  Diagnosis diagnosis(const Slowdown& slowdown, uint64_t seed = 1, double noise = 0.03) {
    for (size_t run = 0; run < runs_.size(); ++run)
      logs_.rows[run].time = microseconds(4000) * slowdown(runs_[run].first, runs_[run].second) *
                             std::exp(noise * normal_deviate(seed, run));
    return diagnose(logs_, {.jobs = 1});
  }

 private:
  std::vector<HostPair> runs_;
  Measurements logs_;
};

Slowdown slow_host(int host, double factor) {
  return [=](int one, int other) { return one == host || other == host ? factor : 1; };
}

std::string names_in(const Diagnosis& diagnosis) {
  std::vector<std::string> names;
  names.reserve(diagnosis.suspects.size());
  for (const Suspect& suspect : diagnosis.suspects) names.push_back(name_of(suspect.kind) + " " + suspect.name);
  return join(names, ", ");
}

std::string four_leaves() {
  std::string text = "base: cpu-infiniband\nfabric.topology: listed\nfabric.cables:\n";
  for (int leaf = 0; leaf < 4; ++leaf)
    text +=
        fmt::format("  - {{switch: leaf{0}, hosts: \"n[{1}-{2}]\"}}\n  - {{switch: leaf{0}, peers: spine, count: 4}}\n",
                    leaf, 16 * leaf, 16 * leaf + 15);
  return text;
}

}  // namespace

// docs/diagnose.md gives these rates.
TEST_CASE("among 64 hosts, one that is 20 % slow is found, and nobody is accused in a healthy cluster") {
  const int clusters = 300;
  for (const int rounds : {4, 0}) {
    SyntheticCluster cluster(64, rounds);
    int found = 0;
    int accused = 0;
    for (int seed = 0; seed < clusters; ++seed) {
      const int host = static_cast<int>(mix(seed, 999) % 64);
      found += names_in(cluster.diagnosis(slow_host(host, 1.2), seed)) == fmt::format("host n{}", host) ? 1 : 0;
      accused += cluster.diagnosis(slow_host(-1, 1), clusters + seed).healthy ? 0 : 1;
    }
    MESSAGE(rounds, " rounds: found in ", found, " and accused in ", accused, " of ", clusters);
    CHECK(found >= (rounds > 0 ? 0.99 : 0.9) * clusters);
    CHECK(accused <= 0.01 * clusters);
  }
}

TEST_CASE("more noise makes it more careful") {
  SyntheticCluster cluster(64, 4);
  for (uint64_t seed = 0; seed < 40; ++seed) CHECK(names_in(cluster.diagnosis(slow_host(-1, 1), seed, 0.08)).empty());
}

TEST_CASE("several slow hosts are named, the slowest first, even if they met") {
  const Diagnosis diagnosis = SyntheticCluster(16, 4).diagnosis(
      [](int one, int other) { return std::max(slow_host(4, 1.3)(one, other), slow_host(5, 1.7)(one, other)); }, 1,
      0.01);
  CHECK(names_in(diagnosis) == "host n5, host n4");
  CHECK(*diagnosis.suspects[0].slowdown == close_to(1.7, 0.02));
  CHECK(*diagnosis.suspects[1].slowdown == close_to(1.3, 0.02));
}

TEST_CASE("a host is found although most runs have it, and one round cannot tell it from its partner") {
  for (const int hosts : {3, 4}) CHECK(names_in(SyntheticCluster(hosts, 4).diagnosis(slow_host(1, 1.7))) == "host n1");
  const Diagnosis once = SyntheticCluster(8, 1).diagnosis(slow_host(3, 1.7));
  CHECK(names_in(once) == "host n2, host n3");
  CHECK_CONTAINS(once.findings[0], "one of the hosts n[2-3]");
}

TEST_CASE("on a listed fabric, a leaf, its uplinks, one of those and a host are told apart") {
  SyntheticCluster cluster(64, 4, four_leaves());
  const auto suspects = [&](const Slowdown& slowdown) { return names_in(cluster.diagnosis(slowdown)); };
  const auto ends_on_leaf = [](int one, int other) { return (one / 16 == 2 ? 1 : 0) + (other / 16 == 2 ? 1 : 0); };
  CHECK(suspects([&](int one, int other) { return ends_on_leaf(one, other) > 0 ? 1.3 : 1; }) == "switch leaf2");
  CHECK(suspects([&](int one, int other) { return ends_on_leaf(one, other) == 1 ? 1.3 : 1; }) == "link leaf2 > spine");
  CHECK(suspects([&](int one, int other) {
          return ends_on_leaf(one, other) == 1 && mix(one, other) % 3 == 0 ? 2 : 1;
        }) == "link leaf2 > spine");
  const Diagnosis host = cluster.diagnosis(slow_host(37, 1.3));
  CHECK(names_in(host) == "host n37");
  CHECK_CONTAINS(host.findings[0], "It is cabled to leaf2.");
}
