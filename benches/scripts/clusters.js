function nearest(centres, x, z) {
  const gaps = centres.map((centre) => (centre.x - x) ** 2 + (centre.z - z) ** 2);
  return gaps.indexOf(gaps.reduce((least, gap) => Math.min(least, gap), gaps[0]));
}

const average = (values) => values.reduce((total, value) => total + value, 0) / values.length;

export default function ({ copies }) {
  const samples = copies("point", 2000).map((point, i) => ({
    point,
    x: 10 * Math.sin(1.3 * i),
    z: 10 * Math.cos(2.9 * i),
    phase: 0.7 * i,
  }));
  const markers = copies("marker", 8);
  const centres = markers.map((_, k) => ({ x: 5 * Math.cos(0.8 * k), z: 5 * Math.sin(0.8 * k) }));
  return (t) => {
    const placed = samples.map((sample) => {
      const x = sample.x + Math.sin(t + sample.phase);
      const z = sample.z + Math.cos(t + sample.phase);
      return { point: sample.point, x, z, cluster: nearest(centres, x, z) };
    });
    for (let k = 0; k < centres.length; k++) {
      const members = placed.filter((each) => each.cluster === k);
      if (members.length === 0) continue;
      centres[k] = { x: average(members.map((each) => each.x)), z: average(members.map((each) => each.z)) };
      markers[k].position.set(centres[k].x, 2, centres[k].z);
    }
    placed.forEach((each) => each.point.position.set(each.x, 0.2 * each.cluster, each.z));
  };
}
