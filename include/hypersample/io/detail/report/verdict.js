// Finds where a take went wrong, and says so at the top of the page.
/* global append, byId, coordinate, data, gradeColours, lost, mean, observed, people, plus, several,
   toPixel */
/* exported cameraGrade */
"use strict";

const tolerance = 0.08;  // metres at the subject: good detectors stay under half of it
const lasting = Math.max(3, Math.round(0.15 * data.fps));  // frames
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

// A camera that the tracker did not use may show the subject too far from the pose to be taken for
// them. Where others are tracked too, it more likely shows those.
function unusedMisfit(person, frame, view) {
  const points = [...observed(frame, view, 0), ...observed(frame, view, 1)];
  if (points.length < 6 || (several && !data.leftOut[view])) return null;
  const camera = data.cameras[view];
  const joints = person.joints(frame).map(joint => toPixel(camera, joint));
  const inside = joints.filter(p => p?.every((x, i) => x >= 0 && x <= camera.size[i]));
  if (2 * inside.length < joints.length) return null;
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  if (points.length <= joints.length) return apart(mean(points), mean(inside));
  return mean(inside.map(joint => [Math.min(...points.map(point => apart(point, joint)))]))[0];
}

// The runs of frames for which `holds(frame)`, joined across gaps of a frame or two.
function runsOf(holds) {
  const runs = [];
  for (let frame = 0; frame < data.frames; ++frame) {
    if (!holds(frame)) continue;
    const run = runs[runs.length - 1];
    if (run && frame - run.last <= 3) Object.assign(run, {last: frame, count: run.count + 1});
    else runs.push({first: frame, last: frame, count: 1});
  }
  return runs;
}

function measureCamera(person, view) {
  const camera = data.cameras[view], pixels = new Float32Array(data.frames).fill(NaN);
  const metres = pixels.slice(), grades = new Uint8Array(data.frames);
  let unused = null;  // as of the last frame whose observations were kept
  for (const [frame, at] of person.records) {
    const own = person.misfit(frame, view);
    if (frame % data.stride === 0) unused = own === null ? unusedMisfit(person, frame, view) : null;
    const place = [0, 1, 2].map(axis => coordinate(person.poses, at, 0, axis));
    pixels[frame] = own ?? unused ?? NaN;
    metres[frame] =
      pixels[frame] * Math.hypot(...plus(place, camera.position, -1)) / camera.matrix[0];
    grades[frame] = metres[frame] > tolerance;
  }
  const runs = runsOf(frame => grades[frame]).filter(run => run.count >= lasting);
  for (const run of runs) {
    // Detectors err somewhat for a while wherever a person is partly hidden.
    const far = metres.subarray(run.first, run.last + 1).filter(x => x > 2 * tolerance).length;
    run.grade = far >= lasting || run.count > data.fps ? 2 : 1;
    grades.fill(run.grade, run.first, run.last + 1);
  }
  return {pixels, metres, grades, runs};
}

const measured = new Map(people.map(person =>
  [person, data.cameras.map((_, view) => measureCamera(person, view))]));
const misfitsOf = person => measured.get(person);
// 0 if the camera fits, 1 if it is somewhat off, and 2 if far or for long, or if it is left out.
const cameraGrade = (person, frame, view) =>
  data.leftOut[view] ? 2 : misfitsOf(person)[view].grades[frame];

// Each finding has a grade, a text, and perhaps runs of frames of a person.
function findingsOfCamera(view) {
  const name = `Camera ${data.names[view]}`;
  if (data.leftOut[view]) return [{grade: 1, text: `${name} was left out: see the diagnosis.`}];
  return people.filter(person => misfitsOf(person)[view].runs.length).map(person => {
    const {pixels, runs} = misfitsOf(person)[view];
    const all = runs.flatMap(run => [...pixels.subarray(run.first, run.last + 1)])
      .filter(x => x >= 0);
    const off = Math.round(all.reduce((a, b) => a + b) / all.length);
    const whom = several ? `person ${person.number}` : "the pose";
    const grade = runs.some(run => run.grade === 2) ? 2 : 1;
    return {grade, person, runs, text: `${name} is about ${off} px from ${whom}`};
  });
}

// A subject is not lost before they come or after they go.
function findingsOfStatus() {
  const alone = data.cameras.length - data.leftOut.filter(Boolean).length === 1, [person] = people;
  const all = alone ? [{grade: 1, text: "One camera cannot measure depth: it is estimated."}] : [];
  const add = (grade, text, runs) => runs.length && all.push({grade, text, person, runs});
  if (several) return all;
  const inStatus = status => runsOf(frame => person.status(frame) === status);
  const isInner = run => run.first > 0 && run.last < data.frames - 1;
  add(2, "The subject is lost", inStatus(lost).filter(isInner));
  add(1, "The subject is absent", inStatus(lost).filter(run => !isInner(run)));
  if (!alone) add(1, "The pose is only predicted", inStatus(1).filter(run => run.count >= lasting));
  return all;
}

function link(anchor, text, person, frame) {
  Object.assign(anchor, {textContent: text, href: `#${frame}`});
  anchor.dataset.person = people.indexOf(person);
}

// The middle of the longest run of the gravest kind; else where a camera that is in use fits worst.
function worstMoment(findings) {
  let worst = null;
  const offer = (rank, person, frame) => {
    if (rank > (worst?.rank ?? -1)) worst = {rank, person, frame};
  };
  for (const {grade, person, runs = []} of findings) {
    for (const {first, last, count} of runs)
      offer(1e9 * grade + count, person, Math.floor((first + last) / 2));
  }
  for (const [person, views] of measured) {
    views.filter((_, view) => !data.leftOut[view]).forEach(({metres}) =>
      metres.forEach((misfit, frame) => offer(misfit, person, frame)));
  }
  return worst;
}

function showVerdict() {
  const most = 4;  // findings, and runs of each
  const findings = [...data.cameras.flatMap((_, view) => findingsOfCamera(view)),
                    ...findingsOfStatus(), ...data.corrections.map(text => ({grade: 1, text}))]
    .sort((a, b) => b.grade - a.grade);
  const grade = findings[0]?.grade ?? 0, worst = worstMoment(findings);
  byId("verdict").style.setProperty("--colour", gradeColours[grade]);
  byId("grade").textContent = ["Good: the cameras agree with the pose throughout",
                               "Usable, with care", "Trouble in this take"][grade];
  if (worst) link(byId("worst"), `Worst moment: frame ${worst.frame}`, worst.person, worst.frame);
  for (const {text, person, runs} of findings.slice(0, most)) {
    const item = append(byId("findings"), "li", text);
    if (!runs) continue;
    const frames = runs.reduce((sum, run) => sum + run.count, 0);
    item.append(` in ${counted(frames, "frame", "frames")}:`);
    for (const {first, last} of [...runs].sort((a, b) => b.count - a.count).slice(0, most)) {
      item.append(" ");
      link(append(item, "a"), first === last ? `${first}` : `${first}\u2013${last}`, person, first);
    }
    if (runs.length > most) item.append(" and more");
  }
  if (findings.length > most) append(byId("findings"), "li", `${findings.length - most} more.`);
}
showVerdict();
