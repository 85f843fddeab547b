#include <set>

#include "hypersample/math/detail/log_weights.hpp"
#include "hypersample/math/random.hpp"
#include "hypersample/math/result.hpp"
#include "hypersample/math/storage.hpp"
#include "last_words.hpp"

namespace support_test {

TEST_CASE("forks are reproducible, distinct, and leave their parent alone") {
  hs::Random parent(7);
  std::set<std::uint64_t> firsts;
  for (int frame = 0; frame < 100; ++frame) {
    for (int sample = 0; sample < 100; ++sample) {
      firsts.insert(parent.fork(frame).fork(sample).bits());
    }
  }
  CHECK(firsts.size() == 10000);
  CHECK(parent.fork(3).bits() == hs::Random(7).fork(3U).bits());
  CHECK(parent.bits() == hs::Random(7).bits());
}

TEST_CASE("draws follow their distributions") {
  constexpr int count = 100000;
  hs::Random random(1);
  const auto largest_gap = [](auto draw, auto cumulative) {
    std::vector<double> values(count);
    std::ranges::generate(values, draw);
    std::ranges::sort(values);
    double gap = 0;
    for (int i = 0; i < count; ++i)
      gap = std::max(gap, std::abs(cumulative(values[i]) * count - i));
    return gap / std::sqrt(count);
  };
  constexpr double critical = 1.95;  // Kolmogorov and Smirnov's test at 0.1%
  CHECK(largest_gap([&] { return random.uniform<float>(); }, std::identity{}) < critical);
  CHECK(largest_gap([&] { return random.normal<double>(); },
                    [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }) < critical);
  std::array<int, 5> hits{};
  for (int i = 0; i < count; ++i) ++hits.at(random.below(5));
  for (const int hit : hits) CHECK(hit == Approx(count / 5.0).epsilon(0.03));
}

TEST_CASE("log weights normalise far outside the range of exp") {
  std::vector<double> weights{-5000, -5000 + std::log(3.0), std::nan(""), hs::log_zero<double>};
  CHECK(hs::normalise_log_weights(weights) == Approx(-5000 + std::log(4.0)).epsilon(1e-12));
  CHECK(std::exp(weights[0]) == Approx(0.25));
  CHECK(std::exp(weights[1]) == Approx(0.75));
  CHECK(std::exp(weights[2]) == 0);

  std::vector<float> hopeless{hs::log_zero<float>, std::nanf("")};
  CHECK(hs::normalise_log_weights(hopeless) == hs::log_zero<float>);
  CHECK(std::exp(hopeless[1]) == Approx(0.5));
}

TEMPLATE_TEST_CASE("storage keeps its memory when it shrinks", "", (hs::Storage<int, 4>),
                   hs::Storage<int>) {
  TestType items;
  items.assign(3, 7);
  items.push_back(8);
  CHECK(std::ranges::equal(items, std::array{7, 7, 7, 8}));
  CHECK(items.full() == TestType::fixed);
  const int* memory = items.data();
  items.clear();
  CHECK(items.empty());
  items.resize(4);
  CHECK(items.data() == memory);
  CHECK(items.back() == 8);
}

TEST_CASE("a result holds a value or an error") {
  const hs::Result<int> good = 3;
  const hs::Result<int> bad = hs::Error{"no cameras", 2};
  CHECK((good && *good == 3 && !good.error()));
  CHECK((!bad && bad.error().message == "no cameras" && bad.error().index == 2));
}

TEST_CASE("storage takes its own items, and is empty once moved from") {
  const std::string word(40, 'x');
  hs::Storage<std::string> items;
  items.push_back(word);
  for (int i = 0; i < 8; ++i) items.push_back(items[0]);
  items.assign(100, items[8]);
  CHECK(std::ranges::count(items, word) == 100);

  // NOLINTBEGIN(*-use-after-move, *.Move)
  hs::Storage<std::string> constructed = std::move(items);
  CHECK(items.empty());
  items = std::move(constructed);
  CHECK(constructed.empty());
  // NOLINTEND(*-use-after-move, *.Move)
  CHECK(items.size() == 100);
  STATIC_REQUIRE(std::is_trivially_copyable_v<hs::Storage<int, 4>>);
}

#ifndef _WIN32
TEST_CASE("an index out of range is a broken precondition, which prints its message") {
  const int index = GENERATE(-1, 2);
  hs::CheckedStorage<int, 4> results;
  results.resize(2);
  CHECK_THAT(test::last_words([&] { results[index] = 1; }), ContainsSubstring("out of range"));
#ifdef _GLIBCXX_ASSERTIONS
  hs::Storage<int, 4> items(2);
  CHECK_THAT(test::last_words([&] { items[index] = 1; }), ContainsSubstring("out of range"));
#endif
}
#endif

}  // namespace support_test
