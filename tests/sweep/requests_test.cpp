#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string ring = "collective=allreduce algorithm=ring ";

std::string column(const Json& results, const std::string& pointer) {
  std::string text;
  for (const Json& result : results) {
    const Json value = result.value(Json::json_pointer(pointer), Json("-"));
    text += (text.empty() ? "" : " ") + (value.is_string() ? value.get<std::string>() : value.dump());
  }
  return text;
}

}  // namespace

TEST_CASE("lists and ranges multiply, with the algorithm varying fastest") {
  const Json results = results_of(
      "algorithm=[ring, recursive-doubling] collective=AllReduce ranks=[2, 4] size={from: 1K, to: 5KiB, factor: 4}");
  CHECK(column(results, "/ranks") == "2 2 2 2 4 4 4 4");
  CHECK(column(results, "/size_bytes") == "1024 1024 4096 4096 1024 1024 4096 4096");
  CHECK(results[3]["swept"] == Json{{"ranks", "2"}, {"size", "4KiB"}, {"algorithm", "recursive-doubling"}});
}

TEST_CASE("any key of a platform can be swept, in its own units") {
  const Json results =
      results_of(ring + "ranks=2 count=0 platform=ideal platform.latency={from: 1us, to: 3us, step: 1000ns}");
  CHECK(column(results, "/swept/platform.latency") == "1us 2us 3us");
  CHECK(results[2]["time_s"] == close_to(6e-6));
  CHECK(column(results_of(ring + "ranks=2 size=1K platform=[cpu-ethernet, {base: ideal, latency: 1ms}]"),
               "/platform") == "cpu-ethernet ideal");
}

TEST_CASE("a parameter applies to the algorithms that have it, without repeating the others") {
  const std::string base = "collective=allreduce ranks=4 count=9 ";
  CHECK(column(results_of(base + "algorithm=[ring, rabenseifner] algorithm.split=[last, halving]"),
               "/settings/split") == "- last halving");
  CHECK(column(results_of(base + "algorithm=[ring, {name: rabenseifner, split: last}, rabenseifner]"),
               "/settings/split") == "- last spread");
  CHECK_CONTAINS(refusal_of(base + "algorithm=rabenseifner algorithm.splt=last"), "did you mean 'split'?");
}

TEST_CASE("the command line changes a file's keys, and leaves the others") {
  const Folder folder;
  const std::string file = folder.write("s.yaml",
                                        "collective: reduce\nplatform: ideal\nplatform.latency: 1ms\n"
                                        "algorithm: {name: rabenseifner, split: last}\n"
                                        "cases: [{ranks: 2, count: 4}, {ranks: 4, count: 8}]\n");
  CHECK(column(results_of(file), "/count") == "4 8");
  CHECK(column(results_of(file + " algorithm.fold=half"), "/settings/split") == "last last");
  CHECK(column(results_of(file + " size=64B"), "/count") == "16 16");
  CHECK(time_of(file + " algorithm=binomial ranks=2 count=0") == close_to(1e-3));
}

TEST_CASE("all covers one library, or every library with its label") {
  const std::string all = "collective=allreduce ranks=4 count=8 algorithm=all ";
  CHECK_CONTAINS(column(results_of(all + "library=openmpi"), "/algorithm"), "rabenseifner");
  CHECK(column(results_of(all + "library=openmpi"), "/library").find("mpich") == std::string::npos);
  CHECK_CONTAINS(column(results_of(all), "/library"), "mpich openmpi");
}

TEST_CASE("a name that suits only part of a sweep skips the rest") {
  const Json results = results_of("collective=[broadcast, allreduce] algorithm=recursive-doubling ranks=2 count=2");
  CHECK(results[0]["skipped"] == "broadcast has no algorithm 'recursive-doubling'");
  CHECK(results[1]["verified"] == true);
}

TEST_CASE("sizes round down to whole blocks, and to 16 bytes under nccl-tests") {
  const std::string alltoall = "collective=alltoall algorithm=linear ranks=3 size=1MiB ";
  CHECK(result_of(alltoall)["size_bytes"] == 1048572);
  const Json result = result_of(alltoall + "benchmark=nccl-tests");
  CHECK(result["size_bytes"] == 1048560);
  CHECK(result["count"] == 87380);
  CHECK(result["iterations"] == 20);
  CHECK(result["timing"] == "mean");
}

TEST_CASE("a dotted key changes the default platform") {
  CHECK(time_of(ring + "ranks=2 count=0 platform.latency=1ms") == close_to(2e-3));
}

TEST_CASE("an alltoall takes its blocks from a matrix or a skew") {
  const Folder folder;
  const std::string alltoall = "collective=alltoall algorithm=linear dtype=int8 ranks=2 ";
  const std::string matrix = "alltoall.matrix=" + folder.write("m.csv", "0,25000\n50000,0\n");
  CHECK(time_of(alltoall + matrix) == close_to(2e-6 + 2e-6));
  CHECK_CONTAINS(refusal_of(alltoall + matrix + " count=4"), "a matrix");
  CHECK(result_of(alltoall + "count=1000 alltoall.skew=1")["imbalance"]["received"] > 1);
  CHECK_CONTAINS(refusal_of(ring + "ranks=2 count=4 alltoall.skew=1"), "'collective: alltoall'");
}

TEST_CASE("listed offsets are a value, not a sweep") {
  CHECK(result_of(ring + "ranks=2 count=8 buffers={recv_offset: {ranks: [0, 8]}}")["verified"] == true);
}

TEST_CASE("a platform's path is relative to the file that names it, and a cycle of bases is refused") {
  const Folder folder;
  folder.write("a/slow.yaml", "base: ideal\nlatency: 1s\n");
  folder.write("a/loop.yaml", "base: loop.yaml\n");
  const std::string run = " " + ring + "ranks=2 count=0";
  CHECK(time_of(folder.write("a/s.yaml", "platform: slow.yaml\n") + run) == close_to(2));
  CHECK_CONTAINS(refusal_of(folder.write("a/t.yaml", "platform: loop.yaml\n") + run), "is it a cycle?");
}

TEST_CASE("errors give the file, the line, the cause and the nearest name") {
  const Folder folder;
  for (const auto& row : std::map<std::string, std::string>{
           {"algorithm: rabensiefner",
            ":4:12: unknown algorithm 'rabensiefner' for reduce; did you mean 'rabenseifner'?"},
           {"iteratons: 2", ":4:1: unknown key 'iteratons'; did you mean 'iterations'?"},
           {"ranks: 8", ":4:1: key 'ranks' is repeated"},
           {"platform: dgx-h10", ":4:11: unknown platform 'dgx-h10'; did you mean 'dgx-h100'?"},
           {"platform: {base: ideal, bandwith: 1GB/s}", ":4:25: unknown key 'bandwith'; did you mean 'bandwidth'?"},
           {"platform: {base: ideal, bandwidth: 0GB/s}", ":4:36: 'bandwidth' needs a rate above zero"},
           {"root: 4\nalgorithm: binomial", ":4:7: there is no rank 4"},
           {"ranks_per_node: 2\nalgorithm: binomial", ":4:17: "},
           {"size: 1K", ":3:8: give 'size' or 'count', not both"},
           {"seed: {from: 1, to: 9, factor: 1}", ":4:7: the range never ends"},
           {"seed: []", ":4:7: the list is empty"},
           {"seed:", ":4:1: 'seed' needs a whole number, but has nothing"},
           {"format: 2", ":4:9: this collsim reads format 1"}})
    CHECK_CONTAINS(refusal_of(folder.write("s.yaml", "collective: reduce\nranks: 4\ncount: 8\n" + row.first + "\n")),
                   "s.yaml" + row.second);
}

TEST_CASE("what is too large is refused before it starts") {
  CHECK_CONTAINS(refusal_of(ring + "ranks={from: 1, to: 1000, step: 1} count={from: 1, to: 1000, step: 1}"),
                 "1000000 points");
  CHECK_CONTAINS(refusal_of(ring + "ranks=2 count=9e15"), "may hold at most");
}
