#include "engine/simgrid/xml_platform.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xbt/log.h>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include <cmath>
#include <nlohmann/json.hpp>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "core/child.hpp"
#include "core/files.hpp"
#include "core/xml.hpp"
#include "platform/job.hpp"
#include "platform/route_table.hpp"

namespace collsim {
namespace {

namespace s4u = simgrid::s4u;
using Hosts = std::vector<s4u::Host*>;
using Answer = nlohmann::json;

constexpr int max_hosts = 1024;
constexpr rlim_t max_seconds = 60;
#ifdef __SANITIZE_ADDRESS__
constexpr rlim_t max_memory = RLIM_INFINITY;  // ASan reserves terabytes
#else
constexpr rlim_t max_memory = rlim_t{4} << 30;
#endif

// Takes what a child writes to standard error, since that is where SimGrid says why it aborts.
class LastWords {
 public:
  LastWords() = default;
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords() { close(file_); }

  void capture() const { dup2(file_, STDERR_FILENO); }
  std::string first_line() const {
    std::string text(500, '\0');
    text.resize(std::max<ssize_t>(0, pread(file_, text.data(), text.size(), 0)));
    return text.substr(0, text.find('\n'));
  }

 private:
  int file_ = memfd_create("stderr", 0);
};

// The hosts are in the order in which the file makes them.
Answer ask_simgrid(const std::string& path, const std::function<Answer(const Hosts&)>& question) {
  const LastWords last_words;
  Child child([&] {
    last_words.capture();
    for (const auto& [resource, most] :
         {std::pair(RLIMIT_CORE, rlim_t{0}), std::pair(RLIMIT_CPU, max_seconds), std::pair(RLIMIT_AS, max_memory)}) {
      const rlimit limit{most, most};
      setrlimit(resource, &limit);
    }
    xbt_log_control_set("root.thresh:error");
    const auto* engine = new s4u::Engine("collsim");  // never deleted: the process ends with the answer
    xbt_log_control_set("root.fmt:%m%n");
    Hosts hosts;
    std::unordered_set<s4u::Host*> seen;  // SimGrid announces a host each time that it is sealed
    s4u::Host::on_creation_cb([&](s4u::Host& host) {
      if (seen.insert(&host).second) hosts.push_back(&host);
    });
    engine->load_platform(path);
    engine->seal_platform();
    std::string answer;
    Answer::to_cbor(question(hosts), answer);
    return answer;
  });
  try {
    return Answer::from_cbor(child.result());
  } catch (const InputError& error) {
    throw InputError({path}, error.what());
  } catch (const std::runtime_error& error) {
    const std::string words = last_words.first_line();
    throw InputError({path}, "SimGrid cannot use the file: " + (words.empty() ? error.what() : words));
  }
}

class Tabulator {
 public:
  Answer tabulate(std::span<s4u::Host* const> hosts) {
    Answer names = Answer::array();
    for (const s4u::Host* from : hosts) {
      names.push_back(from->get_name());
      for (const s4u::Host* to : hosts) add_route(*from, *to);
    }
    return {{"hosts", names}, {"links", links_}, {"starts", starts_}, {"steps", steps_}, {"latencies", latencies_}};
  }

 private:
  static bool is_fat_pipe(const s4u::Link* link) {
    return link->get_sharing_policy() == s4u::Link::SharingPolicy::FATPIPE;
  }

  void add_route(const s4u::Host& from, const s4u::Host& to) {
    std::vector<s4u::Link*> links;
    double& latency = latencies_.emplace_back();
    if (&from != &to) from.route_to(&to, links, &latency);
    if (&from != &to && links.empty())
      throw InputError(fmt::format("no route leads from host '{}' to host '{}'", from.get_name(), to.get_name()));
    if (!(latency >= 0 && std::isfinite(latency)))
      throw InputError(
          fmt::format("the route from '{}' to '{}' has a latency of {}", from.get_name(), to.get_name(), latency));
    // Flows do not share a fat pipe, so it counts only where it is the narrowest link, as that pair's own.
    const auto narrowest = std::ranges::min_element(
        links, {}, [](const s4u::Link* link) { return std::pair(link->get_bandwidth(), is_fat_pipe(link)); });
    for (const s4u::Link* link : links) {
      if (is_fat_pipe(link) && link != *narrowest) continue;
      if (is_fat_pipe(link) || !numbers_.contains(link)) add_link(*link);
      steps_.push_back(numbers_[link]);
    }
    starts_.push_back(steps_.size());
  }

  void add_link(const s4u::Link& link) {
    if (!(link.get_bandwidth() >= 1 && std::isfinite(link.get_bandwidth())))
      throw InputError(fmt::format("link '{}' needs a finite bandwidth above zero", link.get_name()));
    numbers_[&link] = links_.size();
    links_.push_back({link.get_name(), link.get_bandwidth(), link.get_latency()});
  }

  std::unordered_map<const s4u::Link*, ResourceId> numbers_;
  Answer links_ = Answer::array();
  std::vector<uint32_t> starts_{0};
  std::vector<ResourceId> steps_;
  std::vector<double> latencies_;
};

RouteTable routes_among_first(const std::string& path, int count, double efficiency) {
  if (count > max_hosts)
    throw JobDoesNotFit(fmt::format("a job may span {} hosts of a SimGrid file, not {}", max_hosts, count));
  const Answer answer = ask_simgrid(path, [&](const Hosts& hosts) {
    if (std::ssize(hosts) < count) throw InputError("the file has changed during the run");
    return Tabulator().tabulate(std::span(hosts).first(count));
  });
  RouteTable table;
  answer["hosts"].get_to(table.hosts);
  answer["starts"].get_to(table.starts);
  answer["steps"].get_to(table.steps);
  for (const Answer& latency : answer["latencies"]) table.latencies.emplace_back(latency.get<double>());
  for (const Answer& link : answer["links"])
    table.links.push_back({link[0], "", Rate(link[1].get<double>() * efficiency), Seconds(link[2].get<double>())});
  return table;
}

}  // namespace

void load_simgrid_xml(PlatformSpec& spec) {
  const std::string path = path_named_by(*spec.foreign.file);
  const XmlFile file(read_file(path, spec.foreign.file->where), path);
  if (std::string_view(file.root().name()) != "platform")
    file.fail(file.root(), "a SimGrid file holds a <platform>; `collsim platform import` reads an NCCL topology");
  const Answer answer = ask_simgrid(path, [](const Hosts& hosts) {
    if (hosts.empty()) throw InputError("the platform has no hosts");
    return Answer{hosts.size(), hosts[0]->get_speed()};
  });
  spec.foreign.hosts = answer[0];
  if (spec.device.compute_rate == DeviceSpec().compute_rate && answer[1].get<double>() > 0)
    spec.device.compute_rate = FlopRate(answer[1].get<double>());
  spec.foreign.routes_among_first = [path, efficiency = spec.network.efficiency](int count) {
    return routes_among_first(path, count, efficiency);
  };
}

}  // namespace collsim
