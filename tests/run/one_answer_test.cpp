// However a question is put, it has one answer. Seeded draws cover every platform under every library.
#include <fmt/core.h>

#include <regex>

#include "core/files.hpp"
#include "core/random.hpp"
#include "run/critical_path.hpp"
#include "schedule/formats/yaml_writer.hpp"
#include "schedule/limits.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// A call that applies on its platform.
struct Question {
  std::string job;  ///< platform, ranks and arrival
  std::string library;
  std::string call;  ///< as the keys of a step

  std::string alone() const { return fmt::format("{} library={} cases=[{}]", job, library, call); }
  std::string as_program(const std::string& steps) const {
    return fmt::format("{} library={} steps=[{}]", job, library, steps);
  }
};

// A large vector in small segments would take minutes to write out and read back.
bool is_small(const std::string& arguments) {
  const ScheduleUseScope limit({.most_operations = 30'000});
  return error_of([&] { prepare(request_of(arguments)); }).empty();
}

std::vector<Question> questions(int nodes, int most_per_node, const std::string& more) {
  std::vector<Question> all;
  uint64_t draws = 0;
  const auto below = [&](size_t bound) { return mix(nodes, draws++) % bound; };
  for (const std::string& platform : builtin_names("platform"))
    for (const Library library : all_values<Library>()) {
      std::vector<const Algorithm*> algorithms;
      for (const Algorithm& algorithm : registry())
        if (algorithm.belongs_to(library) && algorithm.collective != Collective::summa)
          algorithms.push_back(&algorithm);
      const size_t per_node = 1 + below(std::min(most_per_node, load_platform(platform)->node.devices));
      for (bool applies = false; !applies;) {
        const Algorithm& algorithm = *algorithms[below(algorithms.size())];
        const Question question{
            fmt::format("platform={} nodes={} ranks_per_node={} {}", platform, nodes, per_node, more), name_of(library),
            fmt::format("{{collective: {}, algorithm: {}, size: {}}}", name_of(algorithm.collective), algorithm.name,
                        (int64_t{96} + below(3)) << below(25))};
        applies = is_small(question.alone()) && refusal_of(question.alone()).empty();
        if (applies) all.push_back(question);
      }
    }
  return all;
}

const std::vector<Question>& shared_questions() {
  static const std::vector<Question> all = questions(3, 4, "arrival.jitter=3us engine=fast");
  return all;
}

std::string written(const std::string& arguments) {
  return schedule_yaml(prepare(request_of(arguments)).work->schedule);
}

void check_read_back(const std::string& job, const std::string& arguments,
                     const std::function<std::string(std::string)>& change) {
  const Folder folder;
  const Json first = result_of(arguments);
  const Json again = result_of(job + " schedule=" + folder.write("s.yaml", change(written(arguments))));
  INFO(arguments);
  CHECK(again["verified"] == true);
  CHECK(again["time_s"] == close_to(first["time_s"]));
  CHECK(again["traffic"] == first["traffic"]);
}

std::string unchanged(std::string text) { return text; }

// Where the waits are listed, every operation gets a round and a phase of its own.
std::string relabelled(std::string text) {
  text = std::regex_replace(text, std::regex("phase: [^\n]*"), "phase: other");
  if (text.find("order: listed") == text.npos) return text;
  return std::regex_replace(text, std::regex("\\}\n      - \\{"), "}\n  - operations:\n      - {");
}

}  // namespace

TEST_CASE("an alltoall's stream is read back from its file") {
  const std::string job = "platform=dgx-h100 platform.fabric.nodes_per_leaf=2 nodes=5 engine=fast";
  check_read_back(job, job + " collective=alltoall algorithm=nccl-p2p algorithm.channels=16 size=1MiB",
                  [](const std::string& text) {
                    CHECK_CONTAINS(text, "exchange: true");
                    return text;
                  });
}

TEST_CASE("a call takes one time alone and as a program's only step") {
  for (const Question& question : shared_questions())
    CHECK_MESSAGE(time_of(question.as_program(question.call)) == time_of(question.alone()), question.alone());
}

TEST_CASE("a loop takes as long as its steps written out, and as that many iterations") {
  for (const Question& question : shared_questions()) {
    INFO(question.alone());
    const std::string body = "{compute: 5us}, " + question.call;
    CHECK(time_of(question.as_program("{repeat: 6, steps: [" + body + "]}")) ==
          close_to(time_of(question.as_program(join(std::vector(6, body), ", "))), 1e-7));
    CHECK(time_of(question.as_program("{repeat: 2, steps: [" + question.call + "]}")) ==
          close_to(2 * time_of(question.alone() + " iterations=2")));
  }
}

TEST_CASE("a schedule and its file take one time, however the file is labelled") {
  for (const Question& question : shared_questions()) {
    check_read_back(question.job, question.alone(), unchanged);
    check_read_back(question.job, question.alone(), relabelled);
  }
}

TEST_CASE("so do a program and its file") {
  for (size_t i = 0; i < shared_questions().size(); i += 3) {
    const Question& question = shared_questions()[i];
    check_read_back(question.job,
                    question.as_program("{compute: 1us, name: 'a: [b]'}, {repeat: 3, steps: [" + question.call +
                                        ", {collective: barrier, library: mpich, group: node, after: []}]}"),
                    unchanged);
  }
}

TEST_CASE("so do NCCL's streams and their files, at any size, and uneven alltoalls") {
  const std::string job = "platform=dgx-h100 nodes=4 engine=fast";
  for (const char* size : {"8", "1000004", "1GiB", "64GiB"})
    for (const char* call : {"allreduce algorithm=nccl-ring", "allreduce algorithm=nccl-tree",
                             "reduce-scatter library=nccl", "allgather library=nccl algorithm=hierarchical"})
      check_read_back(job, fmt::format("{} size={} collective={}", job, size, call), unchanged);
  check_read_back(job, job + " collective=alltoall library=nccl size=1MiB alltoall.skew=1", unchanged);
}

TEST_CASE("where no link is shared, the engines give one time") {
  std::vector<Question> all = questions(2, 1, "");
  all.push_back({"platform=archer2 nodes=2 ranks_per_node=1", "mpich",
                 "{collective: broadcast, algorithm: scatter-ring, size: 8KiB}"});
  for (const Question& question : all)
    CHECK_MESSAGE(
        time_of(question.alone() + " engine=simgrid") == close_to(time_of(question.alone() + " engine=fast"), 1e-6),
        question.alone());
}

TEST_CASE("work that reaches a lane at one moment takes it in the order of the rank's operations") {
  // Ranks 1 and 2 each free one of rank 0's sends after 1 ms. A send takes its lane for 100 us, and arrives 2 us later.
  const Folder folder;
  for (const std::string first_freed_by : {"1", "2"}) {
    const std::string text = fmt::format(
        "collective: custom\nranks: 3\norder: listed\nrounds:\n- operations:\n"
        "  - {{id: 1, do: compute, from: 1, duration: 1ms}}\n  - {{id: 2, do: compute, from: 2, duration: 1ms}}\n"
        "  - {{from: 0, to: 1, after: [{}]}}\n  - {{from: 0, to: 2, after: [{}]}}\n",
        first_freed_by, first_freed_by == "1" ? 2 : 1);
    for (const std::string engine : {"fast", "simgrid"}) {
      const Json result = result_of("platform.software.mpi.send_overhead=100us engine=" + engine +
                                    " schedule=" + folder.write("s.yaml", text));
      CHECK(result["per_rank"][1]["finish_s"] == close_to(1102e-6));
      CHECK(result["per_rank"][2]["finish_s"] == close_to(1202e-6));
    }
  }
}

TEST_CASE("the critical path of a loop is as long as the loop") {
  const Request request = request_of(
      "platform=cpu-infiniband nodes=4 arrival.jitter=9us steps=[{repeat: 3, steps: [{name: a, compute: 7us, group: "
      "[0, 1]}, "
      "{collective: allreduce, size: 1MB}, {compute: 1ms, after: a}]}, {collective: barrier}]");
  const Result traced = simulate(request, {.trace = true}).require_done();
  Seconds computing;
  Seconds whole;
  for (const PathSegment& segment : critical_path(traced.run->seen())) {
    whole += segment.length();
    if (segment.term == Term::computation) computing += segment.length();
  }
  CHECK(whole.value() == close_to(simulate(request).time->value()));
  CHECK(computing.value() == close_to(3 * 1007e-6));
}
