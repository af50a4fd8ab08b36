// Owns the renderer and the clock, which outlive every hot update.
import * as THREE from "three";
import * as firstAnimation from "./animate.js";
import colours from "./colours.json";
import * as scenes from "./scenes.js";
import towerShader from "./tower.frag?raw";

/** @typedef {[number, number, number]} Point */

/** @type {Record<string, {eye: Point, target: Point}>} */
const VIEWS = {
  empty: { eye: [0, 0, 1], target: [0, 0, 0] },
  one: { eye: [0, 14, 42], target: [0, 14, 0] },
  farm: { eye: [0, 50, 540], target: [0, 0, 330] },
  swarm: { eye: [0, 260, 300], target: [0, 0, 35] },
  shaded: { eye: [0, 40, 190], target: [0, 0, 60] },
};

const options = new URLSearchParams(location.search);
const workload = options.get("workload") ?? "one";
const isShaded = workload === "shaded";
const variant = /** @type {keyof typeof scenes} */ (
  options.has("instanced") ? `${workload}Instanced` : workload
);
const report = (/** @type {object} */ data) => import.meta.hot?.send("peer:report", data);

/** @type {Record<string, THREE.Material & {color?: THREE.Color}>} */
const materials = {};
for (const [name, color] of Object.entries(colours)) {
  const specular = new THREE.Color(0.04, 0.04, 0.04);
  materials[name] = isShaded
    ? new THREE.MeshStandardMaterial({ color, metalness: 0, roughness: 0.5 })
    : new THREE.MeshPhongMaterial({ color, specular, shininess: 30 });
}
if (options.has("custom-tower")) {
  materials.tower = new THREE.ShaderMaterial({
    vertexShader: `
      varying vec3 worldNormal;
      void main() {
        worldNormal = mat3(modelMatrix) * normal;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: towerShader,
  });
}

const scene = new THREE.Scene();
scene.matrixAutoUpdate = false;
const background = new THREE.Color("#203040");
scene.background = background;
const sun = new THREE.DirectionalLight("white", 0.7 * Math.PI);
sun.position.set(1, 2, 3);
if (isShaded) {
  // One map, fitted by hand to the mills and the ground that their shadows fall on.
  sun.position.setLength(250);
  sun.castShadow = true;
  sun.shadow.mapSize.set(2048, 2048);
  sun.shadow.normalBias = 0.2;
  Object.assign(sun.shadow.camera, { left: -150, right: 150, bottom: -80, top: 100, far: 500 });
}
scene.add(sun, new THREE.AmbientLight("white", 0.3 * Math.PI));
const moving = scenes[variant](scene, materials);
/** @type {(t: number, moving: any) => void} */
let animate = firstAnimation[variant];

import.meta.hot?.accept("./animate.js", (next) => {
  if (next) animate = next[variant];
});
import.meta.hot?.accept("./colours.json", (next) => {
  for (const [name, colour] of Object.entries(next?.default ?? {})) {
    materials[name].color?.set(colour);
  }
});
import.meta.hot?.accept("./tower.frag?raw", (next) => {
  if (next) Object.assign(materials.tower, { fragmentShader: next.default, needsUpdate: true });
});

function play() {
  const renderer = new THREE.WebGLRenderer({ antialias: isShaded });
  renderer.shadowMap.enabled = isShaded;
  renderer.setSize(1280, 720);
  document.body.append(renderer.domElement);
  const gl = renderer.getContext();
  const names = gl.getExtension("WEBGL_debug_renderer_info");
  if (names) report({ renderer: gl.getParameter(names.UNMASKED_RENDERER_WEBGL) });

  const camera = new THREE.PerspectiveCamera(45, 1280 / 720, 1, 2000);
  camera.position.set(...VIEWS[workload].eye);
  camera.lookAt(...VIEWS[workload].target);

  const began = performance.now();
  const rate = options.has("still") ? 0 : 1e-3;
  let frame = 0;
  renderer.setAnimationLoop(() => {
    if (workload === "empty") background.setHex(((frame++ % 16) << 17) | 0xff);
    animate((performance.now() - began) * rate, moving);
    renderer.render(scene, camera);
  });
}

function timeUpdates() {
  const times = [];
  for (let frame = 0; frame < 300; frame++) {
    const began = performance.now();
    animate(frame / 60, moving);
    scene.updateMatrixWorld();
    times.push(performance.now() - began);
  }
  const warm = times.slice(100).sort((a, b) => a - b);
  report({ update_ms: Number(warm[warm.length / 2].toFixed(3)) });
}

// The delay lets the browser finish starting before anything is timed.
if (options.has("update-only")) setTimeout(timeUpdates, 3000);
else play();
