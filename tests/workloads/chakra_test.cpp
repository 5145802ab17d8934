#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "support/traces.hpp"

using namespace collsim;
using namespace collsim::test;

namespace chakra_test {

using enum ChakraFile::Type;
using Attributes = std::map<std::string, int64_t>;

// A message, and two ranks' allreduce, take 1 us for each kilobyte.
const std::string network = " platform.latency=0us platform.bandwidth=1GB/s library=mpich engine=fast";

Attributes allreduce(int64_t kilobytes) { return {{"comm_type", 0}, {"comm_size", 1000 * kilobytes}}; }
Attributes to(int rank, int64_t kilobytes, int tag = 0) {
  return {{"comm_dst", rank}, {"comm_size", 1000 * kilobytes}, {"comm_tag", tag}};
}
Attributes from(int rank, int64_t kilobytes, int tag = 0) {
  return {{"comm_src", rank}, {"comm_size", 1000 * kilobytes}, {"comm_tag", tag}};
}
std::string on_group(const std::string& name) { return ChakraFile::attribute("pg_name", ChakraFile::field(29, name)); }

struct Job {
  template <class Write>
  Job(int ranks, Write write) {
    for (int rank = 0; rank < ranks; ++rank) {
      ChakraFile file;
      write(file, rank);
      folder.write(fmt::format("job.{}.et", rank), file.bytes);
    }
  }

  Json run(const std::string& more = network) const { return result_of("workload=" + folder.path() + more); }
  double microseconds(const std::string& more = "") const { return run(network + more)["time_s"].get<double>() * 1e6; }
  std::string refusal() const { return refusal_of("workload=" + folder.path()); }

  Folder folder;
};

TEST_CASE("one collective takes as long as that call alone") {
  const std::map<int, std::string> calls{
      {0, "allreduce size=1MiB buffers=in-place"}, {2, "allgather size=4MiB"}, {3, "gather size=4MiB"},
      {5, "broadcast size=1MiB buffers=in-place"}, {6, "alltoall size=1MiB"},  {7, "reduce-scatter size=1MiB"}};
  for (const auto& entry : calls) {
    CAPTURE(entry.second);
    const Json result = Job(4, [&](ChakraFile& file, int /*rank*/) {
                          file.node(1, collective, {}, 0, {{"comm_type", entry.first}, {"comm_size", 1 << 20}});
                        }).run(" platform=dgx-h100 engine=fast");
    CHECK(result["time_s"].get<double>() ==
          close_to(time_of("platform=dgx-h100 ranks=4 library=nccl collective=" + entry.second), 1e-3));
    CHECK(result["workload"]["format"] == "chakra");
    CHECK(result["workload"]["recorded_s"].is_null());
    CHECK(result["workload"]["recorded_transfer_s"].is_null());
  }
}

TEST_CASE("a rank runs one host node and one GPU computation at a time, with communication beside them") {
  for (const uint64_t recorded : {0, 40}) {
    const Job job(2, [&](ChakraFile& file, int rank) {
      file.node(5, computation, {3}, 50);
      file.node(0, computation, {}, 100 + 20 * rank);
      file.node(1, collective, {0}, 7, {{"is_cpu_op", 1}});
      file.node(2, computation, {0}, 300, {{"is_cpu_op", 1}});
      file.node(3, collective, {1}, recorded, allreduce(200));
      file.node(6, computation, {0}, 400);
    });
    CHECK(job.microseconds() == close_to(120 + 400 + 50));
    CHECK(job.run(" platform.latency=0us platform.bandwidth=0.1GB/s library=mpich")["time_s"].get<double>() ==
          close_to((120 + 7 + 2000 + 50) * 1e-6, 1e-6));
    CHECK(job.run()["workload"]["collectives"] == 1);
  }
}

TEST_CASE("a pipeline of sends takes its textbook time") {
  constexpr int stages = 3;
  constexpr int microbatches = 4;
  const Job job(stages, [](ChakraFile& file, int rank) {
    for (uint64_t id = 0; id < 3 * microbatches; id += 3) {
      if (rank > 0) file.node(id, receive, {}, 0, from(rank - 1, 10));
      file.node(id + 1, computation, rank > 0 ? std::vector{id} : std::vector<uint64_t>(), 100);
      if (rank + 1 < stages) file.node(id + 2, send, {id + 1}, 0, to(rank + 1, 10));
    }
  });
  CHECK(job.microseconds() == close_to((microbatches + stages - 1) * 100 + (stages - 1) * 10));
  CHECK(job.run()["messages"] == microbatches * (stages - 1));
}

TEST_CASE("ranks that all send before they receive do not deadlock, and tags tell messages apart") {
  const Job job(3, [](ChakraFile& file, int rank) {
    file.node(0, send, {}, 0, to((rank + 1) % 3, 10, 1)).node(1, send, {0}, 0, to((rank + 1) % 3, 30, 2));
    file.node(2, receive, {1}, 0, from((rank + 2) % 3, 30, 2)).node(3, receive, {2}, 0, from((rank + 2) % 3, 10, 1));
  });
  CHECK(job.microseconds() == close_to(40));
  CHECK(job.run()["workload"]["straggler_rank"].is_null());
}

// Each rank has a graph of its own, around the same collectives on pairs. Their transfers are as recorded, so the time
// is that of the longest path.
TEST_CASE("ranks whose graphs differ take as long as their longest path") {
  constexpr int ranks = 4;
  constexpr int rounds = 12;
  std::mt19937 random(7);
  for (int trial = 0; trial < (is_sanitized ? 3 : 20); ++trial) {
    std::vector<ChakraFile> files(ranks);
    std::vector<std::vector<double>> ends(ranks);
    std::vector<double> gpu_free(ranks);
    std::map<std::string, double> group_free;
    const auto some_earlier = [&](int rank, double& ready) {
      std::vector<uint64_t> after;
      for (uint64_t id = 0; id < ends[rank].size(); ++id)
        if (random() % 4 == 0) ready = std::max(ready, ends[rank][after.emplace_back(id)]);
      return after;
    };
    for (int round = 0; round < rounds; ++round) {
      const int partner = 1 + static_cast<int>(random() % 3);
      for (int rank = 0; rank < ranks; ++rank) {
        std::vector<uint64_t> after = some_earlier(rank, gpu_free[rank]);
        if (round > 0) after.push_back(ends[rank].size() - 2);
        const uint64_t duration = 1 + random() % 100;
        files[rank].node(ends[rank].size(), computation, after, duration);
        ends[rank].push_back(gpu_free[rank] += static_cast<double>(duration));
      }
      for (int rank = 0; rank < ranks; ++rank) {
        if (rank > (rank ^ partner)) continue;
        const std::string group = fmt::format("{}{}", rank, rank ^ partner);
        const uint64_t duration = 1 + random() % 200;
        for (const int member : {rank, rank ^ partner}) {
          const std::vector<uint64_t> after = some_earlier(member, group_free[group]);
          files[member].node(ends[member].size(), collective, after, duration, allreduce(1), on_group(group));
        }
        group_free[group] += static_cast<double>(duration);
        for (const int member : {rank, rank ^ partner}) ends[member].push_back(group_free[group]);
      }
    }
    const Job job(ranks, [&](ChakraFile& file, int rank) { file = files[rank]; });
    job.folder.write("groups.json",
                     R"({"01": [0, 1], "02": [0, 2], "03": [0, 3], "12": [1, 2], "13": [1, 3], "23": [2, 3]})");
    const Json result = job.run(network + " transfers=recorded");
    for (int rank = 0; rank < ranks; ++rank)
      CHECK(result["per_rank"][rank]["finish_s"].get<double>() == close_to(std::ranges::max(ends[rank]) * 1e-6));
  }
}

TEST_CASE("groups come from a metadata node, and work may be given in flops") {
  const Job job(4, [](ChakraFile& file, int rank) {
    const std::string groups = R"(['[{"pg_name": "1", "ranks": [0, 1]}, {"pg_name": "2", "ranks": [2, 3]}]'])";
    file.node(1, metadata, {}, 0, {},
              ChakraFile::field(2, "## process_group:init ##") + ChakraFile::field(8, ChakraFile::field(1, groups)));
    file.node(2, collective, {}, 0, allreduce(rank < 2 ? 100 : 300), on_group(rank < 2 ? "1" : "2"));
    file.node(3, computation, {2}, 0, {{"num_ops", 50'000'000}});
  });
  CHECK(job.microseconds(" platform.compute_rate=1TFLOP/s") == close_to(350));
  CHECK_CONTAINS(job.run()["warning"], "computing takes 0 s");
}

TEST_CASE("a number may have any of protobuf's types") {
  using namespace std::string_literals;
  const auto raw = [](int number, int wire, const std::string& bytes) {
    return ChakraFile::varint(number * 8 + wire) + bytes;
  };
  for (const std::string& value :
       {ChakraFile::field(7, 4096), ChakraFile::field(13, 4096), ChakraFile::field(17, 8192), raw(19, 5, "\0\x10\0\0"s),
        raw(25, 1, "\0\x10\0\0\0\0\0\0"s), raw(5, 5, "\0\0\x80\x45"s), raw(3, 1, "\0\0\0\0\0\0\xb0\x40"s)}) {
    const Job job(2, [&](ChakraFile& file, int /*rank*/) {
      // With a dependency that is not packed, a caller that is not in the file, and an unknown field.
      const std::string more = ChakraFile::field(5, 1) + ChakraFile::field(4, 99) + ChakraFile::field(77, "x");
      file.node(1, computation, {}, 5)
          .node(2, collective, {}, 0, {{"comm_type", 0}}, ChakraFile::attribute("comm_size", value) + more);
    });
    CHECK(job.microseconds() == close_to(5 + 4.096));
  }
}

TEST_CASE("one rank's file needs the size of the job") {
  const Job job(1, [](ChakraFile& file, int /*rank*/) {
    file.node(1, computation, {}, 50).node(2, collective, {1}, 0, allreduce(100));
  });
  CHECK_CONTAINS(job.refusal(), "as in ranks=8");
  CHECK(job.microseconds(" ranks=2") == close_to(150));
  CHECK_CONTAINS(job.run(" ranks=4")["warning"], "3 of 4 ranks are missing from the trace (1-3)");
}

TEST_CASE("cycles, within a rank and between ranks, are named") {
  CHECK_CONTAINS(Job(1,
                     [](ChakraFile& file, int /*rank*/) {
                       file.node(1, computation, {2}, 1).node(2, computation, {3}, 1).node(3, computation, {2}, 1);
                     })
                     .refusal(),
                 "job.0.et: node 2 is in a cycle: it depends on 3, which depends on 2");
  const std::string deadlock = Job(2, [](ChakraFile& file, int rank) {
                                 file.node(1, receive, {}, 0, from(1 - rank, 1))
                                     .node(2, computation, {1}, 5)
                                     .node(3, send, {2}, 0, to(1 - rank, 1));
                               }).refusal();
  CHECK_CONTAINS(deadlock, "the ranks wait for each other in a cycle");
  CHECK_CONTAINS(deadlock, "rank 1 comes to its send of 1000 B to rank 0 (job.1.et, node 3) only after its receive");
  const Job crossed(2, [](ChakraFile& file, int rank) {
    file.node(1, collective, {}, 0, allreduce(1), on_group(rank == 0 ? "a" : "b"));
    file.node(2, collective, {1}, 0, allreduce(1), on_group(rank == 0 ? "b" : "a"));
  });
  CHECK_CONTAINS(crossed.refusal(), "list them in a file groups.json");
  crossed.folder.write("groups.json", R"({"a": [0, 1], "b": [0, 1]})");
  CHECK_CONTAINS(crossed.refusal(), "in a cycle");
}

TEST_CASE("a Chakra file that is cut off or wrong is named") {
  const auto refusal = [](const std::string& bytes) {
    return Job(1, [&](ChakraFile& file, int /*rank*/) { file.bytes = bytes; }).refusal();
  };
  const std::string whole = ChakraFile().node(1, computation, {2}, 5).node(2, computation, {}, 5).bytes;
  CHECK(refusal(whole).empty());
  for (size_t length = 1; length < whole.size(); ++length) CHECK_CONTAINS(refusal(whole.substr(0, length)), "cut off");
  CHECK_CONTAINS(refusal(whole.substr(8)), "no header");
  CHECK_CONTAINS(refusal(whole + "\x01\x07"), "is damaged");
  CHECK_CONTAINS(refusal(whole + whole.substr(8)), "is there twice");
  CHECK_CONTAINS(refusal(ChakraFile().node(1, collective, {}, 0, allreduce(-1)).bytes), "comm_size -1000");
  CHECK_CONTAINS(refusal(ChakraFile().node(1, collective, {}, 0, {{"comm_type", 10}}).bytes), "comm_type 10");
  CHECK_CONTAINS(
      Job(2, [](ChakraFile& file, int rank) { file.node(1, rank == 0 ? send : computation, {}, 0, to(1, 1)); })
          .refusal(),
      "rank 1 has no counterpart to rank 0's send");
}

}  // namespace chakra_test
