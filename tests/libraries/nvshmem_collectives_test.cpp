#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string multicasting = "platform=dgx-h100 nodes=1 library=nvshmem ";
const std::string mapped = "platform=dgx-a100 nodes=1 library=nvshmem ";
const std::string networked = "platform=perlmutter nodes=2 library=nvshmem ";

}  // namespace

TEST_CASE("the selectors choose as NVSHMEM's source does, on both sides of each limit") {
  const std::string fcollect = "collective=allgather count=";
  const std::string reduce = "collective=allreduce count=";
  const std::string scatter = "collective=reduce-scatter count=";
  for (const auto& [arguments, expected] : std::vector<std::pair<std::string, std::string>>{
           {multicasting + fcollect + "512", "ll"},
           {multicasting + fcollect + "514", "nvls"},
           {multicasting + fcollect + "511", "nvls"},
           {multicasting + fcollect + "514 algorithm.nvls=disabled", "one-shot"},
           {multicasting + fcollect + "3 dtype=int8", "one-shot"},
           {multicasting + fcollect + "512 algorithm.force=4", "nvls-ll"},
           {multicasting + fcollect + "514 algorithm.force=4", "nvls"},
           {multicasting + fcollect + "514 algorithm.force=1", "one-shot"},
           {mapped + fcollect + "512 algorithm.scope=thread", "one-shot"},
           {mapped + fcollect + "4 dtype=float16", "ll"},
           {mapped + fcollect + "6 dtype=float16", "one-shot"},
           {multicasting + reduce + "2048", "nvls-one-shot"},
           {multicasting + reduce + "2049", "nvls-two-shot"},
           {multicasting + reduce + "2048 buffers=in-place", "nvls-two-shot"},
           {multicasting + reduce + "512 dtype=int32", "fcollect"},
           {networked + reduce + "514", "recursive-exchange"},
           {networked + reduce + "512 algorithm.scope=warp", "recursive-exchange"},
           {networked + reduce + "3276", "recursive-exchange"},  // 32768 / (1 + 3 x 3 phases)
           {networked + reduce + "3277", "segmented"},
           {multicasting + scatter + "100000", "nvls"},
           {multicasting + scatter + "100 dtype=int8", "one-shot"},
           {mapped + scatter + "8192", "one-shot"},
           {mapped + "collective=alltoall count=8", "one-shot"},
           {networked + "collective=alltoall count=8", "signal"},
           {networked + "collective=barrier", "barrier"}})
    CHECK_MESSAGE(result_of(arguments)["selected"] == "nvshmem-" + expected, arguments);
  CHECK_CONTAINS(refusal_of(mapped + scatter + "8193"), "the library aborts");
}

TEST_CASE("each PE makes the puts and signals that the source has it make") {
  const auto messages_a_pe = [](const std::string& arguments) {
    return result_of(arguments)["messages"].get<int>() / 8;
  };
  CHECK(messages_a_pe(networked + "collective=allgather count=8") == 7);
  CHECK(messages_a_pe(networked + "collective=allgather count=9") == 7 + 3);
  CHECK(messages_a_pe(mapped + "collective=barrier") == 7);
  CHECK(messages_a_pe(mapped + "collective=barrier algorithm.scope=warp") == 3);
  // Over Slingshot a signal is a message of its own.
  CHECK(messages_a_pe(networked + "collective=alltoall count=8") == 2 * 7);
  CHECK(messages_a_pe(networked + "collective=alltoall count=8 platform.software.nvshmem.ordered=true") == 4 + 2 * 3);
  // Two whole segments go to each peer between two barriers of 3 rounds, and the rest to all peers at once.
  CHECK(messages_a_pe(networked + "collective=allreduce count=16400") == 2 * 7 * (1 + 2 * 3) + 7 + 2 * 3);
}

TEST_CASE("the recursive exchange is proved for radices whose powers leave many PEs over") {
  for (const Json& result : results_of("platform=perlmutter ranks=[3, 8, 9, 14, 17] collective=allreduce count=33 "
                                       "algorithm={name: nvshmem-recursive-exchange, radix: [3, 4, 9]}"))
    CHECK(result.value("verified", false));
}

TEST_CASE("the segmented reduce is proved over several segments, in place too") {
  for (const Json& result :
       results_of("platform=perlmutter ranks=[1, 3, 6] collective=allreduce count=[8, 19, 20] "
                  "buffers=[in-place, out-of-place] algorithm={name: nvshmem-segmented, scratch: 512}"))
    CHECK(result.value("verified", false));
}

TEST_CASE("a lone thread waits for each network put in turn, and a warp for all at once") {
  const std::string unordered =
      "platform={base: ideal, latency: 1us, bandwidth: 1000000GB/s, software: {nvshmem: "
      "{ordered: false}}} ranks=6 library=nvshmem collective=alltoall count=1 algorithm.scope=";
  CHECK(time_of(unordered + "thread") == close_to(6e-6, 1e-4));
  CHECK(time_of(unordered + "warp") == close_to(2e-6, 1e-4));
}
