#include <random>
#include <set>
#include <sstream>

#include "calibration/log_file.hpp"
#include "core/files.hpp"
#include "sample_logs.hpp"

using namespace collsim;
using namespace collsim::test;
using namespace collsim::test::reading;
using logs::Facts;

namespace {

const std::string csv_log =
    "collective,algorithm,nodes,ranks,size_bytes,time_us,library\nallreduce,ring,2,4,1024,12.5,openmpi\n"
    "bcast,default,2,4,2048,1300,openmpi\n";
const std::string csv_seen = "allreduce ring 2/4 1024 12.5; broadcast openmpi 2/4 2048 1300";

}  // namespace

TEST_CASE("nccl-tests: a row becomes a point that is timed as the benchmark times") {
  const Measurements measurements = measurements_in(nccl_log);
  CHECK(digest_of(measurements) == nccl_seen);
  const Measurement& row = measurements.rows.at(0);
  CHECK(row.where.line == 8);
  CHECK(row.point.effective_library() == Library::nccl);
  CHECK(row.point.effective_iterations() == 7);
  CHECK(row.point.effective_timing() == Timing::mean);
  CHECK(measurements.all_warnings().empty());
}

TEST_CASE("nccl-tests: each layout's columns and bus factor tell the collective") {
  const std::string old_titles = "# size count type {} time algbw busbw error time algbw busbw error\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"redop root", "250000 float none -1 100.0 40.00 30.00 0 100.0 40.00 30.00 0", "allgather"},
      {"redop root", "250000 float none -1 100.0 40.00 30.00 0 100.0 40.00 30.00 N/A", "alltoall"},
      {"redop root", "125000 double sum -1 100.0 40.00 30.00 0 100.0 40.00 30.00 0", "reduce-scatter"},
      {"redop root", "1000000 float sum -1 100.0 40.00 40.00 N/A 100.0 40.00 40.00 N/A", "sendrecv"},
      {"redop root", "2000000 half none 2 100.0 40.00 40.00 0 100.0 40.00 40.00 0", "broadcast"},
      {"redop root", "1000000 float max 2 100.0 40.00 40.00 0 100.0 40.00 40.00 0", "reduce"},
      {"redop", "1000000 float sum 100 40.00 60.00 2e-07 100 40.00 60.00 2e-07", "allreduce"},
      {"redop", "250000 float 100.0 40.00 30.00 N/A 100.0 40.00 30.00 N/A", "alltoall"},
      {"", "250000 float 100 40.00 30.00 N/A 100 40.00 30.00 N/A", "allgather"},
      {"root", "1000000 float 2 100 40.00 40.00 0e+00 100 40.00 40.00 0e+00", "broadcast"}};
  for (const auto& one : cases) {
    const Measurements measurements =
        measurements_in(nccl_head + replaced(old_titles, "{}", one[0]) + "4000000 " + one[1]);
    CHECK(digest_of(measurements) == one[2] + " nccl 2/4 4000000 100");
    CHECK(call_of(measurements.rows[0]).size() == 4000000_B);
    CHECK(call_of(measurements.rows[0]).root == (one[2] == "broadcast" || one[2] == "reduce" ? 2 : 0));
  }
}

TEST_CASE("nccl-tests: what the log leaves open is asked for") {
  const std::string rooted = nccl_titles + "4000000 250000 float none 0 100.0 40.00 30.00 0 100.0 40.00 30.00 0\n";
  CHECK_CONTAINS(complaint_about(nccl_head + rooted), "log:8: the log does not say which collective");
  CHECK_CONTAINS(complaint_about(nccl_head + rooted), "gather and scatter");
  CHECK(seen_in(nccl_head + rooted, {"collective=scatter"}) == "scatter nccl 2/4 4000000 100");
  CHECK(seen_in("$ ./gather_perf -b 8\n" + nccl_head + rooted) == "gather nccl 2/4 4000000 100");

  // 60 / 40 = 2 (p - 1) / p.
  CHECK_CONTAINS(complaint_about(nccl_row), "give nodes=N");
  CHECK(seen_in(nccl_row, {"nodes=2"}) == nccl_seen);
  CHECK(seen_in(nccl_row, {"ranks_per_node=2"}) == nccl_seen);
  CHECK_CONTAINS(complaint_about(replaced(nccl_log, "two", "1st")), "give nodes=N");

  const std::string last_rank = nccl_head.substr(nccl_head.find("#  Rank  3")) + nccl_row;
  CHECK(seen_in(last_rank) == nccl_seen);
  CHECK_CONTAINS(remarks_on(last_rank), "suggests 2 nodes");
  CHECK(seen_in(nccl_head.substr(0, nccl_head.find("#  Rank  2")) + nccl_row, {"nodes=2"}) == nccl_seen);
}

TEST_CASE("nccl-tests: launchers' labels and NCCL's messages change nothing") {
  for (const std::string prefix :
       {" 0: ", "[1,0]<stdout>:", "[0] ", "node7: ", "2031-02-03T04:05:06.789Z ", "\x1b[32m"})
    CHECK(seen_in(replaced("\n" + nccl_log, "\n", "\r\n" + prefix)) == nccl_seen);
  for (const std::string noise : {"[1,0]<stdout>:", "1st:11:11 [0] NCCL INFO Launch 3 4.5\n1st:11:12 [0] NCCL INFO b\n",
                                  "two:11:11 [0] a.cc:12 NCCL WARN c\nlibfabric: 7 warnings\n"})
    for (const std::string place : {" sum -1", " 60.00 0"})
      CHECK(seen_in(replaced(nccl_log, place, place + noise)) == nccl_seen);
}

TEST_CASE("nccl-tests: a forced algorithm holds as long as the shell would keep it") {
  const auto algorithms = [](const std::string& text) {
    return replaced(replaced(seen_in(text), "allreduce ", ""), " 2/4 4000000 100", "");
  };
  CHECK(algorithms("+ export NCCL_ALGO=Tree\n+ NCCL_ALGO=Tree\n" + nccl_log + nccl_log + "unset NCCL_ALGO\n" +
                   nccl_log) == "nccl-tree; nccl-tree; nccl");
  CHECK(algorithms("$ mpirun -x NCCL_PROTO=LL128 all_reduce_perf\n" + nccl_log + nccl_log) ==
        "nccl protocol=ll128; nccl");
  CHECK(algorithms("### ALGO=NVLSTree\n" + nccl_head + "### ALGO=Ring\n" + nccl_log) == "nccl-ring");
  CHECK(algorithms("# export NCCL_ALGO=Tree\n" + nccl_log) == "nccl");
  CHECK(algorithms(nccl_head + "two:1:1 [0] NCCL INFO NCCL_ALGO set by environment to ring\n" + nccl_row) ==
        "nccl-ring");
  CHECK(algorithms(nccl_head + "two:1:1 [0] NCCL INFO AllReduce: 4000000 Bytes -> Algo TREE proto LL\n" + nccl_row) ==
        "nccl-tree protocol=ll");
  CHECK_CONTAINS(remarks_on("export NCCL_PROTO=^LL128\n" + nccl_log), "not a single choice");
  CHECK_CONTAINS(remarks_on(nccl_log + "export NCCL_ALGO=Sideways\n" + nccl_log), "1 row left out: unknown algorithm");
}

TEST_CASE("nccl-tests: rows that cannot be used are counted") {
  const Measurements measurements = measurements_in(
      nccl_head + "0 0 float sum -1 1.50 0.00 0.00 0 1.50 0.00 0.00 0\n" + nccl_row +
      "4000000 1000000 float sum -1 900.0 40.00 60.00 0\n8000000 2000000 float sum -1 20\n" +
      "# Collective test starting: hypercube_perf\n" + nccl_log + replaced(nccl_log, "2 Group  0", "2 Group  1"));
  CHECK(digest_of(measurements) == nccl_seen);
  CHECK(measurements.left_out ==
        std::map<std::string, int>{{"the size is 0", 1},
                                   {"the row is cut short or garbled", 2},
                                   {"the test 'hypercube' is not modelled", 1},
                                   {"several groups of ranks ran at once, which is not modelled", 1}});
  CHECK_CONTAINS(
      complaint_about(nccl_head.substr(0, nccl_head.find("#  Rank  1")) + replaced(nccl_row, "60.00", "0.00")),
      "a single rank");
}

TEST_CASE("OSU: a size is one rank's block, and the job comes from the user or the launcher") {
  CHECK_CONTAINS(complaint_about(osu_log),
                 "log:5: the log does not say how large the job was; give nodes=N and ranks=N");
  const Measurements measurements =
      measurements_in("$ srun -N2 --ntasks-per-node=3 ./osu_allgather -n 9" + osu_log, {"library=openmpi"});
  CHECK(digest_of(measurements) == "allgather openmpi 2/6 2 5.5; allgather openmpi 2/6 1024 9.25");
  CHECK(call_of(measurements.rows[0]).size() == 12_B);
  CHECK(measurements.rows[0].point.effective_iterations() == 1);
  CHECK_CONTAINS(remarks_on(osu_log, {"ranks=4"}), "give library=NAME");

  const auto titled = [](const std::string& test) { return replaced(osu_log, "Allgather Latency", test); };
  CHECK(call_of(measurements_in(titled("Reduce_scatter Latency"), {"ranks=4"}).rows[1]).size() == 1024_B);
  CHECK_CONTAINS(seen_in(titled("All-to-All Personalized Exchange Latency"), {"ranks=4"}), "alltoall mpich 4/4 2 5.5");
  CHECK_CONTAINS(seen_in(titled("Latency"), {"nodes=2"}), "sendrecv mpich 2/2 2 5.5");
  CHECK_CONTAINS(complaint_about(titled("Multi Latency"), {"ranks=4"}), "2 rows left out: several pairs");
  CHECK_CONTAINS(complaint_about(titled("Bi-Directional Bandwidth")), "2 rows left out: a bandwidth test");
  CHECK_CONTAINS(complaint_about(titled("Non-blocking Allgather Latency")), "is not modelled");
  CHECK(seen_in("# OSU MPI Barrier Latency Test v7.4\n# Avg Latency(us)\n   3.25\n", {"ranks=4"}) ==
        "barrier mpich 4/4 0 3.25");
}

TEST_CASE("IMB: every table is read, beside other benchmarks' in one file") {
  CHECK_CONTAINS(complaint_about(imb_log), "give nodes=N");
  const Measurements measurements = measurements_in(imb_log + nccl_log, {"nodes=2"});
  CHECK(digest_of(measurements) ==
        "sendrecv mpich 2/2 64 2; alltoall mpich 2/8 16 4; barrier mpich 2/8 0 7; allgatherv mpich 2/8 16 4; " +
            nccl_seen);
  CHECK(call_of(measurements.rows[1]).size() == 128_B);
  CHECK(measurements.left_out.size() == 2);
}

TEST_CASE("NVSHMEM perftest: three layouts give the same point") {
  for (const std::string& text :
       {boxed_log,
        std::string(
            "#bcast_device\nsize(B) count type scope latency(us) algbw(GB/s)\n256 32 64-bit warp 4.500 0.057\n"),
        std::string("&&&& PERF bcast_device___64-bit-warp___size__256___latency 4.5 -us\n")}) {
    const Measurements measurements = measurements_in(text, {"ranks=4", "algorithm.force=3"});
    CHECK(digest_of(measurements) == "broadcast nvshmem force=3 scope=warp 4/4 256 4.5");
    CHECK(call_of(measurements.rows[0]).count == 32);
    CHECK(measurements.rows[0].point.effective_timing() == Timing::root);
  }
  CHECK(seen_in("$ NVSHMEM_BCAST_ALGO=1 srun -N1 -n4 bcast_latency\n" + boxed_log + "$ srun -N2 -n4 bcast_latency\n" +
                boxed_log) ==
        "broadcast nvshmem force=1 scope=warp 1/4 256 4.5; broadcast nvshmem scope=warp 2/4 256 4.5");
  CHECK(seen_in(replaced(replaced(boxed_log, "bcast_device", "shmem_put_latency"), "64-bit-warp", "Block"),
                {"nodes=2"}) == "sendrecv nvshmem-put scope=block 2/2 256 4.5");
}

TEST_CASE("NVSHMEM perftest: the tables of the other collectives, and their variables") {
  const auto seen = [](const std::string& text) { return seen_in(text, {"nodes=1", "ranks=4"}); };
  const std::string columns = "size(B) count type scope latency(us) algbw(GB/s)\n256 64 32-bit warp 4.500 0.057\n";
  CHECK(seen("#alltoall_device\n" + columns) == "alltoall nvshmem scope=warp 1/4 256 4.5");
  CHECK(seen("$ NVSHMEM_FCOLLECT_ALGO=2 NVSHMEM_DISABLE_NVLS=1 srun fcollect_latency\n#fcollect_device\n" + columns) ==
        "allgather nvshmem force=2 nvls=disabled scope=warp 1/4 256 4.5");
  const std::string reduced = "size(B) count type redop scope latency(us)\n256 32 int64 sum b 4.500\n";
  CHECK(seen("#device_reducescatter\n" + reduced) == "reduce-scatter nvshmem scope=block 1/4 256 4.5");
  CHECK(call_of(measurements_in("#device_reduction\n" + reduced, {"ranks=4"}).rows.at(0)).count == 32);
  CHECK(seen("#barrier_device\nthreads per block scope latency (us)\n32 warp 4.500\n") ==
        "barrier nvshmem scope=warp 1/4 0 4.5");
  CHECK(seen("| sync_device | thread |\n| threads per block | latency us |\n| 1 | 4.5 |\n") ==
        "barrier nvshmem-sync scope=thread 1/4 0 4.5");
  // A boxed table's size is that of one block.
  CHECK(call_of(measurements_in(replaced(boxed_log, "bcast", "alltoall"), {"ranks=4"}).rows.at(0)).count == 32);
}

TEST_CASE("CSV: a table reads the same however it was saved") {
  CHECK(seen_in(csv_log) == csv_seen);
  CHECK(seen_in("\xef\xbb\xbf" + replaced(csv_log, "\n", "\r\n")) == csv_seen);
  CHECK(seen_in("Runs of \"Monday\n\n" + replaced(csv_log, "\n", ",\n,,,\n")) == csv_seen);
  CHECK(seen_in(replaced(replaced(csv_log, ",", ";"), ".", ",")) == csv_seen);
  CHECK(seen_in(replaced(replaced(csv_log, ",", "\t"), "ring", " \"RING\" ")) == csv_seen);
  CHECK(seen_in(replaced(replaced(csv_log, "time_us", "Time (µs)"), "nodes", "NODES")) == csv_seen);
  CHECK(seen_in("size,time_ms,algorithm.split,note\n1KiB,2,last,\"a,\nb\"\n",
                {"collective=reduce", "algorithm=rabenseifner", "ranks=3"}) ==
        "reduce rabenseifner split=last 3/3 1024 2000");
}

TEST_CASE("CSV: faults are named with their line, and unknown algorithms counted") {
  CHECK_CONTAINS(complaint_about(replaced(csv_log, "1300", "\"1,300\"")),
                 "log:3: '1,300' in time_us could be read two ways");
  CHECK_CONTAINS(complaint_about(replaced(csv_log, "1300", "fast")), "log:3: time_us needs a time");
  CHECK_CONTAINS(complaint_about(replaced(csv_log, "12.5", "12,5")), "log:2: the row has 8 cells");
  CHECK_CONTAINS(complaint_about(replaced(csv_log, "bcast", "bcats")), "log:3: unknown collective");
  CHECK_CONTAINS(complaint_about(replaced(csv_log, "nodes", "ranks")), "log:1: the column 'ranks' is repeated");
  CHECK_CONTAINS(complaint_about(replaced(csv_log, "time_us", "took")), "found no rows");
  CHECK(remarks_on(replaced(csv_log, "ring", "spiral")) == "1 row left out: unknown algorithm 'spiral' for allreduce");
  CHECK_CONTAINS(remarks_on(replaced(csv_log, "ring", "")), "name no algorithm");
  CHECK_CONTAINS(remarks_on(replaced(csv_log, "library", "libary")), "not used: libary");
}

TEST_CASE("the log beats the command line, and a manifest's entry beats the log") {
  CHECK(seen_in(nccl_log, {"nodes=4"}) == nccl_seen);
  CHECK_CONTAINS(remarks_on(nccl_log, {"nodes=4"}), "the log's own nodes is used, and not '4'");
  CHECK(remarks_on(nccl_log, {"nodes=2", "collective=all_reduce"}) == "");
  CHECK_CONTAINS(complaint_about(nccl_log, {"algorithm=nccl-rign"}), "did you mean 'nccl-ring'");
  CHECK_CONTAINS(complaint_about(nccl_log, {"algorithm.protocl=ll"}), "did you mean 'protocol'");
  CHECK_CONTAINS(complaint_about(nccl_log, {"size=8"}), "only.size");

  const Folder folder;
  folder.write("a.log", nccl_log);
  folder.write("b.txt", osu_log);
  const std::string manifest =
      folder.write("m.yaml",
                   "platform: alps\nlogs:\n- a.log\n- {file: a.log, nodes: 4, algorithm: nccl-tree}\n"
                   "- {file: [b.txt], ranks: 8, library: openmpi, only.size: 2}\n");
  const Measurements measurements = read_measurements({manifest});
  CHECK(digest_of(measurements) == nccl_seen + "; allreduce nccl-tree 4/4 4000000 100; allgather openmpi 2/8 2 5.5");
  CHECK(measurements.rows[0].point.platform == measurements.rows[1].point.platform);
  CHECK(measurements.rows[2].point.given("platform").find("software.mpi.gpu_buffers") != nullptr);
  CHECK(read_measurements({manifest, "platform=dgx-a100"}).rows[0].point.platform->name == "dgx-a100");
  CHECK_CONTAINS(error_of([&] { read_measurements({folder.write("n.yaml", "logs:\n- gone.log")}); }), "n.yaml:2");
}

TEST_CASE("'only' picks rows, and the others are counted") {
  const std::string second = csv_seen.substr(csv_seen.find("broadcast"));
  for (const char* only : {"only.size.from=2KiB", "only.size=[8, 2048]", "only.collective=bcast",
                           "only.algorithm=default", "only={nodes: {to: 2}, algorithm: [openmpi, binomial]}"}) {
    CHECK(seen_in(csv_log, {only}) == second);
    CHECK(remarks_on(csv_log, {only}) == "1 row left out: not picked by 'only'");
  }
  CHECK_CONTAINS(complaint_about(csv_log, {"only.ranks=5"}), "2 rows left out");
  CHECK_CONTAINS(complaint_about(csv_log, {"only.sise=5"}), "did you mean 'size'");
}

TEST_CASE("a damaged log is read or refused, and nothing else") {
  std::mt19937 random(1);
  int read = 0;
  for (const std::string& whole : {nccl_log, osu_log, imb_log, boxed_log, csv_log})
    for (int trial = 0; trial < 300; ++trial) {
      std::string text = whole;
      for (int cut = 0; cut < 3; ++cut)
        text.replace(random() % text.size(), random() % 12, whole.substr(random() % whole.size(), random() % 12));
      try {
        read += logs::read_log(text, "log").rows.empty() ? 0 : 1;
      } catch (const InputError& error) {
        CHECK(std::string(error.what()).starts_with("log"));
      }
    }
  CHECK(read > 750);
}

TEST_CASE("every published log gives what its index says, and all of its rows") {
  if (!shared_available()) return;
  // The index's first seven columns hold no commas or quotes.
  std::istringstream index(read_file(shared_path("measurements/INDEX.csv")));
  const std::map<std::string, std::string> row_patterns{{"nccl-tests", "[0-9] +[0-9]+ +(float|double) "},
                                                        {"osu", "^ *[0-9]+ +[0-9.]+"},
                                                        {"imb", "^ +[0-9]+ "},
                                                        {"nvshmem-perftest", "^[| ]*[0-9]+ "},
                                                        {"plain CSV (PICO)", ",[0-9]+,"},
                                                        {"aiconfigurator table", ",[0-9]+,"}};
  int logs_read = 0;
  for (std::string line; std::getline(index, line);) {
    std::istringstream cells(line);
    std::string file, tool, collectives, gpu, per_node, nodes, ranks;
    for (std::string* cell : {&file, &tool, &collectives, &gpu, &per_node, &nodes, &ranks})
      std::getline(cells, *cell, ',');
    if (!row_patterns.contains(tool)) continue;
    CAPTURE(file);
    ++logs_read;
    const std::string path = shared_path("measurements/" + file);
    const std::vector<logs::Row> rows = logs::read_log(read_file(path), path).rows;
    CHECK(rows.size() == std::stoul(run_shell("grep -cE '" + row_patterns.at(tool) + "' " + path).out));

    const bool is_pairwise = collectives.starts_with("p2p") || collectives.starts_with("put");
    const Facts listed{{"collective", is_pairwise ? "sendrecv" : collectives},
                       {"nodes", nodes},
                       {"ranks", replaced(ranks, "2-8", "2;3;4;5;6;7;8")}};
    std::map<std::string, std::set<std::string>> found;
    for (const logs::Row& row : rows) {
      CHECK(row.left_out.find("garbled") == std::string::npos);
      for (const Facts* facts : {&row.facts, &row.defaults})
        for (const auto& [key, value] : *facts) found[key].insert(replaced(replaced(value, "_", ""), "-", ""));
    }
    for (const auto& [key, text] : listed) {
      std::set<std::string> expected;
      std::istringstream parts(replaced(text, "_", ""));
      for (std::string part; std::getline(parts, part, ';');) expected.insert(part);
      expected.erase("hypercube");
      const bool must_tell =
          key == "collective" ? collectives != "put_bw" : key == "ranks" && (tool == "nccl-tests" || tool == "imb");
      if (must_tell || found.contains(key))
        CHECK(join({found[key].begin(), found[key].end()}, ";") == join({expected.begin(), expected.end()}, ";"));
    }

    std::vector<std::string> arguments{path, "nodes=" + nodes};
    if (!found.contains("ranks")) arguments.push_back("ranks=" + ranks);
    size_t counted = 0;
    const std::string refusal = error_of([&] {
      const Measurements measurements = read_measurements(arguments);
      counted = measurements.rows.size();
      for (const auto& [reason, count] : measurements.left_out) counted += count;
    });
    const bool is_beyond_model =
        collectives == "p2p_bandwidth" || collectives == "put_bw" || ranks == "1" || (is_pairwise && ranks != "2");
    if (is_beyond_model)
      CHECK_CONTAINS(refusal, " left out: ");
    else
      CHECK_MESSAGE(counted == rows.size(), refusal);
  }
  CHECK(logs_read >= 150);
}
