#include "support/traces.hpp"

#include <utility>

namespace collsim::test {

KinetoFile::KinetoFile(int rank, int ranks)
    : document({{"distributedInfo", {{"rank", rank}, {"world_size", ranks}}}, {"traceEvents", Json::array()}}) {}

Json KinetoFile::named(const std::string& collective, int64_t bytes, const std::string& ranks) {
  return {{"Collective name", collective}, {"In msg nelems", bytes / 4},
          {"Out msg nelems", bytes / 4},   {"dtype", "Float"},
          {"Process Group Name", ranks},   {"Process Group Ranks", ranks}};
}

Json& KinetoFile::event(const std::string& category, const std::string& name, double begin, double end, Json args) {
  return document["traceEvents"].emplace_back(Json{{"ph", "X"},
                                                   {"cat", category},
                                                   {"name", name},
                                                   {"pid", 1},
                                                   {"tid", 1},
                                                   {"ts", begin + clock_offset},
                                                   {"dur", end - begin},
                                                   {"args", std::move(args)}});
}

void KinetoFile::step(int number, double begin, double end) {
  event("user_annotation", "ProfilerStep#" + std::to_string(number), begin, end);
}

int KinetoFile::call(const std::string& name, double begin, double end) {
  event("cuda_runtime", name, begin, end, {{"correlation", ++correlation_}});
  return correlation_;
}

void KinetoFile::kernel(double launch, double begin, double end, int stream) {
  event("kernel", "gemm", begin, end,
        {{"stream", stream}, {"correlation", call("cudaLaunchKernel", launch, launch + 1)}});
}

void KinetoFile::nccl(double launch, double begin, double end, Json args, int stream) {
  args["stream"] = stream;
  args["correlation"] = call("cudaLaunchKernelExC", launch, launch + 1);
  event("kernel", "ncclDevKernel_SendRecv", begin, end, std::move(args));
}

std::string ChakraFile::varint(uint64_t number) {
  std::string bytes;
  for (; number >= 128; number /= 128) bytes += static_cast<char>(128 + number % 128);
  return bytes + static_cast<char>(number);
}

std::string ChakraFile::field(int number, uint64_t value) { return varint(number * 8) + varint(value); }

std::string ChakraFile::field(int number, const std::string& bytes) {
  return varint(number * 8 + 2) + varint(bytes.size()) + bytes;
}

std::string ChakraFile::attribute(const std::string& name, const std::string& value) {
  return field(10, field(1, name) + value);
}

ChakraFile& ChakraFile::node(uint64_t id, Type type, const std::vector<uint64_t>& after, uint64_t microseconds,
                             const std::map<std::string, int64_t>& attributes, const std::string& more) {
  std::string packed;
  for (const uint64_t earlier : after) packed += varint(earlier);
  std::string message =
      (id > 0 ? field(1, id) : "") + field(3, type) + field(5, packed) + field(7, microseconds) + more;
  for (const auto& [name, value] : attributes) message += attribute(name, field(9, static_cast<uint64_t>(value)));
  bytes += varint(message.size()) + message;
  return *this;
}

}  // namespace collsim::test
