#include "diagnosis/causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "platform/platform.hpp"
#include "run/simulate.hpp"
#include "workloads/file_cache.hpp"

namespace collsim {
namespace {

// How far a cause's slowdown may be from the measured one. Small sizes are the less certain.
constexpr double large_sizes_within = 1.25;
constexpr double small_sizes_within = 2;

struct RateRange {
  Rate least;
  Rate most;
};

struct Cause {
  std::string name;
  std::string advice;
  std::function<void(PlatformSpec&, Rate)> apply;
  std::optional<RateRange> rates;  ///< if the rate that is left differs from site to site
};

// The ends of the first node's cables to the network.
std::vector<std::string> nics_of_first_node(const Request& point) {
  const Platform platform(*point.platform, point.job, static_cast<uint64_t>(point.seed));
  const Network& network = platform.network();
  const std::string device = network.device_name(platform.device(0));
  std::vector<std::string> nics;
  for (ResourceId id = 0; id < platform.link_count(); ++id)
    if (network.is_nic_link(id))
      if (const Link link = network.link(id); !link.is_dead && !link.is_pool && device.starts_with(link.host + ".") &&
                                              link.from.starts_with(link.host + "."))
        nics.push_back(link.from);
  return nics;
}

void add_network_causes(const Request& point, std::vector<Cause>& causes) {
  const std::vector<std::string> nics = nics_of_first_node(point);
  const auto add = [&](const char* name, const char* advice, size_t count, size_t stride, double speed) {
    causes.push_back({name, advice, [=](PlatformSpec& spec, Rate /*rate*/) {
                        for (size_t i = 0; i < count; ++i)
                          spec.faults.push_back({.ends = {nics[i * stride]}, .speed = speed});
                      }});
  };
  const char* const check_ports = "check each port's rate with ibstat or ethtool, and its PCIe link with lspci -vv";
  const char* const check_use = "check that all ports are up, and that the library is told to use them all";
  if (!nics.empty()) add("a NIC at half rate", check_ports, 1, 1, 0.5);
  if (nics.size() > 1) add("a dead NIC", check_use, 1, 1, 0);
  if (nics.size() > 1) add("all of a host's NICs at half rate", check_ports, nics.size(), 1, 0.5);
  if (nics.size() > 3) add("half of the NICs unused", check_use, nics.size() / 2, 2, 0);
  if (nics.size() > 2) add("only one NIC in use", check_use, nics.size() - 1, 1, 0);
  if (point.platform->node.gpu != Gpu::none)
    causes.push_back({"GPUDirect RDMA off", "check in the library's log that every connection uses GPUDirect RDMA",
                      [](PlatformSpec& spec, Rate of_nic) {
                        spec.network.efficiency *= std::min(1.0, of_nic / spec.network.usable());
                      },
                      RateRange{gigabytes_per_second(3), gigabytes_per_second(16)}});
  // The kernel's stack adds about this to a message, and a node gets through it what a few cores can copy.
  causes.push_back({"TCP in place of RDMA", "check that the library finds its network plugin and the RDMA devices",
                    [](PlatformSpec& spec, Rate of_node) {
                      spec.network.latency += microseconds(12);
                      spec.network.efficiency *= std::min(1.0, of_node / (spec.network.usable() * spec.node.nics));
                    },
                    RateRange{gigabytes_per_second(0.1), gigabytes_per_second(6)}});
}

std::vector<Cause> usual_causes(const Request& point) {
  std::vector<Cause> causes;
  if (point.job.nodes > 1) add_network_causes(point, causes);
  if (point.platform->node.gpu != Gpu::none && point.job.ranks > point.job.nodes)
    causes.push_back({"PCIe in place of the links between the GPUs",
                      "check that the links between the GPUs are up, and that peer access is allowed",
                      [](PlatformSpec& spec, Rate rate) {
                        spec.node.link.efficiency *= std::min(1.0, rate / spec.node.link.usable());
                        spec.node.multicast = false;
                      },
                      RateRange{gigabytes_per_second(2), gigabytes_per_second(25)}});
  for (const SoftwareFault& fault : module_of(point.effective_library()).usual_faults())
    causes.push_back(
        {fault.name, fault.advice, [fault, keys = point.given("platform")](PlatformSpec& spec, Rate /*rate*/) {
           Value faulty = keys;
           faulty.set(fault.key, Value::scalar(fault.value, keys.where));
           spec = load_platform_spec(faulty);
         }});
  return causes;
}

// Over the model's times for the run as it is.
std::optional<double> slowdown_on(const PlatformSpec& spec, const TimedRun& run, const std::vector<Bytes>& sizes) {
  const auto platform = std::make_shared<PlatformSpec>(spec);
  TimeBySize times;
  for (const Bytes size : sizes) {
    Request point = run.rows.at(size)->as_run();
    point.platform = platform;
    if (point.engine == EngineKind::automatic) point.engine = EngineKind::fast;
    if (const Result result = simulate(point, {.check = false, .time_only = true}); result.time)
      times[size] = *result.time;
  }
  return slowdown_at(sizes, times, run.by_model);
}

class CauseTrial {
 public:
  CauseTrial(const TimedRun& run, const TimeBySize& reference)
      : run_(run),
        measured_(*slowdown_at(large_sizes(reference), run.times, reference)),
        measured_small_(slowdown_at(small_sizes(reference), run.times, reference)) {}

  // Nothing if the cause makes no difference to this run.
  std::optional<TriedCause> of(const Cause& cause) const {
    const Rate rate = cause.rates ? closest_rate(cause) : Rate();
    const std::optional<double> large = slowdown(cause, rate, large_sizes(run_.by_model));
    if (!large || *large < 1.02) return std::nullopt;
    TriedCause tried{run_.last().where.file, cause.name, cause.advice, measured_, *large, measured_small_};
    if (measured_small_) tried.small_slowdown = slowdown(cause, rate, small_sizes(run_.by_model));
    const double miss = std::abs(std::log(*large / measured_));
    tried.fits_large_sizes = miss <= std::min(std::log(large_sizes_within), std::log(measured_) / 2);
    tried.fits = tried.fits_large_sizes && small_miss(tried) <= std::log(small_sizes_within);
    tried.has_free_rate = cause.rates.has_value();
    return tried;
  }

  static double small_miss(const TriedCause& tried) {
    return tried.small_slowdown ? std::abs(std::log(*tried.small_slowdown / *tried.measured_small_slowdown)) : 0;
  }

 private:
  std::optional<double> slowdown(const Cause& cause, Rate rate, const std::vector<Bytes>& sizes) const {
    PlatformSpec faulty = *run_.last().point.platform;
    cause.apply(faulty, rate);
    return slowdown_on(faulty, run_, sizes);
  }

  // Once a link binds, the time goes with the inverse of its rate, so one trial at the least rate tells.
  Rate closest_rate(const Cause& cause) const {
    const auto [least, most] = *cause.rates;
    const std::optional<double> slowest = slowdown(cause, least, large_sizes(run_.by_model));
    return std::clamp(least * (slowest.value_or(1) / measured_), least, most);
  }

  const TimedRun& run_;
  const double measured_;
  const std::optional<double> measured_small_;
};

}  // namespace

std::vector<TriedCause> try_causes(const TimedRun& run, const TimeBySize& reference) {
  const CauseTrial trial(run, reference);
  std::vector<TriedCause> tried;
  for (const Cause& cause : usual_causes(run.last().point))
    if (const std::optional<TriedCause> one = trial.of(cause)) tried.push_back(*one);
  // Misses within the noise tie, and leave the likelier cause first. A free rate always fits, and so starts behind.
  std::ranges::stable_sort(tried, {}, [](const TriedCause& one) {
    const double miss = std::abs(std::log(one.slowdown / one.measured_slowdown)) + (one.has_free_rate ? 0.1 : 0) +
                        CauseTrial::small_miss(one) / 4;
    return std::pair(!one.fits, std::floor(miss / 0.05));
  });
  return tried;
}

std::vector<std::string> admitted_faults(const TimedRun& run) {
  const Measurement& row = run.last();
  std::vector<std::string> sentences;
  for (const SoftwareFault& fault : module_of(row.point.effective_library()).usual_faults()) {
    // Another operation than the sum may rule a feature out by itself.
    if (run.by_model.empty() || !row.conditions.contains(fault.key + " " + fault.value) ||
        std::ranges::any_of(row.conditions, [](const std::string& one) { return one.starts_with("operation "); }))
      continue;
    Value keys = row.point.given("platform");
    const size_t dot = fault.key.rfind('.');
    keys.find(fault.key.substr(0, dot))->erase(fault.key.substr(dot + 1));
    if (const double speedup = 1 / slowdown_on(load_platform_spec(keys), run, large_sizes(run.by_model)).value_or(1);
        speedup > 1.1)
      sentences.push_back(fmt::format(
          "{} says that it ran with {}, which makes its {} take {:.2f} times as long. If that is not meant, {}.",
          row.where.file, fault.name, run.title(), speedup, fault.advice));
  }
  return sentences;
}

}  // namespace collsim
