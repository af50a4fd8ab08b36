const params = { speed: 40, spread: 0.08, tinted: true };

const chance = (seed) => ((seed * 7919 + 13) % 1009) / 1009;

export default function ({ copies, grid, Color, DEGREE }) {
  const bodies = [];
  function addBody(node, seed, orbit) {
    node.material = { color: new Color() };
    bodies.push({ node, orbit, angle: 360 * chance(seed), hue: chance(seed + 500) });
  }
  grid("star", 14, 14).forEach((star, s) => {
    copies("planet", 6, star).forEach((planet, p) => {
      addBody(planet, 31 * s + 7 * p + p, p + 1);
      copies("moon", 3, planet).forEach((moon, m) => addBody(moon, 31 * s + 7 * p + m, 0.15 * (m + 1)));
    });
  });
  return (t, dt) => {
    for (const body of bodies) {
      body.angle += (params.speed * dt) / Math.sqrt(body.orbit);
      const radians = body.angle * DEGREE;
      const radius = body.orbit * params.spread;
      body.node.position.set(radius * Math.cos(radians), 0, radius * Math.sin(radians));
      body.node.rotation.y = 2 * radians;
      if (params.tinted) body.node.material.color.setHSL(body.hue, 0.7, 0.5 + 0.2 * Math.sin(radians));
    }
  };
}
