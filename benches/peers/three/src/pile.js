// The pile of pinwheel/pile.ron on Rapier's JavaScript build. An update is one step and every mesh's world matrix.
import RAPIER from "@dimforge/rapier3d-compat";
import * as THREE from "three";

// As in pile.rs.
const [FIRST_TICK, LAST_TICK] = [121, 300];
const SPACING = 1.8;

await RAPIER.init();
const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
const scene = new THREE.Scene();
const [geometry, material] = [new THREE.BoxGeometry(), new THREE.MeshStandardMaterial()];

world.createCollider(RAPIER.ColliderDesc.cuboid(12, 0.5, 12).setTranslation(0, -0.5, 0));
for (const side of [-10, 10]) {
  world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 30, 12).setTranslation(side, 30, 0));
  world.createCollider(RAPIER.ColliderDesc.cuboid(12, 30, 0.5).setTranslation(0, 30, side));
}
const [x, y, z] = [10, 20, 30].map(THREE.MathUtils.degToRad);
const turn = new THREE.Quaternion().setFromEuler(new THREE.Euler(x, y, z, "YXZ"));
const boxes = Array.from({ length: 2000 }, (_, i) => {
  const cell = [(i % 10) - 4.5, Math.floor(i / 100) - 9.5, (Math.floor(i / 10) % 10) - 4.5];
  const description = RAPIER.RigidBodyDesc.dynamic()
    .setTranslation(cell[0] * SPACING, 19 + cell[1] * SPACING, cell[2] * SPACING)
    .setRotation(turn);
  const body = world.createRigidBody(description);
  world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5, 0.5), body);
  const mesh = new THREE.Mesh(geometry, material);
  scene.add(mesh);
  return { body, mesh };
});

let sum = 0;
for (let tick = 1; tick <= LAST_TICK; tick++) {
  const started = performance.now();
  world.step();
  for (const { body, mesh } of boxes) {
    mesh.position.copy(body.translation());
    mesh.quaternion.copy(body.rotation());
  }
  scene.updateMatrixWorld();
  if (tick >= FIRST_TICK) sum += performance.now() - started;
}
import.meta.hot?.send("peer:report", { update_ms: sum / (LAST_TICK + 1 - FIRST_TICK) });
