#include "calibration/fit.hpp"

#include <fmt/core.h>

#include <cmath>

#include "calibration/comparison.hpp"
#include "calibration/estimator.hpp"
#include "core/files.hpp"
#include "run/simulate.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// Ring allgather and ring allreduce, by the textbook.
struct TextbookMachine {
  double latency = 7e-6;
  double bandwidth = 40e9;
  double reduce_rate = 9e9;

  double allgather(double p, double bytes) const { return (p - 1) * (latency + bytes / p / bandwidth); }
  double allreduce(double p, double bytes) const { return 2 * allgather(p, bytes) + (p - 1) * bytes / p / reduce_rate; }

  // Every seventh row takes `spike` times as long.
  std::string table(double spike = 1) const {
    std::string text = "collective,algorithm,nodes,ranks,size_bytes,time_us,library\n";
    int row = 0;
    for (const int p : {2, 4, 8})
      for (int bytes = 64; bytes <= 1 << 26; bytes *= 4)
        for (const bool reduces : {false, true})
          text += fmt::format("{},ring,{},{},{},{},mpich\n", reduces ? "allreduce" : "allgather", p, p, bytes,
                              1e6 * (reduces ? allreduce(p, bytes) : allgather(p, bytes)) * (++row % 7 ? 1 : spike));
    return text;
  }
};

bool is_open(const Fit& fit, const std::string& key) { return std::ranges::count(fit.record.undetermined, key) > 0; }

}  // namespace

TEST_CASE("a fit recovers a textbook machine, spikes or not, and extrapolates") {
  const Folder folder;
  const TextbookMachine truth;
  for (const double spike : {1.0, 8.0}) {
    INFO("spikes of ", spike);
    const Fit fit = calibrate(read_measurements({folder.write("times.csv", truth.table(spike)), "platform=ideal"}), {});
    const std::string path = folder.write("ours.yaml", fitted_file(fit, folder.path("ours.yaml")));
    INFO(read_file(path));
    CHECK(error_within(fit.ratios_before, 0.5) > 0.5);
    CHECK(error_within(fit.ratios_after, 0.8) < 0.015);
    const PlatformSpec spec = read_platform(Value::scalar(path));
    CHECK(spec.network.usable().value() == close_to(truth.bandwidth, 0.05));
    CHECK(spec.network.latency.value() == close_to(truth.latency, 0.05));
    CHECK(spec.device.reduce_rate.value() == close_to(truth.reduce_rate, 0.05));
    for (const int bytes : {1 << 10, 1 << 28})
      CHECK(time_of(fmt::format("platform={} nodes=64 collective=allreduce algorithm=ring size={}", path, bytes)) ==
            close_to(truth.allreduce(64, bytes), 0.025));
  }
}

TEST_CASE("what the rows never touch is recorded, and keeps its value") {
  const Folder folder;
  const std::string log = folder.write("times.csv", TextbookMachine{.bandwidth = 12e9}.table());
  const Fit fit = calibrate(read_measurements({log, "platform=cpu-infiniband", "only.collective=allgather"}), {});
  for (const char* key : {"fabric.oversubscription", "fabric.hop_latency", "node.efficiency", "reduce_rate"}) {
    INFO(key);
    CHECK(is_open(fit, key));
    CHECK(std::ranges::count(fit.values, key, &FittedValue::key) == 0);
  }
  CHECK_FALSE(is_open(fit, "latency"));
  CHECK(fit.record.min_nodes == 2);
  CHECK(fit.record.max_nodes == 8);
  CHECK(fit.record.min_size == 64_B);
  CHECK(fit.record.max_size == 64_MiB);
  CHECK(fit.record.libraries == std::vector{Library::mpich});
}

TEST_CASE("a limit that does not bind on the base is found") {
  // One rank sends to another at 3 GB/s, on a link that is stated to carry 25.
  const Folder folder;
  std::string table = "collective,algorithm,nodes,ranks,size_bytes,time_us,library\n";
  for (int bytes = 1 << 20; bytes <= 1 << 28; bytes *= 2)
    table += fmt::format("broadcast,linear,2,2,{},{},mpich\n", bytes, 2 + bytes / 3e3);
  const std::string base = folder.write("base.yaml", "base: ideal\nsoftware.mpi.network_rate: 100GB/s\n");
  const Fit fit = calibrate(read_measurements({folder.write("times.csv", table), "platform=" + base,
                                               "platform.efficiency=1", "platform.copy_rate=unlimited"}),
                            {});
  const auto cap = std::ranges::find(fit.values, "software.mpi.network_rate", &FittedValue::key);
  REQUIRE(cap != fit.values.end());
  CHECK(parse_rate(Value::scalar(cap->text)).value() == close_to(3e9, 0.03));
}

TEST_CASE("in a large job, sizes that are not replayed follow their neighbours") {
  const Folder folder;
  std::string table = "collective,algorithm,nodes,ranks,size_bytes,time_us,iterations\n";
  for (int power = 10; power <= 30; ++power) table += fmt::format("allgather,ring,128,128,{},1,20\n", 1 << power);
  Measurements measurements = read_measurements({folder.write("times.csv", table), "platform=ideal"});
  const Trials trials(measurements.rows, measurements.left_out, 1);
  Estimator estimator(trials);
  REQUIRE_FALSE(estimator.is_exact());
  estimator.set_baseline({});
  const std::vector<Seconds> times = estimator.run({{{{"latency", "3us"}}, trials.every_row()}})[0];
  REQUIRE(times.size() == 21);
  for (size_t row = 0; row < times.size(); ++row)
    CHECK(times[row].value() == close_to(TextbookMachine{3e-6, 25e9}.allgather(128, 1 << (10 + row)), 0.12));
}

TEST_CASE("calibrate keeps the user's keys and a relative base, whatever -j is") {
  const Folder folder;
  folder.write("a: b, #c.csv", TextbookMachine().table());
  folder.write("machines/base.yaml", "base: ideal\n");
  folder.write("out/placeholder", "");
  const auto collsim = [&](const std::string& arguments) {
    return run_shell(fmt::format("cd {} && {} {}", folder.path(), binary(), arguments));
  };
  const std::string command =
      "calibrate 'a: b, #c.csv' platform=machines/base.yaml platform.latency=5us 'platform.description=\"no: #1\"' ";
  const Output one = collsim(command + "-j 1 -o out/one.yaml");
  REQUIRE_MESSAGE(one.status == 0, one.err);
  CHECK_CONTAINS(one.out, "each of the 66 rows was predicted by a fit without it");
  CHECK_CONTAINS(one.err, "round 1");
  CHECK(collsim(command + "-j 3 -o out/three.yaml").status == 0);
  const std::string text = read_file(folder.path("out/one.yaml"));
  CHECK(text == read_file(folder.path("out/three.yaml")));
  CHECK_CONTAINS(text, "format: 1\nbase: ../machines/base.yaml\nlatency: 5us\n");

  const PlatformSpec spec = read_platform(Value::scalar(folder.path("out/one.yaml")));
  CHECK(spec.description == "no: #1");
  CHECK(spec.calibration->logs == std::vector<std::string>{"a: b, #c.csv"});

  CHECK_CONTAINS(collsim(command + "-o machines/base.yaml").err, "would overwrite an input");
  CHECK_CONTAINS(collsim(command + "-o nowhere/x.yaml").err, "no such folder");
  CHECK_CONTAINS(collsim(command).err, "needs -o FILE");
  CHECK_CONTAINS(collsim("calibrate 'a: b, #c.csv' -o x.yaml").err, "needs platform=BASE");
  CHECK_CONTAINS(collsim("calibrate 'a: b, #c.csv' platform=ideal platform.bandwidth=10GB/s -o x.yaml").err,
                 "efficiency ended on its bound");
}

// Of two keys that explain the same time the first one moves, so the built-in fits rest on this order.
TEST_CASE("a library's keys are fitted in the order of their priors") {
  const auto keys_of = [](Library library, const std::vector<std::string>& overrides) {
    std::vector<std::string> keys;
    for (const FitParameter& parameter : fit_parameters(*load_platform("ideal", overrides), library))
      if (parameter.key.starts_with("software.")) keys.push_back(parameter.key.substr(parameter.key.find('.', 9) + 1));
    return join(keys, " ");
  };
  const std::string mpi =
      "call_overhead send_overhead receive_overhead fetch_latency eager_limit eager_rate rendezvous_overhead "
      "exchange_window piece_overhead memory_bandwidth cache_size cache_speedup touch_rate network_rate latency "
      "node_latency node_rate copy_rate "
      "reduce_rate";
  CHECK(keys_of(Library::mpich, {}) == mpi);
  CHECK(keys_of(Library::openmpi, {"software.mpi.gpu_buffers=true"}) ==
        mpi + " gpu_overhead gpu_rate gpu_read_rate staging_overhead staging_rate");
  CHECK(keys_of(Library::nvshmem, {}) ==
        "call_overhead send_overhead fence_overhead thread_rate warp_rate block_rate pack_efficiency cache_size "
        "cache_speedup proxy_overhead proxy_latency");
  CHECK(keys_of(Library::nccl, {}) ==
        "call_overhead launch_time launch_time_per_channel launch_time_per_peer send_overhead proxy_time_per_peer "
        "message_overhead eager_limit "
        "rendezvous_latency rendezvous_gap far_nic_gap ll.node_latency ll.network_latency ll.channel_rate "
        "ll.network_rate ll128.node_latency ll128.network_latency ll128.channel_rate simple.node_latency "
        "simple.network_latency simple.slice_overhead simple.channel_rate simple.network_rate nvls.node_latency "
        "nvls.slice_overhead nvls.efficiency symmetric.node_latency symmetric.channel_rate");
}

TEST_CASE("no fitted key changes a choice or a schedule") {
  for (const char* library : {"nccl", "openmpi", "mpich", "nvshmem"})
    for (const Request& point :
         requests_in({.assignments = {"platform=dgx-h100", "nodes=[1, 2]", "size=[1KiB, 1MiB, 64MiB]",
                                      "collective=broadcast", std::string("library=") + library}})) {
      const auto outline = [&](double FreeParameter::*bound) {
        KeyValues values;
        for (const FitParameter& parameter : fit_parameters(*point.platform, point.effective_library()))
          if (const std::optional<FreeParameter> variable = make_free_parameter(parameter, *point.platform))
            values.emplace_back(variable->key, variable->text_at((*variable).*bound));
        Request changed = point;
        changed.platform = std::make_shared<PlatformSpec>(with_values(*point.platform, values));
        const Json result = to_json(simulate(changed, {.check = false}));
        return Json{result.at("selected"), result.at("settings"), result.at("messages"), result.at("bytes_sent")};
      };
      CHECK(outline(&FreeParameter::fastest) == outline(&FreeParameter::slowest));
    }
}
