//! Smooth noise: the same input always gives the same value.

use std::sync::LazyLock;

use fastnoise_lite::{FastNoiseLite, NoiseType};
use glam::DVec3;

use super::each::common_rows;
use super::{Each, Outcome, Topic, Value, fail, work};

const MAX_OCTAVES: f64 = 12.0;
/// The work units that one sample costs.
const SAMPLE_UNITS: u64 = 1;
/// Beyond this the generator's single precision would show as steps, so the input starts again.
const PERIOD: f64 = 65536.0;
/// Keeps whole numbers off the generator's lattice, where it is always zero.
const OFFSET: DVec3 = DVec3::new(0.317, 0.593, 0.871);
/// Far enough for two samples to be unrelated.
const ELSEWHERE: DVec3 = DVec3::new(31.4, 47.9, 73.2);

static GENERATOR: LazyLock<FastNoiseLite> = LazyLock::new(|| {
    let mut generator = FastNoiseLite::new();
    generator.set_noise_type(Some(NoiseType::OpenSimplex2S));
    generator.set_frequency(Some(1.0));
    generator
});

pub fn register(api: &mut Topic) {
    api.heading("Noise");
    let description = "Smooth noise from -1 to 1 at a number or a point, with about one bump per unit.";
    api.formula("noise(at) -> number", description, |[at]| fractal(at, 1));
    api.formula("noise(x, y) -> number", "The same on a plane.", |[x, y]| noise_at([x, y, 0.0.into()]));
    api.formula("noise(x, y, z) -> number", "The same in space.", noise_at);
    let description = "Layers of noise, each twice as fine and half as strong as the last, from -1 to 1.";
    api.formula("fractal_noise(at, octaves) -> number", description, |[at, octaves]| {
        match octaves.single_number()? {
            octaves @ 1.0..=MAX_OCTAVES => fractal(at, octaves as i32),
            octaves => Err(fail(format!("expected from 1 to {MAX_OCTAVES} octaves, found {octaves}"))),
        }
    });
    api.formula("noise_vector(at) -> vec3", "Unrelated noise on each axis, for drift and wind.", |[at]| {
        let vector = |point| DVec3::new(sample(point), sample(point + ELSEWHERE), sample(point - ELSEWHERE));
        Value::from_points(paid_points(at, 3)?.map(vector)?)
    });
}

fn noise_at([x, y, z]: [Value; 3]) -> Outcome<Value> {
    let axes = [x.floats()?, y.floats()?, z.floats()?];
    common_rows(axes.each_ref().map(Each::rows))?;
    fractal(Value::Vectors(axes), 1)
}

fn fractal(at: Value, octaves: i32) -> Outcome<Value> {
    let total_strength = 2.0 - 0.5f64.powi(octaves - 1);
    let layer = |point: DVec3, octave: i32| {
        let fineness = f64::from(1 << octave);
        sample(point * fineness + ELSEWHERE * f64::from(octave)) / fineness
    };
    let layered = |point| (0..octaves).map(|octave| layer(point, octave)).sum::<f64>() / total_strength;
    paid_points(at, octaves as u64)?.map(layered).map(Value::Floats)
}

/// The points to sample, where a number lies along X.
fn paid_points(at: Value, samples: u64) -> Outcome<Each<DVec3>> {
    work::charge(SAMPLE_UNITS * samples * at.rows().unwrap_or(1) as u64)?;
    if at.is_number() { at.floats()?.map(|x| DVec3::new(x, 0.0, 0.0)) } else { at.points() }
}

fn sample(point: DVec3) -> f64 {
    if !point.is_finite() {
        return f64::NAN;
    }
    let point = (point - (point / PERIOD).trunc() * PERIOD + OFFSET).as_vec3();
    f64::from(GENERATOR.get_noise_3d(point.x, point.y, point.z)).clamp(-1.0, 1.0)
}
