// Chooses whom `hypersample track` follows in a take's keypoints, and says who else is there.
#pragma once

#include "hypersample/io/take.hpp"
#include "track_job.hpp"

class TrackSubject {
 public:
  TrackSubject(hs::io::Take& take, hs::io::Take::Say say) : take_(take), say_(std::move(say)) {}

  /// Before tracking. Leaves `job` with only the subject's keypoints, and a body that suits them.
  void choose(TrackJob& job) {
    const TrackOptions& options = job.options;
    if (options.everybody) {
      refit(job, "one saved body cannot suit everybody");
      return;
    }
    const hs::Company company = look_ahead(job);
    if (job.cameras.size() < 2) {
      if (options.person) throw std::runtime_error("--person needs two cameras or more");
      if (company.together) say_("several people are in view; one camera follows the largest");
      job.alone = !company.together;
      return;
    }
    if (!company.together && !company.interrupted && !options.person && !job.body.fitted()) return;
    count(job);
    const int number = options.person.value_or(0);
    if (options.person && number >= std::ssize(people_)) {
      throw hs::io::FileError(
          options.folders.keypoints,
          hs::io::joined("there is no --person ", number,
                         ": people are numbered from 0, and it shows ", people_.size()));
    }
    if (people_.empty()) return;
    if (people_.size() > 1 && !options.person && !job.initial_joints.empty()) {
      list("following the one at the initial pose");
      return;
    }
    const hs::Census::Person& person = people_[number];
    job.alone = true;
    if (people_.size() > 1) {
      list(hs::io::joined("following person ", number));
      job.keypoints = [this, &person, all = job.keypoints](int frame) -> const hs::KeypointFrame& {
        person.isolate(frame, all(frame), 3 * take_.layout().size(), own_);
        return own_;
      };
    }
    if (!person.suits(job.body.skeleton())) refit(job, "the saved body does not suit the subject");
  }

  /// After tracking online, which may have come upon people whom the take's sample missed.
  void review(const TrackJob& job) {
    if (!met_ || counted_ || job.cameras.size() < 2 || !(met_->together || met_->interrupted))
      return;
    count(job);
    if (people_.size() > 1) list("followed whoever came first");
  }

 private:
  /// Offline the take is read here, once for all passes.
  hs::Company look_ahead(TrackJob& job) {
    hs::Company company(job.layout.size(), job.fps);
    if (job.options.online) {
      met_ = company;
      for (const hs::KeypointFrame& frame : take_.sample().frames) company.add(frame);
      job.keypoints = [this, all = job.keypoints](int frame) -> const hs::KeypointFrame& {
        const hs::KeypointFrame& views = all(frame);
        met_->add(views);
        return views;
      };
    } else {
      Progress progress("reading", job.frames);
      for (int frame = 0; frame < job.frames; ++frame, progress.advance()) {
        company.add(take_.keep_keypoints(frame));
      }
    }
    return company;
  }

  void count(TrackJob job) {
    job.keypoints = std::bind_front(&hs::io::Take::keypoints, &take_);
    job.body.set_fitted(false);
    people_ = count_people(job);
    counted_ = true;
  }

  void refit(TrackJob& job, const std::string& cause) const {
    if (!job.body.fitted()) return;
    say_(cause + ", so the body's bones are fitted anew");
    job.body.set_fitted(false);
  }

  void list(const std::string& choice) const {
    constexpr int most = 20;
    say_(hs::io::joined(people_.size(), " people are seen; ", choice,
                        ". Choose with --person N, or take --people all"));
    for (int number = 0; number < std::min<std::ptrdiff_t>(std::ssize(people_), most); ++number) {
      const hs::Census::Person& person = people_[number];
      const auto [x, y, z] = map(person.mean_place(), [&](float metres) {
        return std::round(100 * double{metres} / take_.scaling().world) / 100 + 0.0;  // never -0
      });
      say_(hs::io::joined("  person ", number, ": in ", person.frames(), " frames from ",
                          person.visits.front().first, " to ", person.visits.back().last,
                          ", around (", x, ", ", y, ", ", z, ")"));
    }
  }

  hs::io::Take& take_;
  hs::io::Take::Say say_;
  std::vector<hs::Census::Person> people_;
  bool counted_ = false;
  std::optional<hs::Company> met_;  // in the frames that were tracked online
  hs::KeypointFrame own_;
};
