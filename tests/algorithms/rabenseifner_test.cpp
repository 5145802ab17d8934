#include <fmt/core.h>

#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// Bytes of ranks 0, 2, 4, 6, 8, 10, 11 and 12, and then of each of 1, 3, 5, 7 and 9.
using ByRank = std::array<int, 9>;

void check_bytes(const std::string& variant, int messages, ByRank sent, ByRank received, ByRank reduced) {
  CAPTURE(variant);
  const Json result = result_of("collective=reduce algorithm=rabenseifner ranks=13 count=13 dtype=float64 " + variant);
  CHECK(result["messages"] == messages);
  for (int rank = 0; rank < 13; ++rank) {
    const int column = rank > 10 ? rank - 5 : rank % 2 == 0 ? rank / 2 : 8;
    CHECK(result["per_rank"][rank]["bytes_sent"] == sent[column]);
    CHECK(result["per_rank"][rank]["bytes_received"] == received[column]);
    CHECK(result["per_rank"][rank]["bytes_reduced"] == reduced[column]);
  }
}

}  // namespace

TEST_CASE("13 elements on 13 ranks give each rank the bytes that the libraries' sources imply") {
  check_bytes("algorithm.split=last", 36, {96, 168, 112, 152, 104, 104, 104, 104, 104},
              {256, 264, 168, 288, 160, 96, 56, 176, 0}, {160, 200, 160, 240, 160, 96, 56, 176, 0});
  check_bytes("", 36, {88, 128, 120, 112, 104, 104, 104, 104, 104}, {304, 208, 232, 176, 216, 72, 112, 64, 0},
              {216, 184, 216, 168, 216, 72, 112, 64, 0});
  check_bytes("algorithm.split=halving", 36, {96, 152, 120, 120, 104, 104, 104, 104, 104},
              {280, 240, 200, 224, 192, 96, 88, 104, 0}, {184, 192, 184, 208, 192, 96, 88, 104, 0});
  check_bytes("library=openmpi", 46, {152, 208, 176, 176, 160, 104, 104, 104, 104},
              {280, 240, 200, 224, 192, 96, 88, 104, 56}, {128, 136, 128, 152, 136, 96, 88, 104, 56});
}

TEST_CASE("every split and fold verifies for every root, and reduces (p-1) n elements") {
  for (const Json& result :
       results_of("collective=[reduce, allreduce] ranks=11 count=21 root={from: 0, to: 10, step: 1} "
                  "algorithm={name: rabenseifner, split: [last, spread, halving], fold: [whole, half]}")) {
    REQUIRE(result.value("verified", false));
    int reduced = 0;
    for (const Json& rank : result["per_rank"]) reduced += rank["bytes_reduced"].get<int>();
    CHECK(reduced == 10 * 21 * 4);
  }
}

TEST_CASE("the fold hides the split in the totals of 1,600 ranks, but not in the blocks, nor on 1,024") {
  const Json results = results_of("rabenseifner-imbalance");
  const auto imbalance = [&](int row, const char* of) { return results[row]["imbalance"][of].get<double>(); };
  CHECK(imbalance(0, "block") == close_to(6 * 8 / 13.0));
  CHECK(imbalance(6, "block") == close_to(769 * 1024 / 1e5));
  CHECK(imbalance(7, "block") == close_to(98 * 1024 / 1e5));
  for (const int row : {6, 7, 8}) CHECK(imbalance(row, "received") == close_to(2.985, 0.01 / 2.985));
  CHECK(imbalance(3, "reduced") > 1.05);
  CHECK(imbalance(4, "reduced") < 1.01);
}

TEST_CASE("one rank sends nothing") {
  CHECK(result_of("collective=reduce algorithm=rabenseifner ranks=1 count=13")["messages"] == 0);
}

TEST_CASE("too few elements are a refusal, never another algorithm") {
  CHECK_CONTAINS(refusal_of("collective=allreduce algorithm=rabenseifner library=openmpi ranks=8 count=7"),
                 "rabenseifner allreduce needs at least as many elements");
}
