#include "engine/simgrid/xml_query.hpp"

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
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "core/child.hpp"
#include "platform/export_record.hpp"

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
class CapturedStderr {
 public:
  CapturedStderr() = default;
  CapturedStderr(const CapturedStderr&) = delete;
  CapturedStderr& operator=(const CapturedStderr&) = delete;
  ~CapturedStderr() { close(file_); }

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
  const CapturedStderr captured;
  Child child([&] {
    captured.capture();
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
    const std::string words = captured.first_line();
    throw InputError({path}, "SimGrid cannot use the file: " + (words.empty() ? error.what() : words));
  }
}

class Tabulator {
 public:
  explicit Tabulator(const RouteQuery& query) : query_(query) {
    if (query.rails == 0) return;
    for (s4u::Link* link : s4u::Engine::get_instance()->get_all_links())
      numbered_[link->get_name().substr(link->get_name().rfind('_') + 1)] = link;
  }

  Answer tabulate(std::span<s4u::Host* const> hosts) {
    Answer names = Answer::array();
    for (const s4u::Host* from : hosts) {
      names.push_back(from->get_name());
      std::vector<std::istringstream> rails;
      for (int rail = 0; rail < query_.rails; ++rail) {
        const char* routes = from->get_property(property::rail + std::to_string(rail));
        rails.emplace_back(routes ? routes : "");
      }
      for (const s4u::Host* to : hosts) {
        const Path usual = path_between(*from, *to);
        add_route(usual);
        for (std::istringstream& rail : rails) add_route(next_path(rail, *from).value_or(usual));
      }
    }
    return {{"hosts", names},    {"links", links_}, {"fat_pipes", fat_pipes_}, {"nics", nics_},
            {"starts", starts_}, {"steps", steps_}, {"latencies", latencies_}};
  }

 private:
  struct Path {
    std::vector<s4u::Link*> links;
    double latency = 0;
  };

  static bool is_fat_pipe(const s4u::Link* link) {
    return link->get_sharing_policy() == s4u::Link::SharingPolicy::FATPIPE;
  }

  Path path_between(const s4u::Host& from, const s4u::Host& to) const {
    Path path;
    if (&from == &to && (!query_.loopback || from.get_core_count() == 1)) return path;
    from.route_to(&to, path.links, &path.latency);
    if (path.links.empty() && &from == &to)
      throw InputError(fmt::format(
          "the ranks of host '{}' need a route from it to itself, such as a cluster's 'loopback_bw'", from.get_name()));
    if (path.links.empty())
      throw InputError(fmt::format("no route leads from host '{}' to host '{}'", from.get_name(), to.get_name()));
    if (!(path.latency >= 0 && std::isfinite(path.latency)))
      throw InputError(
          fmt::format("the route from '{}' to '{}' has a latency of {}", from.get_name(), to.get_name(), path.latency));
    return path;
  }

  std::optional<Path> next_path(std::istream& routes, const s4u::Host& from) const {
    std::string route;
    std::getline(routes, route, ';');
    std::istringstream numbers(route);
    Path path;
    for (std::string number; numbers >> number;) {
      const auto link = numbered_.find(number);
      if (link == numbered_.end())
        throw InputError(fmt::format("a rail of host '{}' takes the link whose id ends in _{}, but there is none",
                                     from.get_name(), number));
      path.links.push_back(link->second);
      path.latency += link->second->get_latency();
    }
    return path.links.empty() ? std::nullopt : std::optional(path);
  }

  void add_route(const Path& path) {
    // Flows do not share a fat pipe, so it counts only where it is the narrowest link, as that route's own.
    const auto narrowest = std::ranges::min_element(
        path.links, {}, [](const s4u::Link* link) { return std::pair(link->get_bandwidth(), is_fat_pipe(link)); });
    for (const s4u::Link* link : path.links) {
      if (is_fat_pipe(link) && link != *narrowest) continue;
      if (is_fat_pipe(link)) fat_pipes_.push_back(links_.size());
      if (is_fat_pipe(link) || !numbers_.contains(link)) add_link(*link);
      steps_.push_back(numbers_[link]);
    }
    starts_.push_back(steps_.size());
    latencies_.push_back(path.latency);
  }

  void add_link(const s4u::Link& link) {
    if (!(link.get_bandwidth() >= 1 && std::isfinite(link.get_bandwidth())))
      throw InputError(fmt::format("link '{}' needs a finite bandwidth above zero", link.get_name()));
    numbers_[&link] = links_.size();
    if (link.get_property(property::nic)) nics_.push_back(links_.size());
    const char* tier = link.get_property(property::tier);
    links_.push_back({link.get_name(), link.get_bandwidth(), link.get_latency(),
                      tier ? as::integer(0, max_ranks).parse(Value::scalar(tier, {link.get_name()})) : 0});
  }

  RouteQuery query_;
  std::unordered_map<std::string, s4u::Link*> numbered_;  ///< by the end of their ids
  std::unordered_map<const s4u::Link*, ResourceId> numbers_;
  Answer links_ = Answer::array();
  std::vector<ResourceId> fat_pipes_;
  std::vector<ResourceId> nics_;
  std::vector<uint32_t> starts_{0};
  std::vector<ResourceId> steps_;
  std::vector<double> latencies_;
};

}  // namespace

std::vector<SimGridHost> simgrid_hosts(const std::string& path) {
  const Answer answer = ask_simgrid(path, [](const Hosts& hosts) {
    if (hosts.empty()) throw InputError("the platform has no hosts");
    Answer list = Answer::array();
    for (const s4u::Host* host : hosts) list.push_back({host->get_name(), host->get_speed(), host->get_core_count()});
    return list;
  });
  std::vector<SimGridHost> hosts;
  for (const Answer& host : answer) hosts.push_back({host[0], FlopRate(host[1].get<double>()), host[2]});
  return hosts;
}

RouteTable simgrid_routes(const std::string& path, const RouteQuery& query) {
  if (query.hosts > max_hosts)
    throw JobDoesNotFit(fmt::format("a job may span {} hosts of a SimGrid file, not {}", max_hosts, query.hosts));
  const Answer answer = ask_simgrid(path, [&](const Hosts& hosts) {
    if (std::ssize(hosts) < query.hosts) throw InputError("the file has changed during the run");
    return Tabulator(query).tabulate(std::span(hosts).first(query.hosts));
  });
  RouteTable table{.rails = query.rails};
  answer["hosts"].get_to(table.hosts);
  answer["fat_pipes"].get_to(table.fat_pipes);
  answer["nics"].get_to(table.nics);
  answer["starts"].get_to(table.starts);
  answer["steps"].get_to(table.steps);
  for (const Answer& latency : answer["latencies"]) table.latencies.emplace_back(latency.get<double>());
  for (const Answer& link : answer["links"])
    table.links.push_back({link[0], "", Rate(link[1].get<double>()), Seconds(link[2].get<double>()), link[3]});
  return table;
}

}  // namespace collsim
