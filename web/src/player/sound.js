// Plays what the worker mixes, a short piece at a time.
/** @import { Session } from "./session.js" */

const RATE = 48_000;
const PIECE_SECONDS = 0.03;
/** How early pieces are asked for. It grows whenever the worker is too busy to answer in time. */
const LEAST_LEAD_SECONDS = 0.06;
const MOST_LEAD_SECONDS = 0.7;
/** How long it goes on after the clock has stopped, for fades and for scrubbing. */
const AFTERMATH_MS = 1000;

/** @type {AudioContext | undefined} */
let sharedContext;

export class Sound {
  #session;
  #context = (sharedContext ??= new AudioContext({ sampleRate: RATE }));
  #volume = new GainNode(this.#context);
  #lead = LEAST_LEAD_SECONDS;
  /** The frame of the context up to which pieces are queued. */
  #queuedUntil = 0;
  #wantedUntil = 0;
  #isFeeding = false;
  #isHeard = false;

  /** @param {Session} session @param {() => void} onChange @param {AbortSignal} signal */
  constructor(session, onChange, signal) {
    this.#session = session;
    this.#volume.connect(this.#context.destination);
    this.#context.addEventListener("statechange", () => (this.keepUp(), onChange()), { signal });
    signal.addEventListener("abort", () => this.#volume.disconnect());
  }

  /** A browser allows sound only once the user has touched the page. */
  get isAllowed() {
    return this.#context.state === "running";
  }

  /** Call it in answer to the user. */
  allow() {
    this.#context.resume().catch(() => {});
  }

  /** @param {boolean} isMuted */
  set muted(isMuted) {
    this.#volume.gain.setTargetAtTime(isMuted ? 0 : 1, this.#context.currentTime, 0.005);
  }

  /** Call it whenever the clock moves, or is about to. */
  keepUp() {
    this.#wantedUntil = performance.now() + AFTERMATH_MS;
    if (this.#isFeeding || !this.isAllowed) return;
    if (!this.#isHeard) this.#session.set("listen");
    this.#isHeard = this.#isFeeding = true;
    this.#feed()
      .catch(() => {})
      .finally(() => (this.#isFeeding = false));
  }

  async #feed() {
    const context = this.#context;
    while (this.isAllowed && performance.now() < this.#wantedUntil) {
      const { contextTime = 0, performanceTime = 0 } = context.getOutputTimestamp();
      const spare = this.#queuedUntil / RATE - context.currentTime - this.#lead;
      if (spare > 0 || contextTime === 0) {
        await new Promise((resolve) => setTimeout(resolve, Math.max(spare * 1000, 4)));
        continue;
      }
      const hasRunDry = this.#queuedUntil / RATE < context.currentTime;
      const start = hasRunDry ? Math.ceil((context.currentTime + this.#lead) * RATE) : this.#queuedUntil;
      const count = Math.ceil((context.currentTime + this.#lead + PIECE_SECONDS) * RATE) - start;
      const heardAt = performance.timeOrigin + performanceTime + (start / RATE - contextTime) * 1000;
      this.#queuedUntil = start + count;
      this.#queue(await this.#session.request("sound", [heardAt, RATE, count], false), start / RATE);
    }
  }

  /** @param {Float32Array} interleaved @param {number} start */
  #queue(interleaved, start) {
    const buffer = new AudioBuffer({ numberOfChannels: 2, length: interleaved.length / 2, sampleRate: RATE });
    for (const channel of [0, 1]) {
      const samples = buffer.getChannelData(channel);
      samples.forEach((_, frame) => (samples[frame] = interleaved[2 * frame + channel]));
    }
    const lateness = Math.max(this.#context.currentTime - start, 0);
    this.#lead = lateness
      ? Math.min(2 * this.#lead, MOST_LEAD_SECONDS)
      : Math.max(0.999 * this.#lead, LEAST_LEAD_SECONDS);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#volume);
    source.start(start + lateness, lateness);
  }
}
