// Bodies in files: described in TOML, taken from a BVH hierarchy, or saved whole.
#pragma once

#include "hypersample/body/as_human.hpp"
#include "hypersample/io/detail/body/described.hpp"
#include "hypersample/io/detail/body/from_bvh.hpp"
#include "hypersample/io/detail/body/saved.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/output_file.hpp"

namespace hypersample::io {

namespace detail {

inline Body<float> read_toml_body(const Path& path) {
  const toml::table table = parse_toml(path);
  const BodyTable file{&path, &table};
  if (!file.has("version")) throw FileError(path, "a body file starts with version = 1");
  if (const double version = file.number("version"); version != 1 && version != body_file_version) {
    file.fail("version", "is neither 1 nor 2, the only ones that this program reads");
  }
  return file.has("fitted") ? SavedBody(file).body : make_body(DescribedBody(file).plan);
}

}  // namespace detail

/// BVH if the extension says so, else TOML. Lengths are in metres if the file names its unit, else
/// as written: `scaling_for` makes either ready for a tracker.
inline Body<float> read_body(const Path& path) {
  Body<float> body =
      has_extension(path, ".bvh") ? detail::read_bvh_body(path) : detail::read_toml_body(path);
  if (body.skeleton().landmark_count() < 3) {
    throw FileError(path, "a body needs at least 3 landmarks");
  }
  if (!(nominal_extent(body) > 1e-9)) throw FileError(path, "the body has no size");
  return body;
}

/// Whether `body`, as read from `path`, is known to be in metres: the file names its unit, or holds
/// a saved person.
inline bool is_in_metres(const Path& path, const Body<float>& body) {
  return !has_extension(path, ".bvh") &&
         (as_human(body) || detail::parse_toml(path).contains("unit"));
}

/// Saves everything, in TOML and single precision: `read_body` gives the same body back.
template <class S, BodySize Size>
void write_body(OutputFile& file, const Body<S, Size>& body) {
  if (has_extension(file.path(), ".bvh")) {
    throw FileError(file.path(), "a body is saved as TOML, not BVH");
  }
  file.write(detail::saved_text(body.skeleton(), body.fitted()));
}

template <class S, BodySize Size>
void write_body(const Path& path, const Body<S, Size>& body) {
  OutputFile file(path);
  write_body(file, body);
  file.commit();
}

}  // namespace hypersample::io
