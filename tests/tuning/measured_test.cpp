#include <cmath>

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// The two cross at 200,000 B, half-way between 100,000 and 400,000 on logarithmic axes. On `ideal` they cross at
// 400,000 B, where 6 alpha + 1.5 n beta = 2 alpha + 2 n beta.
const std::string rivals = R"(algorithm,size_bytes,time_us
recursive-doubling,1024,10
recursive-doubling,100000,20
recursive-doubling,400000,80
recursive-doubling,4000000,900
ring,1024,30
ring,100000,40
ring,400000,40
ring,400000,39
ring,400000,5000
ring,4000000,1000
ring,8000000,2000
)";
const std::string defaults = "default,1024,9\ndefault,100000,40\ndefault,400000,40\ndefault,4000000,1000\n";
const std::string job = " collective=allreduce ranks=4 library=openmpi ";

Json measured_tables(const std::string& text, const std::string& arguments) {
  const Folder folder;
  const Output output = run_cli("tune --format json " + folder.write("t.csv", text) + arguments);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return Json::parse(output.out)["tables"];
}

std::vector<std::string> winners_in(const Json& table) {
  std::vector<std::string> winners;
  for (const Json& range : table["ranges"]) winners.push_back(range["algorithm"]);
  return winners;
}

}  // namespace

TEST_CASE("a measured table gives thresholds without a platform") {
  const Json table = measured_tables(rivals + defaults, job)[0];
  CHECK(table["platform"].is_null());
  CHECK(!table.contains("score"));
  // Doubling wins again from 2.95 to 4 MB, which is too narrow for a range.
  REQUIRE(winners_in(table) == std::vector<std::string>{"recursive-doubling", "ring"});
  const Json& ranges = table["ranges"];
  CHECK(ranges[0]["from_bytes"] == 1024);
  CHECK(ranges[1]["from_bytes"] == 192 << 10);
  CHECK(ranges[1]["band"] == Json{{"from_bytes", 100'000}, {"to_bytes", 400'000}});
  CHECK(ranges[1]["to_bytes"] == 8'000'000);
  for (size_t i = 1; i < ranges.size(); ++i) CHECK(ranges[i]["from_bytes"] == ranges[i - 1]["to_bytes"].get<int>() + 1);
  CHECK(ranges[0]["mean_gain"] == close_to(std::sqrt(0.9 * 2) - 1));
  CHECK(ranges[1]["keeps_default"] == true);
  const std::string close =
      "algorithm,size,time_us\nlinear,64,10\nlinear,4096,110\nring,64,90\nring,4096,100\nring,8192,200\nlinear,8192,"
      "220\n";
  CHECK(winners_in(measured_tables(close, job)[0]) == std::vector<std::string>{"linear", "ring"});
  CHECK(winners_in(measured_tables(close, job + "--tolerance 15%")[0]) == std::vector<std::string>{"linear"});
}

TEST_CASE("an algorithm that wins at no measured size gets no range, though interpolation would give it one") {
  const Json table = measured_tables(
      "algorithm,size,time_us\nlinear,64,10\nlinear,4096,900\nring,64,90\nring,4096,100\n"
      "rabenseifner,64,11\nrabenseifner,4096,110\n",
      job)[0];
  CHECK(winners_in(table) == std::vector<std::string>{"linear", "ring"});
}

TEST_CASE("rounding leaves a measured size to its winner") {
  // They cross at 1.06 KiB, so 1 KiB is the nearest round size.
  const Json ranges = measured_tables(
      "algorithm,size,time_us\nlinear,64,1\nlinear,1KiB,10\nlinear,2KiB,40\nring,64,9\nring,1KiB,11.2\nring,2KiB,11."
      "2\n",
      job)[0]["ranges"];
  CHECK(ranges.at(1)["from_bytes"] == 1280);
}

TEST_CASE("repeats that disagree draw a warning that says where they are") {
  const Folder folder;
  const std::string warnings = run_cli("tune " + folder.write("t.csv", rivals) + job).err;
  for (const char* part : {"ring at 390.6 KiB, by 128.2 times", "t.csv:9 and ", "t.csv:10"})
    CHECK_CONTAINS(warnings, part);
  CHECK(run_cli("tune " + folder.write("u.csv", "algorithm,size,time_us\nring,64,10\nring,64,11\n") + job)
            .err.find("repeats") == std::string::npos);
}

TEST_CASE("a rule gives way where the library's own choice was measured to be faster, or was not measured") {
  const Folder folder;
  const Json ranges = measured_tables(
      "algorithm,size,time_us\nlinear,100,10\nlinear,400,10\nlinear,1600,10\nlinear,6400,10\n"
      "default,100,5\ndefault,400,20\ndefault,1600,99\n",
      job + "--export openmpi -o " + folder.path("rules"))[0]["ranges"];
  REQUIRE(ranges.size() == 3);
  for (size_t i = 0; i < 3; ++i) CHECK(ranges[i]["keeps_default"] == (i != 1));
  // They cross at 200 B, and at 206 B if each is 2 % off.
  CHECK(ranges[1]["from_bytes"] == 224);
  CHECK(ranges[1]["to_bytes"] == close_to(1600, 0.01));
}

TEST_CASE("rows compete only on the same job and type") {
  const Json tables = measured_tables(
      "ranks,dtype,algorithm,size_bytes,time_us\n4,int8,ring,64,1\n4,int8,rabenseifner,64,2\n4,int32,ring,64,4\n"
      "4,int32,rabenseifner,64,3\n8,int8,ring,64,9\n16,int8,default,64,1\n",
      " collective=allreduce");
  REQUIRE(tables.size() == 3);
  CHECK(tables[0]["swept"] == Json{{"dtype", "int32"}});
  CHECK(winners_in(tables[0])[0] == "rabenseifner");
  CHECK(winners_in(tables[1])[0] == "ring");
  CHECK(tables[2]["ranks"] == 8);
}

TEST_CASE("simulated choices are scored by their measured times") {
  // With this latency the model crosses at 2 MB, and so errs at the last two sizes.
  const std::string platform = "platform=ideal platform.latency=10us";
  const Json score = measured_tables(rivals + defaults, job + platform)[0]["score"];
  REQUIRE(score["sizes"].size() == 4);
  CHECK(score["sizes"][2]["chosen"] == "recursive-doubling");
  CHECK(score["sizes"][2]["best"] == "ring");
  CHECK(score["ours"] == close_to((0 + 0 + 1 + 1.0 / 9) / 4));
  CHECK(score["library"] == close_to((-0.1 + 1 + 0 + 1.0 / 9) / 4));
  CHECK(score["ours_against_all"] == close_to((1.0 / 9 + 0 + 1 + 1.0 / 9) / 4));

  // Without its rows, the library is its selector: MPICH doubles up to 8 B, and then takes what was not measured.
  const Json selected = measured_tables(rivals + "recursive-doubling,8,3\nring,8,2\n",
                                        " collective=allreduce ranks=4 platform=ideal")[0]["score"];
  CHECK(selected["sizes"].size() == 5);
  CHECK(selected["library"] == close_to(0.5));
}

TEST_CASE("measured thresholds are exported") {
  const Folder folder;
  const Output rules = run_cli("tune " + folder.write("t.csv", rivals) + job +
                               "--tolerance 15% --bold --export openmpi --release 4.1 --assume-commutative");
  CHECK_CONTAINS(rules.out, "1024 3 0 0  # recursive-doubling");
  CHECK_CONTAINS(rules.out, " 4 0 0  # ring");

  const std::string segments = "algorithm,algorithm.segment,size,time_us\nbinary,,1MiB,9\nbinary,8KiB,1MiB,5\n";
  CHECK_CONTAINS(
      run_cli("tune --export openmpi --release 4.1 --assume-same-counts collective=broadcast ranks=4 library=openmpi " +
              folder.write("s.csv", segments))
          .out,
      "1048576 5 0 8192");

  const std::string nccl = "tune --export nccl collective=allreduce nodes=2 ranks=16 " +
                           folder.write("n.csv", "algorithm,size,time_us\nnccl-tree,64,1\nnccl-tree,1GiB,9000\n");
  CHECK_CONTAINS(run_cli(nccl).err, "give platform=NAME");
  const std::string plugin = run_cli(nccl + " platform=dgx-a100").out;
  CHECK_CONTAINS(plugin, "# Tuned\nallreduce,64,");
  CHECK_CONTAINS(plugin, ",1073741824,tree,simple,0,2,16\n");
}
