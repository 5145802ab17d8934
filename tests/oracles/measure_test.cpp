// The scripts of `measure`, with Debian's Open MPI and MPICH on this machine.
#include <fmt/core.h>

#include <regex>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// The ranks talk through shared memory, and may outnumber the cores.
Output on_this_machine(const Folder& folder, const std::string& library, const std::string& commands) {
  const char* const setup =
      library == "mpich" ? "UCX_TLS=self,sm LAUNCH_FLAGS='-launcher fork -hosts 127.0.0.1 -iface lo'"
                         : "OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 "
                           "LAUNCH_FLAGS='--allow-run-as-root --oversubscribe --bind-to none'";
  return run_shell(fmt::format(
      "cd '{}'; set -e; unset SLURM_JOB_ID; export PATH=/usr/bin:$PATH {}\ncollsim() {{ '{}' \"$@\"; }}\n{}",
      folder.path(), setup, binary(), commands));
}

}  // namespace

TEST_CASE("the whole loop runs: measure, calibrate, diagnose, tune, measure under the rules, and compare") {
  for (const std::string library : {"openmpi", "mpich"}) {
    if (!program_available("mpicc." + library)) continue;
    CAPTURE(library);
    const Folder folder;
    const auto output_of = [&](const std::string& commands) {
      const Output output = on_this_machine(folder, library, commands);
      REQUIRE_MESSAGE(output.status == 0, commands, "\n", output.err);
      return output.out;
    };
    const std::string job = "collsim measure library=" + library +
                            " platform=cpu-infiniband collective=allreduce nodes=1 ranks=2 'size={from: 1KiB, to: "
                            "64KiB, factor: 8}' --repeats 1 -o job.sh ";
    output_of(job + "'algorithm=[recursive-doubling, rabenseifner]'; bash job.sh logs");
    CHECK(Json::parse(output_of("collsim compare logs/logs.yaml --format json"))["points"].size() == 9);
    CHECK_CONTAINS(output_of("collsim calibrate logs/logs.yaml -j 1 -o here.yaml >&2; cat here.yaml"), "calibration:");
    const Json runs = Json::parse(output_of("collsim diagnose logs/logs.yaml --format json || [ $? = 4 ]"))["runs"];
    REQUIRE(runs.size() == 3);
    CHECK(runs[0]["hosts"].is_string());
    output_of(fmt::format("collsim tune logs/logs.yaml --bold -o rules --export {}\n{}--rules rules; bash job.sh ruled",
                          library, job));
    const Json rules = Json::parse(output_of("collsim compare ruled/logs.yaml --format json"))["rules"];
    REQUIRE_FALSE(rules.empty());
    CHECK(rules[0]["measured_gain"].is_number());
  }
}

TEST_CASE("Open MPI runs the algorithm that a run forces, and the one that its rules name") {
  if (!program_available("mpicc.openmpi")) return;
  const Folder folder;
  folder.write("t.csv", "algorithm,size,time_us\nring,32KiB,1\nring,128KiB,1\n");
  const Output output = on_this_machine(folder, "openmpi", R"(
    export OMPI_MCA_pml=ob1,monitoring OMPI_MCA_pml_monitoring_enable=1 OMPI_MCA_pml_monitoring_enable_output=1
    job='library=openmpi collective=allreduce nodes=1 ranks=4'
    collsim measure $job size=64KiB algorithm=ring --repeats 1 -o a.sh; bash a.sh a
    collsim tune t.csv $job --export openmpi --assume-commutative -o rules
    collsim measure $job size=64KiB --rules rules --repeats 1 -o b.sh; bash b.sh b)");
  REQUIRE_MESSAGE(output.status == 0, output.err);
  // In a ring, rank 0 sends the vector only to rank 1.
  const auto is_ring = [&](const std::string& log) {
    const std::string text = read_file(folder.path(log));
    std::smatch sent;
    REQUIRE_MESSAGE(std::regex_search(text, sent, std::regex("E\\s0\\s2\\s(\\d+) bytes")), text);
    return std::stoll(sent[1]) < 16384;
  };
  CHECK(is_ring("a/allreduce-1n4r-ring.1.log"));
  CHECK(is_ring("b/allreduce-1n4r-default-rules.1.log"));
  CHECK_FALSE(is_ring("b/allreduce-1n4r-default.1.log"));
}

TEST_CASE("the benchmark passes each collective of a sound library, and catches wrong results and the wrong library") {
  if (!program_available("mpicc.openmpi")) return;
  const Folder folder;
  const std::string measure = "collsim measure ranks=3 size=48B --repeats 1 -o job.sh ";
  const Output sound = on_this_machine(
      folder, "openmpi",
      measure +
          "library=openmpi algorithm=default 'cases=[{collective: [allreduce, reduce, reduce-scatter, broadcast]}, "
          "{collective: [allgather, gather, scatter, alltoall], dtype: int64}]'; bash job.sh sound\n"
          "collsim compare sound/logs.yaml platform=cpu-infiniband --format json");
  REQUIRE_MESSAGE(sound.status == 0, sound.err);
  const Json points = Json::parse(sound.out)["points"];
  CHECK(points.size() == 8);
  for (const Json& point : points) CHECK(point["buffer_bytes"] == 48);

  folder.write("lazy.c",
               "#include <mpi.h>\nint MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm all) {\n"
               "  return PMPI_Bcast(data, count - 1, type, root, all);\n}\n");
  folder.write("cc", "#!/bin/sh\nexec mpicc.openmpi \"$@\" lazy.c\n");
  const std::string broadcast = measure + "collective=broadcast algorithm=default ";
  CHECK_CONTAINS(
      on_this_machine(folder, "openmpi",
                      broadcast + "library=openmpi; chmod +x cc; MPICC=./cc bash job.sh lazy || cat lazy/*.failed")
          .out,
      "the call gave wrong results");
  CHECK_CONTAINS(
      on_this_machine(folder, "openmpi", "OMPI_MCA_ess_singleton_isolated=1 sound/benchmark mpich 1 reduce int32 4 4 2")
          .err,
      "this mpicc is not MPICH's");
}
