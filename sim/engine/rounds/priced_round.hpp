#pragma once

#include <boost/container/small_vector.hpp>

#include "engine/cost_model.hpp"
#include "engine/timeline.hpp"

namespace collsim::rounds {

/// What decides an operation's costs, apart from its ranks.
struct Kind {
  Count count = -1;
  uint32_t traits = 0;  ///< the first of those that differ only in their labels
  Action action{};
  Buffer source{};
  Buffer target{};
  bool is_local = false;

  friend bool operator==(const Kind&, const Kind&) = default;
};

/// The costs that follow from that alone.
struct Overheads {
  Seconds issue;
  Seconds tail;
  Seconds reception;
  double work = 0;  ///< as the bytes of a flow through the device
  int source_lane = 0;
  int target_lane = 0;
  Handshake handshake{};
};

/// An operation of the current round, with all its costs.
struct Message {  // NOLINT(bugprone-exception-escape): small_vector's move never has to allocate
  Kind kind;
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
    if (kind_of(op) != message.kind || op.from != message.from || op.to != message.to || !may_reuse_)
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
  Kind kind_of(const Operation& op) const {
    return {op.count, unlabelled_[op.traits], op.action, op.source_buffer, op.target_buffer, op.from == op.to};
  }
  void price(const ScheduledOp& op, Message& message);

  const Schedule& schedule_;
  const Platform& platform_;
  const Costs& costs_;
  const bool may_reuse_;
  std::vector<uint32_t> unlabelled_;  ///< by traits
  std::vector<Message> messages_;
  size_t size_ = 0;
  Kind last_kind_;
  Overheads last_overheads_;
  bool has_plain_flows_ = true;
};

}  // namespace collsim::rounds
