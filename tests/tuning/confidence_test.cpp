#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/files.hpp"
#include "platform/spec.hpp"
#include "run/uncertainty.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

struct Tuned {
  Json tables;
  std::string rules;
  std::string messages;

  const Json& ranges() const { return tables[0]["ranges"]; }
  bool overrides(int64_t size) const {
    return std::ranges::any_of(ranges(), [&](const Json& range) {
      return range["from_bytes"] <= size && size <= range["to_bytes"] && !range["keeps_default"];
    });
  }
};

Tuned tuned(const std::string& arguments) {
  const Folder folder;
  const bool exports = arguments.find("--export") != std::string::npos;
  const Output output =
      run_cli("tune -j 1 --format json " + arguments + (exports ? " -o " + folder.path("rules") : ""));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return {Json::parse(output.out)["tables"], exports ? read_file(folder.path("rules")) : "", output.err};
}

bool is_round(uint64_t size) { return std::bit_width(size) - std::countr_zero(size) <= 3; }

const std::string doubling_or_halving = "collective=allreduce 'algorithm=[recursive-doubling, rabenseifner]' ";

}  // namespace

TEST_CASE("a measured gain becomes a rule only where the repeats do not overlap, unless it is bold") {
  const Folder folder;
  std::string table = "algorithm,size,time_us\n";
  for (const int size : {1024, 2048, 4096, 8192})
    for (const int repeat : {0, 1, 2})
      table +=
          fmt::format("default,{0},{1}\nring,{0},{2}\n", size, 100 + repeat, size > 2048 && repeat == 2 ? 120 : 80);
  const std::string job = folder.write("t.csv", table) +
                          " library=openmpi collective=allgather nodes=4 ranks=4 --export openmpi --release 4.1";
  const Tuned careful = tuned(job);
  for (const int size : {1024, 2048, 4096, 8192}) CHECK(careful.overrides(size) == (size <= 2048));
  CHECK(careful.ranges().back()["holds"] == "no");
  const std::string command = careful.tables[0]["settled_by"][0];
  CHECK(command ==
        "collsim measure library=openmpi collective=allgather nodes=4 ranks=4 'size=[2KiB,8KiB]' 'algorithm=[ring]' "
        "--repeats 11 -o job.sh");
  CHECK_CONTAINS(careful.messages, command);
  CHECK(tuned(job + " --bold").overrides(8192));
}

TEST_CASE("a simulated gain becomes a rule just where it exceeds the least sure ratio") {
  for (const std::string scenario : {"platform=cpu-infiniband nodes=16 library=openmpi collective=allreduce ",
                                     "platform=cpu-ethernet nodes=12 library=openmpi collective=allreduce "}) {
    const Tuned careful = tuned(
        scenario +
        "'size=[64B,4MiB]' 'algorithm=[ring, recursive-doubling]' --export openmpi --release 4.1 --assume-commutative");
    for (const Json& range : careful.ranges()) {
      INFO(scenario, range.dump());
      const auto size = std::llround(std::sqrt(range["from_bytes"].get<double>() * range["to_bytes"].get<double>()));
      const std::string call = fmt::format("{} engine=fast size={} algorithm=", scenario, size);
      const Request by_default = request_of(call + "default");
      const Result theirs = simulate(by_default, {.check = false});
      const Result ours = simulate(request_of(call + range["algorithm"].get<std::string>()), {.check = false});
      const double margin = *theirs.time / *ours.time / least_sure_ratio(*by_default.platform, ours, theirs);
      if (!range["keeps_default"]) CHECK(margin > 0.97);
      if (range["holds"] == "no") CHECK(margin < 1.1);
    }
  }
}

TEST_CASE("a gain of a few percent on a real machine is left to a measurement, whose command works") {
  // The slow additions, which the library's choice has too, leave the ring little to gain.
  const std::string job =
      "platform=cpu-infiniband platform.reduce_rate=1GB/s nodes=4 library=openmpi collective=allreduce "
      "'size=[1MiB,1GiB]' "
      "algorithm=ring --export openmpi --release 4.1 --assume-commutative --tolerance 0.1%";
  const Tuned careful = tuned(job);
  CHECK_CONTAINS(careful.messages, "no reason to load");
  CHECK(tuned(job + " --bold").messages.find("no reason to load") == std::string::npos);
  const std::string command = careful.tables[0]["settled_by"][0];
  CHECK_CONTAINS(run_cli(command.substr(8, command.rfind(" -o") - 8)).out, "OMPI_MCA_coll_tuned_allreduce_algorithm=4");
}

TEST_CASE("thresholds are round, and no range is a sliver") {
  for (const std::string job :
       {"platform=perlmutter nodes=3 library=nccl collective=allreduce 'size=[8B,32MiB]'",
        "platform=perlmutter nodes=2 collective=allgather 'size=[1KiB,32MiB]' --export nccl --bold",
        "platform=cpu-infiniband nodes=13 library=openmpi collective=allreduce 'size=[8B,4MiB]'",
        "platform=cpu-ethernet nodes=6 collective=allreduce --bold --export openmpi --release 4.1"}) {
    const Tuned tuning = tuned(job);
    CHECK(tuning.ranges().size() > 1);
    for (const Json& range : tuning.ranges()) {
      INFO(job, range.dump());
      const uint64_t from = range["from_bytes"];
      CHECK((is_round(from) || is_round(from - 1)));
      CHECK(range["to_bytes"].get<double>() + 1 >= 1.5 * static_cast<double>(from));
    }
  }
}

TEST_CASE("a threshold at a step lies just above the limit, and says which") {
  // Only recursive doubling sends the whole vector, and so meets the limit, and a millisecond's handshake, at 8 KiB.
  const std::string job =
      "platform=ideal platform.software.mpi.eager_limit=8KiB platform.software.mpi.rendezvous_overhead=1ms ranks=4 "
      "'size=[1KiB,16KiB]' " +
      doubling_or_halving;
  const Json range = tuned(job).ranges().at(1);
  CHECK(range["from_bytes"] == 8193);
  CHECK_CONTAINS(range["reason"], "the messages of recursive-doubling pass the eager limit of 8 KiB");
  CHECK_CONTAINS(run_cli("tune " + job).out, "> 8 KiB");
  CHECK(tuned("ranks=4 " + doubling_or_halving).ranges().at(1)["reason"].is_null());
  CHECK_CONTAINS(
      tuned("platform=dgx-a100 nodes=2 collective=allreduce algorithm=nccl-ring 'algorithm.protocol=[ll, simple]'")
          .ranges()
          .back()["reason"],
      "LL");
}

TEST_CASE("the table says where the library beats every candidate, and shows no negative gain") {
  const std::string table = run_cli("tune ranks=16 collective=allreduce algorithm=ring 'size=[64B,1KiB]'").out;
  CHECK_CONTAINS(table, "64 B  (the library beats ring)\n");
  CHECK(table.find(" %") == std::string::npos);
}

TEST_CASE("one table for several latencies has its threshold, and its worst loss, where the closed forms do") {
  // On 16 ranks the times are 4 (a + x) and 8 a + 1.875 x, for x = n / bandwidth. Doubling's loss at the short latency
  // equals halving's at the long one where 16 (1 + x) (16 + x) = (8 + 1.875 x) (128 + 1.875 x), in microseconds.
  const Tuned tuning = tuned("ranks=16 platform=ideal 'platform.latency=[1us, 4us, 16us]' --across platform.latency " +
                             doubling_or_halving);
  REQUIRE(tuning.tables.size() == 1);
  CHECK(tuning.tables[0]["across"] == Json{{"platform.latency", {"1us", "4us", "16us"}}});
  REQUIRE(tuning.ranges().size() == 2);
  const double a = 16 - 1.875 * 1.875, b = 16 * 17 - 1.875 * 136, c = 256 - 1024;
  const double x = tuning.ranges()[1]["from_bytes"].get<double>() / 25e3;
  CHECK(x == close_to((std::sqrt(b * b - 4 * a * c) - b) / (2 * a), 0.125));
  CHECK(tuning.tables[0]["worst_loss"] ==
        close_to(std::max(4 * (1 + x) / (8 + 1.875 * x), (128 + 1.875 * x) / (4 * (16 + x))) - 1, 0.01));
}

TEST_CASE(
    "across keeps the other swept keys apart, takes a key of cases with its like, and refuses what is not swept") {
  const std::string job = doubling_or_halving + "'size=[1KiB,1MiB]' ";
  const Json tables = tuned(job + "'ranks=[4, 8]' platform=ideal 'platform.latency=[1us, 2us]' --across ranks").tables;
  REQUIRE(tables.size() == 2);
  CHECK(tables[1]["swept"] == Json{{"platform.latency", "2us"}});
  CHECK(tables[1]["ranks"].is_null());
  CHECK(tuned(job + "platform=cpu-infiniband 'cases=[{nodes: 2, ranks: 4}, {nodes: 4, ranks: 16}]' --across nodes")
            .tables.size() == 1);
  CHECK(tuned("nvshmem-tuning nodes=1 timing=max 'algorithm.scope=[warp, block]' --across scope").tables.size() == 1);
  CHECK_CONTAINS(run_cli("tune " + job + "'ranks=[4, 8]' --across seed").err, "those that are swept are ranks");
  CHECK_CONTAINS(run_cli("tune ranks=4 'collective=[reduce, allreduce]' --across collective").err,
                 "cannot share a table");
}

TEST_CASE("rules across rank counts cover those between, with only the algorithms that are safe there") {
  const Folder folder;
  std::string table = "nodes,ranks,algorithm,size,time_us\n";
  for (const int ranks : {4, 8})
    for (const int size : {1024, 4096})
      for (const auto& [algorithm, time] : {std::pair("default", 40), {"ring", 20}, {"recursive-doubling", 10}})
        table += fmt::format("{0},{0},{1},{2},{3}\n", ranks, algorithm, size, time);
  const std::string job = folder.write("t.csv", table) + " collective=allgather --across ranks ";
  const Tuned openmpi = tuned(job + "library=openmpi --export openmpi --release 4.1");
  // An entry holds up to the next.
  for (const char* entry : {"\n  4 3  #", "\n  8 3  #", "\n  9 1  #"}) CHECK_CONTAINS(openmpi.rules, entry);
  CHECK(openmpi.rules.find("\n  5 1  #") == std::string::npos);
  CHECK_CONTAINS(openmpi.messages, "only powers of two were tuned");

  const Tuned mpich = tuned(job + "library=mpich --export mpich --release 4.3 --mpich-defaults " +
                            source_path("tests/fuzz/samples/mpich/tree.json"));
  CHECK(mpich.ranges()[0]["algorithm"] == "ring");
  CHECK(mpich.tables[0]["worst_loss"] == close_to(1));
  CHECK_CONTAINS(Json::parse(mpich.rules)["collective=allgather"]["comm_type=intra"]["comm_size<=7"].dump(),
                 "MPIR_Allgather_intra_ring");

  const std::string rows =
      "nodes,algorithm,algorithm.protocol,size,time_us\n2,nccl-tree,ll,1KiB,1\n2,nccl-tree,ll,4KiB,1\n4,nccl-tree,ll,"
      "1KiB,1\n4,nccl-tree,ll,4KiB,1\n";
  CHECK_CONTAINS(
      tuned(folder.write("n.csv", rows) + " collective=allreduce platform=dgx-a100 --across nodes --export nccl").rules,
      "# "
      "Tuned\nallreduce,1024,4096,tree,ll,0,2,16\nallreduce,1024,4096,tree,ll,0,3,24\nallreduce,1024,4096,tree,ll,0,4,"
      "32\n# End");
}

TEST_CASE("run's table gives each time over the best of its group") {
  // 14 latencies against 6.
  const std::string table = run_cli("run ranks=8 collective=allreduce 'algorithm=[ring, rabenseifner]' size=32B").out;
  CHECK_CONTAINS(table, "vs best");
  CHECK_CONTAINS(table, " 2.33 ");
  CHECK(run_cli("run ranks=8 collective=allreduce algorithm=ring size=32B").out.find("vs best") == std::string::npos);
}
