#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace collsim::test {

/// Writes one rank's file as the PyTorch profiler would. Times are in microseconds.
class KinetoFile {
 public:
  static constexpr int compute_stream = 7;
  static constexpr int nccl_stream = 20;

  KinetoFile(int rank, int ranks);

  /// The named arguments of a collective on that many bytes.
  static Json named(const std::string& collective, int64_t bytes, const std::string& ranks = "[]");

  Json& event(const std::string& category, const std::string& name, double begin, double end,
              Json args = Json::object());
  void step(int number, double begin, double end);
  /// Returns its correlation.
  int call(const std::string& name, double begin, double end);
  void kernel(double launch, double begin, double end, int stream = compute_stream);
  void nccl(double launch, double begin, double end, Json args, int stream = nccl_stream);

  std::string text() const { return document.dump(1); }

  Json document;
  double clock_offset = 0;  ///< added to the times of later events

 private:
  int correlation_ = 0;
};

/// Writes one rank's Chakra trace.
class ChakraFile {
 public:
  enum Type { metadata = 1, computation = 4, send = 5, receive = 6, collective = 7 };

  /// Parts of protobuf messages.
  static std::string varint(uint64_t number);
  static std::string field(int number, uint64_t value);
  static std::string field(int number, const std::string& bytes);
  /// `value` is one of an attribute's fields.
  static std::string attribute(const std::string& name, const std::string& value);

  /// `more` holds further fields of the node.
  ChakraFile& node(uint64_t id, Type type, const std::vector<uint64_t>& after, uint64_t microseconds,
                   const std::map<std::string, int64_t>& attributes = {}, const std::string& more = "");

  std::string bytes = "\x07" + field(1, "0.0.4");
};

}  // namespace collsim::test
