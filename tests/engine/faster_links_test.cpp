#include <fmt/core.h>

#include "core/random.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// Channels that fall into step or out of it move a time by a few per cent (docs/model.md).
constexpr double contention_noise = 1.03;

struct LinkRates {
  const char* platform;
  double nic, node, pcie;  // GB/s
};

const std::vector<LinkRates> gpu_machines{
    {"dgx-h100", 50, 450, 64},   {"dgx-a100", 25, 300, 32},   {"perlmutter", 25, 100, 32}, {"alps", 25, 150, 64},
    {"abci-v100", 12.5, 50, 16}, {"leonardo", 12.5, 100, 32}, {"aws-p5", 50, 450, 64}};
const std::vector<LinkRates> mpi_machines{{"cpu-infiniband ranks_per_node=2", 25, 12, 32},
                                          {"archer2 ranks_per_node=4", 12.5, 12, 32},
                                          {"leonardo", 12.5, 100, 32},
                                          {"dgx-h100", 50, 450, 64}};

// Everything at random, with one kind of link at three rates.
std::string random_link_sweep(uint64_t seed, const std::string& library) {
  uint64_t draws = 0;
  const auto below = [&](size_t count) { return mix(seed, draws++) % count; };
  const auto one_of = [&](const std::vector<std::string>& words) { return words[below(words.size())]; };
  const std::vector<LinkRates>& machines = library == "nccl" || library == "nvshmem" ? gpu_machines : mpi_machines;
  const LinkRates& machine = machines[below(machines.size())];
  const size_t link = below(3);
  const double rate = std::array{machine.nic, machine.node, machine.pcie}[link] * (below(2) == 0 ? 0.5 : 1);
  std::string sweep =
      fmt::format("engine=fast library={} platform={} platform.{}=[{}GB/s, {}GB/s, {}GB/s]", library, machine.platform,
                  std::array{"bandwidth", "node.bandwidth", "node.pcie.bandwidth"}[link], rate, 2 * rate, 4 * rate);
  sweep += " nodes=" + one_of({"2", "3", "4"});
  sweep += " size=" + one_of({"1KiB", "64KiB", "2MiB", "1GiB"});
  sweep += " collective=" +
           (library == "nvshmem"
                ? "broadcast"
                : one_of({"allreduce", "allgather", "reduce-scatter", "broadcast", "reduce", "alltoall", "sendrecv"}));
  return sweep + " platform.software.nccl." +
         one_of({"message_overhead=250ns", "message_overhead=2us",
                 "eager_limit=4KiB platform.software.nccl.rendezvous_gap=4us"});
}

}  // namespace

TEST_CASE("a NIC's time for each message loads no other link") {
  const auto run = [](const std::string& keys) {
    return result_of(
        "platform={base: ideal, node: {devices: 2, bandwidth: 400GB/s, pcie: {bandwidth: 10GB/s}}} nodes=2 "
        "ranks_per_node=1 algorithm.channels=1 algorithm.protocol=simple algorithm=nccl-ring collective=broadcast "
        "size=4MiB platform.software.nccl.message_overhead=10us " +
        keys);
  };
  for (const std::string engine : {"engine=fast", "engine=simgrid"}) {
    CHECK(run(engine + " platform.bandwidth=10GB/s")["time_s"] == close_to(2e-6 + 8 * 10e-6 + 0x1p22 / 10e9, 1e-6));
    CHECK(run(engine + " platform.bandwidth=11GB/s")["time_s"] == close_to(2e-6 + 8 * 10e-6 + 0x1p22 / 11e9, 1e-6));
    const Json ample = run(engine + " platform.bandwidth=100GB/s");
    CHECK(ample["time_s"] == close_to(2e-6 + 0x1p22 / 10e9, 1e-6));
    CHECK(ample["busiest_links"][0]["bytes"] == 4 << 20);
  }
}

TEST_CASE("NICs that outrun their PCIe links are no slower for it") {
  for (const char* algorithm : {"nccl", "nccl-ring", "nccl-tree", "nccl-nvls-tree"}) {
    const Json results = results_of(
        fmt::format("platform=dgx-h100 nodes=4 engine=fast collective=allreduce algorithm={} size=1GiB "
                    "platform.bandwidth=[400Gb/s, 800Gb/s, 1600Gb/s] platform.software.nccl.message_overhead=2us",
                    algorithm));
    CHECK(results[1]["time_s"] <= results[0]["time_s"]);
    CHECK(results[2]["time_s"].get<double>() <= 1.001 * results[1]["time_s"].get<double>());
  }
}

TEST_CASE("a faster link is never slower, unless the library then chooses otherwise") {
  int compared = 0;
  uint64_t seed = 0;
  for (int round = 0; round < 16; ++round)
    for (const std::string library : {"nccl", "nccl", "nccl", "mpich", "openmpi", "nvshmem"}) {
      const std::string sweep = random_link_sweep(seed++, library);
      const Json results = results_of(sweep);
      for (size_t i = 1; i < results.size(); ++i) {
        const Json& slow = results[i - 1];
        const Json& fast = results[i];
        INFO(sweep, ": ", fast.dump());
        REQUIRE(fast.contains("time_s"));
        const bool chooses_alike =
            slow["selected"] == fast["selected"] && slow.value("settings", Json()) == fast.value("settings", Json());
        if (library == "nccl" && !chooses_alike) continue;
        CHECK(fast["time_s"].get<double>() <= contention_noise * slow["time_s"].get<double>());
        ++compared;
      }
    }
  CHECK(compared > 160);
}
