// Decodes the changes of one subject. `TrackKind` says what each kind's entries hold.

/**
 * Counts the items of a sorted list that are no greater than a value.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 * @returns {number}
 */
export function countUpTo(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(base64: string) => Promise<Uint8Array>} */
async function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

export class Track {
  /** The instant of each entry. @type {number[]} */
  times = [];
  /** Its level or its byte, or for a part the step that began in its cycle before it. @type {number[]} */
  values = [];
  /** How long its byte took. @type {number[]} */
  lengths = [];
  /** The stretches of time that were not kept, each up to but not at its second instant. @type {[number, number][]} */
  gaps = [];
  /** @type {Uint8Array[]} */
  #texts = [];

  /** @param {Subject} subject */
  constructor(subject) {
    this.subject = subject;
  }

  /**
   * Fills the track from the blocks that were kept of a run.
   * @param {TimelineData["tracks"][number][1]} blocks
   * @param {number} end
   */
  async load(blocks, end) {
    let covered = 0;
    for (const [from, to] of blocks) {
      if (from > covered) this.gaps.push([covered, from]);
      covered = to;
    }
    if (covered < end) this.gaps.push([covered, end + 1]);
    for (const bytes of await Promise.all(blocks.map((block) => inflate(block[2])))) this.#read(bytes);
  }

  /** @param {Uint8Array} bytes */
  #read(bytes) {
    const { kind } = this.subject;
    const hasText = kind === "steps" || kind === "events" || kind === "part";
    let [offset, time] = [0, 0];
    // An instant can pass 32 bits, so this multiplies and does not shift.
    const number = () => {
      for (let value = 0, scale = 1; ; scale *= 128) {
        const byte = bytes[offset++];
        value += (byte & 127) * scale;
        if (!(byte & 128)) return value;
      }
    };
    while (offset < bytes.length) {
      this.times.push((time += number()));
      if (hasText) {
        if (kind === "part") this.values.push(number());
        const length = number();
        this.#texts.push(bytes.subarray(offset, (offset += length)));
      } else {
        if (kind !== "pin") this.lengths.push(number());
        this.values.push(number());
      }
    }
  }

  /**
   * Returns what an entry's text stands for.
   * @param {number} index
   * @returns {any}
   */
  parsed(index) {
    return JSON.parse(new TextDecoder().decode(this.#texts[index]));
  }

  /**
   * Returns the index of the last entry up to and at an instant, or -1.
   * @param {number} cycle
   */
  indexAt(cycle) {
    return countUpTo(this.times, cycle) - 1;
  }

  /** @param {number} cycle */
  covers(cycle) {
    return !this.gaps.some(([from, to]) => from <= cycle && cycle < to);
  }
}
