// Modules that earlier visits have unpacked. Unpacking takes longer than compiling.
// A page that is not secure has no such storage, and any page may find it full, so a failure here costs only time.

const MOST_KEPT = 3;
/** Storing waits until the player has started. */
const STORING_DELAY_MS = 1500;

const storage = async () => caches.open("pinwheel");
const addressOf = (/** @type {string} */ key) => new URL(key, import.meta.url);

/** @param {string} key names every file that went into the module, with its version */
export const keptModule = (key) => storage().then((cache) => cache.match(addressOf(key))).catch(() => undefined);

/** @param {string} key @param {Uint8Array<ArrayBuffer>} bytes */
export function keepModule(key, bytes) {
  const keep = async () => {
    const cache = await storage();
    await cache.put(addressOf(key), new Response(bytes, { headers: { "Content-Type": "application/wasm" } }));
    await Promise.all((await cache.keys()).slice(0, -MOST_KEPT).map((oldest) => cache.delete(oldest)));
  };
  setTimeout(() => keep().catch(() => {}), STORING_DELAY_MS);
}
