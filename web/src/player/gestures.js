// The mouse, fingers and keys over the picture. They steer the view, unless a script has asked for them.
/** @import { Session } from "./session.js" */

/** A press that moves less than this many pixels is a click. */
const CLICK_SLOP = 4;
const ZOOM_PER_PIXEL = 0.0013;
/** A touchpad's pinch comes as a wheel with Control held, in much smaller steps. */
const PINCH_GAIN = 8;
const MOST_WHEEL_PIXELS = 120;
const BUTTONS = ["mouse_left", "mouse_middle", "mouse_right"];
/** @type {Record<string, [string, ...unknown[]]>} */
const VIEW_KEYS = {
  left: ["turn", 25, 0, true],
  right: ["turn", -25, 0, true],
  up: ["turn", 0, 25, true],
  down: ["turn", 0, -25, true],
  "+": ["zoom", 0.88],
  "=": ["zoom", 0.88],
  "-": ["zoom", 1 / 0.88],
  0: ["reset_view"],
};

/** As scripts name it. On a Greek or Cyrillic keyboard, a letter is named by its place. @param {KeyboardEvent} event */
function keyName({ key, code }) {
  if (key === " ") return "space";
  return (key.charCodeAt(0) > 127 ? code.replace(/^Key/, "") : key.replace(/^Arrow/, "")).toLowerCase();
}

/** Whether a wheel or a finger over this element could be meant to scroll. @param {Element} element */
function canScrollAround(element) {
  if (element.matches(":fullscreen")) return false;
  const scrolls = (/** @type {Element} */ it) =>
    it.scrollHeight > it.clientHeight + 1 &&
    (it === document.scrollingElement || /auto|scroll/.test(getComputedStyle(it).overflowY));
  /** @returns {boolean} */
  const anyScrolls = (/** @type {Element | null} */ it) => it !== null && (scrolls(it) || anyScrolls(it.parentElement));
  return window !== top || element.getRootNode() !== document || anyScrolls(element.parentElement);
}

export class Gestures {
  #player;
  #picture;
  #session;
  #actions;
  /** The pointers that are steering, and where each was last. @type {Map<number, {x: number, y: number}>} */
  #drags = new Map();
  #hasMoved = false;
  /** By physical key, since Shift may change a key's name while it is held. @type {Map<string, string>} */
  #keys = new Map();
  #buttons = 0;
  /** @type {number[]} */
  #pointer = [];

  /**
   * @param {HTMLElement} player @param {HTMLElement} picture @param {Session} session
   * @param {{togglePlay: () => void, setDragged: (isDragged: boolean) => void}} actions @param {AbortSignal} signal
   */
  constructor(player, picture, session, actions, signal) {
    this.#player = player;
    this.#picture = picture;
    this.#session = session;
    this.#actions = actions;
    const options = { signal, passive: false };
    picture.addEventListener("pointerdown", (event) => this.#press(event), options);
    picture.addEventListener("pointermove", (event) => this.#move(event), options);
    picture.addEventListener("pointerup", (event) => this.#release(event), options);
    picture.addEventListener("pointercancel", (event) => this.#release(event), options);
    picture.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.#point(), options);
    picture.addEventListener("wheel", (event) => this.#wheel(event), options);
    picture.addEventListener("contextmenu", (event) => event.preventDefault(), options);
    picture.addEventListener("keydown", (event) => this.#pressKey(event), options);
    picture.addEventListener("keyup", (event) => this.#keys.delete(event.code) && this.tellScripts(), options);
    picture.addEventListener("blur", () => (this.#keys.clear(), this.tellScripts()), options);
    // This must be known before a finger comes down. An upright swipe then scrolls, and any other steers.
    const layout = new ResizeObserver(() => (picture.style.touchAction = canScrollAround(player) ? "pan-y" : "none"));
    [player, document.documentElement, document.body].forEach((element) => layout.observe(element));
    signal.addEventListener("abort", () => layout.disconnect());
  }

  /** Call it too when the view has changed under the pointer. */
  tellScripts() {
    if (this.#session.facts.readsInput)
      this.#session.send("set_input", [...this.#keys.values()], this.#buttons, this.#pointer);
  }

  /** @param {string} name */
  #belongsToScripts(name) {
    return !this.#session.facts.paused && this.#session.facts.asked.includes(name);
  }

  /** @param {PointerEvent} [event] */
  #point(event) {
    const { left, top } = this.#picture.getBoundingClientRect();
    this.#pointer = event ? [event.clientX - left, event.clientY - top] : [];
    // The page counts left, right, middle, and scripts left, middle, right.
    const held = event?.buttons ?? 0;
    this.#buttons = (held & 1) | ((held & 4) >> 1) | ((held & 2) << 1);
    this.tellScripts();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#picture.setPointerCapture(event.pointerId);
    this.#point(event);
    if (this.#belongsToScripts(BUTTONS[event.button]) && !event.ctrlKey) return;
    this.#hasMoved &&= this.#drags.size > 0;
    this.#drags.set(event.pointerId, { x: event.clientX, y: event.clientY });
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [last, now] = [this.#drags.get(event.pointerId), { x: event.clientX, y: event.clientY }];
    if (last && (this.#hasMoved || Math.hypot(now.x - last.x, now.y - last.y) > CLICK_SLOP)) {
      const [x, y] = [now.x - last.x, now.y - last.y];
      const other = [...this.#drags].find(([id]) => id !== event.pointerId)?.[1];
      if (!this.#hasMoved) this.#actions.setDragged(true);
      if (other) {
        const apart = (/** @type {typeof now} */ it) => Math.max(Math.hypot(it.x - other.x, it.y - other.y), 1);
        this.#session.send("zoom", apart(last) / apart(now));
        this.#session.send("pan", x / 2, y / 2);
      } else if (event.buttons === 1 && !event.shiftKey) {
        this.#session.send("turn", x, y, !this.#hasMoved);
      } else {
        this.#session.send("pan", x, y);
      }
      this.#drags.set(event.pointerId, now);
      this.#hasMoved = true;
    }
    this.#point(event);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.#drags.delete(event.pointerId) && this.#drags.size === 0) this.#actions.setDragged(false);
    this.#point(event.type === "pointercancel" ? undefined : event);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    if (!event.ctrlKey && canScrollAround(this.#player)) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 40 : 1) * (event.ctrlKey ? PINCH_GAIN : 1);
    this.#session.send(
      "zoom",
      Math.exp(Math.max(-MOST_WHEEL_PIXELS, Math.min(pixels, MOST_WHEEL_PIXELS)) * ZOOM_PER_PIXEL),
    );
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    const name = keyName(event);
    this.#keys.set(event.code, name);
    this.tellScripts();
    // Tab must always lead on, and the browser's shortcuts stay the browser's.
    if (event.ctrlKey || event.metaKey || event.altKey || name === "tab") return;
    if (this.#belongsToScripts(name)) {
      // It is the scripts' alone.
    } else if (name === "space") {
      if (!event.repeat) this.#actions.togglePlay();
    } else if (Object.hasOwn(VIEW_KEYS, name)) {
      this.#session.send(...VIEW_KEYS[name]);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
