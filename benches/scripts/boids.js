const SIGHT = 4;
const TOO_CLOSE = 1;
const TOP_SPEED = 4;

const sees = (boid, other) => boid.position.distanceTo(other.position) < SIGHT;

const steer = (boid, direction) => direction.setLength(TOP_SPEED).sub(boid.velocity).clampLength(0, 3);

export default function ({ copies, Vector3 }) {
  const boids = copies("bird", 250).map((bird, i) => ({
    bird,
    position: new Vector3(Math.sin(1.7 * i), Math.sin(2.3 * i + 1), Math.cos(3.1 * i)).multiplyScalar(10),
    velocity: new Vector3(Math.cos(0.9 * i), 0.3, Math.sin(0.9 * i)),
  }));
  const offset = new Vector3();
  return (t, dt) => {
    for (const boid of boids) {
      const centre = new Vector3();
      const course = new Vector3();
      const away = new Vector3();
      let seen = 0;
      for (const other of boids) {
        if (other === boid || !sees(boid, other)) continue;
        centre.add(other.position);
        course.add(other.velocity);
        seen += 1;
        offset.subVectors(boid.position, other.position);
        if (offset.length() < TOO_CLOSE) away.add(offset);
      }
      const force = boid.position.clone().multiplyScalar(-0.1);
      if (seen > 0) {
        force.addScaledVector(steer(boid, centre.divideScalar(seen).sub(boid.position)), 0.5);
        force.add(steer(boid, course)).addScaledVector(away, 8);
      }
      boid.velocity.addScaledVector(force, dt).clampLength(0, TOP_SPEED);
      boid.position.addScaledVector(boid.velocity, dt);
      boid.bird.position.copy(boid.position);
    }
  };
}
