// A form with a field for each of the scene's parameters.
/** @import { Param, ParamValue } from "../protocol" */
import { make } from "../dom.js";

/** @param {number} number */
const rounded = (number) => String(Number(number.toPrecision(6)));

/**
 * @param {Param} param @param {(value: ParamValue) => void} onChange
 * @returns {{inputs: (HTMLInputElement | HTMLSelectElement)[], show: (value: any) => void}}
 */
function field({ name, kind, min, max, step, options = [] }, onChange) {
  const label = name.replaceAll("_", " ");
  /** A field that is being typed in is left alone. @param {HTMLInputElement} input @param {number} number */
  const write = (input, number) => input.matches("[type=number]:focus") || (input.value = rounded(number));
  const numeric = (/** @type {string} */ type, /** @type {string} */ title) =>
    make("input", { type, min, max, step: step ?? "any", required: "", "aria-label": title });
  /** @template {HTMLInputElement | HTMLSelectElement} T @param {T[]} inputs @param {(input: T) => ParamValue} read */
  const listening = (inputs, read) => {
    const isAllowed = (/** @type {T} */ { validity }) => validity.valid || validity.stepMismatch;
    inputs.forEach((input) => input.addEventListener("input", () => isAllowed(input) && onChange(read(input))));
    return inputs;
  };
  if (kind === "toggle") {
    const box = make("input", { type: "checkbox", "aria-label": label });
    return { inputs: listening([box], () => box.checked), show: (value) => (box.checked = value) };
  }
  if (kind === "choice") {
    const menu = make("select", { "aria-label": label }, ...options.map((option) => new Option(option, option)));
    return { inputs: listening([menu], () => menu.value), show: (value) => (menu.value = value) };
  }
  if (kind === "color") {
    const picker = make("input", { type: "color", "aria-label": label });
    // The picker has no alpha, so the colour keeps its own.
    let alpha = "";
    const show = (/** @type {string} */ hex) => ([picker.value, alpha] = [hex.slice(0, 7), hex.slice(7)]);
    return { inputs: listening([picker], () => picker.value + alpha), show };
  }
  if (kind === "vector") {
    const axes = ["x", "y", "z"].map((axis) => numeric("number", `${label} ${axis}`));
    const read = () => axes.map((axis) => axis.valueAsNumber);
    return { inputs: listening(axes, read), show: (value) => axes.forEach((axis, index) => write(axis, value[index])) };
  }
  const hasRange = typeof min === "number" && typeof max === "number";
  const inputs = hasRange
    ? [numeric("range", label), numeric("number", `${label}, exactly`)]
    : [numeric("number", label)];
  return {
    inputs: listening(inputs, (it) => it.valueAsNumber),
    show: (value) => inputs.forEach((it) => write(it, value)),
  };
}

export class ParamForm {
  element = make("div", { part: "params", role: "group", "aria-label": "Parameters", hidden: "" });
  /** @type {Map<string, (value: ParamValue) => void>} */
  #fields = new Map();
  #setParam;
  /** While changes are on their way, the scene's values are older than the fields'. */
  #changesUnderWay = 0;
  /** @type {Record<string, ParamValue>} */
  #values = {};

  /** @param {(name: string, value: ParamValue | null) => Promise<void>} setParam */
  constructor(setParam) {
    this.#setParam = setParam;
  }

  /** @param {Param[]} params */
  build(params) {
    this.#fields.clear();
    const rows = params.flatMap((param) => {
      const { inputs, show } = field(param, (value) => this.#change(param.name, value));
      this.#fields.set(param.name, show);
      return [make("span", { "aria-hidden": "true" }, param.name.replaceAll("_", " ")), make("div", {}, ...inputs)];
    });
    const reset = make("button", { type: "button" }, "Reset");
    reset.addEventListener("click", () => params.forEach(({ name }) => this.#change(name, null)));
    this.element.replaceChildren(...rows, reset);
    this.show(this.#values);
  }

  /** @param {Record<string, ParamValue>} values */
  show(values) {
    this.#values = values;
    if (this.#changesUnderWay === 0) Object.entries(values).forEach(([name, value]) => this.#fields.get(name)?.(value));
  }

  /** @param {string} name @param {ParamValue | null} value */
  async #change(name, value) {
    this.#changesUnderWay++;
    // A value that the scene refuses is simply put back.
    await this.#setParam(name, value).catch(() => {});
    this.#changesUnderWay--;
    this.show(this.#values);
  }
}
