// Runs the commands of the manual and of --help, in order, in a folder that holds the files which they name.
#include <fmt/core.h>

#include <filesystem>
#include <sstream>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string allreduce_log(int nodes) {
  const int ranks = 8 * nodes;
  std::string log = fmt::format("srun -N {} -n {} all_reduce_perf\n", nodes, ranks);
  log += "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
  for (const double size : {1 << 10, 1 << 20, 1 << 30}) {
    const double time = 10.0 * nodes + size / 2e5;
    const double algbw = size / time / 1e3;
    const std::string figures = fmt::format("{:.2f} {:.2f} {:.2f} 0", time, algbw, algbw * 2 * (ranks - 1) / ranks);
    log += fmt::format("{0:.0f} {1:.0f} float sum -1 {2} {2}\n", size, size / 4, figures);
  }
  return log;
}

void furnish(const Folder& folder) {
  for (const char* name : {"all_reduce.log", "one-node.log"}) folder.write(name, allreduce_log(1));
  folder.write("four-nodes.log", allreduce_log(4));
  folder.write("osu_bcast.txt", "# OSU MPI Broadcast Latency Test v7.0\n# Size Avg Latency(us)\n4 1.5\n1024 3.2\n");
  folder.write("logs.yaml", "{platform: dgx-h100, logs: [one-node.log]}");
  folder.write("by_algorithm.csv",
               "collective,algorithm,nodes,ranks,size_bytes,time_us,library\n"
               "allreduce,ring,4,4,16,9,openmpi\nallreduce,recursive-doubling,4,4,16,3,openmpi\n"
               "allreduce,ring,4,4,65536,20,openmpi\nallreduce,recursive-doubling,4,4,65536,30,openmpi\n");
  // What the jobs of `measure` would leave.
  for (const char* name : {"logs", "pairs", "ruled"}) std::filesystem::create_directory(folder.path(name));
  const std::string rows = "algorithm,size,time_us\ndefault,1KiB,30\ndefault,4KiB,30\n";
  folder.write("by_size.csv", rows + "recursive-doubling,1KiB,10\nrecursive-doubling,4KiB,10\n");
  const std::string manifest = "{library: openmpi, collective: allreduce, nodes: 4, ranks: 16, logs: [../by_size.csv";
  folder.write("logs/logs.yaml", manifest + "]}");
  folder.write("ruled/logs.yaml", manifest + ", {file: ../by_size.csv, rules: ../rules.conf}]}");
  folder.write("pairs/logs.yaml", "{platform: dgx-h100, logs: [../four-nodes.log]}");
  folder.write("my.yaml", "{collective: allreduce, algorithm: ring, ranks: [2, 3], size: 1KiB}");
  std::filesystem::create_directory_symlink(source_path("examples"), folder.path("examples"));
  folder.write("steps.csv", read_file(source_path("tests/fuzz/samples/table/steps.csv")));
  folder.write("topo.xml", read_file(source_path("tests/fuzz/samples/topology/node.xml")));
  folder.write("pattern.mtx", read_file(source_path("tests/fuzz/samples/matrix-market/arrow.mtx")));
  folder.write("sizes.mtx", read_file(source_path("tests/fuzz/samples/matrix-market/sizes.mtx")));
  folder.write("topology.conf", read_file(source_path("tests/fuzz/samples/slurm-conf/tree.conf")));
  folder.write("fabric.txt", read_file(source_path("tests/fuzz/samples/ibnetdiscover/rails.txt")));
}

// Those that are indented, or follow a prompt. Any with a wildcard joins a launcher's shards, as sweep_test does.
std::vector<std::string> commands_in(const std::string& text) {
  std::vector<std::string> commands;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const size_t start = line.find_first_not_of("$ ");
    if (start < 2 || start == line.npos || line.compare(start, 8, "collsim ") != 0) continue;
    for (std::string next; line.ends_with('\\') && std::getline(lines, next);) line += "\n" + next;
    if (line.find('*') == line.npos) commands.push_back(line.substr(start));
  }
  return commands;
}

size_t run_commands_in(const std::string& text) {
  const Folder folder;
  furnish(folder);
  if (const size_t fence = text.find("```yaml\n"); fence != text.npos)
    folder.write("mine.yaml", text.substr(fence + 8, text.find("```", fence + 8) - fence - 8));
  const std::vector<std::string> commands = commands_in(text);
  for (const std::string& command : commands) {
    const Output output = run_shell(
        fmt::format("cd {}; collsim() {{ '{}' \"$@\"; }}; dot() {{ cat; }}\n{}", folder.path(), binary(), command));
    // The logs here are made up, so either verdict on them will do.
    if (command.starts_with("collsim diagnose") && output.status == 4) continue;
    CHECK_MESSAGE(output.status == (command.ends_with("# exit status 1") ? 1 : 0), command, "\n", output.err);
  }
  return commands.size();
}

}  // namespace

TEST_CASE("the manual's commands work, and its links lead somewhere") {
  std::vector<std::filesystem::path> pages{source_path("README.md")};
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_path("docs")))
    if (file.path().extension() == ".md") pages.push_back(file);
  size_t commands = 0;
  for (const std::filesystem::path& page : pages) {
    CAPTURE(page.string());
    const std::string text = read_file(page);
    commands += run_commands_in(text);
    for (size_t at = 0; (at = text.find("](", at)) != text.npos;) {
      at += 2;
      if (text[at - 3] == '[') continue;  // a lambda
      const std::string target = text.substr(at, text.find_first_of("#)", at) - at);
      if (!target.starts_with("https:")) CHECK_MESSAGE(exists(page.parent_path() / target), target);
    }
  }
  CHECK(commands > 30);
}

TEST_CASE("every command's --help has examples that work") {
  for (const std::string command : {"run", "check", "explain", "tune", "compare", "calibrate", "measure", "diagnose",
                                    "schedule", "platform", "list", "schema"}) {
    const std::string help = run_cli(command + " --help").out;
    CHECK_MESSAGE(run_commands_in(help.substr(help.find("Examples:"))) > 0, command);
  }
}
