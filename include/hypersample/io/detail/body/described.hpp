// The body file that people write: see docs/bodies.md.
#pragma once

#include <numbers>

#include "hypersample/body/body_plan.hpp"
#include "hypersample/io/detail/body/table.hpp"
#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io::detail {

class DescribedBody {
 public:
  explicit DescribedBody(const BodyTable& file) {
    file.allow({"version", "unit", "tolerance", "pairs", "part"});
    if (file.has("unit")) read_unit(file);
    if (file.has("tolerance")) plan.tolerance = file.number("tolerance");
    if (plan.tolerance != 0 && (plan.tolerance < 1e-4 || plan.tolerance > 0.5)) {
      file.fail("tolerance", "is neither 0 nor from 0.0001 to 0.5");
    }
    for (const BodyTable& part : file.tables("part", max_body_items)) read_part(part);
    if (plan.parts.empty()) file.fail("part", "is missing: a body needs at least one [[part]]");
    if (file.has("pairs")) read_pairs(file);
  }

  BodyPlan plan;

 private:
  static constexpr double degree = std::numbers::pi / 180;

  void read_unit(const BodyTable& file) {
    const auto metres = metres_in(file.text("unit"));
    if (!metres) file.fail("unit", "is none of m, cm and mm; leave it out for any other");
    unit_ = *metres;
  }

  void read_part(const BodyTable& table) {
    BodyPlan::Part part;
    part.name = table.name();
    if (index_named(plan.parts, part.name.view()) >= 0) table.fail("name", "is another part's");
    if (plan.parts.empty()) {
      if (table.has("parent")) table.fail("parent", "is given, but the first part is the root");
      read_root(table, part);
    } else {
      table.allow({"name", "parent", "offset", "joint", "axis", "limits", "spread", "speed",
                   "landmarks", "capsules"});
      part.parent = index_named(plan.parts, table.text("parent"));
      if (part.parent < 0) table.fail("parent", "names no part above this one");
      part.offset = unit_ * table.vector("offset");
      read_joint(table, part);
    }
    const int index = static_cast<int>(plan.parts.size());
    plan.parts.push_back(part);
    if (table.has("landmarks")) read_landmarks(table, index);
    for (const BodyTable& capsule : table.tables("capsules", max_body_items)) {
      capsule.allow({"from", "to", "radius"});
      if (std::ssize(plan.capsules) == max_body_items) too_many(table, "capsules");
      plan.capsules.push_back({index, unit_ * capsule.vector("from"), unit_ * capsule.vector("to"),
                               unit_ * capsule.positive("radius")});
    }
  }

  /// `unit` takes the file's numbers to the joint's chart.
  static double step(const BodyTable& table, double otherwise, double unit = degree) {
    if (!table.has("speed")) return otherwise;
    const double turn = unit * table.positive("speed") * MotionPrior<double>::interval;
    return square(clamp(turn, 1e-3, 1.0));
  }

  void read_root(const BodyTable& table, BodyPlan::Part& part) {
    const std::string kind = table.has("joint") ? table.text("joint") : "free";
    plan.fixed_base = same_letters(kind, "fixed");
    if (plan.fixed_base) return table.allow({"name", "joint", "landmarks", "capsules"});
    if (!same_letters(kind, "free")) table.fail("joint", "of the root is neither free nor fixed");
    table.allow({"name", "joint", "speed", "landmarks", "capsules"});
    part.prior.step = Sym3<double>::isotropic(step(table, 2e-4));
  }

  void read_joint(const BodyTable& table, BodyPlan::Part& part) const {
    const std::string kind = table.has("joint") ? table.text("joint") : "ball";
    if (same_letters(kind, "fixed")) {
      table.allow({"name", "parent", "offset", "joint", "landmarks", "capsules"});
      part.prior = fixed_joint();
    } else if (same_letters(kind, "ball")) {
      if (table.has("axis")) table.fail("axis", "is only for a hinge or a slide");
      const auto [x, y, z] = read_limits(table, false);
      part.prior = ball_joint(x, y, z, step(table, 1e-3));
      read_spread(table, degree, Sym3<double>::isotropic(1), part.prior);
    } else if (same_letters(kind, "hinge")) {
      const Vec3<double> axis = read_axis(table);
      part.prior = hinge_joint(axis, read_limits(table, true)[0], step(table, 1e-3));
      read_spread(table, degree, Sym3<double>::outer(axis, axis), part.prior);
    } else if (same_letters(kind, "slide")) {
      const std::vector<double> limits = table.numbers("limits", {2});
      const SlidingJoint joint{read_axis(table), unit_ * limits[0], unit_ * limits[1]};
      if (!(joint.upper - joint.lower > 1e-9)) table.fail("limits", "must be [lower, upper]");
      part.slide = joint.slide();
      part.prior = joint.prior(step(table, 1e-3, unit_ / part.slide));
      read_spread(table, unit_ / part.slide, Sym3<double>::outer(joint.axis, joint.axis),
                  part.prior);
    } else {
      table.fail("joint", "is not ball, hinge, slide or fixed");
    }
  }

  static Vec3<double> read_axis(const BodyTable& table) {
    if (norm(table.vector("axis")) == 0) table.fail("axis", "has no length");
    return normalised(table.vector("axis"));
  }

  /// `free` projects on what the joint lets change.
  static void read_spread(const BodyTable& table, double unit, const Sym3<double>& free,
                          JointPrior<double>& prior) {
    if (!table.has("spread")) return;
    const double variance = square(min(unit * table.positive("spread"), 1.0));
    prior.covariance = fixed_joint().covariance + variance * free;
  }

  static std::array<JointRange, 3> read_limits(const BodyTable& table, bool hinge) {
    std::array<JointRange, 3> ranges{};
    if (!table.has("limits")) return ranges;
    const auto limits = hinge ? table.numbers("limits", {2}) : table.numbers("limits", {2, 6});
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double lower = limits[2 * axis % limits.size()];
      const double upper = limits[(2 * axis + 1) % limits.size()];
      if (lower > upper || upper - lower > 360) {
        table.fail("limits", "must be [lower, upper] in degrees, at most 360 apart");
      }
      ranges.at(axis) = {degree * lower, degree * upper};
    }
    return ranges;
  }

  void read_landmarks(const BodyTable& part, int index) {
    const BodyTable table{part.path, part.node("landmarks").as_table()};
    if (table.table == nullptr) part.fail("landmarks", "is not like { Name = [x, y, z] }");
    if (std::ssize(plan.landmarks) + std::ssize(*table.table) > max_body_items) {
      too_many(part, "landmarks");
    }
    std::vector<std::string_view> names;
    for (const auto& [key, value] : *table.table) names.push_back(key.str());
    sort_by(names, [&](std::string_view name) { return place_in_file(table.node(name)); });
    for (const std::string_view name : names) {
      if (index_named(plan.landmarks, name) >= 0) table.fail(name, "names two landmarks");
      plan.landmarks.push_back({table.name(name, name), index, unit_ * table.vector(name)});
    }
  }

  void read_pairs(const BodyTable& file) {
    const std::string form = R"(is not like [["Left", "Right"], ...])";
    const toml::array* pairs = file.node("pairs").as_array();
    if (pairs == nullptr) file.fail("pairs", form);
    std::vector<bool> paired(plan.landmarks.size());
    const auto claim = [&](const toml::node& item) {
      const std::string name = item.value_or(std::string());
      const int k = index_named(plan.landmarks, name);
      if (k < 0) file.fail("pairs", joined("has ", in_quotes(name), ", which is no landmark"));
      if (paired[k]) file.fail("pairs", joined("has ", in_quotes(name), " twice"));
      paired[k] = true;
      return k;
    };
    for (const toml::node& item : *pairs) {
      const toml::array* pair = item.as_array();
      if (pair == nullptr || pair->size() != 2) file.fail("pairs", form);
      const int left = claim((*pair)[0]);
      plan.pairs.emplace_back(left, claim((*pair)[1]));
    }
  }

  [[noreturn]] static void too_many(const BodyTable& table, std::string_view key) {
    table.fail(key, joined("make more than ", max_body_items, " in the body"));
  }

  double unit_ = 1;
};

}  // namespace hypersample::io::detail
