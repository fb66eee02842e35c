// The report: a list of verdicts, and for the chosen one a timeline to scrub.
import { Board } from "./board.js";
import { byId, make, showTime } from "./dom.js";

const WORDS = { passed: "PASS", failed: "FAIL", error: "ERROR" };

/** @type {ReportData} */
const report = JSON.parse(byId("data", HTMLScriptElement).text);

/**
 * @param {string} title
 * @param {string} classes
 * @param {...Node} children
 * @returns {HTMLElement}
 */
function panel(title, classes, ...children) {
  return make("section", classes, make("h2", "", title), ...children);
}

/**
 * A list that follows the timeline, and moves it when an entry is clicked.
 * @param {[number, string, boolean][]} entries Each with its time, and whether it never ended.
 * @param {(time: number) => void} seek
 * @returns {{ node: HTMLElement, follow(time: number): void }}
 */
function timedList(entries, seek) {
  const rows = entries.map(([time, text, unfinished]) => {
    const row = make("button", unfinished ? "unfinished" : "", make("span", "", showTime(time)), text);
    row.addEventListener("click", () => seek(time));
    return row;
  });
  const node = make("div", "entries", ...(rows.length > 0 ? rows : [make("p", "faint", "Nothing.")]));
  return {
    node,
    follow(time) {
      const present = entries.findLastIndex((entry) => entry[0] <= time);
      rows.forEach((row, index) => {
        row.classList.toggle("later", index > present);
        row.classList.toggle("present", index === present);
      });
      node.scrollTop = (rows[present]?.offsetTop ?? 0) - node.clientHeight / 2;
    },
  };
}

/**
 * @param {TimelineData} run
 * @returns {{ panels: HTMLElement[], open(): void }}
 */
function showTimeline(run) {
  const root = make("div", "board");
  const board = new Board(root, run.stage, run.frames[0][1], null);
  const slider = Object.assign(make("input"), { type: "range", min: "0", max: String(run.end), step: "any", ariaLabel: "Time" });
  const [clock, play, track] = [make("output"), make("button", "", "Play"), make("div", "track", slider)];
  const steps = timedList(run.steps.map(([began, ended, text]) => [began, text, ended === null]), seek);
  const serial = timedList(run.serial.map(([time, text]) => [time, text, false]), seek);

  /** @param {number} time */
  function seek(time) {
    board.show([...new Map(run.frames.filter((frame) => frame[0] <= time).flatMap((frame) => frame[1]))]);
    slider.valueAsNumber = time;
    clock.textContent = showTime(time);
    for (const list of [steps, serial]) list.follow(time);
  }

  let playing = 0;
  /** @param {boolean} on */
  function setPlaying(on) {
    cancelAnimationFrame(playing);
    play.textContent = on ? "Pause" : "Play";
    const origin = performance.now() / 1000 - (slider.valueAsNumber < run.end - 1e-6 ? slider.valueAsNumber : 0);
    const advance = () => {
      const time = Math.min(performance.now() / 1000 - origin, run.end);
      seek(time);
      if (time < run.end && root.isConnected) playing = requestAnimationFrame(advance);
      else setPlaying(false);
    };
    if (on) advance();
  }
  play.addEventListener("click", () => setPlaying(play.textContent === "Play"));
  slider.addEventListener("input", () => {
    setPlaying(false);
    seek(slider.valueAsNumber);
  });

  const scrubber = make("div", "row scrubber", play, track, clock);
  const open = () => {
    setPlaying(false);
    seek(run.failed_at ?? run.end);
  };
  if (run.failed_at !== null) {
    track.appendChild(make("i")).style.setProperty("--share", String(run.failed_at / (run.end || 1)));
    scrubber.appendChild(make("button", "", "Failure")).addEventListener("click", open);
  }
  const thinned = run.thinned ? [make("p", "faint", "This run was long, so its earlier part is shown in coarser steps.")] : [];
  const dropped = run.steps_dropped > 0 ? ` (after ${run.steps_dropped} more)` : "";
  return {
    panels: [panel("Timeline", "", root, scrubber, ...thinned), panel(`Steps${dropped}`, "half steps", steps.node), panel("Serial", "half serial", serial.node)],
    open,
  };
}

/**
 * @param {Histogram} replies
 * @returns {HTMLElement[]}
 */
function histogram({ from, to, counts }) {
  const bars = counts.map((count, index) => {
    const bar = Object.assign(make("div"), { title: `${count} from ${showTime(from + ((to - from) * index) / counts.length)}` });
    bar.style.height = count === 0 ? "0" : `${Math.max(2, (100 * count) / Math.max(...counts))}%`;
    return bar;
  });
  return [make("div", "spread", ...bars), make("div", "row axis", ...[showTime(from), "reply time", showTime(to)].map((text) => make("span", "", text)))];
}

/** @param {ScenarioData} scenario */
function showScenario({ name, file, failure, measured, warnings, searches, flame, timeline }) {
  const player = timeline && showTimeline(timeline);
  const title = make("div", "", make("h3", "", name, make("small", "", file)));
  const panels = [title, ...(player?.panels ?? [])];
  if (failure) {
    title.append(make("p", "headline", failure.split("\n")[0]));
    panels.push(panel("Failure", "failure", make("pre", "", failure)));
  }
  const searched = searches.map(({ lines, replies }) => panel("Search", "search", ...lines.map((line, index) => make("p", index > 0 ? "faint" : "", line)), ...(replies ? histogram(replies) : [])));
  panels.splice(failure ? panels.length : 1, 0, ...searched);
  if (measured) panels.push(panel("Measured", "", make("pre", "", measured)));
  if (warnings.length > 0) panels.push(panel("Warnings", "", make("pre", "", warnings.join("\n"))));
  if (flame) panels.push(panel("Profile", "flame", new DOMParser().parseFromString(flame, "image/svg+xml").documentElement));
  byId("scenario", HTMLElement).replaceChildren(...panels);
  player?.open();
}

const inOrder = report.scenarios.toSorted((a, b) => Number(a.status === "passed") - Number(b.status === "passed"));
const links = inOrder.map((scenario) => {
  const link = make("button", "", make("span", `badge ${scenario.status}`, WORDS[scenario.status]), scenario.name);
  link.addEventListener("click", () => {
    for (const other of links) other.ariaCurrent = String(other === link);
    showScenario(scenario);
  });
  return link;
});
byId("summary", HTMLElement).textContent = report.summary;
byId("scenarios", HTMLElement).append(...links);
links[0]?.click();
