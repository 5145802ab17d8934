#include "check/products.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "schedule/product.hpp"

namespace collsim {
namespace {

class Tracker {
 public:
  Tracker(const Schedule& schedule, const Order& order)
      : schedule_(schedule),
        order_(order),
        product_(*schedule.call.product),
        tiles_(product_.tiles),
        done_(tiles_.m * tiles_.n * tiles_.k),
        last_product_(tiles_.m * tiles_.n) {}

  void run() {
    for (const Event event : order_.events()) {
      const Operation& op = schedule_.operations[event.op()];
      if (event.stage() != Progress::delivered || op.count == 0) continue;
      if (op.action == Action::compute)
        multiply(event.op(), op);
      else
        move(event.op(), op);
    }
    for (int i = 0; i < tiles_.m; ++i)
      for (int j = 0; j < tiles_.n; ++j)
        for (int k = 0; k < tiles_.k; ++k) {
          const Tile a = product_.a_tile(i, k);
          const Tile b = product_.b_tile(k, j);
          if (!done_[index(i, j, k)] && !product_.is_zero(a) && !product_.is_zero(b))
            throw CheckError(fmt::format("{} is never multiplied by {}", product_.name(a), product_.name(b)));
        }
  }

 private:
  [[noreturn]] void fail(OpId op, const std::string& cause) const {
    throw CheckError(schedule_.name(op) + " " + cause);
  }

  int index(int i, int j, int k) const { return (i * tiles_.n + j) * tiles_.k + k; }
  int64_t place(Tile tile, Rank rank) const { return int64_t{tile} * product_.ranks + rank; }

  // An operation has one length, so a product's is that of its first tile.
  Tile read(OpId op, const Span& span, bool has_length = true) const {
    const Count elements = product_.tile_elements();
    const auto tile = static_cast<Tile>(span.offset / elements);
    if (span.offset % elements != 0 || span.offset / elements >= product_.tile_count() ||
        (has_length && span.count != product_.span(tile, span.rank, span.buffer).count))
      fail(op, fmt::format("reads {}, which is not a tile", to_string(span)));
    const auto arrival = arrivals_.find(place(tile, span.rank));
    const bool is_there = span.buffer == Buffer::input ? span.rank == product_.owner(tile) && !product_.is_zero(tile)
                                                       : span.buffer == Buffer::scratch && arrival != arrivals_.end() &&
                                                             order_.precedes(delivered(arrival->second), started(op));
    if (!is_there)
      fail(op, fmt::format("can read {} on rank {} before it has arrived", product_.name(tile), span.rank));
    return tile;
  }

  void move(OpId op, const Operation& operation) {
    const Tile tile = read(op, operation.source());
    if (operation.action != Action::copy || operation.target_buffer != Buffer::scratch ||
        operation.target_offset != operation.source_offset || !schedule_.traits_of(operation).pieces.empty())
      fail(op, fmt::format("must copy {} whole, to the same offset in scratch", product_.name(tile)));
    if (!arrivals_.try_emplace(place(tile, operation.to), op).second)
      fail(op, fmt::format("overwrites {} on rank {}", product_.name(tile), operation.to));
  }

  void multiply(OpId op, const Operation& operation) {
    const Tile left = read(op, operation.source());
    const Tile right = read(op, operation.addend(), false);
    const auto refuse = [&](const std::string& cause) {
      fail(op, fmt::format("multiplies {} by {}{}", product_.name(left), product_.name(right), cause));
    };
    const Product::Position a = product_.position(left);
    const Product::Position b = product_.position(right);
    if (!a.in_a || b.in_a || a.column != b.row) refuse(", which do not belong together");
    if (const Rank home = product_.grid.at(a.row, b.column); home != operation.to)
      refuse(fmt::format(" on rank {}, but rank {} holds their sum", operation.to, home));
    if (done_[index(a.row, b.column, a.column)]) refuse(" a second time");
    done_[index(a.row, b.column, a.column)] = true;
    std::optional<OpId>& last = last_product_[a.row * tiles_.n + b.column];
    if (last && !order_.precedes(delivered(*last), started(op)))
      refuse(fmt::format(" while {} adds to the same sum", schedule_.name(*last)));
    last = op;
  }

  const Schedule& schedule_;
  const Order& order_;
  const Product& product_;
  const Shape tiles_;
  std::vector<bool> done_;
  std::vector<std::optional<OpId>> last_product_;  ///< by tile of C
  std::unordered_map<int64_t, OpId> arrivals_;     ///< by place
};

}  // namespace

void check_products(const Schedule& schedule, const Order& order) { Tracker(schedule, order).run(); }

}  // namespace collsim
