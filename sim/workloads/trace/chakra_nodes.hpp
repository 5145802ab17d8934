#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace collsim::trace {

/// A node of a Chakra execution trace, as far as a replay uses it.
struct ChakraNode {
  enum Type : uint64_t { metadata = 1, send = 5, receive = 6, collective = 7 };

  uint64_t id = 0;
  uint64_t type = 0;
  std::string_view name;
  std::string_view input_values;
  std::vector<uint64_t> data_dependencies;
  uint64_t microseconds = 0;
  /// Its attributes. Writers disagree on their types, and a double holds every value that makes sense.
  std::optional<double> is_cpu_op, comm_type, comm_size, comm_src, comm_dst, comm_tag, num_ops;
  std::string pg_name;
};

/// The nodes point into `bytes`. Throws InputError.
std::vector<ChakraNode> read_chakra_nodes(std::string_view bytes, const std::string& path);

}  // namespace collsim::trace
