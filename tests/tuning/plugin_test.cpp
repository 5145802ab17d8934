// Loads the tuner plugin and calls it as NCCL does.
#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdarg>
#include <filesystem>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// NCCL's numbering.
enum NcclCollective { nccl_broadcast, nccl_reduce, nccl_allgather, nccl_reduce_scatter, nccl_allreduce };
const std::vector<std::string> table_rows{"tree",      "ring", "collnet_direct", "collnet_chain", "nvls",
                                          "nvls-tree", "pat"};
const std::vector<std::string> table_columns{"ll", "ll128", "simple"};

std::string plugin_log;

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): NCCL's logger is one
void log_line(int level, unsigned long /*subsystems*/, const char* /*file*/, int /*line*/, const char* format, ...) {
  std::array<char, 1000> text{};
  va_list values;
  va_start(values, format);
  std::vsnprintf(text.data(), text.size(), format, values);
  va_end(values);
  plugin_log += fmt::format("{}: {}\n", level == 2 ? "warning" : "information", text.data());
}

template <class... Registered>
struct Interface {
  const char* name;
  int (*init)(size_t ranks, size_t nodes, decltype(&log_line), void** context);
  int (*choose)(void*, int collective, size_t bytes, int grouped, float** table, int, int, Registered...,
                int* channels);
  int (*destroy)(void*);
};

std::string plugin_path() { return std::filesystem::path(binary()).replace_filename("libnccl-tuner-collsim.so"); }

template <class... Registered>
const Interface<Registered...>& interface(const char* symbol) {
  static void* const library = dlopen(plugin_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  REQUIRE_MESSAGE(library != nullptr, dlerror());
  const void* found = dlsym(library, symbol);
  REQUIRE(found != nullptr);
  return *static_cast<const Interface<Registered...>*>(found);
}

struct NcclCall {
  int collective = nccl_allreduce;
  size_t bytes = 0;
  size_t nodes = 2;
  size_t ranks = 16;
  std::vector<float> table = std::vector<float>(21, 50);
};

// What the plugin changes, such as "ring ll" or "ring ll on 4 channels"; empty if nothing.
template <class... Registered>
std::string change_by(const Interface<Registered...>& plugin, const NcclCall& call) {
  void* context = &plugin_log;
  std::vector<float> table = call.table;
  int channels = 0;
  CHECK(plugin.init(call.ranks, call.nodes, log_line, &context) == 0);
  CHECK(plugin.choose(context, call.collective, call.bytes, 1, reinterpret_cast<float**>(table.data()),
                      static_cast<int>(table.size() / 3), 3, Registered(0)..., &channels) == 0);
  CHECK(plugin.destroy(context) == 0);
  std::string change;
  for (size_t i = 0; i < table.size(); ++i)
    if (table[i] != call.table[i])
      change += table_rows[i / 3] + " " + table_columns[i % 3] + (table[i] == 0 ? "" : "?");
  return change + (channels == 0 ? "" : fmt::format(" on {} channels", channels));
}

std::string change_under(const std::string& path, const NcclCall& call) {
  path.empty() ? unsetenv("NCCL_TUNER_CONFIG_FILE") : setenv("NCCL_TUNER_CONFIG_FILE", path.c_str(), 1);
  const std::string by_v3 = change_by(interface<>("ncclTunerPlugin_v3"), call);
  plugin_log.clear();
  std::string by_v4 = change_by(interface<int>("ncclTunerPlugin_v4"), call);
  CHECK(by_v3 == by_v4);
  return by_v4;
}

}  // namespace

#ifndef __SANITIZE_ADDRESS__  // under which tuning takes minutes
TEST_CASE("the plugin applies the ranges that tune prints, and leaves every other call alone") {
  const Folder folder;
  const std::string path = folder.path("rules");
  const Output tuned = run_cli(
      "tune platform=dgx-a100 nodes=2 collective=allreduce 'size={from: 64KiB, to: 16MiB}' --export nccl --bold "
      "--format json "
      "-o " +
      path);
  REQUIRE_MESSAGE(tuned.status == 0, tuned.err);
  CHECK_CONTAINS(tuned.err,
                 fmt::format("export NCCL_TUNER_PLUGIN={} NCCL_TUNER_CONFIG_FILE={}\n", plugin_path(), path));
  int overridden = 0;
  const Json output = Json::parse(tuned.out);
  for (const Json& range : output["tables"][0]["ranges"]) {
    const std::string winner =
        range["algorithm"].get<std::string>().substr(5) + " " + range["settings"]["protocol"].get<std::string>();
    overridden += range["keeps_default"] ? 0 : 1;
    for (const size_t bytes : {range["from_bytes"], range["to_bytes"]}) {
      CHECK(change_under(path, {nccl_allreduce, bytes}) == (range["keeps_default"] ? "" : winner));
      for (const NcclCall& other : {NcclCall{nccl_allgather, bytes}, NcclCall{nccl_allreduce, bytes, 3, 3},
                                    NcclCall{nccl_allreduce, bytes, 4, 16}})
        CHECK(change_under(path, other).empty());
    }
  }
  CHECK(overridden > 0);
  for (const size_t bytes : {0UL, 65'535UL, (16UL << 20) + 1, 1UL << 40})
    CHECK(change_under(path, {nccl_allreduce, bytes}).empty());
}
#endif

TEST_CASE("the plugin never chooses what NCCL has marked unavailable, or what its table lacks") {
  const Folder folder;
  const std::string path = folder.write("rules",
                                        "\xef\xbb\xbf# by hand\r\nallgather, 0, -1, pat, simple, 2, -1, -1\r\n"
                                        "allgather,0,8589934592,ring,ll128,4,2,16\nallgather,0,99,ring,ll,-1,2,-1,1");
  NcclCall call{nccl_allgather, 64};
  CHECK(change_under(path, call) == "pat simple on 2 channels");
  call.table.resize(18);  // as in 2.22
  CHECK(change_under(path, call) == "ring ll128 on 4 channels");
  call.table[4] = -1024;  // as for 8-bit floats
  CHECK(change_under(path, call) == "ring ll");
  call.table[3] = -1;
  CHECK(change_under(path, call).empty());
}

TEST_CASE("of a file from collsim 1.0, the plugin applies only the tuned rows") {
  const Folder folder;
  const std::string path = folder.write("rules",
                                        "# Tuned\nallreduce,8,99,tree,ll,0,2,16\n\n# A row cannot leave the algorithm "
                                        "to NCCL. These repeat\nallreduce,0,9223372036854775807,ring,simple,0,-1,-1\n");
  CHECK(change_under(path, {nccl_allreduce, 8}) == "tree ll");
  CHECK(change_under(path, {nccl_allreduce, 100}).empty());
}

TEST_CASE("a missing or damaged file leaves NCCL untouched, and the log says why") {
  const Folder folder;
  const std::string good = "allreduce,0,99,tree,ll,0,2,16\n";
  const auto with = [&](const std::string& name, const std::string& line) { return folder.write(name, good + line); };
  for (const auto& [path, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "NCCL_TUNER_CONFIG_FILE is not set"},
           {folder.path("none"), "none: No such file"},
           {folder.path(), "not a file"},
           {with("a", "alltoall,0,99,ring,ll,0,2,16\n"), "a:2: unknown collective"},
           {with("b", "reduce,0,99,Ring,ll,0,2,16\n"), "b:2: unknown algorithm"},
           {with("c", "reduce,0,99,ring,,0,2,16\n"), "c:2: unknown protocol"},
           {with("d", "reduce,0,1.07E+09,ring,ll,0,2,16\n"), "d:2: the sizes"},
           {with("e", "reduce,0,99999999999999999999,ring,ll,0,2,16\n"), "e:2: the sizes"},
           {with("f", "reduce,0,99,ring,ll,4294967297,2,16\n"), "f:2: the fields after"},
           {with("g", "reduce,0,99,ring"), "g:2: a row has 8 to 10 fields"},
           {with("h", std::string(9, '\0')), "h:2: this is not text"},
           {folder.write("empty", ""), "the file has no rows"},
           {folder.write("i", "# Tuned\n" + good), "i:2: the file is cut short"}}) {
    const std::string expected = cause;
    CHECK(change_under(path, {nccl_allreduce, 8}).empty());
    CHECK(plugin_log.starts_with("warning: "));
    CHECK_CONTAINS(plugin_log, expected);
  }
  CHECK(change_under(with("whole", ""), {nccl_allreduce, 8}) == "tree ll");
}
