#include <fmt/core.h>

#include <cmath>
#include <regex>
#include <sstream>

#include "core/files.hpp"
#include "core/random.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

struct Exported {
  Json tables;
  std::string file;
  std::string messages;
};

Exported exported(const std::string& arguments) {
  const Folder folder;
  const Output output = run_cli(fmt::format("tune {} --bold --format json -o {}", arguments, folder.path("rules")));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return {Json::parse(output.out)["tables"], read_file(folder.path("rules")), output.err};
}

std::string captured(const std::string& text, const std::string& pattern) {
  std::smatch match;
  REQUIRE_MESSAGE(std::regex_search(text, match, std::regex(pattern)), pattern, " in ", text);
  return match[1];
}

// The rules of NCCL's example plugin: the first row that matches and names something that NCCL offers. Empty if there
// is none.
std::vector<std::string> example_plugin_row(const std::string& file, const std::string& collective, int64_t bytes,
                                            int nodes, int ranks, const std::vector<std::string>& offered) {
  std::istringstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#') continue;
    std::vector<std::string> row;
    std::istringstream fields(line);
    for (std::string field; std::getline(fields, field, ',');) row.push_back(field);
    REQUIRE(row.size() == 8);
    const auto fits = [](const std::string& field, int value) { return field == "-1" || std::stoi(field) == value; };
    if (row[0] == collective && std::stoll(row[1]) <= bytes && bytes <= std::stoll(row[2]) && fits(row[6], nodes) &&
        fits(row[7], ranks) && std::ranges::find(offered, row[3]) != offered.end())
      return row;
  }
  return {};
}

const std::string some_tree = " --mpich-defaults " + source_path("tests/fuzz/samples/mpich/tree.json");

}  // namespace

TEST_CASE("run finds the gain that tune promises, and a rule loses at no size that it covers") {
  const std::vector<std::string> jobs{"platform=cpu-infiniband library=openmpi", "platform=cpu-ethernet library=mpich",
                                      "platform=archer2 ranks_per_node=2 library=openmpi",
                                      "platform=perlmutter library=nccl"};
  const std::vector<std::string> collectives{"allreduce", "broadcast", "reduce", "allgather", "reduce-scatter"};
  int rules = 0;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const std::string& machine = jobs[seed % jobs.size()];
    const std::string library = machine.substr(machine.rfind('=') + 1);
    const std::string job =
        fmt::format("{} nodes={} collective={} engine=fast", machine, 2 + mix(seed, 0) % (library == "nccl" ? 2 : 9),
                    collectives[mix(seed, 1) % collectives.size()]);
    const Json tables = exported(fmt::format("{} 'size=[1KiB,8MiB]' --export {}", job, library) +
                                 (library == "mpich" ? some_tree + " --release 4.3" : ""))
                            .tables;
    for (const Json& range : tables[0]["ranges"]) {
      if (range["keeps_default"]) continue;
      ++rules;
      INFO(job, " ", range.dump());
      Json winner = range["settings"];
      winner["name"] = range["algorithm"];
      const auto gain_at = [&](int64_t size) {
        const std::string call = fmt::format("{} size={} ", job, size);
        return time_of(call + "algorithm=default") /
               time_of(call + "algorithm=" + std::regex_replace(winner.dump(), std::regex(":"), ": "));
      };
      CHECK(gain_at(range["max_gain_size_bytes"]) == close_to(1 + range["max_gain"].get<double>(), 1e-6));
      const double from = range["from_bytes"];
      const double to = range["to_bytes"];
      for (uint64_t trial = 0; trial < 4; ++trial)
        CHECK(gain_at(std::llround(from * std::pow(to / from, uniform(seed, trial)))) > 0.95);
    }
  }
  CHECK(rules > 12);
}

TEST_CASE("a file begins with its origin, its release, its gain and the warnings, and a user's text stays a comment") {
  const Folder folder;
  const std::string log =
      folder.write("my\n1 2 3.csv",
                   "algorithm,size,time_us\ndefault,64,3\ndefault,4096,3\nrecursive-doubling,64,2\n"
                   "recursive-doubling,4096,2\nrecursive-doubling,4096,2\nrecursive-doubling,4096,20\n");
  const std::string job = "'" + log + "' collective=allreduce ranks=4 ";
  for (const std::string& target :
       {std::string("library=openmpi --export openmpi --release 4.1"), "--export mpich --release 4.3" + some_tree}) {
    const Exported rules = exported(job + target);
    const std::string heading = rules.file.substr(0, rules.file.find("Load with: "));
    for (const char* part : {"the measurements in /", "my 1 2 3.csv", ", as stated", "50 % on average",
                             "Warning: the repeats", "Warning: the load line turns"})
      CHECK_CONTAINS(heading, part);
    CHECK(heading.find("\n1 2 3") == std::string::npos);
    if (target.starts_with("--export mpich")) CHECK(Json::parse(rules.file)["collective=bcast"].is_object());
  }
}

TEST_CASE("MPICH's pipelined broadcast is written only for the releases that survive it") {
  const std::string job =
      "platform=cpu-infiniband nodes=6 collective=broadcast 'size=[64MiB,128MiB]' --export mpich" + some_tree;
  const Exported newer = exported(job + " --release 4.2");
  CHECK_CONTAINS(newer.file, "MPIR_Bcast_intra_pipelined_tree");
  CHECK_CONTAINS(newer.messages, "Releases 4.2 to 5.0 may load it");
  const Exported older = exported(job + " --release 4.1.2");
  CHECK(older.file.find("pipelined_tree") == std::string::npos);
  CHECK_CONTAINS(older.messages, "Releases 4.1 to 5.0 may load it");
}

TEST_CASE("MPICH's file promises nothing from 2 GiB on, where its conditions end") {
  const std::string job =
      "platform=cpu-infiniband nodes=6 collective=allreduce --export mpich --release 4.3" + some_tree;
  const Exported beyond = exported(job + " 'size=[4GiB,8GiB]'");
  CHECK_CONTAINS(beyond.messages, "no reason to load");
  CHECK(beyond.messages.find("ALLGATHERV") == std::string::npos);
  const Json ranges = exported(job + " 'size=[1GiB,8GiB]'").tables[0]["ranges"];
  REQUIRE(ranges.size() == 2);
  CHECK(ranges[0]["keeps_default"] == false);
  CHECK(ranges[0]["to_bytes"] == (1LL << 31) - 1);
  CHECK(ranges[1]["keeps_default"] == true);
}

TEST_CASE("Open MPI's format follows its release") {
  const std::string job =
      "platform=cpu-infiniband nodes=12 collective=alltoall 'size=[48,48KiB]' --export openmpi --release ";
  for (const char* release : {"4.1", "4.1.7", "5.0", "5.0.6"})
    CHECK(exported(job + release).file.starts_with("# Rules"));
  for (const char* release : {"4.1.8", "5.0.7", "5.0.11"})
    CHECK(exported(job + release).file.starts_with("rule-file-version-2\n# Rules"));
}

TEST_CASE("Open MPI's rules give Bruck's allgather a radix of 2, and say what they leave out") {
  const std::string job = "platform=cpu-infiniband library=openmpi 'size=[8,64KiB]' --export openmpi --release 4.1 ";
  const Folder folder;
  const Exported bruck = exported(folder.write("t.csv", "algorithm,size,time_us\nbruck,48,1\nbruck,4800,2\n") +
                                  " library=openmpi collective=allgather ranks=12 --export openmpi --release 4.1");
  CHECK_CONTAINS(bruck.file, "48 2 2 0  # bruck");
  CHECK_CONTAINS(bruck.file, "not for 6.0");
  const Exported scatter = exported(job + "nodes=2 ranks=4 collective=scatter");
  CHECK(scatter.tables[0]["ranges"].size() == 1);
  CHECK(scatter.tables[0]["ranges"][0]["keeps_default"] == true);
  CHECK_CONTAINS(scatter.messages, "--assume-same-counts");
  CHECK_CONTAINS(exported(job + "nodes=5 collective=allreduce 'algorithm=[ring, rabenseifner]'").messages,
                 "leave out ring: ");
}

TEST_CASE("NCCL's rules name only what NCCL offers") {
  const std::string job =
      "platform=perlmutter nodes=4 collective=allreduce 'size=[1MiB,4MiB]' --export nccl algorithm=nccl-ring ";
  for (const std::string setting : {"algorithm.protocol=ll128", "algorithm.channels=64"}) {
    const Exported rules = exported(job + setting);
    CHECK_CONTAINS(rules.messages, "leave out nccl-ring: NCCL ");
    CHECK_CONTAINS(rules.file, "# Tuned\n# End");
  }
}

TEST_CASE(
    "for NCCL's example plugin the file covers every call, tuned or not, and never holds one to a single channel") {
  const std::string scenario =
      "platform=dgx-a100 nodes=4 collective=allreduce library=nccl 'size={from: 1KiB, to: 64MiB}' ";
  const std::string file = run_cli("tune " + scenario + "--export nccl --bold").out;
  for (const char* collective : {"allreduce", "allgather", "reducescatter", "broadcast", "reduce"})
    for (const auto& shape : {std::pair(4, 32), std::pair(1, 3), std::pair(7, 21), std::pair(3000, 24000)})
      for (const int64_t bytes : {0L, 1000L, 1L << 20, 1L << 33, 1L << 50}) {
        const auto row = example_plugin_row(file, collective, bytes, shape.first, shape.second, {"ring"});
        REQUIRE_FALSE(row.empty());
        CHECK(row[5] == "0");
      }

  const auto method = [&](int64_t bytes, int nodes) {
    const auto row = example_plugin_row(file, "allreduce", bytes, nodes, 8 * nodes, {"ring", "tree"});
    return "nccl-" + row.at(3) + " " + row.at(4);
  };
  int overridden = 0;
  const Json tables = exported(scenario + "--export nccl").tables;
  for (const Json& range : tables[0]["ranges"]) {
    if (range["keeps_default"]) continue;
    ++overridden;
    for (const char* end : {"from_bytes", "to_bytes"})
      CHECK(method(range[end], 4) ==
            range["algorithm"].get<std::string>() + " " + range["settings"]["protocol"].get<std::string>());
  }
  CHECK(overridden > 0);
  // Outside what was tuned, the winners that NCCL's own model prints.
  CHECK(method(1 << 30, 4) == "nccl-ring simple");
  CHECK(method(1 << 20, 1) == "nccl-ring ll");
  CHECK(method(8 << 20, 1) == "nccl-ring ll128");
}

TEST_CASE(
    "NVSHMEM's constant is where its own selector gains most, and neither it nor the environment slows any size") {
  for (const int nodes : {2, 16}) {
    const std::string job =
        fmt::format("platform=perlmutter nodes={} collective=broadcast library=nvshmem engine=fast ", nodes);
    const std::string file = exported(job + "--export nvshmem").file;
    const std::string environment =
        fmt::format("algorithm.force={} algorithm.radix={}", captured(file, "\nexport NVSHMEM_BCAST_ALGO=(\\d)"),
                    captured(file, "\nexport .*TREE_KVAL=(\\d+)"));
    for (const std::string scope : {"thread", "warp", "block"}) {
      const int64_t threshold = std::stoll(captured(file, scope + " scope, threshold: (\\d+)"));
      INFO(nodes, " nodes, ", scope, " ", threshold);
      const auto time = [&](int64_t size, int64_t constant, const std::string& more = "") {
        return time_of(fmt::format("{} algorithm=nvshmem algorithm.scope={} size={} algorithm.threshold={} {}", job,
                                   scope, size / 8 * 8, constant, more));
      };
      CHECK(threshold <= 1'105'920);
      for (int64_t size = 8; size < 4 << 20; size *= 3) {
        const double best = std::min(time(size, 0), time(size, 1 << 30));
        CHECK(time(size, threshold) <= 1.021 * time(size, 16384));
        CHECK(time(size, threshold, environment) <= 1.021 * time(size, threshold));
        if (size > threshold / 2 && size < threshold * 2) CHECK(time(size, threshold) <= 1.021 * best);
      }
    }
  }
}

TEST_CASE("NVSHMEM's constant stays unless the sizes on its way were tuned") {
  const Folder folder;
  const auto threshold = [&](const std::string& rows) {
    const std::string table = folder.write("t.csv",
                                           "algorithm,algorithm.force,size,time_us\ndefault,,8KiB,5\ndefault,,16KiB,"
                                           "6\ndefault,,32KiB,20\ndefault,,128KiB,20\n" +
                                               rows);
    return std::stod(captured(exported(table + " library=nvshmem collective=broadcast ranks=8 --export nvshmem").file,
                              "threshold: (\\d+)"));
  };
  CHECK(threshold("nvshmem,3,16KiB,6\nnvshmem,3,32KiB,10\nnvshmem,3,128KiB,40\n") == close_to(65536, 0.01));
  CHECK(threshold("nvshmem,3,32KiB,10\nnvshmem,3,128KiB,40\n") == 16384);
}

// Follows the library's offsets, j 2^round, for as many rounds as the radix needs.
TEST_CASE("a barrier radix is refused just where some team would not hear from all its PEs") {
  const auto connects = [](int pes, int radix) {
    int reach = 0;
    for (int covered = 1, round = 0; covered < pes; covered *= radix, ++round) reach += (radix - 1) << round;
    return reach >= pes - 1;
  };
  for (const int radix : {4, 8, 16, 32}) {
    int pes = 2;
    while (connects(pes, radix)) ++pes;
    const auto tune = [&](int ranks) {
      return run_cli(
          fmt::format("tune ranks={} collective=broadcast 'size=[8,16]' algorithm.barrier_radix={} --export nvshmem",
                      ranks, radix));
    };
    CHECK_CONTAINS(tune(pes - 1).out, fmt::format("NVSHMEM_BARRIER_TG_DISSEM_KVAL={}", radix));
    CHECK_CONTAINS(tune(pes).err, "error: argument 'algorithm.barrier_radix");
  }
}
