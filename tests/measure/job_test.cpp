// Runs the scripts of `measure` against stand-ins for the launchers and the benchmarks, which record their arguments.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/files.hpp"
#include "measure/pairs.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// It starts one copy of the program, which is the first word that is a path.
const std::string stand_in_launcher = R"sh(#!/bin/bash
[[ $1 == --version ]] && exec echo "${VERSION:-HYDRA}"
echo "${0##*/} $* |" $(env | grep -E '^(NCCL|NVSHMEM|OMPI_MCA_coll|MPIR)_' | sort) >>calls
export LAUNCHED="$*"
while [[ $1 != /* ]]; do shift; done
exec "$@"
)sh";

// The ring takes twice as long as the tree, and so does the library's choice, unless a tuner is loaded. A run on the
// host `slow` takes twice as long again.
const std::string stand_in_nccl_tests = R"sh(#!/bin/bash
[[ ${FAIL:-} && "${NCCL_ALGO:-} $LAUNCHED" == *$FAIL* ]] && { echo "unhandled system error"; exit 1; }
[[ ${HANG:-} && ${NCCL_ALGO:-} == "$HANG" ]] && exec sleep 60
[[ ${ALONE:-} ]] && echo "#  Rank  0 Group  0 Pid 1 on a device  0 [0x07] NVIDIA A100"
time=200
[[ ${NCCL_ALGO:-} == Tree || -f ${NCCL_TUNER_CONFIG_FILE:-} ]] && time=100
[[ $LAUNCHED == *slow* ]] && time=$((2 * time))
echo "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong"
for ((size = $2; size <= $4; size *= $6)); do
  figures=$(awk "BEGIN { printf \"%.2f %.2f %.2f 0\", $time, $size / $time / 1e3, 1.875 * $size / $time / 1e3 }")
  echo "$size $((size / 4)) float sum -1 $figures $figures"
done
)sh";

const std::string stand_in_perftest = R"sh(#!/bin/bash
for type in 32-bit 64-bit; do
  echo "#bcast_device"
  echo "size(B) count type scope latency(us) algbw(GB/s) busbw(GB/s)"
  for ((size = $2; size <= $4; size *= $6)); do echo "$size $((size / 4)) $type block 1${NVSHMEM_BCAST_ALGO:-9}.0 1.0 1.0"; done
done
)sh";

const std::string stand_in_osu = R"sh(#!/bin/bash
echo "# OSU MPI Allgather Latency Test v7.0"
echo "# Size Avg Latency(us)"
echo "${2%:*} 1.50"
echo "${2#*:} 2.50"
)sh";

class StandInCluster {
 public:
  StandInCluster() {
    std::filesystem::create_directory(folder_.path("bin"));
    for (const auto& [name, text] : {std::pair("mpirun", stand_in_launcher),
                                     {"srun", stand_in_launcher},
                                     {"all_reduce_perf", stand_in_nccl_tests},
                                     {"bcast_latency", stand_in_perftest},
                                     {"osu_allgather", stand_in_osu}})
      permissions(std::filesystem::path(folder_.write(std::string("bin/") + name, text)),
                  std::filesystem::perms::owner_all);
  }

  Output shell(const std::string& command) const {
    return run_shell(fmt::format(
        "cd '{}'; unset SLURM_JOB_ID LD_LIBRARY_PATH; PATH=$PWD/bin:$PATH; collsim() {{ '{}' \"$@\"; }}\n{}",
        folder_.path(), binary(), command));
  }
  std::string must(const std::string& command) const {
    const Output output = shell(command);
    REQUIRE_MESSAGE(output.status == 0, command, "\n", output.err);
    return output.out;
  }
  Json json(const std::string& arguments) const {
    return Json::parse(shell("collsim " + arguments + " --format json").out);
  }
  /// The launchers' lines since it was last asked.
  std::string calls() const { return shell("sed \"s|$PWD/||g\" calls; rm -f calls").out; }
  const Folder& folder() const { return folder_; }

 private:
  Folder folder_;
};

const std::string ring_and_tree =
    "collsim measure platform=dgx-a100 nodes=2 collective=allreduce 'algorithm=[nccl-ring, nccl-tree]' "
    "algorithm.protocol=simple 'size=[1MiB,2MiB]' --repeats 2 -o job.sh && ";

}  // namespace

TEST_CASE("each launcher gets the job, the repeats are interleaved, and only a candidate's variables are set") {
  const StandInCluster cluster;
  const std::string test = " bin/all_reduce_perf -b 1048576 -e 2097152 -f 2 -g 1 -d float |";
  const auto twice = [&](const std::string& launch, bool passes_on) {
    std::string text = launch + test + "\n";
    for (const char* name : {"Ring", "Tree"})
      text += fmt::format("{}{}{} NCCL_ALGO={} NCCL_PROTO=Simple\n", launch,
                          passes_on ? fmt::format(" -x NCCL_ALGO={} -x NCCL_PROTO=Simple", name) : "", test, name);
    return text + text;
  };
  cluster.must(ring_and_tree + "NCCL_ALGO=PAT SLURM_JOB_ID=7 LAUNCH_FLAGS='--mpi=pmix -l' bash job.sh a");
  CHECK(cluster.calls() == twice("srun --nodes=2 --ntasks=16 --ntasks-per-node=8 --mpi=pmix -l", false));
  cluster.must("bash job.sh b");
  CHECK(cluster.calls() == twice("mpirun -n 16 -ppn 8", false));
  cluster.must("VERSION='mpirun (Open MPI) 4.1.4' bash job.sh c");
  CHECK(cluster.calls() == twice("mpirun -n 16 --map-by ppr:8:node", true));
  CHECK_CONTAINS(cluster.must("cat job.sh"), "#SBATCH --nodes=2\n#SBATCH --ntasks-per-node=8\n");
  if (program_available("shellcheck")) cluster.must("shellcheck job.sh");
}

TEST_CASE("the loop closes: the manifest is tuned, and compare finds the gain that the rules promise") {
  const StandInCluster cluster;
  cluster.must(ring_and_tree + "bash job.sh logs && collsim tune logs/logs.yaml --export nccl -o tuner.conf");
  CHECK_CONTAINS(cluster.must("cat tuner.conf"), "# Tuned\nallreduce,1048576,2097152,tree,simple,0,2,16\n");
  cluster.calls();
  cluster.must("collsim measure --rules tuner.conf 'size=[1MiB,2MiB]' --repeats 2 -o again.sh && bash again.sh ruled");
  CHECK_CONTAINS(cluster.calls(), "| NCCL_TUNER_CONFIG_FILE=ruled/rules NCCL_TUNER_PLUGIN=/");
  const Json rules = cluster.json("compare ruled/logs.yaml")["rules"];
  REQUIRE(rules.size() == 1);
  CHECK(rules[0]["promised_gain"] == 1);
  CHECK(rules[0]["measured_gain"] == close_to(1));
  CHECK(rules[0]["outcome"] == "came");
  // The model is not held against the runs under rules.
  CHECK(cluster.json("compare ruled/logs.yaml platform=dgx-a100")["points"].size() == 4);
}

TEST_CASE("a run that fails or hangs loses no other, and a second start makes only that one") {
  const StandInCluster cluster;
  for (const std::string fault : {"FAIL=Ring", "HANG=Ring TIME_LIMIT=2"}) {
    const Output first = cluster.shell(fmt::format(
        "rm -rf logs; {}sed -i s/^repeats=2/repeats=1/ job.sh && {} bash job.sh logs", ring_and_tree, fault));
    CHECK(first.status == 3);
    CHECK_CONTAINS(first.err, "nccl-ring-simple.1.failed has its output: NCCL_ALGO=Ring");
    CHECK(cluster.json("compare logs/logs.yaml")["points"].size() == 4);
    cluster.calls();
    cluster.must("bash job.sh logs");
    CHECK(std::ranges::count(cluster.calls(), '\n') == 1);
    CHECK(cluster.json("compare logs/logs.yaml")["points"].size() == 6);
  }
  CHECK_CONTAINS(cluster.shell("collsim measure library=nccl collective=allreduce ranks=2 | bash /dev/stdin logs").err,
                 "the logs of another job");
  CHECK(cluster.shell("ALONE=1 bash job.sh alone").status == 3);
  CHECK_CONTAINS(cluster.shell("rm bin/all_reduce_perf; bash job.sh none").err, "all_reduce_perf is not on PATH");
}

TEST_CASE("a check of pairs leads to the slow host, and to one on which nothing runs") {
  const StandInCluster cluster;
  cluster.must("collsim measure library=nccl ranks_per_node=8 size=64MiB --pairs 'gpu[1-7],slow,dead' -o check.sh");
  CHECK(cluster.shell("FAIL=dead SLURM_JOB_ID=7 bash check.sh logs").status == 3);
  CHECK_CONTAINS(cluster.calls(),
                 "srun --nodes=2 --ntasks=16 --ntasks-per-node=8 --nodelist=gpu1,gpu2 bin/all_reduce_perf");
  const Json suspects = cluster.json("diagnose logs/logs.yaml")["suspects"];
  REQUIRE(suspects.size() == 2);
  CHECK(suspects[0]["host"] == "dead");
  CHECK(suspects[1]["host"] == "slow");
  CHECK(suspects[1]["slowdown"] == close_to(2));
}

TEST_CASE("in the rounds of pairs, each host has one partner at a time, and never the same again") {
  for (int hosts = 2; hosts <= 70; ++hosts) {
    CAPTURE(hosts);
    const auto rounds = rounds_of_pairs(hosts, 4);
    CHECK(std::ssize(rounds) == std::min(4, hosts - 1 + hosts % 2));
    std::set<HostPair> met;
    std::vector<size_t> runs(hosts);
    for (const std::vector<HostPair>& round : rounds) {
      std::set<int> busy;
      for (const auto& [one, other] : round) {
        busy.insert({one, other});
        met.insert(std::minmax(one, other));
        ++runs.at(one), ++runs.at(other);
      }
      CHECK(std::ssize(busy) == hosts / 2 * 2);
    }
    CHECK(met.size() == rounds.size() * (hosts / 2));
    CHECK(std::ranges::min(runs) >= rounds.size() - hosts % 2);
    for (const auto& [one, other] : rounds[0]) CHECK(other == one + 1);
  }
}

TEST_CASE("NVSHMEM's algorithms are forced by number, and only at the sizes where they do not fall back") {
  const StandInCluster cluster;
  cluster.must(
      "collsim measure platform=perlmutter nodes=1 collective=broadcast 'algorithm=[{name: nvshmem-tree, radix: 4}, "
      "nvshmem-flat]' "
      "'size=[512KiB,4MiB]' --repeats 1 -o job.sh && bash job.sh logs");
  CHECK_CONTAINS(cluster.calls(),
                 "bcast_latency -b 524288 -e 1048576 -f 2 | NVSHMEM_BCAST_ALGO=3 NVSHMEM_BCAST_TREE_KVAL=4\n");
  const Json tables = cluster.json("tune logs/logs.yaml")["tables"];
  REQUIRE(tables.size() == 1);
  CHECK(tables[0]["ranges"][0]["algorithm"] == "nvshmem-tree");
  cluster.must(
      "collsim tune platform=perlmutter nodes=2 collective=broadcast 'size=[1KiB,2KiB]' --export nvshmem -o rules.sh "
      "&& "
      "collsim measure library=nvshmem collective=broadcast nodes=2 ranks=8 size=1KiB --rules rules.sh --repeats 1 | "
      "bash /dev/stdin ruled");
  CHECK_CONTAINS(cluster.calls(), cluster.must("sed -n 's/^export //p' rules.sh"));
}

TEST_CASE("OSU's benchmark is used where it is on PATH, with the size of one block") {
  const StandInCluster cluster;
  const std::string job =
      "collsim measure collective=allgather nodes=2 ranks=4 algorithm=bruck 'size=[1KiB,4KiB]' --repeats 1 -o job.sh ";
  cluster.must(job + "library=openmpi && bash job.sh a");
  CHECK_CONTAINS(
      cluster.calls(),
      "mpirun -n 4 --map-by ppr:2:node bin/osu_allgather -m 256:1024 | OMPI_MCA_coll_tuned_allgather_algorithm=2 "
      "OMPI_MCA_coll_tuned_use_dynamic_rules=1\n");
  cluster.must(job + "library=mpich --release 4.2 && bash job.sh b");
  CHECK_CONTAINS(cluster.calls(),
                 "mpirun -n 4 -ppn 2 bin/osu_allgather -m 256:1024 | MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM=brucks "
                 "MPIR_CVAR_DEVICE_COLLECTIVES=none\n");
  CHECK(cluster.json("tune b/logs.yaml")["tables"][0]["ranges"][0]["to_bytes"] == 4096);
  if (program_available("shellcheck")) cluster.must("shellcheck job.sh");
}

TEST_CASE("the names of files and folders stay text") {
  const StandInCluster cluster;
  const std::string name = "a b'\"$(touch ran)`touch ran`\n#";
  cluster.folder().write(name + ".yaml", "base: dgx-a100\n");
  cluster.folder().write(name + ".conf", "allreduce,0,9,ring,ll,0,-1,-1\n");
  cluster.folder().write("name", name);
  cluster.folder().write("quoted", Json(name + ".yaml").dump());
  cluster.must(
      "name=$(cat name); collsim measure \"platform=$(cat quoted)\" library=nccl nodes=2 collective=allreduce "
      "size=1MiB "
      "--rules \"$name.conf\" --repeats 1 -o job.sh && bash job.sh \"$name\" && mv \"$name\" logs");
  CHECK_FALSE(std::filesystem::exists(cluster.folder().path("ran")));
  const Json compared = cluster.json("compare logs/logs.yaml");
  CHECK(compared["points"][0]["platform"] == cluster.folder().path(name + ".yaml"));
  CHECK(compared["rules"][0]["outcome"] == "faster");
}

TEST_CASE("what no benchmark can do is refused, and what the library cannot be made to run is left out") {
  const std::string call = "collective=allreduce ranks=4 ";
  for (const auto& [arguments, message] :
       std::map<std::string, std::string>{{call + "'library=[mpich, openmpi]'", "one library"},
                                          {call + "buffers=in-place", "does not go with a benchmark"},
                                          {call + "dtype=float16", "times float32"},
                                          {call + "--rounds 2", "only with --pairs"},
                                          {call + "size=2B", "at any of these sizes"},
                                          {"collective=scan ranks=4", "does not time scan"},
                                          {"collective=barrier ranks=4", "has a size"},
                                          {"collective=allreduce ranks=1", "two or more"},
                                          {"--pairs 'a,b;c'", "is no host name"},
                                          {"--pairs a,b,a", "listed twice"},
                                          {"--pairs a", "two hosts or more"},
                                          {"--pairs a,b nodes=4", "a pair is two nodes"},
                                          {"--rules /dev/null", "lists no tuned range"}}) {
    const Output output = run_cli("measure " + arguments);
    CHECK(output.status == 2);
    CHECK_CONTAINS(output.err, message);
  }
  CHECK_CONTAINS(run_cli("measure " + call + "algorithm=ring --release 4.0").err, "ring is left out on 4 ranks");
  CHECK_CONTAINS(run_cli("measure " + call + "algorithm=ring --release 4.1").out, "ALLREDUCE_INTRA_ALGORITHM=ring");
  const std::string nccl = "measure library=nccl collective=allreduce nodes=4 platform=";
  CHECK_CONTAINS(run_cli(nccl + "dgx-a100").out, "NCCL_PROTO=LL128");
  CHECK(run_cli(nccl + "perlmutter").out.find("LL128") == std::string::npos);
}
