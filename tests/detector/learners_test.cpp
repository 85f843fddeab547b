// HOG, distances, EM, RIPPER, the SVM, the network and the model file, against brute force and
// known answers.
#include "hypersample/image/detail/distance_transform.hpp"
#include "hypersample/io/detector_model.hpp"
#include "hypersample/learn/detail/detector/network.hpp"
#include "hypersample/learn/detail/detector/ripper.hpp"
#include "hypersample/learn/detail/detector/svm.hpp"
#include "hypersample/learn/detail/fit/mixture_fit.hpp"
#include "test.hpp"

namespace learners_test {

constexpr float pi = std::numbers::pi_v<float>;

TEST_CASE("a box's histogram is the sum over its pixels, by the arctangent") {
  const auto range = GENERATE(hs::Orientations::half_turn, hs::Orientations::full_turn);
  const int width = GENERATE(1, 2, 31, 32, 33, 70);
  const int count = GENERATE(1, 3);
  CAPTURE(width, count);
  hs::Random random(1);
  std::vector<std::uint8_t> pixels(3UL * 73 * 21);
  for (auto& pixel : pixels) pixel = static_cast<std::uint8_t>(random.below(256));
  std::vector<hs::ImageView<std::uint8_t>> planes(count);
  for (int k = 0; k < count; ++k) planes[k] = {&pixels[k * 73 * 21], width, 21, 73};
  hs::GradientHistograms histograms;
  histograms.compute(planes, range);
  const auto strongest = [&](int x, int y) {
    hs::Vec2<float> best;
    for (const auto& plane : planes) {
      const auto own = hs::cast<float>(
          hs::Vec2<int>{plane(std::min(x + 1, width - 1), y) - plane(std::max(x - 1, 0), y),
                        plane(x, y + 1) - plane(x, std::max(y - 1, 0))});
      if (dot(own, own) > dot(best, best)) best = own;
    }
    return best;
  };
  std::array<float, 8> expected{};
  for (int y = 0; y < 9; ++y) {
    for (int x = width / 2; x < width; ++x) {
      const auto [dx, dy] = strongest(x, y);
      const float bin =
          std::atan2(dy, dx) / pi * (range == hs::Orientations::half_turn ? 8.0F : 4.0F) + 16;
      const auto low = static_cast<int>(bin);
      expected.at(low % 8) += (1 - (bin - std::floor(bin))) * std::hypot(dx, dy);
      expected.at((low + 1) % 8) += (bin - std::floor(bin)) * std::hypot(dx, dy);
    }
  }
  // A tenth of a degree moves up to a grey level of one strong pixel to the next bin.
  const auto box = histograms.box(width / 2, -3, 80, 9);
  for (int k = 0; k < 8; ++k)
    CHECK(box.values[k] == Approx(expected.at(k)).epsilon(0.005).margin(1.5));
}

TEST_CASE("a signed distance is the shortest chamfer path to the other side") {
  hs::SignedDistances distances;
  hs::Random random;
  for (int trial = 0; trial < 60; ++trial) {
    const int width = 1 + random.below(35);
    const int height = 1 + random.below(20);
    const int share = std::array{0, 1, 10, 50, 99, 100}.at(trial % 6);
    std::vector<std::uint8_t> pixels(40UL * height);
    for (auto& pixel : pixels) pixel = random.below(100) < share ? 1 : 0;
    const hs::MaskView mask{pixels.data(), width, height, 40};
    distances.compute(mask);
    float worst = 0;
    for (int i = 0; i < width * height; ++i) {
      const int x = i % width;
      const int y = i / width;
      double least = std::max(width, height);
      for (int j = 0; j < width * height; ++j) {
        if (mask(j % width, j / width) == mask(x, y)) continue;
        const auto [diagonal, all] =
            std::minmax({std::abs(j % width - x), std::abs(j / width - y)});
        least = std::min(least, all + (std::numbers::sqrt2 - 1) * diagonal);
      }
      const auto expected = static_cast<float>(mask(x, y) == 0 ? least : -least);
      worst = hs::max(worst, std::abs(distances.view()(x, y) - expected));
    }
    CAPTURE(width, height, share);
    CHECK(worst < 1e-4F);
  }
}

TEST_CASE("a grid that turns with stripes sees them alike, and in a mirror as their mirror image") {
  const float angle = GENERATE(0.0F, pi / 8, 3 * pi / 4, -pi / 2);
  const bool mirrored = GENERATE(false, true);
  std::vector<std::array<std::uint8_t, 3>> pixels;
  for (int i = 0; i < 100 * 100; ++i) {
    const hs::Vec2<float> place = hs::cast<float>(hs::Vec2<int>{i % 100, i / 100});
    const float along =
        dot(place, hs::Vec2<float>{std::cos(angle + pi / 4), std::sin(angle + pi / 4)});
    pixels.push_back({0, static_cast<std::uint8_t>(128 + 120 * std::sin(along / 3)), 0});
  }
  hs::GradientPyramid pyramid;
  pyramid.compute({pixels.data(), 100, 100});
  const hs::CellGrid grid(pyramid, {{50, 50}, {std::sin(angle), -std::cos(angle)}, 100, mirrored},
                          {2, 2, 0.2F});
  CHECK(grid.cell(1, 1).values[mirrored ? 6 : 2] > 0.8F);
}

TEST_CASE("EM recovers a mixture, and reports the likelihood of what it returns") {
  hs::Random random(2);
  Eigen::MatrixXd points(3000, 2);
  for (int i = 0; i < points.rows(); ++i) {
    const Eigen::RowVector2d noise{random.normal<double>(), random.normal<double>()};
    points.row(i) =
        i % 3 == 0 ? Eigen::RowVector2d(6 + noise[0], noise[0] + 0.5 * noise[1]) : noise;
  }
  const auto fit = hs::fit_mixture(points, {.components = 2});
  const int far = fit->means(0, 0) > 3 ? 0 : 1;
  CHECK(fit->weights[far] == Approx(1.0 / 3).margin(0.01));
  CHECK(fit->means(far, 0) == Approx(6).margin(0.1));
  CHECK(fit->variances(far, 1) == Approx(1.25).margin(0.15));
  double sum = 0;
  for (const auto& point : points.rowwise()) {
    double density = 0;
    for (int k = 0; k < 2; ++k) {
      const Eigen::Matrix2d covariance = fit->variances.row(k).asDiagonal();
      const Eigen::Vector2d offset = point - fit->means.row(k);
      density += fit->weights[k] * std::exp(-offset.dot(covariance.inverse() * offset) / 2) /
                 (2 * std::numbers::pi * std::sqrt(covariance.determinant()));
    }
    sum += std::log(density);
  }
  CHECK(fit->log_likelihood == Approx(sum / 3000));
  CHECK(hs::fit_mixture(points.topRows(3)).error().message ==
        "there are fewer points than components");
}

TEST_CASE("RIPPER and the network learn two rules through noise") {
  const auto truth = [](const auto& x) { return (x[0] > 0.5F && x[3] < 0.25F) || x[5] > 0.875F; };
  hs::Random random(3);
  const auto draw = [&] {
    std::array<float, 8> x{};
    for (float& value : x) value = random.uniform<float>();
    return x;
  };
  hs::Examples examples(8, 1);
  for (int i = 0; i < 3000; ++i) {
    const auto x = draw();
    examples.add(x, std::array{truth(x) != (i % 25 == 0) ? 1.0F : 0.0F});
  }
  const hs::RuleList rules = hs::train_ripper(examples);
  const hs::Network network =
      hs::train_network(examples, {.widths = {24, 1}, .epochs = 40, .rate = 0.02F, .dropout = 0});
  CHECK(rules.rules.size() == 2);
  CHECK(rules.if_yes == Approx(0.96).margin(0.02));
  CHECK(rules.if_no == Approx(0.04).margin(0.02));
  std::array<int, 2> right{};
  for (int i = 0; i < 1000; ++i) {
    const auto x = draw();
    right[0] +=
        rules([&](int k) { return static_cast<int>(std::lround(255 * x[k])); }) == truth(x) ? 1 : 0;
    right[1] += (network(x)[0] > 0) == truth(x) ? 1 : 0;
  }
  CHECK(right[0] > 985);
  CHECK(right[1] > 930);
}

TEST_CASE("the SVM's weights zero the gradient of its primal objective") {
  hs::Random random(4);
  Eigen::MatrixXf points(3, 200);
  for (float& x : points.reshaped()) x = random.normal<float>();
  std::vector<float> signs;
  for (const auto& x : points.colwise())
    signs.push_back(x[0] - x[2] + random.normal<float>() > 0.5F ? 1 : -1);
  const Eigen::Vector4f weights = hs::train_svm(points, signs, 0.5F);
  Eigen::Vector4f gradient = weights;
  for (int i = 0; i < 200; ++i) {
    const Eigen::Vector4f x{points(0, i), points(1, i), points(2, i), 1};
    gradient -= std::max(0.0F, 1 - signs[i] * weights.dot(x)) * signs[i] * x;
  }
  CHECK(gradient.norm() < 0.05F);
}

TEST_CASE("a model file reads back as it was, and any damage or newer version is refused") {
  std::string bytes;
  hs::io::read_file(HYPERSAMPLE_SOURCE_DIR "/examples/tool/models/detector.bin", bytes);
  CHECK(bytes.size() < 2'000'000);
  const hs::DetectorModel model = hs::io::decode_detector_model(bytes, "m");
  const hs::DetectorModel again =
      hs::io::decode_detector_model(hs::io::encode_detector_model(model), "m");
  CHECK(again.poser.layers[0].weights.isApprox(model.poser.layers[0].weights));
  CHECK(again.published.rules[5].rules.size() == model.published.rules[5].rules.size());
  hs::Random random(5);
  for (int trial = 0; trial < 12; ++trial) {
    const int at = 25 + random.below(trial < 6 ? 16 : static_cast<int>(bytes.size()) - 25);
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(~damaged[at]);
    CHECK_THROWS_WITH(hs::io::decode_detector_model(damaged, "m"), ContainsSubstring("damaged"));
    CHECK_THROWS_WITH(hs::io::decode_detector_model(bytes.substr(0, at), "m"),
                      ContainsSubstring("cut short"));
  }
  bytes[21] = 2;
  CHECK_THROWS_WITH(hs::io::decode_detector_model(bytes, "m"),
                    ContainsSubstring("format version 2"));
}

}  // namespace learners_test
