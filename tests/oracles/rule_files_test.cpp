// The promise of a rule file, held against the real libraries: every legal call gives the right data, a tuned call
// sends what was timed, and any other sends what it did without the file.
#include "core/files.hpp"
#include "oracles/openmpi_calls.hpp"
#include "oracles/real_mpi.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// 96 B is whole elements a block on every rank count that is tuned.
constexpr int64_t first_size = 192;
constexpr int doublings = 11;
constexpr int64_t last_size = first_size << (doublings - 1);
constexpr std::array tuned_ranks{2, 6, 8};
constexpr std::array untuned_ranks{7, 9};

const std::vector<std::string> sized_collectives{"broadcast", "reduce",   "allreduce", "reduce-scatter",
                                                 "allgather", "alltoall", "gather",    "scatter"};
const std::vector<std::string> other_collectives{"iallreduce", "scan",      "exscan",  "reduce-scatterv",
                                                 "allgatherv", "alltoallv", "gatherv", "scatterv"};

// As the file warns, Open MPI builds these from other collectives, which follow their own rules.
const std::set<std::string> composites{"allreduce nonoverlapping", "allgather linear", "reduce-scatter linear",
                                       "reduce-scatter default", "reduce-scatterv default"};

Collective collective_named(const std::string& name) { return as::collective().parse(Value::scalar(name)); }

// Names and segment sizes: all that the library has for a job, whether or not a rule can safely name it.
std::vector<std::pair<std::string, std::string>> entrants(Library library, Collective collective, int ranks) {
  std::vector<std::pair<std::string, std::string>> all;
  for (const Algorithm& algorithm : registry())
    if (algorithm.collective == collective && algorithm.belongs_to(library) && !algorithm.select &&
        algorithm.name != "hierarchical" && algorithm.name != "torus" && (algorithm.name != "two-proc" || ranks == 2) &&
        (algorithm.name != "recursive-doubling" || collective != Collective::allgather || ranks != 6))
      all.emplace_back(algorithm.name, algorithm.name == "segmented-ring" ? "16" : "");
  if (collective == Collective::broadcast) all.emplace_back("pipeline", "1000");
  if (collective == Collective::reduce && library == Library::openmpi) all.emplace_back("in-order", "1000");
  return all;
}

// Measurements in which each algorithm in turn is the fastest, and the library's own choice never.
std::string table_of_turns(Library library) {
  std::string table = "library,collective,nodes,ranks,algorithm,algorithm.segment,size_bytes,time_us\n";
  for (const std::string& collective : sized_collectives)
    for (const int ranks : tuned_ranks) {
      const auto all = entrants(library, collective_named(collective), ranks);
      for (size_t step = 0; step < doublings; ++step) {
        const auto add = [&](const std::string& algorithm, const std::string& segment, int time) {
          table += fmt::format("{},{},1,{},{},{},{},{}\n", name_of(library), collective, ranks, algorithm, segment,
                               first_size << step, time);
        };
        add("default", "", 40);
        for (size_t i = 0; i < all.size(); ++i) add(all[i].first, all[i].second, step % all.size() == i ? 10 : 20);
      }
    }
  return table;
}

int blocks_of(const RealCall& call) {
  const bool is_whole =
      call.collective == "broadcast" || call.collective.ends_with("reduce") || call.collective.ends_with("scan");
  return is_whole ? 1 : call.ranks;
}

int64_t size_of(const RealCall& call) { return 4 * call.count * blocks_of(call); }

std::vector<RealCall> calls_on(int ranks, bool at_every_size, const std::string& left_out_modes) {
  std::vector<RealCall> calls{{ranks, "barrier", 0, ranks - 1}};
  for (const auto& collectives : {sized_collectives, other_collectives})
    for (const std::string& collective : collectives) {
      const bool reduces = collective.find("reduce") != std::string::npos || collective.ends_with("scan");
      const int64_t unit = 4 * blocks_of({ranks, collective});
      const auto add = [&](Count count, const std::string& mode) {
        // Even with no file, the libraries get these wrong for derived types.
        if (mode == "t" && count == 0) return;
        if (mode.find_first_of("tg") != std::string::npos && collective.ends_with('v')) return;
        if (mode.find_first_of(left_out_modes) == std::string::npos)
          calls.push_back({ranks, collective, count, 1, mode});
      };
      const std::vector<std::string> modes{"-", "iz", reduces ? "n" : "z", reduces ? "in" : "t", "g"};
      const bool is_tuned = at_every_size && collectives == sized_collectives;
      for (const std::string& mode : modes) {
        for (const Count count : {0, 1, 1001}) add(count, mode);
        for (int64_t size = first_size; is_tuned && size <= last_size; size *= 2)
          add(size / unit + (mode == "-" ? 0 : 1), mode);
      }
      for (const int64_t size : {first_size - 1, last_size + unit, int64_t{600'000}}) add(size / unit, "-");
    }
  return calls;
}

std::vector<RealCall> all_calls(const std::string& left_out_modes = "") {
  std::vector<RealCall> calls;
  for (const int ranks : tuned_ranks)
    std::ranges::copy(calls_on(ranks, true, left_out_modes), std::back_inserter(calls));
  for (const int ranks : untuned_ranks)
    std::ranges::copy(calls_on(ranks, false, left_out_modes), std::back_inserter(calls));
  return calls;
}

struct Deployment {
  Json tables;
  std::string load_line;

  // The range in which a rule overrides the library for such a call, or null.
  const Json* rule_for(const std::string& collective, int ranks, int64_t size) const {
    for (const Json& table : tables)
      for (const Json& range : table["ranges"])
        if (table["collective"] == collective && table["ranks"] == ranks && range["from_bytes"] <= size &&
            size <= range["to_bytes"] && !range["keeps_default"])
          return &range;
    return nullptr;
  }
};

Deployment deploy(const RealMpi& mpi, const Folder& folder, const std::string& arguments) {
  const Output tuned =
      mpi.collsim(fmt::format("tune {} --export {} --format json -o \"$(realpath --relative-to=. '{}')/our rules\"",
                              arguments, name_of(mpi.library()), folder.path()));
  REQUIRE_MESSAGE(tuned.status == 0, tuned.err);
  return {Json::parse(tuned.out)["tables"], load_line_in(tuned)};
}

// The load line without the file: what the file's heading says will change anyway.
std::string without_file(const std::string& load_line) {
  return load_line.substr(0, std::min(load_line.find("--mca coll_tuned"), load_line.find("MPIR_CVAR_COLL_SELECTION")));
}

RealRun correct_run(const RealMpi& mpi, const std::vector<RealCall>& calls, const std::string& load_line,
                    int nodes = 1) {
  RealRun run = mpi.run(calls, load_line, nodes);
  REQUIRE_MESSAGE(run.output.status == 0, run.output.out, run.output.err);
  CHECK_MESSAGE((run.output.out + run.output.err).find("unrecognized") == std::string::npos, run.output.err);
  for (const size_t call : run.wrong) FAIL_CHECK("wrong data from ", calls[call].line());
  return run;
}

Traffic timed_traffic(Library library, const RealCall& call, const Json& range) {
  Settings settings;
  for (const auto& item : range["settings"].items())
    if (item.value().is_number()) settings[item.key()] = item.value().get<int64_t>();
  const Call same{collective_named(call.collective), call.ranks, call.count, 4_B, call.root};
  return count_traffic(plan_of(library, range["algorithm"], same, settings).schedule());
}

// Returns the algorithms whose traffic was seen, as "collective algorithm".
std::set<std::string> check_promise(const RealMpi& mpi, const std::string& flags = "",
                                    const std::string& left_out_modes = "") {
  const Folder folder;
  const Deployment rules = deploy(mpi, folder, folder.write("turns.csv", table_of_turns(mpi.library())) + " " + flags);
  const std::vector<RealCall> calls = all_calls(left_out_modes);
  const RealRun before = mpi.run(calls, without_file(rules.load_line));
  REQUIRE_MESSAGE(before.output.status == 0, before.output.out, before.output.err);
  const RealRun after = correct_run(mpi, calls, rules.load_line);
  std::set<std::string> seen;
  for (size_t i = 0; i < calls.size(); ++i) {
    const RealCall& call = calls[i];
    INFO(call.line());
    const Json* rule = rules.rule_for(call.collective, call.ranks, size_of(call));
    const std::string algorithm = call.collective + " " + (rule ? (*rule)["algorithm"].get<std::string>() : "default");
    if (mpi.library() == Library::openmpi && composites.contains(algorithm) &&
        rules.rule_for("reduce", call.ranks, size_of(call)))
      continue;
    if (!rule) CHECK(to_text(after.traffic[i]) == to_text(before.traffic[i]));
    if (!rule || call.mode != "-" || size_of(call) % first_size != 0) continue;
    Traffic sent = after.traffic[i];
    Traffic timed = timed_traffic(mpi.library(), call, *rule);
    // MPICH sends these with derived types, whose length UCX is not told.
    if (mpi.library() == Library::mpich && algorithm == "reduce-scatter recursive-doubling")
      for (Traffic* traffic : {&sent, &timed})
        for (auto& pair : *traffic) pair.second.bytes = Bytes();
    CHECK_MESSAGE(to_text(sent) == to_text(timed), rule->dump());
    seen.insert(algorithm);
  }
  return seen;
}

const std::string one_threshold =
    "collective,algorithm,nodes,ranks,size_bytes,time_us\nallgather,ring,2,4,64,1\nallgather,ring,2,4,8GiB,1\n";

}  // namespace

TEST_CASE("under a tree with every algorithm, each release of MPICH keeps the promise") {
  for (const std::string release : {"", "4.3", "5.0"}) {
    CAPTURE(release);
    const RealMpi mpich(Library::mpich, release);
    if (!mpich.is_available()) continue;
    const std::set<std::string> seen = check_promise(mpich);
    // Two each for reduce and allreduce, three for the other four collectives, and two more from 4.1.
    CHECK(seen.size() == (release.empty() ? 16 : 18));
    for (const char* newer : {"allreduce ring", "broadcast pipeline"}) CHECK(seen.contains(newer) == !release.empty());
  }
}

TEST_CASE("under rules with every safe algorithm, each release of Open MPI keeps the promise") {
  for (const std::string release : {"", "5.0"}) {
    CAPTURE(release);
    const RealMpi openmpi(Library::openmpi, release);
    if (!openmpi.is_available()) continue;
    const std::set<std::string> seen = check_promise(openmpi);
    for (const char* safe : {"allreduce rabenseifner", "reduce in-order", "broadcast knomial", "allgather bruck",
                             "allgather two-proc", "alltoall bruck", "reduce-scatter butterfly"})
      CHECK_MESSAGE(seen.contains(safe), safe);
    CHECK(seen.contains("alltoall linear-sync") == !release.empty());
  }
}

TEST_CASE("Open MPI's other algorithms keep it for programs that meet the assumptions, and only for those") {
  const RealMpi openmpi(Library::openmpi, "5.0");
  if (!openmpi.is_available()) return;
  const std::set<std::string> seen = check_promise(openmpi, "--assume-commutative --assume-same-counts", "ntz");
  for (const char* assumed :
       {"allreduce ring", "reduce binomial", "broadcast scatter-ring", "scatter binomial", "gather linear"})
    CHECK_MESSAGE(seen.contains(assumed), assumed);

  const Folder folder;
  const std::string ring = folder.write("ring.csv", "algorithm,size,time_us\nring,64,1\nring,1MiB,1\n");
  const Deployment rules =
      deploy(openmpi, folder, ring + " library=openmpi collective=allreduce ranks=3 --assume-commutative");
  CHECK(openmpi.run({{3, "allreduce", 99}, {3, "allreduce", 99, 0, "n"}}, rules.load_line).wrong ==
        std::set<size_t>{1});
}

TEST_CASE("on two nodes the load line keeps HAN from overriding the rules, which reach past 4 GiB") {
  const RealMpi openmpi(Library::openmpi, "5.0");
  if (!openmpi.is_available() || !can_mock_nodes()) return;
  const Folder folder;
  std::string line = deploy(openmpi, folder, folder.write("t.csv", one_threshold) + " library=openmpi").load_line;
  const std::vector<RealCall> calls{{4, "allgather", 100}};
  const std::string ring = "0>1: 1200 B in 3; 1>2: 1200 B in 3; 2>3: 1200 B in 3; 3>0: 1200 B in 3; ";
  CHECK(to_text(correct_run(openmpi, calls, line, 2).traffic[0]) == ring);
  line.erase(line.find("--mca coll ^han"), 15);
  CHECK(to_text(correct_run(openmpi, calls, line, 2).traffic[0]) != ring);
}

TEST_CASE("a stated release gets that release's tree, and the other's would break its barrier") {
  const RealMpi debians(Library::mpich);
  const RealMpi newer(Library::mpich, "4.3");
  if (!debians.is_available() || !newer.is_available()) return;
  const Folder folder;
  const std::string scenario =
      "platform=cpu-infiniband nodes=4 collective=allreduce 'size=[8,64KiB]' 'algorithm=[recursive-doubling, "
      "rabenseifner]'";
  const auto tree_by = [&](const RealMpi& mpich, const std::string& flags) {
    deploy(mpich, folder, scenario + flags);
    return Json::parse(read_file(folder.path("our rules")));
  };
  CHECK(tree_by(debians, " --release 4.3") == tree_by(newer, ""));
  CHECK(tree_by(newer, " --release 4.0.2") == tree_by(debians, ""));
  CHECK_CONTAINS(read_file(folder.path("our rules")).substr(0, 1000), "Only 4.0 may load it");
  CHECK_FALSE(newer.run({{4, "barrier", 0, 3}}, deploy(debians, folder, scenario).load_line).wrong.empty());
}
