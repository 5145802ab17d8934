#include "oracles/real_mpi.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

namespace collsim::test {
namespace {

// Open MPI takes each host for a node, and needs a network between them. Here that is a private one on this machine,
// and each host has a name of its own, without which HAN cannot tell them apart.
const char* const private_network =
    "ip link set lo up && ip link add v0 type veth peer name v1 && ip address add 192.0.2.1/24 dev v0 && "
    "ip link set v0 up && ip link set v1 up\n";
const char* const local_ssh = R"(#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
mkdir -p "$1" && export TMPDIR="$PWD/$1" OMPI_MCA_btl_sm_backing_directory="$PWD/$1" && host=$1 && shift &&
  exec unshare -u sh -c "hostname $host && $*"
)";

}  // namespace

std::string RealCall::line() const { return fmt::format("{} {} {} {} {}\n", ranks, collective, count, root, mode); }

RealMpi::RealMpi(Library library, const std::string& release)
    : library_(library),
      prefix_(release.empty() ? "/usr" : source_path("build/mpi/" + name_of(library) + "-" + release)) {}

std::string RealMpi::program(const std::string& name) const {
  return prefix_ + "/bin/" + name + (prefix_ == "/usr" ? "." + name_of(library_) : "");
}

bool RealMpi::is_available() const { return available(std::filesystem::exists(program("mpicc")), program("mpicc")); }

Output RealMpi::collsim(const std::string& arguments) const {
  return run_shell(fmt::format("PATH='{}/bin':$PATH '{}' {}", prefix_, binary(), arguments));
}

std::string RealMpi::launch(int ranks, int nodes, const std::string& load_line) const {
  const std::string start = fmt::format("timeout -k 5 200 '{}' -np {}", program("mpirun"), ranks);
  const std::string calls = fmt::format("'{}' calls", folder_.path("legal_calls"));
  if (library_ == Library::mpich)
    return fmt::format(
        "export UCX_TLS=self,sm UCX_HANDLE_ERRORS=none MPIR_CVAR_CH4_NETMOD=ucx MPIR_CVAR_NOLOCAL=1\n{}\n{} -launcher "
        "fork "
        "-hosts 127.0.0.1 -iface lo {}",
        load_line, start, calls);
  std::string where = "--oversubscribe --mca btl self,vader";
  if (prefix_ == "/usr") where += " --mca oob_tcp_if_include lo";
  if (nodes > 1) {
    where = "--prtemca plm_ssh_agent \"$PWD/ssh\" --prtemca prte_do_not_resolve 1 --mca btl self,sm,tcp --host ";
    for (int node = 0; node < nodes; ++node) where += fmt::format("{}node{}:{}", node ? "," : "", node, ranks / nodes);
  }
  return fmt::format(
      "{}mpirun() {{ {} --allow-run-as-root --bind-to none {} --mca mpi_yield_when_idle 1 "
      "--mca pml ob1,monitoring --mca pml_monitoring_enable 1 \"$@\"; }}\n{} {}",
      nodes > 1 ? private_network : "", start, where, load_line, calls);
}

RealRun RealMpi::run(const std::vector<RealCall>& calls, const std::string& load_line, int nodes) const {
  if (!std::filesystem::exists(folder_.path("legal_calls"))) {
    const Output compiled = run_shell(fmt::format(
        "MPICH_CC=cc OMPI_CC=cc '{}' -O1 -D_GNU_SOURCE -rdynamic '{}' -Wl,-rpath,'{}/lib' -o '{}'", program("mpicc"),
        source_path("tests/oracles/legal_calls.c"), prefix_, folder_.path("legal_calls")));
    REQUIRE_MESSAGE(compiled.status == 0, compiled.err);
  }
  // The job starts in another folder than the rules were written from.
  const Folder job;
  std::string lines;
  for (const RealCall& call : calls) lines += call.line();
  const int ranks = std::ranges::max(calls, {}, &RealCall::ranks).ranks;
  job.write("calls", lines);
  job.write("ssh", local_ssh);
  job.write("job", launch(ranks, nodes, load_line));
  RealRun run{
      run_shell(fmt::format("cd '{}' && chmod +x ssh && {}bash job", job.path(), nodes > 1 ? "unshare -rn " : "")),
      std::vector<Traffic>(calls.size())};
  for (Rank rank = 0; rank < ranks; ++rank) {
    std::ifstream log(job.path(fmt::format("out.{}", rank)));
    size_t call = 0;
    for (std::string verb; log >> call >> verb;) {
      Rank to = 0;
      int64_t bytes = 0;
      int64_t messages = 0;
      if (verb == "wrong") run.wrong.insert(call);
      if (verb == "sent" && log >> to >> bytes >> messages)
        run.traffic.at(call)[{rank, to}] = {.messages = messages, .bytes = Bytes(bytes)};
    }
  }
  return run;
}

bool can_mock_nodes() {
  return program_available("ip") && program_available("hostname") &&
         available(run_shell("unshare -rnu true").status == 0, "network namespaces");
}

std::string load_line_in(const Output& tuned) {
  const std::string lead = "To use the rules: ";
  const size_t start = tuned.err.find(lead);
  REQUIRE_MESSAGE(start != std::string::npos, tuned.err);
  return tuned.err.substr(start + lead.size(), tuned.err.find('\n', start) - start - lead.size());
}

}  // namespace collsim::test
