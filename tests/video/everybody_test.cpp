#include "hypersample/image/everybody.hpp"

#include "test.hpp"
#include "video/bars.hpp"

namespace everybody_test {

using test::BarNetwork;
using test::Street;

/// Where each is across the image, to the nearest ten pixels.
template <class Suspects>
std::vector<int> places(const Street& street, Suspects suspects, float least_score = 0.5F) {
  BarNetwork network;
  std::vector<int> found;
  float before = 1;
  for (const hs::Sight& sight :
       hs::find_everybody(network, street.image.view(), suspects, least_score)) {
    found.push_back(10 * static_cast<int>(std::lround(sight.region.centre.x / 10)));
    CHECK(sight.presence <= std::exchange(before, sight.presence));
    CHECK(sight.presence >= least_score);
  }
  return found;
}

auto always(const std::vector<hs::Suspect>& suspects) {
  return [suspects](const hs::ImageView<hs::Rgb>& /*image*/) { return suspects; };
}

TEST_CASE_METHOD(Street, "somebody beside a more prominent person is found too, and each once") {
  add(150, 20, 250);
  add(240, 20, 170);
  CHECK(places(*this, always({suspect(245), suspect(155), suspect(145), suspect(340)})) ==
        std::vector{150, 240});
}

TEST_CASE_METHOD(Street, "a faint person needs a second opinion, or a lower threshold") {
  add(200, 20, 110);
  CHECK(places(*this, always({suspect(200, 1)})) == std::vector{200});
  CHECK(places(*this, always({suspect(200, -1.2F)})).empty());
  CHECK(places(*this, always({suspect(200, -1.2F)}), 0.3F) == std::vector{200});
}

TEST_CASE_METHOD(Street, "in a crowd the search goes on where the found are painted out") {
  add(60, 20, 250);
  add(290, 12, 170);
  add(250, 20, 220);
  const auto scan = [](const hs::ImageView<hs::Rgb>& rest) {
    if (rest(60, 150)[0] > 0 || rest(250, 150)[0] > 100)
      return std::vector{suspect(60), suspect(250)};
    return std::vector{suspect(290)};
  };
  CHECK(places(*this, scan) == std::vector{60, 250, 290});
}

}  // namespace everybody_test
