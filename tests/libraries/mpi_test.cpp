#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "check/check.hpp"
#include "core/yaml.hpp"
#include "run/load.hpp"
#include "schedule/uneven.hpp"
#include "support/environment.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

using Matrix = std::vector<std::vector<Count>>;

Call uneven_call(const std::string& section, Call call, uint64_t seed = 0) {
  UnevenTraffic traffic;
  Keys keys;
  traffic.declare(keys);
  keys.read(parse_yaml("alltoall: " + section, {"scenario.yaml"}));
  traffic.apply(call, seed);
  return call;
}

Matrix matrix_of(const Call& call) {
  Matrix matrix(call.ranks);
  for (Rank from = 0; from < call.ranks; ++from)
    for (Rank to = 0; to < call.ranks; ++to) matrix[from].push_back(call.sent_block(from, to).size());
  return matrix;
}

Matrix read_three_ranks(const std::string& text, const std::string& more_keys = "") {
  const Folder folder;
  return matrix_of(uneven_call(fmt::format("{{matrix: {}, {}}}", folder.write("m.csv", text), more_keys),
                               {Collective::alltoall, 3}));
}

Json choice_of(const std::string& arguments) { return result_of("dtype=int8 " + arguments)["selected"]; }

int count_verified(const std::string& arguments) {
  int verified = 0;
  for (const Json& result : results_of(arguments)) {
    INFO(result["algorithm"], " ", result["swept"].dump(), " ", result.value("error", ""));
    CHECK((result.contains("skipped") || result.value("verified", false)));
    verified += result.value("verified", false) ? 1 : 0;
  }
  return verified;
}

}  // namespace

TEST_CASE("an in-place allreduce of 2 doubles verifies with every algorithm that applies (Open MPI 9385)") {
  const std::string job = "collective=allreduce ranks=[4, 5, 8] count=2 dtype=float64 buffers=in-place algorithm=all ";
  CHECK(count_verified(job + "library=mpich") == 3 * 3);
  CHECK(count_verified(job + "library=openmpi") == 3 * 4);
}

TEST_CASE("scatter-then-allgather verifies off the powers of two and off root 0 (Open MPI 7523, MPICH 4413)") {
  CHECK(count_verified("collective=broadcast algorithm=[scatter-doubling, scatter-ring] library=[mpich, openmpi] "
                       "ranks=[6, 7, 13] root=[1, 5] count=[13, 14, 1001]") == 2 * 2 * 3 * 2 * 3);
}

TEST_CASE("only a selector falls back, and it says so (Open MPI 12550)") {
  const std::string job = "collective=allreduce library=openmpi ranks=40 count=20 dtype=float64 ";
  CHECK_CONTAINS(refusal_of(job + "algorithm=rabenseifner"), "needs at least as many elements");
  const Json result = result_of(job + "algorithm=default");
  CHECK(result["selected"] == "linear");
  CHECK_CONTAINS(result["rule"], "32 to 63 ranks, from 128 B; rabenseifner allreduce needs");
}

TEST_CASE("of 4 MiB over 4 ranks each sends 3 MiB, and in an allreduce 6 MiB (TensorFlow d1697a8)") {
  for (const Json& result : results_of("collective=[allgather, reduce-scatter, alltoall, allreduce] ranks=4 size=4MiB"))
    for (const Json& rank : result["per_rank"])
      CHECK(rank["bytes_sent"] == (result["collective"] == "allreduce" ? 6_MiB : 3_MiB).value());
}

TEST_CASE("what a selector reports, given back as input, repeats the run") {
  for (const Json& result : results_of(
           "platform=cpu-infiniband collective=[reduce, allreduce, broadcast, allgather, reduce-scatter, alltoall, "
           "gather, scatter, barrier, sendrecv] algorithm=[mpich, openmpi] ranks=[3, 12] count=[1, 5000] root=1")) {
    Json algorithm = result["settings"];
    algorithm["name"] = result["selected"];
    const Json again =
        result_of(fmt::format("platform=cpu-infiniband collective={} library={} ranks={} count={} root=1 algorithm={}",
                              result["collective"].dump(), result["library"].dump(), result["ranks"].dump(),
                              result["count"].dump(), algorithm.dump()));
    CHECK_FALSE(result.value("rule", "").empty());
    CHECK(again["time_s"] == result["time_s"]);
    CHECK(again["traffic"] == result["traffic"]);
  }
}

TEST_CASE("Open MPI's rules hold for more ranks than its oracle can run") {
  CHECK(choice_of("algorithm=openmpi collective=allreduce ranks=127 count=100") == "recursive-doubling");
  CHECK(choice_of("algorithm=openmpi collective=allreduce ranks=128 count=100") == "nonoverlapping");
  CHECK(choice_of("algorithm=openmpi collective=reduce ranks=256 count=8K") == "in-order");
  CHECK(choice_of("algorithm=openmpi collective=broadcast ranks=256 count=16K") == "split-binary");
  CHECK(choice_of("algorithm=openmpi collective=allgather ranks=34 count=1K") == "neighbor");
  CHECK(choice_of("algorithm=openmpi collective=allgather ranks=33 count=1K") == "ring");
  CHECK(choice_of("algorithm=openmpi collective=barrier ranks=256") == "tree");
}

TEST_CASE("a call without elements sends nothing under Open MPI") {
  CHECK(result_of("algorithm=openmpi collective=allreduce ranks=5 count=0")["messages"] == 0);
}

TEST_CASE("segments, fan-outs, radices and windows verify") {
  CHECK(
      count_verified("collective=[reduce, broadcast] library=[mpich, openmpi] ranks=11 root=7 count=23 "
                     "buffers=[in-place, out-of-place] algorithm={name: [pipeline, chain, binary, binomial, knomial], "
                     "segment: [4, 21], fanout: [2, 16], radix: [3, 16]}") == 2 * 2 * 2 * 2 * 7);
  CHECK(count_verified("collective=alltoall ranks=7 count=3 algorithm={name: [scattered, linear-sync], "
                       "window: [0, 1, 3, 6, 7, 100]}") == 12);
  CHECK_CONTAINS(refusal_of("collective=broadcast ranks=64 size=8GiB algorithm={name: chain, segment: 64B}"),
                 "needs at most 20 million segments");
}

TEST_CASE("a matrix reads the same however a spreadsheet or a script saves it") {
  const Matrix expected{{0, 5, 1024}, {7, 0, 2}, {3, 4, 0}};
  for (const char* text :
       {"0,5,1024\n7,0,2\n3,4,0\n", "# tokens\n  0  5 1024\n  7  0    2\n\n  3  4    0",
        "\xEF\xBB\xBF\"0\";\"5\";\"1024\"\r\n7;0;2\r\n3;4;0\r\n;;\r\n", "\t5\t1024\r7\t\t2\r3\t4\t\r",
        ",0,1,2\n0,0,5,1024\n1,7,0,2\n2,3,4,0\n", "0,1,2\n0, 5, 1024,\n7, 0, 2,\n3, 4, 0,\n",
        "Layer 3, step 9\nfrom;gpu 0;gpu 1;gpu 2\ngpu 0;0;5;1024\ngpu 1;7;0;2\ngpu 2;3;4;0\n",
        "from,0.0,1.0,2.0\n0.0,0,5,1024\n1.0,7,0,2\n2.0,3,4,0\n", "0.0e+00 5.0e+00 1.024e+03\n7.0 0.0 2.0\n3 4 0\n",
        "0,20B,4 KiB\n28B,0,8B\n12B,16B,0\n", ",nid17,nid4,nid9\nnid17,0,5,1024\nnid4,7,0,2\nnid9,3,4,0\n"}) {
    CAPTURE(text);
    CHECK(read_three_ranks(text) == expected);
  }
  CHECK(read_three_ranks("0 20 4096\n28 0 8\n12 16 0\n", "unit: bytes") == expected);
  CHECK(read_three_ranks("0 1 2\n1 1 1\n2 0 0\n") == Matrix{{0, 1, 2}, {1, 1, 1}, {2, 0, 0}});
}

TEST_CASE("a faulty matrix is refused with its line and the cause") {
  const auto refusal = [](const char* text) { return error_of([&] { read_three_ranks(text); }); };
  CHECK_CONTAINS(refusal("1,1,1\n1,1\n1,1,1\n"), "m.csv:2: this row has 2 blocks, but the job has 3 ranks");
  CHECK_CONTAINS(refusal("1,1,1,9\n1,1,1,9\n1,1,1,9\n"), "m.csv:1: this row has 4 blocks");
  CHECK_CONTAINS(refusal("1,1\n1,1\n"), "m.csv:2: the matrix has 2 rows, but the job has 3 ranks");
  CHECK_CONTAINS(refusal("tokens\n2,0,1\n1,1,1\n1,1,1\n1,1,1\n"), "its rows are those from line 2 on");
  CHECK_CONTAINS(refusal("to,gpu0,gpu2,gpu1\n1,1,1\n1,1,1\n1,1,1\n"), "m.csv:1: 'gpu1' comes after 'gpu2'");
  CHECK_CONTAINS(refusal("rank 1,1,1,1\nrank 3,1,1,1\nrank 2,1,1,1\n"), "m.csv:3: 'rank 2' comes after 'rank 3'");
  CHECK_CONTAINS(refusal(""), "the matrix has 0 rows");
  CHECK_CONTAINS(refusal("1,1,1\n\n1,-1,1\n1,1,1\n"), "m.csv:3: 'the block for rank 1' needs a whole number from 0");
  CHECK_CONTAINS(refusal("1,1,1\n1,1,1\n1,1,6B\n"), "m.csv:3: 6 bytes are no whole number of 4-byte elements");
  CHECK_CONTAINS(refusal("1,1,#N/A\n1,1,1\n1,1,1\n"), "#N/A");
  CHECK_CONTAINS(refusal("1;1;1.000\n1;1;1\n1;1;1\n"), "may separate thousands");
  CHECK_CONTAINS(refusal("1,1,\"1,024\"\n1,1,1\n1,1,1\n"), "ambiguous");
  CHECK_CONTAINS(refusal("1,1,1e15\n1,1,1\n1,1,1\n"), "may hold at most");
  CHECK_CONTAINS(error_of([] { uneven_call("{skew: 1, matrix: m.csv}", {Collective::alltoall}); }), "not both");
  CHECK_CONTAINS(error_of([] { uneven_call("{skew: 1}", {Collective::allgather}); }), "are for alltoall");
}

TEST_CASE("a skew keeps the mean block, and gives the receivers Zipf's shares in an order that the seed sets") {
  const Call even{Collective::alltoall, 4, 2500};
  CHECK(matrix_of(uneven_call("{skew: 0}", even)) == matrix_of(even));
  const Call skewed = uneven_call("{skew: 1}", even);
  for (std::vector<Count> row : matrix_of(skewed)) {
    std::ranges::sort(row);
    CHECK(row == std::vector<Count>{1200, 1600, 2400, 4800});
  }
  CHECK(skewed.count == 2500);
  CHECK(skewed.size() == 4_B * 4 * 4800);
  CHECK(matrix_of(skewed) == matrix_of(uneven_call("{skew: 1}", even)));
  CHECK(matrix_of(skewed) != matrix_of(uneven_call("{skew: 1}", even, 1)));
}

TEST_CASE("every MPI alltoall sends exactly the uneven blocks, or needs even ones") {
  int applied = 0;
  for (const Algorithm& algorithm : registry())
    for (const int ranks : {1, 2, 8, 13}) {
      if (algorithm.collective != Collective::alltoall) continue;
      if (!algorithm.belongs_to(Library::mpich) && !algorithm.belongs_to(Library::openmpi)) continue;
      INFO(algorithm.name, " on ", ranks);
      const Call call = uneven_call("{skew: 2}", {Collective::alltoall, ranks, 3}, ranks);
      const auto schedule = schedule_if_applicable(algorithm, problem_for(algorithm, call));
      if (!schedule) continue;
      CHECK(error_of([&] { check(*schedule); }) == "");
      for (const auto& [pair, sent] : count_traffic(*schedule))
        CHECK(sent.bytes == 4_B * call.sent_block(pair.first, pair.second).size());
      ++applied;
    }
  CHECK(applied == 6 * 4 + 2);
}
