#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// Microseconds, on links of 1 GB/s and 10 us: a kilobyte takes 1 us.
double us(const std::string& mpi, const std::string& call, const std::string& hardware = "") {
  return 1e6 * time_of("platform={base: ideal, bandwidth: 1GB/s, latency: 10us, " + hardware + "software.mpi: {" + mpi +
                       "}} " + call);
}

const std::string one_message = "collective=broadcast algorithm=linear ranks=2 ";
const std::string one_node = "node: {devices: 2, bandwidth: 10GB/s, latency: 2us}, ";

}  // namespace

TEST_CASE("each side copies an eager message, and all but its first fragment overlaps the transfer") {
  const std::string eager = "eager_limit: 1MB, eager_rate: 2GB/s, fragment: 8kB";
  CHECK(us(eager, one_message + "size=4kB") == close_to(2 + 10 + 4 + 2));
  CHECK(us(eager, one_message + "size=100kB") == close_to(4 + 10 + 100 + 4));
  // The second message leaves when the first has been copied whole.
  CHECK(us("eager_limit: 1MB, eager_rate: 0.5GB/s, fragment: 8kB",
           "collective=broadcast algorithm=linear ranks=3 size=100kB") == close_to(200 + 16 + 10 + 100 + 16));
}

TEST_CASE("the NIC fetches an eager message that is too large to be inline") {
  const std::string fetch = "eager_limit: 1kB, inline_limit: 100B, fetch_latency: 3us";
  CHECK(us(fetch, one_message + "size=100B") == close_to(10 + 0.1));
  CHECK(us(fetch, one_message + "size=104B") == close_to(3 + 10 + 0.104));
  CHECK(us(fetch, one_message + "size=2kB") == close_to(3 * 10 + 2));
}

TEST_CASE("a rendezvous is answered when the receiver has posted all of its own sends") {
  const std::string asking = "eager_limit: 0B, rendezvous_overhead: 50us";
  CHECK(us(asking, one_message + "size=4kB") == close_to(50 + 3 * 10 + 4));
  // The first request is answered at 100 us, not at 60, so that its data is still flowing when the second's starts.
  CHECK(us(asking, "collective=alltoall algorithm=linear ranks=3 size=300kB") == close_to(100 + 2 * 10 + 2 * 100));
}

TEST_CASE("a rendezvous is striped over the rails that there are, and held to its limit") {
  const std::string call = one_message + "size=600kB";
  const std::string nics = "node.nics: 3, ";
  CHECK(us("eager_limit: 0B, rails: 2", call, nics) == close_to(30 + 300));
  CHECK(us("eager_limit: 0B, rails: 8", call, nics) == close_to(30 + 200));
  CHECK(us("eager_limit: 0B, rails: 3, network_rate: 1.5GB/s", call, nics) == close_to(30 + 400));
  CHECK(us("eager_limit: 1MB, rails: 2", call, nics) == close_to(10 + 600));
}

TEST_CASE("two messages that cross take turns beyond the window, and a ring's do not") {
  const std::string window = "exchange_window: 100kB";
  const std::string allgather = "collective=allgather ranks=4 size=400kB algorithm=";
  CHECK(us(window, allgather + "recursive-doubling") == close_to(2 * 10 + 100 + (100 + 2 * 100)));
  CHECK(us(window, "collective=allgather ranks=4 size=4MB algorithm=ring") == close_to(3 * (10 + 1000)));
}

TEST_CASE("whether two messages cross follows from what they wait for, and not from their rounds") {
  const Folder folder;
  const auto swap = [&](const std::string& order, const std::string& between) {
    const std::string file = folder.write(
        "swap.yaml",
        "{collective: sendrecv, ranks: 2, count: 50000, order: " + order +
            ", rounds: [{operations: [{from: 0, to: 1, source: 'input 0:50000', target: 'output 0:50000'}" + between +
            "{from: 1, to: 0, source: 'input 0:50000', target: 'output 0:50000'}]}]}");
    return us("exchange_window: 100kB", "schedule=" + file);
  };
  const std::string new_round = "]}, {operations: [";
  CHECK(swap("listed", ", ") == close_to(10 + 2 * 200 - 100));
  CHECK(swap("listed", new_round) == close_to(10 + 2 * 200 - 100));
  CHECK(swap("rounds", new_round) == close_to(2 * (10 + 200)));
}

TEST_CASE("work is faster while the buffers of a node's ranks fit its cache") {
  const std::string cache = "copy_rate: 1GB/s, cache_size: 200kB, cache_speedup: 4";
  const std::string copy = "collective=sendrecv algorithm=direct ranks=1 size=";
  CHECK(us(cache, copy + "100kB") == close_to(100 / 4.0));
  CHECK(us(cache, copy + "150kB") == close_to(75 / 4.0 + 75));
  CHECK(us(cache, copy + "200kB") == close_to(200));
  CHECK(us(cache, "collective=allreduce algorithm=recursive-doubling ranks=2 size=100kB", one_node) ==
        close_to(100 + 2 + 10));
}

TEST_CASE("a large temporary buffer is touched once a call, and a ring needs none") {
  const std::string touch = "mmap_threshold: 1MB, touch_rate: 2GB/s";
  const auto added = [&](const std::string& call) { return us(touch, call) - us("", call); };
  const std::string allreduce = "collective=allreduce ranks=8 algorithm=";
  CHECK(added(allreduce + "recursive-doubling size=1MB") == close_to(500));
  CHECK(added(allreduce + "rabenseifner size=1MB") == close_to(250));
  CHECK(added(allreduce + "rabenseifner size=800kB") == 0);
  CHECK(added(allreduce + "ring size=1MB") == 0);
  CHECK(added("collective=allgather ranks=8 algorithm=bruck size=1MB") == close_to(500));
}

TEST_CASE("Bruck's blocks are packed and unpacked, and Open MPI copies them back") {
  const std::string call = "collective=alltoall algorithm=bruck ranks=2 size=200kB";
  const double reordering = 3 * 200;
  CHECK(us("copy_rate: 1GB/s", call + " library=openmpi") == close_to(reordering + 10 + 100 + 3 * 100));
  CHECK(us("copy_rate: 1GB/s", call + " library=mpich") == close_to(reordering + 10 + 100 + 2 * 100));
}

TEST_CASE("a broadcast's root copies nothing") {
  CHECK(us("copy_rate: 1GB/s", one_message + "size=100kB") == close_to(10 + 100));
}

TEST_CASE("host buffers have paths of their own, which with GPU buffers only a staged reduction takes") {
  const std::string host =
      "latency: 4us, node_latency: 1us, node_rate: 2GB/s, reduce_rate: 4GB/s, staging_overhead: 30us, "
      "staging_rate: 5GB/s";
  const std::string gpu = host + ", gpu_buffers: true";
  const std::string message = one_message + "size=100kB";
  const std::string sum = "collective=allreduce algorithm=recursive-doubling ranks=2 size=100kB";
  CHECK(us(host, message) == close_to(4 + 100));
  CHECK(us(host, message, one_node) == close_to(1 + 50));
  CHECK(us(host, sum, one_node) == close_to(1 + 50 + 25));
  CHECK(us(gpu, message) == close_to(10 + 100));
  CHECK(us(gpu, message, one_node) == close_to(2 + 10));
  CHECK(us(gpu, sum, one_node) == close_to(30 + 2 * 20 + 1 + 50 + 25));
}

TEST_CASE("each side pays for every piece of a scattered message") {
  // Bruck's two rounds on four ranks each pack two blocks, of which only those of the first lie apart.
  const std::string call = "collective=alltoall algorithm=bruck ranks=4 size=400B";
  const double more = us("piece_overhead: 1us", call) - us("", call);
  CHECK(more >= 2 * 2);
  CHECK(us("piece_overhead: 2us", call) - us("", call) == close_to(2 * more));
  const std::string whole = "collective=alltoall algorithm=pairwise ranks=4 size=400B";
  CHECK(us("piece_overhead: 1us", whole) == close_to(us("", whole)));
}

TEST_CASE("a node's ranks share its memory bandwidth, and the cache spares its bus") {
  // Each of two ranks sends 50 kB twice, adds 50 kB at half of 2 GB/s, and nothing else costs.
  const std::string call = "collective=allreduce algorithm=ring nodes=1 size=100kB buffers=in-place";
  CHECK(us("memory_bandwidth: 2GB/s", call, one_node) == close_to(2 * (2 + 5) + 50));
  const std::string bus = "node: {devices: 2, bandwidth: 10GB/s, latency: 2us, bus_bandwidth: 1GB/s}, ";
  CHECK(us("", call, bus) == close_to(2 * (2 + 100)));
  CHECK(us("cache_size: 1MB", call, bus) == close_to(2 * (2 + 5)));
}

TEST_CASE("the CPU reads an eager message out of a GPU only within a node") {
  const std::string gpu =
      "gpu_buffers: true, eager_limit: 10kB, gpu_overhead: 3us, gpu_read_rate: 0.5GB/s, gpu_rate: 2GB/s";
  CHECK(us(gpu, one_message + "size=4kB", one_node) == close_to(3 + 8 + 2 + 2 + 3));
  CHECK(us(gpu, one_message + "size=4kB") == close_to(3 + 10 + 4 + 3));
  CHECK(us(gpu, one_message + "size=40kB", one_node) == close_to(3 * 2 + 20));
}

TEST_CASE("a site's choice overrules the selector for its sizes, on several nodes") {
  const std::string site =
      "platform={base: ideal, software.choices: [{library: mpich, collective: allreduce, from: 1kB, to: 2kB, "
      "algorithm: "
      "ring}]} ranks=4 collective=allreduce ";
  CHECK(result_of(site + "library=mpich size=2kB")["selected"] == "ring");
  CHECK(result_of(site + "library=mpich size=4kB")["selected"] == "rabenseifner");
  CHECK(result_of(site + "library=openmpi size=2kB")["rule"].get<std::string>().find("site") == std::string::npos);
}
