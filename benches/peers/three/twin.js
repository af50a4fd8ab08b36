// node twin.js WORKLOAD.js: runs it as `pinwheel bench --update-only` runs its scene, and prints JSON.
import { pathToFileURL } from "node:url";
import { Color, Object3D, Scene, Vector3 } from "three";

const scene = new Scene();
scene.matrixAutoUpdate = false;

/** @param {string} name @param {Object3D} parent */
function add(name, parent = scene) {
  const node = Object.assign(new Object3D(), { name });
  node.rotation.order = "YXZ";
  parent.add(node);
  return node;
}

/** @param {string} name @param {number} count @param {Object3D} [parent] */
function copies(name, count, parent) {
  return Array.from({ length: count }, (_, i) => add(`${name}[${i}]`, parent));
}

/** @param {string} name @param {number} across @param {number} deep */
function grid(name, across, deep) {
  const nodes = copies(name, across * deep);
  nodes.forEach((node, i) =>
    node.position.set((i % across) - (across - 1) / 2, 0, Math.floor(i / across) - (deep - 1) / 2),
  );
  return nodes;
}

const { default: setUp } = await import(pathToFileURL(process.argv[2]).href);
const tick = setUp({ add, copies, grid, Color, Vector3, DEGREE: Math.PI / 180 });
const times = [];
/** @type {number[][]} */
const positions = [];
for (let k = 0; k <= 300; k++) {
  const began = performance.now();
  tick(k / 60, k ? 1 / 60 : 0);
  scene.updateMatrixWorld();
  times.push(performance.now() - began);
  if (k === 90) {
    scene.traverse((node) => node !== scene && positions.push(node.matrixWorld.elements.slice(12, 15)));
  }
}
const warm = times.slice(100).sort((a, b) => a - b);
console.log(JSON.stringify({ update_ms: warm[warm.length >> 1], positions }));
