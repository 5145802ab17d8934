#include <fmt/core.h>
#include <unistd.h>

#include <sstream>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string small = " collective=allreduce ranks=4 ";

size_t widest_line(const std::string& text) {
  std::istringstream lines(text);
  size_t widest = 0;
  for (std::string line; std::getline(lines, line);) widest = std::max(widest, line.size());
  return widest;
}

}  // namespace

TEST_CASE("every shipped scenario runs, and fits 100 columns") {
  for (const std::string& name : builtin_names("scenario")) {
    const Output output = run_cli("run " + source_path("scenarios/" + name + ".yaml"));
    INFO(name, ": ", output.out, output.err);
    CHECK(output.status == 0);
    CHECK(widest_line(output.out) <= 100);
  }
}

TEST_CASE("the table states constants once and marks the winner") {
  const std::string table = run_cli("run" + small + "'algorithm=[ring, recursive-doubling]' size=100B").out;
  CHECK_CONTAINS(table, "platform ideal, collective allreduce, ranks 4, size 100 B");
  CHECK_CONTAINS(table, "recursive-doubling  4.008 us *");
  CHECK(std::ranges::count(table, '*') == 2);  // the other is in the legend
}

TEST_CASE("a table of many algorithms gives up settings to fit, but none that was swept") {
  const std::string table = run_cli("run" + small + "algorithm=all size=1KiB 'algorithm.split=[last, spread]'").out;
  CHECK(widest_line(table) <= 100);
  CHECK_CONTAINS(table, "also has the settings");
  CHECK_CONTAINS(table, " last ");
}

TEST_CASE("JSON and CSV carry the same fields, the same every time") {
  const std::string run = "run" + small + "algorithm=ring size=100kB --format ";
  const Output output = run_cli(run + "json");
  const Json result = Json::parse(output.out)["results"][0];
  CHECK(result["time_s"] == close_to(6 * (2e-6 + 1e-6)));
  CHECK(result["busbw_GBps"] == close_to(100e3 / 18e-6 / 1e9 * 1.5));
  CHECK(result["bytes_sent"] == 600'000);
  CHECK(result["engine"] == "simgrid");
  CHECK_FALSE(result.contains("per_rank"));
  CHECK(run_cli(run + "json").out == output.out);
  CHECK_CONTAINS(run_cli(run + "csv").out, ",imbalance.time,");
  CHECK_CONTAINS(run_cli(run + "csv").out, "," + result["time_s"].dump() + ",");
}

TEST_CASE("the phases of a detailed result add up to its time") {
  const Json result = result_of("collective=reduce algorithm=rabenseifner platform=cpu-infiniband ranks=13 count=1000");
  double total = 0;
  for (const Json& phase : result["phases"]) total += phase["time_s"].get<double>();
  CHECK(result["time_s"] == close_to(total));
  CHECK_CONTAINS(run_cli("run" + small + "algorithm=ring count=8 --detail").out, "reduce-scatter");
}

TEST_CASE("check refuses a partial overlap, names it, and shows each rank's legal offset") {
  const Output output = run_cli("check" + small + "algorithm=ring count=1024 buffers.recv_offset=512");
  CHECK(output.status == 1);
  CHECK_CONTAINS(output.err, "overlap in [512, 1024)");
  CHECK_CONTAINS(output.err, "rank 3: recv_offset is 512 (wrong); in place is 0, out of place is 1024 or more");
  CHECK_CONTAINS(output.err, "rank 0, input[512, 1024): operation 0 reads it while it overwrites it");
  CHECK(run_cli("check" + small + "algorithm=ring count=1024 buffers.recv_offset=1024").status == 0);
  CHECK(run_cli("run --no-check" + small + "algorithm=ring count=1024 buffers.recv_offset=512").status == 1);
}

TEST_CASE("the exit status tells unusable input from failed and skipped points") {
  CHECK(run_cli("run no-such-file.yaml").status == 2);
  CHECK(run_cli("run --no-such-flag").status == 2);
  CHECK(run_cli("run" + small + "algorithm=rabenseifner count=3").status == 2);
  CHECK(run_cli("run" + small + "algorithm=rabenseifner 'count=[3, 4]'").status == 0);
  const Output output = run_cli("run" + small + "algorithm=ring count=4 'root=[0, 9]' --format json");
  CHECK(output.status == 3);
  CHECK_CONTAINS(Json::parse(output.out)["results"][1]["error"], "no rank 9");
}

TEST_CASE("an output file is written whole, never over the scenario, and a full disk is an error") {
  const Folder folder;
  const std::string scenario = folder.write("s.yaml", "{collective: allreduce, algorithm: ring, ranks: 2, count: 2}");
  CHECK(run_cli("run " + scenario + " -o " + folder.path("r.json")).status == 0);
  CHECK(Json::parse(read_file(folder.path("r.json")))["format"] == 1);
  const std::string again = fmt::format("{} run {} -o r.json", binary(), scenario);
  CHECK(run_shell(fmt::format("cd {} && chmod 600 r.json && {} && stat -c %a r.json", folder.path(), again)).out ==
        "600\n");
  CHECK(run_cli("run " + scenario + " -o " + scenario).status == 2);
  CHECK(run_cli("run " + scenario + " >/dev/full").status == 2);
}

TEST_CASE("likely slips get a warning or a hint") {
  const std::string on_gpus = "run platform=dgx-h100 nodes=1 collective=allreduce library=nccl size=1KiB algorithm=";
  CHECK_CONTAINS(run_cli(on_gpus + "ring").err, "own is 'nccl-ring'");
  CHECK(run_cli(on_gpus + "nccl-ring").err.find("own is") == std::string::npos);
  CHECK_CONTAINS(run_cli("run" + small + "size=2").err, "is run as 0 B");
  CHECK_CONTAINS(run_cli("run" + small + "size=[1M, 2M]").err, "put quotes round");
}

TEST_CASE("a file or a key in the wrong place is sent to the right one") {
  const Folder folder;
  const std::string table = folder.write("t.csv", "collective,ranks,size,time\nallreduce,2,8,5\n");
  CHECK_CONTAINS(run_cli("run " + table).err, "give it to `collsim compare");
  CHECK_CONTAINS(run_cli("compare platform=ideal " + table).err, "t.csv:1: the column 'time' has no unit");
  CHECK_CONTAINS(run_cli("run " + folder.write("p.yaml", "base: ideal")).err, "give it as platform=");
  CHECK_CONTAINS(run_cli("run " + folder.write("s.goal", "num_ranks 2")).err, "give it as schedule=");
  CHECK_CONTAINS(run_cli("run collective=barrier --ranks 8").err, "write ranks=8");
  CHECK_CONTAINS(run_cli("run collective=barrier ranks=2 -o nowhere/out.csv").err, "no such folder");
  CHECK(run_cli("run collective=barrier ranks=2 platform=xyzzy").err.find("parts/") == std::string::npos);
  CHECK(result_of("collective=allreduce ranks=2 count=8 dtype=BF16")["size_bytes"] == 16);
}

TEST_CASE("a forgotten or misleading name of an output is refused, and the file stays") {
  const Folder folder;
  const std::string job = "collective=allreduce algorithm=ring ranks=2 count=2 ";
  const std::string log = folder.write("t.csv", "collective,ranks,size,time_us\nallreduce,2,8,5\n");
  const std::string kept = folder.write("keep.log", "mine");
  for (const auto& row : std::vector<std::array<std::string, 2>>{
           {fmt::format("run {} --report seed=1", job), "looks like KEY=VALUE"},
           {fmt::format("run {} --report {}", job, kept), "is not a .html file"},
           {fmt::format("run {} -o {}", job, folder.path("out.html")), "with --report"},
           {fmt::format("schedule {} -o {}", job, folder.path("mine.xml")), "written as YAML"},
           {fmt::format("calibrate platform=ideal -o {} {}", kept, log), "is not a .yaml file"}})
    CHECK_CONTAINS(run_cli(row[0]).err, row[1]);
  CHECK(read_file(kept) == "mine");
}

TEST_CASE("an extension that promises another format is refused with what to do, and any other is taken") {
  const Folder folder;
  folder.write("t.csv", "collective,ranks,size,time_us\nallreduce,2,8,5\n");
  const auto in_folder = [&](const std::string& arguments) {
    return run_shell(fmt::format("cd {}; {} {}", folder.path(), binary(), arguments));
  };
  const std::string job = " collective=allreduce algorithm=ring ranks=2 count=2 ";
  for (const auto& row :
       std::vector<std::array<std::string, 2>>{{"run" + job + "--report x.PNG", "end the name in .html"},
                                               {"run" + job + "--report x.json", "end the name in .html"},
                                               {"run" + job + "--report x.txt", "end the name in .html"},
                                               {"run" + job + "-o x.pdf", "--report FILE.html"},
                                               {"run" + job + "-o x.xlsx", "FILE.csv"},
                                               {"run" + job + "-o x.csv.gz", "compress it afterwards"},
                                               {"run" + job + "-o x.yaml", "end the name in .txt, .csv or .json"},
                                               {"run" + job + "-o x.csv --format json", "end the name in .json"},
                                               {"run" + job + "-o x.json --format table", "end the name in .txt"},
                                               {"run" + job + "-o x.xml --shard 1/1", "end the name in .json"},
                                               {"run" + job + "--trace x.csv", "end the name in .json"},
                                               {"schedule" + job + "-o x.json", "end the name in .yaml"},
                                               {"merge t.csv -o x.html", "with --report"},
                                               {"schema scenario -o x.xml", "end the name in .json"},
                                               {"compare t.csv platform=ideal --report x.svg", "end the name in .html"},
                                               {"compare t.csv platform=ideal -o x.yaml", "end the name in .txt"},
                                               {"calibrate t.csv platform=ideal -o x.json", "end the name in .yaml"},
                                               {"tune collective=allreduce ranks=2 -o x.png", "--report FILE.html"},
                                               {"platform show ideal nodes=2 -o x.svg", "--graphviz"}}) {
    CAPTURE(row[0]);
    const Output output = in_folder(row[0]);
    CHECK(output.status == 2);
    CHECK_CONTAINS(output.err, row[1]);
  }
  CHECK(run_shell("ls -A " + folder.path()).out == "t.csv\n");
  for (const char* outputs : {"-o a.out --report b --trace c.dat", "-o d.txt --format csv --report e.htm", "-o f.JSON"})
    CHECK(in_folder("run" + job + outputs).status == 0);
}

TEST_CASE("an output that cannot be written is refused before the work") {
  const Folder folder;
  folder.write("t.csv", "collective,ranks,size,time_us\nallreduce,2,8,5\n");
  folder.write("kept.csv", "mine");
  // Root may write anywhere, unless it gives up the capability.
  if (geteuid() == 0 && !program_available("setpriv")) return;
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override " : "";
  REQUIRE(run_shell("cd " + folder.path() + " && mkdir open && mkdir -m 555 shut && chmod 444 kept.csv").status == 0);
  // The sweep would keep SimGrid busy for minutes.
  const std::string slow = "run collective=alltoall algorithm=linear size=1MiB engine=simgrid 'ranks=[512,513]' ";
  for (const auto& row : std::vector<std::array<std::string, 2>>{
           {slow + "--report shut/r.html", "cannot write in the folder"},
           {slow + "-o shut/r.csv", "cannot write in the folder"},
           {slow + "-o open", "this is a folder"},
           {slow + "--report open/", "this is a folder"},
           {slow + "-o kept.csv", "Permission denied"},
           {slow + "-o t.csv/r.csv", "no such folder"},
           {"merge missing.json -o open", "this is a folder"},
           {"calibrate t.csv platform=ideal -o shut/p.yaml", "cannot write in the folder"},
           {"compare t.csv platform=ideal --report shut/r.html", "cannot write in the folder"},
           {"tune collective=allreduce ranks=2 -o open", "this is a folder"}}) {
    CAPTURE(row[0]);
    const Output output = run_shell(fmt::format("cd {}; {}{} {}", folder.path(), as_user, binary(), row[0]));
    CHECK(output.status == 2);
    CHECK(output.out.empty());
    CHECK_CONTAINS(output.err, row[1]);
  }
}

TEST_CASE("only schedule files for the same job are rivals") {
  const Folder folder;
  const auto file = [&](const std::string& name, const std::string& keys) {
    REQUIRE(run_cli(fmt::format("schedule {} -o {}", keys, folder.path(name + ".yaml"))).status == 0);
    return folder.path(name + ".yaml");
  };
  const std::string ring = file("ring", "collective=allreduce algorithm=ring ranks=3 count=3");
  const std::string rival = file("rival", "collective=allreduce algorithm=recursive-doubling ranks=3 count=3");
  const auto jobs_among = [&](const std::string& keys) {
    return Json::parse(run_cli("explain --format json " + keys).out)["cases"].size();
  };
  for (const std::string& other : {file("ranks", "collective=allreduce algorithm=ring ranks=5 count=5"),
                                   file("collective", "collective=allgather algorithm=ring ranks=3 count=1"),
                                   file("size", "collective=allreduce algorithm=ring ranks=3 count=3000")}) {
    CAPTURE(other);
    CHECK(run_cli(fmt::format("run schedule=[{},{}]", ring, other)).out.find('*') == std::string::npos);
    const std::string three = fmt::format("schedule=[{},{},{}]", ring, other, rival);
    CHECK(std::ranges::count(run_cli("run " + three).out, '*') == 3);  // one for each job, and the legend
    CHECK(jobs_among(three) == 2);
  }
  // The file rounds this size down, and implies what the other case states.
  CHECK(jobs_among(fmt::format("size=1MiB 'cases=[{{schedule: {}}}, {{collective: allreduce, ranks: 3}}]'", ring)) ==
        1);
  CHECK(jobs_among("platform=perlmutter nodes=1 collective=broadcast size=1KiB algorithm=nvshmem-flat "
                   "algorithm.scope=[thread,block]") == 2);
}

TEST_CASE("a path on the command line may hold ' #'") {
  const Folder folder;
  const std::string path = folder.write("slow #2.yaml", "{base: ideal, latency: 1s}");
  const Output output =
      run_cli("run collective=sendrecv algorithm=direct ranks=2 count=1 --format json 'platform=" + path + "'");
  CHECK(Json::parse(output.out)["results"][0]["time_s"] == close_to(1, 1e-6));
}

TEST_CASE("rivals that are cases stand together in the table") {
  const std::string table =
      run_cli("run" + small + "'cases=[{algorithm: ring}, {algorithm: rabenseifner}]' 'size=[1KiB, 1MiB]'").out;
  CHECK(table.rfind("1 KiB") < table.find("1 MiB"));
}

TEST_CASE("calibrate warns of logs from smaller nodes than the base's") {
  const Folder folder;
  const std::string log =
      folder.write("t.csv", "collective,algorithm,nodes,ranks,size,time_us\nallreduce,nccl,1,4,8,9\n");
  const std::string fit = fmt::format("calibrate {} -o {} platform=", log, folder.path("fit.yaml"));
  CHECK_CONTAINS(run_cli(fit + "dgx-h100").err, "at most 4 ranks a node, but jobs on dgx-h100 get 8");
  CHECK(run_cli(fit + "alps").err.find("ranks a node") == std::string::npos);
}

TEST_CASE("a wrong layout ends check and tune with status 1, whatever -j is") {
  for (const char* command : {"check size=4KiB", "tune 'size=[4KiB,8KiB]'"})
    for (const char* jobs : {" -j 1", " -j 2"})
      CHECK(run_cli(std::string(command) + jobs +
                    " collective=allreduce algorithm=ring ranks=[2,4] buffers.recv_offset=8")
                .status == 1);
}

TEST_CASE("list gives an overview on one screen, and the details on demand") {
  const std::string overview = run_cli("list").out;
  CHECK(std::ranges::count(overview, '\n') <= 30);
  for (const char* name : {"reduce-scatter", "nvshmem", "cpu-ethernet", "rabenseifner-imbalance"})
    CHECK_CONTAINS(overview, name);
  const std::string all = run_cli("list algorithms").out;
  for (const char* part : {"cost: 2 log2(p) alpha", "split: last | spread | halving", "nvshmem-flat"})
    CHECK_CONTAINS(all, part);
  CHECK(widest_line(overview + all + run_cli("list platforms").out + run_cli("list scenarios").out) <= 100);
}

TEST_CASE("list keeps the algorithms of a collective, a library or a name") {
  const auto lists = [](const std::string& filters, const std::string& name) {
    return run_cli("list algorithms " + filters).out.find("\n  " + name + " ") != std::string::npos;
  };
  CHECK(lists("reduce", "rabenseifner"));
  CHECK_FALSE(lists("reduce", "recursive-doubling"));
  CHECK(lists("bcast", "scatter-ring"));
  CHECK(lists("All_Reduce rccl", "nccl-tree"));
  CHECK(lists("allreduce nccl", "nccl"));
  CHECK_FALSE(lists("allreduce nccl", "rabenseifner"));
  CHECK(lists("bruck", "bruck"));
  CHECK_FALSE(lists("bruck", "ring"));
  CHECK_CONTAINS(run_cli("list algorithms redcue").err, "'reduce'");
  CHECK(run_cli("list algorithms reduce bruck").status == 2);
}

TEST_CASE("a built-in file that list prints works in place of its name") {
  const Folder folder;
  const std::string scenario = folder.write("mine.yaml", run_cli("list scenarios lessons/remainder").out);
  CHECK(read_file(scenario) == read_file(source_path("scenarios/lessons/remainder.yaml")));
  const std::string platform = folder.write("ours.yaml", run_cli("list platforms dgx-h100").out);
  const std::string call = "collective=allreduce nodes=2 size=1MiB platform=";
  CHECK(result_of(call + platform)["time_s"] == result_of(call + "dgx-h100")["time_s"]);
  CHECK_CONTAINS(run_cli("list scenarios toru").err, "'torus'");
}

TEST_CASE("tune says that a trace is not for it") {
  CHECK_CONTAINS(run_cli("tune workload=" + source_path("examples/trace")).err, "only a collective that has a size");
}

TEST_CASE("a table leaves out the columns that say nothing") {
  const std::string even = run_cli("run collective=allreduce algorithm=ring ranks=4 count=1024").out;
  CHECK(even.find("imbalance") == even.npos);
  // The root of a linear broadcast sends all that is sent, and nothing is added.
  const std::string rooted = run_cli("run collective=broadcast algorithm=linear ranks=4 count=1024 --detail").out;
  CHECK_CONTAINS(rooted, "4.00");
  CHECK(rooted.find("reduced") == rooted.npos);
}

TEST_CASE("what a platform's or a schedule's file leaves in doubt reaches the user") {
  const Folder folder;
  const std::string xml = folder.path("p.xml");
  CHECK_CONTAINS(run_cli("platform export dgx-a100 nodes=1 -o " + folder.path("p.json")).err, "end the name in .xml");
  REQUIRE(run_cli("platform export dgx-a100 nodes=1 -o " + xml).status == 0);
  CHECK_CONTAINS(run_cli("run size=8" + small + "platform=" + xml).err, "dgx-a100");
  const std::string goal = folder.write("lost.goal", "num_ranks 2\nrank 0 {\n send 8b to 1\n}\nrank 1 {\n calc 5\n}\n");
  CHECK_CONTAINS(run_cli("check schedule=" + goal).err, "(line 3) has no matching recv");
}
