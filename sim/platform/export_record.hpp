#pragma once

#include "platform/platform.hpp"

namespace collsim {

/// The properties in which an exported SimGrid file keeps what SimGrid has no place for. SimGrid passes over them.
namespace property {
constexpr const char* machine = "collsim/machine";  ///< of the zone: an ExportRecord
constexpr const char* slot = "collsim/seat";        ///< of a host: a SlotRecord. Stored files have this name
constexpr const char* tier = "collsim/tier";        ///< of a link: an index into the record's tiers
constexpr const char* nic = "collsim/nic";          ///< of a link: present if it is a NIC's
/// Of a host, followed by a rail's number: its routes on that rail to each host, parted by ';'. A route lists the
/// numbers that end its links' ids, or nothing if it is the pair's usual one.
constexpr const char* rail = "collsim/rail";
}  // namespace property

/// What algorithms and the libraries' costs ask of a platform, beside its routes.
struct ExportRecord {
  std::string origin;    ///< the platform's name
  std::string software;  ///< its software_digest()
  Machine machine;       ///< without slots
  std::vector<std::string> tiers;
  int rails = 0;  ///< that have routes of their own
  LinkSpec network;
  Seconds node_latency;
  int domain = 1;
  FlopRate compute_rate;  ///< of a healthy host

  void declare(Keys& keys);
};

struct SlotRecord : Slot {
  double speed = 1;

  void declare(Keys& keys);
};

/// SimGrid has no infinite speed.
constexpr FlopRate speed_of_free_arithmetic{1e18};

/// Of the costs that the file leaves to a base: the software's, and the rates of copying and reducing.
std::string software_digest(const PlatformSpec& spec);

/// On one line of YAML.
std::string export_record_text(const Platform& platform, int rails);
std::string slot_record_text(const Platform& platform, Rank rank);

/// These throw an InputError that points at `text`.
ExportRecord read_export_record(const Value& text);
SlotRecord read_seat_record(const Value& text, const Machine& machine);

}  // namespace collsim
