"""Each fault gives a correct result or a message that names its cause, never a wrong pose."""

import functools
import itertools
import re
import tempfile
import unittest
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from staging import FRAMES, LAYOUTS, MIRROR, NAMES, Run
from staging import film, first_bvh_frame, first_trc_frame, motion, ring, together

GAP = slice(60, 90)
NOBODY = np.zeros((0, 25, 3))


def track(cameras, views, *options, **more):
    return Run(cameras, views, "--layout", "body25b", *options, **more)


@functools.cache
def clean(count):
    return track(ring(count), film(ring(count)))


class Faults(unittest.TestCase):
    def assert_good(self, run, like=None, truth=None):
        """Tracked throughout, and as accurate as the clean take of `like` cameras."""
        self.assertEqual(run.code, 0, run.log)
        self.assertEqual(list(run.status), ["tracked"] * FRAMES)
        errors = run.errors(truth)
        self.assertLess(errors.mean(), clean(like).errors().mean() + 2 if like else 15)
        self.assertLess(errors.max(), 40)

    def assert_quiet(self, run):
        self.assertNotRegex(run.log, "early|late;|left out|roughly")

    def assert_refused(self, run, cause):
        self.assertEqual((run.code, run.files), (1, {}), run.log)
        self.assertEqual(len(re.findall("^hypersample: ", run.log, re.MULTILINE)), 1, run.log)
        self.assertRegex(run.log.splitlines()[-1], "^hypersample: .*" + cause)

    def assert_never_wrong(self, run, truth):
        self.assertEqual((run.code, len(run.status)), (0, FRAMES), run.log)
        self.assertLess(run.errors(truth)[run.status == "tracked"].max(), 100)

    def test_clean(self):
        for count in 2, 3, 4:
            self.assert_good(clean(count))
            self.assert_quiet(clean(count))

    def test_sides_swapped(self):
        for frames in slice(60, 80), slice(1, None, 2):
            with self.subTest(frames):
                views = film(ring(2))
                views[1][frames] = views[1][frames][:, MIRROR]
                run = track(ring(2), views)
                self.assert_good(run, like=2)
                self.assert_quiet(run)

    def test_seen_by_fewer_cameras(self):
        arm = [NAMES.index("LElbow"), NAMES.index("LWrist")]
        for blind, frames, joints in [
            ([1, 2], GAP, arm),
            ([1, 2], slice(None), [NAMES.index("RBigToe")]),
            ([1], GAP, slice(None)),
        ]:
            with self.subTest(joints):
                views = film(ring(3))
                for view in blind:
                    views[view][frames, joints] = 0
                run = track(ring(3), views)
                self.assert_good(run)
                usual = clean(3).sd[frames, joints].mean()
                self.assertGreater(run.sd[frames, joints].mean(), usual)

    def test_time_offset(self):
        for view, ahead in (1, 3), (0, 0.5), (2, -2):
            with self.subTest(ahead):
                views = film(ring(3))
                views[view] = ring(3)[view].film(motion(ahead), view)
                run = track(ring(3), views)
                found = re.findall(r"camera (\w+) is ([\d.]+) frames? (\w+)", run.log)
                expected = (f"cam{view + 1}", "early" if ahead > 0 else "late")
                self.assertEqual([(name, side) for name, _, side in found], [expected], run.log)
                self.assertAlmostEqual(float(found[0][1]), abs(ahead), delta=0.15)
                self.assert_good(run, like=3)

    def test_frames_align_by_number(self):
        views = [list(view) for view in film(ring(3))]
        views[0][:5] = [None] * 5
        views[1][40] = None
        views[1][70] = NOBODY
        views[2] = views[2][:-12]
        run = track(ring(3), views)
        self.assert_good(run, like=3)
        self.assert_quiet(run)

    def test_units_and_up_axes(self):
        for unit, degrees in (1000, 0), (100, 90), (1, -90), (1000, -90):
            with self.subTest(unit=unit, degrees=degrees):
                turn = Rotation.from_euler("x", degrees, degrees=True).as_matrix()
                cameras = [
                    replace(c, rotation=c.rotation @ turn.T, translation=unit * c.translation)
                    for c in ring(3)
                ]
                run = track(cameras, film(ring(3)), outputs=["trc", "bvh"])
                self.assertEqual(run.code, 0, run.log)
                run.joints = run.joints @ turn / unit
                self.assertLess(run.errors(clean(3).joints).max(), 2)
                self.assertAlmostEqual(run.sd.mean() / unit / clean(3).sd.mean(), 1, delta=0.05)
                heights = dict(zip(NAMES, motion()[0, :, 1]))
                markers = first_trc_frame(run.files["trc"])
                for name in "Head", "LHip", "RAnkle":
                    self.assertAlmostEqual(markers[name][1], heights[name], delta=0.04)
                rig = first_bvh_frame(run.files["bvh"])[:, 1]
                self.assertAlmostEqual(rig.max(), heights["Head"], delta=0.08)
                self.assertAlmostEqual(rig.min(), min(heights.values()), delta=0.06)

    def test_folders_exchanged(self):
        for count in 2, 3, 4:
            views = film(ring(count))
            views[:2] = views[1::-1]
            self.assert_refused(track(ring(count), views), "cam1 and cam2 .*exchanged")

    def test_camera_to_world(self):
        cameras = [
            replace(c, rotation=c.rotation.T, translation=-c.rotation.T @ c.translation)
            for c in ring(3)
        ]
        self.assert_refused(track(cameras, film(ring(3))), "camera-to-world")

    def test_half_size_video(self):
        views = [view * [0.5, 0.5, 1] for view in film(ring(3))]
        self.assert_refused(track(ring(3), views), "half")

    def test_rotated_video(self):
        views = film(ring(3))
        views[1] = views[1][..., [1, 0, 2]] * [-1, 1, 1] + [479, 0, 0]
        self.assert_refused(track(ring(3), views), "camera cam2 .*rotated by 90")

    def test_cameras_2_mm_apart(self):
        first = ring(2)[0]
        cameras = [first, replace(first, translation=first.translation + [0.002, 0, 0])]
        for filmed_by in cameras, ring(2):
            self.assert_refused(track(cameras, film(filmed_by)), "cam1 and cam2 .*baseline")

    def test_25_point_layouts(self):
        for right, wrong in ("body25", "body25b"), ("body25b", "body25"):
            with self.subTest(right):
                views = film(ring(3), motion(names=LAYOUTS[right]))
                self.assert_refused(Run(ring(3), views, "--layout", wrong), rf"fit .*{right}\b")
                run = Run(ring(3), views)
                self.assert_good(run)
                self.assertRegex(run.log, rf"layout.*{right}\b")

    def test_one_of_four_miscalibrated(self):
        cameras = ring(4)
        pan = Rotation.from_euler("y", 3, degrees=True).as_matrix()
        cameras[2].rotation = pan @ cameras[2].rotation
        cameras[2].translation = pan @ cameras[2].translation
        run = track(cameras, film(ring(4)))
        self.assertEqual(re.findall(r"camera (\w+) .*left out", run.log), ["cam3"])
        self.assert_good(run, like=3)

    def test_lenses(self):
        for lens in [
            {"focal": 350.0, "distortions": (-0.35, 0.15, 0.002, -0.002, -0.02)},
            {"focal": 280.0, "distortions": (0.08, -0.03, 0.01, -0.002), "fisheye": True},
        ]:
            with self.subTest(lens):
                cameras = ring(3, radius=2.8, **lens)
                run = track(cameras, film(cameras))
                self.assert_good(run, like=3)
                self.assert_quiet(run)

    def test_bystander_listed_first(self):
        views = film(ring(3))
        standing = np.repeat(motion()[:1] + [1.2, 0, -3.2], FRAMES, 0)
        views[0] = np.stack([ring(3)[0].film(standing, 9), views[0]], 1)
        run = track(ring(3), views)
        self.assert_good(run, like=3)
        self.assert_quiet(run)

    def test_hidden(self):
        views = [list(view) for view in film(ring(3))]
        for view in views:
            view[GAP] = [NOBODY] * 30
        run = track(ring(3), views)
        self.assert_never_wrong(run, motion())
        self.assertNotIn("tracked", run.status[GAP])
        self.assertIn("lost", run.status[GAP])
        self.assertEqual(set(run.status[:60]) | set(run.status[93:]), {"tracked"})

    def test_moved_2_m(self):
        truth = motion()
        truth[75:] += [-2, 0, 0]
        run = track(ring(3), film(ring(3), truth))
        self.assert_never_wrong(run, truth)
        self.assertEqual(set(run.status[:73]) | set(run.status[95:]), {"tracked"})

    def test_stranger_while_the_subject_is_hidden(self):
        subject = motion()
        subject[40:110] = np.nan
        # Of the very same build and near by, only their being there at once tells them apart.
        for size, options in (1, []), (1, ["--online"]), (0.88, ["--people", "all"]):
            with self.subTest(options):
                stranger = size * motion()[::-1] + [-1.2, 0, -1.2]
                stranger[:85] = stranger[130:] = np.nan
                run = track(ring(3), together(ring(3), stranger, subject), *options)
                self.assertIn("2 people", run.log)
                own = run.joints[(run.people == 0) & (run.status == "tracked")]
                self.assertEqual(len(own), 80)
                truth = np.delete(subject, slice(40, 110), 0)
                self.assertLess(np.linalg.norm(own - truth, axis=2).mean(), 0.02)

    def test_operator_who_looks_larger(self):
        operator = 1.1 * np.repeat(motion()[:1] - motion()[0].mean(0) * [1, 0, 1], FRAMES, 0)
        operator += [-1.2, 0, -1.2]
        views = together(ring(3), operator, motion())
        run = track(ring(3), views)
        self.assert_good(run, like=3)
        self.assertRegex(run.log, r"2 people.*--person N")
        listed = re.search(r"person 1: in 150 frames from 0 to 149, around \((.*)\)", run.log)
        place = np.array(listed[1].split(","), float)
        self.assertLess(np.linalg.norm(place - operator[0].mean(0)), 0.1)
        self.assert_good(track(ring(3), views, "--person", "1"), truth=operator)
        self.assert_refused(track(ring(3), views, "--person", "2"), "no --person 2")
        self.assertNotIn("people", clean(3).log)

    def test_saved_body(self):
        with tempfile.TemporaryDirectory() as folder:
            body = f"{folder}/body.toml"
            track(ring(3), film(ring(3)), "--save-body", body)
            for size in 1, 0.9, 1.07, 1.3:
                with self.subTest(size):
                    run = track(ring(3), film(ring(3), size * motion()), "--body", body)
                    self.assert_good(run, like=3, truth=size * motion())
                    self.assertEqual("fitted anew" in run.log, size != 1, run.log)

    def test_part_of_a_person(self):
        parts = {"limbs": range(5, 17), "upper": range(11), "left": range(5, 17, 2)}
        for (name, seen), count in itertools.product(parts.items(), (1, 2)):
            for guess in 0, 0.1:
                with self.subTest(name, cameras=count, score=guess):
                    views = film(ring(count))
                    for seed, view in enumerate(views):
                        guesses = np.random.default_rng(seed).normal(view, [40, 40, 0])
                        guesses[..., 2] = guess
                        view[:] = np.where(np.isin(range(25), seen)[:, None], view, guesses)
                    run = track(ring(count), views, "--up", "y")
                    self.assertEqual(run.code, 0, run.log)
                    self.assertLess((run.status == "lost").sum(), 5)
                    for camera in ring(count):
                        pixels = camera.film(np.nan_to_num(run.joints)) - camera.film(motion())
                        self.assertLess(np.linalg.norm(pixels[5:, seen], axis=2).mean(), 3)

    def test_still_person(self):
        views = [np.repeat(view[:1], FRAMES, 0) for view in film(ring(3))]
        run = track(ring(3), views)
        self.assert_good(run, truth=motion()[:1])
        self.assert_quiet(run)
        self.assertTrue(np.isfinite(run.joints).all() and np.isfinite(run.sd).all())
        self.assertLess(np.linalg.norm(np.diff(run.joints[10:], axis=0), axis=2).max(), 0.001)

    def test_nobody(self):
        for empty in NOBODY, np.zeros((25, 3)):
            self.assert_refused(track(ring(3), [[empty] * 30] * 3), "nobody")

    def test_16_cameras_half_with_outliers(self):
        random = np.random.default_rng(0)
        for share in 0.2, 1:
            with self.subTest(share):
                views = film(ring(16))
                for view in views[1::2]:
                    wrong = random.random(view.shape[:2]) < share
                    view[wrong, :2] = random.random((wrong.sum(), 2)) * [640, 480]
                run = track(ring(16), views)
                self.assert_good(run, like=4)
                named = [int(n) for n in re.findall(r"camera cam(\d+) .*left out", run.log)]
                self.assertEqual(named, list(range(2, 17, 2)) if share == 1 else [])


if __name__ == "__main__":
    unittest.main()
