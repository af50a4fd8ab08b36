// The per-frame animation code. Saving this file swaps it in without losing the clock.
import { Matrix4 } from "three";

/** @import * as scenes from "./scenes.js" */
/** @typedef {(t: number, ...where: number[]) => number} Formula */

const DEG = Math.PI / 180;
/** @type {Formula} */
const yaw = (t, i) => 20 * DEG * Math.sin(0.3 * t + 0.1 * i);
/** @type {Formula} */
const spin = (t, i) => (90 + (i % 60)) * DEG * t;
/** @type {Formula} */
const height = (t, x, z) => 3 * Math.sin(t + 0.1 * x) * Math.cos(t + 0.1 * z);
/** @type {Formula} */
const turn = (t, x, z) => (45 * t + x + z) * DEG;

export function empty() {}

/** @param {number} t @param {ReturnType<typeof scenes.one>} mills */
export function one(t, mills) {
  farm(t, mills);
  mills[0].nose.position.y = 0.0;
}

/** @param {number} t @param {ReturnType<typeof scenes.farm>} mills */
export function farm(t, mills) {
  for (let i = 0; i < mills.length; i++) {
    mills[i].head.rotation.y = yaw(t, i);
    mills[i].rotor.rotation.z = spin(t, i);
  }
}

/** @param {number} t @param {ReturnType<typeof scenes.swarm>} cubes */
export function swarm(t, cubes) {
  for (const cube of cubes) {
    const { x, z } = cube.position;
    cube.position.y = height(t, x, z);
    cube.rotation.y = turn(t, x, z);
  }
}

// The instanced versions have no nodes: they write world matrices directly.
const head = new Matrix4();
const local = new Matrix4();

/** @param {number} t @param {ReturnType<typeof scenes.farmInstanced>} parts */
export function farmInstanced(t, { places, house, nose, blade }) {
  for (let i = 0; i < places.length; i++) {
    head.makeRotationY(yaw(t, i)).setPosition(places[i].x, 18, places[i].z);
    house.setMatrixAt(i, head);
    nose.setMatrixAt(i, local.makeTranslation(0, 0, 2).premultiply(head));
    for (let k = 0; k < 3; k++) {
      local.makeRotationZ(spin(t, i) + 120 * DEG * k).setPosition(0, 0, 2.8);
      blade.setMatrixAt(3 * i + k, local.premultiply(head));
    }
  }
  for (const mesh of [house, nose, blade]) mesh.instanceMatrix.needsUpdate = true;
}

/** @param {number} t @param {ReturnType<typeof scenes.swarmInstanced>} cubes */
export function swarmInstanced(t, cubes) {
  const m = cubes.instanceMatrix.array;
  for (let at = 0; at < m.length; at += 16) {
    const x = m[at + 12];
    const z = m[at + 14];
    const angle = turn(t, x, z);
    const sin = Math.sin(angle);
    m[at] = m[at + 10] = Math.cos(angle);
    m[at + 2] = -sin;
    m[at + 8] = sin;
    m[at + 13] = height(t, x, z);
  }
  cubes.instanceMatrix.needsUpdate = true;
}

export const shaded = farm;
export const shadedInstanced = farmInstanced;
