// A flock of 250: a loop over neighbours in an array of maps, and small helper functions.
const SIGHT = 4.0;
const TOO_CLOSE = 1.0;
const TOP_SPEED = 4.0;

fn sees(boid, other) { distance(boid.position, other.position) < SIGHT }

fn steer(boid, direction) { limit(normalize(direction) * TOP_SPEED - boid.velocity, 3) }

let boids = [];
for bird in scene.all("bird") {
    let i = bird.index;
    boids.push(#{
        id: i,
        bird: bird,
        position: vec3(sin(1.7 * i), sin(2.3 * i + 1), cos(3.1 * i)) * 10,
        velocity: vec3(cos(0.9 * i), 0.3, sin(0.9 * i)),
    });
}

fn tick(t, dt) {
    for i in 0..boids.len() {
        let boid = boids[i];
        let centre = vec3(0, 0, 0);
        let course = vec3(0, 0, 0);
        let away = vec3(0, 0, 0);
        let seen = 0;
        for other in boids {
            if other.id == boid.id || !sees(boid, other) { continue; }
            centre += other.position;
            course += other.velocity;
            seen += 1;
            let offset = boid.position - other.position;
            if length(offset) < TOO_CLOSE { away += offset; }
        }
        let force = boid.position * -0.1;
        if seen > 0 {
            force += steer(boid, centre / seen - boid.position) * 0.5 + steer(boid, course) + away * 8;
        }
        boid.velocity = limit(boid.velocity + force * dt, TOP_SPEED);
        boid.position += boid.velocity * dt;
        boid.bird.position = boid.position;
        boids[i] = boid;
    }
}
