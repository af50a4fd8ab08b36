export default function ({ add, Vector3 }) {
  function grow(branch, size, levels) {
    if (levels === 0) return;
    for (let i = 0; i < 3; i++) {
      const twig = add("branch", branch);
      twig.position.set(0, 0, size); // `lookAt` turns +Z to the target, where pinwheel turns -Z.
      grow(twig, 0.75 * size, levels - 1);
    }
  }

  function lean(branch, direction, sun) {
    const here = branch.getWorldPosition(new Vector3());
    const aim = sun.clone().sub(here).setLength(0.3).add(direction).normalize();
    branch.lookAt(here.add(aim));
    branch.children.forEach((twig, i) => {
      const around = (2 * Math.PI * i) / 3;
      lean(twig, new Vector3(Math.cos(around), 0, Math.sin(around)).multiplyScalar(0.6).add(aim), sun);
    });
  }

  const sun = add("sun");
  const trunk = add("trunk");
  grow(trunk, 3, 6);
  return (t) => {
    sun.position.set(20 * Math.cos(t), 15, 20 * Math.sin(t));
    lean(trunk, new Vector3(0, 1, 0), sun.getWorldPosition(new Vector3()));
  };
}
