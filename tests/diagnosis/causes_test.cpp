#include <fmt/core.h>

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

struct Diagnosed {
  int status = 0;
  Json json;

  std::string first_cause() const {
    return json["causes"].empty() || !json["causes"][0]["fits"] ? "" : json["causes"][0]["cause"];
  }
};

Diagnosed diagnosed(const std::string& arguments) {
  const Output output = run_cli("diagnose -j 1 --format json " + arguments);
  REQUIRE_MESSAGE(!output.out.empty(), output.err);
  return {output.status, Json::parse(output.out)};
}

// A log of nccl-tests, in which 1 GiB takes `large` microseconds and smaller sizes their share of it.
std::string log_on(const std::vector<std::string>& hosts, double large, double spike = 1) {
  std::string log;
  const auto ranks = static_cast<double>(2 * hosts.size());
  for (size_t rank = 0; rank < 2 * hosts.size(); ++rank)
    log +=
        fmt::format("#  Rank {} Group 0 Pid 1 on {} device {} [0x07] NVIDIA H100\n", rank, hosts[rank / 2], rank % 2);
  for (const double share : {0.125, 0.25, 0.5, 1.0}) {
    const double size = share * (1 << 30);
    const double time = share * large * (share == 1 ? spike : 1);
    const std::string figures =
        fmt::format("{:.1f} {:.2f} {:.2f} 0", time, size / time / 1e3, size / time / 1e3 * 2 * (ranks - 1) / ranks);
    log += fmt::format("{0:.0f} {1:.0f} float sum -1 {2} {2}\n", size, size / 4, figures);
  }
  return log;
}

}  // namespace

TEST_CASE("the hosts come from nccl-tests' lists of ranks, and a spike at one size accuses nobody") {
  const Folder folder;
  std::string healthy;
  std::string sick;
  const std::vector<std::vector<std::string>> pairs{{"a", "b"}, {"c", "d"}, {"a", "c"}, {"b", "d"}};
  for (size_t i = 0; i < pairs.size(); ++i) {
    healthy += " " + folder.write(fmt::format("h{}.log", i), log_on(pairs[i], 10'000, pairs[i][1] == "d" ? 5 : 1));
    sick += " " + folder.write(fmt::format("s{}.log", i), log_on(pairs[i], pairs[i][1] == "d" ? 17'000 : 10'000));
  }
  CHECK(diagnosed(healthy).status == 0);
  const Diagnosed found = diagnosed(sick);
  CHECK(found.status == 4);
  CHECK(found.json["healthy"] == false);
  REQUIRE(found.json["suspects"].size() == 1);
  CHECK(found.json["suspects"][0]["host"] == "d");
  CHECK(found.json["suspects"][0]["slowdown"] == close_to(1.7));
  // 1.5 x 2^30 bytes in 17 ms and in 10 ms.
  CHECK(run_cli("diagnose" + sick).out.starts_with("Not healthy."));
  CHECK_CONTAINS(found.json["verdict"], "94.74 GB/s at 1 GiB, where its peers have 161.1 GB/s");

  const Output alone = run_cli("diagnose " + folder.path("h0.log"));
  CHECK(alone.status == 2);
  CHECK_CONTAINS(alone.err, "platform=dgx-h100");
}

TEST_CASE("a fault that is put into the simulation is the cause that fits") {
  const Folder folder;
  const auto with = [&](const std::string& machine, const std::string& fault) {
    const std::string job = machine + " collective=allreduce library=nccl ";
    std::string table = "size,time_s\n";
    for (const Json& result : results_of(fmt::format("{}engine=fast size=[8,512MiB,1GiB] {}", job, fault)))
      table += result["size_bytes"].dump() + "," + result["time_s"].dump() + "\n";
    return diagnosed(folder.write("t.csv", table) + " " + job);
  };
  const std::string two_nodes = "platform=perlmutter nodes=2";
  CHECK(with(two_nodes, "").status == 0);
  CHECK(with(two_nodes, "platform.faults=[{link: node1.nic2, speed: 0.5}]").first_cause() == "a NIC at half rate");
  CHECK(with(two_nodes, "platform.faults=[{link: node1.nic2, dead: true}]").first_cause() == "a dead NIC");
  CHECK(with(two_nodes, "platform.efficiency=0.02 platform.latency=20us").first_cause() == "TCP in place of RDMA");
  CHECK(with("platform=dgx-h100 nodes=1", "platform.software.nccl.nvls.enabled=false").first_cause() == "NVLS off");
  const Diagnosed late = with(two_nodes, "platform.software.nccl.call_overhead=300us");
  CHECK(late.status == 4);
  CHECK_CONTAINS(late.json["findings"][0], "its smallest calls");
}

TEST_CASE("published logs get the verdicts of their authors") {
  if (!shared_available()) return;
  const std::string polaris =
      "platform=perlmutter platform.node.nics=2 " + shared_path("measurements/polaris-a100/nccl_all_reduce_n2_v2.21_");
  CHECK(diagnosed(polaris + "ofi.log").status == 0);
  CHECK(diagnosed(polaris + "tcp.log").first_cause() == "TCP in place of RDMA");
  const std::string perlmutter = shared_path("measurements/perlmutter-a100/nccl_all_reduce_");
  CHECK(diagnosed(perlmutter + "n2_v2.22.log platform=perlmutter").status == 0);
  CHECK_CONTAINS(diagnosed(perlmutter + "n2_v2.23_regression.log platform=perlmutter").json["findings"][1],
                 "GPUDirect RDMA off");
  // Its hosts are those of a healthy run.
  const Diagnosed versions = diagnosed(perlmutter + "n2_*.log");
  CHECK(versions.json["suspects"].empty());
  CHECK_CONTAINS(versions.json["findings"][0], "version 2.23");
  const Diagnosed alone = diagnosed(perlmutter + "single_rank_mistake.log");
  CHECK(alone.status == 4);
  CHECK_CONTAINS(alone.json["findings"][0], "a single rank");
  const std::string mit = "platform=dgx-b200 " + shared_path("sites/mit-b200/nccl_all_reduce_");
  CHECK(diagnosed(mit + "n1.log").status == 0);
  CHECK(diagnosed(mit + "n2.log").status == 4);
  CHECK_CONTAINS(diagnosed("platform=dgx-h100 " + shared_path("faults/nvls-off.log")).json["findings"][0],
                 "with NVLS off");
}
