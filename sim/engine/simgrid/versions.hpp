// All that differs between SimGrid 3.32 (Debian 12) and 4.0 (Debian 13).
#pragma once

#include <simgrid/version.h>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>

namespace collsim::simgrid_version {

namespace s4u = simgrid::s4u;
using Zone = simgrid::kernel::routing::NetZoneImpl;
using CompletionHandler = std::function<void(const s4u::Activity&)>;

#if SIMGRID_VERSION_MAJOR >= 4

constexpr const char* timing_precision = "precision/timing";
constexpr const char* work_precision = "precision/work-amount";

inline void add_to_platform(Zone& zone, s4u::Engine& engine) { zone.set_parent(engine.get_netzone_root()->get_impl()); }
inline s4u::Host* add_host(Zone& zone, const std::string& name) { return zone.get_iface()->add_host(name, 1.0); }
inline s4u::Link* add_link(Zone& zone, const std::string& name, double bandwidth) {
  return zone.get_iface()->add_link(name, bandwidth);
}
inline void on_completion(const CompletionHandler& handler) { s4u::Comm::on_completion_cb(handler); }

#else

constexpr const char* timing_precision = "surf/precision";
constexpr const char* work_precision = "maxmin/precision";

inline void add_to_platform(Zone& /*zone*/, s4u::Engine& /*engine*/) {}  // the first zone is the platform
inline s4u::Host* add_host(Zone& zone, const std::string& name) { return zone.get_iface()->create_host(name, 1.0); }
inline s4u::Link* add_link(Zone& zone, const std::string& name, double bandwidth) {
  return zone.get_iface()->create_link(name, bandwidth);
}
inline void on_completion(const CompletionHandler& handler) { s4u::Activity::on_completion_cb(handler); }

#endif

}  // namespace collsim::simgrid_version
