#include <algorithm>

#include "libraries/mpi/logs/settings.hpp"

namespace collsim::logs {
namespace {

// The types that the banner names for the tests that move data, and for those that reduce it.
struct ImbTypes {
  std::string moved;
  std::string reduced;
};

void read_imb_options(const Invocation& invocation, Row& row) {
  for (const char* flag : {"-map", "-off_cache"})
    if (invocation.option(flag)) row.ignored.insert(std::string("IMB's ") + flag);
  const auto is_on = [](const std::string& value) {
    return value == "1" || value == "on" || value == "yes" || value == "enable";
  };
  if (is_on(invocation.option("-root_shift").value_or("off"))) row.ignored.insert("IMB's -root_shift");
  if (!is_on(invocation.option("-sync").value_or("on"))) row.ignored.insert("IMB's -sync off");
  if (invocation.option("-mem_alloc_type").value_or("cpu") != "cpu") row.ignored.insert("IMB's -mem_alloc_type");
}

Row imb_test_of(const Line& title, const Invocation& invocation, const ImbTypes& types) {
  const std::string_view name = title.after("# Benchmarking ");
  // Like OSU, IMB puts a barrier between the calls.
  Row row = row_of_run(title, invocation.launch, "osu");
  name_mpi_test(row, name == "PingPong" || name == "PingPing" ? "sendrecv" : name);
  // The log does not tell whether such a size is a block or the whole vector.
  if (name.starts_with("Reduce_scatter")) row.left_out = unmodelled(name);
  const std::string& type = name == "Reduce" || name == "Allreduce" ? types.reduced : types.moved;
  if (type != "MPI_BYTE" && type != "MPI_FLOAT") name_mpi_type(row, type);
  apply_mpi_settings(invocation, row);
  read_imb_options(invocation, row);
  return row;
}

// The facts describe the whole job, of which the first `processes` ranks take part while the others wait.
void size_imb_test(Row& test, int64_t processes, std::optional<int64_t> waiting) {
  const auto launched = [&](const char* key) {
    return test.facts.contains(key) ? integer_in(test.facts.at(key)) : std::nullopt;
  };
  const int64_t stated = processes + waiting.value_or(0);
  const int64_t ranks = !waiting && launched("ranks") > stated ? launched("ranks").value_or(0) : stated;
  // Then the launcher's line was for another run.
  if (launched("ranks").value_or(ranks) != ranks)
    for (const char* key : {"nodes", "ranks_per_node"}) test.facts.erase(key);
  test.facts["ranks"] = std::to_string(ranks);
  test.active_ranks = static_cast<int>(processes);
}

std::optional<int64_t> processes_after(const Line& line, std::string_view label) {
  const std::optional<int64_t> count = integer_in(line.after(label));
  return count > 0 && count < 1 << 30 ? count : std::nullopt;
}

Row imb_row(const Line& line, Row row, const Words& titles) {
  const Words words = line.words();
  row.line = line.number;
  if (titles[0] == "#bytes") row.size = Bytes(integer_in(words[0]).value_or(0));
  const auto title =
      std::ranges::find_if(titles, [](std::string_view name) { return name == "t_avg[usec]" || name == "t[usec]"; });
  const auto column = static_cast<size_t>(title - titles.begin());
  if (line.has("out-of-mem") || (line.has("time-out") && words.size() > 1 && !integer_in(words[1])))
    row.left_out = "the benchmark gave up at this size";
  else if (title != titles.end() && words.size() >= titles.size() && number_in(words[column]))
    row.time = microseconds(number_in(words[column]).value_or(0));
  else if (row.left_out.empty())
    row.left_out = garbled_row;
  return row;
}

void read_imb(const std::vector<Line>& lines, Log& log) {
  Shell shell(imb_suite);
  ImbTypes types;
  std::optional<Row> test;
  std::optional<int64_t> processes, waiting;
  Words titles;
  for (const Line& line : lines) {
    if (shell.read(line).launches || line.has("MPI Benchmark") || line.has("entering MPI_Finalize")) {
      shell.end_run();
      types = {};
    } else if (line.has("# MPI_Datatype")) {
      (line.has("reductions") ? types.reduced : types.moved) = line.after(":");
    } else if (line.has("# Benchmarking ")) {
      test = imb_test_of(line, shell.current(), types);
      processes = waiting = std::nullopt;
      titles.clear();
    } else if (!test) {
      continue;
    } else if (line.has("#processes =")) {
      processes = processes_after(line, "#processes =");
    } else if (line.has(" additional process")) {
      waiting = processes_after(line, "(");
    } else if (line.has("#repetitions")) {
      titles = line.words();
      if (processes) size_imb_test(*test, *processes, waiting);
    } else if (line.text.starts_with('#') || line.text.starts_with('|')) {
      titles.clear();
    } else if (!titles.empty() && integer_in(line.words()[0])) {
      log.rows.push_back(imb_row(line, *test, titles));
    }
  }
}

}  // namespace

const Suite imb_suite{"IMB", [](std::string_view name) { return name.find("IMB-") != name.npos; }, read_imb};

}  // namespace collsim::logs
