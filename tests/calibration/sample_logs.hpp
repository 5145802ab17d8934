#pragma once

#include <fmt/core.h>

#include "calibration/measurement.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

// What the tests of the readers share.
namespace collsim::test::reading {

inline Measurements measurements_in(const std::string& text, std::vector<std::string> arguments = {}) {
  const Folder folder;
  arguments.push_back(folder.write("log", text));
  return read_measurements(arguments);
}

inline std::string complaint_about(const std::string& text, const std::vector<std::string>& arguments = {}) {
  return error_of([&] { measurements_in(text, arguments); });
}

// "collective algorithm settings nodes/ranks size microseconds" for each row.
inline std::string digest_of(const Measurements& measurements) {
  std::vector<std::string> rows;
  for (const Measurement& row : measurements.rows) {
    const Request& scenario = row.point;
    std::string settings;
    for (const auto& [name, setting] : row.point.settings) settings += " " + name + "=" + to_string(setting);
    rows.push_back(fmt::format("{} {}{} {}/{} {} {:g}", name_of(scenario.collective.value_or(Collective::summa)),
                               row.point.algorithm, settings, scenario.job.nodes.value_or(0),
                               scenario.job.ranks.value_or(0), row.size.value(), row.time.value() * 1e6));
  }
  return join(rows, "; ");
}

inline std::string seen_in(const std::string& text, const std::vector<std::string>& arguments = {}) {
  return digest_of(measurements_in(text, arguments));
}

inline std::string remarks_on(const std::string& text, const std::vector<std::string>& arguments = {}) {
  return join(measurements_in(text, arguments).all_warnings(), "; ");
}

inline Call call_of(const Measurement& row) { return row.point.call(row.point.job.ranks.value_or(0)); }

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

inline const std::string nccl_head =
    R"(# nThread 1 nGpus 1 minBytes 8 maxBytes 4000000 step: 2(factor) warmup iters: 3 iters: 7 agg iters: 1 validation: 1
# Using devices
#  Rank  0 Group  0 Pid  11 on 1st device  0 [0x10] GPU
#  Rank  1 Group  0 Pid  12 on 1st device  1 [0x20] GPU
#  Rank  2 Group  0 Pid  11 on two device  0 [0x10] GPU
#  Rank  3 Group  0 Pid  12 on two device  1 [0x20] GPU
)";
inline const std::string nccl_titles = "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
inline const std::string nccl_row = "4000000 1000000 float sum -1 100.0 40.00 60.00 0 80.0 50.00 75.00 0\n";
inline const std::string nccl_end = "# Avg bus bandwidth    : 60 \n";
inline const std::string nccl_log = nccl_head + nccl_titles + nccl_row + nccl_end;
inline const std::string nccl_seen = "allreduce nccl 2/4 4000000 100";

inline const std::string osu_log = R"(
# OSU MPI-CUDA Allgather Latency Test v7.4
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations
2                       5.50              5.00              6.00        1000
1024                    9.25              9.00              9.50        1000
)";

inline const std::string imb_log = R"(# Benchmarking PingPong
# #processes = 2
#---------------------------------------------------
       #bytes #repetitions      t[usec]   Mbytes/sec
            0         1000         1.00         0.00
           64         1000         2.00        32.00
# Benchmarking Alltoall
# #processes = 8
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
           16         1000         3.00         5.00         4.00
      4194304 out-of-mem.; needed X=  2.000 GB
# Benchmarking Barrier
# #processes = 8
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000         6.00         8.00         7.00
# Benchmarking Allgatherv
# #processes = 8
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
           16         1000         3.00         5.00         4.00
)";

inline const std::string boxed_log = R"(+--------------+----------------+
| bcast_device | 64-bit-warp    |
+--------------+----------------+
| size (Bytes) |   latency us   |
+--------------+----------------+
| 256          | 4.500000       |
+--------------+----------------+
)";

}  // namespace collsim::test::reading
