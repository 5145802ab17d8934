#include "core/progress.hpp"

#include <utility>

namespace collsim {
namespace {

ProgressListener& current_listener() {
  static ProgressListener listener;
  return listener;
}

}  // namespace

ProgressScope::ProgressScope(ProgressListener listener)
    : outer_(std::exchange(current_listener(), std::move(listener))) {}

ProgressScope::~ProgressScope() { current_listener() = std::move(outer_); }

void report_progress(const char* activity, std::optional<double> share) {
  if (const ProgressListener& listener = current_listener()) listener(activity, share);
}

}  // namespace collsim
