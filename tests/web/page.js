// Draws the model that draw.js serves, lit by its panorama alone, and sends the picture back.
import { EquirectangularReflectionMapping, NeutralToneMapping, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

/** @typedef {[number, number, number]} Point */
/** @type {{ side: number, fov: number, position: Point, look_at: Point }} */
const view = await (await fetch("/view")).json();

const scene = new Scene().add((await new GLTFLoader().loadAsync("/model")).scene);
scene.environment = await new HDRLoader().loadAsync("/panorama");
scene.environment.mapping = EquirectangularReflectionMapping;

const distance = Math.hypot(...view.position);
const camera = new PerspectiveCamera(view.fov, 1, distance / 10, distance * 10);
camera.position.set(...view.position);
camera.lookAt(...view.look_at);

const renderer = new WebGLRenderer({ alpha: true });
renderer.setSize(view.side, view.side);
renderer.toneMapping = NeutralToneMapping;
renderer.render(scene, camera);
renderer.domElement.toBlob((picture) => fetch("/picture", { method: "POST", body: picture }));
