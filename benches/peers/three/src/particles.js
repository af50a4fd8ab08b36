// 250,000 particles in curl noise, moved by GPUComputationRenderer. Prints the time of one step and one picture.
import * as THREE from "three";
import { GPUComputationRenderer } from "three/addons/misc/GPUComputationRenderer.js";

const SIDE = 500;

// The same flow as `curl` in pinwheel's noise.wgsl.
const MOVE = `
vec3 random3(vec3 p) {
  uvec3 bits = floatBitsToUint(p) * uvec3(notEqual(p, vec3(0)));
  uvec3 v = (bits ^ (bits >> 16u)) * 1664525u + 1013904223u;
  v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
  v ^= v >> 16u;
  v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
  return vec3(v >> 8u) / 16777216.0;
}

vec3 swirl(vec3 corner, vec3 slope) {
  return cross(slope, random3(corner) * 1.2 - 0.6);
}

vec3 curl(vec3 p) {
  vec3 cell = floor(p), within = p - cell;
  vec3 f = within * within * within * (within * (within * 6.0 - 15.0) + 10.0), n = 1.0 - f;
  vec3 rate = 30.0 * within * within * (1.0 - within) * (1.0 - within);
  return swirl(cell, rate * vec3(-n.y * n.z, -n.x * n.z, -n.x * n.y))
    + swirl(cell + vec3(1, 0, 0), rate * vec3(n.y * n.z, -f.x * n.z, -f.x * n.y))
    + swirl(cell + vec3(0, 1, 0), rate * vec3(-f.y * n.z, n.x * n.z, -n.x * f.y))
    + swirl(cell + vec3(1, 1, 0), rate * vec3(f.y * n.z, f.x * n.z, -f.x * f.y))
    + swirl(cell + vec3(0, 0, 1), rate * vec3(-n.y * f.z, -n.x * f.z, n.x * n.y))
    + swirl(cell + vec3(1, 0, 1), rate * vec3(n.y * f.z, -f.x * f.z, f.x * n.y))
    + swirl(cell + vec3(0, 1, 1), rate * vec3(-f.y * f.z, n.x * f.z, n.x * f.y))
    + swirl(cell + vec3(1, 1, 1), rate * vec3(f.y * f.z, f.x * f.z, f.x * f.y));
}

void main() {
  vec3 place = texture2D(places, gl_FragCoord.xy / resolution).xyz;
  gl_FragColor = vec4(place + curl(place) / 60.0, 1.0);
}`;

const PLACE = `
uniform sampler2D places;
void main() {
  gl_Position = projectionMatrix * modelViewMatrix * vec4(texture2D(places, position.xy).xyz, 1.0);
  gl_PointSize = 3.0;
}`;

const GLOW = `
void main() {
  gl_FragColor = vec4(1.0, 0.5, 0.2, smoothstep(0.0, 1.0, 1.0 - length(2.0 * gl_PointCoord - 1.0)));
}`;

const renderer = new THREE.WebGLRenderer();
renderer.setSize(1280, 720);
document.body.append(renderer.domElement);

const simulation = new GPUComputationRenderer(SIDE, SIDE, renderer);
const start = simulation.createTexture();
const [cells, uvs] = [/** @type {Float32Array} */ (start.image.data), new Float32Array(3 * SIDE * SIDE)];
for (let i = 0; i < SIDE * SIDE; i++) {
  cells.set([...[12, 6, 4].map((extent) => (Math.random() - 0.5) * extent), 1], 4 * i);
  uvs.set([((i % SIDE) + 0.5) / SIDE, (Math.floor(i / SIDE) + 0.5) / SIDE], 3 * i);
}
const places = simulation.addVariable("places", MOVE, start);
simulation.setVariableDependencies(places, [places]);
const error = simulation.init();
if (error) throw new Error(error);

const material = new THREE.ShaderMaterial({
  uniforms: { places: { value: null } },
  vertexShader: PLACE,
  fragmentShader: GLOW,
  blending: THREE.AdditiveBlending,
  transparent: true,
  depthWrite: false,
});
const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(uvs, 3));
const points = new THREE.Points(geometry, material);
points.frustumCulled = false;
const scene = new THREE.Scene().add(points);
const camera = new THREE.PerspectiveCamera(45, 1280 / 720, 1, 2000);
camera.position.z = 12;

const gl = renderer.getContext();
const middle = new Uint8Array(4 * 16 * 16);
const times = [];
for (let frame = 0; frame < 45; frame++) {
  const began = performance.now();
  simulation.compute();
  material.uniforms.places.value = simulation.getCurrentRenderTarget(places).texture;
  renderer.render(scene, camera);
  // Reading waits for the drawing.
  gl.readPixels(632, 352, 16, 16, gl.RGBA, gl.UNSIGNED_BYTE, middle);
  times.push(performance.now() - began);
}
const warm = times.slice(15).sort((a, b) => a - b);
const frame_ms = Number(warm[warm.length / 2].toFixed(3));
const isDrawn = middle.some((level, index) => index % 4 === 0 && level > 100);
import.meta.hot?.send("peer:report", isDrawn ? { frame_ms } : { error: "no particles were drawn" });
