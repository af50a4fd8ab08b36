// Draws the model that draw.js serves, lit by its panorama and its own lights, and sends the picture back.
import { EquirectangularReflectionMapping, NeutralToneMapping, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

/** @typedef {[number, number, number]} Point */
/** @type {{ side: number, fov: number, position: Point, look_at: Point, shows_sky?: boolean, samples?: number }} */
const view = await (await fetch("/view")).json();

const renderer = new WebGLRenderer({ alpha: true, antialias: (view.samples ?? 1) > 1 });
const ktx2 = new KTX2Loader().setTranscoderPath("/node_modules/three/examples/jsm/libs/basis/").detectSupport(renderer);
const loader = new GLTFLoader().setKTX2Loader(ktx2);
// Some samples name their KTX2 files as ordinary images.
loader.manager.addHandler(/\.ktx2$/, ktx2);
const scene = new Scene().add((await loader.loadAsync("/model")).scene);
scene.environment = await new HDRLoader().loadAsync("/panorama");
scene.environment.mapping = EquirectangularReflectionMapping;
scene.background = view.shows_sky ? scene.environment : null;

const distance = Math.hypot(...view.position.map((part, axis) => part - view.look_at[axis]));
const camera = new PerspectiveCamera(view.fov, 1, distance / 10, distance * 10);
camera.position.set(...view.position);
camera.lookAt(...view.look_at);

renderer.setSize(view.side, view.side);
renderer.toneMapping = NeutralToneMapping;
renderer.render(scene, camera);
renderer.domElement.toBlob((picture) => fetch("/picture", { method: "POST", body: picture }));
