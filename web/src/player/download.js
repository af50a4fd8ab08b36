// Getting a file: from the page itself if it is a single file, and otherwise from the network.

/** A page that is one file holds each other file in such an element, as base64. */
const EMBEDDED = "script[type='application/pinwheel']";

export const isSingleFile = () => document.documentElement.hasAttribute("data-pinwheel-single-file");

/** A single file may be shown from an address that nothing can be relative to, such as `about:blank`. @param {string} path @param {string} base */
export const addressOf = (path, base) => new URL(path, isSingleFile() ? "file:///" : base);

const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", resolve);
  else resolve(undefined);
});

/**
 * `null` if there is no such file.
 * @param {URL} url @param {RequestInit} [options]
 */
export async function download(url, options) {
  if (isSingleFile()) {
    await parsed;
    const holders = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(EMBEDDED));
    const isWanted = (/** @type {HTMLElement} */ it) => addressOf(it.dataset.path ?? "", "").pathname === url.pathname;
    const holder = [...holders].find(isWanted);
    return holder ? fetch(`data:;base64,${holder.textContent}`) : null;
  }
  const response = await fetch(url, options).catch(() => {
    throw new Error(`Cannot download ${url.pathname}. Check the connection, and reload the page.`);
  });
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`Cannot download ${url.pathname}: the server answers ${response.status}.`);
  return response;
}
