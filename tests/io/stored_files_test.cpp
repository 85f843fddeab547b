// A released file opens whole if writing what was read gives its bytes again.
#include <functional>
#include <numeric>

#include "hypersample/body/as_human.hpp"
#include "hypersample/io/body_file.hpp"
#include "hypersample/io/detector_model.hpp"
#include "hypersample/io/regressor_file.hpp"
#include "test.hpp"

namespace stored_files_test {

/// The number of bytes that change when a stored file is read and written again.
int changed_bytes(const char* name, auto read, auto write) {
  const hs::io::Path stored = hs::io::Path(HYPERSAMPLE_SOURCE_DIR "/tests/formats") / name;
  const test::TemporaryFolder folder;
  write(folder / stored.filename(), read(stored));
  std::string before;
  std::string after;
  hs::io::read_file(stored, before);
  hs::io::read_file(folder / stored.filename(), after);
  REQUIRE(before.size() == after.size());
  return std::transform_reduce(before.begin(), before.end(), after.begin(), 0, std::plus(),
                               std::not_equal_to());
}

TEST_CASE("bodies and regressors of format version 1 open whole") {
  const auto write_body = [](const hs::io::Path& path, const hs::Body<float>& body) {
    hs::io::write_body(path, body);
  };
  CHECK(changed_bytes("version_1/body.toml", hs::io::read_body, write_body) == 0);
  for (const char* name : {"version_1/regressor.model", "version_1/circle.model"}) {
    CHECK(changed_bytes(name, hs::io::read_regressor, hs::io::write_regressor) == 0);
  }
}

TEST_CASE("a person of format version 1 is the human preset, with their own shape") {
  const auto stored =
      hs::io::read_body(HYPERSAMPLE_SOURCE_DIR "/tests/formats/version_1/body.toml");
  const auto human = hs::as_human(stored).value_or(hs::human_body());
  CHECK(human.fitted());
  CHECK(std::ranges::equal(stored.skeleton().sites, human.skeleton().sites,
                           [](auto& a, auto& b) { return norm(a.position - b.position) < 1e-6F; }));
}

TEST_CASE("a detector of format version 1 opens whole") {
  // Writing works out each row's scale anew, which may round its last byte otherwise.
  Eigen::Index rows = 0;
  const auto read = [&](const hs::io::Path& path) {
    hs::DetectorModel model = hs::io::read_detector_model(path);
    std::vector networks{model.scanner, model.locator, model.poser, model.published.cell};
    networks.insert(networks.end(), model.parts.begin(), model.parts.end());
    for (const hs::Network& network : networks) {
      for (const auto& layer : network.layers) rows += layer.weights.rows();
    }
    return model;
  };
  constexpr int checksum = 8;
  const int changed = changed_bytes("version_1/detector.bin", read, hs::io::write_detector_model);
  CHECK(changed <= rows + checksum);
}

}  // namespace stored_files_test
