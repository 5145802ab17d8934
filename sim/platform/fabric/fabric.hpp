#pragma once

#include <memory>

#include "platform/network.hpp"
#include "platform/spec.hpp"

namespace collsim {

/// Throws JobDoesNotFit if a machine cannot have that many links.
ResourceId checked_link_count(int64_t links);

/// The switches of one pod and the links among them, numbered from 0.
class Fabric {
 public:
  /// {"leaf", 3} is leaf3.
  struct Switch {
    const char* kind = "";
    int number = -1;  ///< -1 for the only one of its kind
  };

  struct Ends {
    Switch from;
    Switch to;
    std::array<ResourceId, 2> pools{no_link, no_link};
  };

  /// A run of links that are alike.
  struct LinkGroup {
    ResourceId first = 0;
    ResourceId count = 0;
    Rate capacity;
    Seconds latency;
    bool is_pool = false;

    bool holds(ResourceId link) const { return first <= link && link < first + count; }
    void cross(int64_t index, Route& route) const {
      route.resources.push_back(first + index);
      route.latency += latency;
    }
  };

  virtual ~Fabric() = default;

  /// The switch that a NIC plugs into.
  virtual Switch leaf_of(int node, int nic) const = 0;
  /// Appends the way from one leaf to another, which differs from it.
  virtual void route(int from, int to, uint64_t hash, Route& route) const = 0;
  virtual Ends ends(ResourceId link) const = 0;
  virtual std::string name(Switch named) const {
    return named.kind + (named.number >= 0 ? std::to_string(named.number) : "");
  }

  const std::vector<LinkGroup>& link_groups() const { return link_groups_; }
  ResourceId size() const { return link_groups_.empty() ? 0 : link_groups_.back().first + link_groups_.back().count; }

 protected:
  LinkGroup add_links(int64_t count, Rate capacity, Seconds latency);
  LinkGroup add_pools(int64_t count, Rate capacity, Seconds latency);

 private:
  std::vector<LinkGroup> link_groups_;
};

/// These compute their routes, and store nothing by link. One switch is the tree with a single leaf.
std::unique_ptr<Fabric> make_fat_tree(const PlatformSpec& spec, int nodes);
std::unique_ptr<Fabric> make_dragonfly(const PlatformSpec& spec, int nodes);

/// The points of a torus or a mesh, counted with the last axis fastest, are its leaves.
std::unique_ptr<Fabric> make_grid(const std::vector<int>& shape, bool wraps, Rate capacity, Seconds latency);
/// The lengths, longest first, of the most even grid with exactly that many points.
std::vector<int> squarest_shape(int points, int axes);

}  // namespace collsim
