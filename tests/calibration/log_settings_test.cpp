#include <random>

#include "calibration/comparison.hpp"
#include "calibration/sources.hpp"
#include "report/comparison.hpp"
#include "sample_logs.hpp"

using namespace collsim;
using namespace collsim::test;
using namespace collsim::test::reading;

namespace {

const std::string debug_prefix = "two:1:1 [0] NCCL INFO ";

std::string nccl_key_in(const std::string& text, const std::string& key) {
  const Measurements measurements = measurements_in(text, {"platform=dgx-h100"});
  const Value* value = measurements.rows.at(0).point.given("platform").find("software.nccl." + key);
  return value ? value->text : "unset";
}

std::string launched_with(const std::string& flags, const std::string& own_flags = "") {
  return "$ mpirun -np 4 " + flags + " ./all_reduce_perf -b 8 " + own_flags + "\n" + nccl_log;
}

std::string osu_with(const std::string& flags, const std::string& test = "Allreduce") {
  return "$ mpirun -np 4 -N 2 " + flags + " ./osu_test" + replaced(osu_log, "Allgather", test);
}

std::string imb_table(int processes, int waiting) {
  return fmt::format("# Benchmarking Bcast\n# #processes = {}\n{}#bytes #repetitions t_avg[usec]\n64 1000 2.00\n",
                     processes,
                     waiting > 0 ? fmt::format("# ({:4} additional processes waiting in MPI_Barrier)\n", waiting) : "");
}

const std::string nccl_json = R"({"version": 3, "args": ["/opt/all_gather_perf", "-b", "4K", "-J", "out.json"],
"env": ["API_TOKEN=hunter2", "NCCL_LICENCE=hunter3", "NCCL_PROTO=LL", "NCCL_DEBUG=WARN", "EMPTY=", ""],
"nccl_version": 22803,
"config": {"nthreads": 1, "ngpus": 1, "iterations": 7, "aggregated_iterations": 1, "graph": 0,
 "blocking_collectives": false, "devices": [
  {"rank": 0, "group": 0, "hostname": "a", "device": 0, "device_info": "NVIDIA H100"},
  {"rank": 1, "group": 0, "hostname": "b", "device": 0, "device_info": "NVIDIA H100"}]},
"results": [
 {"size": 4096, "count": 1024, "type": "half", "redop": "none", "root": "    -1",
  "out_of_place": {"time": 16.0, "alg_bw": 0.256, "bus_bw": 0.128, "nwrong": null}, "in_place": {"time": 12.0}},
 {"size": 8192, "count": 2048, "type": "half", "redop": "none", "root": "    -1",
  "out_of_place": null, "in_place": {"time": 20.0, "alg_bw": 0.41, "bus_bw": 0.2, "nwrong": 0.0}},
 {"size": 16384, "count": 4096, "type": "half", "redop": "none", "root": "    -1", "out_of_place": {"time": "nan"}}]})";

std::set<std::string> series_in(const std::string& text) {
  std::set<std::string> titles;
  const Json comparison = to_json(compare(measurements_in(text, {"platform=dgx-h100"})));
  for (const Json& point : comparison["points"]) titles.insert(series_of(point));
  return titles;
}

}  // namespace

TEST_CASE("nccl-tests: each release's TUNING line is matched to its own row") {
  const auto row = [](int size) {
    return fmt::format("{} {} float none -1 100.0 {:.2f} {:.2f} 0 100.0 1 1 0\n", size, size / 16, size / 1e5,
                       size * 0.75e-5);
  };
  const auto log_with = [&](const std::string& first, const std::string& second) {
    return nccl_head + nccl_titles + debug_prefix + first + "\n" + row(1600) + debug_prefix + second + "\n" + row(6400);
  };
  const std::string expected =
      "allgather nccl-ring protocol=ll 2/4 1600 100; allgather nccl-ring protocol=ll128 2/4 6400 100";
  CHECK(seen_in(log_with("1600 Bytes -> Algo 1 proto 0 time 9.1", "6400 Bytes -> Algo 1 proto 1 time 9.5")) ==
        expected);
  CHECK(seen_in(log_with("AllGather: 1600 Bytes -> Algo 1 proto 0 time 9",
                         "AllGather: 6400 Bytes -> Algo 1 proto 1")) == expected);
  const Measurements newer =
      measurements_in(log_with("AllGather: 400 Bytes -> Algo RING proto LL channel{Lo..Hi}={0..0}",
                               "AllGather: 1600 Bytes -> Algo RING proto LL128 channel{Lo..Hi}={2..7}"));
  CHECK(digest_of(newer) == expected);
  CHECK(newer.rows[1].as_run().settings.number("channels") == 6);

  const std::string tree = debug_prefix + "AllReduce: 4000000 Bytes -> Algo TREE proto LL\n";
  CHECK(seen_in(nccl_head + tree + nccl_row + replaced(tree, "TREE", "RING") + replaced(nccl_row, "sum", "max")) ==
        "allreduce nccl-tree protocol=ll 2/4 4000000 100; allreduce nccl-ring protocol=ll 2/4 4000000 100");
  CHECK(seen_in(nccl_head + replaced(tree, "AllReduce", "Broadcast") + nccl_row) == nccl_seen);
}

TEST_CASE("nccl-tests: a variable is applied or warned of, however the log shows it") {
  const std::vector<std::string> forms{"export {0}={1}\n",
                                       "{0}={1}\n",
                                       "+ {0}={1}\n",
                                       "declare -x {0}=\"{1}\"\n",
                                       "setenv {0} {1}\n",
                                       "#SBATCH --export=ALL,{0}={1}\n",
                                       "$ {0}={1} srun all_reduce_perf\n",
                                       "mpirun -np 4 \\\n  -x {0}={1} \\\n  all_reduce_perf\n",
                                       "mpiexec -genv {0} {1} all_reduce_perf\n",
                                       "srun --export=ALL,A=b,{0}={1} all_reduce_perf\n",
                                       "export '{0}={1}'; mpirun all_reduce_perf\n",
                                       "two:1:1 [0] NCCL INFO {0} set by environment to {1}.\n"};
  const std::vector<std::array<std::string, 4>> applied{{"NCCL_NVLS_ENABLE", "0", "nvls.enabled", "false"},
                                                        {"NCCL_PXN_DISABLE", "1", "pxn", "false"},
                                                        {"NCCL_CROSS_NIC", "0", "cross_nic", "false"},
                                                        {"NCCL_MAX_NCHANNELS", "4", "max_channels", "4"},
                                                        {"NCCL_MIN_NRINGS", "32", "min_channels", "32"}};
  for (const std::string& form : forms) {
    CAPTURE(form);
    const auto log_with = [&](const std::string& name, const std::string& value) {
      return fmt::format(fmt::runtime(form), name, value) + nccl_log;
    };
    for (const auto& one : applied) CHECK(nccl_key_in(log_with(one[0], one[1]), one[2]) == one[3]);
    for (const std::string name : {"NCCL_P2P_DISABLE", "NCCL_BUFFSIZE", "NCCL_IB_HCA", "NCCL_TUNER_PLUGIN",
                                   "NCCL_NVLS_NCHANNELS", "NCCL_NOT_INVENTED_YET"})
      CHECK_CONTAINS(remarks_on(log_with(name, "1")), "does not follow " + name);
    CHECK(remarks_on(log_with("NCCL_DEBUG", "INFO") + log_with("NCCL_COLLNET_ENABLE", "0")) == "");
  }
}

TEST_CASE("nccl-tests: a setting stays with its own run") {
  const std::string off = debug_prefix + "NCCL_ALGO set by environment to Tree\n";
  const std::string tree = "allreduce nccl-tree 2/4 4000000 100";
  CHECK(seen_in(nccl_head + nccl_row + off + nccl_log + nccl_log) == nccl_seen + "; " + tree + "; " + nccl_seen);
  CHECK(seen_in("mpirun -x NCCL_ALGO=Tree all_reduce_perf\nSegmentation fault\n" + launched_with("")) == nccl_seen);
  CHECK(seen_in("mpirun -x NCCL_ALGO=Tree osu_allreduce\n" + nccl_log) == nccl_seen);
  CHECK(seen_in("export NCCL_ALGO=Ring\n" + launched_with("-x NCCL_ALGO=Tree")) == tree);
  CHECK_CONTAINS(remarks_on(launched_with("-x NCCL_NVLS_ENABLE=0"),
                            {"platform=dgx-h100", "platform.software.nccl.nvls.enabled=true"}),
                 "the log's platform.software.nccl.nvls.enabled is false, but true is used");
}

TEST_CASE("nccl-tests: lists of algorithms and bounds on the channels") {
  CHECK_CONTAINS(seen_in(launched_with("-x 'NCCL_ALGO=ring;allreduce:tree' -x 'NCCL_PROTO=^LL,LL128;broadcast:LL'")),
                 "nccl-tree protocol=simple");
  CHECK(seen_in(launched_with("-x NCCL_ALGO=allgather:ring")) == nccl_seen);
  CHECK(nccl_key_in(launched_with("-x NCCL_ALGO=Ring,Tree"), "nvls.enabled") == "false");
  CHECK_CONTAINS(remarks_on(launched_with("-x NCCL_ALGO=^Tree")), "NCCL_ALGO (which is not a single choice)");
  const std::string eight = "-x NCCL_MIN_NCHANNELS=8 -x NCCL_MAX_NCHANNELS=8";
  CHECK_CONTAINS(seen_in(launched_with(eight + " -x NCCL_ALGO=Ring")), "nccl-ring channels=8");
  CHECK(nccl_key_in(launched_with(eight), "min_channels") == "8");
  CHECK(nccl_key_in(launched_with("-x NCCL_MAX_NCHANNELS=8 -x NCCL_MAX_CTAS=6"), "max_channels") == "6");
  CHECK(nccl_key_in(replaced(nccl_log, "sum", "prod"), "nvls.enabled") == "false");
  CHECK(nccl_key_in(replaced(nccl_log, "1000000 float sum", "2000000 half max"), "nvls.enabled") == "unset");
}

TEST_CASE("nccl-tests: options and messages that change the time are applied or warned of") {
  const std::vector<std::pair<std::string, std::string>> warned{
      {launched_with("", "-R 1"), "registered buffers"},
      {launched_with("", "-x2"), "copy engines"},
      {launched_with("", "-D 3"), "own kernel"},
      {launched_with("", "-a 2"), "fastest rank"},
      {replaced(nccl_log, "root time", "root cputime"), "host's time"},
      {replaced(nccl_log, "agg iters: 1", "agg iters: 4"), "one group"},
      {replaced(nccl_log, "validation: 1", "graph: 5"), "CUDA graph"},
      {debug_prefix + "TUNER/Plugin: Using tuner plugin theirs\n" + nccl_log, "tuner plugin"},
      {nccl_head + debug_prefix + "AllGather [Copy Engine]: 8 Bytes -> cudaMemcpy\n" + nccl_row, "copy engines"},
      {nccl_log + replaced(nccl_log, "float", "fp4"), "the type 'fp4' is not modelled"}};
  for (const auto& one : warned) CHECK_CONTAINS(remarks_on(one.first), one.second);
  CHECK_CONTAINS(remarks_on(replaced(replaced(nccl_log, "1st device  1", "two device  0"), "11 on two device  0",
                                     "11 on 1st device  1")),
                 "the order of the ranks");
  CHECK(remarks_on(debug_prefix + "TUNER/Plugin: Using internal tuner plugin.\n" +
                   launched_with("-x PATH", "-R 0 | tee -a 2")) == "");
  CHECK(measurements_in(launched_with("", "-a 3")).rows[0].point.effective_timing() == Timing::max);
  CHECK(measurements_in(launched_with("", "-z 1")).rows[0].point.effective_iterations() == 1);
}

TEST_CASE("nccl-tests: symmetric windows and CollNet are applied") {
  CHECK(nccl_key_in(launched_with("", "--local_register=2"), "symmetric.enabled") == "true");
  CHECK(nccl_key_in(launched_with("-x NCCL_WIN_ENABLE=0", "-R 2"), "symmetric.enabled") == "unset");
  CHECK(nccl_key_in(nccl_head + debug_prefix + "AllReduce [Symmetric]: 4000000 Bytes -> Kernel K\n" + nccl_row,
                    "symmetric.enabled") == "true");
  const auto has_sharp = [](const std::string& variables) {
    return measurements_in(launched_with(variables), {"platform=dgx-h100"}).rows[0].point.platform->fabric.sharp;
  };
  CHECK(has_sharp("-x NCCL_COLLNET_ENABLE=1"));
  CHECK(has_sharp("-x NCCL_ALGO=CollNetChain"));
  CHECK_FALSE(has_sharp("-x NCCL_COLLNET_ENABLE=0"));
}

TEST_CASE("nccl-tests: the JSON is read as a log, and its environment is not repeated") {
  const Measurements measurements = measurements_in(nccl_json, {"platform=dgx-h100"});
  CHECK(digest_of(measurements) == "allgather nccl protocol=ll 2/2 4096 16; allgather nccl protocol=ll 2/2 8192 20");
  CHECK(measurements.rows[1].where.line == 11);
  CHECK(measurements.rows[1].point.written.find("buffers")->text == "in-place");
  CHECK(measurements.rows[0].point.effective_iterations() == 7);
  CHECK(nccl_key_in(nccl_json, "version") == "2.28");
  const std::string remarks = join(measurements.all_warnings(), "; ");
  CHECK_CONTAINS(remarks, "does not follow NCCL_LICENCE, which");
  CHECK_CONTAINS(remarks, "1 row left out");
  CHECK(remarks.find("hunter") == std::string::npos);

  const Folder folder;
  CHECK(names_logs({folder.write("run.json", nccl_json)}));
  CHECK_FALSE(names_logs({folder.write("scenario.json", R"({"collective": "allreduce"})")}));
  CHECK_CONTAINS(complaint_about(nccl_json.substr(0, 300)), "cut short");
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    std::string text = nccl_json;
    text.erase(random() % text.size(), random() % 6);
    const std::string complaint = complaint_about(text);
    CHECK(complaint.find("json.exception") == std::string::npos);
    CHECK(complaint.find("hunter") == std::string::npos);
  }
}

TEST_CASE("a log's GPU is held against the platform's") {
  const auto remarks = [](const std::string& gpu, const std::vector<std::string>& keys) {
    return remarks_on(replaced(nccl_log, "] GPU", "] " + gpu), keys);
  };
  CHECK_CONTAINS(remarks("NVIDIA B200", {"platform=dgx-h100"}), "GPU is NVIDIA B200, but dgx-h100 has H100");
  for (const auto& suits : {std::pair("NVIDIA H200", "dgx-h200"), std::pair("NVIDIA B200", "dgx-b200"),
                            std::pair("NVIDIA B300 SXM6 AC", "dgx-b300"), std::pair("NVIDIA GB300", "gb300-nvl72"),
                            std::pair("AMD Instinct MI355X", "mi355x")}) {
    const std::string key = std::string("platform=") + suits.second;
    CHECK_CONTAINS(remarks(suits.first, {"platform=dgx-h100"}), "take " + key);
    CHECK(remarks(suits.first, {key}) == "");
    CHECK(measurements_in(replaced(nccl_log, "] GPU", std::string("] ") + suits.first)).suggested_platform ==
          suits.second);
  }
  for (const char* gpu : {"NVIDIA H200", "NVIDIA L40S", "AMD Instinct MI300X", "Tesla V100-SXM2-16GB"})
    CHECK_CONTAINS(remarks(gpu, {"platform=dgx-h100"}), gpu);
  CHECK_CONTAINS(remarks("NVIDIA H100", {"platform=mi300x"}), "has MI300X");
  CHECK(remarks("NVIDIA H100 80GB HBM3", {"platform=aws-p5"}) == "");
  CHECK(remarks("AMD Instinct MI300X", {"platform=mi300x"}) == "");
  CHECK(remarks("NVIDIA B200", {"platform=dgx-h100", "platform.node.gpu=blackwell"}) == "");
  CHECK(remarks("NVIDIA H200", {"platform=dgx-h100", "platform.description=Our H200 nodes"}) == "");
}

TEST_CASE("runs of one log are series of their own, unless one goes on where the last stopped") {
  const std::string smaller = replaced(replaced(nccl_log, "4000000 1000000", "400000 100000"), "100.0", "10.0");
  CHECK(series_in(smaller + nccl_log).size() == 1);
  const std::set<std::string> twice = series_in(nccl_log + nccl_log);
  REQUIRE(twice.size() == 2);
  CHECK_CONTAINS(*twice.rbegin(), "run 2 (line 17)");
  CHECK(series_in(smaller + "export NCCL_COLLNET_ENABLE=1\n" + nccl_log).size() == 2);
  CHECK(series_in(osu_with("") + osu_with("")).size() == 2);
}

TEST_CASE("MPI: a forced algorithm is applied, and any other setting warned of") {
  const std::string dynamic = "--mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_";
  CHECK_CONTAINS(seen_in(osu_with(dynamic + "allreduce_algorithm 4")), "allreduce ring 2/4");
  CHECK(remarks_on(osu_with(dynamic + "allreduce_algorithm rabenseifner")) == "");
  CHECK_CONTAINS(
      seen_in(osu_with(dynamic + "bcast_algorithm 3 -mca coll_tuned_bcast_algorithm_segmentsize 512", "Broadcast")),
      "broadcast pipeline segment=512");
  CHECK_CONTAINS(seen_in(osu_with("--mca coll_tuned_allreduce_algorithm 4")), "allreduce openmpi");
  CHECK_CONTAINS(remarks_on(osu_with("--mca coll_tuned_allreduce_algorithm 4")), "needs coll_tuned_use_dynamic_rules");
  const std::string cvar = "-genv MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM reduce_scatter_allgather";
  CHECK_CONTAINS(seen_in(osu_with(cvar)), "allreduce rabenseifner");
  CHECK_CONTAINS(remarks_on(osu_with(cvar)), "stages within a node");
  CHECK(remarks_on("export MPIR_CVAR_DEVICE_COLLECTIVES=none\n" + osu_with(cvar)) == "");
  for (const std::string name : {"I_MPI_ADJUST_BCAST", "MPICH_COLL_OPT_OFF", "UCX_TLS", "OMPI_MCA_coll_hcoll_enable"}) {
    CHECK_CONTAINS(remarks_on(osu_with("-env " + name + " 1")), name);
    CHECK_CONTAINS(remarks_on(name + "=1 mpirun -n 2 -ppn 1 IMB-MPI1\n# IMB-MPI1 -npmin 2\n" + imb_table(2, 0)), name);
  }
  const std::string on_host =
      replaced(osu_with(""), "# Datatype", "# Send Buffer on HOST (H) and Receive Buffer on HOST (H)\n# Datatype");
  CHECK(measurements_in(on_host, {"platform=alps"}).rows[0].point.given("platform").find("software") == nullptr);
}

TEST_CASE("a shell's operator may touch the name of a benchmark") {
  const std::string clean = seen_in(osu_with(""));
  for (const std::string line : {"date >logs/osu_allgather", "date 2>logs/osu_allgather", "make &&./osu_allgather",
                                 "true ;./osu_allgather", "yes |./osu_allgather"})
    CHECK(seen_in("$ " + line + "\n" + osu_with("")) == clean);
  CHECK(seen_in(osu_with(">logs/all_reduce_perf")) == clean);
}

TEST_CASE("IMB: the ranks that take part are the job's first") {
  const std::string tables = imb_table(2, 10) + imb_table(8, 4) + imb_table(12, 0);
  const auto jobs = [](const std::string& text, const std::vector<std::string>& keys = {}) {
    return replaced(replaced(seen_in(text, keys), "broadcast mpich ", ""), " 64 2", "");
  };
  for (const std::string launcher :
       {"mpirun -np 12 -ppn 4", "srun -N 3 --ntasks-per-node 4", "srun -N3", "aprun -n 12 -N 4",
        "mpirun -n 12 --map-by ppr:4:node", "mpirun -np 12 -H a:4,b:4,c:4"})
    CHECK(jobs(fmt::format("{} IMB-MPI1 Bcast\n{}", launcher, tables)) == "1/2; 2/8; 3/12");
  CHECK(jobs(tables, {"nodes=3"}) == "1/2; 2/8; 3/12");
  CHECK(jobs(tables, {"ranks_per_node=1"}) == "2/2; 8/8; 12/12");
  CHECK(jobs("srun -N 3 -m cyclic IMB-MPI1\n" + tables) == "2/2; 3/8; 3/12");
  CHECK_CONTAINS(remarks_on(tables, {"nodes=3"}), "taken as the job's first");
  CHECK_CONTAINS(complaint_about(tables), "give nodes=N");
}

TEST_CASE("NVSHMEM perftest: settings are applied or warned of, and other tests are left out for that cause alone") {
  const std::string command = "NVSHMEM_BCAST_TREE_KVAL=3 NVSHMEM_DISABLE_P2P=1 srun -N1 -n4 bcast_latency -t 512\n";
  CHECK_CONTAINS(seen_in(command + boxed_log), "radix=3");
  CHECK_CONTAINS(remarks_on(command + boxed_log), "NVSHMEM_DISABLE_P2P; a block of 512 threads");
  const std::string reduction =
      "#reduction_on_stream\nsize(B) count type redop latency(us) algbw(GB/s) busbw(GB/s)\n"
      "128 32 float max 4.000000 0.032 0.048\n";
  CHECK(complaint_about(reduction) ==
        "no row can be used: 1 row left out: the test 'reduction_on_stream' is not modelled");
  CHECK(seen_in(reduction + nccl_log) == nccl_seen);
}

TEST_CASE("CSV: a size that a spreadsheet has rounded is warned of") {
  const auto remarks = [](const std::string& size) {
    return remarks_on("collective,algorithm,library,ranks,size_bytes,time_us\nallreduce,ring,mpich,2," + size +
                      ",1E+03\n");
  };
  for (const std::string size : {"2.68E+08", "1.07374e9", "1E+06"}) CHECK_CONTAINS(remarks(size), size + " on line 2");
  for (const std::string size : {"268435456", "2.68435456E+08", "256MiB"}) CHECK(remarks(size) == "");
}

TEST_CASE("the CSV of any sweep compares to itself exactly") {
  const std::vector<std::pair<std::string, std::vector<std::string>>> families{
      {"platform=dgx-h100 nodes=2 library=nccl collective=allreduce",
       {"algorithm.protocol=[ll,ll128,simple]", "algorithm.channels=[1,4]", "algorithm.protocol=ll128",
        "algorithm.channels=2", "algorithm=[nccl,nccl-tree]", "platform.software.nccl.nvls.enabled=[true,false]",
        "dtype=bfloat16", "benchmark=nccl-tests"}},
      {"platform=cpu-infiniband ranks=6 library=openmpi collective=broadcast",
       {"algorithm=[default,chain,knomial]", "algorithm={name: pipeline, segment: [1KiB, 8KiB]}", "root=[0,3]",
        "ranks_per_node=[1,4]", "platform.software.mpi.eager_limit=[1KiB,1MiB]", "dtype=int8"}},
      {"platform=perlmutter nodes=2 library=nvshmem collective=broadcast",
       {"algorithm.scope=[warp,block]", "algorithm.force=[1,3]", "algorithm.radix=3", "timing=[root,max]"}},
      {"ranks=5 collective=reduce algorithm=rabenseifner",
       {"algorithm.split=[last,spread]", "algorithm.fold=half", "platform=[ideal,cpu-ethernet]",
        "arrival.jitter=[0us,9us]", "buffers=[in-place,out-of-place]"}}};
  std::mt19937 random(3);
  const Folder folder;
  for (int trial = 0; trial < 16; ++trial) {
    const auto& [base, options] = families[trial % families.size()];
    const size_t first = random() % options.size(),
                 second = (first + 2 + random() % (options.size() - 3)) % options.size();
    const std::string command =
        fmt::format("run {} '{}' '{}' 'size=[1000,96KiB]' '{}' --no-check --format csv", base, options[first],
                    options[second], trial % 3 == 0 ? "platform.latency=[1us,7us]" : "engine=fast");
    CAPTURE(command);
    const Output sweep = run_cli(command);
    REQUIRE_MESSAGE(sweep.status == 0, sweep.err);
    const Measurements measurements = read_measurements({folder.write("sweep.csv", sweep.out)});
    CHECK(join(measurements.all_warnings(), "; ") == "");
    const Comparison comparison = compare(measurements);
    for (const ComparedRow& row : comparison.rows) CHECK(std::abs(row.deviation().value()) < 1e-9);
  }
}
