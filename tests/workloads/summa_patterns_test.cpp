#include <fmt/core.h>

#include "schedule/formats/yaml_writer.hpp"
#include "schedule/product.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string matrix_file(const std::string& kind, const std::string& body) {
  static const Folder folder;
  static int files = 0;
  return folder.write(fmt::format("m{}.mtx", files++), "%%MatrixMarket matrix " + kind + "\n" + body);
}

// A's rows and then B's, with x for a tile that is not zero.
std::string picture_of(const std::string& summa) {
  const Product product = *prepare(request_of("ranks=2 summa={" + summa + "}")).work->schedule.call.product;
  std::string picture;
  for (Tile tile = 0; tile < product.tile_count(); ++tile) {
    if (tile > 0 && product.position(tile).column == 0) picture += tile == product.b_tile(0, 0) ? " | " : " ";
    picture += product.is_zero(tile) ? '.' : 'x';
  }
  return picture;
}

std::string picture_of_a(const std::string& kind, const std::string& body) {
  const std::string both = picture_of("a.file: " + matrix_file(kind, body));
  return both.substr(0, both.find(" | "));
}

}  // namespace

TEST_CASE("bands and blocks lie along the diagonal") {
  CHECK(picture_of("tiles: 4x4x4, pattern: banded, b: {pattern: block, width: 2}") ==
        "xx.. xxx. .xxx ..xx | xx.. xx.. ..xx ..xx");
  CHECK(picture_of("tiles: 2x1x3, a: {pattern: banded, width: 0}") == "x.. .x. | x x x");
  // Step k of two tridiagonal matrices multiplies 3 tiles by 3, and at both ends 2 by 2.
  const Json banded = result_of("summa={grid: 2x3, tiles: 10x10x10, pattern: banded}");
  CHECK(banded["summa"]["products"] == 8 * 9 + 2 * 4);
  CHECK(banded["verified"] == true);
  CHECK_CONTAINS(refusal_of("ranks=2 summa={pattern: block, width: 0}"), "at least 1 tile wide");
  CHECK_CONTAINS(refusal_of("ranks=2 summa.width=3"), "needs 'pattern: banded'");
  CHECK_CONTAINS(refusal_of("ranks=2 summa={tiles: 2x2x2, a.nonzero: [4]}"), "there is no tile 4");
}

TEST_CASE("every kind of Matrix Market file gives its pattern") {
  CHECK(picture_of_a("coordinate real general", "% a comment\n2 3 3\n1 3 -2.5e3\n2 1 +1D-400\n2 2 0.0\n") == "..x x..");
  CHECK(picture_of_a("coordinate pattern symmetric", "3 3 2\n3 1\n2 2\n") == "..x .x. x..");
  CHECK(picture_of_a("coordinate complex hermitian", "2 2 2\n2 1 0 1\n1 1 0 0\n") == ".x x.");
  CHECK(picture_of_a("array integer general", "2 3\n1\n0\n0\n0\n5\n6\n") == "x.x ..x");
  CHECK(picture_of_a("array real symmetric", "3 3\n1\n0\n2\n0\n0\n3\n") == "x.x ... x.x");
  CHECK(picture_of_a("array real skew-symmetric", "3 3\n0\n0\n4\n") == "... ..x .x.");
  CHECK(picture_of_a("Coordinate REAL General\r", "\r\n 1  2\t1 \r\n\r\n1 2 7") == ".x");
}

TEST_CASE("a file of elements is cut into tiles, evenly or as a list or a file says") {
  const std::string file = matrix_file("coordinate pattern general", "5 5 3\n1 1\n2 3\n5 4\n");
  const std::string elements = "entries: elements, file: " + file;
  CHECK(picture_of(elements + ", tile_size: 2") == "xx. ... .x. | xx. ... .x.");
  CHECK(picture_of(elements + ", tile_size: 2, b.transposed: true") == "xx. ... .x. | x.. x.x ...");
  CHECK(picture_of(elements + ", tile_sizes.file: " + matrix_file("array integer general", "2 1\n1\n4\n")) ==
        "x. .x | x. .x");
  CHECK(picture_of(elements + ", tile_size: 5, tile_sizes.k: [3, 2]") == "xx | x x");
  CHECK_CONTAINS(refusal_of("ranks=2 summa={" + elements + ", tile_sizes.k: [3, 3]}"), "has 5 elements along k");
}

TEST_CASE("uneven tiles move their own bytes, and take their own time to multiply") {
  // Rank 0 multiplies a 10 x 30 tile by a 30 x 20 one, and rank 1 gets the first for its own 30 x 40 one.
  const std::string job =
      "platform={base: ideal, latency: 0s, bandwidth: 1GB/s, compute_rate: 1GFLOP/s} "
      "summa={grid: 1x2, owners: cyclic, tile_sizes: {m: [10], n: [20, 40], k: [30]}}";
  const Json result = result_of(job);
  CHECK(result["summa"]["tiles"] == "1x2x1");
  CHECK(result["bytes_sent"] == 4 * 10 * 30);
  CHECK(result["time_s"] == close_to(1200e-9 + 2 * 10 * 30 * 40e-9));
  CHECK(result["verified"] == true);
  CHECK_CONTAINS(refusal_of(job + " summa.tiles=1x3x1"), "n has 2 sizes");
}

TEST_CASE("a schedule's file holds the pattern and the sizes itself") {
  const std::string platform = "platform.compute_rate=1GFLOP/s ";
  const std::string job = platform + "summa={grid: 2x2, entries: elements, tile_size: 3, b.pattern: banded, file: " +
                          matrix_file("coordinate pattern symmetric", "8 8 4\n1 1\n5 2\n8 1\n8 8\n") + "}";
  const Folder folder;
  const Json again = result_of(
      platform + "schedule=" + folder.write("s.yaml", schedule_yaml(prepare(request_of(job)).work->schedule)));
  CHECK(again["verified"] == true);
  CHECK(again["time_s"] == close_to(time_of(job)));
}

TEST_CASE("a fault in a Matrix Market file is named with its line") {
  for (const auto& [kind, body, cause] : std::vector<std::array<std::string, 3>>{
           {"coordinate real", "", ":1: a Matrix Market file starts with"},
           {"coordinate reel general", "", ":1: unknown field 'reel'"},
           {"array pattern general", "", ":1: an array lists values"},
           {"coordinate real general", "2 2\n", ":2: expected the numbers of rows, columns and entries"},
           {"coordinate real symmetric", "2 3 0\n", ":2: a symmetric matrix is square"},
           {"coordinate real general", "2 2 1\n0 1 1\n", ":3: expected a row from 1 to 2, but found '0'"},
           {"coordinate real general", "2 2 1\n1 1 1,5\n", ":3: expected a number such as 1.5"},
           {"coordinate real general", "2 2 1\n1 1\n", ":3: an entry of this file has 3 numbers"},
           {"coordinate real general", "2 2 2\n1 1 1\n", ":3: the file ends after 1 of its 2 entries"},
           {"coordinate real general", "2 2 1\n1 1 1\n2 2 1\n", ":4: the file has more than the 1 entries"},
           {"array real general", "2000000000 2000000000\n1\n", ":3: the file ends after 1 of"},
           {"coordinate real general", "5000 5000 0\n", "add summa.entries=elements"}})
    CHECK_CONTAINS(refusal_of("ranks=2 summa.file=" + matrix_file(kind, body)), cause);
  const std::string sizes = "ranks=2 summa.tile_sizes.file=";
  CHECK_CONTAINS(refusal_of(sizes + matrix_file("array real general", "2 1\n4\n2.5\n")),
                 ":4: a tile's size is a whole");
  CHECK_CONTAINS(refusal_of(sizes + matrix_file("array real general", "2 2\n")), "one row or one column");
}
