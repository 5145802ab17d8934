#include <fmt/core.h>

#include <filesystem>

#include "algorithms/registry.hpp"
#include "core/files.hpp"
#include "run/simulate.hpp"
#include "schedule/formats/file.hpp"
#include "schedule/formats/yaml_writer.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  const size_t at = text.find(old_part);
  REQUIRE(at != text.npos);
  return text.replace(at, old_part.size(), new_part);
}

// The argument that replays this text.
std::string saved(const std::string& name, const std::string& text) {
  static const Folder folder;
  return "schedule=" + folder.write(name, text) + " ";
}

// The sum goes from GPU 0 through 1 to 2, and comes back the same way.
const std::string line_xml =
    R"(<algo name="line" coll="allreduce" ngpus="3" nchunksperloop="2" inplace="1" maxBytes="65536">
  <gpu id="0" i_chunks="2" o_chunks="0" s_chunks="0">
    <tb id="0" send="1" recv="1" chan="0">
      <step s="0" type="s" srcbuf="i" srcoff="0" cnt="2"/>
      <step s="1" type="r" dstbuf="i" dstoff="0" cnt="2"/>
    </tb>
  </gpu>
  <gpu id="1" i_chunks="2" o_chunks="0" s_chunks="0">
    <tb id="0" send="2" recv="0" chan="0">
      <step s="0" type="rrs" srcbuf="i" srcoff="0" cnt="2" hasdep="1"/>
    </tb>
    <tb id="1" send="0" recv="2" chan="0">
      <step s="0" type="rcs" dstbuf="i" dstoff="0" cnt="2" depid="0" deps="0"/>
    </tb>
  </gpu>
  <gpu id="2" i_chunks="2" o_chunks="0" s_chunks="0">
    <tb id="0" send="1" recv="1" chan="0">
      <step s="0" type="rrcs" srcbuf="i" srcoff="0" dstbuf="i" dstoff="0" cnt="2"/>
    </tb>
  </gpu>
</algo>
)";

std::string goal(const std::string& first, const std::string& second) {
  return saved("s.goal", fmt::format("num_ranks 2\nrank 0 {{\n{}\n}}\nrank 1 {{\n{}\n}}\n", first, second));
}

// An allgather in which each of two GPUs sends all its chunks, in `steps` steps, before it receives any.
std::string sends_first(const std::string& protocol, int steps, int chunks_a_step) {
  const int own = steps * chunks_a_step;
  std::string text =
      fmt::format("<algo proto='{}' coll='allgather' ngpus='2' nchunksperloop='{}' inplace='1'>\n", protocol, 2 * own);
  for (const int gpu : {0, 1}) {
    text +=
        fmt::format("<gpu id='{0}' o_chunks='{1}'><tb id='0' send='{2}' recv='{2}' chan='0'>\n", gpu, 2 * own, 1 - gpu);
    for (int step = 0; step < 2 * steps; ++step)
      text +=
          fmt::format("<step s='{0}' type='{1}' srcbuf='o' srcoff='{2}' dstbuf='o' dstoff='{2}' cnt='{3}'/>\n", step,
                      step < steps ? "s" : "r", (gpu * own + step * chunks_a_step) % (2 * own), chunks_a_step);
    text += "</tb></gpu>\n";
  }
  return saved("first.xml", text + "</algo>");
}

void check_round_trip(const std::vector<std::string>& assignments, const std::string& platform) {
  Request request = requests_in({.assignments = assignments}).at(0);
  request.engine = EngineKind::fast;
  const Result first = simulate(request, {.keep = true}).require_done();
  const Json again = result_of(saved("s.yaml", schedule_yaml(first.run->work->schedule)) + platform + " engine=fast");
  CHECK(again["time_s"] == first.time->value());
  CHECK(again["verified"] == *first.verified);
}

}  // namespace

TEST_CASE("an MSCCL file implies its collective, ranks, library and buffers, and scales by whole chunks") {
  const Json result = result_of(saved("line.xml", line_xml) + "size=25002B");
  CHECK(result["collective"] == "allreduce");
  CHECK(result["ranks"] == 3);
  CHECK(result["library"] == "nccl");
  CHECK(result["verified"] == true);
  CHECK(result["size_bytes"] == 25000);
  CHECK(result["time_s"] == close_to(4 * (2e-6 + 1e-6)));
  CHECK_FALSE(result.contains("warning"));
  const std::string with_flags = replaced(line_xml, "inplace", R"(proto="LL" inplace)");
  CHECK(time_of(saved("line.xml", with_flags) + "size=25kB") == close_to(4 * (2e-6 + 2e-6)));
  CHECK_CONTAINS(result_of(saved("line.xml", line_xml) + "size=1MiB")["warning"], "to 65536");
  CHECK_CONTAINS(refusal_of(saved("line.xml", line_xml) + "ranks=4"), "is for 3 ranks");
  CHECK_CONTAINS(refusal_of(saved("line.xml", line_xml) + "size=2B"), "needs a size of");
}

TEST_CASE("a fault in an MSCCL file is named by GPU, thread block and step") {
  for (const auto& row : std::vector<std::array<std::string, 3>>{
           {R"("rrcs")", R"("rcs")",
            "overwritten by the message from GPU 1, thread block 0, step 0 (line 10) to GPU 2"},
           {R"(srcoff="0" cnt="2" has)", R"(srcoff="1" cnt="2" has)",
            "GPU 1, thread block 0, step 0 (line 10) reaches out"},
           {R"(dstoff="0" cnt="2"/>)", R"(dstoff="0" cnt="1"/>)", "GPU 0, thread block 0, step 1 (line 5) receives 1"},
           {R"(type="r" )", R"(type="nop" )",
            "GPU 1, thread block 1, step 0 (line 13) sends a message that is never received\n  GPU 1, thread block 1 "
            "sends 1 on that channel, and GPU 0, thread block 0 receives 0"},
           {R"( hasdep="1")", "", "waits forever for GPU 1, thread block 0, step 0"},
           {R"(deps="0")", R"(deps="7")", "step 7, which does not exist"},
           {R"(send="2")", R"(send="-1")", "GPU 1, thread block 0, step 0 (line 10) needs another GPU"},
           {R"("rrs")", R"("rss")", "line.xml:10: unknown step type 'rss'"},
           {R"( chan="0")", "", "line.xml:3: <tb> needs 'chan'"},
           {R"(ngpus="3")", R"(ngpus="4")", "line.xml:1: 'ngpus' is 4, but there are 3"},
           {"</tb>", "</bt>", "line.xml:6: not valid XML"}})
    CHECK_CONTAINS(refusal_of(saved("line.xml", replaced(line_xml, row[0], row[1]))), row[2]);
}

TEST_CASE("an MSCCL send blocks on a full FIFO, by its protocol, its pieces and the size") {
  struct Case {
    std::string protocol;
    int steps;
    int chunks_a_step;
    int chunk_bytes;
    bool hangs;
  };
  for (const Case& row : std::vector<Case>{{"Simple", 2, 1, 4, false},
                                           {"Simple", 3, 1, 4, true},
                                           {"Simple", 2, 1, 64 << 20, false},
                                           {"Simple", 1, 4, 1 << 20, false},
                                           {"Simple", 1, 4, (1 << 20) + 4, true},
                                           {"Simple", 1, 3, 64 << 20, true},
                                           {"LL", 8, 1, 4, false},
                                           {"LL", 9, 1, 4, true},
                                           {"LL", 8, 2, 16 << 10, false},
                                           {"LL", 8, 2, (16 << 10) + 4, true},
                                           {"LL128", 8, 2, 288'000, false},
                                           {"LL128", 8, 2, 288'004, true}}) {
    const std::string size = fmt::format("size={}", int64_t{2} * row.steps * row.chunks_a_step * row.chunk_bytes);
    const std::string refusal = refusal_of(sends_first(row.protocol, row.steps, row.chunks_a_step) + size);
    INFO(row.protocol, " ", row.steps, " x ", row.chunks_a_step, " ", size, ": ", refusal);
    CHECK((row.hangs ? refusal.find("deadlock, on a full FIFO") != refusal.npos : refusal.empty()));
  }
  CHECK_CONTAINS(result_of(sends_first("Simple", 1, 3))["warning"], "larger sizes, at which it deadlocks");
  const Output output = run_cli("check " + sends_first("Simple", 3, 1));
  CHECK(output.status == 1);
  CHECK_CONTAINS(output.err, "GPU 0, thread block 0, step 2 (line 5) waits for room in its FIFO to\n  GPU 1, ");
}

TEST_CASE("RCCL's MSCCL files verify and replay, and fail with one step changed") {
  if (!shared_available()) return;
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(shared_path("schedules"))) {
    if (entry.path().extension() != ".xml") continue;
    INFO(entry.path().string());
    ++files;
    const Json result = result_of("platform=dgx-h100 size=3MiB engine=fast schedule=" + entry.path().string());
    CHECK(result["verified"] == true);
    CHECK(result["bytes_sent"] ==
          (result["collective"] == "allreduce" ? 2 : 1) * (result["ranks"].get<int>() - 1) * (3 << 20));
    const ScheduleFile file = read_schedule_file(entry.path(), {});
    for (const Bytes size : {std::max(file.least, 1_KiB), file.most.value_or(16_GiB)}) {
      Call call = file.schedule.call;
      call.count = size / call.element / blocks_in_size(call.collective, call.ranks);
      CHECK(error_of([&] { file.check_runtime(call); }) == "");
    }
    // The first step that adds, or else the first that copies, now reads the chunk beside its own.
    std::string changed = read_file(entry.path());
    const size_t adds = std::min(changed.find("\"rrs\""), changed.find("\"re\""));
    const size_t step = adds != changed.npos ? adds : changed.find("\"cpy\"");
    changed[changed.find("\" dstbuf", step) - 1] ^= 1;
    const std::string before = changed.substr(0, step);
    const std::string fault = refusal_of(saved("changed.xml", changed));
    CHECK_CONTAINS(fault, "GPU 0, thread block 0, step ");
    CHECK_CONTAINS(fault, fmt::format("(line {})", std::ranges::count(before, '\n') + 1));
  }
  CHECK(files == 5);
}

TEST_CASE("a GOAL file is timed by its dependencies, and says that its data flow was not verified") {
  const Json result = result_of(goal("b: send 25000b to 1 tag 3 // after a\na: calc 1000\nb requires a",
                                     "/* any */ r: recv 25000b from -1 tag -1\nc:calc 500\nc requires r"));
  CHECK(result["time_s"] == close_to(1e-6 + 2e-6 + 1e-6 + 0.5e-6));
  CHECK(result["verified"] == false);
  CHECK(result["busbw_GBps"].is_null());
  CHECK_CONTAINS(result["warning"], "data flow was not verified");

  const std::string two = "a: calc 1000\nb: calc 3000";
  CHECK(time_of(goal(two, "")) == close_to(4e-6));
  CHECK(time_of(goal(two + " cpu 1", "")) == close_to(3e-6));
  CHECK(time_of(goal(two + " cpu 1\nb irequires a", "")) == close_to(3e-6));
  CHECK(time_of(goal(two + " cpu 1\nb requires a", "")) == close_to(4e-6));
}

TEST_CASE("GOAL messages with one tag match in the order in which they are sent, not written") {
  CHECK(result_of(goal("late: send 100b to 1\nearly: send 8b to 1\nlate requires early",
                       "a: recv 8b from 0\nb: recv 100b from 0\nb requires a"))["messages"] == 2);
}

TEST_CASE("GOAL is read as trace generators write it") {
  // These tags agree in their low 32 bits.
  CHECK(result_of(goal("send 100b to 1 tag 4294967303\nsend 8b to 1 tag 7",
                       "recv 8b from 0 tag 7\nrecv 100b from 0 tag 4294967303"))["messages"] == 2);
  CHECK_CONTAINS(refusal_of(goal("send 8b to 1 tag 7", "recv 8b from 0 tag 18000000000000000007")),
                 "tag 18000000000000000007");
  CHECK(time_of(goal("calc 1000 cpu 1\ncalc 1000 cpu 257\ncalc 1000 cpu 99999999999", "")) == close_to(1e-6));
  CHECK(time_of(goal("calc 1000 cpu 70000\ncalc 1000 cpu 70000", "")) == close_to(2e-6));
  for (const char* sender : {"a: calc 1000\nb: send 25000b to 1 tag 3 cpu 1nic 0\nb requires a",
                             "a:calc1000\nb:send25000bto1tag3cpu1nic256\nbrequiresa",
                             "a : calc 1000\nb : send 25000 b to 1 tag3 cpu1\nb requiresa"})
    CHECK(time_of(goal(sender, "recv25000bfrom-1tag-1")) == close_to(4e-6));
  CHECK(time_of(saved("s.goal", "num_ranks1\nrank0{calc5}")) == close_to(5e-9));

  const Json unreceived = result_of(goal("send 25000b to 1\nsend 100000b to 1", ""));
  CHECK(unreceived["bytes_sent"] == 125000);
  CHECK_CONTAINS(unreceived["warning"], "rank 0's send (line 3) has no matching recv");
  CHECK_CONTAINS(refusal_of(goal("a: send 100000b to 1\nb: calc 1\nb requires a", "")), "never completes");
}

TEST_CASE("a deadlock names its cycle at once, and the exit status is 1") {
  const auto send_first = [](int bytes) {
    const std::string rank = "s: send {0}b to {1}\nr: recv {0}b from {1}\nr requires s";
    return goal(fmt::format(fmt::runtime(rank), bytes, 1), fmt::format(fmt::runtime(rank), bytes, 0));
  };
  CHECK(run_cli("run " + send_first(65535)).status == 0);
  const Output output = run_cli("run " + send_first(65536));
  CHECK(output.status == 1);
  CHECK_CONTAINS(output.err, "deadlock");
  CHECK_CONTAINS(output.err, "from rank 0's send 's' (line 3) to rank 1's recv 'r' (line 9) (0 to 1) waits for");
  CHECK_CONTAINS(output.err, "from rank 1's send 's' (line 8) to rank 0's recv 'r' (line 4) (1 to 0) waits for");
  CHECK(run_cli("run --no-check " + send_first(65536)).status == 1);

  CHECK_CONTAINS(refusal_of(goal("a: calc 1\nb: calc 1\na requires b\nb requires a", "")), "deadlock");
  const std::string cycle = replaced(replaced(line_xml, R"(hasdep="1")", R"(hasdep="1" depid="1" deps="0")"),
                                     R"(depid="0")", R"(hasdep="1" depid="0")");
  CHECK_CONTAINS(refusal_of(saved("line.xml", cycle)), "deadlock, in a cycle of dependencies:\n  the message from GPU");
}

TEST_CASE("a fault in a GOAL file is named with its line") {
  for (const auto& row : std::vector<std::array<std::string, 3>>{
           {"send 100b to 1", "recv 8b from 0",
            "rank 0's send (line 3) has 100 bytes, but rank 1's recv (line 6) has room for 8"},
           {"send 8b to 1 tag 1", "recv 8b from 0", "rank 0's send (line 3) has no matching recv on rank 1 with tag 1"},
           {"send 8b to 2", "", "s.goal:3: expected a rank from 0 to 1, but found '2'"},
           {"send 8kb to 1", "", "s.goal:3: expected a size"},
           {"a: calc 1\na: calc 1", "", "s.goal:4: label 'a' is repeated"},
           {"a: calc 1", "b: calc 1\nb requires a", "s.goal:7: expected a label of rank 1, but found 'a'"},
           {"calc\u00a01", "", "s.goal:3: this line has a no-break space"},
           {"/* calc 1", "", "s.goal:3: this comment never ends"}})
    CHECK_CONTAINS(refusal_of(goal(row[0], row[1])), row[2]);
  CHECK_CONTAINS(refusal_of(saved("s.goal", "num_ranks 2\nrank 0 {}")), "expected the block of rank 1");
  CHECK_CONTAINS(refusal_of(goal("", "") + "size=1MiB"), "are fixed");
}

TEST_CASE("written and read again, every schedule takes the same time") {
  const std::string platform = "platform=dgx-h100";
  int written = 0;
  for (const Algorithm& algorithm : registry()) {
    INFO(algorithm.name, " ", name_of(algorithm.collective));
    std::vector<std::string> keys{platform, "collective=" + name_of(algorithm.collective),
                                  "algorithm=" + algorithm.name};
    if (algorithm.collective == Collective::summa)
      keys.insert(keys.end(), {"ranks=5", "summa={tiles: 3x3x6, density: 0.7, owners: random}", "seed=4"});
    else
      keys.insert(keys.end(), {"ranks=4", "count=515", "root=1"});
    try {
      check_round_trip(keys, platform);
      ++written;
    } catch (const NotApplicable&) {
      continue;
    }
  }
  CHECK(written > 30);
  for (const std::string& file :
       {saved("line.xml", line_xml), goal("a: calc 7\nb: send 9b to 1\nb irequires a", "recv 9b from 0")})
    check_round_trip({platform, file}, platform);
  check_round_trip({platform, "ranks=4", "size=1K", "steps=[{compute: 3us, group: [1]}, {collective: allreduce}]"},
                   platform);
}

TEST_CASE("a student prints a schedule, writes it, edits it and learns of the slip") {
  const Folder folder;
  const std::string ring = "schedule collective=allreduce algorithm=ring ranks=3 count=6";
  CHECK_CONTAINS(run_cli(ring).out, "2  reduce-scatter     0   1   8 B  output[0, 2) += output[0, 2)");
  CHECK(run_cli(ring + " 'root=[0, 1]'").status == 2);
  REQUIRE(run_cli(ring + " -o " + folder.path("ring.yaml")).status == 0);
  const std::string text = read_file(folder.path("ring.yaml"));
  CHECK(text.starts_with("format: 1\n"));
  CHECK_CONTAINS(refusal_of(folder.path("ring.yaml")), "this is a schedule, not a scenario");
  CHECK(text.find("after") == text.npos);
  CHECK(time_of(saved("ring.yaml", text) + "size=75kB dtype=int8") == close_to(4 * (2e-6 + 1e-6)));

  const std::string first = "{do: reduce, from: 0, to: 1, source: output 0:2}";
  for (const auto& row : std::map<std::string, std::string>{
           {"{do: copy, from: 0, to: 1, source: output 0:2}", "rank 1's data is missing"},
           {"{do: wait, from: 0}", "ring.yaml: rank "},
           {"{do: reduce, from: 0, to: 1, source: output 5:7}", "the operation on line 17 reaches out of bounds"},
           {"{do: reduce, from: 0, to: 3, source: output 0:2}",
            "ring.yaml:17:35: 'to' needs a whole number from 0 to 2"},
           {"{do: reduce, from: 0, to: 1, source: output 0-2}", "such as 'output 0:4'"},
           {"{do: reduce, from: 0, to: 1, source: output 0:2, target: output 0:3}", "must have one length"},
           {"{do: multicast, from: 0, source: output 0:2}", "'group' goes with multicast"},
           {"{do: wait, from: 0, after: [x]}", "no operation has the id 'x'"}})
    CHECK_CONTAINS(refusal_of(saved("ring.yaml", replaced(text, first, row.first))), row.second);
}

TEST_CASE("each common slip in a hand-written schedule is named with its line and what to write") {
  const std::string text = R"(collective: reduce
ranks: 2
count: 6
scratch: 6
rounds:
  - operations:
      - {do: copy, from: 1, to: 0, source: input 0:6, target: scratch 0:6}  # into scratch[0, 6)
  - operations:
      - {do: reduce, from: 0, source: scratch 0:6, addend: input 0:6, target: output 0:6}
)";
  CHECK(result_of(saved("s.yaml", text))["verified"] == true);
  for (const auto& row : std::vector<std::array<std::string, 4>>{
           {"to: 0, source: input 0:6, target: scratch 0:6", "source: input 0:6", "s.yaml:7:", "add 'to: RANK'"},
           {", target: scratch 0:6", "", "s.yaml:7:", "such as 'target: output 0:6'"},
           {"source: input 0:6, ", "", "s.yaml:7:", "needs a 'source'"},
           {"scratch: 6", "", "s.yaml:7:", "write 'scratch: 6'"},
           {"source: scratch 0:6", "source: scratch 2:8", "s.yaml:9:", "write 'scratch: 8'"},
           {"from: 1", "rank: 1", "s.yaml:7:", "write 'from'"},
           {"from: 1", "from: 1, duration: 1us", "s.yaml:7:", "go with 'do: compute'"},
           {"output 0:6", "output :6", "s.yaml:9:", "such as 'output 0:4'"},
           {"do: copy", "do: send", "s.yaml:7:", "write 'do: copy' with 'from' and 'to'"},
           {"do: reduce, ", "", "s.yaml:9:", "write 'do: reduce'"},
           {"output 0:6", "output[0, 6)", "s.yaml:9:", "write this range as 'output 0:6'"},
           {"output 0:6", "output[0:6]", "s.yaml:9:", "write this range as 'output 0:6'"},
           {"output 0:6", "'output [0:6]'", "s.yaml:9:", "such as 'output 0:4'"},
           {"output 0:6", "output 0:5", "s.yaml:9:", "'scratch 0:6' and 'output 0:5' must have one length"},
           {"  - operations:\n    ", "\n", "s.yaml:7:", "where a round belongs"}}) {
    const std::string refusal = refusal_of(saved("s.yaml", replaced(text, row[0], row[1])));
    CHECK_CONTAINS(refusal, row[2]);
    CHECK_CONTAINS(refusal, row[3]);
  }
}
