#include <algorithm>

#include "calibration/logs/readers.hpp"

namespace collsim::logs {
namespace {

Row imb_test_of(std::string_view name) {
  // Like OSU, IMB puts a barrier between the calls.
  Row row{.defaults = {{"benchmark", "osu"}}};
  name_mpi_test(row, name == "PingPong" || name == "PingPing" ? "sendrecv" : name);
  // The log does not tell whether such a size is a block or the whole vector.
  if (name.starts_with("Reduce_scatter")) row.left_out = unmodelled(name);
  return row;
}

// The job's size holds for a test only if all of its processes take part.
void size_imb_test(Row& test, std::string_view processes, const Facts& job) {
  const auto ranks = job.find("ranks");
  if (ranks != job.end() && ranks->second == processes) test.facts.insert(job.begin(), job.end());
  test.facts["ranks"] = processes;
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

}  // namespace

void read_imb(const std::vector<Line>& lines, Log& log) {
  Facts job;
  std::optional<Row> test;
  Words titles;
  for (const Line& line : lines) {
    if (auto launched = launched_job(line)) {
      job = std::move(*launched);
    } else if (line.has("# Benchmarking ")) {
      test = imb_test_of(line.after("# Benchmarking "));
      titles.clear();
    } else if (!test) {
      continue;
    } else if (line.has("#processes =")) {
      size_imb_test(*test, line.after("#processes ="), job);
    } else if (line.has("#repetitions")) {
      titles = line.words();
    } else if (line.text.starts_with('#') || line.text.starts_with('|')) {
      titles.clear();
    } else if (!titles.empty() && integer_in(line.words()[0])) {
      log.rows.push_back(imb_row(line, *test, titles));
    }
  }
}

}  // namespace collsim::logs
