// The body file that the library writes: every element of a `Body`, referred to by its index.
#pragma once

#include <sstream>

#include "hypersample/body/body.hpp"
#include "hypersample/io/detail/body/table.hpp"
#include "hypersample/io/detail/text/toml.hpp"

namespace hypersample::io::detail {

/// One line of TOML: an inline table in an array.
class SavedRow {
 public:
  SavedRow& raw(std::string_view key, std::string_view value) {
    text_.append(text_.empty() ? "  { " : ", ").append(key).append(" = ").append(value);
    return *this;
  }
  SavedRow& operator()(std::string_view key, const Name& name) {
    std::ostringstream quoted;
    quoted << toml::value<std::string>(std::string(name.view()));
    return raw(key, quoted.str());
  }
  SavedRow& operator()(std::string_view key, int index) { return raw(key, std::to_string(index)); }
  template <class S>
  SavedRow& operator()(std::string_view key, std::initializer_list<S> values) {
    const std::string list = listed(values, [](S value) {
      std::string number;
      append_number(number, static_cast<float>(value));
      return number == "-0" ? "-0.0" : number;  // TOML's integers have no negative zero
    });
    return raw(key, values.size() == 1 ? list : '[' + list + ']');
  }
  template <class S>
  SavedRow& operator()(std::string_view key, const Vec3<S>& v) {
    return (*this)(key, {v.x, v.y, v.z});
  }
  template <class S>
  SavedRow& operator()(std::string_view key, const Sym3<S>& m) {
    return (*this)(key, {m.xx, m.xy, m.xz, m.yy, m.yz, m.zz});
  }
  [[nodiscard]] std::string line() const { return text_ + " },\n"; }

 private:
  std::string text_;
};

template <class S>
std::string saved_text(const Skeleton<S>& skeleton, bool fitted) {
  // Older programs read any body that they can track.
  const bool old =
      !skeleton.motion.fixed_base && std::ranges::none_of(skeleton.parts, &Part<S>::slides);
  std::string text =
      joined("# A whole body, as hypersample saves it.\nversion = ", old ? 1 : body_file_version,
             "\nfitted = ", (fitted ? "true" : "false"), '\n');
  const auto list = [&](std::string_view key, const auto& items, auto fill) {
    text.append(key).append(" = [\n");
    for (const auto& item : items) {
      SavedRow row;
      fill(row, item);
      text += row.line();
    }
    text += "]\n";
  };
  list("motion", std::span(&skeleton.motion, 1), [](SavedRow& row, const MotionPrior<S>& motion) {
    row("step", {motion.step})("exponent", {motion.exponent});
    if (motion.fixed_base) row.raw("fixed_base", "true");
  });
  list("parts", skeleton.parts, [](SavedRow& row, const Part<S>& part) {
    const auto& [mean, covariance, lower, upper, step, reversed] = part.prior;
    row("name", part.name)("pivot", part.pivot)("mirror", part.mirror);
    row("mean", {mean.w, mean.v.x, mean.v.y, mean.v.z})("covariance", covariance);
    row("lower", lower)("upper", upper)("step", step);
    if (reversed) row.raw("reversed", "true");
    if (part.slides()) row("slide", {part.slide});
  });
  list("sites", skeleton.sites, [](SavedRow& row, const Site<S>& site) {
    row("part", site.part)("position", site.generic_position)("radius", {site.generic_radius});
  });
  list("landmarks", skeleton.landmarks, [](SavedRow& row, const Landmark& mark) {
    row("name", mark.name)("site", mark.site)("mirror", mark.mirror)("group", mark.group);
  });
  list("capsules", skeleton.capsules, [](SavedRow& row, const Capsule& capsule) {
    row("start", capsule.start)("end", capsule.end);
  });
  list("shape", skeleton.shape, [](SavedRow& row, const ShapeParameter<S>& parameter) {
    row("value", {parameter.value})("deviation", {parameter.deviation});
    row.raw("skeletal", parameter.skeletal ? "true" : "false");
  });
  list("modes", skeleton.modes, [](SavedRow& row, const ShapeMode<S>& mode) {
    row("site", mode.site)("parameter", mode.parameter);
    row("direction", mode.direction)("radius", {mode.radius});
  });
  return text + "complete = true\n";
}

class SavedBody {
 public:
  explicit SavedBody(const BodyTable& file) : parts_(file.tables("parts", max_body_items)) {
    if (!file.has("complete")) throw FileError(*file.path, "the saved body is cut short");
    file.allow({"version", "fitted", "motion", "parts", "sites", "landmarks", "capsules", "shape",
                "modes", "complete"});
    const std::vector<BodyTable> motion = file.tables("motion", 1);
    if (parts_.empty() || motion.empty())
      file.fail(motion.empty() ? "motion" : "parts", "is empty");
    const auto exponent = static_cast<float>(motion[0].positive("exponent"));
    if (exponent > 2) motion[0].fail("exponent", "is above 2");
    const bool fixed = motion[0].has("fixed_base") && motion[0].flag("fixed_base");
    body = Body<float>(parts_[0].name(), prior_of(parts_[0]),
                       {static_cast<float>(motion[0].positive("step")), exponent, fixed});
    read_tree(file);
    read_landmarks(file.tables("landmarks", max_body_items));
    for (const BodyTable& row : file.tables("capsules", max_body_items)) {
      const int start = site(row, "start");
      const auto sites = body.skeleton().sites;
      if (sites[start].part != sites[site(row, "end")].part) row.fail("end", "is on another part");
      body.add_capsule(start, site(row, "end"));
    }
    read_shape(file);
    body.set_fitted(file.flag("fitted"));
  }

  Body<float> body;

 private:
  // What the largest described body can come to.
  static constexpr int max_sites = 4 * max_body_items, max_shape = 9 * max_body_items;

  [[nodiscard]] int site(const BodyTable& row, std::string_view key) const {
    return row.index(key, 0, body.skeleton().site_count());
  }

  static Sym3<float> covariance(const BodyTable& row, std::string_view key) {
    const std::vector<double> m = row.numbers(key, {6});
    const Sym3<double> s{m[0], m[1], m[2], m[3], m[4], m[5]};
    // The pivots of its factorisation; Eigen's is slow to compile.
    const double second = s.yy - s.xy * s.xy / s.xx;
    const double third = s.zz - s.xz * s.xz / s.xx - square(s.yz - s.xy * s.xz / s.xx) / second;
    if (!(s.xx > 0 && second > 0 && third > 0)) row.fail(key, "is not positive definite");
    return cast<float>(s);
  }

  static JointPrior<float> prior_of(const BodyTable& row) {
    const std::vector<double> q = row.numbers("mean", {4});
    const Quat<double> mean{q[0], {q[1], q[2], q[3]}};
    if (std::abs(to_eigen(mean).norm() - 1) > 1e-3) row.fail("mean", "is not a unit quaternion");
    const Vec3<double> lower = row.vector("lower");
    const Vec3<double> upper = row.vector("upper");
    if (to_eigen(upper - lower).minCoeff() < 0) row.fail("upper", "is below the lower limit");
    return {cast<float>(mean),       covariance(row, "covariance"),
            cast<float>(lower),      cast<float>(upper),
            covariance(row, "step"), row.has("reversed") && row.flag("reversed")};
  }

  void add_part(const BodyTable& row) {
    if (!row.has("slide")) {
      body.add_part(row.name(), site(row, "pivot"), prior_of(row));
      return;
    }
    const auto slide = static_cast<float>(row.positive("slide"));
    if (!std::isnormal(slide)) row.fail("slide", "is too short");
    body.add_sliding_part(row.name(), site(row, "pivot"), slide, prior_of(row));
  }

  /// A part needs its pivot and a site its part, so the two lists are read in turns.
  void read_tree(const BodyTable& file) {
    const int count = static_cast<int>(parts_.size());
    const auto add_parts = [&](int end) {
      for (int i = body.skeleton().part_count(); i < end; ++i) {
        add_part(parts_[i]);
      }
    };
    for (const BodyTable& row : file.tables("sites", max_sites)) {
      const int part = row.index("part", 0, count);
      add_parts(part + 1);
      if (row.number("radius") < 0) row.fail("radius", "is negative");
      body.add_site(part, cast<float>(row.vector("position")),
                    static_cast<float>(row.number("radius")));
    }
    add_parts(count);
    for (int i = 0; i < count; ++i) {
      if (const int other = mirror_of(parts_, i); other > i) body.mirror_parts(i, other);
    }
  }

  static int mirror_of(const std::vector<BodyTable>& rows, int i) {
    const int count = static_cast<int>(rows.size());
    const int other = rows[i].index("mirror", -1, count);
    if (other == i || (other >= 0 && rows[other].index("mirror", -1, count) != i)) {
      rows[i].fail("mirror", "is not one of a pair");
    }
    return other;
  }

  void read_landmarks(const std::vector<BodyTable>& rows) {
    for (const BodyTable& row : rows) {
      if (body.skeleton().find_landmark(row.text("name")) >= 0) row.fail("name", "is taken");
      const int k = body.add_landmark(row.name(), site(row, "site"));
      if (const int other = mirror_of(rows, k); other >= 0 && other < k) {
        body.mirror_landmarks(other, k, row.index("group", 0, Skeleton<float>::max_groups));
      }
    }
  }

  void read_shape(const BodyTable& file) {
    const std::vector<BodyTable> shape = file.tables("shape", max_shape);
    if (shape.empty()) file.fail("shape", "is empty");
    if (std::abs(shape[0].number("value")) > 5) shape[0].fail("value", "is no likely scale");
    for (const BodyTable& row : std::span(shape).subspan(1)) {
      body.add_shape_parameter(static_cast<float>(row.positive("deviation")), row.flag("skeletal"));
    }
    for (const BodyTable& row : file.tables("modes", 2 * max_shape)) {
      body.add_shape_mode(
          {site(row, "site"), row.index("parameter", 1, static_cast<int>(shape.size())),
           cast<float>(row.vector("direction")), static_cast<float>(row.number("radius"))});
    }
    body.reshape([&](int k) { return static_cast<float>(shape[k].number("value")); });
  }

  std::vector<BodyTable> parts_;
};

}  // namespace hypersample::io::detail
