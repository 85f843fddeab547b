"""Each fault gives a correct result or a message that names its cause, never a wrong pose."""

import csv
import functools
import itertools
import json
import re
import shutil
import subprocess
import tempfile
import tomllib
import unittest
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from staging import DEMO, FRAMES, LAYOUTS, MIRROR, NAMES, SCORED, TOOL, Camera, Run
from staging import film, first_bvh_frame, first_trc_frame, motion, motion_at, ring
from staging import columns, demo_truth, together, turned

SHARED = Path(__file__).resolve().parents[3] / "shared"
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
        self.assertNotRegex(run.log, "early|late;|left out|roughly|corrected|moved")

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

    def test_rates_and_lost_frames(self):
        every = np.arange(FRAMES, dtype=float)
        for instants, words in [
            (every[::2], "has 30 frames to a second"),
            (np.arange(0, FRAMES, 1.2), "has (49.9|50|50.1) frames to a second"),
            (np.delete(np.arange(FRAMES + 8.0), range(70, 78)), "dropped 8 frames"),
            (every + 25, r"is 2[45]\S* frames early"),
        ]:
            with self.subTest(words):
                views = film(ring(3))
                views[1] = ring(3)[1].film(motion_at(instants), 1)
                run = track(ring(3), views)
                self.assert_good(run, like=2)
                self.assertRegex(run.log, "camera cam2 " + words)
                self.assertNotRegex(run.log, "camera cam[13] .*corrected")

    def saved_cameras(self, cameras, views, *options):
        run = track(cameras, views, "--save-calibration", "out.toml", *options)
        self.assertEqual(run.code, 0, run.log)
        tables = tomllib.loads(run.files["toml"]).values()
        return run, [
            Camera(Rotation.from_rotvec(t["rotation"]).as_matrix(), np.array(t["translation"]))
            for t in tables
        ]

    def assert_placed(self, cameras, expected, pixels):
        for camera, other in zip(cameras, expected, strict=True):
            apart = camera.film(motion(), noise=0) - other.film(motion(), noise=0)
            self.assertLess(np.linalg.norm(apart, axis=2).mean(), pixels)

    def test_a_camera_that_is_off_is_corrected_and_saved(self):
        for count, axis, degrees in (3, "y", 2), (4, "y", 3), (4, "x", 1.5), (4, "z", 9):
            with self.subTest(cameras=count, axis=axis):
                cameras = ring(count)
                cameras[2] = turned(cameras[2], degrees, axis)
                run, saved = self.saved_cameras(cameras, film(ring(count)))
                self.assert_good(run, like=count)
                said = re.findall(r"camera (\w+) is off by ([\d.]+) degrees.*corrected", run.log)
                self.assertEqual([name for name, _ in said], ["cam3"], run.log)
                self.assertAlmostEqual(float(said[0][1]), degrees, delta=0.3)
                self.assert_placed([saved.pop(2)], [ring(count)[2]], 1)
                self.assert_placed(saved, cameras[:2] + cameras[3:], 1e-6)

    def test_keep_calibration(self):
        cameras = ring(4)
        cameras[2] = turned(cameras[2], 3)
        run, saved = self.saved_cameras(cameras, film(ring(4)), "--keep-calibration")
        self.assertEqual(re.findall(r"camera (\w+) .*left out", run.log), ["cam3"])
        self.assert_good(run, like=3)
        self.assert_placed(saved, cameras, 1e-6)
        run = track(cameras, film(ring(4)), "--save-calibration", "calibration.toml")
        self.assert_refused(run, "calibration.toml")

    def test_a_camera_that_is_off_among_several_people(self):
        people = [motion() + [shift, 0, 0] for shift in (-0.7, 0.7)]
        cameras = ring(3)
        cameras[0] = turned(cameras[0], 2)
        _, saved = self.saved_cameras(cameras, together(ring(3), *people), "--people", "all")
        self.assert_placed(saved, ring(3), 1)

    def test_two_cameras_that_disagree_get_no_guessed_cause(self):
        run = track([turned(ring(2)[0], 3, "x"), ring(2)[1]], film(ring(2)))
        self.assert_refused(run, "do not tell which is wrong")
        run = track([turned(ring(2)[0], 9, "z"), ring(2)[1]], film(ring(2)))
        self.assertRegex(run.log, "agree only roughly|do not tell which is wrong")

    def test_knocked(self):
        for count, axis in (2, "x"), (2, "y"), (3, "y"):
            with self.subTest(cameras=count, axis=axis):
                views = film(ring(count))
                views[1][100:] = turned(ring(count)[1], 3, axis).film(motion(), 1)[100:]
                run = track(ring(count), views)
                self.assertRegex(run.log, r"cam2 was moved by [23]\S* degrees at its frame 100")
                self.assert_good(run)

    def test_mirrored(self):
        for count in 2, 3:
            views = film(ring(count))
            views[1] = views[1][:, MIRROR] * [-1, 1, 1] + [639, 0, 0]
            run = track(ring(count), views)
            self.assertRegex(run.log, "cam2 seems to film mirrored")
            self.assert_good(run, like=count)
        self.assert_refused(track(ring(3), views, "--keep-calibration"), "cam2 .*mirrored")

    def test_origin_on_a_map_grid(self):
        origin = np.array([600e3, 0, 4100e3])
        cameras = [replace(c, translation=c.translation - c.rotation @ origin) for c in ring(3)]
        run, saved = self.saved_cameras(cameras, film(ring(3)))
        self.assert_good(run, like=3, truth=motion() + origin)
        for camera, given in zip(saved, cameras):
            np.testing.assert_allclose(camera.translation, given.translation, rtol=0, atol=1e-4)

    def test_too_many_cameras(self):
        run = track(ring(33), film(ring(33), motion()[:2]))
        self.assert_refused(run, "more than 32 cameras")

    def test_a_body_whose_names_meet_few_keypoints(self):
        with tempfile.TemporaryDirectory() as folder:
            body = Path(folder, "body.toml")
            track(ring(3), film(ring(3)), "--save-body", body)
            limbs = "Shoulder|Elbow|Wrist|Hip|Knee|Ankle|Toe|Heel|Ear"
            body.write_text(re.sub(rf"\b([LRM]\w*(?:{limbs}))\b", r"\1Mark", body.read_text()))
            self.assert_refused(track(ring(3), film(ring(3)), "--body", body), "not named")

    def test_the_report_has_the_corrections(self):
        cameras, views = ring(4), film(ring(4))
        cameras[0] = turned(cameras[0], 2)
        views[2] = np.random.default_rng(0).permutation(views[2])
        page = track(cameras, views, outputs=["html"]).files["html"]
        self.assertRegex(page, r'"leftOut": ?\[false, ?false, ?true, ?false\]')
        self.assertRegex(page, r'"corrections": ?\["camera cam1 is off by [^"]*"\]')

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


class Masks(unittest.TestCase):
    """The demo's own take, with its second camera spoilt."""

    COUNT = 100

    @classmethod
    def setUpClass(cls):
        cls.take = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run([DEMO, "simulate", cls.take], check=True, capture_output=True)
        cls.cameras = tomllib.loads((cls.take / "calibration.toml").read_text())
        cls.usual = cls.track(cls.mask)

    @classmethod
    def mask(cls, name, frame):
        return cv2.imread(f"{cls.take}/masks/{name}/{frame:06}.png", cv2.IMREAD_GRAYSCALE)

    @classmethod
    def track(cls, film_of, spoil=None):
        """What the tool said, and the mean error of its tracked frames in millimetres."""
        with tempfile.TemporaryDirectory() as folder:
            for name, frame in itertools.product(cls.cameras, range(cls.COUNT)):
                Path(folder, "masks", name).mkdir(parents=True, exist_ok=True)
                cv2.imwrite(f"{folder}/masks/{name}/{frame:06}.png", film_of(name, frame))
            if spoil:
                spoil(Path(folder, "masks"))
            command = [TOOL, "track", "--calibration", cls.take / "calibration.toml"]
            command += "--masks masks --fps 60 --out out.csv".split()
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if done.returncode:
                return done.stderr, np.nan
            rows = list(csv.DictReader(Path(folder, "out.csv").read_text().splitlines()))
        rows, true_rows = rows[: cls.COUNT], demo_truth()[: cls.COUNT]
        found, truth = (columns(own, NAMES[SCORED], "xyz") for own in (rows, true_rows))
        tracked = np.array([row["status"] == "tracked" for row in rows])
        errors = 1000 * np.linalg.norm(found - truth, axis=2)[tracked]
        return done.stderr, errors.mean() if tracked.mean() > 0.7 else np.nan

    def assert_mended(self, second, words):
        log, error = self.track(lambda n, f: second(f) if n == "cam2" else self.mask(n, f))
        self.assertRegex(log, "cam2" + words)
        self.assertNotRegex(log, "cam[13] .*(corrected|left out|moved)")
        self.assertLess(error, self.usual[1] + 3, log)

    def tilted(self, frame):
        matrix = np.array(self.cameras["cam2"]["matrix"])
        turn = Rotation.from_euler("x", 2, degrees=True).as_matrix()
        warp = matrix @ turn @ np.linalg.inv(matrix)
        mask = self.mask("cam2", frame)
        return cv2.warpPerspective(mask, warp, (640, 480), flags=cv2.INTER_NEAREST)

    def test_clean(self):
        self.assertNotRegex(self.usual[0], "corrected|left out|moved|roughly|inverted")
        self.assertLess(self.usual[1], 25)

    def test_inverted(self):
        self.assert_mended(lambda frame: 255 - self.mask("cam2", frame), ".*black on white")

    def test_mirrored(self):
        self.assert_mended(lambda frame: self.mask("cam2", frame)[:, ::-1], ".*mirrored")

    def test_early(self):
        self.assert_mended(lambda f: self.mask("cam2", f + 12), r" is 1[12]\S* frames early")

    def test_tilted(self):
        self.assert_mended(self.tilted, r" is off by [12]\S* degrees")

    def test_knocked(self):
        def knocked(frame):
            return self.tilted(frame) if frame >= 60 else self.mask("cam2", frame)

        self.assert_mended(knocked, r" was moved by [12]\S* degrees at its frame 60")

    def test_exchanged(self):
        other = {"cam1": "cam2", "cam2": "cam1", "cam3": "cam3"}
        log, _ = self.track(lambda name, frame: self.mask(other[name], frame))
        self.assertRegex(log, "hypersample: .*cam1 and cam2 .*exchanged")

    def test_damaged_video(self):
        def as_damaged_video(masks):
            video = masks / "cam2.mp4"
            options = "-c:v libx264 -threads 1 -g 20 -pix_fmt yuv420p -movflags +faststart"
            source = ["-v", "error", "-framerate", "60", "-i", masks / "cam2/%06d.png"]
            subprocess.run(["ffmpeg", *source, *options.split(), video], check=True)
            shutil.rmtree(masks / "cam2")
            data = bytearray(video.read_bytes())
            first, count = len(data) // 2, len(data) // 20
            data[first : first + count] = bytes(count)
            video.write_bytes(data)

        if not shutil.which("ffmpeg"):
            self.skipTest("ffmpeg is absent")
        log, error = self.track(self.mask, as_damaged_video)
        self.assertEqual(len(re.findall("cam2.mp4 is damaged", log)), 1, log)
        self.assertLess(error, self.usual[1] + 3, log)


@unittest.skipUnless((SHARED / "data").is_dir(), "../shared is absent")
class Real(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def track(self, take, keypoints, *options):
        command = [TOOL, "track", "--calibration", take / "calibration.toml", "--fps", "60"]
        command += ["--keypoints", take / keypoints, "--out", self.folder / "out.csv", *options]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    def third_held_out(self, take, calibration):
        """Millimetres. The scorer holds out the last camera, so the third goes there."""
        copy = Path(tempfile.mkdtemp(dir=self.folder))
        (copy / "keypoints").mkdir()
        shutil.copy(take / "take.toml", copy)
        tables = [t for t in tomllib.loads(calibration.read_text()).values() if "matrix" in t]
        folders, text = sorted((take / "keypoints").iterdir()), ""
        for name, view in zip("abcd", [0, 1, 3, 2]):
            (copy / "keypoints" / name).symlink_to(folders[view])
            keys = tables[view] | {"name": name}
            text += f"[{name}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
        (copy / "calibration.toml").write_text(text)
        options = [copy, "--input", "keypoints", "--cameras", "3", "--", TOOL, "track"]
        scores = subprocess.check_output([SHARED / "tools/evaluate.py", *options], text=True)
        return float(re.search(r"mean error (\S+)", scores)[1])

    def test_the_saved_calibration_suits_a_camera_that_was_off(self):
        take, saved = SHARED / "data/takes/balance", self.folder / "saved.toml"
        log = self.track(take, "keypoints", "--save-calibration", saved)
        self.assertEqual(re.findall(r"camera (\S+) .*corrected", log), ["cam_03"])
        given = self.third_held_out(take, take / "calibration.toml")
        self.assertLess(self.third_held_out(take, saved), given * 2 / 3)

    def test_a_copied_calibration_is_left_out(self):
        log = self.track(SHARED / "data/mouse", "csv")
        self.assertRegex(log, "camera side .*left out.*copy of that of camera top")


if __name__ == "__main__":
    unittest.main()
