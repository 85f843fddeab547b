#include "examples.hpp"
#include "hypersample/density/laws.hpp"
#include "hypersample/proposal/detail/limb_messages.hpp"

namespace messages_test {

using Space = hs::RotationSpace<double>;

const hs::JointPrior<double> bent{.mean = hs::turn_about<double>({1, 0, 0}, 1.2),
                                  .covariance = {0.02, 0.001, 0, 0.002, 0, 0.0005}};

TEST_CASE("equation 21 undoes the joint's mean turn") {
  const auto parent = laws::some_gaussian<Space>(1);
  const hs::Gaussian<Space> child{parent.mean * bent.mean, parent.covariance};
  CHECK(Space::local(hs::message_to_parent(child, bent).mean, parent.mean).norm() < 1e-12);
  CHECK(Space::local(hs::message_to_child(parent, bent).mean, child.mean).norm() < 1e-12);
  // Without the inverse, the message would miss by twice the bend.
  CHECK(Space::local(child.mean * bent.mean, parent.mean).norm() > 2.4);
}

TEST_CASE("messages have the moments of draws through the limb conditional") {
  hs::Gaussian<Space> sender = laws::some_gaussian<Space>(1);
  sender.covariance(1, 1) += 0.02;
  const hs::Gaussian<Space> conditional{bent.mean, to_eigen(bent.covariance)};
  hs::MomentSum<Space> children(sender.mean * bent.mean);
  hs::MomentSum<Space> parents(sender.mean * inverse(bent.mean));
  hs::Random random;
  for (int i = 0; i < 50000; ++i) {
    const hs::Quat<double> own = sender.draw(random);
    const hs::Quat<double> joint = conditional.draw(random);
    children.add(own * joint);
    parents.add(own * inverse(joint));
  }
  const Eigen::Matrix3d scale = children.moments().covariance;
  CHECK(hs::moments_agree(hs::message_to_child(sender, bent), children.moments(), scale, 0.02));
  CHECK(hs::moments_agree(hs::message_to_parent(sender, bent), parents.moments(), scale, 0.02));
}

}  // namespace messages_test
