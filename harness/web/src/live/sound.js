// Plays the rig's speakers.

/** @import { Changes } from "../board.js" */

export class Synthesizer {
  /** A browser allows sound only once a person has done something. @type {AudioContext | null} */
  #context = null;
  /** @type {Map<number, number | null>} */
  #pitches = new Map();
  /** @type {Map<number, { tone: OscillatorNode, volume: GainNode }>} */
  #voices = new Map();

  wake() {
    this.#context ??= new AudioContext();
  }

  /** Forgets the speakers of a rig that has been replaced. */
  reset() {
    this.follow([], false);
    this.#pitches.clear();
  }

  /**
   * @param {Changes} changes
   * @param {boolean} audible
   */
  follow(changes, audible) {
    for (const [place, widgets] of changes) {
      for (const widget of widgets) if (widget.kind === "speaker") this.#pitches.set(place, widget.hertz);
    }
    const context = this.#context;
    if (!context) return;
    for (const [place, hertz] of this.#pitches) {
      let voice = this.#voices.get(place);
      if (!voice) {
        voice = { tone: new OscillatorNode(context, { type: "square" }), volume: new GainNode(context, { gain: 0 }) };
        voice.tone.connect(voice.volume).connect(context.destination);
        voice.tone.start();
        this.#voices.set(place, voice);
      }
      if (hertz) voice.tone.frequency.value = Math.min(hertz, context.sampleRate / 2);
      voice.volume.gain.value = hertz && audible ? 0.04 : 0;
    }
  }
}
