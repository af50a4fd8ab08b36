// The bar of controls. All are ordinary buttons and inputs, which a keyboard and a screen reader know.
/** @import { Facts, ParamValue } from "../protocol" */
import { make } from "../dom.js";
import { ParamForm } from "./params.js";

const TICKS_PER_SECOND = 60;
const SAME_MOMENT = 1e-6;
const SPEAKER = "M4 9h3l5-4v14l-5-4H4z";
/** Strokes on a square of 24. */
const ICONS = {
  play: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
  params: "M4 7h16M4 17h16M9 4v6M15 14v6",
  sound: `${SPEAKER}M16 9a4 4 0 010 6M19 6a8 8 0 010 12`,
  muted: `${SPEAKER}M16 9l6 6M22 9l-6 6`,
  view: "M5 12a7 7 0 107-7H7M10 2L7 5l3 3",
  fullscreen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
};

/** @param {HTMLElement} button @param {keyof typeof ICONS} icon @param {string} label */
function dress(button, icon, label) {
  if (button.title === label) return;
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.appendChild(path).setAttribute("d", ICONS[icon]);
  svg.ariaHidden = "true";
  button.replaceChildren(svg);
  button.title = button.ariaLabel = label;
}

/** @param {string} name @param {() => void} action */
function button(name, action) {
  const element = make("button", { type: "button", part: `button ${name}` });
  element.addEventListener("click", action);
  return element;
}

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/**
 * @typedef {object} Actions
 * @property {() => void} togglePlay
 * @property {(time: number) => Promise<void>} seek
 * @property {(isScrubbing: boolean) => void} setScrubbing
 * @property {(name: string, value: ParamValue | null) => Promise<void>} setParam
 * @property {() => void} toggleSound
 * @property {() => void} resetView
 * @property {() => void} toggleFullscreen
 */

export class Controls {
  #actions;
  #form;
  #scrubber = make("input", { type: "range", part: "scrubber", "aria-label": "Time", min: 0, step: "any", value: 0 });
  #time = make("span", { part: "time", "aria-hidden": "true" });
  #chapters = make("select", { part: "chapters", "aria-label": "Chapter" });
  #buttons;
  /** While seeks are on their way, the scene's time is older than the scrubber's. */
  #seeksUnderWay = 0;
  #isScrubbing = false;

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    this.#form = new ParamForm(actions.setParam);
    const buttons = (this.#buttons = {
      play: button("play", actions.togglePlay),
      view: button("reset-view", actions.resetView),
      params: button("show-params", () => this.#showParams(Boolean(this.#form.element.hidden))),
      sound: button("sound", actions.toggleSound),
      fullscreen: button("fullscreen", actions.toggleFullscreen),
    });
    dress(buttons.view, "view", "Reset the view");
    dress(buttons.params, "params", "Parameters");
    this.#showParams(false);
    const { play, ...others } = buttons;
    const bar = make(
      "div",
      { part: "bar" },
      play,
      this.#scrubber,
      this.#time,
      this.#chapters,
      ...Object.values(others),
    );
    this.element = make("div", { part: "controls", role: "group", "aria-label": "Controls" }, bar, this.#form.element);
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !this.#form.element.hidden) {
        this.#showParams(false);
        buttons.params.focus();
      }
      // A page's own shortcuts, such as arrows that turn the page, are not meant.
      if (event.key.startsWith("Arrow")) event.stopPropagation();
    });
    this.#chapters.addEventListener("change", () => this.#seek(Number(this.#chapters.value)));
    this.#listenToScrubber();
  }

  #listenToScrubber() {
    const scrubber = this.#scrubber;
    scrubber.addEventListener("input", () =>
      this.#seek(Math.round(scrubber.valueAsNumber * TICKS_PER_SECOND) / TICKS_PER_SECOND),
    );
    const hold = (/** @type {boolean} */ isHeld) =>
      isHeld === this.#isScrubbing || this.#actions.setScrubbing((this.#isScrubbing = isHeld));
    scrubber.addEventListener("pointerdown", () => hold(true));
    ["pointerup", "pointercancel", "blur"].forEach((type) => scrubber.addEventListener(type, () => hold(false)));
  }

  /** @param {number} time */
  async #seek(time) {
    this.#seeksUnderWay++;
    await this.#actions.seek(time).catch(() => {});
    this.#seeksUnderWay--;
  }

  /** @param {boolean} isShown */
  #showParams(isShown) {
    this.#form.element.hidden = !isShown;
    this.#buttons.params.ariaExpanded = String(isShown);
  }

  /** @param {Facts} facts @param {Partial<Facts>} changed @param {{isSilent: boolean, isFullscreen: boolean}} state */
  show(facts, changed, { isSilent, isFullscreen }) {
    const { play, view, params, sound, fullscreen } = this.#buttons;
    const { time, length, markers } = facts;
    if (changed.params) this.#form.build(facts.params);
    if (changed.values) this.#form.show(facts.values);
    if (changed.markers) {
      const start = markers[0]?.[1] > 0 ? [new Option("Start", "0")] : [];
      this.#chapters.replaceChildren(...start, ...markers.map(([name, at]) => new Option(name, String(at))));
    }
    dress(play, facts.paused ? "play" : "pause", facts.paused ? "Play" : "Pause");
    dress(sound, isSilent ? "muted" : "sound", isSilent ? "Turn the sound on" : "Mute");
    dress(fullscreen, "fullscreen", isFullscreen ? "Leave fullscreen" : "Fullscreen");
    play.hidden = length === null && facts.hasPicture;
    this.#scrubber.hidden = this.#time.hidden = length === null;
    this.#chapters.hidden = markers.length === 0;
    view.hidden = !facts.isSteered;
    params.hidden = facts.params.length === 0;
    sound.hidden = !facts.hasSound;
    fullscreen.hidden = !document.fullscreenEnabled;
    if (params.hidden) this.#showParams(false);
    if (length === null) return;
    const text = `${clock(time)} / ${clock(Math.ceil(length))}`;
    // A screen reader would read out every change while it plays.
    if (facts.paused || !this.#scrubber.matches(":focus"))
      this.#scrubber.ariaValueText = `${time.toFixed(1)} of ${length} seconds`;
    if (this.#time.textContent !== text) this.#time.textContent = text;
    if (this.#isScrubbing || (this.#seeksUnderWay && !("shown" in changed)) || this.#seeksUnderWay > 1) return;
    Object.assign(this.#scrubber, { max: length, value: time });
    const chapter = [...this.#chapters.options].findLastIndex((option) => Number(option.value) <= time + SAME_MOMENT);
    if (this.#chapters.selectedIndex !== chapter) this.#chapters.selectedIndex = chapter;
  }
}
