// The traces are written here, so that each time follows from a few additions and the time of a call alone.
#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "support/traces.hpp"

using namespace collsim;
using namespace collsim::test;

namespace kineto_test {

constexpr int64_t megabyte = 1'000'000;
// Two ranks' allreduce takes its size over the bandwidth: 1 ms a megabyte here.
const std::string slow_network = " platform.latency=0us platform.bandwidth=1GB/s library=mpich engine=fast";
const std::string fast_network = " platform.latency=0us platform.bandwidth=100GB/s library=mpich engine=fast";

class Job {
 public:
  explicit Job(const std::vector<KinetoFile>& files) {
    for (size_t file = 0; file < files.size(); ++file)
      folder.write(fmt::format("{}.json", 9 - file), files[file].text());
  }

  Json run(const std::string& more) const { return result_of("workload=" + folder.path() + more); }
  double microseconds(const std::string& more) const { return run(more)["time_s"].get<double>() * 1e6; }
  std::string refusal(const std::string& more = "") const { return refusal_of("workload=" + folder.path() + more); }

  Folder folder;
};

template <class Write>
std::vector<KinetoFile> on_ranks(int ranks, Write write) {
  std::vector<KinetoFile> files;
  for (int rank = 0; rank < ranks; ++rank) write(files.emplace_back(rank, ranks), rank);
  return files;
}

// Rank 1 computes until 1500 and rank 0 until 1000; they reduce for 200; then each computes for 300.
void blocking_step(KinetoFile& file, int rank, const Json& call, int number = 1, double start = 0, double late = 500) {
  const double done = start + 1200 + late;
  file.step(number, start, done + 300);
  file.kernel(start, start, start + 1000 + late * rank);
  file.nccl(start + 10, start + 1000 + late * rank, done, call);
  file.call("cudaStreamWaitEvent", start + 20, start + 21);
  file.kernel(start + 30, done, done + 300);
  file.call("cudaDeviceSynchronize", start + 40, done + 300);
}

std::vector<KinetoFile> blocking_steps(const Json& call = KinetoFile::named("allreduce", megabyte)) {
  return on_ranks(2, [&](KinetoFile& file, int rank) { blocking_step(file, rank, call); });
}

TEST_CASE("recorded transfers are no prediction, and have no range") {
  const Job job(blocking_steps());
  CHECK(job.run(" platform=dgx-a100")["time_high_s"].is_number());
  CHECK(job.run(" platform=dgx-a100 transfers=recorded")["time_high_s"].is_null());
}

TEST_CASE("a collective ends one transfer after its last rank has come, and that rank is named") {
  const Job job(blocking_steps());
  CHECK(job.microseconds(slow_network) == close_to(1500 + 1000 + 300));
  CHECK(job.microseconds(fast_network) == close_to(1500 + 10 + 300));
  CHECK(job.microseconds(slow_network + " transfers=recorded") == close_to(2000));
  CHECK(job.microseconds(" platform.latency=0us platform.bandwidth=1GB/s library=mpich engine=simgrid") ==
        close_to(2800, 1e-6));

  const Json result = job.run(slow_network);
  const Json& figures = result["workload"];
  CHECK(result["ranks"] == 2);
  CHECK(result["verified"] == true);
  CHECK_FALSE(result.contains("warning"));
  CHECK(figures["format"] == "kineto");
  CHECK(figures["collectives"] == 1);
  CHECK(figures["collective_bytes"] == megabyte);
  CHECK(figures["straggler_rank"] == 1);
  for (const auto& [field, time] : std::map<std::string, double>{{"recorded_s", 2000},
                                                                 {"recorded_transfer_s", 200},
                                                                 {"recorded_waiting_s", 500},
                                                                 {"simulated_transfer_s", 1000},
                                                                 {"simulated_waiting_s", 500},
                                                                 {"wait_for_straggler_s", 500}})
    CHECK_MESSAGE(figures[field].get<double>() == close_to(time * 1e-6), field);
  CHECK(to_json(result_from_json(result)) == result);
}

TEST_CASE("a collective that overlaps computing costs only what is left of it") {
  const Job job(on_ranks(2, [](KinetoFile& file, int /*rank*/) {
    file.step(1, 0, 100);
    file.kernel(0, 0, 1000);
    file.event("user_annotation", "nccl:all_reduce", 8, 12);
    file.call("cudaStreamWaitEvent", 9, 9);
    file.nccl(10, 1000, 1100, KinetoFile::named("allreduce", megabyte));
    file.kernel(20, 1000, 1200);
    file.event("user_annotation", "nccl:all_reduce", 28, 32);
    file.call("cudaStreamWaitEvent", 29, 29);
    file.nccl(30, 1200, 1300, KinetoFile::named("allreduce", megabyte));
    file.kernel(40, 1200, 2500);
    file.call("cudaStreamWaitEvent", 50, 51);
    file.kernel(60, 2500, 2600);
  }));
  CHECK(job.microseconds(fast_network) == close_to(2600));
  CHECK(job.microseconds(slow_network) == close_to(1000 + 2 * 1000 + 100));
}

TEST_CASE("the host's gaps are kept, and the time for which it blocks is worked out again") {
  for (const std::string blocker :
       {"cudaDeviceSynchronize", "cudaStreamSynchronize", "hipEventSynchronize", "cudaMemcpyAsync"}) {
    CAPTURE(blocker);
    const Job job(on_ranks(2, [&](KinetoFile& file, int /*rank*/) {
      file.step(1, 0, 2000);
      file.nccl(100, 100, 300, KinetoFile::named("allreduce", megabyte));
      const int correlation = file.call(blocker, 110, 305);
      if (blocker == "cudaMemcpyAsync")
        file.event("gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 301, 303,
                   {{"stream", 7}, {"correlation", correlation}});
      file.kernel(1305, 1315, 1415);
    }));
    CHECK(job.microseconds(slow_network) == close_to(1415 - 200 + 1000));
    CHECK(job.microseconds(fast_network) == close_to(1415 - 200 + 10, 0.002));
  }
}

TEST_CASE("a step that its host bounds gains nothing") {
  const Job job(on_ranks(2, [](KinetoFile& file, int /*rank*/) {
    file.step(1, 0, 2000);
    file.nccl(100, 100, 300, KinetoFile::named("allreduce", megabyte));
    file.call("cudaStreamWaitEvent", 110, 111);
    file.kernel(900, 900, 950);
  }));
  CHECK(job.microseconds(fast_network) == close_to(950));
  CHECK(job.microseconds(slow_network) == close_to(100 + 1000 + 50));
}

TEST_CASE("cuda_sync records tell which event a stream waits for") {
  // The computation needs the first collective only, though both had ended.
  const Job job(on_ranks(2, [](KinetoFile& file, int /*rank*/) {
    file.step(1, 0, 2000);
    file.nccl(0, 0, 100, KinetoFile::named("allreduce", megabyte));
    const int record = file.call("cudaEventRecord", 5, 6);
    file.nccl(10, 100, 200, KinetoFile::named("allreduce", megabyte));
    file.event("cuda_sync", "Stream Wait Event", 20, 21,
               {{"correlation", file.call("cudaStreamWaitEvent", 20, 21)},
                {"stream", 7},
                {"wait_on_stream", 20},
                {"wait_on_cuda_event_record_corr_id", record}});
    file.kernel(500, 500, 5500);
  }));
  CHECK(job.microseconds(slow_network) == close_to(1000 + 5000));
}

TEST_CASE("a prefetched collective is found by when its user started") {
  const Job job(on_ranks(2, [](KinetoFile& file, int /*rank*/) {
    file.step(1, 0, 2000);
    file.nccl(0, 0, 500, KinetoFile::named("allreduce", megabyte));
    file.nccl(10, 500, 1000, KinetoFile::named("allreduce", megabyte));
    file.call("cudaStreamWaitEvent", 20, 21);
    file.kernel(30, 502, 5502);
  }));
  CHECK(job.microseconds(slow_network) == close_to(1000 + 2 + 5000));
}

TEST_CASE("the time is the mean over the steps that all ranks have") {
  std::vector<KinetoFile> files = on_ranks(2, [](KinetoFile& file, int rank) {
    blocking_step(file, rank, KinetoFile::named("allreduce", megabyte), 4, 0);
    blocking_step(file, rank, KinetoFile::named("allreduce", 3 * megabyte), 5, 2000);
    file.step(6, 4000, 4005);
  });
  const Json result = Job(files).run(slow_network);
  CHECK(result["time_s"].get<double>() == close_to((2800e-6 + 4800e-6) / 2));
  CHECK(result["workload"]["steps"] == 2);
  CHECK(result["workload"]["collectives"] == 1);
  CHECK(result["workload"]["collective_bytes"] == 2 * megabyte);

  blocking_step(files[0], 0, KinetoFile::named("allreduce", megabyte), 3, -2000);
  CHECK(Job(files).microseconds(slow_network) == close_to((2800 + 4800) / 2.0));
  CHECK_CONTAINS(Job(files).run(slow_network)["warning"], "not every rank recorded");
}

TEST_CASE("another host's clock is aligned by the ends of collectives, and a late entry stays late") {
  for (const bool by_base : {false, true}) {
    const Job job(on_ranks(2, [&](KinetoFile& file, int rank) {
      file.clock_offset = 1.7e15 * !by_base + rank * 40'000;
      if (by_base) file.document["baseTimeNanoseconds"] = 1'700'000'000'000'000'000 - rank * 40'000'000;
      file.step(1, 700 * rank, 2000);
      file.nccl(100 + 700 * rank, 100 + 700 * rank, 1000, KinetoFile::named("allreduce", megabyte));
    }));
    CHECK(job.run(slow_network)["workload"]["recorded_s"].get<double>() == close_to(1000e-6, 1e-6));
    CHECK(job.microseconds(slow_network) == close_to(800 + 1000, 1e-6));
  }
}

TEST_CASE("a call's kind and size are read in every dialect") {
  struct Case {
    std::string range;
    Json args;
    std::string collective;
    int64_t bytes;
  };
  const auto shapes = [](const Json& dims, const char* type) {
    return Json{{"Input Dims", Json::array({dims})}, {"Input type", Json::array({type})}};
  };
  Json gather = KinetoFile::named("allgather_into_tensor_coalesced", 4096);
  gather["In msg nelems"] = 256;
  for (const Case& one :
       std::vector<Case>{{"nccl:all_reduce", shapes({3, 8}, "c10::BFloat16"), "allreduce", 48},
                         {"nccl:_all_gather_base", shapes({100}, "long int"), "allgather", 3200},
                         {"nccl:_reduce_scatter_base", shapes({400}, "float"), "reduce-scatter", 1600},
                         {"nccl:broadcast", shapes(Json::array(), "double"), "broadcast", 8},
                         {"nccl:all_to_all", shapes({64}, "c10::Float8_e4m3fn"), "alltoall", 64},
                         {"nccl:barrier", Json::object(), "barrier", 0},
                         {"record_param_comms", gather, "allgather", 4096},
                         {"record_param_comms", KinetoFile::named("reduce", 64), "reduce", 64}}) {
    CAPTURE(one.range);
    const Json figures = Job(on_ranks(4, [&](KinetoFile& file, int /*rank*/) {
                           file.event("cpu_op", one.range, 0, 20, one.args);
                           file.nccl(10, 30, 50, Json::object());
                           file.event("gpu_user_annotation", one.range, 30, 50);
                         })).run(" platform=dgx-a100 engine=fast")["workload"];
    CHECK(figures["collectives"] == 1);
    CHECK(figures["collective_bytes"] == one.bytes);
    CHECK(figures["calls"][0]["collective"] == one.collective);
    if (one.bytes >= 1600)
      CHECK(figures["simulated_transfer_s"].get<double>() ==
            close_to(time_of(fmt::format("platform=dgx-a100 ranks=4 library=nccl collective={} size={}", one.collective,
                                         one.bytes)),
                     0.02));
  }
}

TEST_CASE("an uneven alltoall sends what its splits say") {
  const Job job(on_ranks(2, [](KinetoFile& file, int rank) {
    Json call = KinetoFile::named("all_to_allv", 4 * megabyte);
    call["In split size"] = rank == 0 ? "[1, 3]" : "[1, 1]";
    file.nccl(0, 0, 100, call);
  }));
  const Json traffic = job.run(slow_network)["traffic"];
  CHECK(traffic[0]["bytes"] == 3 * megabyte);
  CHECK(traffic[1]["bytes"] == 2 * megabyte);
}

TEST_CASE("groups run apart, however their ranks are given") {
  for (const std::string form : {"listed", "pg_config", "stride"}) {
    CAPTURE(form);
    const Job job(on_ranks(4, [&](KinetoFile& file, int rank) {
      const int first = rank % 2;
      Json call = KinetoFile::named("allreduce", (1 + first) * megabyte, fmt::format("[{}, {}]", first, first + 2));
      if (form != "listed") call["Process Group Ranks"] = "[0, ..., 3]";
      if (form == "stride") call.update({{"Group size", 2}, {"Global rank start", first}, {"Global rank stride", 2}});
      if (form == "pg_config")
        file.document["distributedInfo"]["pg_config"].push_back(
            {{"pg_name", call["Process Group Name"]}, {"ranks", {first, first + 2}}});
      file.nccl(0, 0, 100, call);
      file.kernel(10, 100, 3100 - 2500 * first, KinetoFile::nccl_stream);
    }));
    const Json ranks = job.run(slow_network)["per_rank"];
    CHECK(ranks[0]["finish_s"].get<double>() == close_to(4000e-6));
    CHECK(ranks[1]["finish_s"].get<double>() == close_to(2500e-6));
  }
}

TEST_CASE("a send waits for its receiver only if it did so in the recording") {
  for (const bool waited : {true, false}) {
    const Job job(on_ranks(2, [&](KinetoFile& file, int rank) {
      file.step(1, 0, 4000);
      Json call = KinetoFile::named(rank == 0 ? "send" : "recv", megabyte);
      call[rank == 0 ? "Dst Rank" : "Src Rank"] = 1 - rank;
      const double end = rank == 0 && !waited ? 50 : 3100;
      file.nccl(3000 * rank, 3000 * rank, end, call);
      if (rank == 0) file.kernel(10, end, end + 5000, KinetoFile::nccl_stream);
    }));
    CHECK(job.microseconds(slow_network) == close_to(waited ? 3000 + 1000 + 5000 : 1000 + 5000));
  }
}

TEST_CASE("waiting for missing ranks is kept or dropped, and the result says which") {
  KinetoFile file(0, 2);
  blocking_step(file, 0, KinetoFile::named("allreduce", megabyte), 1, 0, 0);
  blocking_step(file, 0, KinetoFile::named("allreduce", megabyte), 2, 1500, 600);
  const Job job({file});
  CHECK(job.microseconds(slow_network) == close_to(2300 + 600 / 2.0));
  CHECK(job.microseconds(slow_network + " missing_ranks=punctual") == close_to(2300));
  CHECK(job.microseconds(slow_network + " transfers=recorded") == close_to(1800));
  CHECK_CONTAINS(job.run("")["warning"], "1 of 2 ranks are missing from the trace (1). They are assumed to be as late");
  CHECK_CONTAINS(job.run(" missing_ranks=punctual")["warning"], "all waiting for them is dropped");
  CHECK(job.run("")["workload"]["straggler_rank"].is_null());
}

TEST_CASE("what cannot be simulated keeps its recorded time, and is reported") {
  const Json unsized = Job(blocking_steps({{"Collective name", "allreduce"}})).run(slow_network);
  CHECK(unsized["time_s"].get<double>() == close_to(2000e-6));
  CHECK(unsized["workload"]["collective_bytes"].is_null());
  CHECK(unsized["workload"]["unsimulated_s"].get<double>() == close_to(200e-6));
  CHECK(unsized["workload"]["straggler_rank"] == 1);
  CHECK_CONTAINS(unsized["warning"], "record_shapes=True");

  const Json unknown = Job(blocking_steps(Json::object())).run(slow_network);
  CHECK(unknown["time_s"].get<double>() == close_to(2000e-6));
  CHECK(unknown["workload"]["unsimulated_s"].get<double>() == close_to(700e-6));
  CHECK_CONTAINS(unknown["warning"], "kind or group is not recorded");
}

TEST_CASE("the order of events and keys, gzip and other files in the folder change nothing") {
  std::vector<KinetoFile> files = blocking_steps();
  const Json plain = Job(files).run(slow_network);
  std::mt19937 random(1);
  for (KinetoFile& file : files) {
    auto& events = file.document["traceEvents"].get_ref<Json::array_t&>();
    events.push_back({{"ph", "M"}, {"name", "process_name"}, {"args", {{"stream", "none"}}}});
    events.push_back({{"ph", "X"}, {"cat", "python_function"}, {"ts", "never"}});
    std::shuffle(events.begin(), events.end(), random);
    file.document = Json::parse(nlohmann::json(file.document).dump());  // sorts the keys
  }
  const Job job(files);
  job.folder.write("9.json", "\xEF\xBB\xBF" + files[0].text() + "\r\n");
  job.folder.write("._9.json", "junk");
  REQUIRE(run_shell("gzip " + job.folder.path("8.json")).status == 0);
  CHECK(job.run(slow_network) == plain);
  job.folder.write("config.json", R"({"layers": 2})");
  CHECK(job.run(slow_network)["time_s"] == plain["time_s"]);
  CHECK_CONTAINS(job.run(slow_network)["warning"], "config.json is left out");
}

TEST_CASE("ranks that do not fit together are named") {
  const auto refusal = [](const KinetoFile& second) { return Job({blocking_steps()[0], second}).refusal(); };
  const auto with = [](const Json& call, int number = 1, int ranks = 2) {
    KinetoFile file(1, ranks);
    blocking_step(file, 1, call, number);
    return file;
  };
  const Json same = KinetoFile::named("allreduce", megabyte);
  CHECK_CONTAINS(refusal(with(KinetoFile::named("allreduce", 8))),
                 "rank 1 has allreduce of 8 B (8.json, correlation 2 in ProfilerStep#1)");
  CHECK_CONTAINS(refusal(with(KinetoFile::named("broadcast", megabyte))), "rank 1 has broadcast");
  CHECK_CONTAINS(refusal(with(Json::object())), "rank 1 has no counterpart to rank 0's allreduce");
  CHECK_CONTAINS(refusal(with(same, 2)), "no ProfilerStep in common");
  CHECK_CONTAINS(refusal(with(same, 1, 4)), "of a job of 4 ranks");
  CHECK_CONTAINS(refusal(blocking_steps()[0]), "are both of rank 0");
  CHECK_CONTAINS(refusal(with(KinetoFile::named("allreduce", 8, "[0]"))), "lacks its own rank");
  CHECK_CONTAINS(refusal(with(KinetoFile::named("allreduce", 8, "[1, 2]"))), "names rank 2");
  CHECK_CONTAINS(refusal(KinetoFile(1, 2)), "no GPU events");
  CHECK_CONTAINS(refusal(KinetoFile(0, 1 << 20)), "1 to 131072 ranks");
  CHECK_CONTAINS(refusal(with(KinetoFile::named("allreduce", int64_t{1} << 50))), "may hold 0 B to 1 TiB");

  const Job job(blocking_steps());
  CHECK_CONTAINS(job.refusal(" ranks=4"), "is a trace of 2 ranks");
  CHECK_CONTAINS(job.refusal(" size=1MiB"), "'size' does not go with 'workload'");
  CHECK_CONTAINS(refusal_of("collective=allreduce ranks=2 size=8 transfers=recorded"), "it is for 'workload'");
  CHECK_CONTAINS(Job({}).refusal(), "holds no trace");
}

TEST_CASE("a file that is cut off anywhere, or is of another kind, is named") {
  const Folder folder;
  const auto refusal = [&](const std::string& text) {
    return refusal_of("workload=" + folder.write("cut.json", text));
  };
  const std::string whole = blocking_steps()[0].text();
  for (size_t length = 1; length < whole.size(); ++length) {
    CAPTURE(length);
    const std::string cause = refusal(whole.substr(0, length));
    CHECK_CONTAINS(cause, "cut.json:");
    CHECK_CONTAINS(cause, "cut off");
  }
  const std::string packed = run_shell("gzip -c " + folder.write("whole.json", whole)).out;
  CHECK_CONTAINS(refusal(packed.substr(0, packed.size() - 1)), "cut off");
  CHECK_CONTAINS(refusal(packed.substr(0, 40) + "damage" + packed.substr(46)), "damaged");
  CHECK_CONTAINS(refusal(whole + whole), "more follows");
  CHECK_CONTAINS(refusal(""), "empty");
  CHECK_CONTAINS(refusal("step,time"), "not JSON");
  CHECK_CONTAINS(refusal(R"({"schema": "1.0.1", "nodes": []})"), "An execution trace");
  CHECK_CONTAINS(refusal("{\"traceEvents\": [\n{\"ph\": \"X\",\n \"cat\" \"kernel\"}]}"),
                 "cut.json:3: the JSON is damaged");
  CHECK_CONTAINS(refusal("{\"traceEvents\": [\n{\"ph\": \"X\", \"cat\": \"kernel\"}]}"),
                 "cut.json:2: an event needs 'ts'");
}

TEST_CASE("a trace's schedule file takes as long as the trace") {
  const Job job(on_ranks(2, [](KinetoFile& file, int rank) {
    file.step(1, 0, 100);
    file.nccl(0, 0, 100, KinetoFile::named("allreduce", megabyte));
    // Only rank 0 has a lag between the two collectives.
    file.nccl(10, 100, 200, KinetoFile::named("allreduce", megabyte), KinetoFile::nccl_stream + rank);
  }));
  const std::string file = job.folder.path("trace.yaml");
  REQUIRE(run_cli("schedule workload=" + job.folder.path() + slow_network + " -o " + file).status == 0);
  CHECK_CONTAINS(read_file(file), "members_only: true");
  CHECK(time_of("schedule=" + file + slow_network) == close_to(job.microseconds(slow_network) * 1e-6));
}

}  // namespace kineto_test
