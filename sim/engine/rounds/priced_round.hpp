#pragma once

#include <boost/container/small_vector.hpp>

#include "engine/overheads.hpp"
#include "engine/timeline.hpp"

namespace collsim::rounds {

/// An operation of the current round, with all its costs.
struct Message {  // NOLINT(bugprone-exception-escape): small_vector's move never has to allocate
  OperationKind kind;
  Rank from = 0;
  Rank to = 0;
  OpId id = 0;
  int tier = 0;
  bool is_staged = false;
  bool is_received = false;  ///< its reception has had its turn on the lane
  Overheads overheads;
  Seconds latency;
  Seconds landing;
  boost::container::small_vector<ResourceId, 4> links;
  double bytes = 0;
  double weight = 1;
  Rate cap;
  Rate rate;  ///< these two, if it meets no other flow
  Seconds duration;
  Seconds posted;    ///< when the receiver is ready for it ...
  Seconds received;  ///< ... and has paid for it
  OperationTimes at;

  Flow flow() const { return {{links.data(), links.size()}, bytes, cap, weight}; }
};

/// The operations of one round after the other. A cost is worked out only where it differs from that of the operation
/// before, and from that of the one in the same place of the last round.
class PricedRound {
 public:
  PricedRound(const Schedule& schedule, const Platform& platform, const Costs& costs);

  Message& add(const ScheduledOp& op, bool is_staged) {
    if (size_ == messages_.size()) messages_.emplace_back();
    Message& message = messages_[size_++];
    if (overheads_.kind_of(op) != message.kind || op.from != message.from || op.to != message.to ||
        !overheads_.kinds_decide())
      price(op, message);
    message.id = op.id;
    message.is_staged = is_staged;
    return message;
  }

  std::span<Message> messages() { return {messages_.data(), size_}; }
  void begin_next() { size_ = 0; }
  /// False once a transfer has needed more than one flow, or a flow that takes no time.
  bool has_plain_flows() const { return has_plain_flows_; }

 private:
  void price(const ScheduledOp& op, Message& message);

  const Platform& platform_;
  const Costs& costs_;
  OverheadCache overheads_;
  std::vector<Message> messages_;
  size_t size_ = 0;
  bool has_plain_flows_ = true;
};

}  // namespace collsim::rounds
