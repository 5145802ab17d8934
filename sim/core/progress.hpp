#pragma once

#include <functional>
#include <optional>

namespace collsim {

/// Hears what a long run is doing, as in "replaying", and how much of that is done, if that is known.
using ProgressListener = std::function<void(const char* activity, std::optional<double> share)>;

/// Sets the listener of this process while the object lives.
class ProgressScope {
 public:
  explicit ProgressScope(ProgressListener listener);
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;
  ~ProgressScope();

 private:
  ProgressListener outer_;
};

void report_progress(const char* activity, std::optional<double> share = {});

/// Counts the items of a long loop, and reports now and then.
class ProgressCounter {
 public:
  ProgressCounter(const char* activity, double items) : activity_(activity), items_(items) {}

  void add(size_t items = 1) {
    constexpr size_t between_reports = 1024;
    done_ += items;
    if (done_ < next_report_) return;
    next_report_ = done_ + between_reports;
    report_progress(activity_, static_cast<double>(done_) / items_);
  }

 private:
  const char* activity_;
  double items_;
  size_t done_ = 0;
  size_t next_report_ = 0;
};

}  // namespace collsim
