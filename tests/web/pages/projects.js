// Small scenes whose pictures can be worked out by hand.

export const [RED, GREEN, BLUE, BLACK] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [0, 0, 0],
];

/** A red box in the middle of a black picture, which a camera sees from straight ahead. */
export const box = (fields = "", nodes = "") => `Scene(
    camera: (position: (0, 0, 5), look_at: (0, 0, 0)),
    background: "black",
    ${fields}
    nodes: [(name: "box", shape: Box(), material: Unlit(color: "red")), (name: "counter"), ${nodes}],
)
`;

/** The counter's X is the sum of `speed` over time, so it shows whether state was kept or played again. */
export const COUNTING = {
  "scene.ron": box(
    `duration: 10, params: {"speed": Number(value: 1, min: 0, max: 10), "lit": Toggle(value: false)}, scripts: ["count.rhai"],`,
  ),
  "count.rhai": `fn tick(t, dt) {
    scene["counter"].position.x += params.speed * dt;
    if params.lit { scene["box"].material.color = "lime"; }
}
`,
};

/** @param {{nodes: {path: string, position: number[]}[]}} state */
export const counted = ({ nodes }) => nodes.find(({ path }) => path === "counter")?.position ?? [];

/** One second of a sine at half of full scale, as a WAV file. @param {number} hertz */
export function tone(hertz) {
  const samples = Int16Array.from(
    { length: 48_000 },
    (_, index) => 16_384 * Math.sin((2 * Math.PI * hertz * index) / 48_000),
  );
  const words = (/** @type {number[]} */ ...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
  const format = words(16, 0x1_0001, 48_000, 96_000, 0x10_0002);
  const chunks = [
    Buffer.from("WAVEfmt "),
    format,
    Buffer.from("data"),
    words(samples.byteLength),
    Buffer.from(samples.buffer),
  ];
  return Buffer.concat([Buffer.from("RIFF"), words(36 + samples.byteLength), ...chunks]);
}
