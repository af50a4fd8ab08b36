const SIDE = 64;
const MOVES = [[1, 0], [-1, 0], [0, 1], [0, -1]];

const inside = (x, y) => x >= 0 && x < SIDE && y >= 0 && y < SIDE;

function search(walls, goalX, goalY) {
  const steps = Array(SIDE * SIDE).fill(-1);
  steps[goalY * SIDE + goalX] = 0;
  const queue = [[goalX, goalY]];
  while (queue.length > 0) {
    const here = queue.shift();
    for (const way of MOVES) {
      const x = here[0] + way[0];
      const y = here[1] + way[1];
      if (inside(x, y) && !walls[y * SIDE + x] && steps[y * SIDE + x] < 0) {
        steps[y * SIDE + x] = steps[here[1] * SIDE + here[0]] + 1;
        queue.push([x, y]);
      }
    }
  }
  return steps;
}

export default function ({ grid }) {
  const tiles = grid("tile", SIDE, SIDE);
  const walls = [];
  let seed = 1;
  for (let i = 0; i < SIDE * SIDE; i++) {
    seed = (seed * 16807) % 2147483647;
    walls.push(seed % 100 < 25);
  }
  return (t) => {
    const steps = search(walls, Math.trunc(31.5 + 25 * Math.cos(t)), Math.trunc(31.5 + 25 * Math.sin(t)));
    for (let i = 0; i < steps.length; i++) tiles[i].position.y = walls[i] ? 6 : 0.05 * steps[i];
  };
}
