#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "algorithms/registry.hpp"
#include "core/yaml.hpp"
#include "libraries/nccl/algorithms.hpp"
#include "libraries/nccl/schedules/estimates.hpp"
#include "platform/platform.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// A platform's name may end in "+sharp".
Problem nccl_job(const std::string& platform, int nodes, int gpus, const std::string& setup = "") {
  const std::string text = fmt::format("{{base: {}, fabric.sharp: {}, software: {{nccl: {{{}}}}}}}",
                                       platform.substr(0, platform.find('+')), platform.ends_with("+sharp"), setup);
  const Platform grown(read_platform(parse_yaml(text, {"platform"})), {.nodes = nodes, .ranks_per_node = gpus});
  return {{Collective::allreduce, nodes * gpus, 1 << 20}, Library::nccl, grown.machine(), grown.spec().software};
}

std::string with_ll128(const Problem& problem) {
  return std::string(nccl_offers(problem, "nccl-ring", "ll128") ? "ring" : "-") +
         (nccl_offers(problem, "nccl-tree", "ll128") ? " tree" : " -");
}

std::string choice_for(Problem problem, Collective collective, Bytes size) {
  problem.call.collective = collective;
  problem.call.count = size / problem.call.element / blocks_in_size(collective, problem.call.ranks);
  const Plan plan = make_plan(*find_algorithm(collective, "nccl"), problem);
  return plan.algorithm->name + " " + plan.problem.settings.word("protocol");
}

}  // namespace

TEST_CASE("LL128 is available where NCCL's own search leaves it on") {
  CHECK(with_ll128(nccl_job("perlmutter", 1, 4)) == "ring tree");
  CHECK(with_ll128(nccl_job("perlmutter", 4, 4)) == "- -");
  CHECK(with_ll128(nccl_job("perlmutter", 2, 1)) == "- -");
  CHECK(with_ll128(nccl_job("leonardo", 2, 4)) == "- -");
  CHECK(with_ll128(nccl_job("leonardo", 8, 2)) == "- -");
  CHECK(with_ll128(nccl_job("leonardo", 4, 1)) == "ring tree");
  CHECK(with_ll128(nccl_job("leonardo", 2, 4, "prefer_cross_nic: true")) == "ring -");
  CHECK(with_ll128(nccl_job("dgx-a100", 4, 8)) == "ring tree");
  CHECK(with_ll128(nccl_job("dgx-h100", 4, 8)) == "ring tree");
  CHECK(with_ll128(nccl_job("dgx-h100", 4, 8, "pxn: false, cross_nic: false")) == "- tree");
  CHECK(result_of("platform=perlmutter nodes=2 collective=allreduce library=nccl size=1MiB "
                  "algorithm.protocol=ll128")["settings"]["protocol"] == "ll128");
}

TEST_CASE("NVLS has limits on ranks and types, and a switch") {
  const auto offers = [](Problem problem, Collective collective, Bytes element, const char* name = "nccl-nvls") {
    problem.call.collective = collective;
    problem.call.element = element;
    return nccl_offers(problem, name, "simple");
  };
  const Problem eight_trays = nccl_job("gb200-nvl72", 8, 4);
  const Problem nine_trays = nccl_job("gb200-nvl72", 9, 4);
  for (const Collective collective : {Collective::allgather, Collective::reduce_scatter}) {
    CHECK(offers(eight_trays, collective, 2_B));
    CHECK(!offers(nine_trays, collective, 2_B));
  }
  CHECK(offers(nine_trays, Collective::allreduce, 2_B));
  CHECK(offers(eight_trays, Collective::allgather, 1_B));
  CHECK(!offers(eight_trays, Collective::reduce_scatter, 1_B));
  CHECK(!offers(eight_trays, Collective::allreduce, 1_B));
  CHECK(offers(nccl_job("dgx-h100", 2, 8), Collective::allreduce, 4_B, "nccl-nvls-tree"));
  CHECK(!offers(nccl_job("dgx-h100", 2, 8), Collective::allreduce, 1_B, "nccl-nvls-tree"));
  CHECK(!offers(nccl_job("dgx-h100", 2, 8, "nvls.enabled: false"), Collective::allreduce, 4_B, "nccl-nvls-tree"));
  CHECK(!offers(eight_trays, Collective::alltoall, 4_B, "nccl-ring"));
  CHECK(!nccl_offers(eight_trays, "nccl-nvls", "ll"));

  const std::string run = "platform=dgx-h100 nodes=1 collective=allreduce size=1GiB ";
  CHECK(result_of(run + "library=nccl platform.software.nccl.nvls.enabled=false")["selected"] == "nccl-ring");
  CHECK_CONTAINS(refusal_of(run + "algorithm=nccl-nvls dtype=int8"), "more than 8 bits");
}

TEST_CASE("the channels are cut to the maximum, then raised to the minimum") {
  const auto channels = [](const char* name, const std::string& setup, Bytes size = 1_GiB) {
    Problem problem = nccl_job("dgx-h100", 1, 8, setup);
    problem.call.count = size / 4_B;
    return make_plan(*find_algorithm(Collective::allreduce, name), problem).problem.settings.number("channels");
  };
  CHECK(channels("nccl-ring", "max_channels: 4") == 4);
  CHECK(channels("nccl-ring", "max_channels: 40") == 24);
  CHECK(channels("nccl-ring", "min_channels: 32") == 32);
  CHECK(channels("nccl-ring", "min_channels: 8, max_channels: 4") == 8);
  CHECK(channels("nccl-ring", "min_channels: 112") == 64);
  CHECK(channels("nccl-ring", "min_channels: 32", 1_KiB) == 1);
  CHECK(channels("nccl-nvls", "max_channels: 4") == 16);
}

TEST_CASE("without PXN, a send leaves by its own GPU's NIC") {
  const auto nvlink_ports = [](const std::string& pxn) {
    const Json result = result_of(
        "platform=dgx-h100 nodes=2 library=nccl collective=scatter size=16MiB platform.software.nccl.pxn=" + pxn);
    return result["busiest_links"][0]["bytes"];
  };
  CHECK(nvlink_ports("true") == 14 << 20);  // the root's NVLink port: all but its own block and its own rail's
  CHECK(nvlink_ports("false") == 8 << 20);  // its NIC
}

TEST_CASE("Blackwell's NVLS has as many channels as that release gives it") {
  const auto channels = [](const char* platform, int nodes, const char* version) {
    return nccl::Search(nccl_job(platform, nodes, 8, fmt::format("version: {}", version))).nvls_channels;
  };
  CHECK(channels("dgx-b200", 1, "2.30") == 24);
  CHECK(channels("dgx-b200", 2, "2.30") == 32);
  CHECK(channels("dgx-b200", 4, "2.30") == 24);
  CHECK(channels("dgx-b300", 4, "2.30") == 24);
  CHECK(channels("dgx-b200", 4, "2.29") == 32);
  CHECK(channels("dgx-b200", 1, "2.26") == 32);
  CHECK(nccl::Search(nccl_job("gb300-nvl72", 54, 4)).nvls_channels == 32);
}

TEST_CASE("releases 2.24 to 2.29 have bandwidths of their own in the cost model") {
  // From two sizes, so that the latency drops out.
  const auto bandwidth = [](const char* platform, int nodes, const char* version, nccl::Method method) {
    Problem problem = nccl_job(platform, nodes, 8, fmt::format("version: {}", version));
    const auto time = [&](Bytes size) {
      problem.call.count = size / 4_B;
      return nccl::estimate(method, problem, nccl::Search(problem)).value();
    };
    return 4.294967296 / (time(8_GiB) - time(4_GiB));
  };
  using enum nccl::Pattern;
  using enum nccl::Protocol;
  CHECK(bandwidth("dgx-h100", 1, "2.30", {nvls, simple}) == close_to(272, 1e-3));
  CHECK(bandwidth("dgx-h100", 1, "2.27", {nvls, simple}) == close_to(8 * 40 * 5.0 / 6, 1e-3));
  CHECK(bandwidth("dgx-h100", 4, "2.24", {nvls_tree, simple}) == close_to(8 * 24 * 5.0 / 6, 1e-3));
  CHECK(bandwidth("dgx-b200", 4, "2.29", {nvls_tree, simple}) == close_to(8 * 43.8 * 32 / 62, 1e-3));
  CHECK(bandwidth("dgx-b200", 2, "2.28", {ring, ll128}) == close_to(8 * 34.6 * 16 / 30, 1e-3));
  CHECK(bandwidth("dgx-b200", 2, "2.26", {ring, ll128}) == close_to(0.92 * 8 * 48 * 16 / 30, 1e-3));
}

TEST_CASE("a broadcast with one GPU a node pays one hop's latency in the cost model") {
  Problem problem = nccl_job("dgx-h100", 8, 1);
  problem.call = {Collective::broadcast, 8, 0};
  CHECK(nccl::estimate({nccl::Pattern::ring, nccl::Protocol::ll}, problem, nccl::Search(problem)).value() ==
        close_to(6.6e-6 + 2.7e-6));
}

TEST_CASE("8-bit floats avoid a ring of more than 8 ranks, and 8-bit integers do not") {
  const std::string run = "platform=dgx-a100 nodes=4 collective=allreduce library=nccl size=4GiB engine=fast dtype=";
  CHECK(result_of(run + "float8")["selected"] == "nccl-tree");
  CHECK(result_of(run + "int8")["selected"] == "nccl-ring");
}

TEST_CASE("on aws-p5, AWS's tuner chooses an allreduce of full nodes") {
  const auto choice = [](int nodes, Bytes size, const char* setup = "") {
    return choice_for(nccl_job("aws-p5", nodes, 8, setup), Collective::allreduce, size);
  };
  CHECK(choice(2, 8_B) == "nccl-tree ll128");
  CHECK(choice(2, 8_B, "tuner: none") == "nccl-tree ll");
  CHECK(choice(2, 32_MiB) == "nccl-nvls-tree simple");
  CHECK(choice(4, 1_GiB) == "nccl-ring ll128");
  CHECK(choice(4, 2_GiB) == "nccl-ring simple");
  CHECK(choice(6, 72_MiB) == "nccl-tree ll128");  // halfway between 36 and 112 MiB
  CHECK(choice(6, 76_MiB) == "nccl-ring ll128");
  CHECK(choice(16, 4_GiB) == "nccl-nvls-tree simple");
  CHECK(choice(16, 8_GiB) == "nccl-ring simple");
  CHECK(choice(1, 8_B) == "nccl-ring ll");
}

TEST_CASE("the selector agrees with NCCL's own code") {
  if (!shared_available()) return;
  std::ifstream table(shared_path("reference/nccl-choices.csv"));
  std::map<std::string, std::pair<int, int>> agreed_of_all;
  std::map<std::tuple<std::string, int, int>, Problem> jobs;
  for (std::string line; std::getline(table, line);) {
    std::ranges::replace(line, ',', ' ');
    std::string platform, collective, algorithm, protocol;
    int nodes = 0, ranks = 0;
    int64_t bytes = 0;
    std::istringstream(line) >> platform >> nodes >> ranks >> collective >> bytes >> algorithm >> protocol;
    if (bytes == 0) continue;
    if (platform == "hgx-b200") platform = "dgx-b200";
    const auto [job, is_new] = jobs.try_emplace({platform, nodes, ranks});
    if (is_new) job->second = nccl_job(platform, nodes, ranks / nodes, platform == "aws-p5" ? "tuner: none" : "");
    std::ranges::replace(algorithm, '_', '-');
    auto& [agreed, all] = agreed_of_all[platform];
    agreed += choice_for(job->second, as::collective().parse(Value::scalar(collective)), Bytes(bytes)) ==
              fmt::format("nccl-{} {}", algorithm, protocol);
    ++all;
  }
  CHECK(agreed_of_all.size() == 9);
  for (const auto& row : agreed_of_all)
    CHECK_MESSAGE(row.second.first >= 0.98 * row.second.second, row.first, ": ", row.second.first, " of ",
                  row.second.second);
}
