// Each builder fills the scene and returns what its namesake in animate.js moves.
import * as THREE from "three";

/** @typedef {keyof typeof shapes} Part */
/** @typedef {Record<string, THREE.Material>} Materials */
/** @typedef {{x: number, z: number}} Place */

const shapes = {
  tower: new THREE.CylinderGeometry(1, 2, 18, 40).translate(0, 9, 0),
  house: new THREE.CylinderGeometry(1.2, 1.2, 4, 40).rotateX(Math.PI / 2),
  nose: new THREE.SphereGeometry(1.2, 40, 20),
  blade: new THREE.CylinderGeometry(0.24, 0.24, 9, 40).translate(0, 4.5, 0),
  cube: new THREE.BoxGeometry(0.6, 0.6, 0.6),
};

/**
 * Row-major positions of a square grid centred on the origin.
 * @param {number} side @param {number} spacing
 */
function grid(side, spacing) {
  const at = (/** @type {number} */ n) => (n - (side - 1) / 2) * spacing;
  return Array.from({ length: side * side }, (_, i) => ({
    x: at(i % side),
    z: at(Math.floor(i / side)),
  }));
}

/**
 * A node that never moves relative to its parent skips recomposing its local matrix.
 * @template {THREE.Object3D} Node
 * @param {THREE.Object3D} parent @param {Node} node
 */
function attach(parent, node, { x = 0, y = 0, z = 0, roll = 0, moves = false } = {}) {
  node.position.set(x, y, z);
  node.rotation.z = roll;
  node.updateMatrix();
  node.matrixAutoUpdate = moves;
  parent.add(node);
  return node;
}

/** @param {THREE.Scene} scene @param {Materials} materials @param {number} side */
function mills(scene, materials, side) {
  const part = (/** @type {Part} */ name) => new THREE.Mesh(shapes[name], materials[name]);
  return grid(side, 30).map((place) => {
    const mill = attach(scene, new THREE.Object3D(), place);
    attach(mill, part("tower"));
    const head = attach(mill, new THREE.Object3D(), { y: 18, moves: true });
    attach(head, part("house"));
    const nose = attach(head, part("nose"), { z: 2, moves: side === 1 });
    const rotor = attach(head, new THREE.Object3D(), { z: 2.8, moves: true });
    for (let k = 0; k < 3; k++) {
      attach(attach(rotor, new THREE.Object3D(), { roll: (k * 2 * Math.PI) / 3 }), part("blade"));
    }
    return { head, nose, rotor };
  });
}

/** @param {THREE.Scene} scene @param {Materials} materials @param {Part} name @param {number} count */
function instances(scene, materials, name, count) {
  const mesh = new THREE.InstancedMesh(shapes[name], materials[name], count);
  mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
  mesh.frustumCulled = false;
  return attach(scene, mesh);
}

/** @param {THREE.InstancedMesh} mesh @param {Place[]} places */
function placed(mesh, places) {
  const matrix = new THREE.Matrix4();
  places.forEach(({ x, z }, i) => mesh.setMatrixAt(i, matrix.makeTranslation(x, 0, z)));
  return mesh;
}

export const empty = () => null;
/** @param {THREE.Scene} scene @param {Materials} materials */
export const one = (scene, materials) => mills(scene, materials, 1);
/** @param {THREE.Scene} scene @param {Materials} materials */
export const farm = (scene, materials) => mills(scene, materials, 32);

/** @param {THREE.Scene} scene @param {Materials} materials */
export function swarm(scene, materials) {
  return grid(316, 1).map(({ x, z }) =>
    attach(scene, new THREE.Mesh(shapes.cube, materials.cube), { x, z, moves: true }),
  );
}

/** @param {THREE.Scene} scene @param {Materials} materials */
export function farmInstanced(scene, materials, side = 32) {
  const places = grid(side, 30);
  const parts = (/** @type {Part} */ name, /** @type {number} */ each) =>
    instances(scene, materials, name, each * places.length);
  placed(parts("tower", 1), places);
  return { places, house: parts("house", 1), nose: parts("nose", 1), blade: parts("blade", 3) };
}

/** @param {THREE.Scene} scene @param {Materials} materials */
export function swarmInstanced(scene, materials) {
  const places = grid(316, 1);
  return placed(instances(scene, materials, "cube", places.length), places);
}

/**
 * Makes what is there cast and receive shadows, and puts the ground under it.
 * @param {THREE.Scene} scene @param {Materials} materials
 */
function standOnGround(scene, materials) {
  scene.traverse((node) => {
    if (node instanceof THREE.Mesh) node.castShadow = node.receiveShadow = true;
  });
  const plane = new THREE.PlaneGeometry(280, 280).rotateX(-Math.PI / 2);
  attach(scene, new THREE.Mesh(plane, materials.cube)).receiveShadow = true;
}

/** @param {THREE.Scene} scene @param {Materials} materials */
export function shaded(scene, materials) {
  const moving = mills(scene, materials, 8);
  standOnGround(scene, materials);
  return moving;
}

/** @param {THREE.Scene} scene @param {Materials} materials */
export function shadedInstanced(scene, materials) {
  const moving = farmInstanced(scene, materials, 8);
  standOnGround(scene, materials);
  return moving;
}
