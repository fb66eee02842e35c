// Loads all that was recorded of one run.
import { Track } from "./track.js";

/**
 * @typedef {RecordedStep & { hasFailed: boolean }} StepRow
 * @typedef {object} Trace
 * @property {RigData} rig
 * @property {TimelineData} run
 * @property {Track[]} tracks Those to which anything happened.
 * @property {Track[]} parts One for each part on the stage.
 * @property {StepRow[]} steps In order of their ends.
 * @property {[number, number][]} stepGaps The stretches of time whose steps were not kept.
 */

/**
 * Lists the steps that were kept, with the one that failed.
 * @param {Track} track
 * @param {RecordedStep | null} failed
 * @returns {StepRow[]}
 */
function stepRows(track, failed) {
  /** @type {StepRow[]} */
  const all = track.times.map((_, index) => ({ ...track.parsed(index), hasFailed: false }));
  if (!failed) return all;
  const others = all.filter((step) => step.number !== failed.number);
  const isEarlier = (/** @type {StepRow} */ step) => (failed.number === null ? step.ended <= failed.ended : (step.number ?? 0) < failed.number);
  return others.toSpliced(others.findLastIndex(isEarlier) + 1, 0, { ...failed, hasFailed: true });
}

/**
 * @param {RigData} rig
 * @param {TimelineData} run
 * @returns {Promise<Trace>}
 */
export async function loadTrace(rig, run) {
  const all = rig.subjects.map((subject) => new Track(subject));
  await Promise.all(run.tracks.map(([index, blocks]) => all[index].load(blocks, run.end)));
  const [steps] = all.filter((track) => track.subject.kind === "steps");
  return {
    rig,
    run,
    tracks: run.tracks.map(([index]) => all[index]),
    parts: all.filter((track) => track.subject.kind === "part"),
    steps: stepRows(steps, run.failed_step),
    stepGaps: steps.gaps,
  };
}
