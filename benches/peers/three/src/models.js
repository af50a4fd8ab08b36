// A glTF model that sways under a panorama, with antialiasing and Neutral tone mapping.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import { Reflector } from "three/addons/objects/Reflector.js";

/** @typedef {[number, number, number]} Point */

/** @type {Record<string, {file: string, eye: Point, target: Point}>} */
const VIEWS = {
  sofa: {
    file: "models/gltf/GlamVelvetSofa/glTF-Binary/GlamVelvetSofa.glb",
    eye: [0, 1, 2.2],
    target: [0, 0.35, 0],
  },
  lamp: {
    file: "models/gltf/AnisotropyBarnLamp/glTF-KTX2-Basisu/AnisotropyBarnLamp.gltf",
    eye: [0.15, 0, 0.5],
    target: [0, -0.06, 0.08],
  },
  heads: {
    file: "models/gltf/IridescenceSuzanne/glTF-Binary/IridescenceSuzanne.glb",
    eye: [0, 0.5, 6.5],
    target: [0, 0, 0],
  },
  glass: {
    file: "models/gltf/TransmissionTest/glTF-Binary/TransmissionTest.glb",
    eye: [0, 0, 1.3],
    target: [0, 0, 0],
  },
  mirror: {
    file: "models/gltf/GlamVelvetSofa/glTF-Binary/GlamVelvetSofa.glb",
    eye: [0, 1, 2.8],
    target: [0, 0.1, 0],
  },
  parts: {
    file: "parts.glb",
    eye: [0, 45, 60],
    target: [0, 0, 6],
  },
};

const options = new URLSearchParams(location.search);
const workload = options.get("workload") ?? "sofa";
const { file, eye, target } = VIEWS[workload];

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(1280, 720);
renderer.toneMapping = THREE.NeutralToneMapping;
document.body.append(renderer.domElement);

const textures = new KTX2Loader()
  .setTranscoderPath("/node_modules/three/examples/jsm/libs/basis/")
  .detectSupport(renderer);
// A software driver would decompress each texel whenever it is read, so three.js too is given plain pixels there.
for (const format of Object.keys(textures.workerConfig ?? {})) {
  Object.assign(textures.workerConfig ?? {}, { [format]: false });
}
// The lamp names its KTX2 files as plain images, without the extension that GLTFLoader looks for.
THREE.DefaultLoadingManager.addHandler(/\.ktx2$/, textures);
const [{ scene: model }, panorama] = await Promise.all([
  new GLTFLoader().setKTX2Loader(textures).loadAsync(`/${file}`),
  new HDRLoader().loadAsync("/models/hdr/venice_sunset_1k.hdr"),
]);
panorama.mapping = THREE.EquirectangularReflectionMapping;

const scene = new THREE.Scene().add(model);
scene.environment = scene.background = panorama;
// Only the model's root moves.
model.traverse((node) => {
  node.updateMatrix();
  node.matrixAutoUpdate = node === model;
});
if (workload === "mirror") {
  const size = { textureWidth: 1280, textureHeight: 720 };
  scene.add(new Reflector(new THREE.PlaneGeometry(6, 6), size).rotateX(-Math.PI / 2));
}

const distance = Math.hypot(...eye);
const camera = new THREE.PerspectiveCamera(45, 1280 / 720, distance / 100, distance * 100);
camera.position.set(...eye);
camera.lookAt(...target);

/** @param {number} t */
function draw(t) {
  model.rotation.y = THREE.MathUtils.degToRad(10 * Math.sin(t));
  renderer.render(scene, camera);
}

// Only the page's own time is counted, and not that of the process in which Chromium checks the commands.
function timeCommands() {
  const gl = renderer.getContext();
  const times = [];
  for (let frame = 0; frame < 30; frame++) {
    const began = performance.now();
    draw(frame / 60);
    times.push(performance.now() - began);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }
  const warm = times.slice(10).sort((a, b) => a - b);
  import.meta.hot?.send("peer:report", { cpu_ms: Number(warm[warm.length / 2].toFixed(3)) });
}

if (options.has("cpu-only")) {
  timeCommands();
} else {
  const began = performance.now();
  renderer.setAnimationLoop(() => draw((performance.now() - began) / 1000));
}
