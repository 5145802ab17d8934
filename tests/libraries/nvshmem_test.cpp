#include <fmt/core.h>

#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string broadcast = "collective=broadcast dtype=int32 ";

std::string selected(const std::string& keys) {
  return result_of("collective=broadcast platform=perlmutter algorithm=nvshmem " + keys)["selected"]
      .get<std::string>()
      .substr(8);
}

std::string edges(const Json& result) {
  std::string text;
  for (const Json& pair : result["traffic"]) text += fmt::format("{}>{} ", pair["src"].dump(), pair["dst"].dump());
  return text;
}

}  // namespace

TEST_CASE("the selector has the library's conditions") {
  CHECK(selected("ranks=8 count=1") == "flat");
  CHECK(selected("ranks=8 count=2048") == "tree");
  CHECK(selected("ranks=32 count=2048") == "tree");
  CHECK(selected("ranks=64 count=2048") == "hierarchical");
  CHECK(selected("ranks=35 count=2048") == "tree");
  CHECK(selected("ranks=8 count=1024 dtype=int8") == "flat");
  CHECK(selected("ranks=8 size=2MiB") == "flat");
}

TEST_CASE("a forced algorithm ignores the threshold, and falls back to the barrier") {
  CHECK(selected("ranks=8 size=1105920 algorithm.force=3") == "tree");
  CHECK(selected("ranks=8 size=1105928 algorithm.force=3") == "barrier");
  CHECK(selected("ranks=8 count=3 algorithm.force=4") == "barrier");
  CHECK(selected("ranks=8 count=2 algorithm.force=2") == "hierarchical");
  CHECK(selected("ranks=7 count=2 algorithm.force=2") == "barrier");
  CHECK_CONTAINS(refusal_of(broadcast + "ranks=8 count=3 algorithm=nvshmem-tree"), "needs an even count");
}

TEST_CASE("the threshold 16348 moves only 16 KiB, and makes it slower") {
  const Json results = results_of("nvshmem-threshold");
  REQUIRE(results.size() == 20);
  for (size_t i = 0; i < results.size(); i += 2) {
    if (results[i]["size_bytes"] != 16384) {
      CHECK(results[i]["time_s"] == results[i + 1]["time_s"]);
      continue;
    }
    CHECK(results[i]["selected"] == "nvshmem-flat");
    CHECK(results[i + 1]["selected"] == "nvshmem-tree");
    CHECK(results[i]["time_s"] > results[i + 1]["time_s"]);
  }
}

TEST_CASE("the trees are heaps, over PEs or over nodes and then PEs") {
  const std::string base = broadcast + "platform=perlmutter count=2 ";
  CHECK(edges(result_of(base + "ranks=8 algorithm=nvshmem-tree")) == "0>1 0>2 1>3 1>4 2>5 2>6 3>7 ");
  CHECK(edges(result_of(base + "ranks=6 algorithm=nvshmem-tree algorithm.radix=4")) == "0>1 0>2 0>3 0>4 1>5 ");
  CHECK(edges(result_of(base + "ranks=8 root=5 algorithm=nvshmem-hierarchical")) == "1>2 1>3 2>0 5>1 5>6 5>7 6>4 ");
}

TEST_CASE("the barrier takes one round among mapped PEs at block scope, and log2 otherwise") {
  const std::string base = broadcast + "platform=dgx-a100 count=1 algorithm=nvshmem-barrier ";
  CHECK(result_of(base + "ranks=8")["messages"] == 7 + 8 * 7);
  CHECK(result_of(base + "ranks=8 algorithm.scope=warp")["messages"] == 7 + 8 * 3);
  CHECK(result_of(base + "ranks=16")["messages"] == 15 + 16 * 4);
}

TEST_CASE("on the ideal machine each takes its closed form") {
  const auto time = [](const std::string& name) {
    return time_of(broadcast + "ranks=8 size=25kB algorithm=nvshmem-" + name);
  };
  CHECK(time("tree") == close_to(3 * 2e-6 + 5 * 2 * 1e-6));
  CHECK(time("flat") == close_to(2e-6 + 7 * 25008 / 25e9));
  CHECK(time("barrier") == close_to(2e-6 + 7e-6 + 3 * (2e-6 + 8 / 25e9)));
}

TEST_CASE("a tree's root returns when it has issued its puts, and a flat one when they have landed") {
  const std::string base = broadcast + "ranks=8 size=25kB timing=root ";
  const Json tree = result_of(base + "algorithm=nvshmem-tree");
  CHECK(tree["time_s"] == 0);
  CHECK(tree["delivery_s"] == close_to(16e-6));
  const Json flat = result_of(base + "algorithm=nvshmem-flat");
  CHECK(flat["time_s"] == flat["delivery_s"]);
}

TEST_CASE("mapped PEs are served in turn, at the rate of the calling threads") {
  const std::string base = broadcast + "platform=perlmutter ranks=4 size=1GB algorithm=nvshmem-flat ";
  CHECK(time_of(base + "algorithm.scope=warp platform.software.nvshmem.warp_rate=2GB/s") == close_to(4 * 0.5, 1e-4));
  CHECK(time_of(base + "algorithm.scope=thread platform.software.nvshmem.thread_rate=1GB/s") == close_to(4, 1e-4));
}

TEST_CASE("a put takes its latency and its bytes") {
  CHECK(time_of("collective=sendrecv algorithm=nvshmem-put ranks=2 size=25kB benchmark=nvshmem-perftest") ==
        close_to(2e-6 + 1e-6));
}

namespace {

// The root's microseconds, on links of 1 GB/s and 10 us between nodes, and of 1,000 GB/s and none within one.
double root_us(const std::string& nvshmem, const std::string& call) {
  return 1e6 * time_of(
                   "platform={base: ideal, bandwidth: 1GB/s, latency: 10us, node: {devices: 4, bandwidth: 1000GB/s}, "
                   "software.nvshmem: {" +
                   nvshmem + "}} timing=root " + call);
}

}  // namespace

TEST_CASE("each copy, signal and fence of the calling threads has its overhead") {
  const std::string overheads = "send_overhead: 1us, fence_overhead: 10us";
  const std::string call = broadcast + "ranks=4 count=2 algorithm=nvshmem-";
  CHECK(root_us(overheads, call + "tree") == close_to(1 + 2 + 1, 1e-4));
  CHECK(root_us(overheads, call + "flat") == close_to(3 * (1 + 10 + 1) + 1 + 10, 1e-4));
}

TEST_CASE("a block's time for a byte lies between a warp's and a full block's, by the inverse of its threads") {
  // 1/32 + 1/warps ns a byte
  const std::string rates = fmt::format("warp_rate: {}GB/s, block_rate: 16GB/s", 32.0 / 33);
  const std::string put = "collective=sendrecv algorithm=nvshmem-put ranks=2 size=32kB";
  CHECK(root_us(rates, put) == close_to(1 + 1));
  CHECK(root_us(rates, put + " algorithm.scope=warp") == close_to(1 + 32));
  CHECK(root_us(rates, broadcast + "ranks=1 size=32kB algorithm=nvshmem-flat") == close_to(1 + 4));
}

TEST_CASE("packing is slower than copying, and a call without fences runs from the cache") {
  const std::string rates = "warp_rate: 1GB/s, pack_efficiency: 0.5, cache_size: 20kB, cache_speedup: 2";
  const std::string call = broadcast + "ranks=4 algorithm.scope=warp algorithm=nvshmem-";
  const double times_the_size = 2 / 0.5 + 2 * 2 + 1;
  CHECK(root_us(rates, call + "tree size=20kB") == close_to(20 * times_the_size));
  CHECK(root_us(rates, call + "tree size=10kB") == close_to(10 * times_the_size / 2));
  CHECK(root_us(rates, call + "flat size=10kB") == close_to(4 * 10 + 3 * 0.008));
}

TEST_CASE("the proxy takes puts in turn, and on an unordered network a signal waits for a quiet") {
  const std::string proxy = "proxy_overhead: 1us, proxy_latency: 3us";
  const std::string call = broadcast + "nodes=4 ranks=4 size=8B algorithm=nvshmem-flat ";
  const double trip = 10 + 3 + 0.008;
  CHECK(root_us(proxy, call) == close_to(3 + trip + 0.008 + 3));
  CHECK(root_us(proxy + ", ordered: false", call) == close_to(2 * (3 + trip + 3)));
  CHECK(root_us(proxy + ", ordered: false", call + "algorithm.scope=thread") ==
        close_to(3 * (1 + trip + 3 + 1) + trip + 3));
  CHECK(result_of(broadcast + "platform=perlmutter nodes=2 size=8B algorithm=nvshmem-flat")["verified"] == true);
}
