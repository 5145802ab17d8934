#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "sweep/journal.hpp"
#include "sweep/workers.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string sweep = "run collective=allreduce 'algorithm=[ring,rabenseifner]' 'ranks=[2,3,8]' 'count=[1,999]' ";
// Two quick points, and between them one that keeps SimGrid busy for minutes.
const std::string stuck = "run collective=alltoall algorithm=linear size=1MiB engine=simgrid 'ranks=[2,512,3]' ";

// Runs a script in the folder, with `collsim` on the path.
Output in(const Folder& folder, const std::string& script) {
  const std::string tools = std::filesystem::path(binary()).parent_path();
  return run_shell(fmt::format("cd '{}' && PATH='{}':$PATH && {}", folder.path(), tools, script));
}

std::string refusal(const Folder& folder, const std::string& script) {
  const Output output = in(folder, script);
  CHECK_MESSAGE(output.status == 2, script);
  return output.err;
}

// Starts the stuck sweep as $run, and waits until its quick points are in the journal.
const std::string start_stuck =
    "{ env --default-signal=INT collsim " + stuck + "-j 2 -o out.json & } && run=$! && for i in $(seq 3000); do " +
    "[ \"$(grep -c '^.[02],.*]$' out.json.journal)\" = 2 ] && break; sleep 0.02; done 2>/dev/null; ";

}  // namespace

TEST_CASE("the output is the same whatever -j is") {
  for (const char* format : {"table", "csv", "json --detail"}) {
    const Output serial = run_cli(sweep + "-j 1 --format " + format);
    CHECK(serial.status == 0);
    CHECK(serial.err.empty());
    CHECK(run_cli(sweep + "-j 5 --format " + format).out == serial.out);
  }
  CHECK(Json::parse(run_cli(sweep + "--format json --detail").out)["results"] ==
        results_of("collective=allreduce algorithm=[ring,rabenseifner] ranks=[2,3,8] count=[1,999]"));
  CHECK(run_cli(sweep + "-j 0").status == 2);
}

TEST_CASE("a killed point is a row with its reason, and the rest go on") {
  const Folder folder;
  const Output output = in(folder, start_stuck + "kill -9 $(cat /proc/$run/task/$run/children); wait $run");
  CHECK(output.status == 3);
  const Json results = Json::parse(read_file(folder.path("out.json")))["results"];
  CHECK(results[0].contains("time_s"));
  CHECK_CONTAINS(results[1].value("error", ""), "signal");
  CHECK(results[2].contains("time_s"));
}

TEST_CASE("finished points survive a kill") {
  const Folder folder;
  in(folder, start_stuck + "kill -9 $run; wait $run");
  CHECK(in(folder, "grep -c time_s out.json.journal").out == "2\n");
  CHECK(!std::filesystem::exists(folder.path("out.json")));
}

TEST_CASE("while a sweep runs, no command may write its files") {
  const Folder folder;
  REQUIRE(in(folder, "collsim " + sweep + "--shard 1/1 -o shard.json && ln -s . here").status == 0);
  const std::string point = "collsim run collective=barrier ranks=2 ";
  const std::vector<std::string> rivals{"collsim " + sweep + "-o out.json",
                                        "collsim " + sweep + "-o here/out.json --resume",
                                        "collsim " + sweep + "--shard 1/2 -o out.json",
                                        point + "-o out.json",
                                        point + "-o out.json.journal",
                                        point + "--trace out.json",
                                        "collsim merge shard.json -o out.json",
                                        "collsim tune collective=allreduce ranks=2 'size=[8,16]' -o out.json",
                                        "collsim schema scenario -o out.json"};
  std::string script = start_stuck;
  for (const std::string& rival : rivals) script += rival + " 2>>errors; printf $?; ";
  const Output output = in(folder, script + point + "-o other.json; printf $?; kill -9 $run; wait $run");
  CHECK(output.out == std::string(rivals.size(), '2') + "0");
  CHECK(in(folder, "grep -c 'another collsim is writing' errors").out == fmt::format("{}\n", rivals.size()));
  CHECK(in(folder, "grep -c time_s out.json.journal").out == "2\n");
  // The killed run's locks block nobody.
  CHECK(in(folder, point + "-o out.json").status == 0);
}

TEST_CASE("an interrupted sweep names --resume, and without it no sweep wipes the journal") {
  for (const auto& [name, number] : {std::pair("INT", SIGINT), std::pair("TERM", SIGTERM)}) {
    const Folder folder;
    const Output output = in(folder, fmt::format("{}kill -{} $run; wait $run", start_stuck, name));
    CHECK(output.status == 128 + number);
    CHECK_CONTAINS(output.err, "repeat the command with --resume");
    CHECK(in(folder, "ls -A").out == "out.json.journal\n");
    const std::string journal = read_file(folder.path("out.json.journal"));
    CHECK_CONTAINS(refusal(folder, "collsim " + stuck + "-o out.json"), "2 of its 3 points here; add --resume");
    CHECK_CONTAINS(refusal(folder, "collsim " + sweep + "-o out.json"), "of another sweep");
    CHECK(read_file(folder.path("out.json.journal")) == journal);
  }
}

TEST_CASE("a journal whose results have been written is begun anew, but no other file of its name") {
  const Folder folder;
  const std::string run = "collsim " + sweep + "-o out.csv ";
  CHECK(in(folder, run + "--resume && " + run + "seed=1 && ls -A").out == "out.csv\n");
  CHECK_CONTAINS(refusal(folder, "echo mine >out.csv.journal && " + run), "would replace this file");
}

TEST_CASE("--resume tries again a point that was refused for lack of memory") {
  const Folder folder;
  const std::string run = "collsim run collective=allreduce algorithm=ring 'ranks=[2,3000]' count=3000 -o out.csv";
  CHECK(in(folder, "ulimit -v 204800; " + run).status == 3);
  CHECK(in(folder, "grep -c ideal out.csv.journal").out == "1\n");
}

TEST_CASE("--resume computes only what the journal lacks") {
  const Folder folder;
  const std::string whole = run_cli(sweep + "--format csv").out;
  const std::string resume = "collsim " + sweep + "-j 1 -o out.csv --resume";
  REQUIRE(in(folder, resume).status == 0);
  // As after a kill in the middle of the fifth line.
  const std::string cut = "rm out.csv && truncate -s $(($(head -4 out.csv.journal | wc -c) + 50)) out.csv.journal && ";
  CHECK(in(folder, cut + resume + " && cat out.csv").out == whole);
  CHECK(in(folder, cut + "sed -i 2s/ideal/edited/ out.csv.journal && " + resume + " && cat out.csv").out == whole);

  // The mark shows that the first point is not computed again.
  const std::string path = folder.path("out.csv.journal");
  Journal journal(path, read_heading(Json::parse(in(folder, "head -1 " + path).out)).value(), true);
  Json marked = Json::parse(*journal.find(0));
  marked["platform"] = "marked";
  journal.add(0, marked.dump());
  CHECK(in(folder, resume + " && grep -c marked out.csv").out == "1\n");
}

TEST_CASE("--resume refuses another scenario, and leaves its files alone") {
  const Folder folder;
  folder.write("machine.yaml", "{base: ideal, latency: 1us}");
  const std::string resume = "collsim " + sweep + "platform=machine.yaml -o out.csv --resume ";
  REQUIRE(in(folder, resume).status == 0);
  const std::string before = in(folder, "cat out.csv out.csv.journal").out;
  CHECK_CONTAINS(refusal(folder, resume + "seed=1"), "another scenario");
  CHECK_CONTAINS(refusal(folder, resume + "--no-check"), "other options");
  folder.write("machine.yaml", "{base: ideal, latency: 2us}");
  CHECK_CONTAINS(refusal(folder, resume), "other input files");
  CHECK(in(folder, "cat out.csv out.csv.journal").out == before);
  CHECK_CONTAINS(refusal(folder, "echo x >out.csv.journal && " + resume), "out.csv.journal:1: cannot resume");
  CHECK_CONTAINS(refusal(folder, "rm out.csv.journal && " + resume), "no journal");
  CHECK_CONTAINS(refusal(folder, "collsim " + sweep + "--resume"), "needs -o");
}

TEST_CASE("a finished sweep leaves only its output, which is never an input") {
  const Folder folder;
  CHECK(in(folder, "collsim " + sweep + "-o out.csv && ls").out == "out.csv\n");
  folder.write("base.yaml", "{base: ideal}");
  folder.write("machine.yaml", "{base: base.yaml}");
  CHECK_CONTAINS(refusal(folder, "collsim " + sweep + "platform=machine.yaml -o ./base.yaml"), "overwrite");
  CHECK_CONTAINS(refusal(folder, "collsim " + sweep + "--shard 1/1 -o a.json && collsim merge a.json -o a.json"),
                 "overwrite");
}

TEST_CASE("merged shards are the bytes of the whole run") {
  const Folder folder;
  for (const int count : {1, 5, 13}) {
    const std::string run =
        fmt::format("for i in $(seq {0}); do collsim {1} --shard $i/{0} >{0}-$i; done", count, sweep);
    REQUIRE(in(folder, run).status == 0);
    for (const std::string format : {"table", "csv", "json"})
      CHECK(in(folder, fmt::format("collsim merge $(ls -r {}-*) --format {}", count, format)).out ==
            run_cli(fmt::format("{}--format {}", sweep, format)).out);
  }
  CHECK_CONTAINS(refusal(folder, "collsim merge 5-1 5-3 5-5"), "missing 2 of 5 shards: 2/5, 4/5");
  CHECK_CONTAINS(refusal(folder, "cp 5-2 twin && collsim merge 5-* twin"), "twin: shard 2/5 is doubled");
  CHECK_CONTAINS(refusal(folder, "collsim merge 5-* 13-7"), "one of 13 shards");
  CHECK_CONTAINS(refusal(folder, "collsim " + sweep + "seed=1 --shard 2/5 >other; collsim merge 5-1 other"),
                 "another scenario");
  CHECK_CONTAINS(refusal(folder, "head -c 500 5-1 >cut && collsim merge cut"), "cut: this is not the whole output");
  for (const char* bad : {"0/4", "5/4", "1/0", "1", "a/b", "-1/2", "1/2 --format csv"})
    CHECK_CONTAINS(refusal(folder, "collsim " + sweep + "--shard=" + bad), "shard");
}

TEST_CASE("a stored shard merges whole, and one whose result is damaged is refused by name") {
  const Folder folder;
  const Json stored = Json::parse(read_file(source_path("tests/fuzz/samples/shard/whole.json")));
  folder.write("whole.json", stored.dump());
  const Json merged = Json::parse(in(folder, "collsim merge whole.json --format json").out)["results"];
  REQUIRE(merged.size() == stored["results"].size());
  for (size_t i = 0; i < merged.size(); ++i)
    for (const auto& field : stored["results"][i].items()) CHECK(merged[i].at(field.key()) == field.value());
  for (const char* damage : {R"({"time_s": null})", R"({"ranks": "two"})", R"({"library": "none"})",
                             R"({"imbalance": 1})", R"({"error": "x", "error_kind": "failed"})"}) {
    Json shard = stored;
    shard["results"][1].merge_patch(Json::parse(damage));
    shard["checksum"] = checksum_of(json_text(shard["results"]));
    folder.write("bad.json", shard.dump());
    CHECK_CONTAINS(refusal(folder, "collsim merge bad.json"), "bad.json: shard 1/1 is damaged");
  }
}

TEST_CASE("--shard auto follows Slurm and MPICH") {
  const auto output_of = [](const std::string& variables) {
    const Folder folder;
    const Output output =
        in(folder, fmt::format("env -i {} '{}' {} --shard auto -o t.json; ls", variables, binary(), sweep));
    return output.out + output.err;
  };
  const std::string array = "SLURM_ARRAY_TASK_ID=12 SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_COUNT=4 ";
  CHECK(output_of(array + "SLURM_PROCID=0 SLURM_NTASKS=2") == "t.shard-3-of-4.json\n");
  CHECK(output_of(array + "SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2") == "t.shard-6-of-8.json\n");
  CHECK(output_of("SLURM_PROCID=1 SLURM_NTASKS=2") == "t.shard-2-of-2.json\n");
  CHECK(output_of("SLURM_PROCID=1 SLURM_NTASKS=2 PMI_RANK=0 PMI_SIZE=3") == "t.shard-1-of-3.json\n");
  CHECK_CONTAINS(output_of(array + "SLURM_ARRAY_TASK_MAX=20"), "evenly spaced");
  CHECK_CONTAINS(output_of(""), "found no Slurm");
}

TEST_CASE("--shard auto works under mpirun") {
  if (!program_available("mpirun.openmpi")) return;
  const Folder folder;
  const Output output =
      in(folder, fmt::format("mpirun.openmpi {} --oversubscribe --bind-to none --mca oob_tcp_if_include "
                             "lo -n 3 '{}' {} -j 1 --shard auto -o t.json && collsim merge t.shard-*-of-3.json",
                             geteuid() == 0 ? "--allow-run-as-root" : "", binary(), sweep));
  INFO(output.err);
  CHECK(output.out == run_cli(sweep).out);
}

TEST_CASE("a terminal shows progress and the time left") {
  if (!program_available("script")) return;
  const Folder folder;
  folder.write(
      "watch",
      start_stuck + "for i in $(seq 3000); do grep -q '2/3 points' screen && break; sleep 0.02; done; kill $run");
  in(folder, "script -qfc 'sh watch' screen");
  const std::string screen = read_file(folder.path("screen"));
  CHECK_CONTAINS(screen, "[====================          ] 2/3 points, 0:");
  CHECK_CONTAINS(screen, " left");
}

TEST_CASE("when memory runs short, the newest task waits for an older one") {
  const Folder folder;
  const auto wait_for = [&](const std::string& name) {
    while (!std::filesystem::exists(folder.path(name))) usleep(1000);
  };
  std::string events;
  int readings = 0;
  // Task 1 never ends at its first try. Memory is short once that has begun, and task 0 ends after that is seen.
  const Tasks tasks{
      .numbers = {0, 1},
      .work =
          [&](size_t task) {
            if (task == 0) wait_for("seen");
            if (task == 0 || std::filesystem::exists(folder.path("tried"))) return std::string("done ");
            folder.write("tried", "");
            return std::to_string(pause());
          },
      .finished = [&](size_t task, const std::string& answer) { events += std::to_string(task) + answer; },
      .failed = [&](size_t, const std::string& cause) { events += cause; },
      .free_memory =
          [&] {
            if (readings++ == 0) return 1_GiB;
            wait_for("tried");
            folder.write("seen", "");
            return 1_MiB;
          }};
  run_in_workers(tasks, 2);
  CHECK(events == "0done 1done ");
  CHECK(available_memory() > 1_MiB);
}
