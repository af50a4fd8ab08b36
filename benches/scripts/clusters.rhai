// k-means on 2,000 drifting points: closures with `map`, `filter`, `reduce` and `for_each`.
let markers = scene.all("marker");
let samples = scene.all("point").to_array().map(|point, i| #{
    point: point,
    x: 10 * sin(1.3 * i),
    z: 10 * cos(2.9 * i),
    phase: 0.7 * i,
});
let centres = markers.to_array().map(|marker, k| #{ x: 5 * cos(0.8 * k), z: 5 * sin(0.8 * k) });

fn nearest(centres, x, z) {
    let gaps = centres.map(|centre| (centre.x - x) ** 2 + (centre.z - z) ** 2);
    gaps.index_of(gaps.reduce(|least, gap| min(least, gap), gaps[0]))
}

fn average(values) { values.reduce(|total, value| total + value, 0.0) / values.len() }

fn tick(t, dt) {
    let placed = samples.map(|sample| {
        let x = sample.x + sin(t + sample.phase);
        let z = sample.z + cos(t + sample.phase);
        #{ point: sample.point, x: x, z: z, cluster: nearest(centres, x, z) }
    });
    for k in 0..centres.len() {
        let members = placed.filter(|each| each.cluster == k);
        if members.is_empty() { continue; }
        centres[k] = #{ x: average(members.map(|each| each.x)), z: average(members.map(|each| each.z)) };
        markers[k].position = vec3(centres[k].x, 2, centres[k].z);
    }
    placed.for_each(|| { this.point.position = vec3(this.x, 0.2 * this.cluster, this.z); });
}
